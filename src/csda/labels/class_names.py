"""The files in which tools name the classes of their masks."""

import csv
import json
from pathlib import Path

from csda.labels.mask_pixels import colour_to_code
from csda.labels.text import explained, read_text


def read_mask_names(folder: Path) -> dict[int, str]:
    """Class names by mask code, from the first such file in the folder. Empty without one."""
    for name, parse in _PARSERS.items():
        if (path := folder / name).is_file():
            with explained(path, "a list of classes"):
                return parse(read_text(path))
    return {}


def parse_lines(text: str) -> dict[int, str]:
    """A name a line, from class 0."""
    return dict(enumerate(line.strip() for line in text.split("\n") if line.strip()))


def _parse_labelmap(text: str) -> dict[int, str]:
    """CVAT's `name:r,g,b::`. A mask holds either the colours or the line numbers."""
    rows = [line.split(":") for line in parse_lines(text).values() if not line.startswith("#")]
    by_colour = {
        colour_to_code(*map(int, row[1].split(","))): row[0] for row in rows if any(row[1:2])
    }
    return {index: row[0] for index, row in enumerate(rows)} | by_colour


def _parse_table(text: str) -> dict[int, str]:
    """Roboflow's `Pixel Value, Class`."""
    rows = list(csv.reader(parse_lines(text).values(), skipinitialspace=True))
    return {int(value): name for value, name in rows[1:]}


def _parse_json(text: str) -> dict[int, str]:
    return {int(value): str(name) for value, name in json.loads(text).items()}


_PARSERS = {
    "labelmap.txt": _parse_labelmap,
    "_classes.csv": _parse_table,
    "class_id_to_name.json": _parse_json,
    "class_names.txt": parse_lines,
}
