"""Work out which photo of the record each photo of a run is, before anything is written."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from csda.batch.folder import OutputFolder
from csda.batch.names import bare_stem, output_stems
from csda.batch.record import SEARCHED, SKIPPED, UNREADABLE, VIDEOS
from csda.batch.row import Row
from csda.batch.sources import ends_with, is_below, is_gone, path_from, with_source
from csda.batch.stamps import stamp_photo
from csda.errors import OutputError, PhotoError
from csda.files import comparable
from csda.photos.capture import read_capture
from csda.photos.find import Search
from csda.photos.image_file import read_exif


@dataclass
class Match:
    """A run's photos beside the record.

    Attributes:
        rows: A row for each photo that can be worked on. One that is new has no result yet.
        retired: Rows whose file has changed, or that `--prune` takes out.
        failed: Folders that cannot be listed and finished photos that cannot be read, with the
            cause. Their results stand.
        notes: What the record should note of the search, by topic.
        root, prefix: The search's root as a source, and how the names of its new photos begin.
        places: What was given as PHOTOS, as sources.
        unreadable_folders: The names of those that cannot be listed, by their source.
    """

    root: str
    prefix: str
    places: list[str]
    unreadable_folders: dict[str, str]
    rows: list[Row] = field(default_factory=list)
    retired: list[Row] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    notes: dict[str, dict[str, object]] = field(default_factory=dict)


def match_photos(
    folder: OutputFolder, search: Search, given: Sequence[Path], prune: bool = False
) -> Match:
    """Raises `OutputError` if another card's results hold a name that this run needs."""
    known, root = dict(folder.rows), path_from(folder.path, search.root)
    searched = folder.record.note(SEARCHED)
    prefix = _prefix_by_place(root, searched)
    if prefix is None:
        seen = {row.source for row in known.values()}
        unseen = [photo for photo in search.photos if f"{root}/{photo}" not in seen]
        prefix = _prefix_by_content(folder, search.root, unseen)
    sources = _name_photos(folder, search, root, prefix)

    inside = [Path(os.path.relpath(path, search.root)).as_posix() for path in given]
    places = [posixpath.normpath(f"{root}/{path}") for path in inside]
    unreadable_folders = {posixpath.normpath(f"{root}/{name}"): name for name in search.unreadable}
    match = Match(root, prefix, places, unreadable_folders)
    if prune:
        for row in list(known.values()):
            if row.photo not in sources and is_prunable(folder, match, row.source):
                match.retired.append(known.pop(row.photo))

    stems = _stems_for_new(folder, sources, known)
    for name, source in sources.items():
        if name in known:
            match_known(folder, known[name], source, match, prune)
        else:
            match.rows.append(Row(name, source, stems[name]))

    for path, place, name in zip(given, places, inside, strict=True):
        if path.is_dir():
            searched[place] = prefix if name == "." else f"{prefix}{name}/"
    unreadable = {
        source: note
        for source, note in folder.record.note(UNREADABLE).items()
        if not (prune if is_gone(folder.path, source) else is_below(source, places))
    }
    for source, name in unreadable_folders.items():
        match.failed[prefix + name] = search.unreadable[name]
        unreadable[source] = prefix + name, search.unreadable[name]
    skipped = {} if prune else folder.record.note(SKIPPED)
    skipped |= {prefix + name: "image" for name in search.unsupported}
    read = folder.record.note(VIDEOS)
    skipped |= {
        prefix + name: "video" for name in search.skipped_videos if prefix + name not in read
    }
    for name in search.videos:
        skipped.pop(prefix + name, None)
    match.notes = {SEARCHED: searched, UNREADABLE: unreadable, SKIPPED: skipped}
    return match


def is_prunable(folder: OutputFolder, match: Match, source: str) -> bool:
    """Whether a file that the search did not find is gone or excluded, and not just elsewhere."""
    if is_below(source, list(match.unreadable_folders)):
        return False
    return is_below(source, match.places) or is_gone(folder.path, source)


def _prefix_by_place(root: str, searched: dict[str, str]) -> str | None:
    """A folder inside one that was searched before keeps its place among the outputs."""
    above = max((place for place in searched if is_below(root, [place])), key=len, default=None)
    return None if above is None else searched[above] + f"{root}/".removeprefix(f"{above}/")


