"""Folders of JPEGs with the dimensions and file sizes of a drone camera's."""

from pathlib import Path

import cv2
import numpy as np
import simplejpeg

from csda.photos.decode import Photo
from csda.photos.find import find_photos
from csda.synthesis.scenes.scene import generate_scene

SIZES = {"640": (640, 640), "1080p": (1920, 1080), "20MP": (5472, 3648), "45MP": (8192, 5460)}
BYTES_A_PIXEL = 0.3
DISTINCT = 8


def originals(folder: Path | None) -> list[np.ndarray]:
    """Photos from across a folder, or generated ones."""
    if folder is None:
        return [generate_scene(seed, (1024, 1024))[0] for seed in range(DISTINCT)]
    search = find_photos([folder])
    places = np.linspace(0, len(search.photos) - 1, DISTINCT).astype(int)
    return [Photo(search.root / search.photos[place]).pixels() for place in places]


def camera_jpeg(original: np.ndarray, size: tuple[int, int]) -> bytes:
    """The photo enlarged, with its own fine detail tiled over it, since detail is what costs."""
    detail = cv2.addWeighted(original, 1, cv2.blur(original, (5, 5)), -1, 128)
    tiles = cv2.repeat(detail, -(-size[1] // len(detail)), -(-size[0] // detail.shape[1]))
    pixels = cv2.addWeighted(cv2.resize(original, size), 1, tiles[: size[1], : size[0]], 1, -128)
    low, high = 50, 100
    while low < high:
        quality = (low + high) // 2
        length = len(simplejpeg.encode_jpeg(pixels, quality, colorsubsampling="422"))
        low, high = (
            (quality + 1, high) if length < BYTES_A_PIXEL * pixels[..., 0].size else (low, quality)
        )
    return simplejpeg.encode_jpeg(pixels, low, colorsubsampling="422")


def write_card(
    work: Path, size: str, count: int, source: Path | None, linked: bool = False, hard: bool = False
) -> Path:
    """A folder of `count` files whose bytes all differ. It is kept for the next run.

    They show a few pictures in turn, each time with another JPEG comment.

    Args:
        linked: Link to the pictures instead, where that many files would fill the disk.
        hard: Every tenth shows no blade, which costs csda three looks and its second network.
    """
    distinct = [work / size / f"{number}.jpg" for number in range(DISTINCT)]
    if not distinct[-1].exists():
        distinct[0].parent.mkdir(parents=True, exist_ok=True)
        for path, original in zip(distinct, originals(source), strict=True):
            path.write_bytes(camera_jpeg(original, SIZES[size]))
    if hard and not (empty := work / size / "hard.jpg").exists():
        empty.write_bytes(camera_jpeg(generate_scene(0, (1024, 1024), "nothing")[0], SIZES[size]))
    card = work / f"{size}-{count}{'-linked' * linked}{'-hard' * hard}"
    card.mkdir(exist_ok=True)
    for number in range(count):
        if (path := card / f"{number:05}.jpg").exists():
            continue
        picture = empty if hard and number % 10 == 9 else distinct[number % DISTINCT]
        if linked:
            path.hardlink_to(picture)
        else:
            content = picture.read_bytes()
            path.write_bytes(content[:2] + b"\xff\xfe\x00\x07%05d" % number + content[2:])
    return card
