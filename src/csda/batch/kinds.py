"""The kinds of output that one photo has, and what each is made from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from csda.batch import pictures
from csda.batch.cutouts import Cutter
from csda.batch.png import mask_png
from csda.batch.row import Row
from csda.choices import SaveKind
from csda.files import csv_bytes
from csda.inference.result import Result
from csda.inference.runs import Runs

Files = dict[str, bytes]
"""By path in the output folder. A name without a slash is a part that the record keeps."""

TILE_COLUMNS = ("tile", "photo", "left", "top", "right", "bottom")


@dataclass
class Segmented:
    """What outputs are made from.

    Attributes:
        runs: The correction where there is one, and otherwise the model's mask.
        found: The same mask with its photo, where that is at hand.
    """

    row: Row
    runs: Runs
    found: Result | None

    @property
    def result(self) -> Result:
        assert self.found
        return self.found

    @cached_property
    def mask(self) -> np.ndarray:
        return self.found.mask if self.found else self.runs.to_mask()

    @cached_property
    def cutter(self) -> Cutter:
        recipe = self.row.recipe
        result = replace(self.result, confidence=1.0) if recipe.cut_all else self.result
        return Cutter(result, recipe.margin)


class Kind(NamedTuple):
    """A kind of `--save`. Its files lie in the folder of its name.

    Attributes:
        needs: The least that it is made from. "network" is a result straight from the model.
        follows_mask: Whether a correction changes it.
    """

    needs: Literal["mask", "photo", "network"]
    make: Callable[[Segmented], Files]
    follows_mask: bool = True


def _overlay(segmented: Segmented) -> Files:
    return {f"overlay/{segmented.row.stem}.jpg": pictures.overlay_jpeg(segmented.result)}


def _cutout(segmented: Segmented) -> Files:
    return {f"cutout/{segmented.row.stem}.jpg": segmented.cutter.cutout()}


def _tiles(segmented: Segmented) -> Files:
    """With the photo's lines of the table, as its part."""
    row, files, lines = segmented.row, {}, []
    for box, content in segmented.cutter.tiles(
        row.recipe.tile_size, row.recipe.tile_overlap
    ).items():
        name = f"tiles/{row.stem}_x{box[0]}_y{box[1]}.jpg"
        files[name] = content
        lines.append(dict(zip(TILE_COLUMNS, (name, row.photo, *box), strict=True)))
    return files | {"tiles": csv_bytes(TILE_COLUMNS, lines)}


def _probability(segmented: Segmented) -> Files:
    return {f"probability/{segmented.row.stem}.png": pictures.probability_png(segmented.result)}


def _certainty(segmented: Segmented) -> Files:
    return {f"probability/{segmented.row.stem}.png": mask_png(segmented.runs)}


def _colorspace(segmented: Segmented) -> Files:
    return {f"colorspace/{segmented.row.stem}.png": pictures.colorspace_png(segmented.result)}


def _export(kind: SaveKind) -> Kind:
    def make(segmented: Segmented) -> Files:
        from csda.batch.exports import photo_export  # Start-up time counts.

        return photo_export(kind, segmented.row, segmented.mask)

    return Kind("mask", make)


JOINED: tuple[SaveKind, ...] = ("coco", "cvat", "yolo")
"""The exports that have a file about every photo."""

KINDS: dict[str, Kind] = {
    "overlay": Kind("photo", _overlay),
    "cutout": Kind("photo", _cutout),
    "tiles": Kind("photo", _tiles),
    "probability": Kind("network", _probability),
    "colorspace": Kind("network", _colorspace, follows_mask=False),
    "labelme": _export("labelme"),
    **{kind: _export(kind) for kind in JOINED},
}


def kinds_for(row: Row) -> dict[str, Kind]:
    """What a row's recipe asks for. A correction is certain, so its probability is its mask."""
    kinds = KINDS | {"probability": Kind("mask", _certainty)} if row.correction else KINDS
    return {name: kinds[name] for name in row.recipe.save}
