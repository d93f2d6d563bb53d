"""Pick the photos that are most worth correcting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from csda.datasets.layouts.listing import fold
from csda.errors import DataError, name_some
from csda.labels.text import read_text
from csda.outputs.ledger import Entry
from csda.reports.queue import DOUBTFUL, SPECK


def worst_first(entries: Iterable[Entry]) -> list[Entry]:
    """Doubtful blades, then doubtful photos without one, then the rest in the same way."""

    def rank(entry: Entry) -> tuple[bool, bool, float, str]:
        confidence, share = entry.confidence or 0, entry.blade_fraction or 0
        return confidence >= DOUBTFUL, share < SPECK, confidence, entry.photo

    return sorted((entry for entry in entries if entry.status == "ok"), key=rank)


def listed_in(path: Path, entries: Mapping[str, Entry]) -> list[Entry]:
    """A photo a line, named as in the report or in `results.csv`."""
    lines = [line for line in read_text(path).split("\n") if line.strip()]
    loosely = defaultdict(list)
    for photo in entries:
        loosely[_as_typed(photo)].append(photo)
    names = []
    for line in lines:
        fitting = loosely[_as_typed(line)]
        names.append(fitting[0] if len(fitting) == 1 else line.removeprefix("./"))
    if not names:
        raise DataError(f"{path} lists no photos.")
    if unknown := [name for name in names if name not in entries or not entries[name].files]:
        raise DataError(
            f"{path} lists photos that have no mask in these results: {name_some(unknown)}. "
            "Write one photo a line, as the report names it."
        )
    return [entries[name] for name in dict.fromkeys(names)]


def _as_typed(name: str) -> str:
    """Without what editors, spreadsheets and other systems add or change."""
    return fold(name).strip().strip('"').removeprefix("./")
