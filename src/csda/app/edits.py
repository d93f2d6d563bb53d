"""What the page may ask to have done to a mask, within limits."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from csda.corrections.clicks.click import Click
from csda.corrections.clicks.tool import ClickTool
from csda.corrections.edits import brushed
from csda.errors import DataError
from csda.inference.runs import Runs
from csda.photos.pillow import MAX_PIXELS
from csda.photos.pyramid import Pyramid
from csda.photos.sizes import Box, Size

Share = Annotated[float, Field(ge=0, le=1)]
Place = Annotated[float, Field(ge=-MAX_PIXELS, le=MAX_PIXELS)]
Flip = Annotated[int, Field(ge=0, le=2 * MAX_PIXELS)]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Stroke(Strict):
    """In the photo's pixels."""

    points: Annotated[list[tuple[Place, Place]], Field(min_length=1, max_length=20_000)]
    radius: Annotated[float, Field(gt=0, le=16_000)]
    is_blade: bool


class Clicks(Strict):
    """The photo's clicks, of which the last is new, and the part of it that is on the screen."""

    places: Annotated[list[tuple[Share, Share, bool]], Field(min_length=1, max_length=100)]
    frame: Box


class Edit(Strict):
    """The page sends the mask that it shows, so that what is saved is what the person saw.

    Attributes:
        version: Of the correction that it replaces.
        mask: The flips of its runs. None asks for the model's mask.
    """

    version: Annotated[str, Field(pattern=r"^[0-9a-f]{0,16}$")]
    mask: list[Flip] | None
    clicks: Clicks | None = None
    stroke: Stroke | None = None

    def apply(self, photo: Pyramid, tool: ClickTool) -> Runs | None:
        if self.mask is None:
            return None
        mask = checked_runs(self.mask, photo.size)
        if self.stroke:
            mask = brushed(mask, self.stroke.points, self.stroke.radius, self.stroke.is_blade)
        if self.clicks:
            clicks = [Click(*place) for place in self.clicks.places]
            frame = checked_box(self.clicks.frame, photo.size)
            if not clicks[-1].centred(photo.size).within(frame, photo.size):
                raise DataError("The click is outside the part of the photo that is seen.")
            mask = tool.apply(photo, mask, clicks, frame)
        return mask


def checked_runs(numbers: list[int], size: Size) -> Runs:
    flips = np.array(numbers, np.int64)
    rows = flips // (size[0] + 1)
    is_paired = len(flips) % 2 == 0 and np.array_equal(rows[::2], rows[1::2])
    if not is_paired or (np.diff(flips) <= 0).any() or rows.max(initial=0) >= size[1]:
        raise DataError(f"This is no mask of {size[0]}x{size[1]} pixels.")
    return Runs(size, flips)


def checked_box(box: Box, size: Size) -> Box:
    left, top, right, bottom = box
    if not (0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]):
        raise DataError(f"This is no part of a photo of {size[0]}x{size[1]} pixels.")
    return box
