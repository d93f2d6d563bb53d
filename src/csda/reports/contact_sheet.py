"""Many labelled photos in one picture, to see at a glance whether the labels fit."""

import io
import math
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import zip_longest

import cv2
import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from csda.datasets.example import BLADE, VOID, Example
from csda.files import fingerprint
from csda.photos.decode import Photo
from csda.threads import map_in_threads

TILES_A_SHEET = 48

_SHOWN = 2 * TILES_A_SHEET
_COLUMNS = 8
_SIDE = 240
_GAP = 6
_CAPTION = 34
_TINTS = {BLADE: (255, 128, 0), VOID: (40, 110, 255)}


def overlay_tile(example: Example) -> np.ndarray:
    """A small RGB picture of the photo, with the blade in orange and void in blue."""
    pixels, label = Photo(example.photo).fitted(_SIDE), example.read_label()
    tile = pixels.astype(np.float32)
    for value, tint in _TINTS.items():
        full = (label == value) * np.uint8(255)
        share = cv2.resize(full, pixels.shape[1::-1], interpolation=cv2.INTER_AREA) / 255
        tile += 0.5 * share[..., np.newaxis] * (tint - tile)
    return tile.round().astype(np.uint8)


def contact_sheet(tiles: Sequence[tuple[np.ndarray, str, str]]) -> bytes:
    """A JPEG of overlay tiles, each above its name and a note."""
    cell_width = _SIDE + _GAP
    cell_height = max(len(pixels) for pixels, _, _ in tiles) + _CAPTION + _GAP
    columns = min(len(tiles), _COLUMNS)
    size = columns * cell_width + _GAP, math.ceil(len(tiles) / columns) * cell_height + _GAP
    sheet = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(sheet)
    font = ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", 12)
    for number, (pixels, name, note) in enumerate(tiles):
        left, top = _GAP + number % columns * cell_width, _GAP + number // columns * cell_height
        sheet.paste(Image.fromarray(pixels), (left, top))
        name = " ".join(name.encode(errors="replace").decode().split())
        while font.getlength(name) > _SIDE:
            name = f"…{name[2:]}"
        draw.text((left, top + len(pixels) + 2), f"{name}\n{note}", "black", font)
    content = io.BytesIO()
    sheet.save(content, "JPEG", quality=90)
    return content.getvalue()


def contact_sheets(examples: Sequence[Example], rotated: Container[str]) -> Iterator[bytes]:
    """Show every rotated photo, then a sample of the others that takes from each site in turn."""
    by_site = defaultdict(list)
    for example in sorted(examples, key=lambda e: fingerprint(e.name.encode(errors="replace"))):
        if example.name not in rotated:
            by_site[example.site].append(example)
    sample = [example for turn in zip_longest(*by_site.values()) for example in turn if example]
    shown = [example for example in examples if example.name in rotated]
    shown += sorted(sample[:_SHOWN], key=lambda example: example.name)
    for start in range(0, len(shown), TILES_A_SHEET):
        page = shown[start : start + TILES_A_SHEET]
        tiles = [
            (
                tile,
                e.name,
                (e.split or "no split") + (", turned by EXIF" if e.name in rotated else ""),
            )
            for e, tile in zip(page, map_in_threads(overlay_tile, page), strict=True)
        ]
        yield contact_sheet(tiles)
