"""What folder names say: the photo root, the site and the split."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from csda.datasets.example import Split

PHOTO_FOLDERS = frozenset({"images", "image", "imgs", "img", "photos", "jpegimages"})

_SPLIT_NAMES: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


def name_to_split(name: str) -> Split | None:
    """The split that a name such as `Valid` or COCO's `train2017` stands for."""
    return _SPLIT_NAMES.get(re.sub(r"20\d\d$", "", name.strip().lower()))


def first_split(names: Sequence[str]) -> Split | None:
    return next(filter(None, map(name_to_split, names)), None)


def find_photo_root(base: Path, photos: Sequence[Path], label_file: Path) -> Path:
    """The folder of photos inside the data's folder `base`, or `base` where there is none."""
    shared = Path(os.path.commonpath({photo.parent for photo in photos})) if photos else base
    if not shared.is_relative_to(base):
        above = [shared, *shared.parents]
        return next((up for up in above[:2] if up.name.lower() in PHOTO_FOLDERS), shared)
    parts = shared.relative_to(base).parts
    for depth, part in enumerate(parts, 1):
        if part.lower() in PHOTO_FOLDERS:
            return base.joinpath(*parts[:depth])
    if parts and not name_to_split(parts[0]) and not label_file.is_relative_to(base / parts[0]):
        return base / parts[0]
    return base


def name_to_site(name: str, level: int) -> str:
    """The first `level` folders of a photo's name, not counting those that every layout has."""
    folders = [
        folder
        for folder in name.split("/")[:-1]
        if not name_to_split(folder) and folder.lower() not in PHOTO_FOLDERS
    ]
    return "/".join(folders[:level])
