"""Rows as the report and the review app show them."""

from collections.abc import Iterable, Sequence
from datetime import date

from csda.batch.names import preview_name
from csda.batch.record import SKIPPED, UNREADABLE, Record
from csda.batch.row import Recipe, Row
from csda.choices import TILE_SIZE
from csda.errors import name_some
from csda.reports.about import About, counted_in
from csda.reports.photos import Shown
from csda.reports.segmentation import segmentation_report


def record_report(record: Record) -> str:
    """The report of a whole output folder."""
    rows = [record.rows[photo] for photo in sorted(record.rows)]
    return segmentation_report(
        about(rows),
        [shown(row) for row in rows if row.preview],
        failed={row.photo: row.error for row in rows if row.error},
        unreadable=dict(record.note(UNREADABLE).values()),
        skipped=record.note(SKIPPED),
    )


def shown(row: Row) -> Shown:
    """Of a row that has a mask."""
    assert row.preview
    return Shown(
        row.photo,
        row.key,
        None if row.correction else row.confidence,
        row.is_doubtful,
        row.blade_fraction,
        preview_name(row.stem),
        row.preview,
        row.faults,
    )


def about(rows: Sequence[Row]) -> About:
    """All of it follows from the rows, so a run that changes none of them changes no report."""
    done = [row for row in rows if row.has_mask]
    photos = counted_in(len(rows), {row.source.removesuffix(row.photo) for row in rows})
    if taken := _period(row.capture.time[:10] for row in done if row.capture.time):
        photos += f", taken {taken}"
    stamps = (row.files.get(preview_name(row.stem)) for row in done)
    seconds = {stamp.time // 10**9 for stamp in stamps if stamp}
    recipes = {row.recipe for row in done}
    return About(
        photos,
        model=name_some(sorted({row.model for row in done})) or "none",
        settings="; ".join(sorted(set(map(_options, recipes)))) or "none",
        date=_period(date.fromtimestamp(second).isoformat() for second in seconds) or "none",
    )


def _period(days: Iterable[str]) -> str:
    ordered = sorted(set(days))
    return f"{ordered[0]} to {ordered[-1]}" if len(ordered) > 1 else "".join(ordered)


def _options(recipe: Recipe) -> str:
    options = {
        f"csda {recipe.version}": recipe.version,
        f"--edges {recipe.edges}": True,
        f"--save {','.join(recipe.save)}": recipe.save,
        f"--margin {recipe.margin}": recipe.margin is not None,
        "--cut-all": recipe.cut_all,
        f"--tile-size {recipe.tile_size}": recipe.tile_size != TILE_SIZE,
        f"--tile-overlap {recipe.tile_overlap}": recipe.tile_overlap,
        "--quality": recipe.quality,
    }
    return " ".join(option for option, is_given in options.items() if is_given)
