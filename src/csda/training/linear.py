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
    # The pseudo-inverse, since grey photos make S_w singular.
    direction = torch.linalg.pinv(statistics.within_scatter, rtol=1e-9) @ -statistics.mean_gap
    # Scaled to a unit spread along it, which keeps the logits in the sigmoid's working range.
    direction /= (direction @ statistics.within_scatter @ direction).sqrt().clamp(min=1e-9)
    bias = -direction @ batch.photos.mean((0, 2, 3))
    return {
        "colorspace_net.weight": direction.float().view(1, 3, 1, 1),
        "colorspace_net.bias": bias.float().view(1),
    }
