"""Dice loss, a photo at a time, so that a thin blade counts as much as a wide one."""

import torch
from torch import Tensor

from csda.nn.pooling import Pool, this_process, weighted_mean

_SMOOTHING = 0.001
"""A share of the photo. It gives a photo without a blade a gradient."""


def dice_loss(logits: Tensor, mask: Tensor, valid: Tensor, *, pool: Pool = this_process) -> Tensor:
    """All tensors have shape (N, H, W).

    The squared form is least where the probability equals a pixel's blade share, which keeps the
    edge's position within a pixel.
    """
    found, truth = logits.float().sigmoid() * valid, mask * valid
    wrong = (found - truth).square().mean((1, 2))
    losses = wrong / ((found.square() + truth.square()).mean((1, 2)) + _SMOOTHING)
    return weighted_mean(losses, torch.ones_like(losses), pool)
