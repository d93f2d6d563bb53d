"""The files that are about every photo. Each is a view of the record, and is replaced whole."""

from csda.batch.kinds import JOINED, TILE_COLUMNS
from csda.batch.names import REPORT, RESULTS, TILES_TABLE
from csda.batch.record import SKIPPED, UNREADABLE, Record
from csda.batch.shown import about, shown
from csda.batch.table import results_table
from csda.files import csv_bytes
from csda.reports.segmentation import segmentation_report


def make_views(record: Record) -> dict[str, bytes]:
    """By their path in the output folder."""
    rows = [record.rows[photo] for photo in sorted(record.rows)]
    report = segmentation_report(
        about(rows),
        [shown(row) for row in rows if row.preview],
        failed={row.photo: row.error for row in rows if row.error},
        unreadable=dict(record.note(UNREADABLE).values()),
        skipped=record.note(SKIPPED),
    )
    views = {RESULTS: results_table(rows), REPORT: report.encode(errors="replace")}
    if tiled := [row for row in rows if "tiles" in row.recipe.save]:
        header = csv_bytes(TILE_COLUMNS, [])
        lines = (part.removeprefix(header) for part in record.parts(tiled, "tiles"))
        views[TILES_TABLE] = b"".join([header, *lines])
    for kind in JOINED:
        if exported := [row for row in rows if row.has_mask and kind in row.recipe.save]:
            from csda.batch.exports import joined_export  # Start-up time counts.

            views |= joined_export(kind, exported, record)
    return views
