"""Train the second network, and teach the fast one with it."""

from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm, cosine_similarity, interpolate

from csda.nn import StackedModel, focal_loss
from csda.training.networks import Weights, build_model, load_weights
from csda.training.objective import total_loss
from csda.training.optimiser import build_optimiser
from csda.training.samples import Batch, TrainingSamples

from .loop import DEVICE, reduced, train
from .second_network import second_network

_LAYER_DECAY = 0.8
"""Each block of the transformer learns this much slower than the one after it."""
_LOGITS_WEIGHT, _TOKENS_WEIGHT = 0.5, 0.3
_SMALLER_BY = (0, 32, 64)
"""The fast network trains at these many pixels under its size, in turn."""


def train_second(samples: TrainingSamples, checkpoint: Path) -> Weights:
    settings = samples.settings
    model = _on_device(second_network(settings, pretrained=True))
    encoder = model.colorspace_net.encoder
    encoder.requires_grad_(False)
    layers = [*reversed(encoder.blocks), encoder.patch_embed]
    optimiser = build_optimiser(model, settings)
    for group in optimiser.param_groups:
        group["params"] = [weight for weight in group["params"] if weight.requires_grad]
    for depth, layer in enumerate(layers):
        rate = settings.encoder_learning_rate * _LAYER_DECAY**depth
        weights = list(layer.requires_grad_().parameters())
        optimiser.add_param_group({"params": weights, "initial_lr": rate, "muon": False})

    def loss_of(batch: Batch) -> Tensor:
        with reduced():
            prediction = model(batch.photos)
        return total_loss(prediction, batch, settings)

    return train(model, optimiser, [loss_of], samples, checkpoint)


def teach(samples: TrainingSamples, start: Path, second: Path, checkpoint: Path) -> Weights:
    """Beside the labels, the fast network learns the second one's logits and its tokens."""
    settings = samples.settings
    teacher, student = second_network(settings), build_model(settings, download=False)
    load_weights(teacher, second)
    load_weights(student, start)
    _on_device(teacher).eval()
    seen = {}
    teacher.colorspace_net.bottom.register_forward_pre_hook(lambda _, x: seen.update(tokens=x[0]))
    student.colorspace_net.encoder.register_forward_hook(lambda *call: seen.update(levels=call[2]))
    widths = student.colorspace_net.encoder.feature_info.channels()[-2:]
    width = teacher.colorspace_net.encoder.embed_dim
    student.guesses = nn.ModuleList(nn.Conv2d(inputs, width, 1) for inputs in widths)
    optimiser = build_optimiser(_on_device(student), settings)

    def loss_of(size: int, batch: Batch) -> Tensor:
        with reduced():
            with torch.no_grad():
                taught = teacher(batch.photos).logits
            prediction = student(interpolate(batch.photos, size, mode="bilinear"))
            guesses = [
                head(x) for head, x in zip(student.guesses, seen["levels"][-2:], strict=True)
            ]
        # Standardised, or the few channels that tell blade from background would drown the rest.
        tokens = batch_norm(seen["tokens"][:, -width:].float(), None, None, training=True)
        guess = sum(interpolate(one.float(), tokens.shape[2:], mode="bilinear") for one in guesses)
        soft = interpolate(taught, prediction.logits.shape[2:], mode="bilinear").sigmoid()
        seen.clear()
        return (
            total_loss(prediction, batch, settings)
            + _LOGITS_WEIGHT * focal_loss(prediction.logits[:, 0], soft[:, 0], gamma=0, alpha=None)
            + _TOKENS_WEIGHT * (1 - cosine_similarity(guess, tokens).mean())
        )

    losses = [partial(loss_of, settings.size - less) for less in _SMALLER_BY]
    weights = train(student, optimiser, losses, samples, checkpoint)
    return {name: value for name, value in weights.items() if not name.startswith("guesses.")}


def _on_device(model: StackedModel) -> StackedModel:
    return model.to(DEVICE, memory_format=torch.channels_last)
