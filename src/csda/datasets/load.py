"""Read a DATA in any layout, and find everything that is wrong with it."""

import logging
import os
from functools import partial
from pathlib import Path

from csda.choices import Unlabelled
from csda.datasets.detect import list_data
from csda.datasets.example import Dataset, Example
from csda.datasets.folders import find_photo_root, first_split, name_to_site
from csda.datasets.label_reader import LabelReader, settle_labels
from csda.datasets.layouts.listing import ListedPhoto, Listing
from csda.datasets.opening import OpenedPhoto, open_photo
from csda.datasets.options import DEFAULT_OPTIONS, DataOptions
from csda.errors import DataError, counted
from csda.labels.classes import LabelClass
from csda.progress import Progress, silent
from csda.threads import map_in_threads

_LISTED_PROBLEMS = 100

log = logging.getLogger(__name__)


def load_dataset(
    path: Path, options: DataOptions = DEFAULT_OPTIONS, progress: Progress = silent
) -> Dataset:
    """Read labelled data, or raise one error that lists its problems. No JPEG is decoded.

    Every label counts. `corrections.data.load_data` also leaves out the model's own outlines.
    """
    dataset = inspect_listing(path, *list_data(path), options, progress)
    refuse_problems(path, dataset)
    return dataset


def refuse_problems(path: Path, dataset: Dataset) -> None:
    if problems := dataset.problems:
        lines = [f"{path} cannot be used as it is:", *problems[:_LISTED_PROBLEMS]]
        if more := problems[_LISTED_PROBLEMS:]:
            lines.append(f"... and {len(more)} more, which csda check lists.")
        raise DataError("\n  ".join(lines))


def inspect_listing(
    path: Path, base: Path, listing: Listing, options: DataOptions, progress: Progress
) -> Dataset:
    """Open what `list_data` found at `path`. The problems come back with whatever could be read."""
    label_file = next((one.label_file for one in listing.photos if one.label_file), base)
    root = find_photo_root(base, [one.photo for one in listing.photos], label_file)
    photos = _settle_unlabelled(_without_repeats(listing), options.unlabelled, listing)
    opened = []
    for one in map_in_threads(partial(open_photo, encoding=options.mask_encoding), photos):
        listing.problems += one.problems
        opened.append(one)
        progress("Reading labels", len(opened), len(photos))

    examples: list[Example] = []
    encoding, damage = "unknown encoding", frozenset[LabelClass]()
    if opened or not listing.problems:
        with listing.noting_problems():
            reader = settle_labels(opened, listing, options)
            encoding, damage = reader.describe(), reader.shapes.damage if reader.shapes else damage
            usable = (one for one in opened if not one.problems)
            examples = [_to_example(one, reader, base, root, options.site_level) for one in usable]
        log.info("%s: %s, %s, %s", path, counted(len(opened), "photo"), listing.layout, encoding)
    left_out = _with_short_paths(listing.left_out, base)
    for sentence in left_out:
        log.warning("%s", sentence)
    rotated = {one.listed.photo for one in opened if one.is_rotated}
    return Dataset(
        tuple(sorted(examples, key=lambda example: example.name)),
        root,
        listing.layout,
        encoding,
        problems=_with_short_paths(listing.problems, base),
        rotated=tuple(example.name for example in examples if example.photo in rotated),
        left_out=left_out,
        damage=damage,
    )


def _without_repeats(listing: Listing) -> list[ListedPhoto]:
    first: dict[Path, ListedPhoto] = {}
    for listed in listing.photos:
        earlier = first.setdefault(listed.photo, listed)
        if earlier is not listed and earlier == listed:
            log.warning("%s is listed twice, and is used once.", listed.photo)
        elif earlier is not listed:
            places = (f"{one.label_file} ({one.split or 'no split'})" for one in (earlier, listed))
            listing.problems.append(f"{listed.photo} is labelled twice: {' and '.join(places)}.")
    return list(first.values())


def _settle_unlabelled(
    photos: list[ListedPhoto], choice: Unlabelled, listing: Listing
) -> list[ListedPhoto]:
    bare = [one.photo for one in photos if one.label_file is None]
    if choice == "error":
        listing.problems += [
            f"{photo} has no label. Add one, or pass --unlabelled background or skip."
            for photo in bare
        ]
    elif bare:
        fate = "Skipped" if choice == "skip" else "Taken to have no blade"
        count = counted(len(bare), "photo")
        log.warning("%s: %s without a label, such as %s.", fate, count, bare[0].name)
    return [one for one in photos if one.label_file or choice == "background"]


def _to_example(
    opened: OpenedPhoto, reader: LabelReader, base: Path, root: Path, site_level: int
) -> Example:
    listed = opened.listed
    name = listed.name or listed.photo.relative_to(root).as_posix()
    site = listed.site or name_to_site(name, site_level) or base.name.removesuffix(".zip")
    folders = listed.photo.parent.relative_to(base if root.is_relative_to(base) else root).parts
    split = listed.split or first_split(folders)
    return Example(listed.photo, name, site, split, reader.for_photo(opened))


def _with_short_paths(messages: list[str], base: Path) -> tuple[str, ...]:
    """Messages with their paths from the data's folder, which read the same on any machine."""
    inside, name = f"{base}{os.sep}", base.name
    return tuple(message.replace(inside, "").replace(str(base), name) for message in messages)
