"""The trained click network as an ONNX file in half precision."""

import numpy as np
import torch

from csda.corrections.clicks.prompts import PLANES, SIZE
from csda.inference.network import Network
from csda.training.export import to_onnx
from recipes.clicks.network import ClickNetwork
from recipes.half_precision import halve


def export(network: ClickNetwork) -> bytes:
    network = network.to(memory_format=torch.contiguous_format).eval()
    inputs = {
        "photo": torch.rand(1, 3, SIZE, SIZE),
        "prompts": torch.rand(1, PLANES, SIZE // 2, SIZE // 2),
    }
    content = halve(to_onnx(network, inputs, ["logits"]))
    (found,) = Network(content, "cpu").outputs(**{k: v.numpy() for k, v in inputs.items()})
    expected = network(**inputs).detach().sigmoid().numpy()
    np.testing.assert_allclose(torch.from_numpy(found).sigmoid(), expected, atol=0.05)
    return content
