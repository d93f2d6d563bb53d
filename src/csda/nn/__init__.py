"""The paper in PyTorch: class statistics, losses and networks. Needs the `train` extra."""

from csda.nn.contiguity import contiguity_loss
from csda.nn.dice import dice_loss
from csda.nn.discriminant import CSDALoss
from csda.nn.encoder_unet import EncoderUNet
from csda.nn.focal import focal_loss
from csda.nn.scatter import ClassStatistics, class_statistics
from csda.nn.stacked import Prediction, StackedModel
from csda.nn.unet import UNet

__all__ = [
    "CSDALoss",
    "ClassStatistics",
    "EncoderUNet",
    "Prediction",
    "StackedModel",
    "UNet",
    "class_statistics",
    "contiguity_loss",
    "dice_loss",
    "focal_loss",
]
