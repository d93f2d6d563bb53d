import io
import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from csda.errors import PhotoError
from csda.photos import decode
from csda.photos.decode import Photo, read_frame
from csda.photos.prepare import prepare


def picture(width=96, height=64):
    corners = np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8)
    return Image.fromarray(cv2.resize(corners, (width, height)))


def jpeg(image, **options):
    content = io.BytesIO()
    image.save(content, "JPEG", quality=95, **options)
    return content.getvalue()


def distance(first, second):
    assert np.shape(first) == np.shape(second)
    return np.abs(np.asarray(first, float) - np.asarray(second)).mean()


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_upright_as_a_viewer_shows_it(tmp_path, orientation, suffix):
    picture().save(tmp_path / f"a.{suffix}", exif=turned(orientation), lossless=True)
    upright = ImageOps.exif_transpose(
        Image.open(io.BytesIO(jpeg(picture(), exif=turned(orientation))))
    )
    photo = Photo(tmp_path / f"a.{suffix}")
    assert distance(photo.pixels(), upright) < 3
    assert distance(photo.resized((16, 24)), upright.resize((16, 24), Image.Resampling.BOX)) < 5
    assert read_frame(tmp_path / f"a.{suffix}") == (upright.size, orientation)


def test_an_mpo_gives_its_first_frame_without_pillows_decoder(tmp_path, monkeypatch):
    second = Image.new("RGB", (32, 32))
    picture().save(tmp_path / "a.JPG", "MPO", save_all=True, append_images=[second], quality=95)
    monkeypatch.delattr(decode, "_image_to_rgb")
    assert distance(Photo(tmp_path / "a.JPG").pixels(), picture()) < 3


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("L", "JPEG", {}),
        ("CMYK", "JPEG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("RGBA", "PNG", {}),
        ("P", "PNG", {}),
        ("LA", "PNG", {}),
        ("CMYK", "TIFF", {}),
        ("RGB", "WEBP", {"lossless": True}),
        ("RGB", "BMP", {}),
    ],
)
def test_any_mode_and_format_gives_its_rgb_twin_whatever_the_file_is_called(
    tmp_path, mode, kind, options
):
    image = picture().convert(mode)
    image.save(tmp_path / "叶片 é.jpg", kind, **options)
    assert distance(Photo(tmp_path / "叶片 é.jpg").pixels(), image.convert("RGB")) < 3


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_16_bits_are_scaled_not_clipped(tmp_path, name, mode):
    image = picture().convert(mode)
    deep = np.asarray(image).astype(np.uint16) * 257
    cv2.imwrite(str(tmp_path / name), deep[..., ::-1] if mode == "RGB" else deep)
    assert distance(Photo(tmp_path / name).pixels(), image.convert("RGB")) == 0


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"])
@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_a_jpeg_cut_short_fails_by_name(tmp_path, share, ending, progressive):
    content = jpeg(picture(320, 240), progressive=progressive)
    (tmp_path / "cut.jpg").write_bytes(content[: int(len(content) * share)] + ending)
    with pytest.raises(PhotoError, match=r"cut\.jpg cannot be read"):
        Photo(tmp_path / "cut.jpg").resized((32, 32))


@pytest.mark.parametrize("ending", [b"\xff\xd9trailing", b"\0" * 64 + b"\xff\xd9"])
def test_padding_around_the_end_marker_is_harmless(tmp_path, ending):
    (tmp_path / "a.jpg").write_bytes(jpeg(picture())[:-2] + ending)
    assert distance(Photo(tmp_path / "a.jpg").pixels(), picture()) < 3


@pytest.mark.parametrize("size", [(301, 403), (1, 1), (2000, 200), (7, 1500)])
@pytest.mark.parametrize("normalisation", ["unit", "min-max"])
def test_a_flat_photo_of_any_size_is_prepared_without_nan(tmp_path, size, normalisation):
    Image.new("RGB", size, (102, 102, 102)).save(tmp_path / "a.jpg")
    photo = Photo(tmp_path / "a.jpg")
    prepared = prepare(photo.resized((64, 64)), normalisation)
    assert (photo.size, prepared.shape) == (size, (3, 64, 64))
    assert prepared == pytest.approx(0.4 if normalisation == "unit" else 0)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_scaled_decode_does_not_shift_an_edge(tmp_path, name):
    pixels = np.zeros((403, 409), np.uint8)
    pixels[:, 368:] = 255
    Image.fromarray(pixels).save(tmp_path / name, quality=95)
    small = Photo(tmp_path / name).resized((40, 40))
    assert small.mean() / 255 == pytest.approx(41 / 409, abs=0.003)


