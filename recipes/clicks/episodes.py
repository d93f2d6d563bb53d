"""A sample with a wrong mask, which a simulated person mends click by click."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor

from csda.corrections.clicks.click import Click, click_on_largest_error
from csda.corrections.clicks.prompts import draw_prompts
from csda.inference.postprocess import sigmoid

MOST_CLICKS = 4
STARTS = 3
"""Wrong masks for each sample, whose features are computed once."""
GOOD_ENOUGH = 0.975
"""An IoU."""


@dataclass
class Episode:
    """Planes have the cells of the network's logits.

    Attributes:
        truth, valid, mask: Shares from 0 to 1.
        logits: Those of a blade model, whose mistakes are real ones.
    """

    pixels: np.ndarray
    features: tuple[Tensor, ...]
    truth: np.ndarray
    valid: np.ndarray
    logits: np.ndarray
    mask: np.ndarray = field(init=False)
    clicks: list[Click] = field(default_factory=list)
    starts: int = 0

    def next_prompts(self, rng: Generator) -> np.ndarray | None:
        """Click once more, on a new wrong mask if this one is done. None when all are done."""
        while not self.starts or len(self.clicks) == MOST_CLICKS or self._is_good():
            if self.starts == STARTS:
                return None
            self.mask, self.clicks = self._wrong_mask(rng).astype(np.float32), []
            self.starts += 1
        careless = rng if rng.random() < 0.4 else None
        self.clicks.append(click_on_largest_error(*self._found_and_true(), careless))
        return draw_prompts(self.pixels, self.mask, self.clicks)

    def follow(self, logits: np.ndarray) -> None:
        """Take the network's answer where the click tool would: in the piece that was clicked."""
        click = self.clicks[-1]
        changed = click.piece(
            ((logits > 0) == click.is_blade) & ((self.mask > 0.5) != (logits > 0))
        )
        taken = cv2.dilate(changed.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
        self.mask = np.where(taken, sigmoid(2 * logits), self.mask)

    def _found_and_true(self) -> tuple[np.ndarray, np.ndarray]:
        found = self.mask > 0.5
        return found, np.where(self.valid > 0.5, self.truth > 0.5, found)

    def _is_good(self) -> bool:
        found, true = self._found_and_true()
        wrong = np.count_nonzero(found != true)
        return wrong <= max(8, (1 - GOOD_ENOUGH) * np.count_nonzero(found | true))

    def _wrong_mask(self, rng: Generator) -> np.ndarray:
        if self.starts == 0:
            return sigmoid(3 * self.logits)
        kind = rng.random()
        if kind < 0.25:
            return np.zeros_like(self.truth)
        if kind < 0.5:  # The blade model, made to hesitate.
            noise = _noise(rng, len(self.truth)) + rng.normal(0, 0.5)
            return sigmoid(3 * (self.logits + rng.uniform(3, 9) * noise))
        if kind < 0.85:
            return self._with_lookalike(rng)
        # An edge that strays, as it does once the tool has zoomed in.
        blurred = cv2.GaussianBlur(self.truth, (0, 0), rng.uniform(1.5, 5))
        return (8 * (blurred - 0.5 + 0.25 * _noise(rng, len(blurred)).clip(-1.8, 1.8)) + 0.5).clip(
            0, 1
        )

    def _with_lookalike(self, rng: Generator) -> np.ndarray:
        """The truth, but for a piece that looks alike all over, such as a road or a shadow."""
        side = len(self.truth)
        colours = cv2.resize(self.pixels, (side, side), interpolation=cv2.INTER_AREA).astype("f4")
        colours = cv2.GaussianBlur(colours, (0, 0), 0.8)
        # Pale things are the likeliest to be taken for blade, and blade itself is one.
        spots = rng.random((4, 2))
        paleness = [colours[Click(x, y, True).cell(colours)].min() for x, y in spots]
        spot = Click(*spots[np.argmax(paleness)], True)
        unlike = np.abs(colours - colours[spot.cell(colours)]).sum(2)
        is_blade = self.truth[spot.cell(colours)] > 0.5
        alike = unlike * np.exp(0.4 * _noise(rng, side)) < rng.uniform(25, 130)
        piece = spot.piece(alike & ((self.truth > 0.5) == is_blade)).view(np.uint8)
        piece = cv2.morphologyEx(piece, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        soft = cv2.GaussianBlur(piece.astype(np.float32), (0, 0), 0.7)
        return (self.truth - 1.3 * soft if is_blade else self.truth + 1.3 * soft).clip(0, 1)


def _noise(rng: Generator, side: int) -> np.ndarray:
    cells = int(rng.integers(2, 8))
    coarse = rng.normal(size=(cells, cells)).astype(np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
