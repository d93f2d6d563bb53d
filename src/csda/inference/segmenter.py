"""A model, ready to segment photos."""

import os

from csda.choices import Device, Edges
from csda.errors import ModelError, check_choice, require_extra
from csda.inference.edges import refine_edges
from csda.inference.finder import BladeFinder
from csda.inference.network import Network
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.model.folder import ONNX, locate, read_config, read_model_file
from csda.photos.decode import Photo, PhotoSource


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
        network = Network(read_model_file(folder, ONNX), device, threads)
        size = self.config.settings.size
        if network.input_shapes != {"photo": [1, 3, size, size]}:
            raise ModelError(f"{folder / ONNX} is not the network that its config.json describes.")
        self._finder = BladeFinder(network, self.config)

    def segment(self, photo: PhotoSource | Photo) -> Result:
        """Segment a path, a PIL image, or a uint8 RGB array of shape (H, W, 3)."""
        photo = photo if isinstance(photo, Photo) else Photo(photo)
        if self.edges == "fine":
            photo.pixels()  # Then the network's input comes from this decode, not a second one.
        finding = self._finder.find(photo, self.edges)
        if self.edges == "fine":
            runs = refine_edges(finding.logits, photo.pixels())
        else:
            runs = Runs.from_logits(finding.logits, photo.size)
        return Result(photo, runs, *finding)
