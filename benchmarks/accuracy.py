"""Score a model, and the peer, on held-out photos and on harder copies of them.

python benchmarks/accuracy.py DATA WORK [--model DIR] [--peer TRAINED_PEER] [--split val]

DATA holds `closeups`, `wta` and `cameras`. Choose by `--split val`, which scores `cameras` in place
of `wta`. The test sites are for reporting.
"""

import argparse
import csv
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from spoilt import SPOILT

import csda
from csda.datasets.load import load_dataset
from csda.evaluation.scores import MISS
from csda.photos.decode import Photo
from csda.synthesis.harder_copies import VARIANTS, Variant

HERE = Path(__file__).parent


def write_copies(data: Path, split: str, variants: dict[str, Variant], folder: Path) -> None:
    """One data set, with each kind of copy as a site."""
    examples = [example for example in load_dataset(data).examples if example.split == split]
    for seed, example in enumerate(examples):
        rng, pixels, label = (
            np.random.default_rng(seed),
            Photo(example.photo).pixels(),
            example.read_label(),
        )
        for kind, vary in variants.items():
            if copy := vary(rng, pixels, label):
                for path, picture in (
                    (folder / f"images/{kind}/{seed}.jpg", copy[0]),
                    (folder / f"masks/{kind}/{seed}.png", copy[1] * 255),
                ):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    Image.fromarray(picture).save(path, quality=95)


def peer_masks(peer: Path, data: Path, out: Path) -> Path:
    """From the plain script, which reads any photo, and shrinks it as the peer's training does."""
    script = HERE / "peer/plain.py", data / "images", out, peer / "peer.safetensors"
    subprocess.run([sys.executable, *script], check=True)
    return out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "--model", "--peer"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--split", choices=["val", "test"], default="test")
    args = parser.parse_args()
    closeups, other = args.data / "closeups", "wta" if args.split == "test" else "cameras"
    sets = {"closeups": (closeups, args.split), other: (args.data / other, args.split)}
    for name, variants in (("copies", VARIANTS), ("spoilt", SPOILT)):
        sets[name] = (args.work / f"{name}-{args.split}", "all")
        if not sets[name][0].exists():
            write_copies(closeups, args.split, variants, sets[name][0])

    print("| Photos | Count | csda IoU | Misses | Peer IoU | Misses |\n" + "|---" * 6 + "|")
    ranked = []
    for name, (data, split) in sets.items():
        out, options = args.work / f"scores-{name}", {"split": split, "foreground": "1"}
        results = [csda.evaluate(data, out, model=args.model, **options)]
        if name in ("closeups", "copies"):
            ranked += csv.DictReader((out / "photos.csv").read_text().splitlines())
        if args.peer:
            masks = peer_masks(args.peer, data, args.work / "peer-masks")
            results.append(csda.evaluate(data, args.work / "peer-scores", masks=masks, **options))
            shutil.rmtree(masks)
        for site in [*results[0]["sites"], *[None] * (name in ("closeups", "cameras"))]:
            rows = [result["sites"][site] if site else result for result in results]
            scores = " | ".join(f"{row['mean']['iou']:.3f} | {row['misses']}" for row in rows)
            print(f"| {name}, {site or 'all'} | {rows[0]['photos']} | {scores} |", flush=True)

    ranked.sort(key=lambda row: float(row["confidence"]))
    misses = [float(row["iou"]) < MISS for row in ranked]
    caught = sum(misses[: len(misses) // 5])
    print(f"The least confident fifth of {len(ranked)} holds {caught} of {sum(misses)} misses.")


if __name__ == "__main__":
    main()
