"""Train, resume, export and segment on a GPU, and compare each with the CPU.

python benchmarks/cuda.py WORK [--device cpu] [--steps N]

It needs onnxruntime-gpu in place of onnxruntime, but no photos and no download. With `--device cpu`
it compares the CPU with itself, which checks only this script. It exits with 1 if a check fails.
"""

import argparse
import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import csda
from csda.synthesis.scenes.folder import write_scenes

SAME_MASKS = 0.995
"""The mean IoU that one model's masks on the two devices must have."""
SAME_TRAINING = 0.03
"""How far the validation IoU of two trainings may differ. A GPU does not repeat itself exactly."""


def launch(*arguments: object, device: str) -> subprocess.Popen:
    hidden = {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {}
    command = [sys.executable, "-m", "csda", *map(str, arguments), "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | hidden, text=True, **pipes)


def run(*arguments: object, device: str) -> tuple[dict, str, float]:
    """A command's summary, messages and seconds. The summary must be all that is on stdout."""
    start, process = time.monotonic(), launch(*arguments, device=device)
    summary, messages = process.communicate()
    if process.returncode:
        sys.exit(messages)
    return json.loads(summary), messages, time.monotonic() - start


def stop_after_an_epoch(*arguments: object, device: str) -> None:
    with launch(*arguments, device=device) as process:
        if any(line.startswith("Epoch 1,") for line in process.stderr):
            process.send_signal(signal.SIGINT)
        process.communicate()


def seconds_a_step(model: Path, steps: int) -> float:
    """In the last epoch, with its validation. The first one also starts the workers."""
    *_, before, last = csv.DictReader((model / "history.csv").read_text().splitlines())
    return (float(last["minutes"]) - float(before["minutes"])) * 60 / steps


def check_training(work: Path, device: str, steps: int) -> dict[str, bool]:
    """Each run ends with an export, which training itself checks against PyTorch."""
    config = work / "settings.yaml"
    config.write_text(json.dumps({"steps_per_epoch": steps, "hard_validation": False}))
    train = ("train", work / "scenes", "--from", "bundled", "--config", config, "-o")
    stop_after_an_epoch(*train, work / "resumed", device=device)
    scores, said = {}, {}
    for name, where in (("cpu", "cpu"), ("unbroken", device), ("resumed", device)):
        summary, said[name], seconds = run(*train, work / name, device=where)
        scores[name] = summary["validation_iou"]
        step = seconds_a_step(work / name, steps)
        print(f"train, {name}: {seconds:.0f} s, {step:.3f} s a step, IoU {scores[name]:.4f}")
    return {
        "training used the device": ("on the GPU" in said["unbroken"]) == (device == "cuda"),
        "the stopped run continued": "Continuing after epoch" in said["resumed"],
        "all three trainings agree": max(scores.values()) - min(scores.values()) < SAME_TRAINING,
    }


def check_segmenting(work: Path, device: str) -> dict[str, bool]:
    checks = {}
    runs = {"cpu": ["cpu"], "device": [device], "ray": [device, "--ray", "local"]}
    for name, options in runs.items():
        out = work / f"segmented-{name}"
        segment = ("segment", work / "large/images", "-o", out, "--model", work / "unbroken")
        summary, _, seconds = run(*segment, "--device", *options, device=options[0])
        print(f"segment, {name}: {summary['segmented']} photos of 20 MP in {seconds:.1f} s")
        if name == "cpu":  # Its masks become the labels that the others are scored on.
            (work / "large/masks").rename(work / "true-masks")
            (out / "masks").rename(work / "large/masks")
        else:
            scores = csda.evaluate(work / "large", work / f"scores-{name}", masks=out / "masks")
            checks[f"the masks are the CPU's ({name})"] = scores["mean"]["iou"] >= SAME_MASKS
    return checks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a new folder")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--steps", type=int, default=40, help="in each of the three epochs")
    args, start = parser.parse_args(), time.monotonic()
    args.work.mkdir(parents=True)
    write_scenes(args.work / "scenes", sites=3, photos_a_site=16, size=(960, 640))
    write_scenes(args.work / "large", sites=2, photos_a_site=8, size=(5472, 3648), seed=1)
    checks = check_training(args.work, args.device, args.steps)
    checks |= check_segmenting(args.work, args.device)
    for name, passed in checks.items():
        print("passed:" if passed else "FAILED:", name)
    print(f"All of it took {(time.monotonic() - start) / 60:.1f} minutes.")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
