"""The output folder under review, for several threads at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from csda.batch.folder import OutputFolder
from csda.batch.masks import Correction
from csda.batch.names import preview_name
from csda.batch.row import Row
from csda.batch.update import find_photo
from csda.errors import OutputError, PhotoError
from csda.photos.pyramid import Pyramid
from csda.reports.photos import Shown
from csda.reports.rows import shown

_OPEN_PHOTOS = 4
"""Kept decoded: the one on the screen, its neighbours, and another tab's."""


class UnknownPhotoError(OutputError):
    def __init__(self) -> None:
        super().__init__("This photo has changed or left the results. Reload the page.")


class Results:
    """A photo goes by its row's key, so a request never reaches another that has taken its name."""

    def __init__(self, folder: OutputFolder) -> None:
        self.path = folder.path
        self._folder, self._turn = folder, threading.RLock()
        self._listed: dict[str, Row] = {}
        self.pyramid = lru_cache(_OPEN_PHOTOS)(self._read_photo)

    @contextmanager
    def folder(self) -> Iterator[OutputFolder]:
        with self._turn:
            yield self._folder

    def rows(self) -> list[Row]:
        """Those that have a mask. From now on their keys are known."""
        with self.folder() as folder:
            self._listed = {row.key: row for row in folder.rows.values() if row.has_mask}
            return list(self._listed.values())

    def listed(self, key: str) -> Row:
        """As it last came from `rows`. This never waits for a save."""
        if key not in self._listed:
            raise UnknownPhotoError
        return self._listed[key]

    def row(self, key: str) -> Row:
        """As it is now."""
        with self.folder() as folder:
            row = folder.rows.get(self.listed(key).photo)
        if row is None or row.key != key or not row.has_mask:
            raise UnknownPhotoError
        return row

    def version(self, row: Row) -> str:
        """Names the photo's correction. Empty while its mask is the model's."""
        with self.folder() as folder:
            correction = folder.correction_of(row)
        return Correction(correction).fingerprint if correction else ""

    def state(self, key: str) -> dict[str, object]:
        """What the page needs to show a photo's mask and to change it."""
        with self.folder() as folder, folder.reading():
            row = self.row(key)
            return {
                "size": (row.width, row.height),
                "version": self.version(row),
                "mask": folder.mask(row.photo).flips.tolist(),
                "row": shown_in_app(row).as_row(),
            }

    def preview(self, key: str) -> bytes:
        path = (self.path / preview_name(self.listed(key).stem)).resolve()
        # A folder may come from a stranger, with links that lead out of it.
        if not (path.is_relative_to(self.path.resolve()) and path.is_file()):
            raise UnknownPhotoError
        return path.read_bytes()

    def _read_photo(self, key: str) -> Pyramid:
        with self.folder() as folder:
            row = self.row(key)
            task = folder.task_for(row)
        photo, _ = find_photo(task)
        if photo is None:
            raise PhotoError(f"{row.photo} is no longer where it was segmented.")
        return Pyramid(photo)


def shown_in_app(row: Row) -> Shown:
    return shown(row)._replace(picture=f"photos/{row.key}/preview")
