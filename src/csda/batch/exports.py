"""The label files that `--save` adds, each laid out as its tool imports it.

COCO and CVAT have one file for the folder. The record keeps each photo's part of it as finished
text, so that after a change to one photo the parts only have to be numbered and joined.
"""

import json
import logging
import posixpath
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from csda.batch.names import bare_stem
from csda.batch.record import Record
from csda.batch.row import Row
from csda.choices import SaveKind
from csda.errors import name_some
from csda.labels.coco import rles_to_coco
from csda.labels.cvat import image_id, outlines_to_cvat
from csda.labels.labelme import mask_to_labelme
from csda.labels.outlines import mask_to_outlines
from csda.labels.rle import Rle, mask_to_rle
from csda.labels.yolo import mask_to_yolo, yolo_config

_CVAT_END = b"</annotations>\n"

log = logging.getLogger(__name__)


def photo_export(kind: SaveKind, row: Row, mask: np.ndarray) -> dict[str, bytes]:
    """One photo's file of an export, or its part of the folder's file."""
    if kind == "coco":
        return {kind: coco_part(row, mask_to_rle(mask))}
    if kind == "cvat":
        return {kind: cvat_part(row, mask_to_outlines(mask))}
    if kind == "yolo":
        return {f"yolo/labels/train/{row.stem}.txt": mask_to_yolo(mask).encode()}
    name = f"labelme/{row.stem}.json"
    up = "" if PurePath(row.source).is_absolute() else "../" * name.count("/")
    return {name: json.dumps(mask_to_labelme(mask, posixpath.normpath(up + row.source))).encode()}


def coco_part(row: Row, rle: Rle) -> bytes:
    """A line for the image and one for any annotation, each without its ids and first brace."""
    document = rles_to_coco([(row.photo, rle)])
    objects = (
        {key: value for key, value in found.items() if key not in ("id", "image_id")}
        for found in (*document["images"], *document["annotations"])
    )
    return "\n".join(json.dumps(found)[1:] for found in objects).encode()


def cvat_part(row: Row, outlines: Sequence[np.ndarray]) -> bytes:
    """The image's element, from after its id."""
    document = outlines_to_cvat([(row.photo, (row.width, row.height), outlines)]).encode()
    return document.partition(_cvat_image_start(0))[2].removesuffix(_CVAT_END)


def joined_export(kind: SaveKind, rows: Sequence[Row], record: Record) -> dict[str, bytes]:
    """The files of an export that are about all of `rows`."""
    if kind == "coco":
        return {"coco/annotations/instances_default.json": _join_coco(record.parts(rows, kind))}
    if kind == "cvat":
        return {"cvat/annotations.xml": _join_cvat(record.parts(_without_namesakes(rows), kind))}
    return {"yolo/data.yaml": yolo_config("train.txt").encode(), "yolo/train.txt": _yolo_list(rows)}


def _without_namesakes(rows: Sequence[Row]) -> list[Row]:
    """CVAT matches names without their extension, so two photos' outlines would land on one."""
    sharing = Counter(bare_stem(row.photo) for row in rows)
    if lost := [row.photo for row in rows if sharing[bare_stem(row.photo)] > 1]:
        log.warning(
            "cvat/annotations.xml leaves out %s. CVAT cannot tell apart photos that differ only "
            "in their extension. Rename them, or hand them out with csda review.",
            name_some(lost),
        )
    return [row for row in rows if sharing[bare_stem(row.photo)] == 1]


def _cvat_image_start(number: int) -> bytes:
    return f'  <image id="{image_id(number)}"'.encode()


def _join_cvat(parts: Sequence[bytes]) -> bytes:
    start = outlines_to_cvat([]).encode().removesuffix(_CVAT_END)
    images = (_cvat_image_start(number) + part for number, part in enumerate(parts))
    return b"".join([start, *images, _CVAT_END])


def _yolo_list(rows: Sequence[Row]) -> bytes:
    if lost := [row.photo for row in rows if not _ultralytics_finds_label(row)]:
        log.warning(
            "yolo/train.txt leaves out %s. Ultralytics cannot find the label of a photo that lies "
            "in a folder named images, or that differs from another only in its extension.",
            name_some(lost),
        )
    lines = (f"./images/train/{row.photo}\n" for row in rows if _ultralytics_finds_label(row))
    return "".join(lines).encode(errors="replace")


def _ultralytics_finds_label(row: Row) -> bool:
    """It swaps the last folder named `images` for `labels`, and the extension for `.txt`."""
    stem = posixpath.splitext(row.photo)[0]
    return row.stem == stem and "images" not in stem.split("/")[:-1]


def _join_coco(parts: Sequence[bytes]) -> bytes:
    images, annotations = [], []
    for number, part in enumerate(parts, 1):
        image, _, annotation = part.partition(b"\n")
        images.append(b'{"id": %d, %b' % (number, image))
        if annotation:
            annotations.append(b'{"id": %d, "image_id": %d, %b' % (number, number, annotation))
    start = json.dumps(rles_to_coco([])).encode().partition(b'"images"')[0]
    lists = b", ".join(images), b", ".join(annotations)
    return b'%b"images": [%b], "annotations": [%b]}' % (start, *lists)
