"""The rule for truth: an outline of the model's counts once a person has changed or accepted it."""

import logging
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from csda.corrections.proposals import (
    ACCEPTED,
    MARK,
    Proposal,
    label_fingerprint,
    read_list,
    read_mark,
)
from csda.datasets.example import Dataset, Example
from csda.datasets.layouts.listing import Entry, Listing
from csda.errors import PhotoError, name_some
from csda.files import fingerprint, owner_file
from csda.labels.classes import BLADE_NAME, LabelClass
from csda.photos.copies import near_pairs, photo_signature
from csda.photos.decode import Photo
from csda.threads import map_in_threads

OTHER_PARTS = ("tower", "nacelle", "hub", "spinner", "rope", "hand")
"""What a reviewer may call a shape that is no blade."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Truth(Dataset):
    """Labelled data without the model's guesses.

    Attributes:
        untouched: Photos of `csda review` whose outlines nobody changed or accepted.
        is_from_hand_out: Whether some label shows that its tool had loaded our outlines.
    """

    untouched: tuple[str, ...] = ()
    is_from_hand_out: bool = False


class Reviewed(NamedTuple):
    """A label that came through a review.

    Attributes:
        proposal: None if both its mark and the list are lost.
        is_marked: Whether the label itself shows that it began as ours.
    """

    entry: Entry
    proposal: Proposal | None
    is_marked: bool


def find_reviewed(base: Path, listing: Listing, foreground: str | None) -> dict[Path, Reviewed]:
    """By photo. Their entries get the photo's first name and a review's classes.

    A label with an unknown class, or with another photo's mark, becomes a problem.
    """
    declared = {found.key for found in listing.declared} | set(listing.mask_names.values())
    # A format may lose the marks, and a CVAT folder of format 1 has none.
    is_all_ours = not declared.isdisjoint({MARK, ACCEPTED}) or (
        listing.layout == "CVAT" and owner_file(base, "review").exists()
    )
    blade = {BLADE_NAME, *(word.strip().casefold() for word in (foreground or "").split(","))}
    lists, reviewed = cache(read_list), {}
    marks: dict[Path, Proposal | None] = {}
    for entry in listing.entries:
        with listing.noting_problems():
            marks[entry.photo] = read_mark(entry.drawing)
    marked_photos = {mark.fingerprint for mark in marks.values() if mark}
    for place, entry in enumerate(listing.entries):
        mark = marks.get(entry.photo)
        folders = (folder for folder in entry.photo.parents if folder.is_relative_to(base))
        listed = {n: p for up in folders if (one := lists(up)) for n, p in one.proposals.items()}
        proposal = mark or (_listed(entry.photo, listed) if listed else None)
        is_marked = bool(mark or (entry.drawing and ACCEPTED in entry.drawing.notes))
        if entry.source is None or not (proposal or is_marked or is_all_ours):
            continue
        if mark and not _is_photo_of(mark, entry.photo, marked_photos):
            listing.problems.append(
                f"{entry.source} holds outlines that were handed out for another photo than "
                f"{entry.photo.name}: {mark.photo}. Put each label back with its own photo."
            )
        classes = {shape.label for shape in entry.drawing.shapes} if entry.drawing else set()
        listing.problems += _unknown_classes(classes, blade, f"{entry.source} ({entry.photo.name})")
        listing.entries[place] = entry = replace(
            entry,
            name=proposal.photo if proposal else "",
            blade=frozenset(found for found in classes if found.key in blade),
        )
        reviewed[entry.photo] = Reviewed(entry, proposal, is_marked)
    if reviewed:
        named = (LabelClass(name=name) for name in set(listing.mask_names.values()))
        listing.problems += _unknown_classes(named, {*blade, MARK, ACCEPTED}, "The list of classes")
    return reviewed


def keep_truth(dataset: Dataset, reviewed: dict[Path, Reviewed]) -> Truth:
    """Leave out the labels that are still the model's guess, or that cannot be told from one."""
    examples = [example for example in dataset.examples if example.photo in reviewed]
    labels = dict(zip(examples, map_in_threads(_summarise, examples), strict=True))
    guesses = {found.proposal.label for found in reviewed.values() if found.proposal}
    loaded = {
        found.proposal.round
        for example, label in labels.items()
        if (found := reviewed[example.photo]).proposal
        and (
            read_mark(found.entry.drawing) or (label.has_edge and label.key == found.proposal.label)
        )
    }
    # LabelMe loads each photo's file by itself, so one photo says nothing of the next.
    is_truth = partial(_is_truth, guesses, set() if dataset.layout == "LabelMe" else loaded)
    untouched = {one for one in examples if not is_truth(reviewed[one.photo], labels[one])}
    names = tuple(sorted(example.name for example in untouched))
    if names:
        log.warning(
            "%d of %d outlines were neither changed nor accepted, so they are left out: %s",
            len(names),
            len(dataset.examples),
            name_some(names),
        )
    kept = tuple(example for example in dataset.examples if example not in untouched)
    rotated = tuple(name for name in dataset.rotated if name not in names)
    values: dict[str, Any] = vars(dataset) | {"examples": kept, "rotated": rotated}
    return Truth(**values, untouched=names, is_from_hand_out=bool(loaded))


class _Label(NamedTuple):
    key: str
    is_empty: bool
    has_edge: bool


def _summarise(example: Example) -> _Label:
    label = example.read_label()
    return _Label(label_fingerprint(label), not label.any(), bool(label.min() < label.max()))


def _is_truth(
    guesses: Collection[str], loaded_rounds: Collection[int], found: Reviewed, label: _Label
) -> bool:
    drawing, proposal = found.entry.drawing, found.proposal
    if drawing and ACCEPTED in drawing.tags:
        return True
    if proposal is None or label.key == proposal.label:
        return False
    if not label.is_empty:
        return not (label.has_edge and label.key in guesses)
    # Nobody deleted outlines that the tool never had.
    return found.is_marked or bool(drawing and drawing.shapes) or proposal.round in loaded_rounds


def _listed(photo: Path, proposals: dict[str, Proposal]) -> Proposal | None:
    """By content, since files get renamed, or by name for a photo that was saved again."""
    named = proposals.get(photo.name)
    with suppress(OSError):
        content = fingerprint(photo.read_bytes())
        return next(
            (p for p in (named, *proposals.values()) if p and p.fingerprint == content), named
        )
    return named


def _is_photo_of(mark: Proposal, path: Path, marked_photos: Collection[str]) -> bool:
    """The same file, or the same picture saved again, as when somebody strips its GPS."""
    with suppress(PhotoError):  # The loader names a photo that cannot be read.
        photo = Photo(path)
        if (content := fingerprint(photo.content)) in marked_photos:
            return content == mark.fingerprint
        return bool(near_pairs([photo_signature(photo)], [mark.signature]))
    return True


def _unknown_classes(
    classes: Iterable[LabelClass], known: Collection[str], where: str
) -> list[str]:
    """A slip such as `blades` would turn a blade into background."""
    return [
        f'{where} has the label "{found.name}", which is neither {BLADE_NAME} nor one of '
        f"{', '.join(OTHER_PARTS)}. Rename it, or if it is blade, give --foreground "
        f"{BLADE_NAME},{found.name}."
        for found in sorted(classes)
        if found.is_object and found.key not in known and found.key not in OTHER_PARTS
    ]
