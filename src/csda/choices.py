"""The values of options. It imports nothing slow, so that the command line starts quickly."""

from typing import Literal

Preset = Literal["default", "paper"]
MethodName = Literal["csda", "focal", "two-unet", "dda", "lda", "bu-net"]
Loss = Literal["delta", "log", "product"]
Device = Literal["auto", "cpu", "cuda"]
Edges = Literal["fast", "fine"]
SaveKind = Literal[
    "overlay", "cutout", "probability", "colorspace", "coco", "labelme", "cvat", "yolo", "tiles"
]
Fault = Literal["blurred", "dark", "burnt", "cut-off"]
ReviewFormat = Literal["labelme", "cvat"]
EarlyStep = Literal["more-looks", "second-opinion", "snap-edges"]
"""The steps that neither zoom in nor tidy up."""
ChosenStep = Literal[EarlyStep, "second-look", "drop-specks"]
"""The steps that settings may list. The others come with a method."""
Step = Literal[ChosenStep, "fill-holes", "forest"]
SplitChoice = Literal["train", "val", "test", "all"]
Unlabelled = Literal["error", "background", "skip"]
MaskEncoding = Literal["auto", "classes", "bright", "dark", "alpha"]

TILE_SIZE = 1024
