"""The latest samples, kept on the GPU, and batches of fresh views of them."""

import os
import time
from itertools import count
from threading import Thread

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample
from torch.utils.data import DataLoader, Dataset

from csda.threads import usable_cores
from csda.training.samples import Batch, SampleKey, TrainingSamples

_LOAD = 16
"""Samples that a worker hands over at once."""
_LOADS = 2500
"""What the pool holds, which is 20 GB at 320x320."""
_FIRST_LOADS = 200


class _Planes(Dataset):
    def __init__(self, samples: TrainingSamples, epoch: int) -> None:
        self.samples, self.epoch = samples, epoch

    def __getitem__(self, number: int) -> np.ndarray:
        key = SampleKey(self.epoch, number, self.samples.settings.size)
        return np.dstack(list(self.samples.draw(key)))


def _start_worker(_: int) -> None:
    cv2.setNumThreads(1)
    os.nice(10)  # The process that feeds the GPU goes first.


class SamplePool:
    """Workers refill it as fast as they can, so no two runs see the same batches."""

    def __init__(self, samples: TrainingSamples, epoch: int, device: torch.device) -> None:
        side, self.made = samples.settings.size, 0
        self._planes = torch.empty(
            (_LOADS * _LOAD, side, side, 5), dtype=torch.uint8, device=device
        )
        self._filled, self._is_open = torch.zeros((), device=device), True
        loader = DataLoader(
            _Planes(samples, epoch),
            _LOAD,
            sampler=count(),
            num_workers=usable_cores() - 1,
            worker_init_fn=_start_worker,
            pin_memory=device.type == "cuda",
            prefetch_factor=4,
            in_order=False,
        )
        self._refilling = Thread(target=self._refill, args=(iter(loader),), daemon=True)
        self._refilling.start()
        while self.made < _FIRST_LOADS * _LOAD:
            self.check()
            time.sleep(0.1)

    def check(self) -> None:
        if not self._refilling.is_alive():
            raise RuntimeError("The pool gets no more samples.")

    def close(self) -> None:
        self._is_open = False
        self._refilling.join()

    def draw(self, size: int) -> Batch:
        """It waits for no value from the GPU, so a CUDA graph can hold it."""
        chosen = (torch.rand(size, device=self._filled.device) * (self._filled - 1)).long()
        planes = _cropped(self._planes[chosen].permute(0, 3, 1, 2) / 255)
        photos = _recoloured(planes[:, :3]).contiguous(memory_format=torch.channels_last)
        return Batch(photos, planes[:, 3].clamp(0, 1), (planes[:, 4] < 0.01).float())

    def _refill(self, loads) -> None:
        while self._is_open:
            at = self.made % len(self._planes)
            self._planes[at : at + _LOAD].copy_(next(loads), non_blocking=True)
            self.made += _LOAD
            self._filled.fill_(min(self.made, len(self._planes)))


def _cropped(planes: Tensor) -> Tensor:
    """Half are mirrored. Half keep their pixels, since resampling softens a picture."""
    mirrors, crops, spans, places = torch.rand(4, len(planes), 2, device=planes.device)
    spans = 1 - 0.25 * spans * (crops[:, :1] < 0.5)
    offsets = (1 - spans) * (2 * places - 1)
    spans[:, 0] *= 1 - 2 * (mirrors[:, 0] < 0.5)
    matrices = torch.cat([torch.diag_embed(spans), offsets[..., None]], 2)
    grid = affine_grid(matrices, list(planes.shape), align_corners=False)
    return grid_sample(planes, grid, padding_mode="border", align_corners=False)


def _recoloured(photos: Tensor) -> Tensor:
    gamma, gain, saturation, cast = torch.randn(4, len(photos), 3, 1, 1, device=photos.device)
    photos = photos.lerp(photos.mean(1, keepdim=True), 0.15 * saturation[:, :1]).clamp(0, 1)
    photos = photos ** (0.1 * gamma[:, :1]).exp() * (0.06 * gain[:, :1] + 0.015 * cast).exp()
    return photos.clamp(0, 1)
