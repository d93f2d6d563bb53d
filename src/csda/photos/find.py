"""Search files and folders for photos."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from csda.errors import PhotoError
from csda.files import STATE_FOLDER, is_clutter

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".bmp"}
)
UNREAD_SUFFIXES = frozenset(
    {".dng", ".heic", ".heif", ".avif", ".jxl", ".jp2", ".gif"}
    | {".arw", ".cr2", ".cr3", ".iiq", ".nef", ".orf", ".raf", ".rw2"}
)
VIDEO_SUFFIXES = frozenset({".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mts", ".m2ts"})


@dataclass
class Search:
    """What a search found. Every name is a path below `root`, with forward slashes.

    Attributes:
        videos, skipped_videos: Those that were asked for, and the others.
        unsupported: Images of a kind that we do not read.
        unreadable: Folders that could not be listed, with the cause.
        outputs: Folders that were left out, because csda wrote them.
        others: Files that are no images. Only a search of labelled data lists them.
    """

    root: Path
    photos: list[str] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)
    skipped_videos: list[str] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)


def find_photos(
    paths: Sequence[Path], exclude: Sequence[str] = (), all_videos: bool = False
) -> Search:
    """Find each real photo once, at any depth, leaving out our own output folders.

    Args:
        exclude: Patterns, in any letter case, for a file's or folder's name or its path below the
            root, which is the common parent of `paths`.
        all_videos: Ask for the videos in the folders too, and not only for those among `paths`.
    """
    for path in paths:
        if not path.exists():
            raise PhotoError(f"{path} does not exist.")
    # Not resolved, so that photos are named as the user sees them.
    given = sorted({Path(os.path.abspath(path)) for path in paths})  # noqa: PTH100
    try:
        root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in given]))
    except ValueError:
        raise PhotoError("Give one or more photos or folders, all on the same drive.") from None
    walk = _Walk(Search(root), [pattern.lower().rstrip("/") for pattern in exclude])
    for path in given:
        walk.visit(path.relative_to(root).as_posix(), os.path.realpath(path), path.is_dir())
    search, named = walk.finish(), {path.relative_to(root).as_posix() for path in given}
    found = set(search.videos)
    wanted = found if all_videos else found & named
    search.videos, search.skipped_videos = sorted(wanted), sorted(found - wanted)
    return search


def find_data_files(folder: Path) -> Search:
    """Find every file of a labelled data set, which may itself be one of our outputs.

    Links to one file each count, since many photos can share a mask.
    """
    walk = _Walk(Search(folder), [], is_data=True)
    walk.visit(".", os.path.realpath(folder), is_folder=True)
    return walk.finish()


@dataclass
class _Walk:
    search: Search
    exclude: list[str]
    seen: set[str] = field(default_factory=set)
    links: list[str] = field(default_factory=list)
    is_data: bool = False

    def finish(self) -> Search:
        # Links come last, so that a photo which can be reached both ways keeps its real name.
        for name in self.links:
            path = self.search.root / name
            self.visit(name, os.path.realpath(path), path.is_dir())
        self.search.photos.sort()
        return self.search

    def visit(self, name: str, real_path: str, is_folder: bool) -> None:
        if real_path in self.seen or self._is_excluded(name.lower()):
            return
        if is_folder or not self.is_data:
            self.seen.add(real_path)
        suffix = name[name.rfind(".") :].lower()
        if is_folder:
            self._list(name, real_path)
        elif suffix in PHOTO_SUFFIXES:
            self.search.photos.append(name)
        elif suffix in UNREAD_SUFFIXES:
            self.search.unsupported.append(name)
        elif self.is_data:
            self.search.others.append(name)
        elif suffix in VIDEO_SUFFIXES:
            self.search.videos.append(name)

    def _is_excluded(self, name: str) -> bool:
        return name != "." and any(
            fnmatch(name, pattern) or fnmatch(name.rpartition("/")[2], pattern)
            for pattern in self.exclude
        )

    def _list(self, name: str, real_path: str) -> None:
        try:
            entries = sorted(os.scandir(real_path), key=lambda entry: entry.name)
        except OSError as error:
            self.search.unreadable[name] = error.strerror or str(error)
            return
        is_output = any(entry.name == STATE_FOLDER for entry in entries)
        if is_output and not (self.is_data and name == "."):
            self.search.outputs.append(name)
            return
        for entry in entries:
            child = entry.name if name == "." else f"{name}/{entry.name}"
            if is_clutter(entry.name):
                continue
            if entry.is_symlink():
                self.links.append(child)
            elif entry.is_dir():
                # Resolved, since a junction on Windows is a link that does not say so.
                self.visit(child, os.path.realpath(entry.path), is_folder=True)
            elif entry.is_file():
                self.visit(child, entry.path, is_folder=False)
