"""Focal loss (Lin et al., ICCV 2017)."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from csda.nn.pooling import Pool, this_process, weighted_mean


def focal_loss(
    logits: Tensor,
    mask: Tensor,
    valid: Tensor | None = None,
    *,
    gamma: float = 2.0,
    alpha: float | None = 0.25,
    pool: Pool = this_process,
) -> Tensor:
    """The mean over valid pixels. All tensors have shape (N, H, W).

    Args:
        gamma: At zero this is cross-entropy.
        alpha: The blade's weight, against 1 - alpha for background. None weights both by 1.
    """
    logits, mask = logits.float(), mask.float()
    losses = binary_cross_entropy_with_logits(logits, mask, reduction="none")
    if gamma:
        losses = losses * (logits.sigmoid() - mask).abs().clamp(min=1e-12) ** gamma
    if alpha is not None:
        losses = losses * (alpha * mask + (1 - alpha) * (1 - mask))
    return weighted_mean(losses, torch.ones_like(mask) if valid is None else valid.float(), pool)
