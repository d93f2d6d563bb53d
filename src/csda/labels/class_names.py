"""The files in which tools name the classes of their masks."""

import json
from pathlib import Path

from csda.labels.mask_pixels import colour_to_code
from csda.labels.table import read_table
from csda.labels.text import explained, read_lines, read_text


def read_mask_names(folder: Path) -> dict[int, str]:
    """Class names by mask code, from the first such file in the folder. Empty without one."""
    for name, read in _READERS.items():
        if (path := folder / name).is_file():
            with explained(path, "a list of classes"):
                return read(path)
    return {}


def read_name_list(path: Path) -> dict[int, str]:
    """A name a line, from class 0."""
    return dict(enumerate(line for line in read_lines(path) if not line.startswith("#")))


def _read_labelmap(path: Path) -> dict[int, str]:
    """CVAT's `name:r,g,b::`. A mask holds either the colours or the line numbers."""
    names: dict[int, str] = {}
    for index, line in read_name_list(path).items():
        if ":" not in line:
            raise ValueError(f"the line {line!r} is not name:r,g,b::")
        name, colour, *_ = line.split(":")
        names.setdefault(index, name)
        if colour:
            names[colour_to_code(*map(int, colour.split(",")))] = name
    return names


def _read_roboflow_table(path: Path) -> dict[int, str]:
    rows = read_table(path, ("pixel value", "class"))
    return {int(row["pixel value"]): row["class"] for _, row in rows}


def _read_json(path: Path) -> dict[int, str]:
    return {int(value): str(name) for value, name in json.loads(read_text(path)).items()}


_READERS = {
    "labelmap.txt": _read_labelmap,
    "_classes.csv": _read_roboflow_table,
    "class_id_to_name.json": _read_json,
    "class_names.txt": read_name_list,
}
