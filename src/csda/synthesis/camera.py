"""Light and lens: shadows, glare, haze, exposure, blur and noise."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.textures import blend, log_uniform, noise, shade, vary


def relight_blade(rng: Generator, pixels: np.ndarray, blade: np.ndarray) -> np.ndarray:
    """Cast a shadow on the blade alone: a band, one whole side, or the shape of a person."""
    height, width = blade.shape
    x, y = np.linspace(0, 1, width, dtype=np.float32), np.linspace(0, 1, height, dtype=np.float32)
    angle = rng.uniform(0, math.tau)
    across = (x - rng.random()) * math.cos(angle) + (y[:, None] - rng.random()) * math.sin(angle)
    if rng.random() < 0.5:
        across = log_uniform(rng, 0.03, 0.3) - np.abs(across)
    if blade.mean() > 100 and rng.random() < 0.5:
        across += log_uniform(rng, 0.03, 0.15) * noise(rng, blade.shape, (4, 4), 2, 0.3)
    shadow = (across * log_uniform(rng, 8, 200) + 0.5).clip(0, 1) * blade * np.float32(1 / 255)
    gain = rng.uniform(0.2, 0.75) * np.array([0.92, 1, rng.uniform(1, 1.25)])
    return blend(pixels, cv2.transform(pixels, np.diag(gain)), shadow)


def add_glare(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """The veil of a sun in or near the frame."""
    x, y = (
        np.linspace(0, 1, side, dtype=np.float32) - rng.random() for side in pixels.shape[1::-1]
    )
    reach = log_uniform(rng, 0.1, 0.6)
    glow = np.exp(-((x / reach) ** 2)) * np.exp(-((y[:, None] / reach) ** 2))
    return blend(pixels, np.array([255, 252, 245]), glow * rng.uniform(0.3, 0.9))


def defocus(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """A blade that is too near for the lens. Otherwise only backdrops would be this soft."""
    return cv2.GaussianBlur(pixels, (0, 0), log_uniform(rng, 1, 3.5))


def meter(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Brighten a dark scene, as a camera's light meter would."""
    gain = rng.uniform(70, 130) / (np.mean(cv2.mean(pixels)[:3]) + 1)
    return cv2.convertScaleAbs(pixels, alpha=float(np.clip(gain, 1, 2.5)))


def expose(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Change exposure, white balance, contrast, saturation and haze, as another camera would."""
    saturation = rng.uniform(0.5, 1.6) if rng.random() < 0.93 else 0
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    twist = rng.normal(0, 0.06, (3, 3))
    pixels = cv2.transform(pixels, mixing + twist - twist.mean(1, keepdims=True))
    gain = log_uniform(rng, 0.75, 1.3) if rng.random() < 0.8 else log_uniform(rng, 0.3, 1.7)
    levels = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.65, 1.7)
    # White balance errs between blue and amber far more than towards green or pink.
    cast = rng.normal(1, 0.015, 3) + rng.normal(0, 0.035) * np.array([1, 0, -1])
    levels = 255 * levels * gain * cast
    if rng.random() < 0.2:
        levels += rng.uniform(0.1, 0.65) * (vary(rng, (200, 205, 212)) - levels)
    return cv2.LUT(pixels, levels.clip(0, 255).round().astype(np.uint8)[None])


def bleed_colour(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Video and JPEG keep colour less sharp than brightness, so it runs past a blade's edge."""
    planes = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)
    blurred = cv2.blur(planes, (int(rng.choice([3, 3, 5, 7])),) * 2)
    blurred[..., 0] = planes[..., 0]
    return cv2.cvtColor(blurred, cv2.COLOR_YCrCb2RGB)


def photograph_well(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """As a good camera's large photo looks once it is shrunk: sharp, vivid and free of noise."""
    saturation = rng.uniform(0.9, 1.5)
    pixels = cv2.transform(pixels, saturation * np.eye(3) + (1 - saturation) / 3)
    darkest, brightest = np.percentile(pixels[::8, ::8], (1, 99))
    black = min(darkest, 70) * rng.uniform(0, 0.7)
    white = max(brightest, 170) * rng.uniform(0.85, 1.3)
    levels = ((np.arange(256) - black) / (white - black)).clip(0, 1) ** log_uniform(rng, 0.85, 1.4)
    pixels = cv2.LUT(pixels, (255 * levels).round().astype(np.uint8))
    return _sharpen(pixels, rng.uniform(0, 0.7))


def _sharpen(pixels: np.ndarray, amount: float) -> np.ndarray:
    return cv2.addWeighted(pixels, 1 + amount, cv2.blur(pixels, (3, 3)), -amount, 0)


def photograph(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Everything between the scene and the file."""
    if rng.random() < 0.08:
        pixels = add_glare(rng, pixels)
    if rng.random() < 0.25:
        pixels = shade(pixels, 1 + 0.12 * noise(rng, pixels.shape, (2, 2)))
    pixels = expose(rng, pixels)
    if rng.random() < 0.3:
        pixels = bleed_colour(rng, pixels)
    lens = rng.random()
    if lens < 0.25:
        across, down = rng.uniform(0.3, 1.2, 2) * (2.2 if lens < 0.03 else 1)
        pixels = cv2.GaussianBlur(pixels, (0, 0), across, None, down)
    elif lens < 0.4:
        pixels = _sharpen(pixels, rng.uniform(0.3, 1.2))
    if rng.random() < 0.5:
        grain = rng.integers(0, 256, pixels.shape, np.uint8)
        amount = log_uniform(rng, 0.008, 0.08)
        pixels = cv2.addWeighted(pixels, 1, grain, amount, -127.5 * amount)
    if rng.random() < 0.1:  # Hot pixels, rain and snow.
        specks = rng.random(pixels.shape[:2], np.float32) < log_uniform(rng, 0.001, 0.02)
        colours = rng.choice([0, 255], (specks.sum(), 1))
        pixels[specks] += (
            ((colours - pixels[specks]) * rng.uniform(0.2, 0.8)).astype(int).astype(np.uint8)
        )
    if rng.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))]
        pixels = np.asarray(
            cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
        )
    return pixels
