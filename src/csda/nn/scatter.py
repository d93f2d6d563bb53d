"""Class statistics of a colorspace. Class 0 is background and class 1 is blade."""

from dataclasses import dataclass

import torch
from torch import Tensor

from csda.nn.pooling import Pool, this_process


@dataclass(frozen=True)
class ClassStatistics:
    """Statistics of a batch, or with a leading axis, of each photo.

    Attributes:
        mean_gap: u, the background mean minus the blade mean, shape (..., d).
        within_scatter: S_w, the sum of the two population covariances, shape (..., d, d).
        smaller_class: Pixels in the smaller class, shape (...). At zero the rest means nothing.
    """

    mean_gap: Tensor
    within_scatter: Tensor
    smaller_class: Tensor

    @property
    def between_scatter(self) -> Tensor:
        """S_b = u uᵀ."""
        return self.mean_gap[..., :, None] * self.mean_gap[..., None, :]

    @property
    def signed_between_scatter(self) -> Tensor:
        """D ⊙ S_b: between-class scatter whose diagonal keeps the sign of each channel's gap."""
        return self.between_scatter * (1 + torch.diag_embed(self.mean_gap.sign() - 1))

    @property
    def separation(self) -> Tensor:
        """B = Tr(D ⊙ S_b), in [-d, d]. It is negative when blade is brighter than background."""
        return trace(self.signed_between_scatter)

    @property
    def spread(self) -> Tensor:
        """W = Tr(S_w)."""
        return trace(self.within_scatter)

    @property
    def fisher_criterion(self) -> Tensor:
        """Tr(S_w⁻¹ S_b), which no invertible linear map of the colours changes."""
        return trace(torch.linalg.solve(self.within_scatter, self.between_scatter))

    @property
    def signed_criterion(self) -> Tensor:
        """Tr(S_w⁻¹ (D ⊙ S_b)), the paper's Eq. 4. For analysis: training inverts no matrix."""
        return trace(torch.linalg.solve(self.within_scatter, self.signed_between_scatter))


def trace(matrices: Tensor) -> Tensor:
    return matrices.diagonal(dim1=-2, dim2=-1).sum(-1)


def class_statistics(
    y: Tensor,
    mask: Tensor,
    valid: Tensor | None = None,
    *,
    per_photo: bool = False,
    pool: Pool = this_process,
) -> ClassStatistics:
    """Means and covariances of both classes, in at least float32 under mixed precision too.

    Args:
        y: Shape (N, d, H, W).
        mask: Shape (N, H, W): 1 on blade, 0 on background, and between them a pixel's blade share.
        valid: Shape (N, H, W): 0 on void pixels, which count nowhere, and 1 elsewhere.
        per_photo: Keep each photo's statistics apart instead of pooling the batch.
    """
    if y.ndim != 4 or mask.shape != (y.shape[0], *y.shape[2:]):
        raise ValueError(
            f"Expected y (N, d, H, W) and mask (N, H, W), not {tuple(y.shape)} and "
            f"{tuple(mask.shape)}."
        )

    def gather(sums: Tensor) -> Tensor:
        return sums if per_photo else pool(sums.sum(0, keepdim=True))

    with torch.autocast(y.device.type, enabled=False):
        pixels = y.to(torch.promote_types(y.dtype, torch.float32)).flatten(2).contiguous()
        blade = mask.to(pixels.dtype).flatten(1)
        weights = torch.stack([1 - blade, blade], 1)
        if valid is not None:
            weights = weights * valid.flatten(1)[:, None]
        if (weights < 0).any():
            raise ValueError("The mask must lie in [0, 1]. Divide a 0/255 mask by 255.")
        counts = gather(weights.sum(2))
        divisors = counts.clamp(min=1e-6)[..., None]
        means = gather(weights @ pixels.mT) / divisors
        # Centred first: E[y²] - μ² would lose a small spread to rounding.
        centred = pixels[:, None] - means[..., None]
        covariances = gather((centred * weights[:, :, None]) @ centred.mT) / divisors[..., None]
    parts = means[:, 0] - means[:, 1], covariances.sum(1), counts.amin(1)
    return ClassStatistics(*(part if per_photo else part[0] for part in parts))
