"""The networks that settings describe, and their stored weights."""

import logging
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from csda.errors import ModelError, SettingsError
from csda.model.folder import WEIGHTS, read_model_file
from csda.model.methods import METHODS
from csda.model.settings import Settings
from csda.nn import EncoderUNet, StackedModel, UNet

Weights = dict[str, Tensor]


def build_model(settings: Settings, *, download: bool) -> StackedModel:
    """A new model, seeded by the settings. Only with `download` is its encoder pretrained."""
    torch.manual_seed(settings.seed)
    method = METHODS[settings.method]
    if method.colorspace_net == "linear":
        return StackedModel(nn.Conv2d(3, 1, 1), None)
    if method.colorspace_net is None:
        return StackedModel(None, _photo_net(settings, 1, download))
    colorspace_net = _photo_net(settings, settings.dims, download)
    if not method.segmentation_net:
        return StackedModel(colorspace_net, None)
    return StackedModel(colorspace_net, UNet(settings.dims, 1, settings.segmentation_widths))


def _photo_net(settings: Settings, outputs: int, download: bool) -> nn.Module:
    if settings.encoder is None:
        return UNet(3, outputs, settings.widths)
    pretrained = download and settings.pretrained
    logging.getLogger("timm").setLevel(logging.ERROR)  # It warns that the classifier goes unused.
    try:
        return EncoderUNet(settings.encoder, outputs, settings.widths, pretrained, settings.decoder)
    except (RuntimeError, ValueError) as error:
        raise SettingsError(f"The encoder {settings.encoder} cannot be used: {error}.") from None
    except OSError as error:
        raise SettingsError(
            f"The weights of {settings.encoder} could not be downloaded from huggingface.co "
            f"({error}). To train offline, add --from bundled."
        ) from None


def trainable_model(settings: Settings) -> StackedModel:
    """A model to load weights into, with the parts frozen that the settings keep as they are."""
    model = build_model(settings, download=False)
    freeze_encoder(model, settings)
    return model


def freeze_encoder(model: nn.Module, settings: Settings) -> None:
    """Keep the weights and batch statistics of the encoder's first `frozen_levels` as they are.

    They hold few of the weights, but work on the largest pictures, and so take much of a step.
    """
    for net in model.children() if settings.frozen_levels else ():
        if isinstance(net, EncoderUNet):
            weights = list(net.encoder.parameters())
            levels = net.encoder.eval()(torch.zeros(1, 3, 32, 32))[: settings.frozen_levels]
            gradients = torch.autograd.grad(levels[-1].sum(), weights, allow_unused=True)
            for weight, gradient in zip(weights, gradients, strict=True):
                weight.requires_grad_(gradient is None)
            for layer in net.encoder.modules():
                layer.training = all(one.requires_grad for one in layer.parameters(recurse=False))


def copy_weights(model: nn.Module) -> Weights:
    return {
        name: value.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)
        for name, value in model.state_dict().items()
    }


def load_weights(model: nn.Module, folder: Path) -> None:
    try:
        model.load_state_dict(safetensors.torch.load(read_model_file(folder, WEIGHTS)))
    except (RuntimeError, safetensors.SafetensorError) as error:
        raise ModelError(f"{folder / WEIGHTS} is damaged or of another model: {error}") from None
