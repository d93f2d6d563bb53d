"""Tell which layouts a DATA has, and list its photos with their labels."""

import logging
import os
from pathlib import Path

from csda.datasets.archive import unpack
from csda.datasets.layouts.label_files import LABEL_SUFFIXES, list_label_files
from csda.datasets.layouts.listing import Listing
from csda.datasets.layouts.manifest import MANIFEST, list_manifest
from csda.datasets.layouts.mask_folders import list_mask_folders
from csda.datasets.layouts.merge import merge_listings, name_unlisted
from csda.datasets.layouts.yolo import YAML_SUFFIXES, list_yolo
from csda.errors import DataError, NoLabelsError
from csda.photos.find import Search, find_data_files

_LABEL_FOLDERS = ("annotations", "labels", "ann")
_TABLE_SUFFIXES = (".csv", ".tsv")

log = logging.getLogger(__name__)


def list_data(path: Path) -> tuple[Path, Listing]:
    """The data's folder, and its photos with their labels."""
    if not path.exists():
        raise DataError(f"{path} does not exist.")
    place = Path(os.path.abspath(path))  # noqa: PTH100 (links keep the names that the user sees)
    if place.is_file() and place.suffix.lower() == ".zip":
        place = unpack(place)
    return (place, _list_folder(place, path)) if place.is_dir() else _list_file(place, path)


def _list_folder(folder: Path, given: Path) -> Listing:
    search = find_data_files(folder)
    listings = [*list_mask_folders(search), *list_yolo(search), *list_label_files(search)]
    if manifest := next((name for name in search.others if name.lower() == MANIFEST), None):
        listing = list_manifest(folder / manifest)
        name_unlisted(listing, listings)
    else:
        listing = _join(listings, search, given)
    listing.outputs = [folder / name for name in search.outputs]
    return listing


def _list_file(file: Path, given: Path) -> tuple[Path, Listing]:
    suffix, folder = file.suffix.lower(), file.parent
    if suffix in _TABLE_SUFFIXES:
        return folder, list_manifest(file)
    if suffix not in (*YAML_SUFFIXES, *LABEL_SUFFIXES):
        raise DataError(
            f"{given} is not labelled data. Give a folder, a zip, a manifest saved as CSV, "
            "a COCO, LabelMe or CVAT file, or YOLO's data.yaml."
        )
    if suffix in LABEL_SUFFIXES and folder.name.lower() in _LABEL_FOLDERS:
        folder = folder.parent
    search = find_data_files(folder)
    list_layout = list_yolo if suffix in YAML_SUFFIXES else list_label_files
    return folder, _join(list_layout(search, file), search, given)


def _join(listings: list[Listing], search: Search, given: Path) -> Listing:
    """One listing of a search, with what the search itself could not read."""
    if skipped := search.unsupported:
        log.warning(
            "%d images of a kind we do not read are skipped, such as %s.", len(skipped), skipped[0]
        )
    advice = "Export the labels with their images, or put those beside them."
    if search.outputs:
        advice = f"Give a folder that csda wrote, such as {search.outputs[0]}, by its own path."
    if "." in search.unreadable:
        raise DataError(f"{given} cannot be read: {search.unreadable['.']}.")
    if not search.photos:
        raise DataError(f"{given} comes with no photos. {advice}")
    if not listings:
        raise NoLabelsError(
            f"{given} holds no masks or outlines. Labelled data is images/ beside masks/, a "
            f"{MANIFEST}, or an export as LabelMe, COCO, YOLO, CVAT for images or VOC masks."
            + (f" {advice}" if search.outputs else "")
        )
    listing = merge_listings(listings[0], listings[1:])
    listing.problems += [
        f"{name} cannot be read: {why}." for name, why in search.unreadable.items()
    ]
    return listing
