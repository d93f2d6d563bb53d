"""Kill `segment` and `train` at random moments, and compare each finished run with an unbroken one.

    python benchmarks/interrupt.py WORK [--segment 50] [--train 10]

Exits with status 1 if any file differs, or if a half-written file ever had its final name.
"""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

from csda.synthesis.scenes.folder import write_scenes

SETTINGS = {"size": 64, "encoder": None, "widths": [8, 16], "epochs": 8, "steps_per_epoch": 15}


def outputs(folder: Path) -> dict[str, object]:
    """Each file's content, less what records how long the run took."""
    files: dict[str, object] = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name == "history.csv":
            rows = csv.DictReader(path.read_text().splitlines())
            files[name] = [row | {"minutes": None} for row in rows]
        elif name == "report.html" and (folder / "history.csv").exists():
            files[name] = path.read_text().rstrip().endswith("</html>")
        elif path.is_file() and not name.startswith(".csda/"):
            files[name] = path.read_bytes()
    return files


def run(command: list[str], kill_after: float | None = None) -> bool:
    """Whether the command was killed before it ended."""
    try:
        subprocess.run(command, check=True, capture_output=True, timeout=kill_after)
    except subprocess.TimeoutExpired:  # By now subprocess has sent SIGKILL.
        return True
    return False


def trial(arguments: list[object], out: Path, kills: int) -> int:
    """The number of faults."""
    command = [sys.executable, "-m", "csda", *map(str, arguments), "-o", str(out)]
    shutil.rmtree(out, ignore_errors=True)
    start = time.monotonic()
    run(command)
    duration, expected = time.monotonic() - start, outputs(out)
    chance, faults, killed, midway = random.Random(0), 0, 0, 0
    while killed < kills:
        shutil.rmtree(out)
        if not run(command, moment := chance.uniform(0.1, 1) * duration):
            continue
        killed, midway = killed + 1, midway + out.exists()
        wrong = [name for name, content in outputs(out).items() if content != expected.get(name)]
        run(command)
        found = outputs(out)
        wrong += [name for name in expected | found if found.get(name) != expected.get(name)]
        if wrong:
            faults += 1
            print(f"Killed after {moment:.2f} s: {', '.join(wrong)} differ")
    print(
        f"{arguments[0]}: {killed} kills, {midway} after its first write, {faults} faults",
        flush=True,
    )
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--segment", type=int, default=50)
    parser.add_argument("--train", type=int, default=10)
    args = parser.parse_args()
    data, config = args.work / "data", args.work / "settings.yaml"
    write_scenes(data, sites=3, photos_a_site=20, size=(600, 400))
    config.write_text(json.dumps(SETTINGS | {"hard_validation": False}))
    faults = trial(["segment", data / "images"], args.work / "out", args.segment)
    faults += trial(["train", data, "--config", config], args.work / "model", args.train)
    sys.exit(faults > 0)
