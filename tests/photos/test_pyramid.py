import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from csda.photos.decode import Photo
from csda.photos.pyramid import Pyramid


@pytest.fixture(scope="module")
def turned():
    """Upright, it is 2801x1203 and black, with a white box from (1000, 400) to (1400, 700)."""
    pixels = np.zeros((1203, 2801, 3), np.uint8)
    pixels[400:700, 1000:1400] = 255
    exif, content = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(pixels)).save(content, "JPEG", exif=exif, quality=95)
    return Pyramid(Photo(content.getvalue()))


@pytest.mark.parametrize(
    ("box", "size"),
    [
        ((0, 0, 2801, 1203), (256, 256)),
        ((901, 333, 1500, 803), (256, 256)),
        ((990, 390, 1410, 710), (840, 640)),
    ],
)
def test_a_view_keeps_the_photo_in_place_at_any_scale(turned, box, size):
    white = turned.view(box, size)[..., 0] / 255
    step = np.subtract(box[2:], box[:2]) / size
    centre = [np.average(np.arange(size[i]) + 0.5, weights=white.sum(i)) for i in (0, 1)]
    assert box[:2] + centre * step == pytest.approx((1200, 550), abs=0.75)
    assert white.sum() * step.prod() == pytest.approx(400 * 300, rel=0.01)


def test_the_overview_is_a_smaller_decode_and_a_close_view_is_the_photos_own_pixels(turned):
    assert turned.overview().shape == (601, 1400, 3)
    pixels = np.random.default_rng(0).integers(0, 256, (9, 40_000, 3), np.uint8)
    panorama = Pyramid(Photo(pixels))
    assert np.array_equal(
        panorama.view((39_000, 2, 39_010, 7), (10, 5)), pixels[2:7, 39_000:39_010]
    )
    assert panorama.view((0, 0, 40_000, 9), (256, 256)).shape == (256, 256, 3)
