"""The second network: a CSDA on DINOv2, too slow for every photo, but better at what a thing is."""

import timm
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from csda.model.settings import Settings
from csda.nn import StackedModel, UNet
from csda.nn.unet import JoiningDecoder, convolutions

ENCODER = "vit_small_patch14_dinov2.lvd142m"
_ENCODER_SIZE = 224
_BLOCKS = (7, 11)
"""Those whose tokens the decoder reads."""
_STEM = (16, 24, 40)
_WIDTHS = (8, 16, 48, 96)


class TransformerUNet(nn.Module):
    """Tokens say what each patch is, and a few plain convolutions where its edges lie."""

    def __init__(self, outputs: int, pretrained: bool) -> None:
        super().__init__()
        self.encoder = timm.create_model(
            ENCODER, pretrained=pretrained, img_size=_ENCODER_SIZE, drop_path_rate=0.1
        )
        for name in ("mean", "std"):
            values = self.encoder.pretrained_cfg[name]
            self.register_buffer(name, torch.tensor(values).view(1, 3, 1, 1))
        self.stem = nn.ModuleList(map(_halving, (3, *_STEM[:-1]), _STEM, strict=True))
        self.bottom = convolutions(len(_BLOCKS) * self.encoder.embed_dim, _WIDTHS[-1], 1, kernel=1)
        self.decoder = JoiningDecoder(_STEM, _WIDTHS, depth=2)
        self.head = nn.Conv2d(_WIDTHS[0], outputs, 1)

    def forward(self, photos: Tensor) -> Tensor:
        levels = [(photos - self.mean) / self.std]
        smaller = interpolate(levels[0], _ENCODER_SIZE, mode="bilinear")
        tokens = self.encoder.forward_intermediates(
            smaller, list(_BLOCKS), norm=True, intermediates_only=True
        )
        for level in self.stem:
            levels.append(level(levels[-1]))
        joined = torch.cat(tokens, 1).contiguous(memory_format=torch.channels_last)
        coarsest = interpolate(self.bottom(joined), levels[-1].shape[2:], mode="bilinear")
        return self.head(self.decoder(coarsest, levels[1:]))


def _halving(inputs: int, outputs: int) -> nn.Sequential:
    first = nn.Conv2d(inputs, outputs, 3, stride=2, padding=1, bias=False)
    return nn.Sequential(first, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def second_network(settings: Settings, pretrained: bool = False) -> StackedModel:
    torch.manual_seed(settings.seed)
    segmentation_net = UNet(settings.dims, 1, settings.segmentation_widths)
    segmentation_net.head.weight.data *= 4  # Or a short run ends before its logits can be sure.
    return StackedModel(TransformerUNet(settings.dims, pretrained), segmentation_net)
