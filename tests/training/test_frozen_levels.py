import torch

from csda.model.settings import resolve_settings
from csda.training.networks import build_model, freeze_encoder
from csda.training.optimiser import build_optimiser


def test_a_step_leaves_the_frozen_levels_as_they_were_and_changes_the_later_ones():
    settings = resolve_settings({"pretrained": False, "frozen_levels": 2})
    models = [build_model(settings, download=False) for _ in range(2)]
    freeze_encoder(models[0], settings)
    optimiser, photos = build_optimiser(models[0], settings), torch.rand(2, 3, 64, 64)
    models[0](photos).logits.square().mean().backward()
    optimiser.step()
    after, before = (model.eval().colorspace_net.encoder(photos) for model in models)
    assert list(map(torch.equal, after, before, strict=True)) == [True, True, False, False, False]
