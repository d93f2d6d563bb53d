import io

import cv2
import numpy as np
import pytest
import simplejpeg
from PIL import ExifTags, Image

from csda.photos.blocks import Blocks
from csda.photos.decode import Photo
from csda.photos.image_file import UnreadablePhotoError

KINDS = {
    "4:2:0": {"subsampling": 2},
    "4:2:2": {"subsampling": 1},
    "4:4:4": {"subsampling": 0},
    "own tables": {"optimize": True},
    "restarts": {"restart_marker_blocks": 3},
    "finest": {"quality": 100, "subsampling": 0},
    "coarsest": {"quality": 3},
}


def picture(size=(203, 117)):
    """Noise, which fills blocks to their last coefficient, beside flat and smooth parts."""
    pixels = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), np.uint8)
    pixels[:, 90:] = cv2.blur(pixels[:, 90:], (7, 7))
    pixels[40:80, :48], pixels[40:80, 48:64] = 255, 0
    return Image.fromarray(pixels)


def saved(image, kind="JPEG", **options):
    content = io.BytesIO()
    image.save(content, kind, **{"quality": 90} | options)
    return content.getvalue()


def decoded(content):
    """Strictly, and with each block's colour left unmixed with its neighbour's."""
    return simplejpeg.decode_jpeg(content, fastupsample=True, fastdct=True)


def luma(content):
    return simplejpeg.decode_jpeg(content, "GRAY")[..., 0]


@pytest.mark.parametrize("options", KINDS.values(), ids=KINDS)
def test_kept_blocks_are_exact_and_the_others_black(options):
    content = saved(picture(), **options)
    blocks = Blocks.of(Photo(content))
    width, height = blocks.mcu
    kept = np.random.default_rng(1).random((-(-117 // height), -(-203 // width))) < 0.6
    is_kept = kept.repeat(height, 0).repeat(width, 1)[:117, :203]
    cutout = blocks.blacked_out(kept)
    assert np.array_equal(luma(cutout), luma(content) * is_kept)
    inside, outside = (cv2.erode(m.view(np.uint8), None) > 0 for m in (is_kept, ~is_kept))
    assert np.array_equal(decoded(cutout)[inside], decoded(content)[inside])
    assert not decoded(cutout)[outside].any()
    assert np.array_equal(decoded(blocks.blacked_out(kept | True)), decoded(content))


@pytest.mark.parametrize("options", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("box", [(0, 0, 1, 1), (32, 16, 101, 70), (160, 96, 203, 117)])
def test_a_crop_is_exact(options, box):
    content = saved(picture(), **options)
    crop = Blocks.of(Photo(content)).cropped(box)
    part = np.s_[box[1] : box[3], box[0] : box[2]]
    assert np.array_equal(luma(crop), luma(content)[part])
    assert np.array_equal(decoded(crop)[1:-1, 1:-1], decoded(content)[part][1:-1, 1:-1])


def test_padding_before_markers_and_a_second_picture_change_nothing():
    tidy = saved(picture(), restart_marker_blocks=3)
    untidy = tidy.replace(b"\xff\xd1", b"\0\0\xff\xff\xd1") + saved(picture((100, 100)))
    whole = (0, 0, 203, 117)
    assert Blocks.of(Photo(untidy)).cropped(whole) == Blocks.of(Photo(tidy)).cropped(whole)


def test_other_kinds_of_photo_have_no_blocks():
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 3
    others = [
        saved(picture(), progressive=True),
        saved(picture(), exif=turned),
        saved(picture(), keep_rgb=True),
        saved(picture(), qtables=[[300] * 64], quality=-1),
        saved(picture().convert("L")),
        saved(picture().convert("CMYK")),
        saved(picture(), "PNG"),
        picture(),
    ]
    assert [Blocks.of(Photo(other)) for other in others] == [None] * len(others)


def smallest(content, by_blocks):
    """The decode at 1/8 scale, or None where it is refused."""
    try:
        photo = Photo(content)
        if by_blocks:
            photo.load_blocks()
        return photo.thumbnail(999).tolist()
    except UnreadablePhotoError:
        return None


@pytest.mark.parametrize("options", KINDS.values(), ids=KINDS)
def test_the_coarse_copy_is_exact_at_an_eighth(options):
    content = saved(picture(), **options)
    blocks = Blocks.of(Photo(content))
    assert blocks.is_tidy
    assert smallest(blocks.coarse(), False) == smallest(content, False)
    assert not np.array_equal(luma(blocks.coarse()), luma(content))


@pytest.mark.parametrize("restarts", [0, 9])
def test_a_damaged_file_gives_the_pixels_or_the_refusal_of_libjpeg(restarts):
    random = np.random.default_rng(2)
    content = saved(picture(), restart_marker_blocks=restarts)
    places = [*range(20, 700, 4), *random.integers(700, len(content), 100)]
    changed = [content[:at] + random.bytes(1) + content[at + 1 :] for at in places]
    cut = [content[:-n] + end for n in (2, 3, 4, 99, 5000) for end in (b"", b"\xff\xd9")]
    refused = compared = 0
    for damaged in (*changed, *cut, content.replace(b"\xff\xd1", b"\xff\xd5")):
        expected = smallest(damaged, False)
        assert smallest(damaged, True) == expected
        refused += expected is None
        if expected and (blocks := (photo := Photo(damaged)).load_blocks()):
            assert np.array_equal(
                Photo(blocks.cropped((0, 0, *photo.size))).pixels(), photo.pixels()
            )
            compared += 1
    assert min(refused, compared) > 20


def test_a_real_dji_photo(real_data):
    photo = Photo(real_data / "drone-jpeg/DJI_0024.JPG")
    assert np.array_equal(
        Photo(Blocks.of(photo).cropped((0, 0, 4000, 2250))).pixels(), photo.pixels()
    )
