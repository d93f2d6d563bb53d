"""Pictures of the learned colorspace Y."""

import numpy as np

CHANNELS_A_PICTURE = 3


def colorspace_picture(y: np.ndarray) -> np.ndarray:
    """Y, (d, h, w) in [0, 1], as 8-bit RGB: one picture up to d = 3, then several side by side."""
    return np.hstack(colorspace_pictures(y))


def colorspace_pictures(y: np.ndarray) -> list[np.ndarray]:
    """The channels, shared evenly among the fewest RGB pictures: 2 + 2, 3 + 2, 3 + 3."""
    count = -(-len(y) // CHANNELS_A_PICTURE)
    return [_rgb(group) for group in np.array_split(y, count)]


def channel_pictures(y: np.ndarray) -> list[np.ndarray]:
    """Each channel alone, in grey."""
    return [_rgb(channel[None]) for channel in y]


def _rgb(channels: np.ndarray) -> np.ndarray:
    """One channel is grey; two are red and green."""
    levels = np.rint(np.clip(channels, 0, 1) * 255).astype(np.uint8)
    if len(levels) == 1:
        return np.dstack([levels[0]] * 3)
    return np.dstack([*levels, np.zeros_like(levels[0])][:3])
