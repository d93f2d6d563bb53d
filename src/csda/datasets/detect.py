"""Tell which layout a DATA has."""

import os
from pathlib import Path

from csda.datasets.archive import unpack
from csda.datasets.layouts.listing import Listing
from csda.datasets.layouts.manifest import MANIFEST, list_manifest
from csda.datasets.layouts.mask_folders import list_mask_folders
from csda.errors import DataError
from csda.photos.find import find_data_files


def list_data(path: Path) -> tuple[Path, Listing]:
    """The data's folder, and its photos with their labels."""
    if not path.exists():
        raise DataError(f"{path} does not exist.")
    path = Path(os.path.abspath(path))  # noqa: PTH100
    if path.suffix.lower() == ".zip":
        path = unpack(path)
    if (path / MANIFEST).is_file():
        path /= MANIFEST
    if path.is_file():
        return path.parent, list_manifest(path)
    if listing := list_mask_folders(find_data_files(path)):
        return path, listing
    raise DataError(f"{path} holds no labels.")
