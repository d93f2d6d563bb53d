"""A U-Net on a pretrained encoder."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, interpolate, scaled_dot_product_attention

from csda.nn.unet import JoiningDecoder, convolutions

_HEAD_WIDTH = 32


class _Attention(nn.Module):
    """Lets places that look alike agree, however far apart: the two ends of one plain blade."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(1, width // _HEAD_WIDTH)
        self.project = nn.Conv2d(width, 3 * self.heads * _HEAD_WIDTH, 1)
        self.merge = nn.Sequential(
            nn.Conv2d(self.heads * _HEAD_WIDTH, width, 1, bias=False), nn.BatchNorm2d(width)
        )
        nn.init.constant_(self.merge[1].weight, 0.1)  # type: ignore[arg-type]

    def forward(self, x: Tensor) -> Tensor:
        count, _, height, width = x.shape
        tokens = self.project(x).permute(0, 2, 3, 1).reshape(count, -1, 3, self.heads, _HEAD_WIDTH)
        mixed = scaled_dot_product_attention(*tokens.permute(2, 0, 3, 1, 4).unbind())
        mixed = mixed.transpose(1, 2).reshape(count, height, width, -1).permute(0, 3, 1, 2)
        output: Tensor = x + self.merge(mixed)
        return output


class _AddingLevel(nn.Module):
    """Narrows the coarser features before it enlarges them, and adds the skip to them.

    That costs a third of a convolution over the two joined.
    """

    def __init__(self, skip: int, coarser: int, width: int, *, attends: bool) -> None:
        super().__init__()
        self.before = (
            nn.Sequential(_Attention(coarser), convolutions(coarser, coarser, 1))
            if attends
            else nn.Identity()
        )
        self.narrow = nn.Conv2d(coarser, width, 1, bias=False)
        self.skip = nn.Sequential(nn.Conv2d(skip, width, 1, bias=False), nn.BatchNorm2d(width))
        self.after = convolutions(width, width, 1)

    def forward(self, coarser: Tensor, skip: Tensor) -> Tensor:
        enlarged = interpolate(self.narrow(self.before(coarser)), skip.shape[2:], mode="bilinear")
        output: Tensor = self.after((self.skip(skip) + enlarged).relu())
        return output


class _AddingDecoder(nn.Module):
    """As `JoiningDecoder`, but it spends its time at the two coarsest levels, where it is cheap."""

    def __init__(self, skips: Sequence[int], widths: Sequence[int]) -> None:
        super().__init__()
        self.levels = nn.ModuleList(
            _AddingLevel(skips[level], widths[level + 1], widths[level], attends=rank < 2)
            for rank, level in enumerate(reversed(range(len(widths) - 1)))
        )

    def forward(self, coarsest: Tensor, skips: Sequence[Tensor]) -> Tensor:
        features = coarsest
        for level, skip in zip(self.levels, reversed(skips), strict=True):
            features = level(features, skip)
        return features


class EncoderUNet(nn.Module):
    """A U-Net on a timm encoder, for RGB in [0, 1].

    Its output has the size of the encoder's first features, which is half the input's for most.

    Args:
        widths: Decoder channels for each of the encoder's levels, from fine to coarse.
        pretrained: Download the encoder's weights.
        decoder: Whether it adds each skip, or joins it on as the plain U-Net does.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        encoder: str,
        outputs: int,
        widths: Sequence[int],
        pretrained: bool,
        decoder: Literal["add", "join"] = "add",
    ) -> None:
        import timm  # Slow to import, and the losses do not need it.

        super().__init__()
        self.encoder = timm.create_model(encoder, pretrained=pretrained, features_only=True)
        skips = self.encoder.feature_info.channels()  # type: ignore[union-attr, operator]
        if len(skips) != len(widths):
            raise ValueError(f"{encoder} has {len(skips)} levels, so it needs as many widths")
        for name in ("mean", "std"):
            values = self.encoder.pretrained_cfg[name]  # type: ignore[index]
            self.register_buffer(name, torch.tensor(values).view(1, 3, 1, 1))
        self.bottom = convolutions(skips[-1], widths[-1], 1, kernel=1)
        # Whether a plain surface is blade or sky can only be told from the whole photo.
        self.context = nn.Conv2d(skips[-1], widths[-1], 1)
        self.decoder = (
            _AddingDecoder(skips, widths) if decoder == "add" else JoiningDecoder(skips, widths, 1)
        )
        self.head = nn.Conv2d(widths[0], outputs, 1)

    def forward(self, photos: Tensor) -> Tensor:
        levels = self.encoder((photos - self.mean) / self.std)
        coarsest = self.bottom(levels[-1]) + self.context(adaptive_avg_pool2d(levels[-1], 1))
        logits: Tensor = self.head(self.decoder(coarsest, levels[:-1]))
        return logits
