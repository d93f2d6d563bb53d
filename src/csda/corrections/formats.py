"""The label files of a review folder, for each tool."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from csda.choices import ReviewFormat
from csda.datasets.proposals import ACCEPTED, label_fingerprint
from csda.files import write_atomic, write_json
from csda.labels.classes import BLADE_NAME, LabelClass
from csda.labels.cvat import cvat_text, outlines_to_cvat, parse_cvat
from csda.labels.labelme import mask_to_labelme, parse_labelme
from csda.labels.outlines import mask_to_outlines
from csda.labels.text import explained, read_text

ANNOTATIONS = "annotations.xml"


class Outlines(NamedTuple):
    """One photo's LabelMe document or CVAT element, and the fingerprint of its pixels."""

    content: Any
    label: str


def to_outlines(format: ReviewFormat, mask: np.ndarray, name: str) -> Outlines:
    size = mask.shape[1], mask.shape[0]
    content: Any
    if format == "labelme":
        content = mask_to_labelme(mask, name) | {"flags": {ACCEPTED: False}}
        (drawing,) = parse_labelme(content).drawings
    else:
        root = ElementTree.fromstring(outlines_to_cvat([(name, size, mask_to_outlines(mask))]))
        content, (drawing,) = root.find("image"), parse_cvat(root).drawings
    label = drawing.render(size, [LabelClass(name=BLADE_NAME)])
    return Outlines(content, label_fingerprint(label))


def labelled_stems(folder: Path, format: ReviewFormat) -> set[str]:
    """The photos that have a label in the folder, without their extensions."""
    if format == "labelme":
        return {path.stem for path in folder.glob("*.json")}
    return {Path(name).stem for name in cvat_images(read_annotations(folder))}


def add_outlines(folder: Path, format: ReviewFormat, outlines: Mapping[str, Outlines]) -> None:
    """Label photos that have no label yet, and write the list of labels that the tool needs."""
    if format == "labelme":
        for name, (document, _) in outlines.items():
            write_json((folder / name).with_suffix(".json"), document)
        if not (path := folder / "labels.txt").exists():
            write_atomic(path, f"{BLADE_NAME}\n")
        return
    if outlines:
        root = read_annotations(folder)
        root.extend(image for image, _ in outlines.values())
        write_annotations(folder, root)
    if not (path := folder / "labels.json").exists():
        types = {BLADE_NAME: "any", ACCEPTED: "tag"}
        write_json(path, [{"name": n, "type": t, "attributes": []} for n, t in types.items()])


def read_annotations(folder: Path) -> Element:
    path = folder / ANNOTATIONS
    with explained(path, "CVAT's XML"):
        return ElementTree.fromstring(read_text(path) if path.exists() else outlines_to_cvat([]))


def write_annotations(folder: Path, root: Element) -> None:
    # In the order of their names, which is how CVAT numbers a task's frames.
    for number, (_, image) in enumerate(sorted(cvat_images(root).items())):
        image.set("id", str(number))
    write_atomic(folder / ANNOTATIONS, cvat_text(root))


def cvat_images(root: Element) -> dict[str, Element]:
    """By file name, without any folder that the task had its photos in."""
    return {image.get("name", "").rpartition("/")[2]: image for image in root.iterfind("image")}
