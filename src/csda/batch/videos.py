"""Turn a run's videos into frames in the output folder, which are photos from then on."""

import os
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from csda.batch.columns import Columns
from csda.batch.folder import OutputFolder
from csda.batch.identity import Match, another_card, is_prunable, match_known
from csda.batch.names import FRAMES, output_stems
from csda.batch.record import VIDEOS, check_inside
from csda.batch.row import Row
from csda.batch.sources import ends_with, is_gone
from csda.batch.stamps import Stamp
from csda.batch.update import Outcome
from csda.files import fingerprint, write_atomic
from csda.photos.find import Search
from csda.photos.image_file import UnreadablePhotoError
from csda.photos.video import sharpest_frames
from csda.progress import Progress

_SAMPLE_BYTES = 1 << 20


class Video(NamedTuple):
    """What the record notes of a video, under its name.

    Attributes:
        source: Its path from the output folder.
        every: The interval of `frames`. None until the video has been read whole, to its end.
        frames: The time of each in seconds, by its name as a photo.
    """

    source: str
    fingerprint: str
    every: float | None
    frames: dict[str, float]


@dataclass
class Videos:
    """The videos of a folder, during a run that holds it.

    Attributes:
        match: The run's photos, to which the frames are added.
    """

    folder: OutputFolder
    match: Match
    prune: bool

    def __post_init__(self) -> None:
        notes = self.folder.record.note(VIDEOS)
        self._known = {name: Video(*note) for name, note in notes.items()}
        check_inside([*self._known, *(f for video in self._known.values() for f in video.frames)])

    def add(self, search: Search, every: float, progress: Progress) -> None:
        """Raises `OutputError`, before any write, if another card's video has a name in use."""
        by_source = {video.source: name for name, video in self._known.items()}
        wanted: dict[str, str] = {}
        for path in search.videos:
            source = f"{self.match.root}/{path}"
            name = by_source.get(source) or self._name_for(path, source, wanted)
            if wanted.setdefault(name, source) != source:
                raise another_card(self.folder, name)
        found = self._identify(wanted)
        seen = {f"{self.match.root}/{path}" for path in (*search.videos, *search.skipped_videos)}
        leaving = [name for name in self._known if self._must_leave(name, found.get(name), seen)]

        self.folder.retire([row for row in self.match.retired if row.photo not in self._known])
        self.match.retired = []
        for name in leaving:
            self._retire_frames(name, keep=())
            del self._known[name]
            self._commit()
        for done, (name, video) in enumerate(found.items()):
            progress("Reading videos", done, len(found))
            known = self._known.get(name, video)
            self._known[name] = known._replace(source=video.source)
            if known.every != every or not all(self._path(f).exists() for f in known.frames):
                self._read(name, every)
            self._add_rows(name)
            progress("Reading videos", done + 1, len(found))
        if found:
            self._commit()

    def _name_for(self, path: str, source: str, taken: Container[str]) -> str:
        """Of a video at a new source. One that has moved there keeps the name that it had."""
        if self.match.prefix + path not in self._known:
            for name, video in self._known.items():
                with suppress(OSError):
                    if (
                        (ends_with(path, name) or ends_with(name, path))
                        and name not in taken
                        and is_gone(self.folder.path, video.source)
                        and _fingerprint(self.folder.path / source) == video.fingerprint
                    ):
                        return name
        return self.match.prefix + path

    def _identify(self, sources: Mapping[str, str]) -> dict[str, Video]:
        found = {}
        for name, source in sources.items():
            try:
                found[name] = Video(source, _fingerprint(self.folder.path / source), None, {})
            except OSError as error:
                self.match.failed[name] = error.strerror or str(error)
        return found

    def _must_leave(self, name: str, found: Video | None, seen: Container[str]) -> bool:
        """By the rules for a photo that has no capture time."""
        source = self._known[name].source
        if found is None:
            return (
                self.prune and source not in seen and is_prunable(self.folder, self.match, source)
            )
        if found.fingerprint == self._known[name].fingerprint:
            return False
        if found.source != source and not (self.prune and is_gone(self.folder.path, source)):
            raise another_card(self.folder, name)
        return True

    def _read(self, name: str, every: float) -> None:
        video, frames = self._known[name]._replace(every=None), {}
        # Noted first, so that the frames of a stopped run are known to be of this content.
        self._known[name] = video
        self._commit()
        earlier = {frame: at for frame, at in video.frames.items() if self._path(frame).exists()}
        try:
            for seconds, jpeg in sharpest_frames(self.folder.path / video.source, every):
                frame = f"{name}/{seconds:08.3f}s.jpg"
                frames[frame] = round(seconds, 3)
                if not self._path(frame).exists():
                    write_atomic(self._path(frame), jpeg, durably=True)
        except UnreadablePhotoError as error:
            # Its card may only have dropped out, so nothing leaves, and the next run tries again.
            self.match.failed[name] = error.cause
            self._known[name] = video._replace(frames=earlier | frames)
            self._commit([Outcome(Row(name, video.source, name, error=error.cause))])
            return
        rows = self.folder.rows
        for frame in earlier.keys() & rows.keys() - frames.keys():
            if self.folder.correction_of(rows[frame]):
                frames[frame] = earlier[frame]
        self._retire_frames(name, keep=frames)
        self._known[name] = video._replace(every=every, frames=frames)
        self._commit()

    def _add_rows(self, name: str) -> None:
        rows, frames, match = self.folder.rows, self._known[name].frames, self.match
        new = [frame for frame in frames if frame not in rows]
        stems = (
            output_stems(new, (row.stem for row in (*rows.values(), *match.rows))) if new else {}
        )
        first = len(match.rows)
        for frame in sorted(frames):
            if frame in rows:
                match_known(self.folder, rows[frame], f"{FRAMES}/{frame}", match, self.prune)
            else:
                match.rows.append(Row(frame, f"{FRAMES}/{frame}", stems[frame]))
        for place, row in enumerate(match.rows[first:], first):
            if not row.has_mask:
                columns: Columns = {"video": name, "video_time": frames[row.photo]}
                match.rows[place] = replace(row, columns=columns)

    def _retire_frames(self, name: str, keep: Container[str]) -> None:
        """A frame goes to `earlier/` with its results. So does the row of a damaged video."""
        rows = self.folder.rows
        leaving = [rows[name]] if name in rows else []
        for row in rows.values():
            if row.source.startswith(f"{FRAMES}/{name}/") and row.photo not in keep:
                own = {f"{FRAMES}/{name}/{Path(row.source).name}": row.stamp or Stamp(0, 0, "")}
                leaving.append(replace(row, files=row.files | own))
        self.folder.retire(leaving)
        # What is left was never segmented.
        for path in self._path(name).glob("[0-9]*.[0-9][0-9][0-9]s.jpg"):
            if f"{name}/{path.name}" not in keep:
                path.unlink()

    def _commit(self, outcomes: Sequence[Outcome] = ()) -> None:
        self.folder.commit(outcomes, notes={VIDEOS: self._known})

    def _path(self, name: str) -> Path:
        return self.folder.path / FRAMES / name


def _fingerprint(path: Path) -> str:
    """Of the size and both ends, since a video is too large to read on every run."""
    with path.open("rb") as file:
        start, size = file.read(_SAMPLE_BYTES), file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _SAMPLE_BYTES))
        return fingerprint(b"%d%b%b" % (size, start, file.read()))
