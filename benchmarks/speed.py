"""Time `csda segment` beside the peers and the floor, in one run, with start-up included.

python benchmarks/speed.py WORK [--photos REAL_PHOTOS] [--peer TRAINED_PEER]
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import get_args

import numpy as np
from cards import SIZES, write_card

from csda.choices import SaveKind

HERE = Path(__file__).parent
CSDA = ("-m", "csda")


def measure(*arguments: object, out: Path | None = None) -> tuple[float, float]:
    """Seconds and peak megabytes of one Python process, which starts without its output folder."""
    if out:
        shutil.rmtree(out, ignore_errors=True)
    # Through a fresh interpreter, since a child's peak counts that of the process that forked it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def side_by_side(args: argparse.Namespace) -> None:
    peer, out = args.peer or args.work / "peer", args.work / "out"
    if not (peer / "peer.onnx").exists():
        measure(HERE / "peer/export.py", peer)
    print(
        "| Photos | Bytes a pixel | Plain | Tuned | Floor | csda | Plain / csda | Tuned / csda "
        "| csda / floor | csda's peak |\n" + "|---" * 10 + "|"
    )
    for size in args.sizes:
        card = write_card(args.work, size, args.count, args.photos, hard=True)
        commands = {
            "plain": (HERE / "peer/plain.py", card, out, peer / "peer.safetensors"),
            "tuned": (HERE / "peer/tuned.py", card, out, peer / "peer.onnx"),
            "floor": (HERE / "floor.py", card),
            "csda": (*CSDA, "segment", card, "-o", out),
        }
        if size not in args.plain:
            del commands["plain"]
        runs = {name: measure(*command, out=out) for name, command in commands.items()}
        ms = {"plain": float("nan")} | {
            name: run[0] * 1000 / args.count for name, run in runs.items()
        }
        density = (
            sum(map(os.path.getsize, card.iterdir())) / args.count / SIZES[size][0] / SIZES[size][1]
        )
        ratios = ms["plain"] / ms["csda"], ms["tuned"] / ms["csda"], ms["csda"] / ms["floor"]
        cells = [size, f"{density:.2f}", *(f"{value:.1f} ms" for value in ms.values())]
        cells += [*(f"{ratio:.2f}" for ratio in ratios), f"{runs['csda'][1]:.0f} MB"]
        print("| " + " | ".join("" if "nan" in cell else cell for cell in cells) + " |", flush=True)


def start_up(args: argparse.Namespace) -> None:
    from csda import Segmenter

    out, one = args.work / "out", write_card(args.work, "20MP", 1, args.photos)
    print(f"csda --help: {min(measure(*CSDA, '--help')[0] for _ in range(3)):.2f} s")
    cold = min(measure(*CSDA, "segment", one, "-o", out, out=out)[0] for _ in range(3))
    print(f"One photo of 20 MP from a cold start: {cold:.2f} s")
    segmenter, start = Segmenter(), time.perf_counter()
    for _ in range(20):
        segmenter.segment(one / "00000.jpg").mask  # noqa: B018
    print(f"Segmenter.segment(...).mask at 20 MP: {(time.perf_counter() - start) * 50:.0f} ms")


def outputs(args: argparse.Namespace) -> None:
    """What each further output costs at 20 MP, and the commands that read labels."""
    count, out, data = 16, args.work / "out", args.work / "labelled"
    card = write_card(args.work, "20MP", count, args.photos)
    shutil.copytree(card, data / "images", dirs_exist_ok=True)
    measure(*CSDA, "segment", card, "-o", out, out=out)
    shutil.copytree(out / "masks", data / "masks", dirs_exist_ok=True)
    options = [(), ("--edges", "fine"), *(("--save", kind) for kind in get_args(SaveKind))]
    for command, source, *rest in (
        *(("segment", card, *option) for option in options),
        *((command, data) for command in ("evaluate", "check")),
    ):
        seconds, peak = measure(*CSDA, command, source, "-o", out, *rest, out=out)
        print(f"{command} {' '.join(rest)}: {seconds * 1000 / count:.0f} ms, {peak:.0f} MB")


def scale(args: argparse.Namespace) -> None:
    out = args.work / "out"
    for size, count in (("45MP", 200), ("45MP", 2000)):
        card = write_card(args.work, size, count, args.photos, linked=True)
        seconds, peak = measure(*CSDA, "segment", card, "-o", out, out=out)
        print(f"{count} photos, {size}: {seconds:.1f} s, {peak:.0f} MB", flush=True)


def record(args: argparse.Namespace) -> None:
    """A finished folder of 10,000 photos, which is kept: the same run again, and one correction."""
    from csda.batch.folder import OutputFolder
    from csda.reports.rows import record_report

    card = write_card(args.work, "640", 10_000, args.photos)
    for save in args.save:
        out = args.work / f"record-{save}"
        command = (*CSDA, "segment", card, "-o", out, "--save", save.removesuffix("nothing"))
        measure(*command)
        again = [measure(*command)[0] for _ in range(5)]
        first, later = [], []
        for _ in range(5):
            with OutputFolder(out, record_report) as folder:
                for times, mask in ((first, np.tri(640, dtype=bool)), (later, None)):
                    start = time.perf_counter()
                    folder.correct("05000.jpg", mask)
                    times.append(time.perf_counter() - start)
        print(
            f"10,000 photos, saving {save}: the run again {median(again):.2f} s; one photo's "
            f"update {median(later):.2f} s, and {median(first):.2f} s with opening the folder",
            flush=True,
        )


PARTS = {
    "side-by-side": side_by_side,
    "start-up": start_up,
    "outputs": outputs,
    "scale": scale,
    "record": record,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the inputs and outputs")
    parser.add_argument("--photos", type=Path, help="real photos to make the inputs from")
    parser.add_argument("--peer", type=Path, help="the folder that peer/train.py wrote")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--plain", nargs="*", default=list(SIZES), help="sizes for the slow script")
    parser.add_argument(
        "--save", nargs="+", default=["nothing", "coco,cvat,yolo"], help="for record"
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)
