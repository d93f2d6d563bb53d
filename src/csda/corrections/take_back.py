"""Merge the zip that CVAT exports into the review folder that its task was made from."""

import logging
import shutil
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import SubElement

from csda.corrections.formats import ANNOTATIONS, cvat_images, read_annotations, write_annotations
from csda.datasets.archive import unpack
from csda.datasets.example import BLADE, VOID, Dataset
from csda.datasets.folders import PHOTO_FOLDERS
from csda.datasets.load import inspect_dataset
from csda.datasets.proposals import ACCEPTED, RECORD, Record
from csda.errors import DataError, name_some
from csda.files import write_atomic
from csda.labels.classes import BLADE_NAME
from csda.labels.cvat import add_mask, cvat_text
from csda.progress import Progress

log = logging.getLogger(__name__)


def take_back(archive: Path, folder: Path, record: Record, progress: Progress) -> int:
    """Gives the number of corrections in the zip. Photos that it left alone stay as they are."""
    examples = _read_returned(archive, folder, record, progress).examples
    root = read_annotations(folder)
    before, images, emptied = cvat_text(root), cvat_images(root), []
    for example in examples:
        name, label = example.photo.name, example.read_label()
        image = images[name] if name in images else SubElement(root, "image")
        image[:] = []
        image.attrib |= {"name": name, "width": str(label.shape[1]), "height": str(len(label))}
        SubElement(image, "tag", label=ACCEPTED, source="manual")
        add_mask(image, BLADE_NAME, label == BLADE)
        add_mask(image, "void", label == VOID)
        if not (label == BLADE).any():
            emptied.append(name)
    if emptied:
        log.warning("%d photos came back with no blade: %s", len(emptied), name_some(emptied))
    if cvat_text(root) != before:
        _keep_a_copy(folder / ANNOTATIONS)
        write_annotations(folder, root)
    return len(examples)


def _read_returned(archive: Path, folder: Path, record: Record, progress: Progress) -> Dataset:
    """The zip as data, with the folder's photos and record in place of any photos of its own."""
    unpacked = unpack(archive)
    for place in unpacked.iterdir():
        if place.is_dir() and place.name.lower() in PHOTO_FOLDERS:
            shutil.rmtree(place)
    (unpacked / "images").mkdir()
    for name in (RECORD, *record.proposals):
        if (folder / name).is_file():
            shutil.copyfile(folder / name, unpacked / "images" / name)
    dataset = inspect_dataset(
        unpacked, foreground=None, unlabelled="skip", site_level=1, progress=progress
    )
    if dataset.problems:
        raise DataError(
            f"{archive} does not fit {folder}: {name_some(dataset.problems, 3)} Export the task "
            'that was made from this folder, as "CVAT for images 1.1".'
        )
    return dataset


def _keep_a_copy(path: Path) -> None:
    """Under an ending that no reader takes for labels."""
    if path.exists():
        places = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        write_atomic(next(place for place in places if not place.exists()), path.read_bytes())
