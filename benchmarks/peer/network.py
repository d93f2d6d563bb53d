"""The peer: the standard U-Net that an engineer would pick instead of csda."""

from pathlib import Path

import segmentation_models_pytorch as smp
import torch
from safetensors.torch import load_file

SIZE = 256
MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
STD = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)


def unet(weights: Path | None = None, *, imagenet: bool = False) -> torch.nn.Module:
    """A U-Net with a ResNet-34 encoder. Without weights it is random, which times the same."""
    network = smp.Unet("resnet34", encoder_weights=None, classes=1)
    if imagenet:
        import timm

        encoder = timm.create_model("resnet34.a1_in1k", pretrained=True, num_classes=0)
        network.encoder.load_state_dict(encoder.state_dict())
    if weights:
        network.load_state_dict(load_file(weights))
    return network


def normalise(photos: torch.Tensor) -> torch.Tensor:
    """8-bit RGB, channels first, to ImageNet's scale."""
    return (photos / 255 - MEAN) / STD
