"""The label files that `--save` adds, each laid out as its tool imports it.

COCO and CVAT have one file for the run. Each photo's part of it is an output like any other, in
the state folder, so that it is made in parallel and survives a stop.
"""

import json
import posixpath
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from csda.choices import SaveKind
from csda.files import STATE_FOLDER
from csda.labels.coco import mask_to_rle, rles_to_coco
from csda.labels.cvat import outlines_to_cvat
from csda.labels.labelme import mask_to_labelme
from csda.labels.outlines import mask_to_outlines
from csda.labels.yolo import mask_to_yolo, yolo_config
from csda.outputs.ledger import Entry
from csda.outputs.names import COCO, CVAT, LABELME, YOLO_CONFIG, YOLO_LIST
from csda.outputs.plan import Task


def photo_exports(kinds: Collection[SaveKind], mask: np.ndarray, task: Task) -> dict[str, bytes]:
    """One photo's files, by their path in the output folder."""
    files = {}
    if "coco" in kinds:
        files[_part("coco", task.stem)] = json.dumps(mask_to_rle(mask))
    if "cvat" in kinds:
        outlines = [outline.tolist() for outline in mask_to_outlines(mask)]
        files[_part("cvat", task.stem)] = json.dumps([mask.shape[::-1], outlines])
    if "labelme" in kinds:
        name = f"{LABELME}/{task.stem}.json"
        up = "" if PurePath(task.source).is_absolute() else "../" * name.count("/")
        files[name] = json.dumps(mask_to_labelme(mask, posixpath.normpath(up + task.source)))
    if "yolo" in kinds:
        files[f"yolo/labels/train/{task.stem}.txt"] = mask_to_yolo(mask)
    return {name: text.encode() for name, text in files.items()}


def run_exports(
    kinds: Collection[SaveKind], out: Path, entries: Sequence[Entry]
) -> dict[str, bytes]:
    """The files about all of `entries`, which are the photos that have a mask."""

    def parts(kind: SaveKind) -> Iterator[tuple[str, Any]]:
        for entry in entries:
            yield entry.photo, json.loads((out / _part(kind, entry.stem)).read_bytes())

    files = {}
    if "coco" in kinds:
        files[COCO] = json.dumps(rles_to_coco(parts("coco")))
    if "cvat" in kinds:
        files[CVAT] = outlines_to_cvat(
            (photo, size, list(map(np.array, lines))) for photo, (size, lines) in parts("cvat")
        )
    if "yolo" in kinds:
        files[YOLO_CONFIG] = yolo_config(posixpath.basename(YOLO_LIST))
        files[YOLO_LIST] = "".join(f"./images/train/{entry.photo}\n" for entry in entries)
    return {name: text.encode(errors="replace") for name, text in files.items()}


def _part(kind: SaveKind, stem: str) -> str:
    return f"{STATE_FOLDER}/{kind}/{stem}.json"
