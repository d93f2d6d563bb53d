"""What segmenting one photo gives."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from csda.inference.confidence import DOUBTFUL
from csda.inference.postprocess import sigmoid
from csda.inference.runs import Runs
from csda.photos.decode import Photo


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
