"""Find photos again that have moved, as from a card to a disk."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from csda.batch.folder import OutputFolder
from csda.batch.row import Row
from csda.batch.sources import ends_with, source_of, with_source
from csda.batch.stamps import Stamp, stamp_photo
from csda.batch.update import Outcome
from csda.photos.find import find_photos
from csda.progress import Progress

Found = Mapping[str, tuple[Path, Stamp]]
"""A file and its stamp, by the name of the photo whose content it has."""


def find_moved(out: Path, rows: Iterable[Row], place: Path, progress: Progress) -> Found:
    """Search a folder for the photos that are not at their source. Names do not matter.

    Only files that have the size of such a photo are read.
    """
    wanted: dict[int, list[Row]] = defaultdict(list)
    for row in rows:
        if row.stamp and not _is_at_source(out, row):
            wanted[row.stamp.size].append(row)
    search = find_photos([place])
    found: dict[str, tuple[Path, Stamp]] = {}
    for done, name in enumerate(search.photos, 1):
        path = search.root / name
        with suppress(OSError):
            if alike := wanted.get(path.stat().st_size):
                stamp = stamp_photo(str(path))
                for row in alike:
                    # Of several copies, each photo takes the one under its own name.
                    is_better = row.photo not in found or ends_with(name, row.photo)
                    if row.fingerprint == stamp.fingerprint and is_better:
                        found[row.photo] = path, stamp
        progress("Searching", done, len(search.photos))
    return found


def relocate(folder: OutputFolder, found: Found) -> None:
    """Record where the photos are now."""
    with folder.writing():
        rows, moved = folder.rows, []
        for photo, (path, stamp) in found.items():
            if photo in rows and rows[photo].fingerprint == stamp.fingerprint:
                row = with_source(rows[photo], source_of(folder.path, path))
                moved.append(replace(row, stamp=stamp))
        folder.commit(map(Outcome, moved), publish=True)


def _is_at_source(out: Path, row: Row) -> bool:
    """Another card may be in its slot, with another file under its name."""
    with suppress(OSError):
        return stamp_photo(str(out / row.source), row.stamp).fingerprint == row.fingerprint
    return False
