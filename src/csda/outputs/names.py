"""The names of outputs. Each photo gets its own."""

from collections import Counter
from collections.abc import Sequence

from csda.files import comparable

RESULTS, REPORT = "results.csv", "report.html"
COCO, CVAT = "coco/annotations/instances_default.json", "cvat/annotations.xml"
YOLO_CONFIG, YOLO_LIST = "yolo/data.yaml", "yolo/train.txt"
RUN_FILES = (RESULTS, REPORT, COCO, CVAT, YOLO_CONFIG, YOLO_LIST)
"""The files that are about every photo."""

LABELME = "labelme"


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


def mask_name(stem: str) -> str:
    return f"masks/{stem}.png"


def preview_name(stem: str) -> str:
    return f"previews/{stem}.jpg"
