"""The record of what an output folder holds, which survives a kill at any moment.

It is a file of JSON lines, and a line is added before the files that it names are put in place.
So each file is either one that the ledger knows, or one that somebody else wrote or edited.
"""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from csda.errors import OutputError
from csda.files import STATE_FOLDER, fingerprint, write_atomic
from csda.reports.preview import Preview

FORMAT_VERSION = 1


class Stamp(NamedTuple):
    """A file's identity. While size and time match, the fingerprint need not be taken again."""

    size: int
    modified: int
    fingerprint: str

    @classmethod
    def of(cls, status: os.stat_result, content: bytes) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns, fingerprint(content))

    def is_fresh(self, status: os.stat_result) -> bool:
        return (self.size, self.modified) == (status.st_size, status.st_mtime_ns)


@dataclass(frozen=True)
class Entry:
    """One photo's result. It holds no GPS, since the folder may be passed on.

    Attributes:
        photo: Its path below PHOTOS.
        source: Its path from the output folder.
        stem: The name of its outputs.
        recipe: A fingerprint of the model and the settings.
        stamp: Of the photo. None where it failed.
        correction: The fingerprint of the correction that is its mask, if any.
        files: Its outputs, by their path in the folder.
    """

    photo: str
    source: str
    stem: str
    recipe: str
    status: Literal["ok", "corrected", "failed"]
    stamp: Stamp | None = None
    time: str | None = None
    width: int | None = None
    height: int | None = None
    blade_fraction: float | None = None
    confidence: float | None = None
    error: str | None = None
    correction: str | None = None
    preview: Preview | None = None
    files: dict[str, Stamp] = field(default_factory=dict)


class Ledger:
    """The entries of an output folder, by photo, and every version of each file that we wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / STATE_FOLDER / "ledger.jsonl"
        self.entries: dict[str, Entry] = {}
        self.written: dict[str, list[Stamp]] = defaultdict(list)
        content = self._path.read_bytes() if self._path.exists() else b""
        # What follows the last newline was cut short, and none of its files were put in place.
        self._length = content.rfind(b"\n") + 1
        try:
            for line in content[: self._length].splitlines():
                self._read(line)
        except (ValueError, TypeError, KeyError) as error:
            raise OutputError(
                f"{self._path} cannot be read ({error}). Give a new or empty folder to -o."
            ) from None

    def _read(self, line: bytes) -> None:
        values = json.loads(line)
        if values.pop("format") != FORMAT_VERSION:
            raise ValueError("a newer csda wrote it")
        files = {name: Stamp(*stamp) for name, stamp in values.pop("files").items()}
        if any(name.startswith("/") or ".." in name.split("/") for name in files):
            raise ValueError("it names a file outside its folder")
        if values.get("stamp"):
            values["stamp"] = Stamp(*values["stamp"])
        if values.get("preview"):
            values["preview"] = Preview(*values["preview"])
        self._note(files, Entry(**values, files=files) if values else None)

    def _note(self, files: Mapping[str, Stamp], entry: Entry | None) -> None:
        for name, stamp in files.items():
            self.written[name].append(stamp)
        if entry:
            self.entries[entry.photo] = entry

    def add(self, files: Mapping[str, Stamp], entry: Entry | None = None) -> None:
        """Record a photo's entry with its files, or files that belong to the whole run."""
        line = _line(files, entry)
        with self._path.open("ab") as file:
            file.truncate(self._length)
            file.write(line)
        self._length += len(line)
        self._note(files, entry)

    def compact(self, run_files: Mapping[str, Stamp]) -> None:
        """Forget earlier versions, once none of them is left in the folder."""
        lines = [_line(entry.files, entry) for entry in self.entries.values()]
        content = b"".join([*lines, _line(run_files, None)])
        write_atomic(self._path, content)
        self._length = len(content)

    def identify(self, name: str) -> str:
        """The fingerprint of a file that is as we wrote it. Otherwise "missing" or "edited"."""
        path = f"{self.folder}/{name}"
        try:
            status = os.stat(path)  # noqa: PTH116 - pathlib doubles the time of a repeated run.
        except FileNotFoundError:
            return "missing"
        stamps = self.written.get(name, [])
        if len(stamps) == 1 and stamps[0].is_fresh(status):
            return stamps[0].fingerprint
        found = fingerprint(Path(path).read_bytes())
        return found if any(stamp.fingerprint == found for stamp in stamps) else "edited"


def _line(files: Mapping[str, Stamp], entry: Entry | None) -> bytes:
    values = {"format": FORMAT_VERSION, **(vars(entry) if entry else {}), "files": files}
    return json.dumps(values).encode() + b"\n"
