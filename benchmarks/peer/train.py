"""Train the peer on the train split of each DATA, for 90 minutes or until validation stalls.

    python benchmarks/peer/train.py DATA... -o peer

Of several classes, blade is 1. A photo without a label has no blade. The same command continues a
stopped run.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import segmentation_models_pytorch as smp
import torch
from network import SIZE, normalise, unet
from PIL import Image
from safetensors.torch import save_file
from torchvision import tv_tensors
from torchvision.transforms import v2

from csda.datasets.load import load_dataset
from csda.datasets.options import DataOptions
from csda.labels.classes import BLADE, VOID

BATCH, STEPS_AN_EPOCH = 8, 100
HALVE_AFTER, STOP_AFTER = 4, 12  # epochs without a better validation score

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

Pair = tuple[tv_tensors.Image, tv_tensors.Mask]

augment = v2.Compose(
    [
        v2.RandomHorizontalFlip(),
        v2.RandomApply([v2.RandomRotation(180, v2.InterpolationMode.BILINEAR)], 0.7),
        v2.RandomResizedCrop(SIZE, scale=(0.25, 1.0)),
        v2.ColorJitter(0.4, 0.4, 0.4, 0.05),
    ]
)


def read_split(data: list[Path], split: str, size: int) -> list[Pair]:
    pairs = []
    for path in data:
        for example in load_dataset(
            path, DataOptions(foreground="1", unlabelled="background")
        ).examples:
            if example.split == split:
                photo = Image.open(example.photo).convert("RGB").resize((size, size))
                label = Image.fromarray(example.read_label())
                label = label.resize((size, size), Image.Resampling.NEAREST)
                pairs.append((tv_tensors.Image(photo), tv_tensors.Mask(label)))
    return pairs


def logits_of(network: torch.nn.Module, photos: torch.Tensor) -> torch.Tensor:
    has_bf16 = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(DEVICE, torch.bfloat16, enabled=has_bf16):
        return network(normalise(photos).to(DEVICE, memory_format=torch.channels_last)).float()


@torch.no_grad()
def mean_iou(network: torch.nn.Module, pairs: list[Pair]) -> float:
    network.eval()
    found = [(logits_of(network, photo[None])[0].cpu() > 0, mask == BLADE) for photo, mask in pairs]
    return float(np.mean([(a & b).sum() / (a | b).sum() for a, b in found]))


def train_epoch(
    network: torch.nn.Module, optimiser: torch.optim.Optimizer, pairs: list[Pair]
) -> None:
    network.train()
    dice = smp.losses.DiceLoss("binary", ignore_index=VOID)
    entropy = smp.losses.SoftBCEWithLogitsLoss(ignore_index=VOID)
    for _ in range(STEPS_AN_EPOCH):
        batch = [augment(*pairs[index]) for index in torch.randint(len(pairs), (BATCH,))]
        photos, masks = (torch.stack(part) for part in zip(*batch, strict=True))
        logits, truth = logits_of(network, photos), masks.to(DEVICE).float()
        loss = dice(logits, truth) + entropy(logits, truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("-o", "--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=90)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    train, val = read_split(args.data, "train", 384), read_split(args.data, "val", SIZE)

    torch.manual_seed(0)
    network = unet(imagenet=True).to(DEVICE, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), 5e-4, fused=True)
    state = {"epoch": 0, "minutes": 0.0, "best": 0.0, "stalled": 0}
    checkpoint = args.out / "checkpoint.pt"
    if checkpoint.exists():
        weights, moments, state = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    while state["minutes"] < args.minutes and state["stalled"] < STOP_AFTER:
        start = time.monotonic()
        state["epoch"] += 1
        torch.manual_seed(state["epoch"])
        train_epoch(network, optimiser, train)
        score = mean_iou(network, val)
        state["stalled"] += 1
        if score > state["best"]:
            state.update(best=score, stalled=0)
            weights = {name: value.contiguous() for name, value in network.state_dict().items()}
            save_file(weights, args.out / "peer.safetensors")
        elif state["stalled"] % HALVE_AFTER == 0:
            optimiser.param_groups[0]["lr"] /= 2
        state["minutes"] += (time.monotonic() - start) / 60
        torch.save((network.state_dict(), optimiser.state_dict(), state), args.out / "next.pt")
        (args.out / "next.pt").replace(checkpoint)
        print(
            f"epoch {state['epoch']}  {state['minutes']:.1f} min  val IoU {score:.4f}", flush=True
        )


if __name__ == "__main__":
    main()
