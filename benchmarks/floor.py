"""The least that any tool must do: decode each JPEG at 1/8 scale, on all cores.

python benchmarks/floor.py PHOTOS
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import simplejpeg


def decode(path: Path) -> None:
    simplejpeg.decode_jpeg(path.read_bytes(), min_width=1, min_height=1)


with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(decode, sorted(Path(sys.argv[1]).rglob("*.jpg"))))
