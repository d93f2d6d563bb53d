"""Read an output folder of format 1, whose record was a file of JSON lines and held no GPS."""

import csv
import io
import json
import posixpath
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from csda.batch.exports import coco_part, cvat_part
from csda.batch.kinds import KINDS
from csda.batch.masks import Correction, pack, read_mask
from csda.batch.names import RESULTS, kind_of
from csda.batch.preview import Preview
from csda.batch.record import CORRECTION, SEARCHED, Record, read_stamps
from csda.batch.row import Recipe, Row
from csda.batch.stamps import Stamp, examine, stamp_photo
from csda.errors import CsdaError, OutputError
from csda.files import STATE_FOLDER, csv_cell
from csda.photos.capture import Capture, read_capture
from csda.photos.image_file import read_exif

_DOUBTFUL = 0.8
"""The confidence under which a mask of that format was one to review."""


def read_format_1(folder: Path, ledger: Path, record: Record) -> None:
    """Fill an empty record. Nothing in the folder changes."""
    entries: dict[str, dict[str, Any]] = {}
    versions: dict[str, list[Stamp]] = defaultdict(list)
    views: set[str] = set()
    try:
        # What follows the last newline was cut short, and none of its files were put in place.
        for line in ledger.read_bytes().split(b"\n")[:-1]:
            entry = json.loads(line)
            for name, stamp in read_stamps(entry["files"]).items():
                versions[name].append(stamp)
            if "photo" in entry:
                entries[entry["photo"]] = entry
            else:
                views.update(entry["files"])
        stamps = {name: _version_in_place(folder / name, found) for name, found in versions.items()}
        table = _read_table(folder)
        is_ours = examine(str(folder / RESULTS), stamps.get(RESULTS))[0] == "intact"
        with record.transaction():
            for entry in entries.values():
                row = _read_row(entry, stamps)
                capture = table.get(csv_cell(row.photo))
                if not (capture and is_ours):
                    capture = _capture_from_photo(folder, row) or capture
                record.put(*_with_parts(folder, replace(row, capture=capture or row.capture)))
            record.set_note("views", {name: stamps[name] for name in views})
            roots = (row.source.removesuffix(row.photo) for row in record.rows.values())
            record.set_note(SEARCHED, {posixpath.dirname(root): "" for root in roots})
    except (ValueError, TypeError, KeyError) as error:
        raise OutputError(
            f"{ledger} cannot be read ({error}). Give a new or empty folder to -o."
        ) from None


def _version_in_place(path: Path, versions: list[Stamp]) -> Stamp:
    """A stopped run may have left an earlier version of a file, which is no edit."""
    in_place = (stamp for stamp in versions[:-1] if examine(str(path), stamp)[0] == "intact")
    return next(in_place, versions[-1])


def _read_row(entry: dict[str, Any], stamps: dict[str, Stamp]) -> Row:
    row = Row(entry["photo"], entry["source"], entry["stem"], error=entry["error"])
    if entry["status"] == "failed":
        return row
    kinds: set[Any] = {kind_of(name.removeprefix(f"{STATE_FOLDER}/")) for name in entry["files"]}
    return replace(
        row,
        recipe=Recipe(save=tuple(sorted(kinds & KINDS.keys()))),
        stamp=Stamp(*entry["stamp"]),
        capture=Capture(time=entry["time"]),
        model="unknown",
        width=entry["width"],
        height=entry["height"],
        blade_fraction=entry["blade_fraction"],
        confidence=entry["confidence"],
        is_doubtful=entry["confidence"] is not None and entry["confidence"] < _DOUBTFUL,
        correction=entry["correction"],
        preview=Preview(*entry["preview"]),
        files={name: stamps[name] for name in entry["files"] if kind_of(name) != STATE_FOLDER},
    )


def _with_parts(folder: Path, row: Row) -> tuple[Row, dict[str, bytes]]:
    """The model's masks stay in their files, since decoding them all would take minutes."""
    parts = {}
    for kind in {"coco", "cvat"} & set(row.recipe.save):
        with suppress(OSError, ValueError):
            part = json.loads((folder / STATE_FOLDER / kind / f"{row.stem}.json").read_bytes())
            if kind == "coco":
                parts[kind] = coco_part(row, part)
            else:
                parts[kind] = cvat_part(row, list(map(np.array, part[1])))
    if row.correction:
        with suppress(CsdaError):
            correction = Correction(read_mask(folder / row.mask, (row.width, row.height)))
            if correction.fingerprint == row.correction:
                parts[CORRECTION] = pack(correction.runs)
                row = replace(row, imported=row.correction)
    return row, parts


def _read_table(folder: Path) -> dict[object, Capture]:
    """By the photo's cell, as far as the table can be read: somebody may have edited it."""
    captures: dict[object, Capture] = {}
    with suppress(OSError, csv.Error):
        text = (folder / RESULTS).read_bytes().decode("utf-8-sig", "replace")
        for cells in csv.DictReader(io.StringIO(text, newline="")):
            with suppress(KeyError, ValueError):
                latitude, longitude, altitude = (
                    float(cells[name]) if cells[name] else None
                    for name in ("latitude", "longitude", "altitude")
                )
                time = cells["time"] or None
                captures[cells["photo"]] = Capture(latitude, longitude, altitude, time)
    return captures


def _capture_from_photo(folder: Path, row: Row) -> Capture | None:
    """None unless the same file is still there. Another card may be in its slot."""
    with suppress(OSError, CsdaError):
        if stamp_photo(str(folder / row.source), row.stamp).fingerprint == row.fingerprint:
            return read_capture(read_exif(folder / row.source))
    return None
