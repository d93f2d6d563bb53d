"""Mask images beside photos: `images/` and `masks/`, VOC, CVAT's mask export and Roboflow's."""

from pathlib import Path

from csda.datasets.example import Split
from csda.datasets.folders import PHOTO_FOLDERS, name_to_split
from csda.datasets.layouts.listing import ListedPhoto, Listing, fold
from csda.datasets.layouts.pairing import below_folder, by_inner_name, pair_by_name
from csda.labels.class_names import read_mask_names
from csda.labels.text import read_lines
from csda.photos.find import Search

_MASK_FOLDERS = (
    ("VOC", frozenset({"segmentationclass"})),
    ("images/ beside masks/", frozenset({"masks", "mask"})),
    ("images/ beside masks/", frozenset({"labels", "annotations"})),
)
_MASK_ENDING = "_mask.png"


def list_mask_folders(search: Search) -> list[Listing]:
    """A listing for each of these layouts that the folder holds."""
    listings, images = [], search.photos
    for layout, folders in _MASK_FOLDERS:
        inside = {name: parts for name in images if (parts := below_folder(name, folders))}
        others = [name for name in images if name not in inside]
        photos = by_inner_name(search.root, others, PHOTO_FOLDERS)
        if inside and (photos or layout == "VOC"):
            masks = by_inner_name(search.root, list(inside), folders)
            homes = {search.root / before for before, _ in inside.values()}
            listings.append(_list(layout, photos, masks, homes, search))
            images = others
    files = {name: search.root / name for name in images}
    if masks := {name: path for name, path in files.items() if name.lower().endswith(_MASK_ENDING)}:
        photos = {name: path for name, path in files.items() if name not in masks}
        homes = {path.parent for path in masks.values()}
        listings.append(_list("masks beside their photos", photos, masks, homes, search))
    return listings


def _list(
    layout: str, photos: dict[str, Path], masks: dict[str, Path], homes: set[Path], search: Search
) -> Listing:
    listing = Listing(layout)
    splits: dict[str, Split] = {}
    for home in sorted(homes | {search.root}):
        with listing.noting_problems():
            listing.add_mask_names(read_mask_names(home))
            _read_image_sets(home, splits, listing)
    for photo, mask in pair_by_name(photos, masks, listing).items():
        listing.photos.append(
            ListedPhoto(photo, mask, split=splits.get(_key(photo.with_suffix(""))))
        )
    return listing


def _read_image_sets(home: Path, splits: dict[str, Split], listing: Listing) -> None:
    """Add VOC's lists of the photos in each split."""
    for path in sorted(home.glob("ImageSets/Segmentation/*.txt")):
        if split := name_to_split(path.stem):
            for name in read_lines(path):
                first = splits.setdefault(_key(home / "JPEGImages" / name), split)
                if first != split:
                    listing.problems.append(f"{path} lists {name}, which is also in {first}.")


def _key(path: Path) -> str:
    return fold(str(path))
