"""Train the click network, on one thread. The same command continues a stopped run.

python -m recipes.clicks.train DATA MODEL RENDERS WORK

DATA holds the folders that recipes/bundled_data.py names, and RENDERS is what recipes/rendering
made. MODEL lends its encoder, and its mistakes to practise on; for the file that ships, it is the
bundled model of version 0.4.2. WORK/clicks.onnx then goes to src/csda/corrections/clicks/.

The run that made that file was stopped and continued twice, each time with fewer --steps, so a
straight run gives similar weights and not the same.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils import clip_grad_norm_

from csda.corrections.clicks.prompts import SIZE
from csda.model.folder import read_config
from csda.model.settings import Settings
from csda.nn import StackedModel
from csda.training.hardware import precision, speed_up_on_cpu
from csda.training.networks import build_model, load_weights
from csda.training.optimiser import MuonAdamW
from csda.training.samples import SampleKey, TrainingSamples
from recipes.bundled_data import gather, samples_of
from recipes.clicks.episodes import Episode
from recipes.clicks.export import export
from recipes.clicks.network import ClickNetwork, Encoder, Head

BATCH, POOL = 16, 256
RATE = 0.004
SWAPPED = 0.05
"""The share of samples whose background is called blade, so that clicks overrule the looks."""


def reduced() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=precision(False) == "bf16-mixed")


def episodes(
    samples: TrainingSamples, model: StackedModel, encoder: Encoder, seed: int
) -> Iterator[Episode]:
    rng, cells = np.random.default_rng(seed + 1), (SIZE // 2, SIZE // 2)
    for epoch in count(seed):
        views = [samples.draw(SampleKey(epoch, number, SIZE)) for number in range(BATCH // 2)]
        photos = torch.from_numpy(np.stack([view.pixels for view in views])).permute(0, 3, 1, 2)
        with torch.no_grad(), reduced():
            features, logits = encoder(photos / 255), model(photos / 255).logits[:, 0].numpy()
        for number, view in enumerate(views):
            _, blade, void = (plane / np.float32(255) for plane in view.resized(cells))
            is_swapped = rng.random() < SWAPPED and blade.any()
            truth = 1 - blade if is_swapped else blade
            own = tuple(level[number].permute(1, 2, 0).contiguous() for level in features)
            yield Episode(view.pixels, own, truth, 1 - void, logits[number] * (1 - 2 * is_swapped))


def loss_of(logits: Tensor, batch: list[Episode]) -> Tensor:
    """Cross-entropy and soft IoU, with more weight on the wrong piece that was clicked."""
    planes = []
    for one in batch:
        clicked = one.clicks[-1].piece((one.mask > 0.5) != (one.truth > 0.5))
        planes.append((one.truth, one.valid, clicked * one.valid))
    truth, valid, clicked = torch.from_numpy(np.array(planes)).unbind(1)
    entropy = binary_cross_entropy_with_logits(logits, truth, reduction="none")
    blade = logits.sigmoid()
    wrong, either = (
        (part * valid).sum((1, 2)) for part in ((blade - truth).abs(), blade.maximum(truth))
    )
    on_clicked = (entropy * clicked).sum((1, 2)) / (clicked.sum((1, 2)) + 30)
    return 2 * (entropy * valid).mean() + (wrong / (either + 150)).mean() + 0.15 * on_clicked.mean()


def train(head: Head, source: Iterator[Episode], done: int, steps: int, checkpoint: Path) -> None:
    groups = [
        {"params": [p for p in head.parameters() if (p.ndim > 1 and min(p.shape[:2]) >= 8) == full]}
        | {"muon": full, "weight_decay": 0.02 * full}
        for full in (True, False)
    ]
    optimiser, rng = MuonAdamW(groups), np.random.default_rng(done)
    pool, losses = [next(source) for _ in range(POOL)], []
    for step in range(done + 1, steps + 1):
        for group in optimiser.param_groups:
            group["lr"] = RATE * min((step - done) / 50, 1, 2 * (1.005 - step / steps))
        batch, prompts = [], []
        for place in rng.choice(POOL, BATCH, replace=False):
            while (drawn := pool[place].next_prompts(rng)) is None:
                pool[place] = next(source)
            batch.append(pool[place])
            prompts.append(drawn)
        features = [
            torch.stack(level).permute(0, 3, 1, 2)
            for level in zip(*(episode.features for episode in batch), strict=True)
        ]
        told = torch.from_numpy(np.stack(prompts)).contiguous(memory_format=torch.channels_last)
        with reduced():
            logits = head(features, told)[:, 0]
        loss = loss_of(logits, batch)
        optimiser.zero_grad()
        loss.backward()
        clip_grad_norm_(head.parameters(), 2)
        optimiser.step()
        for episode, answer in zip(batch, logits.detach().numpy(), strict=True):
            episode.follow(answer)
        losses.append(loss.item())
        if step % 250 == 0 or step == steps:
            print(f"step {step}: loss {np.mean(losses[-250:]):.3f}, {time.process_time():.0f} s")
            torch.save({"step": step, "head": head.state_dict()}, checkpoint)


def blade_model(folder: Path) -> StackedModel:
    model = build_model(read_config(folder).settings, download=False)
    load_weights(model, folder)
    return model.eval().requires_grad_(False).to(memory_format=torch.channels_last)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "model", "renders", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=5400)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    model = blade_model(args.model)
    network = ClickNetwork(Encoder(model.colorspace_net), Head())
    network.to(memory_format=torch.channels_last)
    speed_up_on_cpu(network.head)
    data = gather(args.data, args.work / "data")
    settings = Settings(generated_share=0.68, size=SIZE)
    samples, _ = samples_of(data, args.renders, settings, args.work / "photos")
    checkpoint, done = args.work / "checkpoint.pt", 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        done = state["step"]
        network.head.load_state_dict(state["head"])
    train(
        network.head, episodes(samples, model, network.encoder, done), done, args.steps, checkpoint
    )
    (args.work / "clicks.onnx").write_bytes(export(network))
