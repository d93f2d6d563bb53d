"""Tell which layout a DATA has."""

import logging
import os
from pathlib import Path

from csda.datasets.archive import unpack
from csda.datasets.layouts.label_files import LABEL_SUFFIXES, list_label_files
from csda.datasets.layouts.listing import Listing
from csda.datasets.layouts.manifest import MANIFEST, list_manifest
from csda.datasets.layouts.mask_folders import list_mask_folders
from csda.datasets.layouts.yolo import YAML_SUFFIXES, list_yolo
from csda.errors import DataError, NoLabelsError
from csda.photos.find import Search, find_data_files

_LABEL_FOLDERS = ("annotations", "labels", "ann")

log = logging.getLogger(__name__)


def list_data(path: Path) -> tuple[Path, Listing]:
    """The data's folder, and its photos with their labels."""
    if not path.exists():
        raise DataError(f"{path} does not exist.")
    place = Path(os.path.abspath(path))  # noqa: PTH100 (links keep the names that the user sees)
    if place.is_file() and place.suffix.lower() == ".zip":
        place = unpack(place)
    place = next((file for file in place.glob("*") if file.name.lower() == MANIFEST), place)
    suffix = place.suffix.lower()
    if place.is_dir():
        search = _search(place, path)
        listing = list_mask_folders(search) or list_yolo(search) or list_label_files(search)
    elif suffix in (".csv", ".tsv"):
        return place.parent, list_manifest(place)
    elif suffix in YAML_SUFFIXES:
        search = _search(place.parent, path)
        listing = list_yolo(search, place)
    elif suffix in LABEL_SUFFIXES:
        search = _search(place.parents[place.parent.name.lower() in _LABEL_FOLDERS], path)
        listing = list_label_files(search, place)
    else:
        raise DataError(
            f"{path} is not labelled data. Give a folder, a zip, a manifest saved as CSV, "
            "a COCO, LabelMe or CVAT file, or YOLO's data.yaml."
        )
    if listing is None:
        raise NoLabelsError(
            f"{path} holds no masks or outlines. Labelled data is images/ beside masks/, a "
            f"{MANIFEST}, or an export as LabelMe, COCO, YOLO, CVAT for images or VOC masks."
        )
    listing.problems += [
        f"{name} cannot be read: {why}." for name, why in search.unreadable.items()
    ]
    return search.root, listing


def _search(folder: Path, given: Path) -> Search:
    search = find_data_files(folder)
    if skipped := search.unsupported:
        log.warning(
            "%d images of a kind we do not read are skipped, such as %s.", len(skipped), skipped[0]
        )
    if not search.photos:
        why = search.unreadable.get(
            ".", "Export the labels with their images, or put those beside them"
        )
        if search.outputs:
            why = f"Give a folder that csda wrote, such as {search.outputs[0]}, by its own path"
        raise DataError(f"{given} comes with no photos. {why}.")
    return search
