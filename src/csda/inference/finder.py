"""From a photo to logits: the network's looks at it, and the model's post-processing steps."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import cv2
import numpy as np

from csda.choices import EarlyStep, Edges, Step
from csda.inference.confidence import confidence
from csda.inference.more_looks import more_looks
from csda.inference.network import Network
from csda.inference.postprocess import drop_specks, fill_holes, fit_forest, logit
from csda.inference.second_look import second_look
from csda.inference.second_network import SecondNetwork
from csda.inference.second_opinion import second_opinion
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
    def __init__(self, network: Network, second: SecondNetwork, config: ModelConfig) -> None:
        self._network, self._second, self._config = network, second, config

    def find(self, photo: Photo, edges: Edges) -> Finding:
        """One look, and then the model's steps in the order in which it lists them."""
        settings = self._config.settings
        pixels = photo.resized((settings.size, settings.size))
        logits, colorspace = self._predict(pixels)
        agreement = 1.0
        for step in _steps(self._config.postprocessing, edges):
            match step:
                case "more-looks":
                    logits, agreement = more_looks(logits, pixels, self._look)
                case "second-opinion":
                    logits, agreement = second_opinion(logits, agreement, pixels, self._second.look)
                case "snap-edges":
                    logits = snap_edges(logits, pixels)
                case "fine":
                    mirrored = self._snapped_look(cv2.flip(pixels, 1))[:, ::-1]
                    mean = (logits + mirrored) / 2
                    logits = look_at_tiles(mean, photo, settings.size, self._snapped_look)
                case "second-look":
                    # Not snapped, since that wears away a blade of a cell or two in width.
                    logits = second_look(logits, photo, settings.size, self._look)
                case "drop-specks":
                    logits = drop_specks(logits)
                case "fill-holes":
                    logits = fill_holes(logits)
                case "forest":
                    logits = fit_forest(logits, pixels, settings.seed)
        return Finding(logits, colorspace, confidence(logits) * agreement)

    def _look(self, pixels: np.ndarray) -> np.ndarray:
        return self._predict(pixels)[0]

    def _snapped_look(self, pixels: np.ndarray) -> np.ndarray:
        logits = self._look(pixels)
        return snap_edges(logits, pixels) if "snap-edges" in self._config.postprocessing else logits

    def _predict(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Logits whose zero is the model's threshold, and Y."""
        logits, colorspace = self._network.run(prepare(pixels, self._config.settings.normalisation))
        return logits - logit(np.array(self._config.threshold, np.float32)), colorspace


def _steps(listed: Sequence[Step], edges: Edges) -> Sequence[Step | Literal["fine"]]:
    """The further looks of `fine` come before the first step that zooms in or tidies up."""
    if edges == "fast":
        return listed
    later = (at for at, step in enumerate(listed) if step not in get_args(EarlyStep))
    place = next(later, len(listed))
    return (*listed[:place], "fine", *listed[place:])
