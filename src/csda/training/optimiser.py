"""AdamW, or Muon for the full convolutions and AdamW for the rest."""

from collections import defaultdict

import torch
from torch import Tensor

from csda.model.settings import Settings
from csda.nn import EncoderUNet, StackedModel
from csda.training.hardware import precision

_MOMENTUM = 0.9
_ADAM_RMS = 0.2
"""The usual size of an AdamW step. Muon's are scaled to it, so that both take the same rates."""
_QUINTIC = (3.4445, -4.7750, 2.0315)
"""Muon's published coefficients, which push singular values towards 1 in few iterations."""


class MuonAdamW(torch.optim.AdamW):
    """Groups marked `muon` step along their orthogonalised momentum (Jordan et al., 2024).

    PyTorch's and timm's Muon always compute in bf16. On a CPU without it, a step of timm's takes
    twelve times as long as this one's, and longer than the network's own.
    """

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"] if group["muon"] else ():
                self._muon_step(parameter, group["lr"], group["weight_decay"])
        super().step()

    def _muon_step(self, parameter: Tensor, rate: float, decay: float) -> None:
        gradient, parameter.grad = parameter.grad, None  # AdamW passes over it then.
        if gradient is None:
            return
        state = self.state[parameter]
        if not state:
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(parameter))
        state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
        direction = orthogonalise(gradient.lerp(state["momentum"], _MOMENTUM).flatten(1))
        size = rate * _ADAM_RMS * max(direction.shape) ** 0.5
        parameter.mul_(1 - rate * decay).sub_(direction.reshape(parameter.shape), alpha=size)


def orthogonalise(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1, by Newton-Schulz iterations."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-12)
    x = x.bfloat16() if precision(x.is_cuda) == "bf16-mixed" else x
    for _ in range(5):
        gram = x @ x.T
        polynomial = torch.addmm(gram, gram, gram, beta=_QUINTIC[1], alpha=_QUINTIC[2])
        x = torch.addmm(x, polynomial, x, beta=_QUINTIC[0])
    return x


def build_optimiser(model: StackedModel, settings: Settings) -> torch.optim.Optimizer:
    """Each group's `initial_lr` is the rate that the schedule scales."""
    encoders = [net.encoder for net in model.children() if isinstance(net, EncoderUNet)]
    pretrained = {weight for net in encoders if settings.pretrained for weight in net.parameters()}
    groups = defaultdict(list)
    for parameter in model.parameters():
        rate = settings.encoder_learning_rate if parameter in pretrained else settings.learning_rate
        # Depthwise filters, and the first and last layers, are too thin to orthogonalise.
        is_full = parameter.ndim > 1 and min(parameter.shape[:2]) >= 8
        decay = settings.weight_decay if parameter.ndim > 1 else 0.0
        groups[rate, decay, is_full and settings.optimiser == "muon"].append(parameter)
    return MuonAdamW(
        [
            {"params": parameters, "initial_lr": rate, "weight_decay": decay, "muon": muon}
            for (rate, decay, muon), parameters in groups.items()
        ]
    )
