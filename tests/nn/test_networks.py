import re
from pathlib import Path

import pytest
import torch

from csda.nn import EncoderUNet, StackedModel, UNet

SIZES = [(1, 1), (7, 31), (33, 18), (32, 32)]


@pytest.mark.parametrize("size", SIZES)
def test_a_unet_keeps_any_size(size):
    assert UNet(3, 4, (2, 2, 2, 2, 2)).eval()(torch.rand(2, 3, *size)).shape == (2, 4, *size)


@pytest.mark.parametrize("decoder", ["add", "join"])
def test_an_encoder_unet_halves_any_size(decoder):
    net = EncoderUNet("mobilenetv3_small_050", 4, (4, 4, 4, 4, 4), False, decoder).eval()
    for height, width in SIZES:
        expected = (1, 4, (height + 1) // 2, (width + 1) // 2)
        assert net(torch.rand(1, 3, height, width)).shape == expected


def test_the_segmentation_net_sees_y_alone_and_trains_the_colorspace_net():
    torch.manual_seed(0)
    model = StackedModel(UNet(3, 2, (4, 4)), UNet(2, 1, (4, 4))).eval()
    logits, y = model(torch.rand(2, 3, 9, 12))
    assert 0 < y.min() < y.max() < 1
    assert torch.equal(logits, model.segmentation_net(y))
    logits.sum().backward()
    assert all(parameter.grad.any() for parameter in model.parameters())


def test_a_baseline_leaves_one_net_out():
    net, photos = UNet(3, 1, (4,)).eval(), torch.rand(1, 3, 5, 5)
    logits, y = StackedModel(None, net)(photos)
    assert y is None
    assert torch.equal(logits, net(photos))
    logits, y = StackedModel(net, None)(photos)
    assert torch.equal(y, logits.sigmoid())


def test_the_example_in_the_docs_learns_to_separate_the_classes():
    page = (Path(__file__).parents[2] / "docs" / "method.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = {}
    exec(example, names)
    y, mask = names["y"].permute(0, 2, 3, 1), names["masks"]
    assert (y[mask].mean(0) - y[~mask].mean(0) > 0.8).all()
