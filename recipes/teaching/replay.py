"""Training steps as CUDA graphs. A small network otherwise waits for Python most of the time."""

from collections.abc import Callable

import torch
from torch import Tensor

_WARM_UP = 3
"""Steps that run as they are, so that cuDNN has chosen and the optimiser has its state."""


class Replayed:
    """A step that reads and writes the same tensors each time, and waits for none of them."""

    def __init__(self, step: Callable[[], Tensor]) -> None:
        self._step, self._calls = step, 0

    def __call__(self) -> Tensor:
        if not torch.cuda.is_available():
            return self._step()
        self._calls += 1
        if self._calls == 1:
            self._stream, self._graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        if self._calls <= _WARM_UP:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                result = self._step()
            torch.cuda.current_stream().wait_stream(self._stream)
            return result
        if self._calls == _WARM_UP + 1:
            options = {"stream": self._stream, "capture_error_mode": "thread_local"}
            with torch.cuda.graph(self._graph, **options):
                self._result = self._step()
        self._graph.replay()
        return self._result


def make_replayable(optimiser: torch.optim.Optimizer, device: torch.device) -> None:
    """Its rates become tensors, to be set with `fill_`."""
    for group in optimiser.param_groups:
        on_gpu = device.type == "cuda"
        group.update(lr=torch.zeros((), device=device), capturable=on_gpu, fused=on_gpu)
