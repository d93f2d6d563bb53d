"""Settle what a data set's classes stand for, and read each photo's label accordingly."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from csda.datasets.layouts.listing import ListedPhoto, Listing
from csda.datasets.opening import OpenedPhoto
from csda.datasets.options import DataOptions
from csda.errors import DataError
from csda.labels.classes import LabelClass, choose_foreground, list_classes
from csda.labels.damage import ClassMap, find_damage
from csda.labels.drawing import BOUNDING_BOX, Drawing
from csda.labels.encoding import MaskReader, settle_encoding
from csda.labels.roles import Roles
from csda.labels.text import explained
from csda.photos.sizes import Size

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LabelReader:
    """A data set may hold mask images, shapes or both."""

    masks: MaskReader | None
    shapes: Roles | None

    @property
    def roles(self) -> list[Roles]:
        return [roles for roles in (self.masks and self.masks.roles, self.shapes) if roles]

    def describe(self) -> str:
        parts = [f"{self.masks.storage}, {self.masks.roles.describe()}"] if self.masks else []
        if self.shapes:
            parts.append(f"shapes, {self.shapes.describe()}")
        return "; ".join(parts)

    def for_photo(self, opened: OpenedPhoto) -> Callable[[], np.ndarray]:
        """The photo's `read_label`."""
        listed = opened.listed
        if listed.drawing and self.shapes:
            blade = self.shapes.blade if listed.blade is None else listed.blade
            return partial(_render, listed, listed.drawing, opened.size, blade | self.shapes.damage)
        if listed.label_file and self.masks:
            return partial(self.masks.read, listed.label_file)
        return partial(np.zeros, opened.size[::-1], np.uint8)


def settle_labels(
    opened: Sequence[OpenedPhoto], listing: Listing, options: DataOptions
) -> LabelReader:
    surveys = {o.listed.label_file: o.mask for o in opened if o.listed.label_file and o.mask}
    drawn = [(one, one.listed.drawing) for one in opened if one.listed.drawing]
    if not (surveys or drawn):
        raise DataError("No photo has a label that can be read.")
    masks = shapes = None
    if surveys:
        names = listing.mask_names
        masks = settle_encoding(surveys, names, options.foreground, options.mask_encoding)
    if drawn:
        shapes = _settle_shapes(drawn, listing, options.foreground)
    reader = LabelReader(masks, shapes)
    # Where a label's classes are settled beforehand, it is known to mean "no blade".
    if all(one.listed.blade is None for one in opened):
        _refuse_without_blade(reader)
    alike = {found for roles in reader.roles for found in roles.background if found.resembles_blade}
    if alike and not options.foreground:
        log.warning(
            "These classes count as background: %s. If they are blade, name them in --foreground.",
            list_classes(alike),
        )
    return reader


def _settle_shapes(
    drawn: Sequence[tuple[OpenedPhoto, Drawing]], listing: Listing, foreground: str | None
) -> Roles:
    unsettled = [(one.listed, drawing) for one, drawing in drawn if one.listed.blade is None]
    shapes = [shape for _, drawing in unsettled for shape in drawing.shapes]
    # Lines and points beside areas are notes, and no classes to choose from.
    areas = [shape for shape in shapes if shape.fill or shape.kind == BOUNDING_BOX]
    declared = {found for listed, _ in unsettled for found in listed.declared}
    chosen = choose_foreground({shape.label for shape in areas or shapes}, declared, foreground)
    blade = chosen.union(*(one.listed.blade or () for one, _ in drawn))
    for one, drawing in drawn:
        _check_areas(one.listed, drawing, blade, listing)
    maps = [
        ClassMap(drawing.area_classes, partial(_pixels_of, one.listed, drawing, one.size))
        for one, drawing in drawn
        if not one.problems
    ]
    present = frozenset(found for _, drawing in drawn for found in drawing.area_classes)
    return Roles(present | blade, blade, find_damage(maps, blade, foreground))


def _check_areas(
    listed: ListedPhoto, drawing: Drawing, blade: Collection[LabelClass], listing: Listing
) -> None:
    blades = [shape for shape in drawing.shapes if shape.label in blade]
    for kind in sorted({shape.kind for shape in blades if not shape.fill}):
        fault = f"{listed.label_file} marks a blade in {listed.photo.name} with a {kind}"
        if kind == BOUNDING_BOX or not any(shape.fill for shape in blades):
            listing.problems.append(f"{fault}, which gives no mask. Export polygons or masks.")
        else:
            log.warning("%s, which has no area and is left out.", fault)


def _refuse_without_blade(reader: LabelReader) -> None:
    if any(roles.blade for roles in reader.roles):
        return
    if present := {found for roles in reader.roles for found in roles.background}:
        raise DataError(
            f"No label has a blade pixel. They hold only: {list_classes(present)}. "
            "If that is the blade, give its name to --foreground."
        )
    if reader.masks and reader.masks.full:
        raise DataError(
            f"No label has a blade pixel. They are {reader.masks.storage}, and none reaches that. "
            "If they are class numbers, export the masks as PNG and give --mask-encoding classes."
        )
    raise DataError("No label has a blade pixel. They hold only: 0 (background).")


def _render(
    listed: ListedPhoto, drawing: Drawing, size: Size, blade: Collection[LabelClass]
) -> np.ndarray:
    with explained(listed.label_file and listed.label_file.name, f"the shapes of {drawing.photo}"):
        return drawing.render(size, blade)


def _pixels_of(
    listed: ListedPhoto, drawing: Drawing, size: Size, classes: Collection[LabelClass]
) -> np.ndarray:
    return _render(listed, drawing.only(classes), size, classes).view(bool)
