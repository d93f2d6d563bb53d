"""What segmenting one photo gives."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import simplejpeg
from numpy.typing import ArrayLike

from csda.choices import TILE_SIZE
from csda.errors import SettingsError, check_count
from csda.inference.confidence import DOUBTFUL
from csda.inference.overlay import paint_overlay
from csda.inference.postprocess import sigmoid
from csda.inference.quality import Quality, judge_quality
from csda.inference.region import Region, default_margin
from csda.inference.runs import Runs
from csda.photos.decode import Photo
from csda.photos.sizes import Box

_SHOWN_SIDE = 640


@dataclass(eq=False, repr=False)
class Result:
    """A photo's blade, in the upright frame. Full-size arrays are computed on first use.

    Attributes:
        runs: The mask in compact form.
        logits: The network's output (h, w), shifted so that zero is the model's threshold.
        small_colorspace: Y (d, h, w) as the network gives it, where the method has one.
        confidence: From 0 to 1. The lowest photos are the likeliest to be wrong.
    """

    photo: Photo
    runs: Runs
    logits: np.ndarray
    small_colorspace: np.ndarray | None
    confidence: float

    @cached_property
    def mask(self) -> np.ndarray:
        """True on blade, shape (H, W)."""
        return self.runs.to_mask()

    @cached_property
    def probability(self) -> np.ndarray:
        """The network's float32 belief in blade, shape (H, W). Its threshold is at 0.5."""
        return sigmoid(cv2.resize(self.logits, self.photo.size))

    @cached_property
    def colorspace(self) -> np.ndarray | None:
        """Y as float32 in [0, 1], shape (H, W, d). None for a method without one."""
        if self.small_colorspace is None:
            return None
        return np.dstack(
            [cv2.resize(channel, self.photo.size) for channel in self.small_colorspace]
        )

    @property
    def needs_review(self) -> bool:
        """Whether a person should check the mask, be it of a blade or of none."""
        return self.confidence < DOUBTFUL

    @property
    def blade_fraction(self) -> float:
        return self.runs.area / (self.photo.size[0] * self.photo.size[1])

    @cached_property
    def quality(self) -> Quality:
        """Whether the blade is blurred, dark, burnt or cut off, and the measures behind that."""
        return judge_quality(self.photo, self.runs, self.needs_review)

    @property
    def bbox(self) -> Box | None:
        """The mask's tight box as (left, top, right, bottom), or None without a blade."""
        return self.runs.bbox

    def region(self, margin: int | None = None) -> Region:
        """What cutouts, tiles and `on_blade` keep: the whole frame where the photo needs review.

        Args:
            margin: Pixels to keep around the blade. By default, 2% of the photo's diagonal.
        """
        size = self.photo.size
        margin = default_margin(size) if margin is None else margin
        check_count("The margin", margin, 0)
        if self.needs_review:
            return Region(Runs.whole(size), 0)
        return Region(self.runs, min(int(margin), sum(size)))

    def cutout(self, margin: int | None = None) -> np.ndarray:
        """The photo as RGB (H, W, 3), black outside the `region`."""
        return cv2.copyTo(self.photo.pixels(), self.region(margin).cells().view(np.uint8))

    def tiles(
        self, size: int = TILE_SIZE, *, overlap: int = 0, margin: int | None = None
    ) -> list[tuple[Box, np.ndarray]]:
        """The box and the RGB pixels of each square tile that holds any of the `region`.

        Args:
            overlap: Pixels that neighbouring tiles share.
        """
        boxes = self.region(margin).tiles(size, overlap)
        pixels = self.photo.pixels() if boxes else np.empty(0)
        return [(box, pixels[box[1] : box[3], box[0] : box[2]].copy()) for box in boxes]

    def on_blade(self, boxes: ArrayLike, margin: int | None = None) -> np.ndarray:
        """A bool for each (left, top, right, bottom) in pixels: whether it touches the `region`."""
        return self.region(margin).touches(_as_boxes(boxes))

    def __repr__(self) -> str:
        width, height = self.photo.size
        review = ", needs review" if self.needs_review else ""
        return (
            f"<Result {width}x{height}, {self.blade_fraction:.1%} blade, "
            f"confidence {self.confidence:.2f}{review}>"
        )

    def _repr_jpeg_(self) -> bytes:
        """What a notebook shows."""
        pixels = self.photo.fitted(_SHOWN_SIDE).copy()
        paint_overlay(pixels, self.runs.shrunk((pixels.shape[1], pixels.shape[0])).to_mask())
        return bytes(simplejpeg.encode_jpeg(pixels))


def _as_boxes(boxes: ArrayLike) -> np.ndarray:
    wanted = "Give boxes as rows of four numbers: left, top, right and bottom."
    try:
        array = np.asarray(boxes, float)
    except TypeError, ValueError:
        raise SettingsError(wanted) from None
    if array.shape == (0,):
        return array.reshape(0, 4)
    if array.shape[1:] != (4,) or not np.isfinite(array).all():
        raise SettingsError(wanted)
    if (array[:, 2:] < array[:, :2]).any():
        raise SettingsError(f"A box ends before it starts. {wanted}")
    return array
