"""Export to ONNX, and check the export against PyTorch."""

import logging
import warnings
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from csda.errors import TrainingError
from csda.inference.network import Network
from csda.nn import StackedModel

_TOLERANCE = 2e-3
"""In probability, and in Y."""


class _Outputs(nn.Module):
    def __init__(self, model: StackedModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, photo: Tensor) -> tuple[Tensor, ...]:
        return tuple(output for output in self.model(photo) if output is not None)


def export_onnx(model: StackedModel, photo: Tensor) -> bytes:
    """One self-contained file, for prepared photos of this one's shape (3, S, S)."""
    names = ["logits"] if model.colorspace_net is None else ["logits", "colorspace"]
    content = to_onnx(_Outputs(model), {"photo": photo[None]}, names)
    check_export(content, model, photo)
    return content


def to_onnx(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str]) -> bytes:
    """Any module as one file, for inputs of these names and shapes."""
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            opset_version=18,
            external_data=False,
            verbose=False,
        )
    assert program is not None
    proto: Any = program.model_proto
    # The exporter notes stack traces, which hold paths and so user names.
    graph = proto.graph
    parts = graph.node, graph.input, graph.output, graph.value_info, graph.initializer
    for part in chain([proto, graph], *parts):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    content: bytes = proto.SerializeToString()
    return content


@torch.no_grad()
def check_export(content: bytes, model: StackedModel, photo: Tensor) -> None:
    expected = model.eval()(photo[None])
    logits, colorspace = Network(content, "cpu").run(photo.numpy())
    gaps = [torch.from_numpy(logits).sigmoid() - expected.logits[0, 0].sigmoid()]
    if colorspace is not None:
        gaps.append(torch.from_numpy(colorspace) - expected.colorspace[0])
    gap = np.max([part.abs().max() for part in gaps])
    if not gap <= _TOLERANCE:
        raise TrainingError(
            f"The ONNX export differs from PyTorch by {gap:.2g}, so it was not written. "
            "Upgrade torch, onnxscript and onnxruntime, then run the same command again."
        )
