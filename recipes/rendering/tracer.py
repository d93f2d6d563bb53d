"""Trace a turbine's rays with Mitsuba, and light what they hit with a sun, a sky and the ground."""

import math
from typing import NamedTuple

import cv2
import drjit as dr
import mitsuba as mi
import numpy as np
from numpy.random import Generator

from csda.synthesis.textures import log_uniform
from rendering.cameras import Camera
from rendering.shapes import Part

mi.set_variant("llvm_ad_rgb")

_RAYS = ((0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875))
"""Where rays cross a pixel."""


class Passes(NamedTuple):
    """Planes (S, S), each a mean over a pixel's rays, where a ray that misses counts as zero.

    Attributes:
        sun, highlight: The sun's light on the surface, and its mirror image in the paint.
        upward: How much of the sky, and not the ground, the surface faces.
        unshaded: How much of that no other part hides.
        grazing: How much of the sky or the ground the paint mirrors.
    """

    cover: np.ndarray
    blade: np.ndarray
    red: np.ndarray
    green: np.ndarray
    blue: np.ndarray
    sun: np.ndarray
    highlight: np.ndarray
    upward: np.ndarray
    unshaded: np.ndarray
    grazing: np.ndarray


class Tracer:
    """All parts are one mesh with one texture, so that every turbine reuses the compiled kernel."""

    def __init__(self, parts: list[Part], skins: dict[str, np.ndarray]) -> None:
        atlas = np.vstack(list(skins.values()))
        tops = dict(zip(skins, np.cumsum([0, *map(len, skins.values())]), strict=False))
        parts = sorted(parts, key=lambda part: not part.is_blade)
        firsts = np.cumsum([0, *(part.points[..., 0].size for part in parts)])
        faces = [part.triangles() + first for part, first in zip(parts, firsts, strict=False)]
        places = [
            (part.places_on_skin() * (1, len(skins[part.skin]) - 2) + (0, tops[part.skin] + 1))
            / (1, len(atlas))
            for part in parts
        ]
        mesh = mi.Mesh(
            "turbine",
            faces=mi.TensorXu(np.concatenate(faces, None).astype(np.uint32).reshape(-1, 3)),
            positions=_rows([part.points for part in parts]),
            normals=_rows([part.normals() for part in parts]),
            texcoords=_rows(places),
        )
        self._scene = mi.load_dict({"type": "scene", "turbine": mesh})
        self._texture = mi.Texture2f(mi.TensorXf(np.square(atlas / np.float32(255))))
        blade_faces = sum(len(one) for one, part in zip(faces, parts, strict=True) if part.is_blade)
        self._blade_faces = dr.opaque(mi.UInt32, blade_faces)

    def trace(self, rng: Generator, camera: Camera, size: int) -> Passes:
        index = dr.arange(mi.UInt32, size * size * len(_RAYS))
        pixel, offsets = index // len(_RAYS), mi.Point2f(np.transpose(_RAYS))
        place = mi.Point2f(pixel % size, pixel // size)
        place = (place + dr.gather(mi.Point2f, offsets, index % len(_RAYS))) * (2 / size) - 1
        way = _vector(camera.forward) + _vector(camera.right) * place.x
        way = dr.normalize(way + _vector(camera.down) * place.y)
        ray = mi.Ray3f(mi.Point3f(_vector(camera.eye)), way)
        hit = self._scene.ray_intersect(ray, mi.RayFlags.Default, coherent=True)
        is_hit = hit.is_valid()
        normal = dr.mulsign(hit.sh_frame.n, -dr.dot(hit.n, way) * dr.dot(hit.n, hit.sh_frame.n))
        start, chance = hit.p + normal * 0.006, mi.PCG32(dr.width(index), initseq=index)

        def any_square_point() -> mi.Point2f:
            return mi.Point2f(chance.next_float32(), chance.next_float32())

        sun = rng.normal(0, 1, 3) - camera.forward * 0.4
        sun[1] = abs(sun[1]) * 0.8 + 0.1
        sun = _vector(sun / np.linalg.norm(sun))
        haze = dr.opaque(mi.Float, log_uniform(rng, 0.004, 0.02))
        to_sun = dr.normalize(sun + haze * mi.warp.square_to_uniform_sphere(any_square_point()))
        facing = dr.maximum(dr.dot(normal, sun), 0)
        is_lit = is_hit & (facing > 0)
        is_lit &= ~self._scene.ray_test(mi.Ray3f(start, to_sun), coherent=True, active=is_lit)
        to_sky = mi.Frame3f(normal).to_world(
            mi.warp.square_to_cosine_hemisphere(any_square_point())
        )
        is_open = ~self._scene.ray_test(mi.Ray3f(start, to_sky), active=is_hit)
        gloss = dr.opaque(mi.Float, log_uniform(rng, 6, 300))
        highlight = dr.maximum(dr.dot(normal, dr.normalize(sun - way)), 1e-6) ** gloss
        planes = [
            mi.Float(1),
            dr.select(hit.prim_index < self._blade_faces, 1.0, 0.0),
            *self._texture.eval(hit.uv, is_hit),
            dr.select(is_lit, facing, 0),
            dr.select(is_lit, highlight * facing * dr.sqrt(gloss), 0),
            0.5 + 0.5 * normal.y,
            dr.select(is_open, 1.0, 0.0),
            (1 - dr.abs(dr.dot(normal, way))) ** 4,
        ]
        planes = [dr.select(is_hit, plane, 0) for plane in planes]
        dr.eval(planes)
        sums = (dr.block_sum(plane, len(_RAYS)).numpy() for plane in planes)
        return Passes(*(np.nan_to_num(one).reshape(size, size) / len(_RAYS) for one in sums))


def develop(rng: Generator, passes: Passes) -> np.ndarray:
    """8-bit RGB (S, S, 3), under some weather and some exposure. It is black off the turbine."""
    cover = np.maximum(passes.cover, 1e-6)
    red, green, blue, sun, highlight, upward, _, grazing = (one / cover for one in passes[2:])
    # A few rays a pixel leave it noisy, and it changes slowly.
    unshaded = cv2.GaussianBlur(passes.unshaded, (0, 0), 2.5) / cv2.GaussianBlur(cover, (0, 0), 2.5)
    is_clear = rng.random() < 0.65
    blueness, warmth = rng.uniform(0, 0.42 if is_clear else 0.12), log_uniform(rng, 0.02, 0.3)
    sky = np.array([1 - blueness, 1, 1 + 1.3 * blueness], np.float32)
    sunlight = np.array([1 + warmth, 1, 1 - warmth], np.float32)
    sunlight *= log_uniform(rng, *((1.5, 9) if is_clear else (0.1, 1.2)))
    ground = log_uniform(rng, 0.08, 0.7) * rng.normal((1.02, 1, 0.85), 0.08).astype(np.float32)
    ambient = ground + upward[..., None] * (sky - ground)
    light = ambient * (0.35 + 0.65 * unshaded)[..., None] + sun[..., None] * sunlight
    shine = rng.uniform(0, 1)
    radiance = np.dstack([red, green, blue]) * light
    radiance += shine * (0.04 * highlight[..., None] * sunlight + 0.5 * grazing[..., None] * sky)
    brightest = np.percentile(light[::4, ::4, 1][passes.cover[::4, ::4] > 0], 90)
    level = log_uniform(rng, 0.5, 2.2) if rng.random() < 0.85 else log_uniform(rng, 0.07, 0.5)
    radiance *= level / math.sqrt(brightest * max(brightest, sunlight[1] / 3))
    shoulder = radiance / (1 + radiance**3) ** (1 / 3) * rng.uniform(1, 1.15)
    return cv2.convertScaleAbs(np.sqrt(shoulder), alpha=255)


def _rows(arrays: list[np.ndarray]) -> mi.TensorXf:
    values = np.concatenate(arrays, None).astype(np.float32)
    return mi.TensorXf(values.reshape(-1, arrays[0].shape[-1]))


def _vector(values: np.ndarray) -> mi.Vector3f:
    """Opaque, so that its values are not compiled into the kernel."""
    return mi.Vector3f(*(dr.opaque(mi.Float, float(value)) for value in values))
