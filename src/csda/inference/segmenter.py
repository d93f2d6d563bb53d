"""A model, ready to segment photos."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, Literal, overload

import numpy as np

from csda.choices import Device, Edges
from csda.errors import (
    ModelError,
    PhotoError,
    SettingsError,
    check_choice,
    check_count,
    require_extra,
)
from csda.inference.edges import refine_edges
from csda.inference.finder import BladeFinder
from csda.inference.network import Network
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.inference.second_network import SecondNetwork
from csda.model.folder import ONNX, locate, read_config, read_model_file
from csda.photos.decode import Photo, PhotoSource
from csda.threads import map_in_threads

Photos = Iterable[PhotoSource | Photo]


class Segmenter:
    """Finds the blade in photos. Several threads may share one, and it pickles with its model.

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
        if not isinstance(model, str | os.PathLike | None):
            raise SettingsError(f"model is a folder's path, not of type {type(model).__name__}.")
        check_choice("device", device, Device)
        check_choice("edges", edges, Edges)
        check_count("threads", threads, 0)
        self._folder, self._device, self._threads = locate(model), device, int(threads)
        self.config, self.edges = read_config(self._folder), edges
        if "forest" in self.config.postprocessing:
            require_extra("train", "A bu-net model", "sklearn")
        self._onnx = read_model_file(self._folder, ONNX)
        self._finders: dict[int, BladeFinder] = {}
        self._finder(self._threads)  # A model that cannot run is refused at once.

    def segment(self, photo: PhotoSource | Photo) -> Result:
        """Segment a path, a file's bytes, an open file, a PIL image or uint8 RGB (H, W, 3)."""
        return self._segment(self._finder(self._threads), photo)

    @overload
    def segment_many(
        self, photos: Photos, *, keep_going: Literal[False] = False
    ) -> Iterator[Result]: ...

    @overload
    def segment_many(
        self, photos: Photos, *, keep_going: bool
    ) -> Iterator[Result | PhotoError]: ...

    def segment_many(
        self, photos: Photos, *, keep_going: bool = False
    ) -> Iterator[Result | PhotoError]:
        """Yield the results in order, from a thread a core. Only a few photos are read ahead.

        Args:
            keep_going: Yield the error of a photo that cannot be read, and do not raise it.
        """
        is_one = isinstance(photos, str | bytes | bytearray | memoryview) or hasattr(photos, "read")
        is_one |= isinstance(photos, np.ndarray) and photos.ndim == 3
        if is_one or not isinstance(photos, Iterable):
            raise SettingsError(
                "segment_many takes several photos, such as a list of paths. For one, use segment."
            )
        return self._segment_many(photos, keep_going)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_finders": {}}

    def __repr__(self) -> str:
        return f"<Segmenter {self._folder.name}, {self.edges} edges>"

    def _segment_many(self, photos: Photos, keep_going: bool) -> Iterator[Result | PhotoError]:
        attempt = partial(self._attempt, self._finder(1))
        with closing(map_in_threads(attempt, map(_secured, photos))) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, PhotoError) and not keep_going:
                    raise outcome
                yield outcome

    def _attempt(
        self, finder: BladeFinder, photo: PhotoSource | Photo | PhotoError
    ) -> Result | PhotoError:
        try:
            return photo if isinstance(photo, PhotoError) else self._segment(finder, photo)
        except PhotoError as error:
            return error

    def _segment(self, finder: BladeFinder, photo: PhotoSource | Photo) -> Result:
        photo = photo if isinstance(photo, Photo) else Photo(photo)
        if self.edges == "fine":
            photo.pixels()  # Then the network's input comes from this decode, not a second one.
        finding = finder.find(photo, self.edges)
        if self.edges == "fine":
            runs = refine_edges(finding.logits, photo.pixels())
        else:
            runs = Runs.from_logits(finding.logits, photo.size)
        return Result(photo, runs, *finding)

    def _finder(self, threads: int) -> BladeFinder:
        """One for each number of threads, which a session cannot change."""
        if threads not in self._finders:
            network, size = Network(self._onnx, self._device, threads), self.config.settings.size
            if network.input_shapes != {"photo": [1, 3, size, size]}:
                path = self._folder / ONNX
                raise ModelError(f"{path} is not the network that its config.json describes.")
            self._finders[threads] = BladeFinder(network, SecondNetwork(threads), self.config)
        return self._finders[threads]


def _secured(photo: PhotoSource | Photo) -> PhotoSource | Photo | PhotoError:
    """Before it gives the next photo, the caller may close this one's file or reuse its array."""
    try:
        return photo if isinstance(photo, str | os.PathLike | bytes | Photo) else Photo(photo)
    except PhotoError as error:
        return error
