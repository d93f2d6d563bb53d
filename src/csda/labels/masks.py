"""Predictions: masks of the blade alone, from any tool. Any of them may be empty."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from csda.errors import DataError
from csda.labels.mask_pixels import (
    MAX_CLASSES,
    WHITE,
    Decoding,
    decode_mask,
    distinct,
    values_to_codes,
)
from csda.labels.softness import above_half
from csda.labels.survey import (
    MaskSurvey,
    list_codes,
    settle_decoding,
    settle_softness,
    survey_mask,
)
from csda.threads import map_in_threads


def read_prediction(path: Path) -> np.ndarray:
    """One mask by itself, as bool of shape (H, W)."""
    return prediction_reader([path])(path)


def prediction_reader(paths: Sequence[Path]) -> Callable[[Path], np.ndarray]:
    """A `read_prediction` for masks of one tool, which knows a faint one among soft ones as empty.

    A mask that cannot be read raises its error when its turn comes.
    """
    surveys = zip(paths, map_in_threads(_survey, paths), strict=True)
    decoding, masks = settle_decoding({path: one for path, one in surveys if one}, Decoding())
    full = None
    with suppress(DataError):  # Masks that are not all soft are each read by their own values.
        full = settle_softness(masks)
    soft = {path: full or mask.full for path, mask in masks.items() if full or mask.is_soft}
    return partial(_read, decoding, soft)


def _survey(path: Path) -> MaskSurvey | None:
    with suppress(DataError):
        return survey_mask(path, Decoding())
    return None


def _read(decoding: Decoding, soft: dict[Path, int | None], path: Path) -> np.ndarray:
    values = decode_mask(path, decoding).values
    if full := soft.get(path):
        return above_half(values, full)
    codes = values_to_codes(values)
    found = distinct(codes) - {0}
    if len(found) > MAX_CLASSES and codes.dtype == np.uint8:
        return above_half(values, WHITE)
    if found == {1, WHITE}:
        found = frozenset({1})
    if len(found) > 1:
        raise DataError(
            f"{path} has several classes ({list_codes(found)}). Give masks of the blade alone."
        )
    return np.asarray(codes == max(found, default=1))
