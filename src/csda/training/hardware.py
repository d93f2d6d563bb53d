"""Use this machine well: the precision, and what makes a CPU step quick."""

import ctypes
import platform
from functools import partial
from typing import Literal

import torch
from torch import Tensor, nn

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def precision(on_gpu: bool) -> Literal["bf16-mixed", "32-true"]:
    """bf16 only where the hardware has it: emulated, it is several times slower than float32."""
    if on_gpu:
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = torch.cpu._is_avx512_bf16_supported()
    return "bf16-mixed" if has_bf16 else "32-true"


def speed_up_on_cpu(model: nn.Module) -> None:
    """Avoid two slow paths of PyTorch on a CPU. The weights and their names stay as they are."""
    # oneDNN has no quick bf16 gradient for strided or 5x5 depthwise filters.
    for layer in model.modules():
        if not isinstance(layer, nn.Conv2d) or layer.groups == 1:
            continue
        if (layer.stride, layer.kernel_size) != ((1, 1), (3, 3)):
            layer.forward = partial(_in_float32, layer)  # type: ignore[method-assign]
    # glibc hands every large tensor back to the system, and the next step faults it in again.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def _in_float32(layer: nn.Module, x: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        output: Tensor = type(layer).forward(layer, x.float())
    return output.to(x.dtype)
