"""How the cost of `csda check` grows with the number of photos.

    python benchmarks/check_scaling.py [COUNT ...]

Photos are small, so that whatever grows faster than their number shows as early as it can. Time is
CPU time over all threads, without the contact sheets, whose cost is fixed.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from csda.commands.check import check

SIZE = (640, 480)
PHOTOS_A_SITE = 100


def write_photos(folder: Path, numbers: range) -> None:
    for number in numbers:
        rng = np.random.default_rng(number)
        photo = cv2.resize(rng.integers(0, 256, (12, 16, 3), np.uint8), SIZE)
        mask = np.zeros(SIZE[::-1], np.uint8)
        cv2.fillPoly(mask, [rng.integers(0, SIZE, (3, 2))], 255)
        site = number // PHOTOS_A_SITE
        name = f"{('train', 'train', 'train', 'val', 'test')[site % 5]}/site-{site}/{number}"
        for path, pixels in ((f"images/{name}.jpg", photo), (f"masks/{name}.png", mask)):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(folder / path), pixels)


def main(counts: list[int]) -> None:
    first, written = None, 0
    with tempfile.TemporaryDirectory() as folder:
        for count in sorted(counts):
            write_photos(Path(folder), range(written, count))
            written = count
            start = time.process_time()
            summary = check(folder)
            seconds = time.process_time() - start
            first = first or seconds
            print(
                f"{summary.photos} photos: {seconds:.1f} CPU s, {seconds / first:.1f} times the "
                f"first; {len(summary.problems)} problems"
            )


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [500, 5000])
