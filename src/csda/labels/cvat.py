"""CVAT for images 1.1: one XML file for a task or a project."""

import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import cv2
import numpy as np

from csda.labels.classes import BLADE_NAME, LabelClass
from csda.labels.drawing import (
    Drawing,
    LabelFile,
    Shape,
    as_points,
    as_size,
    brushed,
    ellipse,
    polygon,
    rectangle,
)
from csda.labels.rle import Rle, counts_to_rle, mask_to_rle, rle_to_patch
from csda.photos.sizes import Size


def is_cvat(root: Element) -> bool:
    return root.tag == "annotations"


def parse_cvat(root: Element) -> LabelFile:
    if root.find("track") is not None:
        raise ValueError("it is CVAT for video. Export the task as CVAT for images")
    drawings = []
    for image in root.iterfind("image"):
        elements = [element for element in image if element.tag != "tag"]
        elements.sort(key=lambda element: float(element.get("z_order", 0)))
        size = as_size(image.get("width"), image.get("height"))
        shapes = tuple(map(_parse_shape, elements))
        subset = image.get("subset") or root.findtext("meta/*/subset") or ""
        notes = {tag.get("label", ""): tag.findtext("attribute", "") for tag in image.iter("tag")}
        name, tags = image.attrib["name"], frozenset(notes)
        drawings.append(
            Drawing(name, size, shapes, is_layered=True, subset=subset, tags=tags, notes=notes)
        )
    names = root.iterfind("meta//labels/label/name")
    return LabelFile(drawings, [LabelClass(name=name.text or "") for name in names])


def image_id(number: int) -> str:
    """The `id` for a file's image of that number, from 0, which is that of no frame in any task.

    Where an image's name matches none of the task's, CVAT takes its id for the frame number. With
    this id the upload fails, in place of putting the outlines on another photo.
    """
    return str(-1 - number)


def outlines_to_cvat(photos: Iterable[tuple[str, Size, Sequence[np.ndarray]]]) -> str:
    """The text of `annotations.xml`, from each photo's name, size and `mask_to_outlines`."""
    root = Element("annotations")
    SubElement(root, "version").text = "1.1"
    declare_labels(root)
    for number, (name, (width, height), outlines) in enumerate(photos):
        name = re.sub(r"[\x00-\x1f\ud800-\udfff]", "?", name)  # XML has no way to write these.
        image = SubElement(
            root, "image", id=image_id(number), name=name, width=str(width), height=str(height)
        )
        for outline in outlines:
            points = ";".join(f"{x},{y}" for x, y in outline.tolist())
            SubElement(
                image,
                "polygon",
                label=BLADE_NAME,
                source="auto",
                occluded="0",
                points=points,
                z_order="0",
            )
    return cvat_text(root)


def declare_labels(root: Element) -> None:
    """List the blade and every label in use at the top, without which Datumaro refuses the file."""
    labels = root.find("meta//labels")
    if labels is None:
        labels = SubElement(SubElement(SubElement(root, "meta"), "task"), "labels")
    used = {BLADE_NAME, *(element.attrib["label"] for element in root.iterfind("image/*[@label]"))}
    for name in sorted(used - {label.findtext("name") for label in labels}):
        SubElement(SubElement(labels, "label"), "name").text = name


def add_mask(image: Element, label: str, mask: np.ndarray) -> None:
    """Give an image a brush mask, which keeps every pixel. An empty mask adds nothing."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if width:
        patch = mask[top : top + height, left : left + width].ravel()
        flips = np.flatnonzero(np.diff(patch, prepend=False))
        rle = ", ".join(map(str, np.diff(flips, prepend=0, append=patch.size).tolist()))
        box = {"left": str(left), "top": str(top), "width": str(width), "height": str(height)}
        SubElement(image, "mask", box, label=label, occluded="0", z_order="0", rle=rle)


def cvat_text(root: Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _parse_shape(element: Element) -> Shape:
    def numbers(*names: str) -> np.ndarray:
        return as_points([element.attrib[name] for name in names])

    label = LabelClass(name=element.attrib["label"])
    degrees = float(element.get("rotation", 0))
    match element.tag:
        case "polygon":
            pairs = [
                pair.split(",") for pair in element.attrib["points"].split(";") if pair.strip()
            ]
            if any(len(pair) != 2 for pair in pairs):
                raise ValueError("a polygon's points are not x,y;x,y;...")
            return polygon(label, as_points(pairs))
        case "box":
            return rectangle(label, numbers("xtl", "ytl", "xbr", "ybr"), degrees)
        case "ellipse":
            return ellipse(label, numbers("cx", "cy"), numbers("rx", "ry"), degrees)
        case "mask":
            left, top, width, height = map(int, numbers("left", "top", "width", "height").flat)
            counts = [int(count) for count in element.attrib["rle"].split(",")]
            return brushed(label, _rows_to_rle(counts, width, height), left, top)
    return Shape(label, element.tag)


def _rows_to_rle(counts: list[int], width: int, height: int) -> Rle:
    """CVAT's runs go along the rows, which are the columns of the transposed mask."""
    patch = rle_to_patch(counts_to_rle(counts, width, height))
    transposed = np.zeros((width, height), np.uint8)
    patch.paint(transposed, 1)
    return mask_to_rle(transposed.T)
