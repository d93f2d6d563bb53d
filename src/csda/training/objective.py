"""The total loss of a method, from its row in the table and the settings."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, interpolate

from csda.model.methods import METHODS
from csda.model.settings import Settings
from csda.nn import CSDALoss, Prediction, contiguity_loss, dice_loss, focal_loss
from csda.nn.pooling import all_processes
from csda.training.samples import Batch


def full_size_logits(prediction: Prediction, batch: Batch) -> Tensor:
    """Logits (N, S, S), enlarged as inference enlarges them."""
    return interpolate(prediction.logits, batch.mask.shape[1:], mode="bilinear")[:, 0]


def labels_for(y: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """The mask and the valid pixels at the size of Y."""
    size = y.shape[2], y.shape[3]
    mask, valid = (adaptive_avg_pool2d(plane, size) for plane in (batch.mask, batch.valid))
    return mask.clamp(0, 1), valid


def total_loss(prediction: Prediction, batch: Batch, settings: Settings) -> Tensor:
    """Under DDP, the loss of all processes' batches joined."""
    method, pool = METHODS[settings.method], all_processes
    terms = []
    with torch.autocast(batch.mask.device.type, enabled=False):
        if method.segmentation_net:
            logits = full_size_logits(prediction, batch)
            gamma, alpha = settings.focal_gamma, settings.focal_alpha
            terms.append(
                focal_loss(logits, batch.mask, batch.valid, gamma=gamma, alpha=alpha, pool=pool)
            )
            if settings.dice_weight:
                dice = dice_loss(logits, batch.mask, batch.valid, pool=pool)
                terms.append(settings.dice_weight * dice)
            if method.contiguity_loss:
                contiguity = contiguity_loss(logits, batch.valid, pool=pool)
                terms.append(settings.contiguity_weight * contiguity)
        if method.discriminant_loss and prediction.colorspace is not None:
            discriminant = CSDALoss(
                settings.loss,
                spread_weight=settings.spread_weight,
                per_photo=settings.statistics == "photo",
                pool=pool,
            )
            y = prediction.colorspace[:, : settings.discriminant_dims]
            weight = settings.discriminant_weight if method.segmentation_net else 1
            terms.append(weight * discriminant(y, *labels_for(y, batch)))
    return torch.stack(terms).sum()
