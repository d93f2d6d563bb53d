"""Cutouts, tiles, quality and the gimbal in an output folder."""

import csv
import io
import re

import cv2
import numpy as np
import pytest
import simplejpeg
from PIL import ExifTags, Image
from typer.testing import CliRunner

from csda import Result
from csda.batch.cutouts import Cutter
from csda.batch.folder import OutputFolder
from csda.cli import app
from csda.errors import SettingsError
from csda.inference.runs import Runs
from csda.photos.decode import Photo
from csda.reports.rows import record_report

XMP = b'<x drone-dji:GimbalPitchDegree="-12.5" drone-dji:RelativeAltitude="+80.10"/>'


def result_of(confidence=1.0, **options):
    """A textured photo of 410x300 with an upright blade."""
    noise = np.random.default_rng(0).integers(60, 256, (300, 410, 3), np.uint8)
    exif, content = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Make] = "DJI"
    Image.fromarray(cv2.blur(noise, (3, 3))).save(content, "JPEG", exif=exif, xmp=XMP, **options)
    mask = np.zeros((300, 410), bool)
    mask[100:, 300:340] = True
    return Result(Photo(content.getvalue()), Runs.from_mask(mask), None, None, confidence)


def test_a_cutout_has_the_cameras_own_pixels_and_metadata():
    result = result_of()
    cutout = Photo(Cutter(result, 20).cutout())
    kept = result.region(18).cells()
    assert np.array_equal(cutout.pixels()[kept], result.photo.pixels()[kept])
    assert not cutout.pixels()[~result.region(20 + 23).cells()].any()
    assert (cutout.exif[ExifTags.Base.Make], cutout.xmp) == ("DJI", XMP)


def test_xmp_that_is_too_long_for_a_jpeg_costs_a_cutout_only_that():
    result = result_of()
    result.photo.xmp = XMP * 1000
    cutout = Photo(Cutter(result, 20).cutout())
    assert (cutout.size, cutout.exif[ExifTags.Base.Make], cutout.xmp) == ((410, 300), "DJI", b"")


@pytest.mark.parametrize("place", [rb"\xff[\xd0-\xd7]", rb"\xff\xc4"], ids=["scan", "header"])
def test_an_untidy_jpeg_gives_the_cutout_and_the_tiles_of_its_tidy_twin(place):
    tidy = result_of(restart_marker_rows=1)
    photo = Photo(re.sub(b"(?=%b)" % place, bytes(12), tidy.photo.content))
    untidy = Result(photo, tidy.runs, None, None, 1.0)
    assert Cutter(untidy, 20).cutout() == Cutter(tidy, 20).cutout()
    assert Cutter(untidy, 20).tiles(100, 0) == Cutter(tidy, 20).tiles(100, 0)


def test_the_cutout_of_a_doubtful_photo_is_that_photo():
    result = result_of(confidence=0)
    assert np.array_equal(Photo(Cutter(result, 0).cutout()).pixels(), result.photo.pixels())


@pytest.mark.parametrize(("margin", "options"), [(3, {}), (20, {"progressive": True})])
def test_a_tight_margin_or_another_kind_of_photo_gives_the_cutout_of_python(margin, options):
    result = result_of(**options)
    cutout = Photo(Cutter(result, margin).cutout()).pixels().astype(int)
    assert np.abs(cutout - result.cutout(margin)).max() < 25


@pytest.mark.parametrize("progressive", [False, True])
def test_tiles_are_those_of_python_and_exact_where_they_start_on_a_block(progressive):
    result = result_of(progressive=progressive)
    tiles, expected = Cutter(result, None).tiles(128, 0), dict(result.tiles(128))
    assert list(tiles) == list(expected)
    errors = {
        box[:2]: np.abs(simplejpeg.decode_jpeg(content) - expected[box].astype(int))[
            1:-1, 1:-1
        ].max()
        for box, content in tiles.items()
    }
    assert len(errors) == 6
    assert max(errors.values()) < 20
    exact = [corner for corner, error in errors.items() if not error]
    assert exact == ([] if progressive else [(256, 0), (256, 128)])


def tiles_table(crew):
    with (crew.out / "tiles/tiles.csv").open(encoding="utf-8", newline="") as file:
        lines = list(csv.reader(file))
    assert lines[0] == ["tile", "photo", "left", "top", "right", "bottom"]
    assert {line[0] for line in lines[1:]} == {n for n in crew.files() if "_x" in n and n[0] == "t"}
    return [(tile, photo, *map(int, box)) for tile, photo, *box in lines[1:]]


