"""Label files that name their photos: LabelMe, COCO and CVAT."""

import json
import posixpath
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from csda.datasets.folders import PHOTO_FOLDERS, first_split, name_to_split
from csda.datasets.layouts.listing import Entry, Listing, fold
from csda.datasets.layouts.pairing import below_folder
from csda.errors import DataError
from csda.labels.coco import is_coco, parse_coco
from csda.labels.cvat import is_cvat, parse_cvat
from csda.labels.drawing import LabelFile
from csda.labels.labelme import is_labelme, parse_labelme
from csda.labels.text import explained, read_text
from csda.photos.find import Search

LABEL_SUFFIXES = (".json", ".xml")


def list_label_files(search: Search, only: Path | None = None) -> Listing | None:
    """Read every label file in the folder, or `only` that one and the photos that it names."""
    names = [name for name in search.others if name.lower().endswith(LABEL_SUFFIXES)]
    # LabelMe renders a file into a folder of pictures, which it marks with this list.
    renders = {
        posixpath.dirname(name) for name in search.others if name.endswith("/label_names.txt")
    }
    photos = [name for name in search.photos if posixpath.dirname(name) not in renders]
    index = _PhotoIndex(photos)
    listing, formats, named = Listing(""), set(), set()
    for name in [only.relative_to(search.root).as_posix()] if only else names:
        path = search.root / name
        with listing.noting_problems():
            if not (found := _read(path)):
                continue
            kind, (drawings, declared) = found
            formats.add(kind)
            listing.declared.update(declared)
            # As in COCO's `instances_val2017.json`. LabelMe's files are named after their photos.
            by_name = "" if kind == "LabelMe" else path.stem.rpartition("_")[2]
            for drawing in drawings:
                with listing.noting_problems():
                    subset = drawing.subset or (by_name if name_to_split(by_name) else "")
                    twin = index.named_like(name) if kind == "LabelMe" else None
                    photo = twin or index.locate(drawing.photo, name, subset)
                    named.add(photo)
                    split = name_to_split(subset)
                    listing.entries.append(Entry(search.root / photo, path, drawing, split))
    if not formats:
        listing.layout = "label files"
        return listing if listing.problems else None
    listing.layout = " and ".join(sorted(formats))
    if not only:
        listing.entries += [Entry(search.root / name, None) for name in photos if name not in named]
    return listing


def _read(path: Path) -> tuple[str, LabelFile] | None:
    """A file's format and content. None for a JSON or XML file of some other kind."""
    text = read_text(path).lstrip()
    if path.suffix.lower() == ".xml":
        with explained(path, "CVAT's XML"):
            root = ElementTree.fromstring(text)
            return ("CVAT", parse_cvat(root)) if is_cvat(root) else None
    with explained(path, "JSON"):
        document = json.loads(text)
    for kind, fits, parse in (
        ("LabelMe", is_labelme, parse_labelme),
        ("COCO", is_coco, parse_coco),
    ):
        if fits(document):
            with explained(path, kind):
                return kind, parse(document)
    return None


class _PhotoIndex:
    """Finds the photo that a label file means. Tools write only the end of its path."""

    def __init__(self, photos: list[str]) -> None:
        self._photos = set(photos)
        self._folders: set[str] = set()
        self._by_end: dict[tuple[str, str], list[str]] = defaultdict(list)
        for photo in photos:
            parts = fold(photo).split("/")
            for depth in range(len(parts)):
                folder = "/".join(parts[:depth])
                self._folders.add(folder)
                for end in _ends(parts[depth:]):
                    # CVAT names the frames of a video without their extension.
                    for key in (end, posixpath.splitext(end)[0]):
                        self._by_end[folder, key].append(photo)

    def named_like(self, label_file: str) -> str | None:
        """The one photo beside a file that shares its name, as both do after a renaming."""
        folder, stem = posixpath.split(posixpath.splitext(fold(label_file))[0])
        found = self._by_end.get((folder, stem), [])
        beside = [photo for photo in found if posixpath.dirname(fold(photo)) == folder]
        return beside[0] if len(beside) == 1 else None

    def locate(self, written: str, label_file: str, subset: str) -> str:
        folder = posixpath.dirname(label_file)
        direct = posixpath.normpath(posixpath.join(folder, written.replace("\\", "/")))
        if direct in self._photos:
            return direct
        # Photos beside the label file are its own. Only where there are none is the search wider.
        folder = fold(folder)
        while folder and folder not in self._folders:
            folder = posixpath.dirname(folder)
        ends = _ends([part for part in fold(written).split("/") if part not in ("", ".", "..")])
        for end in ends:
            found = self._by_end.get((folder, end), [])
            # A folder that the label names may be missing, but never replaced by another one.
            whole = [photo for photo in found if _inner_name(photo, folder) == end]
            found = whole or (found if end == ends[0] else [])
            found = [photo for photo in found if _is_in(photo, subset)] or found
            if len(found) == 1:
                return found[0]
            if found:
                raise DataError(
                    f"{label_file} labels {written}, which fits both {found[0]} and {found[1]}. "
                    "Write the photo's folder in the label file too."
                )
        raise DataError(f"{label_file} labels {written}, but there is no such photo.")


def _ends(parts: list[str]) -> list[str]:
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _inner_name(photo: str, folder: str) -> str:
    below = fold(photo).removeprefix(f"{folder}/")
    return (below_folder(below, PHOTO_FOLDERS) or ("", below))[1]


def _is_in(photo: str, subset: str) -> bool:
    folders, split = fold(photo).split("/")[:-1], name_to_split(subset)
    return first_split(folders) == split if split else fold(subset) in folders
