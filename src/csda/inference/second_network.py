"""The second network, which ships with csda and which only hard photos are worth."""

from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from csda.inference.network import Network
from csda.photos.prepare import prepare

NETWORK = Path(__file__).with_name("second_network.onnx")
SIZE = 320


class SecondNetwork:
    """It loads at the first hard photo. It runs on the CPU, as CUDA lacks its 8-bit operators."""

    def __init__(self, threads: int) -> None:
        self._threads, self._loading = threads, Lock()
        self._network: Network | None = None

    def look(self, pixels: np.ndarray) -> np.ndarray:
        """From RGB to square logits that are positive on blade."""
        with self._loading:
            self._network = self._network or Network(NETWORK.read_bytes(), "cpu", self._threads)
        return self._network.run(prepare(cv2.resize(pixels, (SIZE, SIZE)), "unit"))[0]