def test_names_and_table_give_each_tiles_place_and_follow_a_correction(crew):
    crew.card("card", {"T01/a.jpg": 3, "=b.jpg": 20})
    crew.run("card", save="tiles", tile_size=16)
    assert tiles_table(crew) == [
        ("tiles/=b_x16_y0.jpg", "./=b.jpg", 16, 0, 32, 16),
        ("tiles/=b_x16_y8.jpg", "./=b.jpg", 16, 8, 32, 24),
        ("tiles/T01/a_x0_y0.jpg", "T01/a.jpg", 0, 0, 16, 16),
        ("tiles/T01/a_x0_y8.jpg", "T01/a.jpg", 0, 8, 16, 24),
    ]
    assert np.array_equal(crew.read("tiles/T01/a_x0_y8.jpg"), np.full((16, 16), 24))
    with OutputFolder(crew.out, record_report) as folder:
        folder.correct("T01/a.jpg", crew.band(1))
        folder.correct("=b.jpg", np.zeros_like(crew.band(1)))
    assert [line[2:4] for line in tiles_table(crew)] == [(0, 0), (16, 0)]
    crew.card("card", {"c.jpg": 3})
    crew.run("card", save="tiles")
    assert [line[1:] for line in tiles_table(crew)][2:] == [("c.jpg", 0, 0, 32, 24)]


@pytest.mark.parametrize(("cut_all", "tiles"), [(False, 4), (True, 2)])
def test_tiles_cover_the_frame_of_a_photo_that_needs_review(crew, cut_all, tiles):
    crew.card("card", {"a.jpg": 26})
    summary = crew.run("card", save="tiles", tile_size=16, cut_all=cut_all)
    assert (len(tiles_table(crew)), summary.wholly_tiled) == (tiles, not cut_all)


@pytest.mark.parametrize(
    "options",
    [
        {"tile_size": 512},
        {"save": "tiles", "tile_size": 0},
        {"save": "tiles", "tile_overlap": 1024},
        {"video_every": 0},
        {"video_every": float("nan")},
    ],
)
def test_a_wrong_option_is_refused_before_any_write(crew, options):
    crew.card("card", {"a.jpg": 3})
    with pytest.raises(SettingsError):
        crew.run("card", **options)
    assert not crew.out.exists()


def test_quality_is_a_column_a_count_and_a_list_while_it_is_asked_for(crew):
    crew.card("card", {"T01/dark.jpg": 4, "T01/sound.jpg": 16})
    arguments = ["segment", crew.folder / "card", "-o", crew.out, "--model", crew.folder / "thick"]
    said = CliRunner().invoke(app, [*map(str, arguments), "--quality"]).stderr
    assert "Fly again: 1 photo (1 dark)" in said
    dark, sound = crew.rows().values()
    assert list(dark)[list(dark).index("model") + 1] == "quality"
    assert (dark["quality"], dark["brightness"]) == ("dark", "32")
    assert [sound[name] for name in ("quality", "blade_angle", "blade_width", "tip_in_view")] == [
        *("ok", "90.0", "3", "false")
    ]
    assert b'id="fly-again"' in crew.files()["report.html"]

    at_the_side = np.zeros_like(crew.band(0))
    at_the_side[:, 20:] = True
    with OutputFolder(crew.out, record_report) as folder:
        folder.correct("T01/dark.jpg", at_the_side)
    again = crew.run("card", model="thick", quality=True)
    assert (again.reused, again.fly_again) == (2, {"T01/dark.jpg": ["dark", "cut-off"]})

    assert crew.run("card", model="thick").fly_again is None
    assert "quality" not in crew.rows()["T01/dark.jpg"]


def test_the_gimbal_is_in_the_table_and_not_in_the_report(crew):
    crew.card("card", {"plain.jpg": 3})
    Image.new("RGB", (32, 24), "grey").save(crew.folder / "card/dji.jpg", xmp=XMP)
    crew.run("card")
    assert crew.column("gimbal_pitch") == {"dji.jpg": "-12.5", "plain.jpg": ""}
    assert crew.column("relative_altitude") == {"dji.jpg": "80.1", "plain.jpg": ""}
    assert b"80.1" not in crew.files()["report.html"]
