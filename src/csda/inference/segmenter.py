"""A model, ready to segment photos."""

import os
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from csda.choices import Device, Edges, Step
from csda.errors import ModelError, check_choice, require_extra
from csda.inference.edges import refine_edges
from csda.inference.network import Network
from csda.inference.postprocess import drop_specks, fill_holes, fit_forest, logit
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.inference.second_look import second_look
from csda.inference.snap import snap_edges
from csda.inference.tiles import look_at_tiles
from csda.model.folder import ONNX, locate, read_config, read_model_file
from csda.photos.decode import Photo, PhotoSource
from csda.photos.prepare import prepare


class Segmenter:
    """Finds the blade in photos. Several threads may share one.

    Args:
        model: A folder that `csda train` wrote. By default, the bundled model.
        edges: "fine" runs the network up to five more times, and then moves the mask's edge onto
            the edge in the full-size photo.
        threads: Threads for one photo. Use 1 when you run a thread a core yourself.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: Device = "auto",
        edges: Edges = "fast",
        threads: int = 0,
    ) -> None:
        check_choice("device", device, Device)
        check_choice("edges", edges, Edges)
        folder = locate(model)
        self.config, self.edges = read_config(folder), edges
        if "forest" in self.config.postprocessing:
            require_extra("train", "A bu-net model", "sklearn")
        self._network = Network(read_model_file(folder, ONNX), device, threads)
        size = self.config.settings.size
        if self._network.input_shapes != {"photo": [1, 3, size, size]}:
            raise ModelError(f"{folder / ONNX} is not the network that its config.json describes.")

    def segment(self, photo: PhotoSource | Photo) -> Result:
        """Segment a path, a PIL image, or a uint8 RGB array of shape (H, W, 3)."""
        photo = photo if isinstance(photo, Photo) else Photo(photo)
        settings = self.config.settings
        if self.edges == "fine":
            photo.pixels()  # Then the network's input comes from this decode, not a second one.
        pixels = photo.resized((settings.size, settings.size))
        logits, colorspace = self._predict(pixels)
        logits = self._snapped(logits, pixels)
        if self.edges == "fine":
            mirrored = self._look(cv2.flip(pixels, 1))[:, ::-1]
            logits = look_at_tiles((logits + mirrored) / 2, photo, settings.size, self._look)
        steps: dict[Step, Callable[[np.ndarray], np.ndarray]] = {
            # Unsnapped, since that wears away a blade of a cell or two in width.
            "second-look": lambda first: second_look(
                first, photo, settings.size, lambda closer: self._predict(closer)[0]
            ),
            "drop-specks": drop_specks,
            "fill-holes": fill_holes,
            "forest": partial(fit_forest, pixels=pixels, seed=settings.seed),
        }
        for step in self.config.postprocessing:
            if step != "snap-edges":  # That is done above.
                logits = steps[step](logits)
        if self.edges == "fine":
            runs = refine_edges(logits, photo.pixels())
        else:
            runs = Runs.from_logits(logits, photo.size)
        return Result(photo, runs, logits, colorspace)

    def _look(self, pixels: np.ndarray) -> np.ndarray:
        return self._snapped(self._predict(pixels)[0], pixels)

    def _snapped(self, logits: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        return snap_edges(logits, pixels) if "snap-edges" in self.config.postprocessing else logits

    def _predict(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Logits whose zero is the model's threshold, and Y."""
        logits, colorspace = self._network.run(prepare(pixels, self.config.settings.normalisation))
        return logits - logit(np.array(self.config.threshold, np.float32)), colorspace
