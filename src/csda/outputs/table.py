"""`results.csv`, the one record of where each photo was taken."""

import csv
import io
from collections.abc import Iterable, Mapping
from contextlib import suppress

from csda.errors import PhotoError
from csda.files import csv_bytes, csv_cell
from csda.outputs.ledger import Entry, Ledger
from csda.outputs.names import RESULTS, mask_name
from csda.photos.capture import Capture, read_capture
from csda.photos.decode import read_exif

COLUMNS = ("photo", "mask", "status", "width", "height", "blade_fraction", "confidence", "error")
_PLACE = ("latitude", "longitude", "altitude")


def read_captures(ledger: Ledger) -> dict[str, Capture]:
    """By photo, from the table as we last wrote it. That saves opening each photo again."""
    if ledger.identify(RESULTS) in ("missing", "edited"):
        return {}
    table = io.StringIO((ledger.folder / RESULTS).read_bytes().decode(), newline="")
    rows: dict[object, dict[str, str]] = {row["photo"]: row for row in csv.DictReader(table)}
    captures = {}
    for photo in ledger.entries:
        if row := rows.get(csv_cell(photo)):
            latitude, longitude, altitude = (
                float(row[name]) if row[name] else None for name in _PLACE
            )
            captures[photo] = Capture(latitude, longitude, altitude, row["time"] or None)
    return captures


def results_table(
    ledger: Ledger, entries: Iterable[Entry], captures: Mapping[str, Capture]
) -> bytes:
    rows = []
    for entry in entries:
        capture = captures.get(entry.photo, Capture(time=entry.time))
        if entry.photo not in captures:
            with suppress(PhotoError):
                capture = read_capture(read_exif(ledger.folder / entry.source))
        mask = None if entry.status == "failed" else mask_name(entry.stem)
        rows.append(vars(entry) | capture._asdict() | {"mask": mask})
    return csv_bytes((*COLUMNS, *Capture._fields), rows)
