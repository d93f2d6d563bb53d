"""Count the simulated clicks that mend a model's misses, with the click tool and with its peers.

python benchmarks/clicks.py DATA MASKS [--split val] [--ways tool watershed sam]

MASKS is the `masks/` that `csda segment` wrote for DATA's `images/`. Each click goes to the centre
of the largest error, at the photo's full size. `sam` needs transformers, and downloads its model.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from csda.corrections.clicks.click import Click, click_on_largest_error
from csda.corrections.clicks.flood import flood
from csda.corrections.clicks.tool import ClickTool
from csda.datasets.example import BLADE
from csda.datasets.load import load_dataset
from csda.evaluation.scores import MISS
from csda.inference.runs import Runs
from csda.labels.masks import read_prediction
from csda.photos.decode import Photo
from csda.photos.pyramid import Pyramid

GOAL, MOST_CLICKS, HARM = 0.95, 20, 0.01
SAM = "facebook/sam2.1-hiera-tiny"
SMALL = 320
"""The side at which the watershed works."""

Way = Callable[[Pyramid, np.ndarray, Sequence[Click]], np.ndarray]
"""From the photo, the mask so far and the clicks to the next mask."""


def by_tool(photo: Pyramid, mask: np.ndarray, clicks: Sequence[Click]) -> np.ndarray:
    return ClickTool().apply(photo, Runs.from_mask(mask), clicks).to_mask()


def by_watershed(photo: Pyramid, mask: np.ndarray, clicks: Sequence[Click]) -> np.ndarray:
    found = flood(whole(photo, SMALL), shrunk(mask, SMALL) > 0.5, clicks)
    return clicked_piece(mask, cv2.resize(found.astype(np.float32), photo.size) > 0.5, clicks[-1])


@cache
def sam():
    from transformers import Sam2Model

    return Sam2Model.from_pretrained(SAM).eval().requires_grad_(False)


@lru_cache(1)
def sam_features(photo: Pyramid):
    import torch

    pixels = (whole(photo, 1024) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return sam().get_image_embeddings(torch.from_numpy(pixels).float().permute(2, 0, 1)[None])


def by_sam(photo: Pyramid, mask: np.ndarray, clicks: Sequence[Click], *, mends: bool):
    """If it `mends`, only the clicked piece of its answer is taken, as in the tool."""
    import torch

    answer = sam()(
        image_embeddings=sam_features(photo),
        input_points=torch.tensor([[[(1024 * x, 1024 * y) for x, y, _ in clicks]]]).float(),
        input_labels=torch.tensor([[[int(click.is_blade) for click in clicks]]]),
        input_masks=torch.from_numpy(8 * shrunk(mask, 256) - 4)[None, None] if mask.any() else None,
        multimask_output=len(clicks) == 1,
    )
    logits = answer.pred_masks[0, 0, answer.iou_scores[0, 0].argmax()].numpy()
    found = cv2.resize(logits, photo.size) > 0
    return clicked_piece(mask, found, clicks[-1]) if mends else found


WAYS: dict[str, dict[str, Way]] = {
    "tool": {"The click tool": by_tool},
    "watershed": {"A watershed": by_watershed},
    "sam": {
        "SAM 2.1 tiny, its whole answer": partial(by_sam, mends=False),
        "SAM 2.1 tiny, the clicked piece": partial(by_sam, mends=True),
    },
}


def whole(photo: Pyramid, side: int) -> np.ndarray:
    return photo.view((0, 0, *photo.size), (side, side))


def shrunk(mask: np.ndarray, side: int) -> np.ndarray:
    levels = cv2.resize(mask * np.uint8(255), (side, side), interpolation=cv2.INTER_AREA)
    return levels / np.float32(255)


def clicked_piece(mask: np.ndarray, found: np.ndarray, click: Click) -> np.ndarray:
    return mask ^ click.piece((found != mask) & (found == click.is_blade))


def iou(mask: np.ndarray, truth: np.ndarray) -> float:
    """Where there is no blade, only an empty mask scores."""
    either = np.count_nonzero(mask | truth)
    return np.count_nonzero(mask & truth) / either if either else 1.0


def mend(way: Way, photo: Pyramid, mask: np.ndarray, truth: np.ndarray) -> list[float]:
    """The IoU at the start and after each click."""
    scores, clicks = [iou(mask, truth)], []
    while scores[-1] < GOAL and len(clicks) < MOST_CLICKS:
        clicks.append(click_on_largest_error(mask, truth))
        mask = way(photo, mask, clicks)
        scores.append(iou(mask, truth))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "masks"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=["tool"])
    args = parser.parse_args()
    ways = {name: way for choice in args.ways for name, way in WAYS[choice].items()}
    courses: dict[str, list[list[float]]] = {name: [] for name in ways}
    for example in load_dataset(args.data).examples:
        if example.split != args.split:
            continue
        mask = read_prediction((args.masks / example.name).with_suffix(".png"))
        truth = example.read_label() == BLADE
        if iou(mask, truth) < MISS:
            photo = Pyramid(Photo(example.photo))
            for name, way in ways.items():
                courses[name].append(mend(way, photo, mask, truth))
    print("| Way | Photos | Median clicks | Within 8 | Harmful clicks | Each photo |")
    print("|---" * 6 + "|")
    for name, found in courses.items():
        counts = np.array([len(scores) - 1 if scores[-1] >= GOAL else np.inf for scores in found])
        harms = np.concatenate([np.diff(scores) < -HARM for scores in found])
        print(
            f"| {name} | {len(counts)} | {np.median(counts):g} | {(counts <= 8).sum()} "
            f"| {harms.sum()} of {len(harms)} | {' '.join(f'{count:g}' for count in counts)} |"
        )


if __name__ == "__main__":
    main()
