"""The script that an engineer would write: PyTorch and Pillow, a photo at a time.

python benchmarks/peer/plain.py PHOTOS OUT WEIGHTS
"""

import sys
from pathlib import Path

import numpy as np
import torch
from network import SIZE, normalise, unet
from PIL import Image, ImageOps

photos, out, weights = map(Path, sys.argv[1:])
network = unet(weights).eval()
for path in sorted(photos.rglob("*.*")):
    photo = Image.open(path).convert("RGB")
    ImageOps.exif_transpose(photo, in_place=True)
    pixels = torch.from_numpy(np.array(photo.resize((SIZE, SIZE)))).permute(2, 0, 1)
    with torch.inference_mode():
        logits = network(normalise(pixels)[None])
        mask = torch.nn.functional.interpolate(logits, photo.size[::-1], mode="bilinear")[0, 0] > 0
    target = out / path.relative_to(photos).with_suffix(".png")
    target.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(mask.numpy() * np.uint8(255)).save(target)
