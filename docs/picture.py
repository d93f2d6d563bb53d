"""Draw picture.jpg: a generated photo, the bundled model's colorspace, and its mask.

python docs/picture.py
"""

from pathlib import Path

import numpy as np
from PIL import Image

from csda import Segmenter
from csda.inference.colorspace_pictures import colorspace_pictures
from csda.synthesis.scenes.scene import generate_scene

SEED, SIZE = 25, (480, 360)

photo, _ = generate_scene(SEED, SIZE, "turbine")
result = Segmenter().segment(photo)
colorspace = colorspace_pictures(result.colorspace.transpose(2, 0, 1))
mask = np.dstack([result.mask * np.uint8(255)] * 3)
gap = np.full((SIZE[1], 8, 3), 255, np.uint8)
panels = [part for panel in (photo, *colorspace, mask) for part in (gap, panel)][1:]
Image.fromarray(np.hstack(panels)).save(Path(__file__).with_name("picture.jpg"), quality=88)
