"""The contiguity term of our re-creation of BU-Net."""

from torch import Tensor

from csda.nn.pooling import Pool, this_process, weighted_mean


def contiguity_loss(logits: Tensor, valid: Tensor, *, pool: Pool = this_process) -> Tensor:
    """The mean squared step in probability between valid neighbours. Shapes are (N, H, W)."""
    probability = logits.float().sigmoid()
    down = weighted_mean(probability.diff(dim=1).square(), valid[:, 1:] * valid[:, :-1], pool)
    across = weighted_mean(probability.diff(dim=2).square(), valid[..., 1:] * valid[..., :-1], pool)
    return (down + across) / 2
