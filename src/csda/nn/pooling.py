"""Sums over a batch that may be spread over several processes."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, distributed

Pool = Callable[[Tensor], Tensor]
"""Turns a sum over this process's photos into the sum over the whole batch."""


def this_process(total: Tensor) -> Tensor:
    """The batch is all here."""
    return total


def all_processes(total: Tensor) -> Tensor:
    """Add up over the process group, if there is one.

    Under DDP, which averages gradients, this gives the gradients of the joined batch.
    """
    pooled: Tensor = _Sum.apply(total) if distributed.is_initialized() else total
    return pooled


class _Sum(torch.autograd.Function):
    """An all-reduce with a gradient. PyTorch's public one is deprecated."""

    @staticmethod
    def forward(context: Any, part: Tensor) -> Tensor:
        total = part.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return all_processes(gradient)


def weighted_mean(values: Tensor, weights: Tensor, pool: Pool) -> Tensor:
    """The mean under weights of the same shape, and zero where they all are zero."""
    return pool((values * weights).sum()) / pool(weights.sum()).clamp(min=1e-12)
