"""Store a model's filters in float16, which halves its files. It still computes in float32."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy
from onnx import helper, numpy_helper

from csda.model.folder import MODEL_FILES, ONNX, WEIGHTS

_SMALL = 1000
"""Smaller tensors stay as they are: they save little, and batch variances may overflow."""


def write_in_half_precision(model: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name in MODEL_FILES:
        shutil.copyfile(model / name, out / name)
    weights = safetensors.numpy.load_file(model / WEIGHTS)
    weights |= {name: one.astype(np.float16) for name, one in weights.items() if one.size >= _SMALL}
    (out / WEIGHTS).write_bytes(safetensors.numpy.save(weights))
    (out / ONNX).write_bytes(halve((model / ONNX).read_bytes()))


def halve(content: bytes) -> bytes:
    """An ONNX file with its filters in float16."""
    network = onnx.load_from_string(content)
    for tensor in network.graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size >= _SMALL:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            # ONNX Runtime folds this when it loads the file.
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            network.graph.node.insert(0, cast)
    return network.SerializeToString()
