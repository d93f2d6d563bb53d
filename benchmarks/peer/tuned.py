"""The peer at its fastest: ONNX Runtime, scaled decoding, a thread a core, 8-bit enlarging.

    python benchmarks/peer/tuned.py PHOTOS OUT ONNX [cutout|tiles BLADES]

BLADES holds the logits to go on from once the network has run, by each photo's number. With them
this script cuts out the same pixels as csda, whatever its own network finds.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import simplejpeg

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

SIZE, TILE, MARGIN = 256, 1024, 0.02

photos, out, model = map(Path, sys.argv[1:4])
save, blades = (sys.argv[4], np.load(sys.argv[5])) if sys.argv[4:] else (None, None)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(model, options)
cv2.setNumThreads(1)


def segment(path: Path) -> None:
    content = path.read_bytes()
    height, width = simplejpeg.decode_jpeg_header(content)[:2]
    if save:
        photo = simplejpeg.decode_jpeg(content)
        pixels = cv2.resize(photo, (2 * SIZE, 2 * SIZE))
    else:
        pixels = simplejpeg.decode_jpeg(content, min_width=SIZE, min_height=SIZE)
    pixels = cv2.resize(pixels, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    logits = session.run(None, {"photo": pixels.transpose(2, 0, 1)[None].astype(np.float32)})[0]
    logits = blades[int(path.stem) % len(blades)] if save else logits[0, 0]
    levels = cv2.resize((logits * 16 + 128).clip(0, 255).astype(np.uint8), (width, height))
    target = out / path.relative_to(photos).with_suffix(".png")
    target.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(target, cv2.threshold(levels, 127, 255, cv2.THRESH_BINARY, levels)[1])
    if save:
        across, down = (round(MARGIN * np.hypot(width, height) * SIZE / n) for n in (width, height))
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * across + 1, 2 * down + 1))
        kept = cv2.dilate((logits > 0).view(np.uint8), disc)
        (write_cutout if save == "cutout" else write_tiles)(photo, kept, target)


def write_cutout(photo: np.ndarray, kept: np.ndarray, target: Path) -> None:
    """In place, and a strip of rows at a time, which needs no full-size mask."""
    height, width = photo.shape[:2]
    for row, cells in enumerate(kept):
        strip = photo[row * height // SIZE : (row + 1) * height // SIZE]
        for start, stop in np.flatnonzero(np.diff(np.r_[1, cells, 1])).reshape(-1, 2):
            strip[:, start * width // SIZE : stop * width // SIZE] = 0
    target.with_suffix(".jpg").write_bytes(jpeg(photo))


def write_tiles(photo: np.ndarray, kept: np.ndarray, target: Path) -> None:
    height, width = photo.shape[:2]
    for y in (*range(0, height - TILE, TILE), height - TILE):
        for x in (*range(0, width - TILE, TILE), width - TILE):
            rows = slice(y * SIZE // height, (y + TILE) * SIZE // height)
            if kept[rows, x * SIZE // width : (x + TILE) * SIZE // width].any():
                tile = jpeg(photo[y : y + TILE, x : x + TILE])
                target.with_name(f"{target.stem}_x{x}_y{y}.jpg").write_bytes(tile)


def jpeg(pixels: np.ndarray) -> bytes:
    """With the colour at the resolution that the photos have."""
    return simplejpeg.encode_jpeg(pixels, 95, colorsubsampling="422")


with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(segment, sorted(photos.rglob("*.[jJ][pP][gG]"))))
