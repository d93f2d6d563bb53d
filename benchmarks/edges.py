"""Distance to the true edge, and time, of `--edges fast` and `fine` on generated 20 MP scenes.

python benchmarks/edges.py WORK [--model DIR] [--count 24] [--seed 1000]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from cards import SIZES, camera_jpeg
from speed import CSDA, measure

from csda.synthesis.scenes.scene import generate_scene


def edge(mask: np.ndarray) -> np.ndarray:
    """Pixels beside one of the other class. The frame is no edge."""
    return (
        cv2.morphologyEx(
            mask, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        )
        > 0
    )


def mean_distance(found: np.ndarray, truth: np.ndarray) -> float:
    """From each pixel of the mask's edge to the nearest one of the true edge."""
    distances = cv2.distanceTransform((~edge(truth)).view(np.uint8), cv2.DIST_L2, 5)[edge(found)]
    return float(distances.mean()) if distances.size else float("nan")


def write_scenes(folder: Path, seeds: range) -> None:
    for seed in seeds:
        if not (folder / f"masks/{seed}.png").exists():
            photo, mask = generate_scene(seed, SIZES["20MP"])
            for kind in ("images", "masks"):
                (folder / kind).mkdir(parents=True, exist_ok=True)
            (folder / f"images/{seed}.jpg").write_bytes(camera_jpeg(photo, SIZES["20MP"]))
            cv2.imwrite(folder / f"masks/{seed}.png", mask * np.uint8(255))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    data, out = args.work / f"scenes-{args.seed}-{args.count}", args.work / "out"
    seeds = range(args.seed, args.seed + args.count)
    write_scenes(data, seeds)
    found = {}
    for edges in ("fast", "fine"):
        options = "-o", out, "--model", args.model, "--edges", edges
        seconds, _ = measure(*CSDA, "segment", data / "images", *options, out=out)
        distances = [
            mean_distance(
                *(
                    cv2.imread(root / f"masks/{seed}.png", cv2.IMREAD_GRAYSCALE)
                    for root in (out, data)
                )
            )
            for seed in seeds
        ]
        found[edges] = np.array(distances)
        print(
            f"{edges}: {seconds:.1f} s. Distance to the true edge: "
            f"mean {np.nanmean(distances):.2f} px, median photo {np.nanmedian(distances):.2f} px, "
            f"{np.isnan(distances).sum()} photos without an edge"
        )
    halved = (found["fine"] <= found["fast"] / 2).sum()
    print(f"fine at least halves the distance in {halved} of {args.count} photos.")
    print("Its worst photos, in px:", np.sort(np.nan_to_num(found["fine"]))[:-4:-1].round())
