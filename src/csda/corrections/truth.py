"""The rule for truth: an outline of the model's counts once a person has changed or accepted it."""

import logging
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from csda.corrections.proposals import (
    ACCEPTED,
    MARK,
    Proposal,
    label_fingerprint,
    read_list,
    read_mark,
)
from csda.datasets.example import Dataset, Example
from csda.datasets.layouts.listing import ListedPhoto, Listing
from csda.errors import PhotoError, name_some
from csda.files import fingerprint, owner_file
from csda.labels.classes import BLADE_NAME, LabelClass, split_foreground
from csda.photos.copies import near_pairs, photo_signature
from csda.photos.decode import Photo
from csda.threads import map_in_threads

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

    listed: ListedPhoto
    proposal: Proposal | None
    is_marked: bool


def find_reviewed(base: Path, listing: Listing, foreground: str | None) -> dict[Path, Reviewed]:
    """By photo. Their entries get the photo's first name and a review's classes.

    A label with another photo's mark becomes a problem.
    """
    blade = {BLADE_NAME, *split_foreground(foreground)}
    mask_classes = {LabelClass(name=name) for name in listing.mask_names.values()}
    lists, reviewed = cache(read_list), {}
    marks: dict[Path, Proposal | None] = {}
    for listed in listing.photos:
        with listing.noting_problems():
            marks[listed.photo] = read_mark(listed.drawing)
    marked_photos = {mark.fingerprint for mark in marks.values() if mark}
    for place, listed in enumerate(listing.photos):
        mark = marks.get(listed.photo)
        folders = (folder for folder in listed.photo.parents if folder.is_relative_to(base))
        handed_out = {
            n: p for up in folders if (one := lists(up)) for n, p in one.proposals.items()
        }
        proposal = mark or (_find_proposal(listed.photo, handed_out) if handed_out else None)
        is_marked = bool(mark or (listed.drawing and ACCEPTED in listed.drawing.notes))
        if listed.label_file is None or not (
            proposal or is_marked or _is_of_review(listed, base, mask_classes)
        ):
            continue
        if mark and not _is_photo_of(mark, listed.photo, marked_photos):
            listing.problems.append(
                f"{listed.label_file} holds outlines that were handed out for another photo than "
                f"{listed.photo.name}: {mark.photo}. Put each label back with its own photo."
            )
        classes = {shape.label for shape in listed.drawing.shapes} if listed.drawing else set()
        listing.photos[place] = listed = replace(
            listed,
            name=proposal.photo if proposal else "",
            blade=frozenset(found for found in classes if found.key in blade),
        )
        reviewed[listed.photo] = Reviewed(listed, proposal, is_marked)
    if any(found.listed.drawing is None for found in reviewed.values()):
        unknown = {found for found in mask_classes if found.key not in {*blade, MARK, ACCEPTED}}
        listing.problems += _unknown_classes(unknown, "The list of classes")
    return reviewed


def _is_of_review(listed: ListedPhoto, base: Path, mask_classes: Collection[LabelClass]) -> bool:
    """For labels without a mark: a format may lose it, and a CVAT folder of format 1 has none."""
    declared = listed.declared if listed.drawing else mask_classes
    return any(found.key in (MARK, ACCEPTED) for found in declared) or (
        listed.tool == "CVAT" and owner_file(base, "review").exists()
    )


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
            read_mark(found.listed.drawing)
            or (label.has_edge and label.key == found.proposal.label)
        )
    }
    untouched = {
        one for one in examples if not _is_truth(guesses, loaded, reviewed[one.photo], labels[one])
    }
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
    problems = list(dataset.problems)
    for listed in (found.listed for found in reviewed.values()):
        if listed.drawing and listed.label_file:
            classes = {shape.label for shape in listed.drawing.shapes}
            unknown = classes - (listed.blade or frozenset()) - dataset.damage
            problems += _unknown_classes(unknown, f"{listed.label_file.name} ({listed.photo.name})")
    dataset = replace(dataset, examples=kept, rotated=rotated, problems=tuple(problems))
    return Truth(**vars(dataset), untouched=names, is_from_hand_out=bool(loaded))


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
    drawing, proposal = found.listed.drawing, found.proposal
    if drawing and ACCEPTED in drawing.tags:
        return True
    if proposal is None or label.key == proposal.label:
        return False
    if not label.is_empty:
        return not (label.has_edge and label.key in guesses)
    # Nobody deleted outlines that the tool never had.
    if found.is_marked or (drawing and drawing.shapes):
        return True
    # LabelMe loads each photo's file by itself, so one photo says nothing of the next.
    return found.listed.tool != "LabelMe" and proposal.round in loaded_rounds


def _find_proposal(photo: Path, proposals: dict[str, Proposal]) -> Proposal | None:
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


def _unknown_classes(classes: Iterable[LabelClass], where: str) -> list[str]:
    """A slip such as `blades` would turn a blade into background."""
    return [
        f'{where} has the label "{found.name}", which is neither {BLADE_NAME} nor a known other '
        f"object, such as tower or rope. Rename it, or if it is blade, give --foreground "
        f"{BLADE_NAME},{found.name}."
        for found in sorted(classes)
        if found.is_object and not found.names_other_object
    ]
