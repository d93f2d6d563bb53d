"""U-Nets. Each maps (N, C, H, W) to logits, for any H and W."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, interpolate, max_pool2d


def _convolutions(inputs: int, outputs: int, count: int, kernel: int = 3) -> nn.Sequential:
    layers: list[nn.Module] = []
    for width in [inputs] + [outputs] * (count - 1):
        convolution = nn.Conv2d(width, outputs, kernel, padding=kernel // 2, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


class _Decoder(nn.Module):
    """Climbs from the coarsest features. `skips` and `widths` run from fine to coarse."""

    def __init__(self, skips: Sequence[int], widths: Sequence[int], convolutions: int) -> None:
        super().__init__()
        self.levels = nn.ModuleList(
            _convolutions(skips[level] + widths[level + 1], widths[level], convolutions)
            for level in reversed(range(len(widths) - 1))
        )

    def forward(self, coarsest: Tensor, skips: Sequence[Tensor]) -> Tensor:
        features = coarsest
        for level, skip in zip(self.levels, reversed(skips), strict=True):
            features = level(torch.cat([interpolate(features, skip.shape[2:]), skip], 1))
        return features


class UNet(nn.Module):
    """The plain U-Net, with batch normalisation. Its output has the input's size.

    Args:
        widths: Channels at each level, from fine to coarse.
    """

    def __init__(
        self, inputs: int, outputs: int, widths: Sequence[int] = (16, 32, 64, 128, 256)
    ) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            _convolutions(*pair, 2) for pair in pairwise([inputs, *widths])
        )
        self.decoder = _Decoder(widths, widths, convolutions=2)
        self.head = nn.Conv2d(widths[0], outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        levels: list[Tensor] = []
        for level in self.encoder:
            levels.append(level(max_pool2d(levels[-1], 2, ceil_mode=True) if levels else x))
        logits: Tensor = self.head(self.decoder(levels[-1], levels[:-1]))
        return logits


class EncoderUNet(nn.Module):
    """A U-Net on a timm encoder, for RGB in [0, 1].

    Its output has the size of the encoder's first features, which is half the input's for most.

    Args:
        widths: Decoder channels for each of the encoder's levels, from fine to coarse.
        pretrained: Download the encoder's weights.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, encoder: str, outputs: int, widths: Sequence[int], pretrained: bool) -> None:
        import timm  # Slow to import, and the losses do not need it.

        super().__init__()
        self.encoder = timm.create_model(encoder, pretrained=pretrained, features_only=True)
        skips = self.encoder.feature_info.channels()  # type: ignore[union-attr, operator]
        if len(skips) != len(widths):
            raise ValueError(f"{encoder} has {len(skips)} levels, so it needs as many widths")
        for name in ("mean", "std"):
            values = self.encoder.pretrained_cfg[name]  # type: ignore[index]
            self.register_buffer(name, torch.tensor(values).view(1, 3, 1, 1))
        self.bottom = _convolutions(skips[-1], widths[-1], 1, kernel=1)
        # Whether a plain surface is blade or sky can only be told from the whole photo.
        self.context = nn.Conv2d(skips[-1], widths[-1], 1)
        self.decoder = _Decoder(skips, widths, convolutions=1)
        self.head = nn.Conv2d(widths[0], outputs, 1)

    def forward(self, photos: Tensor) -> Tensor:
        levels = self.encoder((photos - self.mean) / self.std)
        coarsest = self.bottom(levels[-1]) + self.context(adaptive_avg_pool2d(levels[-1], 1))
        logits: Tensor = self.head(self.decoder(coarsest, levels[:-1]))
        return logits
