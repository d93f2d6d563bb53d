"""The least that any tool must do: decode each JPEG at 1/8 scale, on all cores.

python benchmarks/floor.py PHOTOS [--full-size]
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import simplejpeg

SMALLEST = {} if "--full-size" in sys.argv else {"min_width": 1, "min_height": 1}


def decode(path: Path) -> None:
    simplejpeg.decode_jpeg(path.read_bytes(), **SMALLEST)


with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(decode, sorted(Path(sys.argv[1]).rglob("*.jpg"))))
