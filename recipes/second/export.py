"""The second network as an ONNX file, with the transformer's matrices in 8 bits."""

from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from csda.inference.second_network import SIZE
from csda.model.settings import Settings
from csda.training.export import to_onnx
from csda.training.networks import load_weights

from .network import second_network


class _Logits(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, photo: Tensor) -> Tensor:
        return self.model(photo).logits


def export_second(folder: Path, out: Path) -> None:
    model = second_network(Settings())
    load_weights(model, folder)
    content = to_onnx(_Logits(model), {"photo": torch.rand(1, 3, SIZE, SIZE)}, ["logits"])
    network = onnx.load_from_string(content)
    del network.graph.value_info[:]
    # With the full range of 8 bits, sums overflow on a CPU that has only AVX2.
    quantize_dynamic(network, out, ["MatMul"], per_channel=True, reduce_range=True)
