"""From a click to the next mask."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from csda.corrections.clicks.click import Click
from csda.corrections.clicks.prompts import FLOOD, SIZE, draw_prompts
from csda.corrections.clicks.specks import clear_specks
from csda.corrections.edits import enlarged, replaced, shares
from csda.inference.network import Network
from csda.inference.runs import Runs
from csda.inference.snap import snap_edges
from csda.photos.prepare import prepare
from csda.photos.pyramid import Pyramid, magnified
from csda.photos.sizes import Box

NETWORK = Path(__file__).with_name("clicks.onnx")

_CELLS = SIZE // 2
_WRONG = 0.4
"""The share of a cell that must be on the other side, for the cell to count as changed."""
_GAP = 2
"""Changes that lie within about twice this many cells of each other are one piece."""
_RIM = 2
"""Cells around that piece that take the network's answer too, so that no seam is left."""
_CONTEXT = 1.6
"""The closer look's sides, in those of the piece."""
_CLOSEST = 0.25
"""Its least side, as a share of the frame's long one."""
_FARTHEST = 0.8
"""With a larger share of the frame's area, it would show nothing new."""
_SWAY = 3.5
"""The most that it adds to or takes from a logit."""
_SURE = 6
"""A logit."""


class _Answer(NamedTuple):
    """The network's logits for a box of the photo, and the cells that the click changes."""

    box: Box
    logits: np.ndarray
    changed: np.ndarray

    def applied_to(self, mask: Runs) -> Runs:
        where = _widened(self.changed, _RIM) - np.float32(0.5)
        return replaced(
            mask, *(enlarged(plane, self.box, mask.size) for plane in (where, self.logits))
        )

    def logits_in(self, box: Box) -> np.ndarray:
        """Enlarged to cover only a box inside its own."""
        extent = np.subtract(self.box[2:], self.box[:2])
        step = np.subtract(box[2:], box[:2]) / extent
        start = np.subtract(box[:2], self.box[:2]) / extent * _CELLS
        return magnified(self.logits, start, step, (_CELLS, _CELLS))

    def closer_box(self) -> Box | None:
        corner, extent = np.array(self.box[:2]), np.subtract(self.box[2:], self.box[:2])
        start, sides = (
            np.reshape(cv2.boundingRect(self.changed.view(np.uint8)), (2, 2)) * extent / _CELLS
        )
        shortest = max(_CONTEXT * sides.max() / 2, _CLOSEST * extent.max())
        wanted = np.ceil(np.maximum(_CONTEXT * sides, shortest)).clip(1, extent)
        if (wanted / extent).prod() > _FARTHEST:
            return None
        low = corner + np.floor(start + (sides - wanted) / 2).clip(0, extent - wanted)
        left, top, right, bottom = np.concatenate([low, low + wanted]).astype(int).tolist()
        return left, top, right, bottom


class ClickTool:
    """It takes only the clicked piece of the network's answer, so the rest stays mended."""

    def __init__(self, network: Path = NETWORK) -> None:
        self._network = Network(network.read_bytes(), "cpu", threads=1)

    def apply(
        self, photo: Pyramid, mask: Runs, clicks: Sequence[Click], frame: Box | None = None
    ) -> Runs:
        """The mask after the last of the photo's clicks.

        Args:
            frame: The part of the photo that may change, which holds that click. By default, all.
        """
        frame = frame or (0, 0, *photo.size)
        clicks = [click.centred(photo.size) for click in clicks]
        answer = self._ask(photo, frame, clicks, mask)
        # A small piece has few cells, so its edge is redrawn from closer by.
        if (box := answer.closer_box()) and clicks[-1].within(box, photo.size):
            answer = self._ask(photo, box, clicks, mask, answer)
        return clear_specks(mask, answer.applied_to(mask), _seen(clicks, frame, photo), frame)

    def _ask(
        self,
        photo: Pyramid,
        box: Box,
        clicks: Sequence[Click],
        mask: Runs,
        first: _Answer | None = None,
    ) -> _Answer:
        """A closer look starts from the `first`, and moves only what that was unsure of."""
        pixels, seen = photo.view(box, (SIZE, SIZE)), _seen(clicks, box, photo)
        guess = first.applied_to(mask) if first else mask
        prompts = draw_prompts(pixels, shares(guess, box, _CELLS), seen)
        logits = self._logits(prepare(pixels, "unit"), prompts, mirrors=first is None)
        click = seen[-1]
        logits = _obeying(
            click, logits.clip(-_SWAY, _SWAY) + first.logits_in(box) if first else logits
        )
        was_wrong = np.abs(shares(mask, box, _CELLS) - click.is_blade) > _WRONG
        changed = _clicked_piece(click, was_wrong, logits)
        if any(changed[old.cell(changed)] for old in seen if old.is_blade != click.is_blade):
            # It would undo an earlier click, so it ends where the watershed parts the two.
            limit = _SURE * cv2.GaussianBlur(prompts[FLOOD], (0, 0), 1)
            logits = _obeying(click, (np.minimum if click.is_blade else np.maximum)(logits, limit))
            changed = _clicked_piece(click, was_wrong, logits)
        return _Answer(box, snap_edges(logits, pixels), changed)

    def _logits(self, photo: np.ndarray, prompts: np.ndarray, mirrors: bool) -> np.ndarray:
        """If it `mirrors`, the mean with a look at the mirror image, which errs elsewhere."""
        logits = self._look(photo, prompts)
        if not mirrors:
            return logits
        mirrored = self._look(photo[..., ::-1], prompts[..., ::-1])[:, ::-1]
        return np.asarray((logits + mirrored) / 2)

    def _look(self, photo: np.ndarray, prompts: np.ndarray) -> np.ndarray:
        (output,) = self._network.outputs(
            photo=np.ascontiguousarray(photo[None]), prompts=np.ascontiguousarray(prompts[None])
        )
        return np.asarray(output[0, 0])


def _clicked_piece(click: Click, was_wrong: np.ndarray, logits: np.ndarray) -> np.ndarray:
    changed = was_wrong & ((logits > 0) == click.is_blade)
    changed[click.cell(changed)] = True
    return np.asarray(changed & click.piece(_widened(changed, _GAP)))


def _seen(clicks: Sequence[Click], box: Box, photo: Pyramid) -> list[Click]:
    return [seen for click in clicks if (seen := click.within(box, photo.size))]


def _obeying(click: Click, logits: np.ndarray) -> np.ndarray:
    """Where the network disagrees with the click, it is overruled there and less so around it."""
    sign, (row, column) = 1 if click.is_blade else -1, click.cell(logits)
    lack = max(0.0, 1 - sign * float(logits[row, column]))
    y, x = np.ogrid[:_CELLS, :_CELLS]
    return np.asarray(logits + sign * lack * np.exp(-np.hypot(y - row, x - column) / 3), np.float32)


def _widened(cells: np.ndarray, by: int) -> np.ndarray:
    return cv2.dilate(cells.view(np.uint8), np.ones((2 * by + 1,) * 2, np.uint8)).view(bool)
