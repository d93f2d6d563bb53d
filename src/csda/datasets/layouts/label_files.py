"""Label files that name their photos: LabelMe, COCO and CVAT."""

import json
import posixpath
from pathlib import Path
from xml.etree import ElementTree

from csda.datasets.folders import PHOTO_FOLDERS, name_to_split
from csda.datasets.layouts.listing import ListedPhoto, Listing
from csda.datasets.layouts.pairing import below_folder
from csda.datasets.layouts.photo_index import PhotoIndex
from csda.labels.coco import is_coco, parse_coco
from csda.labels.cvat import is_cvat, parse_cvat
from csda.labels.drawing import LabelFile
from csda.labels.labelme import is_labelme, parse_labelme
from csda.labels.text import explained, read_text
from csda.photos.find import Search

LABEL_SUFFIXES = (".json", ".xml")

_PREVIEW_FOLDERS = (
    "Visualization",
    "AnnotationsVisualization",
    "SegmentationClassVisualization",
    "SegmentationObject",
    "SegmentationObjectVisualization",
)


def list_label_files(search: Search, only: Path | None = None) -> list[Listing]:
    """Read every label file in the folder, or `only` that one and the photos that it names."""
    names = [name for name in search.others if name.lower().endswith(LABEL_SUFFIXES)]
    if not names:
        return []
    photos = _without_previews(search)
    index, listing, tools = PhotoIndex(photos), Listing(""), set()
    for name in [only.relative_to(search.root).as_posix()] if only else names:
        with listing.noting_problems():
            if found := _read(search.root / name):
                tools.add(found[0])
                _add_photos(listing, search.root, name, *found, index)
    if not tools:
        return [Listing("label files", problems=listing.problems)] if listing.problems else []
    listing.layout = " and ".join(sorted(tools))
    if not only:
        labelled = {listed.photo for listed in listing.photos}
        paths = (search.root / name for name in photos)
        listing.photos += [ListedPhoto(path, None) for path in paths if path not in labelled]
    return [listing]


def _without_previews(search: Search) -> list[str]:
    """The photos, without the pictures that LabelMe's converters draw of the labels."""
    # One file is drawn into a folder with this list, and a data set into folders beside its photos.
    previews = {
        posixpath.dirname(name) + "/" for name in search.others if name.endswith("/label_names.txt")
    }
    for name in search.photos:
        if parts := below_folder(name, PHOTO_FOLDERS):
            previews.update(posixpath.join(parts[0], folder, "") for folder in _PREVIEW_FOLDERS)
    folders = tuple(previews)
    return [name for name in search.photos if not name.startswith(folders)]


def _add_photos(
    listing: Listing, root: Path, name: str, tool: str, content: LabelFile, index: PhotoIndex
) -> None:
    # As in COCO's `instances_val2017.json`. LabelMe's files are named after their photos.
    ending = "" if tool == "LabelMe" else Path(name).stem.rpartition("_")[2]
    declared = frozenset(content.declared)
    for drawing in content.drawings:
        with listing.noting_problems():
            subset = drawing.subset or (ending if name_to_split(ending) else "")
            namesake = index.named_like(name) if tool == "LabelMe" else None
            photo = root / (namesake or index.locate(drawing.photo, name, subset))
            split = name_to_split(subset)
            listing.photos.append(
                ListedPhoto(photo, root / name, drawing, split, tool=tool, declared=declared)
            )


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
