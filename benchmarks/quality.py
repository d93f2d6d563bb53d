"""How often `--quality` is right, on labelled photos and on copies with simulated faults.

    python benchmarks/quality.py DATA [--model DIR] [--half tuning|report] [--blur SHARE]

It takes the photos of 1,500 pixels and more, and every one counts as sound. In order of name, the
first, third and so on are the half on which the limits were fixed.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from faults import BLUR, faulty_copies

from csda import Segmenter
from csda.datasets.example import BLADE
from csda.datasets.load import load_dataset
from csda.inference.quality import JUDGED_SIDE
from csda.photos.decode import Photo
from csda.photos.image_file import read_frame


def faults(segmenter: Segmenter, content: bytes) -> set[str]:
    photo = Photo(content)
    photo.load(JUDGED_SIDE)  # As the command does.
    return set(segmenter.segment(photo).quality.faults) - {"cut-off"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--half", choices=("tuning", "report"), default="report")
    parser.add_argument("--blur", type=float, default=BLUR, help="as a share of the long side")
    arguments = parser.parse_args()
    segmenter = Segmenter(arguments.model, threads=1)
    examples = sorted(load_dataset(arguments.data).examples, key=lambda example: example.photo)
    large = [example for example in examples if max(read_frame(example.photo)[0]) >= 1500]
    right: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for seed, example in enumerate(large[arguments.half == "report" :: 2]):
        photo, mask = Photo(example.photo), example.read_label() == BLADE
        right["sound"][example.site].append(not faults(segmenter, photo.content))
        copies = faulty_copies(photo.pixels(), mask, np.random.default_rng(seed), arguments.blur)
        for name, fault, content in copies:
            right[name][example.site].append(fault in faults(segmenter, content))

    print(
        f"| Copy | {' | '.join(right['sound'])} | All |\n"
        + "|---" * (len(right["sound"]) + 2)
        + "|"
    )
    for name, by_site in right.items():
        groups = [*by_site.values(), np.concatenate(list(by_site.values()))]
        print(
            f"| {name} | " + " | ".join(f"{sum(group)} of {len(group)}" for group in groups) + " |"
        )


if __name__ == "__main__":
    main()
