"""Tell near copies: one photo resized, saved again, brightened, mirrored or slightly cropped.

Models store signatures, so a change to how they are computed is a change of the model format.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product

import cv2
import numpy as np

from csda.photos.decode import Photo

NEAR = 0.91
"""The cosine from which two signatures are near copies. Photos of two sites reach 0.82."""

_THUMBNAIL = 48
_FREQUENCIES = 12
_LENGTH = _FREQUENCIES**2
_ZERO = 7
_BLOCK = 256


def photo_signature(photo: Photo) -> str:
    """144 hexadecimal digits, a digit a low frequency."""
    pixels = photo.undecoded().resized((2 * _THUMBNAIL, 2 * _THUMBNAIL))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    thumbnail = cv2.resize(grey, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA)
    spectrum = cv2.dct(thumbnail)[:_FREQUENCIES, :_FREQUENCIES]
    # Weighting by frequency and taking the root give the faint detail a say. Without them, one
    # strong edge makes every upright blade against sky look the same.
    spectrum = spectrum * np.hypot(*np.indices(spectrum.shape))
    strength = np.sqrt(np.abs(spectrum))
    digits = np.rint(np.sign(spectrum) * strength * _ZERO / max(strength.max(), _ZERO)) + _ZERO
    return "".join(f"{int(digit):x}" for digit in digits.ravel())


def near_pairs(
    first: Sequence[str], second: Sequence[str] | None = None, *, limit: int | None = None
) -> list[tuple[int, int]]:
    """Indices of the near copies between two lists, or within one with the lower index first.

    A photo of one flat colour is a copy of nothing.

    Args:
        limit: Keep this many of the closest for each of `first`. The pairs in a video of a
            hovering drone grow with the square of its length.
    """
    rows = _unit_vectors(first)
    columns = rows if second is None else _unit_vectors(second)
    pairs: list[tuple[int, int]] = []
    for start in range(0, len(rows), _BLOCK):
        each_way = (turned @ columns.T for turned in _every_way_up(rows[start : start + _BLOCK]))
        for index, cosines in enumerate(reduce(np.maximum, each_way), start):
            skipped = index + 1 if second is None else 0
            near = np.flatnonzero(cosines[skipped:] >= NEAR) + skipped
            closest = near[np.argsort(-cosines[near], kind="stable")[:limit]]
            pairs += [(index, other) for other in sorted(closest.tolist())]
    return pairs


def _every_way_up(vectors: np.ndarray) -> Iterator[np.ndarray]:
    """The eight mirrored and quarter-turned photos. Mirroring negates the odd frequencies."""
    spectra = vectors.reshape(-1, _FREQUENCIES, _FREQUENCIES)
    signs = np.array([[1], [-1]], np.float32) ** np.arange(_FREQUENCIES, dtype=np.float32)
    for turned, down, across in product((spectra, spectra.swapaxes(1, 2)), signs, signs):
        yield (turned * np.outer(down, across)).reshape(-1, _LENGTH)


def _unit_vectors(signatures: Sequence[str]) -> np.ndarray:
    packed = np.frombuffer(bytes.fromhex("".join(signatures)), np.uint8)
    digits = np.column_stack([packed >> 4, packed & 15]).reshape(len(signatures), _LENGTH)
    vectors = digits.astype(np.float32) - _ZERO
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1))
