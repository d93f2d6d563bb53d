"""From a photo to logits: the network's looks at it, and the model's post-processing steps."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from csda.choices import Edges, Step
from csda.inference.confidence import confidence
from csda.inference.more_looks import more_looks
from csda.inference.network import Network
from csda.inference.postprocess import drop_specks, fill_holes, fit_forest, logit
from csda.inference.second_look import second_look
from csda.inference.snap import snap_edges
from csda.inference.tiles import look_at_tiles
from csda.model.folder import ModelConfig
from csda.photos.decode import Photo
from csda.photos.prepare import prepare


class Finding(NamedTuple):
    """Logits (h, w) that are positive on blade, Y (d, h, w) where there is one, and confidence."""

    logits: np.ndarray
    colorspace: np.ndarray | None
    confidence: float


class BladeFinder:
    def __init__(self, network: Network, config: ModelConfig) -> None:
        self._network, self._config = network, config

    def find(self, photo: Photo, edges: Edges) -> Finding:
        settings = self._config.settings
        pixels = photo.resized((settings.size, settings.size))
        logits, colorspace = self._predict(pixels)
        agreement = 1.0
        if "more-looks" in self._config.postprocessing:
            logits, agreement = more_looks(logits, pixels, self._logits)
        logits = self._snapped(logits, pixels)
        if edges == "fine":
            mirrored = self._look(cv2.flip(pixels, 1))[:, ::-1]
            logits = look_at_tiles((logits + mirrored) / 2, photo, settings.size, self._look)
        steps: dict[Step, Callable[[np.ndarray], np.ndarray]] = {
            # Unsnapped, since that wears away a blade of a cell or two in width.
            "second-look": lambda first: second_look(first, photo, settings.size, self._logits),
            "drop-specks": drop_specks,
            "fill-holes": fill_holes,
            "forest": partial(fit_forest, pixels=pixels, seed=settings.seed),
        }
        for step in self._config.postprocessing:
            if step not in ("more-looks", "snap-edges"):  # Those are done above.
                logits = steps[step](logits)
        return Finding(logits, colorspace, confidence(logits) * agreement)

    def _look(self, pixels: np.ndarray) -> np.ndarray:
        return self._snapped(self._logits(pixels), pixels)

    def _logits(self, pixels: np.ndarray) -> np.ndarray:
        return self._predict(pixels)[0]

    def _snapped(self, logits: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        return snap_edges(logits, pixels) if "snap-edges" in self._config.postprocessing else logits

    def _predict(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Logits whose zero is the model's threshold, and Y."""
        logits, colorspace = self._network.run(prepare(pixels, self._config.settings.normalisation))
        return logits - logit(np.array(self._config.threshold, np.float32)), colorspace
