"""YOLO segmentation: a text file a photo, a polygon a line, in fractions of the photo's size.

Ultralytics and supervision fill a polygon with OpenCV, which paints its outline too.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import cv2
import numpy as np
import yaml

from csda.labels.classes import BLADE_NAME, LabelClass
from csda.labels.drawing import BOUNDING_BOX, Shape, as_points
from csda.labels.outlines import mask_to_outlines
from csda.labels.patch import EMPTY, Patch, box_around
from csda.photos.sizes import Size

_INTO_PIXEL = 0.4
"""A point stays in its pixel whether a reader rounds it or cuts it short."""


def parse_yolo(text: str, names: Mapping[int, str]) -> tuple[Shape, ...]:
    shapes = []
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.partition("#")[0].split():
            try:
                shapes.append(_parse_line(words, names))
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    return tuple(shapes)


def parse_yolo_config(text: str) -> dict[str, Any]:
    """A `data.yaml` with lower-case keys, and `names` by class number. Empty for other YAML."""
    # BaseLoader keeps every value as text, also a class named `no` or `1.10`.
    document = yaml.load(text, yaml.BaseLoader)
    config = (
        {key.lower(): value for key, value in document.items()}
        if isinstance(document, dict)
        else {}
    )
    if "names" not in config:
        return {}
    names = [config["names"]] if isinstance(config["names"], str) else config["names"]
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return config | {"names": {int(number): str(name) for number, name in numbered}}


def mask_to_yolo(mask: np.ndarray) -> str:
    """The text of a label file, which is empty without a blade."""
    outlines = mask_to_outlines(mask, on_pixels=True)
    fractions = [(outline + _INTO_PIXEL) / mask.shape[::-1] for outline in outlines]
    return "".join(f"0 {' '.join(f'{value:.6f}' for value in line.flat)}\n" for line in fractions)


def yolo_config(photos: str = "images") -> str:
    """The text of `data.yaml`. `photos` is their folder, or a text file that lists them.

    It has no `path`, since only then does Ultralytics start from the file's own folder.
    """
    config = {"train": photos, "val": photos, "names": {0: BLADE_NAME}}
    advice = "# val repeats train. For a true score, give it photos of other sites.\n"
    return advice + yaml.safe_dump(config, sort_keys=False)


def _parse_line(words: list[str], names: Mapping[int, str]) -> Shape:
    number, points = float(words[0]), as_points(words[1:])
    if not number.is_integer() or (names and number not in names):
        raise ValueError(f"{words[0]} is not the number of a listed class")
    label = LabelClass(str(int(number)), names.get(int(number), ""))
    if len(points) < 2 or np.abs(points - 0.5).max() > 1:
        raise ValueError("the class must be followed by x y pairs between 0 and 1")
    if len(points) == 2:
        return Shape(label, BOUNDING_BOX)
    return Shape(label, "polygon", partial(_fill, points))


def _fill(fractions: np.ndarray, size: Size) -> Patch:
    points = np.rint(fractions * size)
    if not (box := box_around(points, size)):
        return EMPTY
    left, top, right, bottom = box
    pixels = np.zeros((bottom - top, right - left), np.uint8)
    cv2.fillPoly(pixels, [(points - (left, top)).astype(np.int32)], (1,))
    return Patch(left, top, pixels.view(bool))
