"""Find the photo that a label file means."""

import posixpath
from collections import defaultdict

from csda.datasets.folders import PHOTO_FOLDERS, first_split, name_to_split
from csda.datasets.layouts.listing import fold
from csda.datasets.layouts.pairing import below_folder
from csda.errors import DataError


class PhotoIndex:
    """Photos by every end of their paths, since that is all that many tools write."""

    def __init__(self, photos: list[str]) -> None:
        self._photos = set(photos)
        self._folders: set[str] = set()
        self._by_end: dict[tuple[str, str], list[str]] = defaultdict(list)
        for photo in photos:
            parts = fold(photo).split("/")
            for depth in range(len(parts)):
                folder = "/".join(parts[:depth])
                self._folders.add(folder)
                for end in _ends(parts[depth:]):
                    # CVAT names the frames of a video without their extension.
                    for key in (end, posixpath.splitext(end)[0]):
                        self._by_end[folder, key].append(photo)

    def named_like(self, label_file: str) -> str | None:
        """The one photo beside a file that shares its name, as both do after a renaming."""
        folder, stem = posixpath.split(posixpath.splitext(fold(label_file))[0])
        found = self._by_end.get((folder, stem), [])
        beside = [photo for photo in found if posixpath.dirname(fold(photo)) == folder]
        return beside[0] if len(beside) == 1 else None

    def locate(self, written: str, label_file: str, subset: str) -> str:
        folder = posixpath.dirname(label_file)
        direct = posixpath.normpath(posixpath.join(folder, written.replace("\\", "/")))
        if direct in self._photos:
            return direct
        # Photos beside the label file are its own. Only where there are none is the search wider.
        folder = fold(folder)
        while folder and folder not in self._folders:
            folder = posixpath.dirname(folder)
        ends = _ends([part for part in fold(written).split("/") if part not in ("", ".", "..")])
        for end in ends:
            found = self._by_end.get((folder, end), [])
            # A folder that the label names may be missing, but never replaced by another one.
            whole = [photo for photo in found if _inner_name(photo, folder) == end]
            found = whole or (found if end == ends[0] else [])
            found = [photo for photo in found if _is_in(photo, subset)] or found
            if len(found) == 1:
                return found[0]
            if found:
                raise DataError(
                    f"{label_file} labels {written}, which fits both {found[0]} and {found[1]}. "
                    "Write the photo's folder in the label file too."
                )
        raise DataError(f"{label_file} labels {written}, but there is no such photo.")


def _ends(parts: list[str]) -> list[str]:
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _inner_name(photo: str, folder: str) -> str:
    below = fold(photo).removeprefix(f"{folder}/")
    return (below_folder(below, PHOTO_FOLDERS) or ("", below))[1]


def _is_in(photo: str, subset: str) -> bool:
    folders, split = fold(photo).split("/")[:-1], name_to_split(subset)
    return first_split(folders) == split if split else fold(subset) in folders
