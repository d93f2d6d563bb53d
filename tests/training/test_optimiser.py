import pytest
import torch

from csda.model.settings import resolve_settings
from csda.training.networks import build_model
from csda.training.optimiser import build_optimiser, orthogonalise


@pytest.mark.parametrize("shape", [(16, 72), (72, 16)])
def test_orthogonalising_keeps_the_singular_vectors_and_levels_the_values(shape):
    torch.manual_seed(0)
    matrix = torch.randn(shape) * torch.linspace(0.1, 1, shape[1])
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ orthogonalise(matrix).float() @ right.T
    assert torch.allclose(values, torch.eye(16), atol=0.35)


def test_the_paper_preset_steps_exactly_as_adam_does():
    settings = resolve_settings({"preset": "paper", "widths": (8, 8), "segmentation_widths": (8,)})
    models = [build_model(settings, download=False) for _ in range(2)]
    ours = build_optimiser(models[0], settings)
    for group in ours.param_groups:
        group["lr"] = group["initial_lr"]
    photos = torch.rand(2, 3, 8, 8)
    for model, optimiser in zip(
        models, [ours, torch.optim.Adam(models[1].parameters(), 1e-4)], strict=True
    ):
        model(photos).logits.square().mean().backward()
        optimiser.step()
    torch.testing.assert_close(*(model.state_dict() for model in models), rtol=0, atol=0)
