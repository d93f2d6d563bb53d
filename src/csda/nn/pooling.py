"""Sums over a batch that may be spread over several processes."""

from collections.abc import Callable

from torch import Tensor, distributed
from torch.distributed.nn.functional import all_reduce

Pool = Callable[[Tensor], Tensor]
"""Turns a sum over this process's photos into the sum over the whole batch."""


def this_process(total: Tensor) -> Tensor:
    """The batch is all here."""
    return total


def all_processes(total: Tensor) -> Tensor:
    """Add up over the process group, if there is one.

    Under DDP, which averages gradients, this gives the gradients of the joined batch.
    """
    pooled: Tensor = all_reduce(total) if distributed.is_initialized() else total
    return pooled


def weighted_mean(values: Tensor, weights: Tensor, pool: Pool) -> Tensor:
    """The mean under weights of the same shape, and zero where they all are zero."""
    return pool((values * weights).sum()) / pool(weights.sum()).clamp(min=1e-12)
