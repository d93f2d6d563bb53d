"""Mask images beside photos: `images/` and `masks/`, VOC, CVAT's mask export and Roboflow's."""

from pathlib import Path

from csda.datasets.example import Split
from csda.datasets.folders import PHOTO_FOLDERS, name_to_split
from csda.datasets.layouts.listing import Entry, Listing, fold
from csda.datasets.layouts.pairing import below_folder, by_inner_name, pair_by_name
from csda.labels.class_names import parse_lines, read_mask_names
from csda.labels.text import read_text
from csda.photos.find import Search

_VOC_MASKS = frozenset({"segmentationclass"})
_MASKS = frozenset({"masks", "mask"})
_LABELS = frozenset({"labels", "annotations"})
_MASK_ENDING = "_mask.png"


def list_mask_folders(search: Search) -> Listing | None:
    for layout, folders in (
        ("VOC", _VOC_MASKS),
        ("images/ beside masks/", _MASKS),
        ("images/ beside masks/", _LABELS),
    ):
        if masks := by_inner_name(search.root, search.photos, folders):
            names = [name for name in search.photos if not below_folder(name, folders)]
            photos = by_inner_name(search.root, names, PHOTO_FOLDERS)
            if photos or folders == _VOC_MASKS:
                homes = {
                    found[0] for name in search.photos if (found := below_folder(name, folders))
                }
                return _list(layout, photos, masks, {search.root / home for home in homes}, search)
    files = {name: search.root / name for name in search.photos}
    if masks := {name: path for name, path in files.items() if name.lower().endswith(_MASK_ENDING)}:
        photos = {name: path for name, path in files.items() if name not in masks}
        folders_of_masks = {path.parent for path in masks.values()}
        return _list("masks beside their photos", photos, masks, folders_of_masks, search)
    return None


def _list(
    layout: str, photos: dict[str, Path], masks: dict[str, Path], homes: set[Path], search: Search
) -> Listing:
    listing = Listing(layout)
    splits: dict[str, Split] = {}
    for home in sorted(homes | {search.root}):
        with listing.noting_problems():
            listing.mask_names |= read_mask_names(home)
            _read_image_sets(home, splits, listing)
    for photo, mask in pair_by_name(photos, masks, listing).items():
        listing.entries.append(Entry(photo, mask, split=splits.get(_key(photo.with_suffix("")))))
    return listing


def _read_image_sets(home: Path, splits: dict[str, Split], listing: Listing) -> None:
    """Add VOC's lists of the photos in each split."""
    for path in sorted(home.glob("ImageSets/Segmentation/*.txt")):
        if split := name_to_split(path.stem):
            for name in parse_lines(read_text(path)).values():
                first = splits.setdefault(_key(home / "JPEGImages" / name), split)
                if first != split:
                    listing.problems.append(f"{path} lists {name}, which is also in {first}.")


def _key(path: Path) -> str:
    return fold(str(path))
