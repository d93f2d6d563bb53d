"""The data that the bundled model and the peer train on."""

import csv
from pathlib import Path

import cv2
import numpy as np

from csda.datasets.load import load_dataset
from csda.files import write_csv
from csda.labels.classes import BLADE, VOID
from csda.photos.decode import Photo
from csda.synthesis.pasting import cut_skin
from csda.synthesis.planes import Planes

CLOSEUPS = ("closeups", "closeups-more")
VALIDATION_BACKDROPS = ("boruszyn", "gb82", "poly-haven")


def void_loose_rim(label: np.ndarray, loose_by: int) -> np.ndarray:
    """Taught as blade, that rim fattens every mask. A blade that is all rim keeps its label."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * loose_by + 1,) * 2)
    core = cv2.erode((label == BLADE).view(np.uint8), disc)
    return np.where(cv2.dilate(core, disc) > core, VOID, label).astype(np.uint8)


def gather(data: Path, folder: Path, loose_by: dict[str, str], all_data: bool = True) -> list[Path]:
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


def real_skins(data: Path) -> list[np.ndarray]:
    """The surfaces of the blades in the training close-ups."""
    skins = (
        cut_skin(Planes.from_label(Photo(example.photo).pixels(), example.read_label()))
        for name in CLOSEUPS
        for example in load_dataset(data / name).examples
        if example.split == "train"
    )
    return [skin for skin in skins if skin is not None]
