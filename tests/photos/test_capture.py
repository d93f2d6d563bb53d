import pytest
from PIL import ExifTags, Image

from csda.photos.capture import Capture, read_capture


def exif_with(gps, time):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo).update(gps)
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
    return exif


def test_south_west_and_below_sea_level_are_negative():
    gps = {1: "S", 2: (10, 30, 0), 3: "W", 4: (20, 0, 36), 5: b"\x01", 6: 4.5}
    capture = read_capture(exif_with(gps, "2026:05:01 10:00:07"))
    assert capture == (-10.5, pytest.approx(-20.01), -4.5, "2026-05-01T10:00:07")


@pytest.mark.parametrize("latitude", [(0, 0, 0), (400, 0, 0), "north", (float("nan"), 0, 0)])
def test_no_fix_an_impossible_place_and_an_unset_clock_are_unknown(latitude):
    exif = exif_with({1: "N", 2: latitude, 3: "E", 4: (0, 0, 0), 6: 0.0}, "0000:00:00 00:00:00")
    assert read_capture(exif) == Capture()


@pytest.mark.parametrize("lost", [1, 2, 3, 4])
@pytest.mark.parametrize("left", [None, "", "\0", "?"])
def test_a_place_that_lacks_a_hemisphere_or_a_coordinate_is_unknown(lost, left):
    gps = {1: "S", 2: (10, 30, 0), 3: "W", 4: (20, 0, 0), 6: 4.5} | {lost: left}
    exif = exif_with({tag: gps[tag] for tag in gps if gps[tag] is not None}, "2026:05:01 10:00:07")
    assert read_capture(exif) == Capture(time="2026-05-01T10:00:07")


@pytest.mark.parametrize("south", ["s", "S\0", b"S", "South"])
def test_a_hemisphere_counts_however_it_is_spelt(south):
    exif = exif_with({1: south, 2: (10, 30, 0), 3: "E", 4: (0, 0, 0)}, "")
    assert read_capture(exif) == Capture(-10.5, 0)