@pytest.mark.parametrize("size", [(200, 200), (120, 150), (90, 70)])
def test_shrinking_averages_fine_detail_away(size):
    pixels = np.random.default_rng(0).integers(0, 256, (300, 420, 3), np.uint8)
    averaged = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    assert Photo(pixels).resized(size).std() < 1.15 * averaged.std()


@given(width=st.integers(1, 700), height=st.integers(1, 700))
def test_pixels_of_any_size_shrink_to_the_size_asked_for(width, height):
    small = Photo(np.full((height, width, 3), 90, np.uint8)).resized((32, 24))
    assert np.array_equal(small, np.full((24, 32, 3), 90))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(("height", "fits"), [(12_500, True), (12_501, False), (60_000, False)])
def test_the_pixel_limit_is_read_from_the_header(tmp_path, height, fits):
    content = bytearray(jpeg(picture()))
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, height, 20_000)
    (tmp_path / "a.jpg").write_bytes(content)
    if fits:
        assert Photo(tmp_path / "a.jpg").size == (20_000, height)
    else:
        with pytest.raises(PhotoError, match="limit of 250 megapixels"):
            Photo(tmp_path / "a.jpg")


def test_real_samples_decode_as_their_references(real_data):
    folder = real_data / "formats"
    for name, reference, allowed in [
        ("exif-orientation/Landscape_3.jpg", "exif-orientation/Landscape_1.jpg", 3),
        ("exif-orientation/Landscape_6.jpg", "exif-orientation/Landscape_1.jpg", 5),
        ("images/tiff_16bit_RGB.tiff", "images/tiff_16bit_RGB_target.png", 1),
        ("images/pil_sample_cmyk.jpg", "images/pil_sample_cmyk.jpg", 1),
        ("images/hopper.webp", "images/hopper.bmp", 7),
        ("images/hopper_orientation_6.webp", "images/hopper.bmp", 9),
        ("images/sugarshack.mpo", "images/sugarshack.mpo", 1),
    ]:
        expected = Image.open(folder / reference).convert("RGB")
        assert distance(Photo(folder / name).pixels(), expected) < allowed, name
    for path in (folder / "images").glob("*.*"):
        assert Photo(path).pixels().shape[1::-1] == read_frame(path)[0]


@pytest.mark.parametrize("progressive", [False, True])
def test_padding_in_the_header_is_harmless_and_hides_no_cut(tmp_path, progressive):
    content = jpeg(picture(320, 240), progressive=progressive)
    content = content.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1)
    (tmp_path / "whole.jpg").write_bytes(content)
    assert distance(Photo(tmp_path / "whole.jpg").pixels(), picture(320, 240)) < 3
    (tmp_path / "cut.jpg").write_bytes(content[: len(content) // 2] + b"\xff\xd9")
    with pytest.raises(PhotoError, match="cut short"):
        Photo(tmp_path / "cut.jpg").resized((64, 64))


def test_zeros_may_pad_a_jpeg_but_not_replace_half_of_it(tmp_path):
    content, zeros = jpeg(picture(1600, 1200)), bytes(10**6) + b"\xff\xd9"
    (tmp_path / "whole.jpg").write_bytes(content[:-2] + zeros)
    assert distance(Photo(tmp_path / "whole.jpg").pixels(), picture(1600, 1200)) < 3
    (tmp_path / "half.jpg").write_bytes(content[: len(content) // 2] + zeros)
    with pytest.raises(PhotoError, match="cut short"):
        Photo(tmp_path / "half.jpg").resized((64, 64))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize("exif", [b"Exif\0\0not a TIFF", b"Exif\0\0MM\0*\0"])
def test_a_photo_with_damaged_exif_is_read_as_it_is_stored(tmp_path, suffix, exif):
    picture().save(path := tmp_path / f"a.{suffix}", exif=exif, dpi=(72, 72), lossless=True)
    assert distance(Photo(path).pixels(), picture()) < 3
    assert read_frame(path) == ((96, 64), 1)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_writing_to_a_photos_own_pixels_leaves_the_photo_as_it_is(tmp_path, name):
    Image.new("RGB", (9, 7), "white").save(tmp_path / name)
    photo = Photo(tmp_path / name)
    for _ in range(2):
        photo.own_pixels()[:] = 0
        assert photo.pixels().min() == 255
