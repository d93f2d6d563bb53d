"""Paint the parts of a turbine."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.scenes import skins
from csda.synthesis.scenes.backdrops import ground_colour
from csda.synthesis.scenes.canvas import Beam, Canvas
from csda.synthesis.textures import flat, noise, shade, vary


@dataclass(frozen=True)
class Painter:
    """Paints the parts of one turbine, all in one paint. A part that is out of sight is None.

    Attributes:
        real_skins: Surfaces of real blades, used beside generated ones.
    """

    rng: Generator
    canvas: Canvas
    paint: np.ndarray
    real_skins: Sequence[np.ndarray] = ()

    def blade(
        self, beam: Beam | None, *, is_blade: bool, own_colour: bool = False, blur: float = 1
    ) -> None:
        if beam is None:
            return
        rng, shape = self.rng, self.canvas.skin_shape(beam)
        is_real = bool(self.real_skins) and rng.random() < 0.6
        if is_real:
            skin = self._real_skin(shape)
            skin = skin if own_colour else skins.repaint(skin, self._lit() * 0.9)
        else:
            skin = skins.airfoil(rng, shape, self._lit())
        skin = skins.stripe(rng, skin) if rng.random() < 0.16 else skin
        skin = skins.weather(rng, skin) if rng.random() < (0.45 if is_real else 0.75) else skin
        has_tip = beam.right[-1] - beam.left[-1] < 0.05 * beam.width
        if has_tip and rng.random() < 0.5:
            ground = ground_colour(self.canvas.pixels)
            skin = skins.soil_tip(rng, skin, beam.width / beam.length, ground)
        self.canvas.paint(beam, skin, is_blade=is_blade, blur=blur)

    def tower(self, beam: Beam | None, blur: float = 1) -> None:
        if beam is not None:
            rings = int(np.clip(beam.length / beam.width * self.rng.uniform(0.3, 1.4), 2, 30))
            skin = skins.cylinder(self.rng, self.canvas.skin_shape(beam), self._lit(), rings)
            self.canvas.paint(beam, self._worn(skin, 0.3), is_blade=False, blur=blur)

    def footing(self, beam: Beam | None) -> None:
        """The concrete or gravel that a tower stands on."""
        if beam is not None:
            rng, shape = self.rng, self.canvas.skin_shape(beam)
            ground = ground_colour(self.canvas.pixels)
            colour = ground + rng.uniform(0.4, 1) * (vary(rng, (175, 168, 155)) - ground)
            skin = shade(flat(shape, colour), 1 + 0.07 * noise(rng, shape, (4, 4), 4, 0.9))
            self.canvas.paint(beam, skin, is_blade=False, blur=2)

    def casting(self, beam: Beam | None) -> None:
        """A part of the hub, with a dark gap at its end."""
        if beam is not None:
            skin = skins.cylinder(self.rng, self.canvas.skin_shape(beam), self._lit(), rings=1)
            gap = skin[-1 - len(skin) // 10 :]
            gap[:] = gap * self.rng.uniform(0.15, 0.8)
            self.canvas.paint(beam, self._worn(skin, 0.6), is_blade=False)

    def housing(self, beam: Beam | None, light: float = 1) -> None:
        """A nacelle, or one side of it."""
        if beam is not None:
            skin = skins.housing(self.rng, self.canvas.skin_shape(beam), self._lit() * light)
            self.canvas.paint(beam, self._worn(skin, 0.5), is_blade=False)

    def _worn(self, skin: np.ndarray, chance: float) -> np.ndarray:
        """Other parts get real surfaces too, or a real surface would give a blade away."""
        rng = self.rng
        if self.real_skins and rng.random() < 0.35:
            real = cv2.cvtColor(self._real_skin(skin.shape), cv2.COLOR_RGB2GRAY)
            return shade(skin, 0.3 + 0.7 * real / (real.mean() + 1))
        return skins.weather(rng, skin) if rng.random() < chance else skin

    def _real_skin(self, shape: tuple[int, ...]) -> np.ndarray:
        skin = self.real_skins[int(self.rng.integers(len(self.real_skins)))]
        return cv2.resize(cv2.flip(skin, int(self.rng.integers(-1, 2))), shape[1::-1])

    def _lit(self) -> np.ndarray:
        return np.asarray(self.paint * self.rng.uniform(0.75, 1.1))
