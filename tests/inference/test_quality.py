import cv2
import numpy as np
import pytest

from csda.inference.quality import Quality, judge_quality
from csda.inference.runs import Runs
from csda.photos.decode import Photo

WIDTH, HEIGHT = 1200, 800
UPRIGHT = [(450, -9), (750, -9), (750, 809), (450, 809)]


def shape(corners):
    return cv2.fillPoly(np.zeros((HEIGHT, WIDTH), np.uint8), [np.int32(corners)], 1) > 0


def ground():
    noise = np.random.default_rng(0).normal(90, 40, (HEIGHT, WIDTH))
    return cv2.GaussianBlur(noise, (0, 0), 0.8)


def surface(specks=60):
    grey = np.full((HEIGHT, WIDTH), 190.0)
    for x, y in np.random.default_rng(1).integers(0, (WIDTH, HEIGHT), (specks, 2)):
        grey[y : y + 2, x : x + 2] = 90
    return grey


def judged(grey, mask, needs_review=False):
    """With a sensor's noise on top."""
    grey = grey + np.random.default_rng(2).normal(0, 1, grey.shape)
    pixels = cv2.cvtColor(grey.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)
    return judge_quality(Photo(pixels), Runs.from_mask(mask), needs_review)


BLADE = shape(UPRIGHT)
SOUND = np.where(BLADE, surface(), ground())
CLEAN = np.where(BLADE, surface(0), ground())
CASES = {
    "sound": (lambda: SOUND, ()),
    "clean": (lambda: CLEAN, ()),
    "blurred ground": (lambda: np.where(BLADE, surface(), cv2.blur(ground(), (25, 25))), ()),
    "black ground": (lambda: np.where(BLADE, surface(), 3), ()),
    "white ground": (lambda: np.where(BLADE, surface(), 300), ()),
    "defocus": (lambda: cv2.blur(SOUND, (8, 8)), ("blurred",)),
    "clean, defocus": (lambda: cv2.blur(CLEAN, (8, 8)), ("blurred",)),
    "motion across": (lambda: cv2.blur(SOUND, (8, 1)), ("blurred",)),
    "motion along": (lambda: cv2.blur(SOUND, (1, 8)), ("blurred",)),
    "the blade alone moves": (
        lambda: np.where(BLADE, cv2.blur(surface(), (1, 12)), ground()),
        ("blurred",),
    ),
    "dark": (lambda: np.where(BLADE, surface() / 8, 200), ("dark",)),
    "burnt": (lambda: np.where(BLADE, surface() * 2, ground()), ("burnt",)),
}


@pytest.mark.parametrize(("picture", "faults"), CASES.values(), ids=CASES)
def test_the_blade_alone_is_judged(picture, faults):
    assert judged(picture(), BLADE).faults == faults


def test_measures_are_in_the_photos_own_pixels_and_levels():
    quality = judged(cv2.blur(CLEAN, (10, 1)), BLADE)
    assert quality.edge_blur == pytest.approx(10, abs=1.5)
    assert quality.blade_width == pytest.approx(300, abs=5)
    assert (quality.brightness, quality.clipped) == (pytest.approx(190, abs=2), 0)


@pytest.mark.parametrize(
    ("corners", "angle", "is_cut_off", "tip_in_view"),
    [
        (UPRIGHT, 90, False, False),
        ([(-9, 700), (-9, 900), (1209, 197), (1209, -3)], 30, False, False),
        ([(500, 809), (520, 300), (600, 100), (680, 300), (700, 809)], 90, False, True),
        ([(-9, 300), (900, 280), (900, 520), (-9, 500)], 0, False, False),
        ([(900, -9), (1209, -9), (1209, 809), (900, 809)], 90, True, False),
        ([(-9, 200), (600, 809), (-9, 809)], 135, True, False),
        ([(-9, -9), (1209, -9), (1209, 809), (-9, 809)], None, True, False),
    ],
    ids=["upright", "slanting", "tip", "root", "at the side", "in a corner", "filling"],
)
def test_how_the_blade_lies(corners, angle, is_cut_off, tip_in_view):
    mask = shape(corners)
    quality = judged(np.where(mask, surface(), ground()), mask)
    assert (quality.faults, quality.tip_in_view) == (("cut-off",) * is_cut_off, tip_in_view)
    assert (quality.blade_width is None) == is_cut_off
    if angle is None:
        assert quality.blade_angle is None
    else:
        assert abs((quality.blade_angle - angle + 90) % 180 - 90) < 2


@pytest.mark.parametrize(
    ("picture", "fault"),
    [(SOUND / 8, "dark"), (SOUND * 9, "burnt"), (cv2.blur(SOUND, (1, 9)), "blurred")],
    ids=["dark", "burnt", "blurred"],
)
def test_without_a_blade_the_frame_is_judged_only_where_it_needs_review(picture, fault):
    nothing = np.zeros_like(BLADE)
    assert judged(picture, nothing, needs_review=True).faults == (fault,)
    assert judged(picture, nothing) == Quality()


def test_a_doubtful_patch_of_paint_in_a_white_frame_is_a_burnt_blade():
    pixels, band = np.full((HEIGHT, WIDTH, 3), 255, np.uint8), BLADE.copy()
    band[400:] = False
    for paint, faults in [((255, 90, 90), ("burnt",)), ((150, 50, 50), ())]:
        pixels[band] = paint
        assert judge_quality(Photo(pixels), Runs.from_mask(band), True).faults == faults


@pytest.mark.parametrize("size", [(1, 1), (2, 700), (40000, 3), (33, 33), (9, 9)])
@pytest.mark.parametrize("share", [0.3, 1])
def test_a_flat_photo_of_any_size_and_a_ragged_mask_have_no_sharpness(size, share):
    mask = np.random.default_rng(0).random(size[::-1]) < share
    photo = Photo(np.full((*mask.shape, 3), 128, np.uint8))
    quality = judge_quality(photo, Runs.from_mask(mask), True)
    assert (quality.edge_blur, quality.sharpness) == (None, None)
    assert set(quality.faults) <= {"cut-off"}


@pytest.mark.parametrize("left", range(1600, 1610, 2))
def test_a_hair_thin_blade_in_the_middle_is_not_cut_off(left):
    mask = np.zeros((1000, 3200), bool)
    mask[:, left : left + 4] = True
    photo = Photo(np.full((1000, 3200, 3), 128, np.uint8))
    assert "cut-off" not in judge_quality(photo, Runs.from_mask(mask), False).faults
