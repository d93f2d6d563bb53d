"""Read a DATA in any layout, and find everything that is wrong with it."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from csda.choices import Unlabelled
from csda.datasets.detect import list_data
from csda.datasets.example import Dataset, Example
from csda.datasets.folders import find_photo_root, first_split, name_to_site
from csda.datasets.layouts.listing import Entry, Listing
from csda.datasets.options import DEFAULT_OPTIONS, DataOptions
from csda.errors import DataError, PhotoError
from csda.labels.classes import LabelClass, choose_foreground, list_classes
from csda.labels.drawing import BOUNDING_BOX, Drawing
from csda.labels.encoding import settle_encoding
from csda.labels.masks import MaskContent, survey_mask
from csda.labels.text import explained
from csda.photos.image_file import read_frame
from csda.photos.sizes import Size
from csda.progress import Progress, silent
from csda.threads import map_in_threads

_LISTED_PROBLEMS = 100

log = logging.getLogger(__name__)


def load_dataset(
    path: Path, options: DataOptions = DEFAULT_OPTIONS, progress: Progress = silent
) -> Dataset:
    """Read labelled data, or raise one error that lists its problems. No JPEG is decoded."""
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
    path: Path,
    base: Path,
    listing: Listing,
    options: DataOptions,
    progress: Progress,
) -> Dataset:
    """Open what `list_data` found at `path`. The problems come back with whatever could be read."""
    label_file = next((entry.source for entry in listing.entries if entry.source), base)
    root = find_photo_root(base, [entry.photo for entry in listing.entries], label_file)
    entries = _settle_unlabelled(_without_repeats(listing), options.unlabelled, listing)
    opened = []
    for done, found in enumerate(map_in_threads(_open, entries), 1):
        listing.problems += found.problems
        opened.append(found)
        progress("Reading labels", done, len(entries))

    examples, encoding = [], "unknown encoding"
    top = base if root.is_relative_to(base) else root
    if not entries and listing.problems:
        return Dataset((), root, listing.layout, encoding, _as_given(listing.problems, base))
    with listing.noting_problems():
        encoding, reader_of = _settle_classes(opened, listing, options.foreground)
        for found in opened:
            if not found.problems:
                entry = found.entry
                name = entry.name or entry.photo.relative_to(root).as_posix()
                site = (
                    entry.site
                    or name_to_site(name, options.site_level)
                    or base.name.removesuffix(".zip")
                )
                folders = entry.photo.parent.relative_to(top).parts
                split = entry.split or first_split(folders)
                examples.append(Example(entry.photo, name, site, split, reader_of(found)))
    turned = {found.entry.photo for found in opened if found.orientation != 1}
    log.info("%s: %d photos, %s, %s", path, len(opened), listing.layout, encoding)
    return Dataset(
        tuple(sorted(examples, key=lambda example: example.name)),
        root,
        listing.layout,
        encoding,
        _as_given(listing.problems, base),
        tuple(example.name for example in examples if example.photo in turned),
    )


@dataclass(frozen=True)
class _Opened:
    entry: Entry
    size: Size
    orientation: int
    mask: MaskContent | None
    problems: list[str]


def _without_repeats(listing: Listing) -> list[Entry]:
    first: dict[Path, Entry] = {}
    for entry in listing.entries:
        earlier = first.setdefault(entry.photo, entry)
        if earlier is not entry and earlier == entry:
            log.warning("%s is listed twice, and is used once.", entry.photo)
        elif earlier is not entry:
            places = (f"{one.source} ({one.split or 'no split'})" for one in (earlier, entry))
            listing.problems.append(f"{entry.photo} is labelled twice: {' and '.join(places)}.")
    return list(first.values())


def _settle_unlabelled(entries: list[Entry], choice: Unlabelled, listing: Listing) -> list[Entry]:
    bare = [entry.photo for entry in entries if entry.source is None]
    if choice == "error":
        listing.problems += [
            f"{photo} has no label. Add one, or pass --unlabelled background or skip."
            for photo in bare
        ]
    elif bare:
        fate = "are skipped" if choice == "skip" else "count as having no blade"
        log.warning("%d photos without a label %s, such as %s.", len(bare), fate, bare[0].name)
    blank = Drawing("", None, ())
    return [
        entry if entry.source else replace(entry, drawing=blank)
        for entry in entries
        if entry.source or choice == "background"
    ]


def _open(entry: Entry) -> _Opened:
    size, orientation, mask, problems = (0, 0), 1, None, []
    try:
        size, orientation = read_frame(entry.photo)
    except PhotoError as error:
        problems.append(str(error))
    stated = entry.drawing.size if entry.drawing else None
    if entry.source and not entry.drawing:
        try:
            mask = survey_mask(entry.source)
            stated = mask.size
        except DataError as error:
            problems.append(str(error))
    if not problems and stated and stated != size:
        advice = "Export the label again at the photo's size."
        if stated == size[::-1]:
            advice = (
                "The label was probably drawn without applying the photo's EXIF rotation; "
                "export it again from the upright photo."
            )
        problems.append(
            f"{entry.source} is {stated[0]}x{stated[1]} but its photo {entry.photo.name} is "
            f"{size[0]}x{size[1]} when upright. {advice}"
        )
    return _Opened(entry, size, orientation, mask, problems)


def _settle_classes(
    opened: Sequence[_Opened], listing: Listing, foreground: str | None
) -> tuple[str, Callable[[_Opened], Callable[[], np.ndarray]]]:
    """The encoding in words, and a function that gives an entry's `read_label`."""
    masks = {
        found.entry.source: found.mask for found in opened if found.mask and found.entry.source
    }
    encoding, blade = None, frozenset[LabelClass]()
    if masks:
        encoding = settle_encoding(masks, listing.mask_names, foreground)
        description = encoding.description
    elif any(found.entry.drawing and found.entry.source for found in opened):
        description, blade = _settle_shapes([found.entry for found in opened], listing, foreground)
    else:
        raise DataError("No photo has a label that can be read.")

    def reader_of(found: _Opened) -> Callable[[], np.ndarray]:
        if found.entry.drawing:
            own = blade if found.entry.blade is None else found.entry.blade
            return partial(_render, found.entry.source, found.entry.drawing, found.size, own)
        assert encoding
        assert found.entry.source
        return partial(encoding.read, found.entry.source)

    return description, reader_of


