"""Settle, once for a whole data set, which values in its masks are blade and which are void."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from csda.choices import MaskEncoding
from csda.errors import DataError
from csda.labels.classes import (
    BLADE,
    VOID,
    VOID_NAMES,
    LabelClass,
    choose_foreground,
    split_foreground,
)
from csda.labels.damage import ClassMap, find_damage
from csda.labels.mask_pixels import WHITE, Decoding, code_to_text, decode_mask, values_to_codes
from csda.labels.roles import Roles
from csda.labels.softness import above_half, brightness
from csda.labels.survey import Surveys, mixed_encodings, settle_decoding, settle_softness

MAX_INDEX = 63
"""Beside class numbers up to this, 255 is VOC's void. Beside brighter greys it is a class."""


@dataclass(frozen=True)
class MaskReader:
    """How the masks of one data set are read.

    Attributes:
        full: The full colour of soft masks, which are cut at half of it. None for hard masks.
        classes: By code.
        storage: How the masks are stored, in words.
    """

    decoding: Decoding
    full: int | None
    classes: Mapping[int, LabelClass]
    storage: str
    roles: Roles

    def read(self, path: Path) -> np.ndarray:
        """BACKGROUND, BLADE and VOID, shape (H, W)."""
        blade = self.roles.blade | self.roles.damage
        return self._paint(path, {BLADE: blade, VOID: self.roles.void})

    def pixels_of(self, path: Path, classes: Collection[LabelClass]) -> np.ndarray:
        return self._paint(path, {1: classes}).view(bool)

    def _paint(self, path: Path, by_value: Mapping[int, Collection[LabelClass]]) -> np.ndarray:
        values = decode_mask(path, self.decoding).values
        label, codes = np.zeros(values.shape[:2], np.uint8), values_to_codes(values)
        for value, wanted in by_value.items():
            for code in (code for code, found in self.classes.items() if found in wanted):
                is_class = above_half(values, code) if self.full else codes == code
                np.copyto(label, value, where=is_class)
        return label


def settle_encoding(
    masks: Surveys, names: Mapping[int, str], foreground: str | None, stated: MaskEncoding
) -> MaskReader:
    """`masks` are surveyed under the `stated` encoding. `names` are the data's, by code."""
    decoding, masks = settle_decoding(masks, Decoding(stated))
    full = _full_colour(masks, stated)
    if full:
        has_blade = any(mask.peak > brightness(full) / 2 for mask in masks.values())
        codes = {full} if has_blade else set()
    else:
        codes = {code for mask in masks.values() for code in mask.codes}
    _refuse_shifted_names(names, codes)
    names = _with_white_named(names, codes)
    classes = {code: LabelClass(code_to_text(code), names.get(code, "")) for code in codes}
    void = {found for found in classes.values() if found.key in VOID_NAMES}
    if WHITE in codes and WHITE not in names and len(codes) > 1:
        if stated == "auto":
            _refuse_white_as_blade_in_some(masks)
        if max(codes - {WHITE}) <= MAX_INDEX and str(WHITE) not in split_foreground(foreground):
            void.add(classes[WHITE])
    present = frozenset(classes.values()) - void
    declared = [LabelClass(code_to_text(code), name) for code, name in names.items()]
    roles = Roles(present, choose_foreground(present, declared, foreground), void=frozenset(void))
    reader = MaskReader(decoding, full, classes, _describe(masks, stated, full), roles)
    if full:
        return reader
    maps = []
    for path, mask in masks.items():
        held = frozenset(classes[code] for code in mask.codes) - void
        maps.append(ClassMap(held, partial(reader.pixels_of, path)))
    return replace(reader, roles=replace(roles, damage=find_damage(maps, roles.blade, foreground)))


def _full_colour(masks: Surveys, stated: MaskEncoding) -> int | None:
    if stated == "auto":
        return settle_softness(masks)
    return None if stated == "classes" else WHITE


def _refuse_shifted_names(names: Mapping[int, str], codes: set[int]) -> None:
    """A list that leaves out the background gives every class the name of the next."""
    if 0 in names and LabelClass(name=names[0]).is_object and max(names) + 1 in codes:
        raise DataError(
            f"The masks hold class {max(names) + 1}, but the list of classes ends at {max(names)}. "
            f"It counts from 0, so put background before {names[0]}."
        )


def _with_white_named(names: Mapping[int, str], codes: set[int]) -> Mapping[int, str]:
    """A list with one class besides the background names the white of 0/255 masks."""
    if codes == {WHITE} and set(names) in ({0}, {0, 1}):
        return {WHITE: names[max(names)]}
    return names


def _refuse_white_as_blade_in_some(masks: Surveys) -> None:
    """Where 255 mostly stands alone it is the blade, and the other masks use another value."""
    alone = [path for path, mask in masks.items() if mask.codes == {WHITE}]
    others = [path for path, mask in masks.items() if mask.codes - {WHITE}]
    if len(alone) > sum(WHITE in masks[path].codes for path in others):
        raise mixed_encodings(masks, alone, others, "0, 255")


def _describe(masks: Surveys, stated: MaskEncoding, full: int | None) -> str:
    if stated not in ("auto", "classes"):
        return f"masks read as {stated} and cut at half"
    storages = " and ".join(sorted({m.storage.removeprefix("opaque ") for m in masks.values()}))
    return f"soft {storages} masks cut at half" if full else f"{storages} masks"
