"""LabelMe: a JSON file a photo. Shapes are filled as LabelMe fills them, outline included."""

import base64
import io
import math
from functools import partial
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from csda.labels.classes import BLADE_NAME, LabelClass
from csda.labels.drawing import Drawing, LabelFile, Shape, as_points, as_size, brushed
from csda.labels.outlines import mask_to_outlines
from csda.labels.patch import EMPTY, Patch, box_around, pull_in
from csda.labels.rle import mask_to_rle
from csda.photos.image_file import open_header
from csda.photos.sizes import Size

_WITHOUT_AREA = ("line", "linestrip", "point", "points")


def is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and "shapes" in document


def parse_labelme(document: dict[str, Any]) -> LabelFile:
    size = as_size(document.get("imageWidth"), document.get("imageHeight"))
    shapes = tuple(map(_parse_shape, document["shapes"]))
    flags = document.get("flags") or {}
    tags = frozenset(flag for flag, is_ticked in flags.items() if is_ticked)
    notes = dict.fromkeys(flags, "") | {
        key: text for key, text in document.items() if isinstance(text, str) and key != "imageData"
    }
    photo = document.get("imagePath") or ""
    return LabelFile([Drawing(photo, size, shapes, is_layered=True, tags=tags, notes=notes)])


def mask_to_labelme(mask: np.ndarray, photo: str) -> dict[str, Any]:
    """The JSON value of a label file. `photo` is the photo's path from that file's folder."""
    shapes = [
        {
            "label": BLADE_NAME,
            "points": (outline + 0.5).tolist(),
            "group_id": None,
            "description": "",
            "shape_type": "polygon",
            "flags": {},
        }
        for outline in mask_to_outlines(mask, on_pixels=True)
    ]
    return {
        "version": "5.0.0",
        "flags": {},
        "shapes": shapes,
        "imagePath": photo,
        "imageData": None,
        "imageHeight": mask.shape[0],
        "imageWidth": mask.shape[1],
    }


def _parse_shape(shape: dict[str, Any]) -> Shape:
    if shape["label"] in (None, ""):
        raise ValueError("a shape has no label")
    label = LabelClass(name=str(shape["label"]))
    kind = (shape.get("shape_type") or "polygon").strip().lower()
    points = as_points(shape["points"])
    if kind == "mask":
        with open_header(io.BytesIO(base64.b64decode(shape["mask"]))) as patch:
            pixels = np.asarray(patch.convert("L")) > 0
        left, top = np.rint(points.min(axis=0)).astype(int).tolist()  # As LabelMe 7 rounds.
        return brushed(label, mask_to_rle(pixels), left, top)
    if kind == "circle":
        radius = math.dist(points[0], points[1])
        return Shape(label, kind, partial(_fill, "ellipse", points[0] + [[-radius], [radius]]))
    if kind == "rectangle":
        corners = np.array([points.min(axis=0), points.max(axis=0)])
        return Shape(label, kind, partial(_fill, "rectangle", corners))
    if kind in ("polygon", "oriented_rectangle", "rotation"):
        if len(points) < 3:
            return Shape(label, "line")
        return Shape(label, kind, partial(_fill, "polygon", points))
    if kind in _WITHOUT_AREA:
        return Shape(label, kind)
    raise ValueError(f"the shape type {kind!r} is not known")


def _fill(figure: str, points: np.ndarray, size: Size) -> Patch:
    if not (box := box_around(points, size)):
        return EMPTY
    left, top, right, bottom = box
    # Only the rows are moved. How Pillow rounds an edge depends on its distance from column 0.
    strip = Image.new("L", (right, bottom - top))
    coordinates = (pull_in(points, size) - (0, top)).ravel().tolist()
    getattr(ImageDraw.Draw(strip), figure)(coordinates, fill=1, outline=1)
    return Patch(left, top, np.asarray(strip.crop((left, 0, *strip.size))).view(bool))
