import io
import re
import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFile, ImageOps, PngImagePlugin

from csda.errors import PhotoError
from csda.photos.decode import Photo
from csda.photos.image_file import read_frame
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
    monkeypatch.delattr("csda.photos.jpeg.image_to_rgb")
    monkeypatch.delattr("csda.photos.decode.image_to_rgb")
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


@pytest.mark.filterwarnings("ignore:Image size")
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


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14])
def test_fewer_bits_in_a_16_bit_file_are_scaled_despite_a_hot_pixel(tmp_path, suffix, mode, bits):
    expected = np.array(picture().convert(mode))
    deep = expected.astype(np.uint16) << (bits - 8)
    deep[5, 5], expected[5, 5] = 65_535, 255
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), deep[..., ::-1] if mode == "RGB" else deep)
    twin = Image.fromarray(expected).convert("RGB")
    assert distance(Photo(tmp_path / f"a.{suffix}").pixels(), twin) == 0


def plain_tiff(values, orientation=1, photometric=None):
    """Uncompressed, in one strip. Pillow writes neither deep colour nor unsigned 32 bits."""
    height, width, channels = np.atleast_3d(values).shape
    tags = {256: width, 257: height, 258: 8 * values.itemsize, 259: 1}
    tags |= {262: (2 if channels == 3 else 1) if photometric is None else photometric, 273: 8}
    tags |= {274: orientation, 277: channels, 278: height, 279: values.nbytes}
    tags[339] = {"u": 1, "i": 2, "f": 3}[values.dtype.kind]
    entries = b"".join(struct.pack("<HHIH2x", tag, 3, 1, value) for tag, value in tags.items())
    start = b"II*\0" + struct.pack("<I", 8 + values.nbytes) + values.tobytes()
    return start + struct.pack("<H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize(
    ("kind", "bits"), [("i4", 8), ("i4", 12), ("i4", 16), ("i4", 24), ("u4", 32), ("i2", 12)]
)
def test_a_tiff_of_wide_or_signed_integers_shows_its_picture(kind, bits):
    grey = picture().convert("L")
    content = plain_tiff(np.asarray(grey).astype(kind) << (bits - 8))
    assert distance(Photo(content).pixels(), grey.convert("RGB")) == 0


def test_a_deep_tiff_in_which_zero_is_white_is_not_shown_as_its_negative():
    grey = picture().convert("L")
    content = plain_tiff((255 - np.asarray(grey)).astype("u2") * 257, photometric=0)
    assert distance(Photo(content).pixels(), grey.convert("RGB")) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_12_bit_colour_is_upright(orientation):
    content = plain_tiff(np.asarray(picture()).astype("u2") << 4, orientation)
    twin = Image.open(io.BytesIO(jpeg(picture(), exif=turned(orientation))))
    photo, upright = Photo(content), ImageOps.exif_transpose(twin)
    assert photo.size == upright.size
    assert distance(photo.pixels(), upright) < 3


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.full((8, 8), -5, "i4"), "negative"),
        (np.full((8, 8), 0.5, "f4"), "floating point"),
        (np.full((8, 8, 3), 900, "u4"), "32-bit colour"),
    ],
)
def test_a_tiff_that_cannot_be_scaled_is_refused_with_the_cause(values, cause):
    with pytest.raises(PhotoError, match=cause):
        Photo(plain_tiff(values))


def padded_before_restarts(content, padding):
    scan = content.index(b"\xff\xda")
    return content[:scan] + re.sub(rb"(?=\xff[\xd0-\xd7])", padding, content[scan:])


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("padding", [bytes(12), b"any other bytes", bytes(12) + b"\xff\xff"])
def test_padding_before_restart_markers_changes_no_pixel(padding, progressive):
    tidy = jpeg(picture(320, 240), restart_marker_rows=1, progressive=progressive)
    untidy = padded_before_restarts(tidy, padding) + jpeg(picture())
    assert np.array_equal(Photo(untidy).pixels(), Photo(tidy).pixels())
    assert np.array_equal(Photo(untidy).resized((40, 30)), Photo(tidy).resized((40, 30)))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("ending", [b"", b"\xff\xd9", b"\xff\xd9 and more"])
def test_padding_before_restart_markers_hides_no_cut(ending, progressive):
    tidy = jpeg(picture(320, 240), restart_marker_rows=1, progressive=progressive)
    untidy = padded_before_restarts(tidy, bytes(12))
    for marker in list(re.finditer(rb"\xff\xd3", untidy))[1:]:
        for cut in (marker.start() - 15, marker.start() - 5, marker.start(), marker.end()):
            with pytest.raises(PhotoError, match=r"cut short|truncated"):
                Photo(untidy[:cut] + ending).resized((40, 30))


