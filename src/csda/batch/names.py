"""The names of outputs. Each photo gets its own."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence

from csda.files import comparable

RESULTS, REPORT = "results.csv", "report.html"
MASKS, PREVIEWS, COPIES = "masks", "previews", "corrected"
FRAMES = "frames"
TILES_TABLE = "tiles/tiles.csv"
EARLIER = "earlier"
"""Where results go that are no longer current, but that we cannot make again."""


def output_stems(photos: Sequence[str], in_use: Iterable[str] = ()) -> dict[str, str]:
    """Each photo's path without its extension, or with it where photos would share a name.

    Names that only Linux tells apart get a number, so that the folder can be copied anywhere.

    Args:
        in_use: The stems of other photos, which keep them.
    """
    bare = {photo: bare_stem(photo) for photo in photos}
    taken = set(map(comparable, in_use))
    sharing = Counter([*taken, *map(comparable, bare.values())])
    stems = {photo: stem for photo, stem in bare.items() if sharing[comparable(stem)] == 1}
    taken.update(map(comparable, stems.values()))
    for photo in sorted(bare.keys() - stems.keys()):
        stem, number = photo, 1
        while comparable(stem) in taken:
            number += 1
            stem = f"{photo}~{number}"
        stems[photo] = stem
        taken.add(comparable(stem))
    return stems


def bare_stem(photo: str) -> str:
    return photo.rpartition(".")[0]


def mask_name(stem: str) -> str:
    return f"{MASKS}/{stem}.png"


def preview_name(stem: str) -> str:
    return f"{PREVIEWS}/{stem}.jpg"


def copy_name(stem: str, photo: str) -> str:
    """Where the folder keeps its own copy of a corrected photo."""
    return f"{COPIES}/{stem}{posixpath.splitext(photo)[1]}"


def kind_of(name: str) -> str:
    """A photo's file lies in the folder that is named after its kind."""
    return name.partition("/")[0]
