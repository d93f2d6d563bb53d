"""The closed-form linear discriminant on RGB."""

from collections.abc import Sequence

import torch
from torch.utils.data import default_collate

from csda.model.settings import Settings
from csda.nn import class_statistics
from csda.training.networks import Weights
from csda.training.samples import Batch, spread_over, to_tensors
from csda.training.store import StoredPhoto

_MOST_PHOTOS = 1000
_STRIDE = 4
_RIDGE = 1e-8
"""Grey photos and flat colours make S_w singular."""


def solve_linear(photos: Sequence[StoredPhoto], settings: Settings) -> Weights:
    """The 1x1 convolution S_w⁻¹ (μ1 - μ0), centred on the mean colour."""
    samples = (
        to_tensors(photo.load().resized((settings.size, settings.size)), settings)
        for photo in spread_over(photos, _MOST_PHOTOS)
    )
    batch: Batch = default_collate(
        [
            Batch(*(part[..., ::_STRIDE, ::_STRIDE].double() for part in sample))
            for sample in samples
        ]
    )
    statistics = class_statistics(*batch)
    within = statistics.within_scatter + _RIDGE * torch.eye(3)
    direction = torch.linalg.solve(within, -statistics.mean_gap)
    # Scaled to a unit spread along it, which keeps the logits in the sigmoid's working range.
    direction /= (direction @ within @ direction).sqrt().clamp(min=1e-9)
    bias = -direction @ batch.photos.mean((0, 2, 3))
    return {
        "colorspace_net.weight": direction.float().view(1, 3, 1, 1),
        "colorspace_net.bias": bias.float().view(1),
    }
