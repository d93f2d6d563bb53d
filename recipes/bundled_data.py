"""The data that the bundled model and the peer train on.

python recipes/bundled_data.py DATA FOLDER

This writes FOLDER, and lists the data sets to train the peer on.
"""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from csda.datasets.load import load_dataset
from csda.datasets.options import DataOptions
from csda.files import write_csv
from csda.labels.classes import BLADE, VOID
from csda.model.settings import Settings
from csda.photos.decode import Photo
from csda.progress import silent
from csda.synthesis.pasting import cut_skin
from csda.synthesis.planes import Planes
from csda.synthesis.renders import find_renders
from csda.training.samples import TrainingSamples, ValidationSamples
from csda.training.store import StoredPhoto, store_photos, void_small_pieces

CLOSEUPS = ("closeups", "closeups-more")
VALIDATION_BACKDROPS = ("boruszyn", "gb82", "poly-haven")
LOOSE_BY = {"envA": "8"}
"""The rim, in pixels, that is voided inside the outlines of a site of `wta`."""


def void_loose_rim(label: np.ndarray, loose_by: int) -> np.ndarray:
    """Taught as blade, that rim fattens every mask. A blade that is all rim keeps its label."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * loose_by + 1,) * 2)
    core = cv2.erode((label == BLADE).view(np.uint8), disc)
    return np.where(cv2.dilate(core, disc) > core, VOID, label).astype(np.uint8)


def gather(
    data: Path, folder: Path, loose_by: dict[str, str] = LOOSE_BY, all_data: bool = True
) -> list[Path]:
    """Every DATA. `folder` becomes one, of `wta` with mended labels and of the backdrops."""
    wta = data.resolve() / "wta"
    rows = list(csv.DictReader((wta / "manifest.csv").read_text().splitlines()))
    for row in rows:
        if not (mask := folder / row["mask"]).exists():
            label = cv2.imread(wta / row["mask"], cv2.IMREAD_GRAYSCALE)
            mask.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(mask, void_loose_rim(label, int(loose_by.get(row["site"], 0))))
        row["image"] = str(wta / row["image"])
    rows += [
        {"image": str(photo), "mask": "", "site": photo.parent.name, "split": "train"}
        for photo in sorted(data.resolve().glob("backdrops/*/*"))
        if all_data and photo.parent.name not in VALIDATION_BACKDROPS
    ]
    write_csv(folder / "manifest.csv", list(rows[0]), rows)
    names = (*CLOSEUPS, "rotors") if all_data else ("closeups",)
    return [*(data / name for name in names), folder]


def samples_of(
    data: Sequence[Path], renders: Path, settings: Settings, place: Path
) -> tuple[TrainingSamples, ValidationSamples]:
    """For a network that `csda train` cannot build. The working copies go to `place`."""
    options = DataOptions(foreground=str(BLADE), unlabelled="background")
    examples = [example for folder in data for example in load_dataset(folder, options).examples]

    def stored(split: str) -> list[StoredPhoto]:
        chosen = [example for example in examples if example.split == split]
        return list(store_photos(chosen, place / split, settings, silent).values())

    train, val = stored("train"), stored("val")
    void_small_pieces(train, settings.void_small_pieces)
    return TrainingSamples(train, settings, find_renders(renders)), ValidationSamples(val, settings)


def real_skins(data: Path) -> list[np.ndarray]:
    """The surfaces of the blades in the training close-ups."""
    skins = (
        cut_skin(Planes.from_label(Photo(example.photo).pixels(), example.read_label()))
        for name in CLOSEUPS
        for example in load_dataset(data / name).examples
        if example.split == "train"
    )
    return [skin for skin in skins if skin is not None]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("data", "folder"):
        parser.add_argument(argument, type=Path)
    args = parser.parse_args()
    print(*gather(args.data, args.folder), sep="\n")
