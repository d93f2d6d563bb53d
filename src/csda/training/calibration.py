"""The threshold of a method that has no segmentation net."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from csda.nn import StackedModel
from csda.training.objective import full_size_logits
from csda.training.samples import Batch, FixedSamples

_LIMIT, _BINS = 12.0, 2400


def tune_threshold(model: StackedModel, samples: FixedSamples) -> float:
    """The probability that maximises pixel accuracy on validation."""
    gain = torch.zeros(_BINS, dtype=torch.float64)
    for logits, batch in _predict(model, samples):
        votes = (torch.where(batch.mask > 0.5, 1.0, -1.0) * batch.valid).flatten()
        logits = logits.flatten().clamp(-_LIMIT, _LIMIT)
        gain += torch.histogram(logits, _BINS, range=(-_LIMIT, _LIMIT), weight=votes).hist
    # What calling every bin from this one upwards blade gains over calling nothing blade.
    gain = gain.flip(0).cumsum(0).flip(0)
    best = torch.linspace(-_LIMIT, _LIMIT, _BINS + 1)[:-1][gain == gain.max()]
    return best.median().double().sigmoid().item()


def validation_iou(model: StackedModel, samples: FixedSamples, threshold: float) -> float:
    scores = [batch.iou(logits.sigmoid() > threshold) for logits, batch in _predict(model, samples)]
    return torch.cat(scores).mean().item()


@torch.no_grad()
def _predict(model: StackedModel, samples: FixedSamples) -> Iterator[tuple[Tensor, Batch]]:
    device = next(model.parameters()).device
    for batch in DataLoader(samples, 8):
        yield full_size_logits(model.eval()(batch.photos.to(device)), batch).cpu(), batch
