"""The click network: a light head on the frozen first stages of a blade model's encoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate, pixel_shuffle, pixel_unshuffle

from csda.corrections.clicks.prompts import LAST_CLICK, PLANES
from csda.nn import EncoderUNet
from csda.nn.unet import convolutions

_STAGES = 5
"""Of MobileNetV3, down to a sixteenth of the photo's side. The rest would treble the file."""


class Encoder(nn.Module):
    """Features at a quarter, an eighth and a sixteenth of the photo's side."""

    widths = (88, 40, 112)

    def __init__(self, source: EncoderUNet) -> None:
        super().__init__()
        encoder = source.encoder
        self.stem = nn.Sequential(encoder.conv_stem, encoder.bn1, encoder.act1)
        self.stages = encoder.blocks[:_STAGES]
        self.mean, self.std = nn.Buffer(source.mean), nn.Buffer(source.std)

    def forward(self, photos: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        levels = [self.stem((photos - self.mean) / self.std)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        _, half, quarter, eighth, _, sixteenth = levels
        return torch.cat([pixel_unshuffle(half, 2), quarter], 1), eighth, sixteenth


class Descent(nn.Module):
    """Halves the features so far, and adds the encoder's of that size."""

    def __init__(self, finer: int, seen: int, width: int, kernel: int = 3) -> None:
        super().__init__()
        self.down = nn.Conv2d(finer, width, kernel, 2, (kernel - 1) // 2, bias=False)
        self.seen = nn.Conv2d(seen, width, 1, bias=False)
        self.finish = nn.Sequential(nn.BatchNorm2d(width), nn.ReLU(inplace=True))
        self.seen.weight.data *= 0.2  # The encoder's features are several times the prompts' size.

    def forward(self, finer: Tensor, seen: Tensor) -> Tensor:
        return self.finish(self.down(finer) + self.seen(seen))


class Likeness(nn.Module):
    """Tells each place how it differs from the clicked place, and what is there."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = nn.Conv2d(width, 32, 1, bias=False)
        self.merge = nn.Conv2d(32, width, 1, bias=False)
        self.broadcast = nn.Conv2d(width, width, 1)

    def forward(self, x: Tensor, click: Tensor) -> Tensor:
        weights = avg_pool2d(click, click.shape[-1] // x.shape[-1]).flatten(2)
        clicked = (weights / weights.sum(2, keepdim=True)) @ x.flatten(2).transpose(1, 2)
        clicked = clicked.reshape(len(x), -1, 1, 1)
        gaps = (self.embed(x) - self.embed(clicked)).abs()
        return x + self.merge(gaps) + self.broadcast(clicked)


class Context(nn.Module):
    """Attention to a coarser grid, which costs a quarter of the full one, then a convolution."""

    def __init__(self, width: int, heads: int = 2) -> None:
        super().__init__()
        self.heads = heads
        self.ask = nn.Conv2d(width, 32 * heads, 1)
        self.offer = nn.Conv2d(width, 64 * heads, 2, 2)
        self.merge = nn.Conv2d(32 * heads, width, 1, bias=False)
        self.mix = convolutions(width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        queries = self._by_head(self.ask(x))
        keys, values = self._by_head(self.offer(x)).chunk(2, 3)
        mixed = (queries @ keys.transpose(2, 3) / 32**0.5).softmax(3) @ values
        x = x + self.merge(
            mixed.transpose(1, 2).reshape(len(x), *x.shape[2:], -1).permute(0, 3, 1, 2)
        )
        return x + self.mix(x)

    def _by_head(self, x: Tensor) -> Tensor:
        count, width = x.shape[:2]
        return (
            x.permute(0, 2, 3, 1)
            .reshape(count, -1, self.heads, width // self.heads)
            .transpose(1, 2)
        )


class Head(nn.Module):
    """A small U-Net from features and prompts to logits at half the photo's side."""

    def __init__(self, widths: tuple[int, int, int] = (32, 48, 96)) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.down = nn.ModuleList(
            map(Descent, (PLANES, fine, middle), Encoder.widths, widths, (2, 3, 3), strict=True)
        )
        self.likeness = nn.ModuleList([Likeness(middle), Likeness(coarse)])
        self.context = nn.Sequential(*(Context(coarse) for _ in range(3)))
        self.narrow = nn.ModuleList([nn.Conv2d(coarse, middle, 1), nn.Conv2d(middle, fine, 1)])
        self.up = nn.ModuleList([convolutions(middle, middle, 2), convolutions(fine, fine, 1)])
        self.out = nn.Conv2d(fine, 4, 1)

    def forward(self, features: Sequence[Tensor], prompts: Tensor) -> Tensor:
        levels = [self.down[0](prompts, features[0])]
        for down, likeness, seen in zip(self.down[1:], self.likeness, features[1:], strict=True):
            levels.append(likeness(down(levels[-1], seen), prompts[:, LAST_CLICK, None]))
        x = self.context(levels.pop())
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(levels.pop() + interpolate(narrow(x), scale_factor=2, mode="bilinear"))
        # Where the head has nothing to say, the mask stays as it is.
        return 2 * pixel_shuffle(self.out(x), 2).float() + 2 * prompts[:, :1]


class ClickNetwork(nn.Module):
    def __init__(self, encoder: Encoder, head: Head) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def forward(self, photo: Tensor, prompts: Tensor) -> Tensor:
        return self.head(self.encoder(photo), prompts)
