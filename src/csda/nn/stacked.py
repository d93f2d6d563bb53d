"""Photo to colorspace to blade."""

from typing import NamedTuple

from torch import Tensor, nn


class Prediction(NamedTuple):
    """Blade logits (N, 1, h, w), and Y (N, d, h, w) in [0, 1] where the model has a colorspace."""

    logits: Tensor
    colorspace: Tensor | None


class StackedModel(nn.Module):
    """The paper's model: the segmentation net sees Y and nothing else.

    The baselines leave one net out. Alone, the segmentation net sees the photo, and the colorspace
    net's one channel is the blade's probability.
    """

    def __init__(
        self, colorspace_net: nn.Module | None, segmentation_net: nn.Module | None
    ) -> None:
        super().__init__()
        self.colorspace_net, self.segmentation_net = colorspace_net, segmentation_net

    def forward(self, photos: Tensor) -> Prediction:
        logits, y = photos, None
        if self.colorspace_net is not None:
            logits = self.colorspace_net(photos).float()
            y = logits.sigmoid()
        if self.segmentation_net is not None:
            logits = self.segmentation_net(photos if y is None else y).float()
        return Prediction(logits, y)
