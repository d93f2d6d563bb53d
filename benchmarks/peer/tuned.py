"""The peer at its fastest: ONNX Runtime, scaled decoding, a thread a core, 8-bit enlarging.

python benchmarks/peer/tuned.py PHOTOS OUT ONNX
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

SIZE = 256

photos, out, model = map(Path, sys.argv[1:])
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(model, options)
cv2.setNumThreads(1)


def segment(path: Path) -> None:
    content = path.read_bytes()
    height, width = simplejpeg.decode_jpeg_header(content)[:2]
    pixels = simplejpeg.decode_jpeg(content, min_width=SIZE, min_height=SIZE)
    pixels = cv2.resize(pixels, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    logits = session.run(None, {"photo": pixels.transpose(2, 0, 1)[None].astype(np.float32)})[0]
    levels = cv2.resize((logits[0, 0] * 16 + 128).clip(0, 255).astype(np.uint8), (width, height))
    target = out / path.relative_to(photos).with_suffix(".png")
    target.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(target, cv2.threshold(levels, 127, 255, cv2.THRESH_BINARY, levels)[1])


with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(segment, sorted(photos.rglob("*.[jJ][pP][gG]"))))
