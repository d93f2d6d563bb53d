"""The samples that a network trains and is validated on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from csda.model.settings import Settings
from csda.photos.prepare import prepare
from csda.synthesis.harder_copies import VARIANTS
from csda.synthesis.mixer import Mixer
from csda.synthesis.pasting import cut_skin
from csda.synthesis.planes import Planes
from csda.synthesis.policy import Subject
from csda.synthesis.scenes.scene import generate_scene
from csda.synthesis.views import flip_and_crop
from csda.threads import map_in_threads
from csda.training.store import StoredPhoto

_MOST_SKINS = 500
_MOST_VARIED = 32
"""Validation photos that get harder copies."""


class Batch(NamedTuple):
    """Prepared photos (N, 3, S, S), and each pixel's blade share and weight (N, S, S).

    A single sample has no first axis.
    """

    photos: Tensor
    mask: Tensor
    valid: Tensor

    def iou(self, found: Tensor) -> Tensor:
        """Each photo's blade IoU, for boolean masks (N, S, S)."""
        truth = self.mask > 0.5
        both, either = ((part * self.valid).sum((1, 2)) for part in (found & truth, found | truth))
        return torch.where(either > 0, both / either, 1)


class SampleKey(NamedTuple):
    """All that a training sample depends on, so that a resumed run sees the same samples."""

    epoch: int
    number: int
    size: int


def to_tensors(planes: Planes, settings: Settings) -> Batch:
    photo = prepare(planes.pixels, settings.normalisation)
    valid = (planes.void == 0).astype(np.float32)
    return Batch(*map(torch.from_numpy, (photo, planes.blade / np.float32(255), valid)))


class TrainingSamples(Dataset[Batch]):
    """Views of real photos, mixed with generated scenes that borrow from them."""

    def __init__(
        self, photos: Sequence[StoredPhoto], settings: Settings, renders: Sequence[Path] = ()
    ) -> None:
        self.photos, self.settings = photos, settings
        with_blade = [photo for photo in photos if photo.has_blade]
        donors = spread_over(with_blade, _MOST_SKINS) if settings.generated_share else []
        skins = map_in_threads(lambda photo: cut_skin(photo.load()), donors)
        self.mixer = Mixer(
            settings.synthesis,
            settings.generated_share,
            with_blade=[photo.load for photo in with_blade],
            without_blade=[photo.load for photo in photos if not photo.has_blade],
            skins=[skin for skin in skins if skin is not None],
            renders=renders,
        )

    def __getitem__(self, key: SampleKey) -> Batch:
        return to_tensors(self.draw(key), self.settings)

    def draw(self, key: SampleKey) -> Planes:
        rng = np.random.default_rng([self.settings.seed, key.epoch, key.number])
        if self.settings.augmentation == "full":
            return self.mixer.draw(rng, key.size)
        if rng.random() < self.settings.generated_share:
            return replace(self.mixer, generated_share=1).draw(rng, key.size)
        photo = self.photos[int(rng.integers(len(self.photos)))]
        return flip_and_crop(rng, photo.load(), key.size)


class FixedSamples(Dataset[Batch]):
    """Pictures to score a network on, the same each time."""

    def __init__(self, views: Iterable[Planes], settings: Settings) -> None:
        self.settings = settings
        self.views = [view.resized((settings.size, settings.size)) for view in views]

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, index: int) -> Batch:
        return to_tensors(self.views[index], self.settings)


class ValidationSamples(FixedSamples):
    """The validation photos, then harder copies of some of them and generated whole turbines."""

    def __init__(self, photos: Sequence[StoredPhoto], settings: Settings) -> None:
        varied = spread_over(photos, _MOST_VARIED * settings.hard_validation)
        views = chain((photo.load() for photo in photos), _harder_views(varied, settings.size))
        super().__init__(views, settings)


def _harder_views(photos: Sequence[StoredPhoto], size: int) -> Iterator[Planes]:
    for index, photo in enumerate(photos):
        planes, rng = photo.load(), np.random.default_rng(index)
        copies = (vary(rng, planes.pixels, planes.label()) for vary in VARIANTS.values())
        yield from (Planes.from_label(*copy) for copy in copies if copy)
        yield generated_view(index, size, "turbine")


def generated_view(seed: int, size: int, subject: Subject) -> Planes:
    pixels, mask = generate_scene(seed, (size * 3 // 2, size), subject)
    return Planes.from_label(pixels, mask.astype(np.uint8))


def spread_over(photos: Sequence[StoredPhoto], most: int) -> list[StoredPhoto]:
    """At most `most` photos, evenly spaced."""
    places = np.linspace(0, len(photos) - 1, min(most, len(photos)))
    return [photos[round(place)] for place in places]