def _prefix_by_content(folder: OutputFolder, root: Path, photos: Sequence[str]) -> str:
    """So does one that has moved since."""
    for photo, row in _moved_here(folder, root, photos):
        if ends_with(row.photo, photo):
            return row.photo.removesuffix(photo)
    return ""


def _name_photos(folder: OutputFolder, search: Search, root: str, prefix: str) -> dict[str, str]:
    """The source of each photo, by its name in the results."""
    known = folder.rows
    by_source = {row.source: row.photo for row in known.values()}
    names = {photo: by_source.get(f"{root}/{photo}", prefix + photo) for photo in search.photos}
    # A card that has moved into a folder of the search keeps the shorter names that it had.
    new, taken = [photo for photo in names if names[photo] not in known], set(names.values())
    for photo, row in _moved_here(folder, search.root, new):
        if ends_with(photo, row.photo) and row.photo not in taken and names[photo] not in known:
            names[photo] = row.photo
            taken.add(row.photo)
    sources: dict[str, str] = {}
    for photo, name in names.items():
        if name in sources:
            raise another_card(folder, name)
        sources[name] = f"{root}/{photo}"
    return sources


def _moved_here(
    folder: OutputFolder, root: Path, photos: Sequence[str]
) -> Iterator[tuple[str, Row]]:
    """Each photo with each row of the same file name and content whose own source is gone."""
    by_file_name: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(folder.rows.values(), key=lambda row: len(row.photo)) if photos else ():
        if row.has_mask:
            by_file_name[posixpath.basename(row.photo)].append(row)
    for photo in photos:
        path = root / photo
        for row in by_file_name.get(path.name, ()):
            with suppress(OSError):
                if (
                    row.stamp
                    and row.stamp.size == path.stat().st_size
                    and is_gone(folder.path, row.source)
                    and stamp_photo(str(path)).fingerprint == row.fingerprint
                ):
                    yield photo, row


def _stems_for_new(
    folder: OutputFolder, sources: dict[str, str], known: dict[str, Row]
) -> dict[str, str]:
    new = [name for name in sources if name not in known]
    if not new:
        return {}
    absent = [row for row in known.values() if row.has_mask and row.photo not in sources]
    owners = {comparable(row.stem): row for row in absent}
    for name in new:
        owner = owners.get(comparable(bare_stem(name)))
        if owner and posixpath.dirname(owner.source) != posixpath.dirname(sources[name]):
            raise another_card(folder, name)
    return output_stems(new, (row.stem for row in known.values()))


def match_known(folder: OutputFolder, row: Row, source: str, match: Match, prune: bool) -> None:
    """Sort out a photo whose name the record has: is its file still the same?"""
    path = os.path.join(folder.path, source)  # noqa: PTH118 - as with os.stat, for speed.
    try:
        stamp = stamp_photo(path, row.stamp if source == row.source else None)
    except OSError as error:
        if row.has_mask:
            match.failed[row.photo] = error.strerror or str(error)
        else:
            match.rows.append(replace(row, source=source))
        return
    if row.stamp is None or stamp.fingerprint == row.fingerprint:
        is_same = (source, stamp) == (row.source, row.stamp)
        match.rows.append(row if is_same else replace(with_source(row, source), stamp=stamp))
        return
    if row.has_mask:
        if source == row.source:
            # Cards take turns in one slot, each with its DJI_0001.JPG. An edit keeps its time.
            times = {row.capture.time, _capture_time(path)} - {None}
            is_refused = len(times) > 1 and not prune
        else:
            is_refused = not (prune and is_gone(folder.path, row.source))
        if is_refused:
            raise another_card(folder, row.photo)
    match.retired.append(row)
    match.rows.append(Row(row.photo, source, row.stem))


def _capture_time(path: str) -> str | None:
    with suppress(PhotoError):
        return read_capture(read_exif(Path(path))).time
    return None


def another_card(folder: OutputFolder, photo: str) -> OutputError:
    return OutputError(
        f"{folder.path} holds the results of another photo under the name of {photo}, probably "
        "from another card. Give a new or empty folder to -o."
    )
