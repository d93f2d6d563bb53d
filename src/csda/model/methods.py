"""The table of methods: which networks, losses and post-processing each one uses."""

from dataclasses import dataclass
from typing import Literal

from csda.choices import MethodName, Step


@dataclass(frozen=True)
class Method:
    """A method without a segmentation net has one channel, and a threshold tuned on validation."""

    colorspace_net: Literal["unet", "linear"] | None
    segmentation_net: bool
    discriminant_loss: bool = False
    contiguity_loss: bool = False
    postprocessing: tuple[Step, ...] = ()


METHODS: dict[MethodName, Method] = {
    "csda": Method("unet", segmentation_net=True, discriminant_loss=True),
    "focal": Method(None, segmentation_net=True),
    "two-unet": Method("unet", segmentation_net=True),
    "dda": Method("unet", segmentation_net=False, discriminant_loss=True),
    "lda": Method("linear", segmentation_net=False),
    "bu-net": Method(
        None,
        segmentation_net=True,
        contiguity_loss=True,
        postprocessing=("fill-holes", "forest", "fill-holes"),
    ),
}
