"""The exported network, on ONNX Runtime."""

import os
import sys
from contextlib import redirect_stdout

import numpy as np

from csda.choices import Device
from csda.errors import ModelError

# ONNX Runtime reports usage unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_NO_CUDA = (
    "CUDA cannot be used. It needs an NVIDIA GPU, and onnxruntime-gpu in place of onnxruntime: "
    "pip uninstall onnxruntime && pip install 'onnxruntime-gpu[cuda,cudnn]'"
)


class Network:
    """A session that any number of threads may run at once.

    Args:
        content: An ONNX file. Loaded from bytes, it cannot refer to other files.
        threads: Threads within one run. Zero lets ONNX Runtime choose.
    """

    def __init__(self, content: bytes, device: Device, threads: int = 0) -> None:
        use_cuda = device != "cpu" and _CUDA in onnxruntime.get_available_providers()
        if use_cuda:
            with redirect_stdout(sys.stderr):  # It prints, and stdout is for --json.
                onnxruntime.preload_dlls()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        try:
            providers = [_CUDA, _CPU] if use_cuda else [_CPU]
            self._session = onnxruntime.InferenceSession(content, options, providers=providers)
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise ModelError(f"model.onnx cannot be loaded: {error}") from None
        self._session.disable_fallback()
        if device == "cuda" and _CUDA not in self._session.get_providers():
            raise ModelError(_NO_CUDA)
        self.input_shapes = {node.name: node.shape for node in self._session.get_inputs()}

    def run(self, prepared: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """A prepared photo (3, S, S) to logits (h, w) and, where the model has one, Y (d, h, w)."""
        logits, *colorspace = self.outputs(photo=prepared[None])
        return logits[0, 0], colorspace[0][0] if colorspace else None

    def outputs(self, **inputs: np.ndarray) -> list[np.ndarray]:
        """Those of any network, for its inputs by name."""
        return list(self._session.run(None, inputs))
