"""The plain U-Net. It maps (N, C, H, W) to logits, for any H and W."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d


def convolutions(inputs: int, outputs: int, count: int, kernel: int = 3) -> nn.Sequential:
    layers: list[nn.Module] = []
    for width in [inputs] + [outputs] * (count - 1):
        convolution = nn.Conv2d(width, outputs, kernel, padding=kernel // 2, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


class JoiningDecoder(nn.Module):
    """Climbs from the coarsest features. `skips` and `widths` run from fine to coarse."""

    def __init__(self, skips: Sequence[int], widths: Sequence[int], depth: int) -> None:
        super().__init__()
        self.levels = nn.ModuleList(
            convolutions(skips[level] + widths[level + 1], widths[level], depth)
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
        self.encoder = nn.ModuleList(convolutions(*pair, 2) for pair in pairwise([inputs, *widths]))
        self.decoder = JoiningDecoder(widths, widths, depth=2)
        self.head = nn.Conv2d(widths[0], outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        levels: list[Tensor] = []
        for level in self.encoder:
            levels.append(level(max_pool2d(levels[-1], 2, ceil_mode=True) if levels else x))
        logits: Tensor = self.head(self.decoder(levels[-1], levels[:-1]))
        return logits
