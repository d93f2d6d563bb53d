"""Join the layouts that one folder holds, so that every label is either read or named."""

from collections.abc import Sequence
from pathlib import Path

from csda.datasets.layouts.listing import Listing
from csda.errors import counted, name_some


def merge_listings(first: Listing, others: Sequence[Listing]) -> Listing:
    """Add the photos of the others to the first. A photo keeps the first label that it has."""
    for other in others:
        labelled = {one.photo for one in first.photos if one.label_file}
        new = [one for one in other.photos if one.label_file and one.photo not in labelled]
        twice = [one.label_file for one in other.photos if one.photo in labelled]
        _leave_out(first, other, twice, "their photos have labels already")
        if not new:
            first.left_out += [f"Left out: {problem}" for problem in other.problems]
            continue
        # To some layouts every image is a photo, even a mask. Those beside its labelled ones are.
        folders = {one.photo.parent for one in new}
        taken = {path for one in first.photos for path in (one.photo, one.label_file)}
        bare = [
            one
            for one in other.photos
            if not one.label_file and one.photo.parent in folders and one.photo not in taken
        ]
        gained = {one.photo for one in new}
        first.photos = [one for one in first.photos if one.photo not in gained] + new + bare
        first.problems += other.problems
        first.add_mask_names(other.mask_names)
        if other.layout not in first.layout:
            first.layout += f" and {other.layout}"
    return first


def name_unlisted(manifest: Listing, others: Sequence[Listing]) -> None:
    """A manifest chooses its photos, so the other labels in its folder are only named."""
    listed = {one.label_file for one in manifest.photos}
    for other in others:
        unlisted = [one.label_file for one in other.photos if one.label_file not in listed]
        _leave_out(manifest, other, unlisted, f"{manifest.layout} does not list them")


def _leave_out(listing: Listing, other: Listing, files: list[Path | None], cause: str) -> None:
    if labels := [path for path in files if path]:
        listing.left_out.append(
            f"Left out: {counted(len(labels), 'label')} ({other.layout}), since {cause}: "
            f"{name_some(sorted(set(labels)))}."
        )
