"""The files that are about every photo. Each is a view of the record, and is replaced whole."""

from collections.abc import Callable

from csda.batch.kinds import JOINED, TILE_COLUMNS
from csda.batch.names import REPORT, RESULTS, TILES_TABLE
from csda.batch.record import Record
from csda.batch.table import results_table
from csda.files import csv_bytes

Report = Callable[[Record], str]
"""Gives the page of a record. It is passed in, so that `batch` knows nothing of pages."""


def make_views(record: Record, report: Report) -> dict[str, bytes]:
    """By their path in the output folder."""
    rows = [record.rows[photo] for photo in sorted(record.rows)]
    views = {RESULTS: results_table(rows), REPORT: report(record).encode(errors="replace")}
    if tiled := [row for row in rows if "tiles" in row.recipe.save]:
        header = csv_bytes(TILE_COLUMNS, [])
        lines = (part.removeprefix(header) for part in record.parts(tiled, "tiles"))
        views[TILES_TABLE] = b"".join([header, *lines])
    for kind in JOINED:
        if exported := [row for row in rows if row.has_mask and kind in row.recipe.save]:
            from csda.batch.exports import joined_export  # Start-up time counts.

            views |= joined_export(kind, exported, record)
    return views
