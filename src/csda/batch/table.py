"""`results.csv`."""

from collections.abc import Sequence

from csda.batch.columns import FURTHER
from csda.batch.row import Row
from csda.files import csv_bytes

COLUMNS = (
    *("photo", "mask", "status", "width", "height", "blade_fraction", "confidence", "error"),
    *("latitude", "longitude", "altitude", "time", "needs_review", "model"),
)


def results_table(rows: Sequence[Row]) -> bytes:
    """A further column comes last, and only where some row has it."""
    used = set().union(*(row.columns for row in rows))
    further = [column for column in FURTHER if column in used]
    return csv_bytes((*COLUMNS, *further), map(_cells, rows))


def _cells(row: Row) -> dict[str, object]:
    cells: dict[str, object] = {
        "photo": row.photo,
        "status": row.status,
        "error": row.error,
        "needs_review": "true" if row.needs_review else "false",
    }
    if row.has_mask:
        cells |= {
            "mask": row.mask,
            "width": row.width,
            "height": row.height,
            "blade_fraction": row.blade_fraction,
            "confidence": None if row.correction else row.confidence,
            "model": "correction" if row.correction else row.model,
        }
    return cells | row.capture._asdict() | row.columns