def _render(
    source: Path | None, drawing: Drawing, size: Size, blade: frozenset[LabelClass]
) -> np.ndarray:
    with explained(source and source.name, f"the shapes of {drawing.photo}"):
        return drawing.render(size, blade)


def _settle_shapes(
    entries: Sequence[Entry], listing: Listing, foreground: str | None
) -> tuple[str, frozenset[LabelClass]]:
    drawn = [(entry, entry.drawing.shapes) for entry in entries if entry.drawing]
    every = [shape for entry, shapes in drawn if entry.blade is None for shape in shapes]
    present = {shape.label for shape in every if shape.paint or shape.kind == BOUNDING_BOX}
    present = present or {shape.label for shape in every}
    settled = frozenset(found for entry in entries for found in entry.blade or ())
    is_open = bool(present) or all(entry.blade is None for entry in entries)
    blade = choose_foreground(present, listing.declared, foreground) if is_open else settled
    for entry, shapes in drawn:
        blades = [shape for shape in shapes if shape.label in (entry.blade or blade)]
        for kind in sorted({shape.kind for shape in blades if not shape.paint}):
            fault = f"{entry.source} marks a blade in {entry.photo.name} with a {kind}"
            if kind == BOUNDING_BOX or not any(shape.paint for shape in blades):
                listing.problems.append(f"{fault}, which gives no mask. Export polygons or masks.")
            else:
                log.warning("%s, which has no area and is left out.", fault)
    description = f"shapes, blade is {list_classes(blade | settled) or 'in none'}"
    if others := {found for found in present - blade if found.is_object}:
        description += f"; background also {list_classes(others)}"
    return description, blade


def _as_given(problems: list[str], base: Path) -> tuple[str, ...]:
    """Messages with their paths from the data's folder, which read the same on any machine."""
    inside, name = f"{base}{os.sep}", base.name
    return tuple(problem.replace(inside, "").replace(str(base), name) for problem in problems)
