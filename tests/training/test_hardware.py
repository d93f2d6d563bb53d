import pytest
import torch
from torch import nn

from csda.training.hardware import speed_up_on_cpu


def train_a_step(width, *, quick):
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Conv2d(3, width, 3),
        nn.BatchNorm2d(width),
        nn.ReLU(inplace=True),
        nn.Conv2d(width, width, 5, groups=width),
    ).to(memory_format=torch.channels_last)
    if quick:
        speed_up_on_cpu(model)
    photos = torch.rand(2, 3, 12, 10).contiguous(memory_format=torch.channels_last)
    output = model(photos)
    output.square().mean().backward()
    with torch.no_grad():
        validated = model.eval()(photos)
    gradients = {name: weight.grad for name, weight in model.named_parameters()}
    return output, validated, gradients, model.state_dict()


@pytest.mark.parametrize("width", [1, 4, 16])
def test_the_quick_paths_change_no_output_gradient_or_statistic(width):
    torch.testing.assert_close(train_a_step(width, quick=True), train_a_step(width, quick=False))
