"""Use this machine well: the precision, and what makes a CPU step quick."""

import ctypes
import platform
from functools import partial
from typing import Literal

import torch
from torch import Tensor, nn

from csda.threads import usable_cores

_MOST_WORKERS = 12
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4
_VECTOR = 16
"""The float32 values that the widest CPUs work on at once."""


def usable_gpus() -> int:
    """`device_count` also counts GPUs that PyTorch cannot use, as under too old a driver."""
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def loader_workers(device: torch.device, processes: int) -> int:
    """Processes that make samples. On a CPU they would take their time from the network."""
    return 0 if device.type == "cpu" else min((usable_cores() - 1) // processes, _MOST_WORKERS)


def precision(on_gpu: bool) -> Literal["bf16-mixed", "32-true"]:
    """bf16 only where the hardware has it: emulated, it is several times slower than float32."""
    if on_gpu:
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = torch.cpu._is_avx512_bf16_supported()
    return "bf16-mixed" if has_bf16 else "32-true"


def speed_up_on_cpu(model: nn.Module) -> None:
    """Avoid three slow paths of PyTorch on a CPU. The weights and their names stay as they are."""
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d) and layer.num_features < _VECTOR:
            layer.forward = partial(_by_planes, layer)  # type: ignore[method-assign]
        if not isinstance(layer, nn.Conv2d) or layer.groups == 1 or not layer.weight.requires_grad:
            continue
        if (layer.stride, layer.kernel_size) != ((1, 1), (3, 3)):
            layer.forward = partial(_in_float32, layer)  # type: ignore[method-assign]
    # glibc hands every large tensor back to the system, and the next step faults it in again.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def _by_planes(layer: nn.Module, x: Tensor) -> Tensor:
    """With channels last, batch normalisation is slow on fewer channels than fill a vector."""
    output: Tensor = type(layer).forward(layer, x.contiguous())
    if output.requires_grad:
        output.register_hook(lambda gradient: gradient.contiguous())
    return output.contiguous(memory_format=torch.channels_last)


def _in_float32(layer: nn.Module, x: Tensor) -> Tensor:
    """oneDNN has no quick bf16 gradient for strided or 5x5 depthwise filters."""
    with torch.autocast("cpu", enabled=False):
        output: Tensor = type(layer).forward(layer, x.float())
    return output.to(x.dtype)
