"""Pictures of the learned colorspace Y."""

import numpy as np

CHANNELS_A_PICTURE = 3


def colorspace_picture(y: np.ndarray) -> np.ndarray:
    """Y, (d, h, w) in [0, 1], as 8-bit RGB: one picture up to d = 3, then several side by side."""
    return np.hstack(colorspace_pictures(y))


def colorspace_pictures(y: np.ndarray) -> list[np.ndarray]:
    """The channels, shared evenly among the fewest RGB pictures: 2 + 2, 3 + 2, 3 + 3."""
    return [_rgb(y[group]) for group in _groups(len(y))]


def picture_labels(dims: int) -> list[str]:
    """Which channels each of the `colorspace_pictures` shows, and in which colours."""
    labels = []
    for group in _groups(dims):
        colours = ("red", "green", "blue") if len(group) > 1 else ("grey",)
        named = (
            f"Y{channel + 1} {colour}" for channel, colour in zip(group, colours, strict=False)
        )
        labels.append(", ".join(named))
    return labels


def channel_pictures(y: np.ndarray) -> list[np.ndarray]:
    """Each channel alone, in grey."""
    return [_rgb(channel[None]) for channel in y]


def _groups(dims: int) -> list[np.ndarray]:
    return np.array_split(np.arange(dims), -(-dims // CHANNELS_A_PICTURE))


def _rgb(channels: np.ndarray) -> np.ndarray:
    """One channel is grey; two are red and green."""
    levels = np.rint(np.clip(channels, 0, 1) * 255).astype(np.uint8)
    if len(levels) == 1:
        return np.dstack([levels[0]] * 3)
    return np.dstack([*levels, np.zeros_like(levels[0])][:3])
