"""One training sample from real photos, renders and generated scenes, as a policy shares them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.camera import defocus, expose, meter, photograph, photograph_well, relight_blade
from csda.synthesis.hands import add_hand
from csda.synthesis.overlays import borders, overlay
from csda.synthesis.pasting import cut_backdrop, hide_horizon, touch_edge, transplant
from csda.synthesis.planes import Planes
from csda.synthesis.policy import SynthesisPolicy
from csda.synthesis.renders import Render, stage_render
from csda.synthesis.scenes.backdrops import backdrop, sky
from csda.synthesis.scenes.scene import compose, surroundings
from csda.synthesis.surfaces import blemish_blade, mark_blade
from csda.synthesis.unfamiliar import make_unfamiliar
from csda.synthesis.views import random_view

Load = Callable[[], Planes]

_ENOUGH_BACKDROPS = 100
"""With this many photos that have no blade, they give most of the real backdrops."""
_WIDE = 0.15
"""A blade over this share of the frame can hide the horizon."""
_NEAR = 0.5
"""A blade over this share of the frame can be too near for the lens."""


@dataclass(frozen=True)
class Mixer:
    """Makes samples.

    Attributes:
        generated_share: At zero, nothing is pasted or painted onto a real blade either.
        with_blade, without_blade: The real photos.
        skins: Surfaces of real blades.
    """

    policy: SynthesisPolicy
    generated_share: float
    with_blade: Sequence[Load]
    without_blade: Sequence[Load]
    skins: Sequence[np.ndarray]
    renders: Sequence[Path]

    def draw(self, rng: Generator, size: int) -> Planes:
        policy = self.policy
        view = self._scene(rng, size)
        if _could_be_all_blade(view):  # In an inspection it mostly is, so it is drawn once more.
            view = self._scene(rng, size)
        # The more of the frame a blade fills, the more marks, shadows and hands show on it.
        filled = cv2.mean(view.blade)[0] / 255
        if rng.random() < policy.shadowed * (1 + 1.5 * filled):
            view = Planes(relight_blade(rng, view.pixels, view.blade), view.blade, view.void)
        if self.generated_share:
            view = self._spoilt(rng, view, filled)
        if filled > _NEAR and rng.random() < policy.defocused:
            view = Planes(defocus(rng, view.pixels), view.blade, view.void)
        if rng.random() < policy.metered:
            view = Planes(meter(rng, view.pixels), view.blade, view.void)
        view = overlay(rng, view) if rng.random() < policy.overlaid else view
        view = borders(rng, view) if rng.random() < policy.bordered else view
        camera = photograph_well if rng.random() < policy.well_taken else photograph
        return Planes(camera(rng, view.pixels), view.blade, view.void)

    def _scene(self, rng: Generator, size: int) -> Planes:
        if rng.random() >= self.generated_share:
            return self._real(rng, size)
        if self.renders and rng.random() < self.policy.rendered:
            return self._rendered(rng, size)
        return self._drawn(rng, size)

    def _real(self, rng: Generator, size: int) -> Planes:
        """Photos without a blade have a capped share, or a plain blade is taken for sky."""
        natural = len(self.without_blade) / (len(self.with_blade) + len(self.without_blade))
        view = random_view(rng, self._any_photo(rng, min(natural, self.policy.without_blade)), size)
        if self.generated_share and view.blade.any() and rng.random() < self.policy.transplanted:
            return transplant(view, self._backdrop(rng, size))
        return view

    def _rendered(self, rng: Generator, size: int) -> Planes:
        render = Render.load(self.renders[int(rng.integers(len(self.renders)))])
        behind = surroundings(rng, self._backdrop(rng, size), self.skins)
        return stage_render(rng, render, behind)

    def _drawn(self, rng: Generator, size: int) -> Planes:
        subjects = self.policy.subjects
        subject = list(subjects)[rng.choice(len(subjects), p=list(subjects.values()))]
        behind, aspect = self._backdrop(rng, size), rng.uniform(1, 1.8)
        canvas = compose(
            rng, (size, size), subject, aspect=aspect, behind=behind, real_skins=self.skins
        )
        turns = int(rng.integers(1, 4)) if rng.random() < 0.15 else 0
        pixels, blade = (np.rot90(plane, turns).copy() for plane in (canvas.pixels, canvas.blade))
        return Planes(pixels, blade, np.zeros_like(blade))

    def _spoilt(self, rng: Generator, view: Planes, filled: float) -> Planes:
        if filled > _WIDE and rng.random() < self.policy.hidden_horizon:
            view = hide_horizon(rng, view, sky(rng, view.blade.shape))
        if rng.random() < self.policy.touched:
            view = touch_edge(rng, view, self.skins)
        if filled and rng.random() < self.policy.blemished:
            view = blemish_blade(rng, view, self._picture(rng, len(view.blade)))
        if rng.random() < self.policy.damaged * (1 + 2 * filled):
            view = mark_blade(rng, view, self._picture(rng, len(view.blade)))
        return add_hand(rng, view) if rng.random() < self.policy.hands * 6 * filled else view

    def _backdrop(self, rng: Generator, size: int) -> np.ndarray:
        """Before an empty sky, the thing alone must tell whether it is a blade."""
        is_sky = rng.random() < self.policy.skies
        return sky(rng, (size, size)) if is_sky else self._picture(rng, size)

    def _picture(self, rng: Generator, size: int) -> np.ndarray:
        picture = None
        if rng.random() < self.policy.real_backdrops:
            photo = self._any_photo(rng, 0.7 * min(1, len(self.without_blade) / _ENOUGH_BACKDROPS))
            if photo.blade.any() or photo.void.any():
                picture = cut_backdrop(rng, photo, size)
            else:
                picture = random_view(rng, photo, size).pixels
        picture = backdrop(rng, (size, size)) if picture is None else picture
        if rng.random() < self.policy.unfamiliar_backdrops:
            return make_unfamiliar(rng, picture)
        # As if of another landscape.
        return expose(rng, picture) if rng.random() < 0.25 else picture

    def _any_photo(self, rng: Generator, share_without_blade: float) -> Planes:
        is_empty = rng.random() < share_without_blade or not self.with_blade
        photos = self.without_blade if is_empty else self.with_blade
        return photos[int(rng.integers(len(photos)))]()


def _could_be_all_blade(view: Planes) -> bool:
    """Whether a picture without a blade is as plain and grey as one: overcast, fog or a wall."""
    if view.blade.any():
        return False
    small = cv2.resize(view.pixels, (48, 48), interpolation=cv2.INTER_AREA)
    detail = cv2.absdiff(small, cv2.blur(small, (3, 3))).mean()
    return bool(detail < 1 and np.ptp(small, axis=2).mean() < 25)
