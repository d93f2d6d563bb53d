"""A CSV file as a spreadsheet saves it: with any delimiter, and perhaps under a title."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from csda.errors import DataError
from csda.labels.text import read_text

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with its line number. Columns are named in lower case."""
    text, columns = read_text(path), (*required, *optional)
    start, delimiter, header = _find_header(path, text, required)
    if repeated := [column for column in columns if header.count(column) > 1]:
        raise DataError(f"{path} has two columns named {repeated[0]}. Remove one.")
    lines = io.StringIO(text.split("\n", start)[-1])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        row = dict.fromkeys(columns, "") | dict(zip(header, cells, strict=False))
        is_header = row[required[0]].lower() == required[0]
        if any(row[column] for column in columns) and not is_header:
            yield start + reader.line_num, row


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line, and the delimiter under which it names the required columns."""
    for number, line in enumerate(text.split("\n", _TITLE_LINES)[:_TITLE_LINES]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip().lower() for cell in cells]
            if set(required) <= set(header):
                return number, delimiter, header
    raise DataError(f"{path} has no header row with the columns {' and '.join(required)}.")
