"""The paper's three discriminant losses."""

from typing import Literal, get_args

import torch
from torch import Tensor, nn

from csda.nn.pooling import Pool, this_process, weighted_mean
from csda.nn.scatter import ClassStatistics, class_statistics

Kind = Literal["delta", "log", "product"]


class CSDALoss(nn.Module):
    """The discriminant term. Minimising `delta` puts blade above background in each channel.

    Args:
        kind: `delta` is B + λ·W, `log` is ln(d + ε + B) + λ·ln(d + ε + W), and `product` is
            Tr(S_w (D ⊙ S_b)).
        spread_weight: λ, the paper's λ_F.
        per_photo: Average the loss of each photo instead of pooling the batch's pixels, so that a
            thin blade counts as much as a wide one.
        pool: `csda.nn.pooling.all_processes` joins the batches of DDP processes.
    """

    def __init__(
        self,
        kind: Kind = "delta",
        *,
        spread_weight: float = 0.5,
        epsilon: float = 1e-8,
        per_photo: bool = False,
        pool: Pool = this_process,
    ) -> None:
        super().__init__()
        if kind not in get_args(Kind):
            raise ValueError(f"Unknown loss {kind!r}. Choose from {', '.join(get_args(Kind))}.")
        self.kind, self.spread_weight, self.epsilon = kind, spread_weight, epsilon
        self.per_photo, self.pool = per_photo, pool

    def forward(self, y: Tensor, mask: Tensor, valid: Tensor | None = None) -> Tensor:
        """A scalar: zero where a class is absent. Shapes are those of `class_statistics`."""
        statistics = class_statistics(y, mask, valid, per_photo=self.per_photo, pool=self.pool)
        losses = self._losses(statistics)
        has_both = (statistics.smaller_class >= 1).to(losses.dtype)
        return weighted_mean(losses, has_both, self.pool if self.per_photo else this_process)

    def _losses(self, statistics: ClassStatistics) -> Tensor:
        if self.kind == "delta":
            return statistics.separation + self.spread_weight * statistics.spread
        if self.kind == "product":
            # Both are symmetric, so this is the trace of their product, safe from autocast.
            return (statistics.within_scatter * statistics.signed_between_scatter).sum((-2, -1))
        # In float32 d + ε is d, so add d + B a channel at a time, and ε last.
        gap = statistics.mean_gap
        separation = torch.log(self.epsilon + (1 + gap * gap.abs()).clamp(min=0).sum(-1))
        spread = torch.log(gap.shape[-1] + self.epsilon + statistics.spread)
        return separation + self.spread_weight * spread
