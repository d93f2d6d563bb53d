"""Open a photo's header and its mask, and see whether the two fit."""

from dataclasses import dataclass

from csda.choices import MaskEncoding
from csda.datasets.layouts.listing import ListedPhoto
from csda.errors import DataError, PhotoError
from csda.labels.mask_pixels import Decoding
from csda.labels.survey import MaskSurvey, survey_mask
from csda.photos.image_file import read_frame
from csda.photos.sizes import Size


@dataclass(frozen=True)
class OpenedPhoto:
    """`size` is the upright photo's, and `mask` is None where the label is no mask image."""

    listed: ListedPhoto
    size: Size
    is_rotated: bool
    mask: MaskSurvey | None
    problems: list[str]


def open_photo(listed: ListedPhoto, encoding: MaskEncoding) -> OpenedPhoto:
    size, orientation, mask, problems = (0, 0), 1, None, []
    try:
        size, orientation = read_frame(listed.photo)
    except PhotoError as error:
        problems.append(str(error))
    label_size = listed.drawing.size if listed.drawing else None
    if listed.label_file and not listed.drawing:
        try:
            mask = survey_mask(listed.label_file, Decoding(encoding))
            label_size = mask.size
        except DataError as error:
            problems.append(str(error))
    if not problems and label_size and label_size != size:
        problems.append(_describe_misfit(listed, label_size, size))
    return OpenedPhoto(listed, size, orientation != 1, mask, problems)


def _describe_misfit(listed: ListedPhoto, label_size: Size, size: Size) -> str:
    advice = "Export the label again at the photo's size."
    if label_size == size[::-1]:
        advice = (
            "The label was probably drawn without applying the photo's EXIF rotation; "
            "export it again from the upright photo."
        )
    return (
        f"{listed.label_file} is {label_size[0]}x{label_size[1]} but its photo "
        f"{listed.photo.name} is {size[0]}x{size[1]} when upright. {advice}"
    )
