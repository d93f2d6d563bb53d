"""DATA as every command reads it: labelled data, a review folder, or the corrections in OUT."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from csda.batch.reader import FolderReader, is_output_folder
from csda.corrections.proposals import ACCEPTED, LIST
from csda.corrections.truth import Truth, find_reviewed, keep_truth
from csda.datasets.detect import list_data
from csda.datasets.example import Example
from csda.datasets.folders import name_to_site
from csda.datasets.load import inspect_listing, refuse_problems
from csda.datasets.options import DEFAULT_OPTIONS, DataOptions
from csda.errors import DataError, counted, name_some
from csda.files import owner_file
from csda.inference.runs import Runs
from csda.photos.image_file import read_frame
from csda.progress import Progress, silent

log = logging.getLogger(__name__)


def load_data(
    path: Path, options: DataOptions = DEFAULT_OPTIONS, progress: Progress = silent
) -> Truth:
    """As `datasets.load.load_dataset`, but no guess of the model's counts as a label."""
    truth = inspect_data(path, options, progress)
    refuse_problems(path, truth)
    if truth.untouched and not truth.examples:
        raise DataError(
            f"{path} holds only the model's own outlines. Correct them, or mark the right ones "
            f"as {ACCEPTED}. From CVAT, take the export in with csda review --import."
        )
    return truth


def inspect_data(path: Path, options: DataOptions, progress: Progress) -> Truth:
    """As `load_data`, but the problems come back with whatever could be read."""
    if is_output_folder(path):
        return _corrections_in(path, options.site_level)
    base, listing = list_data(path)
    listing.left_out += [
        f"Left out: the corrections in {folder}. To use them, give that folder as a DATA too."
        for folder in listing.outputs
        if _holds_corrections(folder)
    ]
    reviewed = find_reviewed(base, listing, options.foreground)
    dataset = inspect_listing(path, base, listing, options, progress)
    return keep_truth(dataset, reviewed)


def _holds_corrections(folder: Path) -> bool:
    if not is_output_folder(folder):
        return owner_file(folder, "review").exists() or (folder / LIST).exists()
    with FolderReader(folder) as reader, reader.reading() as rows:
        return any(row.correction for row in rows.values())


def _corrections_in(path: Path, site_level: int) -> Truth:
    examples, gone = [], []
    with FolderReader(path) as folder, folder.reading() as rows:
        for name, row in sorted(rows.items()):
            if not (mask := folder.correction_of(row)):
                continue
            if photo := folder.photo_file(name):
                site = name_to_site(name, site_level) or path.resolve().name
                examples.append(Example(photo.resolve(), name, site, None, partial(_label, mask)))
            else:
                gone.append(name)
    if gone:
        log.warning(
            "%d corrections are left out until csda segment sees their photos again: %s",
            len(gone),
            name_some(gone),
        )
    if not examples:
        raise DataError(
            f"{path} holds no corrections with their photos. Its other masks are the model's own, "
            "and no truth. Correct some with csda review."
        )
    rotated = tuple(example.name for example in examples if read_frame(example.photo)[1] != 1)
    layout, encoding = "an output folder", "its corrections"
    log.info("%s: %s, %s, %s", path, counted(len(examples), "photo"), layout, encoding)
    return Truth(tuple(examples), folder.path, layout, encoding, rotated=rotated)


def _label(mask: Runs) -> np.ndarray:
    return mask.to_mask().view(np.uint8)
