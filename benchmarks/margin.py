"""How much of the true blade edge a cutout keeps, by its margin, on the validation photos.

python benchmarks/margin.py DATA [--model DIR]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from csda import Segmenter
from csda.datasets.example import BACKGROUND, BLADE, Example
from csda.datasets.load import load_dataset
from csda.datasets.splits import assign_splits
from csda.inference.region import MARGIN_SHARE


def edge_distances(segmenter: Segmenter, example: Example) -> np.ndarray:
    """From each pixel of the true edge to the model's mask, as a share of the diagonal."""
    label, mask = example.read_label(), segmenter.segment(example.photo).mask
    near_background = cv2.dilate((label == BACKGROUND).view(np.uint8), np.ones((3, 3), np.uint8))
    away = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.minimum(away[(label == BLADE) & (near_background > 0)] / np.hypot(*mask.shape), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    segmenter = Segmenter(arguments.model)
    examples = assign_splits([load_dataset(arguments.data)])
    photos = [edge_distances(segmenter, example) for example in examples if example.split == "val"]
    pooled = np.concatenate(photos)

    print(f"{len(photos)} validation photos")
    print("margin  edge kept  photos that keep all of it")
    for share in sorted({0, 0.0025, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, MARGIN_SHARE}):
        whole = sum(photo.max(initial=0) <= share for photo in photos)
        note = "  (default)" if share == MARGIN_SHARE else ""
        print(f"{share:6.2%}{np.mean(pooled <= share):11.2%}{whole:6}{note}")
    print(f"99% of the edge needs {np.quantile(pooled, 0.99):.2%} of the diagonal.")


if __name__ == "__main__":
    main()
