"""`manifest.csv`: a row a photo, with `image`, `mask` and optional `site` and `split`."""

import os
from pathlib import Path, PureWindowsPath

from csda.datasets.folders import name_to_split
from csda.datasets.layouts.listing import ListedPhoto, Listing, fold
from csda.errors import DataError
from csda.labels.class_names import read_mask_names
from csda.labels.table import read_table
from csda.labels.text import explained

MANIFEST = "manifest.csv"


def list_manifest(path: Path) -> Listing:
    listing = Listing(MANIFEST, mask_names=read_mask_names(path.parent))
    files = _Files(path.parent)
    sites: dict[str, str] = {}
    with explained(path, "CSV"):
        for line, row in read_table(path, ("image", "mask"), ("site", "split")):
            with listing.noting_problems():
                where = f"{path}, line {line}"
                photo = files.locate(row["image"], f"{where}: the photo")
                mask = files.locate(row["mask"], f"{where}: the mask") if row["mask"] else None
                split = name_to_split(row["split"])
                if row["split"] and not split:
                    raise DataError(
                        f"{where}: the split {row['split']!r} is not train, val or test."
                    )
                site = sites.setdefault(fold(row["site"]), row["site"])
                listing.photos.append(ListedPhoto(photo, mask, split=split, site=site))
    return listing


class _Files:
    """Finds files by the paths that were typed for them, perhaps on another system."""

    def __init__(self, base: Path) -> None:
        self._base = base
        self._folders: dict[Path, dict[str, str]] = {}

    def locate(self, written: str, subject: str) -> Path:
        path = Path(os.path.normpath(self._base / written.replace("\\", "/")))
        if os.path.isfile(path):  # noqa: PTH113 (pathlib raises on a name that is too long)
            return path
        typed = PureWindowsPath(written)
        # A full path from another machine still ends with the path below the manifest.
        for start in range(1, len(typed.parts)) if typed.anchor else [0]:
            found = self._base
            for part in typed.parts[start:]:
                found /= self._names(found).get(fold(part), part)
            if os.path.isfile(found):  # noqa: PTH113
                return Path(os.path.normpath(found))
        raise DataError(f"{subject} {written!r} does not exist. Paths start at {self._base}.")

    def _names(self, folder: Path) -> dict[str, str]:
        if folder not in self._folders:
            names = next(os.walk(folder), ("", [], []))
            self._folders[folder] = {fold(name): name for name in names[1] + names[2]}
        return self._folders[folder]
