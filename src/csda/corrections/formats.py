"""The label files of a review folder, for each tool."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from csda.choices import ReviewFormat
from csda.corrections.proposals import (
    ACCEPTED,
    MARK,
    HandedOut,
    Proposal,
    label_fingerprint,
    read_list,
    read_mark,
)
from csda.datasets.detect import list_data
from csda.errors import DataError
from csda.files import write_atomic, write_json
from csda.labels.classes import BLADE_NAME, LabelClass
from csda.labels.cvat import cvat_text, declare_labels, image_id, outlines_to_cvat, parse_cvat
from csda.labels.labelme import mask_to_labelme, parse_labelme
from csda.labels.outlines import mask_to_outlines
from csda.labels.text import explained, read_text

ANNOTATIONS = "annotations.xml"

_MARK_TEXT: dict[str, Any] = {
    "name": "mark",
    "input_type": "text",
    "mutable": False,
    "values": [""],
    "default_value": "",
}
_CVAT_LABELS = (
    {"name": BLADE_NAME, "type": "any", "attributes": []},
    {"name": ACCEPTED, "type": "tag", "attributes": []},
    {"name": MARK, "type": "tag", "attributes": [_MARK_TEXT]},
)


class Outlines(NamedTuple):
    """One photo's LabelMe document or CVAT element, and the proposal that it is marked with."""

    content: Any
    proposal: Proposal


def to_outlines(format: ReviewFormat, mask: np.ndarray, name: str, photo: Proposal) -> Outlines:
    """`photo` is the proposal but for its label, which is worked out here."""
    size = mask.shape[1], mask.shape[0]
    content: Any
    if format == "labelme":
        content = mask_to_labelme(mask, name) | {"flags": {ACCEPTED: False}}
        (drawing,) = parse_labelme(content).drawings
    else:
        root = ElementTree.fromstring(outlines_to_cvat([(name, size, mask_to_outlines(mask))]))
        content, (drawing,) = root.find("image"), parse_cvat(root).drawings
    label = drawing.render(size, [LabelClass(name=BLADE_NAME)])
    proposal = replace(photo, label=label_fingerprint(label))
    if format == "labelme":
        content[MARK] = proposal.as_mark()
    else:
        tag = SubElement(content, "tag", label=MARK, source="auto")
        SubElement(tag, "attribute", name=_MARK_TEXT["name"]).text = proposal.as_mark()
    return Outlines(content, proposal)


def read_review_folder(folder: Path) -> HandedOut | None:
    """From its list, or where that is lost, from the marks in its labels."""
    if handed_out := read_list(folder):
        return handed_out
    with suppress(DataError):
        listing = list_data(folder)[1]
        marks = {listed.photo.name: read_mark(listed.drawing) for listed in listing.photos}
        if proposals := {name: mark for name, mark in marks.items() if mark}:
            return HandedOut("labelme" if "LabelMe" in listing.layout else "cvat", proposals)
    return None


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
    path = folder / "labels.json"
    with explained(path, "a list of CVAT's labels"):
        labels = json.loads(read_text(path)) if path.exists() else []
        names = {label["name"] for label in labels}
    if missing := [label for label in _CVAT_LABELS if label["name"] not in names]:
        write_json(path, labels + missing)


def read_annotations(folder: Path) -> Element:
    path = folder / ANNOTATIONS
    with explained(path, "CVAT's XML"):
        return ElementTree.fromstring(read_text(path) if path.exists() else outlines_to_cvat([]))


def write_annotations(folder: Path, root: Element) -> None:
    for number, image in enumerate(root.iterfind("image")):
        image.set("id", image_id(number))
    declare_labels(root)
    write_atomic(folder / ANNOTATIONS, cvat_text(root))


def cvat_images(root: Element) -> dict[str, Element]:
    """By file name, without any folder that the task had its photos in."""
    return {image.get("name", "").rpartition("/")[2]: image for image in root.iterfind("image")}
