"""Look through all masks of a data set, to settle what one mask alone cannot tell.

A faint mask may be class numbers, or the probabilities of a photo without a blade. An opaque one
may be a picture of classes, or all blade. The other masks show which.
"""

import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from csda.errors import DataError, name_some
from csda.labels.classes import LabelClass, list_classes
from csda.labels.mask_pixels import (
    MAX_CLASSES,
    WHITE,
    Decoding,
    Storage,
    code_to_text,
    decode_mask,
    distinct,
    is_colour,
    values_to_codes,
)
from csda.labels.softness import (
    NOISE,
    brightness,
    full_colour,
    is_shade_of,
    is_soft,
    values_to_levels,
)
from csda.photos.sizes import Size
from csda.threads import map_in_threads

MIN_16_BIT_WHITE = 2**15
"""16-bit masks that reach this value are shades up to 65535. Lower ones are class numbers."""

_KEPT_CODES = 1024

log = logging.getLogger(__name__)


class MaskSurvey(NamedTuple):
    """What one mask holds.

    Attributes:
        codes: Every code but 0. Of a very large number, only the highest.
        has_zero: Whether it also holds code 0.
        palette: The colour's code for index 0 and for each index in use, if it is read by index.
        peak: The brightness of the brightest pixel.
        full: The full colour, if the mask is shades of one colour.
        is_soft: Whether this mask by itself shows that it is soft.
    """

    size: Size
    storage: Storage
    is_lossy: bool
    codes: frozenset[int]
    has_zero: bool
    palette: Mapping[int, int]
    peak: int
    full: int | None
    is_soft: bool


Surveys = Mapping[Path, MaskSurvey]


def survey_mask(path: Path, decoding: Decoding) -> MaskSurvey:
    values, storage, is_lossy, palette = decode_mask(path, decoding)
    used, levels = distinct(values_to_codes(values)), values_to_levels(values)
    codes = frozenset(sorted(used - {0})[-_KEPT_CODES:])
    full, soft = None, False
    if decoding.stated == "auto" and not palette and values.dtype == np.uint8:
        full = full_colour(values, is_lossy)
        soft = full is not None and is_soft(levels, full, len(codes), is_lossy)
    # Of a mask that is index 0 all over, only the colour that it does not use tells the order.
    indices = {0, 1} if used == {0} else {0, *used}
    colours = {index: palette[index] for index in indices} if palette else {}
    size = values.shape[1], values.shape[0]
    peak = int(levels.max())
    return MaskSurvey(size, storage, is_lossy, codes, 0 in used, colours, peak, full, soft)


def settle_decoding(masks: Surveys, decoding: Decoding) -> tuple[Decoding, Surveys]:
    """How all the masks are to be decoded, and what they hold then."""
    peak = max((mask.peak for mask in masks.values() if mask.storage == "16-bit"), default=0)
    is_shaded = decoding.stated in ("bright", "dark")
    palettes = [mask.palette for mask in masks.values() if mask.palette]
    decoding = replace(
        decoding,
        by_alpha=_is_opaque_all_blade(masks.values()),
        by_colour=decoding.stated == "auto" and _are_pictures(palettes),
        scales_16_bit=peak >= MIN_16_BIT_WHITE or is_shaded,
    )
    has_changed = {
        "opaque colour": decoding.by_alpha,
        "palette": decoding.by_colour,
        "16-bit": decoding.scales_16_bit,
    }
    again = [path for path, mask in masks.items() if has_changed.get(mask.storage)]
    surveys = map_in_threads(partial(survey_mask, decoding=decoding), again)
    return decoding, {**masks, **dict(zip(again, surveys, strict=True))}


def settle_softness(masks: Surveys) -> int | None:
    """The full colour if the masks are soft, and None if their values are classes."""
    soft = [path for path, mask in masks.items() if mask.is_soft]
    bright = [mask.full for mask in masks.values() if mask.full and _has_blade(mask, mask.full)]
    full = max(bright, key=brightness, default=WHITE)
    misfits = [path for path, mask in masks.items() if not _fits_soft_masks(mask, full)]
    if soft and not misfits:
        _check_zero_and_one(masks, soft)
        return full
    if lossy := [path for path in misfits if masks[path].is_lossy]:
        raise DataError(
            f"{lossy[0]} is a JPEG that is not one bright class on black, and compression has "
            "mixed its values. Export the masks as PNG, or state their --mask-encoding."
        )
    # With few shades, what looked like a soft edge is a thin class.
    if fine := [path for path in soft if len(masks[path].codes) > MAX_CLASSES]:
        raise mixed_encodings(masks, fine, misfits, "soft edges")
    return None


def mixed_encodings(
    masks: Surveys, some: list[Path], others: list[Path], content: str
) -> DataError:
    """The error for `some` masks that hold `content`, beside others that hold something else."""
    values = list_codes({0}.union(*(masks[path].codes for path in others)))
    return DataError(
        f"The masks mix encodings: {len(some)} hold {content} (such as {some[0]}) and "
        f"{len(others)} hold {values} (such as {others[0]}). "
        "Save them all the same way, or state their --mask-encoding."
    )


def list_codes(codes: Collection[int]) -> str:
    return list_classes(LabelClass(code_to_text(code)) for code in codes)


def _is_opaque_all_blade(masks: Collection[MaskSurvey]) -> bool:
    """Beside alpha masks it is, unless some opaque mask draws its classes on black."""
    opaque = [mask for mask in masks if mask.storage == "opaque colour"]
    if any(mask.has_zero and 0 < len(mask.codes) <= MAX_CLASSES for mask in opaque):
        return False
    return any(mask.storage == "alpha" and mask.codes for mask in masks)


def _are_pictures(palettes: list[Mapping[int, int]]) -> bool:
    """Whether an image editor ordered the palettes, so that an index means nothing."""
    entries = {entry for palette in palettes for entry in palette.items()}
    colours = {colour for _, colour in entries}
    is_grey = not any(map(is_colour, colours))
    if is_grey and len(colours) > MAX_CLASSES:
        return True
    if all(palette[0] == 0 for palette in palettes):
        return False
    has_black = any(colour == 0 and index != WHITE for index, colour in entries)
    differ = len(entries) > len({index for index, _ in entries})
    return has_black and (is_grey or differ or len(colours) == 2)


def _has_blade(mask: MaskSurvey, full: int) -> bool:
    return mask.peak > brightness(full) / 2


def _fits_soft_masks(mask: MaskSurvey, full: int) -> bool:
    """A mask fits if it is soft, faint all over, or hard in the full colour."""
    if mask.full is None:
        return not mask.codes
    is_same_hue = is_shade_of(mask.full, full)
    if not _has_blade(mask, full):
        return is_same_hue or mask.full == WHITE
    if mask.is_soft or not is_same_hue:
        return is_same_hue
    top = brightness(full)
    return all(not NOISE < brightness(code) < top - NOISE for code in mask.codes)


def _check_zero_and_one(masks: Surveys, soft: list[Path]) -> None:
    """Among soft masks, 0 and 1 are faint shades, but the file may be meant as a 0/1 mask."""
    doubtful = [path for path, mask in masks.items() if mask.codes == {1} and not mask.is_lossy]
    if len(doubtful) > len(masks) / 2:
        raise mixed_encodings(masks, soft, doubtful, "soft edges")
    if doubtful:
        log.warning(
            "The masks are soft, so %d that hold only 0 and 1 have no blade: %s",
            len(doubtful),
            name_some([path.name for path in doubtful]),
        )
