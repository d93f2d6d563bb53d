"""Pick the photos that are most worth correcting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from csda.batch.row import Row
from csda.datasets.layouts.listing import fold
from csda.errors import DataError, name_some
from csda.inference.confidence import SPECK
from csda.labels.text import read_text


def worst_first(rows: Iterable[Row]) -> list[Row]:
    """The photos that need review and then the rest, each with a blade first and by confidence."""

    def rank(row: Row) -> tuple[bool, bool, float, str]:
        return not row.needs_review, row.blade_fraction < SPECK, row.confidence or 0, row.photo

    return sorted((row for row in rows if row.status == "ok"), key=rank)


def listed_in(path: Path, rows: Mapping[str, Row]) -> list[Row]:
    """A photo a line, named as in the report or in `results.csv`."""
    lines = [line for line in read_text(path).split("\n") if line.strip()]
    loosely = defaultdict(list)
    for photo in rows:
        loosely[_as_typed(photo)].append(photo)
    names = []
    for line in lines:
        fitting = loosely[_as_typed(line)]
        names.append(fitting[0] if len(fitting) == 1 else line.removeprefix("./"))
    if not names:
        raise DataError(f"{path} lists no photos.")
    if unknown := [name for name in names if name not in rows or not rows[name].has_mask]:
        raise DataError(
            f"{path} lists photos that have no mask in these results: {name_some(unknown)}. "
            "Write one photo a line, as the report names it."
        )
    return [rows[name] for name in dict.fromkeys(names)]


def _as_typed(name: str) -> str:
    """Without what editors, spreadsheets and other systems add or change."""
    return fold(name).strip().strip('"').removeprefix("./")
