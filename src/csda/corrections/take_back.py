"""Merge the zip that CVAT exports into the review folder that its task was made from."""

import logging
import shutil
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import SubElement

from csda.corrections.data import inspect_data
from csda.corrections.formats import (
    ANNOTATIONS,
    cvat_images,
    read_annotations,
    write_annotations,
)
from csda.corrections.proposals import ACCEPTED, MARK, HandedOut, Proposal, read_mark, write_list
from csda.datasets.archive import unpack
from csda.datasets.detect import list_data
from csda.datasets.example import BLADE, VOID, Example
from csda.datasets.folders import PHOTO_FOLDERS
from csda.datasets.options import DataOptions
from csda.errors import DataError, counted, name_some
from csda.files import fingerprint, write_atomic
from csda.labels.classes import BLADE_NAME
from csda.labels.cvat import add_mask, cvat_text
from csda.photos.copies import near_pairs, photo_signature
from csda.photos.decode import Photo
from csda.photos.image_file import open_image, read_frame
from csda.progress import Progress

log = logging.getLogger(__name__)


def take_back(archive: Path, folder: Path, handed_out: HandedOut, progress: Progress) -> int:
    """Gives the number of corrections in the zip. Photos that it left alone stay as they are."""
    examples = _read_returned(archive, folder, handed_out, progress)
    root = read_annotations(folder)
    before, images, emptied = cvat_text(root), cvat_images(root), []
    for example in examples:
        name, label = example.photo.name, example.read_label()
        image = images[name] if name in images else SubElement(root, "image")
        image[:] = [tag for tag in image.iterfind("tag") if tag.get("label") == MARK]
        image.attrib |= {"name": name, "width": str(label.shape[1]), "height": str(len(label))}
        SubElement(image, "tag", label=ACCEPTED, source="manual")
        add_mask(image, BLADE_NAME, label == BLADE)
        add_mask(image, "void", label == VOID)
        if not (label == BLADE).any():
            emptied.append(name)
    if emptied:
        photos = counted(len(emptied), "photo")
        log.warning("%s came back with no blade: %s", photos, name_some(emptied))
    if cvat_text(root) != before:
        _keep_a_copy(folder / ANNOTATIONS)
        write_annotations(folder, root)
    return len(examples)


def _read_returned(
    archive: Path, folder: Path, handed_out: HandedOut, progress: Progress
) -> tuple[Example, ...]:
    """The zip as data, with the folder's photos and list in place of any photos of its own."""
    unpacked, proposals = unpack(archive), handed_out.proposals
    is_same: dict[str, bool] = {}
    for place in unpacked.iterdir():
        if place.is_dir() and place.name.lower() in PHOTO_FOLDERS:
            for path in place.rglob("*"):
                if path.name in proposals:
                    is_same[path.name] = _is_same_photo(path, folder, proposals[path.name])
            shutil.rmtree(place)
    write_list(unpacked / "images", handed_out)
    for name in proposals:
        if (folder / name).is_file():
            shutil.copyfile(folder / name, unpacked / "images" / name)
    for listed in list_data(unpacked)[1].photos:
        if (mark := read_mark(listed.drawing)) and (name := listed.photo.name) in proposals:
            is_same[name] = mark.fingerprint == proposals[name].fingerprint
    truth = inspect_data(unpacked, DataOptions(unlabelled="skip"), progress)
    problems = truth.problems
    if others := [name for name in is_same if not is_same[name]]:
        problems = (f"it is of other photos named {name_some(others)}, probably another card's.",)
    elif truth.examples and not (is_same or truth.is_from_hand_out or problems):
        problems = ("it holds neither the photos nor our outlines, so it may be another card's.",)
    if problems:
        raise DataError(
            f"{archive} does not fit {folder}: {name_some(problems, 3)} Export the task that was "
            'made from this folder, as "CVAT for images 1.1" and with its images.'
        )
    return truth.examples


def _is_same_photo(path: Path, folder: Path, proposal: Proposal) -> bool:
    """An upright JPEG should come back as it went. CVAT may have saved any other photo again."""
    if fingerprint(path.read_bytes()) == proposal.fingerprint:
        return True
    if (ours := folder / path.name).is_file():
        with open_image(ours) as image:
            if image.format in ("JPEG", "MPO") and read_frame(ours)[1] == 1:
                return False
    return bool(near_pairs([photo_signature(Photo(path))], [proposal.signature]))


def _keep_a_copy(path: Path) -> None:
    """Under an ending that no reader takes for labels."""
    if path.exists():
        places = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        write_atomic(next(place for place in places if not place.exists()), path.read_bytes())
