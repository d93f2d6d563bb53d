"""Kill `segment` and `train` at random moments, and compare each finished run with an unbroken one.

    python benchmarks/interrupt.py WORK [--segment 50] [--train 10]

`segment` fills one folder from two cards that take turns in one slot. It is killed during the first
card, during the second, or while it redoes the second with another model and the card drops out.

Exits with status 1 if any file differs, if a half-written file ever had its final name, or if a
finished file or row was lost.
"""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from PIL.ExifTags import IFD

from csda.batch.moves import STAGING
from csda.model.folder import BUNDLED, CONFIG
from csda.synthesis.scenes.folder import write_scenes

COCO = "coco/annotations/instances_default.json"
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


@contextmanager
def at_work(command: list[str], out: Path) -> Iterator[subprocess.Popen[bytes]]:
    """A run of `segment` from when it holds its folder, so that no kill is spent on start-up."""
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (out / STAGING).exists():
            time.sleep(0.002)
        yield process


def csda(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "csda", *map(str, arguments)]


def timed(command: list[str]) -> float:
    start = time.monotonic()
    run(command)
    return time.monotonic() - start


def differing(found: dict[str, object], expected: dict[str, object]) -> list[str]:
    return [name for name in expected | found if found.get(name) != expected.get(name)]


def count_faults(name: str, kills: int, trial: Callable[[int, float], list[str] | None]) -> int:
    """A trial takes its number and a share of the run's time. It gives None if it was too late."""
    chance, faults, killed = random.Random(0), 0, 0
    while killed < kills:
        if (wrong := trial(killed, share := chance.uniform(0.05, 1))) is None:
            continue
        killed += 1
        if wrong:
            faults += 1
            print(f"Kill {killed}, at {share:.0%} of the run: {', '.join(wrong)}", flush=True)
    print(f"{name}: {killed} kills, {faults} faults", flush=True)
    return faults


def kill_training(command: list[str], out: Path, kills: int) -> int:
    def trial(_: int, share: float) -> list[str] | None:
        shutil.rmtree(out)
        if not run(command, share * duration):
            return None
        wrong = [name for name, content in outputs(out).items() if content != expected.get(name)]
        run(command)
        return wrong + differing(outputs(out), expected)

    shutil.rmtree(out, ignore_errors=True)
    duration, expected = timed(command), outputs(out)
    return count_faults("train", kills, trial)


def write_cards(photos: Path, work: Path) -> list[Path]:
    """A card for each of the first two sites, with a latitude of its own on each photo."""
    cards = [work / "first", work / "second"]
    for card, site in zip(cards, sorted(photos.iterdir()), strict=False):
        (card / site.name).mkdir(parents=True, exist_ok=True)
        for number, path in enumerate(sorted(site.iterdir())[:12]):
            exif = Image.Exif()
            exif[IFD.GPSInfo] = {
                1: "N",
                2: (50 + cards.index(card), number, 0),
                3: "E",
                4: (8, 0, 0),
            }
            Image.open(path).save(card / site.name / path.name, exif=exif)
    return cards


def with_threshold(threshold: float, folder: Path) -> Path:
    """A copy of the bundled model, whose masks differ."""
    shutil.copytree(BUNDLED, folder, dirs_exist_ok=True)
    config = json.loads((folder / CONFIG).read_text())
    (folder / CONFIG).write_text(json.dumps(config | {"threshold": threshold}))
    return folder


def kill_segmenting(cards: list[Path], slot: Path, out: Path, kills: int) -> int:
    command = csda("segment", slot, "-o", out, "--save", "cutout,coco")
    other = with_threshold(0.7, out.with_name("other-model"))
    steps = [
        (cards[0], command),
        (cards[1], command),
        (cards[1], [*command, "--model", str(other)]),
    ]
    durations, states, midway = [], [{}], []

    def start(step: int) -> list[str]:
        """Put the step's card in the slot, and the folder as the step before left it."""
        for folder in (slot, out):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(steps[step][0], slot)
        if step:
            shutil.copytree(out.with_name(f"after-{step}"), out)
        return steps[step][1]

    def trial(number: int, share: float) -> list[str] | None:
        step = number % len(steps)
        command, moment = start(step), share * durations[step]
        before, after = states[step], states[step + 1]
        with at_work(command, out) as process:
            time.sleep(0.8 * moment)
            if step == 2:
                shutil.rmtree(slot)
            time.sleep(0.2 * moment)
            is_killed = process.poll() is None
            process.kill()
        if not is_killed:
            durations[step] = moment  # The run was over by then.
            return None
        if step == 2:
            shutil.copytree(steps[step][0], slot)
        found = outputs(out)
        midway.append(found != before)
        wrong = [f"{name} is lost" for name in before.keys() - found.keys()]
        for name, content in found.items():
            if content not in (before.get(name), after.get(name)):
                wrong += [f"{name} is neither old nor new"] * (not is_whole_view(name, content))
        if not places(before) <= places(found) <= places(after):
            wrong.append("a row has lost its GPS, or has another photo's")
        run(command)
        return wrong + differing(outputs(out), after)

    for step in range(len(steps)):
        with at_work(start(step), out):
            begun = time.monotonic()
        durations.append(time.monotonic() - begun)
        states.append(outputs(out))
        shutil.rmtree(kept := out.with_name(f"after-{step + 1}"), ignore_errors=True)
        shutil.copytree(out, kept)
    faults = count_faults("segment", kills, trial)
    print(f"{sum(midway)} of those kills came after the run had changed a file")
    return faults


def is_whole_view(name: str, content: object) -> bool:
    """A file about every photo may show a run that is part done, but is never part written."""
    endings = {"results.csv": b"\r\n", "report.html": b"</html>", COCO: b"]}"}
    return name in endings and content.endswith(endings[name])


def places(files: dict[str, object]) -> set[tuple[str, str]]:
    rows = csv.DictReader(files.get("results.csv", b"").decode().splitlines())
    return {(row["photo"], row["latitude"]) for row in rows}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--segment", type=int, default=50)
    parser.add_argument("--train", type=int, default=10)
    args = parser.parse_args()
    data, config = args.work / "data", args.work / "settings.yaml"
    write_scenes(data, sites=3, photos_a_site=20, size=(600, 400))
    config.write_text(json.dumps(SETTINGS | {"hard_validation": False}))
    cards = write_cards(data / "images", args.work)
    faults = kill_segmenting(cards, args.work / "slot", args.work / "out", args.segment)
    if args.train:
        model = args.work / "model"
        command = csda("train", data, "--config", config, "-o", model)
        faults += kill_training(command, model, args.train)
    sys.exit(faults > 0)