@pytest.mark.parametrize("intervals", [0, 1, 3, 8])
def test_padding_before_restart_markers_hides_no_gap(intervals):
    untidy = padded_before_restarts(jpeg(picture(320, 240), restart_marker_rows=1), bytes(12))
    places = [marker.start() for marker in re.finditer(rb"\xff[\xd0-\xd7]", untidy)]
    start = places[3] if intervals else places[3] - 150
    with pytest.raises(PhotoError, match="cut short or damaged"):
        Photo(untidy[:start] + untidy[places[3 + intervals] :]).resized((40, 30))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP"])
def test_megabytes_of_metadata_change_no_pixel(kind):
    xmp, text = b"<x>" + b" " * 3_000_000 + b"</x>", PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", xmp.decode(), zip=True)
    text.add_text("History", xmp.decode(), zip=True)
    extras = {"PNG": {"pnginfo": text}, "TIFF": {"tiffinfo": {700: xmp}}, "WEBP": {"xmp": xmp}}
    tidy, untidy = io.BytesIO(), io.BytesIO()
    picture().save(tidy, kind)
    picture().save(untidy, kind, icc_profile=bytes(3_000_000), **extras.get(kind, {}))
    assert np.array_equal(Photo(untidy.getvalue()).pixels(), Photo(tidy.getvalue()).pixels())


def test_reading_photos_changes_no_setting_of_pillow(tmp_path):
    picture().save(tmp_path / "a.png")
    script = """
import sys, warnings, cv2
from PIL import Image, ImageFile, PngImagePlugin
def settings():
    modules = map(vars, (Image, ImageFile, PngImagePlugin))
    numbers = [(n, v) for one in modules for n, v in one.items() if n.startswith(("MAX", "LOAD"))]
    return numbers, [entry for entry in warnings.filters if "PIL" in str(entry)]
before = settings()
import csda
csda.Segmenter().segment(sys.argv[1])
sys.exit(settings() != before)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "a.png"]).returncode == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "bmp"])
def test_a_programs_own_settings_of_pillow_do_not_reach_photos(tmp_path, monkeypatch, suffix):
    picture().save(path := tmp_path / f"a.{suffix}", lossless=True)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    assert distance(Photo(path).pixels(), picture()) < 3
    with pytest.raises(PhotoError):
        Photo(path.read_bytes()[: path.stat().st_size * 3 // 4]).pixels()


@pytest.mark.parametrize("size", [(320, 240), (40, 30)])
def test_zeros_before_the_end_marker_do_not_stand_in_for_lost_restart_intervals(size):
    whole, ending = jpeg(picture(320, 240), restart_marker_blocks=2), bytes(4096) + b"\xff\xd9"
    assert np.array_equal(Photo(whole[:-2] + ending).resized(size), Photo(whole).resized(size))
    cut = Photo(whole[: len(whole) // 2] + ending)
    cut.load_blocks()
    with pytest.raises(PhotoError, match="cut short"):
        cut.resized(size)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_dark_photo_that_was_converted_to_16_bits_stays_dark(tmp_path, suffix, mode):
    dark = np.asarray(picture().convert(mode)) // 5
    deep = dark.astype(np.uint16) * 257
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), deep[..., ::-1] if mode == "RGB" else deep)
    twin = Image.fromarray(dark).convert("RGB")
    assert distance(Photo(tmp_path / f"a.{suffix}").pixels(), twin) == 0


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(("bits", "darker"), [(14, 4), (12, 1)])
def test_a_16_bit_photo_with_a_profile_is_brightened_only_if_black(tmp_path, suffix, bits, darker):
    grey, path = np.asarray(picture().convert("L")), tmp_path / f"a.{suffix}"
    Image.fromarray(grey.astype(np.uint16) << (bits - 8)).save(path, icc_profile=b"a profile")
    assert distance(Photo(path).pixels(), Image.fromarray(grey // darker).convert("RGB")) == 0


def test_a_progressive_jpeg_cut_between_any_two_scans_fails():
    content = jpeg(picture(320, 240), progressive=True)
    _, *later_scans = (found.start() for found in re.finditer(rb"\xff\xda", content))
    assert len(later_scans) == 9
    for start in later_scans:
        with pytest.raises(PhotoError, match="cut short"):
            Photo(content[:start] + b"\xff\xd9").pixels()
