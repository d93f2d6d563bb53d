"""Give each photo's outputs a name of their own."""

import unicodedata
from collections import Counter
from collections.abc import Sequence


def output_stems(photos: Sequence[str]) -> dict[str, str]:
    """Each photo's path without its extension, or with it where photos would share a name.

    Names that only Linux tells apart get a number, so that the folder can be copied anywhere.
    """
    bare = {photo: photo.rpartition(".")[0] for photo in photos}
    sharing = Counter(map(comparable, bare.values()))
    stems = {photo: stem for photo, stem in bare.items() if sharing[comparable(stem)] == 1}
    taken = set(map(comparable, stems.values()))
    for photo in sorted(bare.keys() - stems.keys()):
        stem, number = photo, 1
        while comparable(stem) in taken:
            number += 1
            stem = f"{photo}~{number}"
        stems[photo] = stem
        taken.add(comparable(stem))
    return stems


def comparable(name: str) -> str:
    """A name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def mask_name(stem: str) -> str:
    return f"masks/{stem}.png"
