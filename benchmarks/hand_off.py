"""Time cutouts, tiles, quality, `segment_many` and a video, each in turn with what it is held to.

python benchmarks/hand_off.py WORK [--photos REAL_PHOTOS] [--video FILE] [--parts PART...]
"""

import argparse
import os
from pathlib import Path

import cv2
import numpy as np
from cards import DISTINCT, write_card
from speed import CSDA, HERE, measure

from csda import Segmenter

PARTS = ("cutout", "tiles", "quality", "many", "video")
MANY = (
    "import sys, pathlib, csda\n"
    "for _ in csda.Segmenter().segment_many(sorted(pathlib.Path(sys.argv[1]).iterdir())): pass"
)
DECODE = "import sys, cv2\nvideo = cv2.VideoCapture(sys.argv[1])\nwhile video.{}: pass"


def write_blades(card: Path, path: Path) -> Path:
    """For the tuned script: csda's logits, and all blade where csda keeps the whole frame."""
    results = Segmenter().segment_many(sorted(card.iterdir())[:DISTINCT])
    logits = [np.full((1, 1), 9, "f4") if r.needs_review else r.logits for r in results]
    np.save(path, [cv2.resize(one, (256, 256)) for one in logits])
    return path


def contestants(args: argparse.Namespace, part: str, out: Path) -> dict[str, tuple[object, ...]]:
    """The first is ours."""
    if part == "video":
        return {
            "csda": (*CSDA, "segment", args.video, "-o", out),
            "decoding to BGR": ("-c", DECODE.format("read()[0]"), args.video),
            "decoding alone": ("-c", DECODE.format("grab()"), args.video),
        }
    card = write_card(args.work, "20MP", args.count, args.photos)
    segment = (*CSDA, "segment", card, "-o", out)
    if part == "quality":
        return {
            "csda": (*segment, "--quality"),
            "decoding": (HERE / "floor.py", card, "--full-size"),
        }
    if part == "many":
        return {"segment_many": ("-c", MANY, card), "the command": segment}
    if not (peer := args.work / "peer/peer.onnx").exists():
        measure(HERE / "peer/export.py", peer.parent)
    blades = write_blades(card, args.work / "blades.npy")
    tuned = (HERE / "peer/tuned.py", card, out, peer, part, blades)
    return {"csda": (*segment, "--save", part), "tuned": tuned}


def run(command: tuple[object, ...], out: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds, which other programs disturb less, and peak megabytes."""
    before = sum(os.times()[2:4])
    seconds, peak = measure(*command, out=out)
    return seconds, sum(os.times()[2:4]) - before, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the inputs and outputs")
    parser.add_argument("--photos", type=Path, help="real photos to make the inputs from")
    parser.add_argument("--video", type=Path, help="a 4K video; without one, that part is left out")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    out = args.work / "out"
    for part in (part for part in args.parts if args.video or part != "video"):
        commands = contestants(args, part, out)
        rounds = [[run(command, out) for command in commands.values()] for _ in range(args.rounds)]
        medians = np.median(rounds, axis=0)
        for name, (seconds, work, peak), ratios in zip(
            commands, medians, medians / medians[0], strict=True
        ):
            print(
                f"{part}, {name}: {seconds:.1f} s, {ratios[0]:.2f}x ours; "
                f"CPU {work:.1f} s, {ratios[1]:.2f}x ours; {peak:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
