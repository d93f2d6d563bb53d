"""The samples that a network trains and is validated on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import Dataset

from csda.model.settings import Settings
from csda.photos.prepare import prepare
from csda.synthesis.camera import expose, photograph, relight_blade
from csda.synthesis.harder_copies import VARIANTS
from csda.synthesis.overlays import borders, overlay
from csda.synthesis.pasting import cut_backdrop, cut_skin, touch_edge, transplant
from csda.synthesis.planes import Planes
from csda.synthesis.scenes.backdrops import backdrop
from csda.synthesis.scenes.scene import Subject, compose, generate_scene
from csda.synthesis.surfaces import mark_blade
from csda.synthesis.unfamiliar import make_unfamiliar
from csda.synthesis.views import flip_and_crop, random_view
from csda.threads import map_in_threads
from csda.training.store import StoredPhoto

_SUBJECTS: dict[Subject, float] = {"blade": 0.38, "surface": 0.17, "turbine": 0.31, "nothing": 0.14}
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

    def __init__(self, photos: Sequence[StoredPhoto], settings: Settings) -> None:
        self.photos, self.settings = photos, settings
        donors = spread_over(photos, _MOST_SKINS) if settings.generated_share else []
        skins = map_in_threads(lambda photo: cut_skin(photo.load()), donors)
        self.skins = [skin for skin in skins if skin is not None]

    def __getitem__(self, key: SampleKey) -> Batch:
        return to_tensors(self.draw(key), self.settings)

    def draw(self, key: SampleKey) -> Planes:
        rng = np.random.default_rng([self.settings.seed, key.epoch, key.number])
        if rng.random() < self.settings.generated_share:
            view = self._generate(rng, key.size)
        elif self.settings.augmentation == "flip-crop":
            return flip_and_crop(rng, self._any_photo(rng), key.size)
        else:
            view = random_view(rng, self._any_photo(rng), key.size)
            if self.settings.generated_share and rng.random() < 0.2:
                view = transplant(view, self._backdrop(rng, key.size))
            if rng.random() < 0.15:
                view = Planes(relight_blade(rng, view.pixels, view.blade), view.blade, view.void)
        if self.settings.generated_share and rng.random() < 0.2:
            view = touch_edge(rng, view, self.skins)
        # A wide blade shows more marks. Most must stay clean, or a plain one is taken for sky.
        if self.settings.generated_share and rng.random() < 0.15 + view.blade.mean() / 1200:
            view = mark_blade(rng, view, self._backdrop(rng, key.size))
        view = overlay(rng, view) if rng.random() < 0.12 else view
        view = borders(rng, view) if rng.random() < 0.08 else view
        return Planes(photograph(rng, view.pixels), view.blade, view.void)

    def _any_photo(self, rng: Generator) -> Planes:
        return self.photos[int(rng.integers(len(self.photos)))].load()

    def _backdrop(self, rng: Generator, size: int) -> np.ndarray:
        real = cut_backdrop(rng, self._any_photo(rng), size) if rng.random() < 0.62 else None
        picture = backdrop(rng, (size, size)) if real is None else real
        if rng.random() < 0.25:
            return make_unfamiliar(rng, picture)
        # As if of another landscape.
        return expose(rng, picture) if rng.random() < 0.2 else picture

    def _generate(self, rng: Generator, size: int) -> Planes:
        subject = list(_SUBJECTS)[rng.choice(len(_SUBJECTS), p=list(_SUBJECTS.values()))]
        behind, aspect = self._backdrop(rng, size), rng.uniform(1, 1.8)
        canvas = compose(
            rng, (size, size), subject, aspect=aspect, behind=behind, real_skins=self.skins
        )
        turns = int(rng.integers(1, 4)) if rng.random() < 0.15 else 0
        pixels, blade = (np.rot90(plane, turns).copy() for plane in (canvas.pixels, canvas.blade))
        return Planes(pixels, blade, np.zeros_like(blade))


class ValidationSamples(Dataset[Batch]):
    """The validation photos, then harder copies of some of them and generated whole turbines."""

    def __init__(self, photos: Sequence[StoredPhoto], settings: Settings) -> None:
        self.settings = settings
        size = settings.size, settings.size
        self.views = [photo.load().resized(size) for photo in photos]
        for index, photo in enumerate(spread_over(photos, _MOST_VARIED * settings.hard_validation)):
            planes, rng = photo.load(), np.random.default_rng(index)
            copies = [vary(rng, planes.pixels, planes.label()) for vary in VARIANTS.values()]
            pixels, mask = generate_scene(index, (settings.size * 3 // 2, settings.size), "turbine")
            copies.append((pixels, mask.astype(np.uint8)))
            self.views += [Planes.from_label(*copy).resized(size) for copy in copies if copy]

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, index: int) -> Batch:
        return to_tensors(self.views[index], self.settings)


def spread_over(photos: Sequence[StoredPhoto], most: int) -> list[StoredPhoto]:
    """At most `most` photos, evenly spaced."""
    places = np.linspace(0, len(photos) - 1, min(most, len(photos)))
    return [photos[round(place)] for place in places]
