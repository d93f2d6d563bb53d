import numpy as np
import pytest

from csda.corrections.clicks.click import Click, click_on_largest_error
from csda.corrections.clicks.specks import clear_specks
from csda.corrections.clicks.tool import NETWORK, ClickTool
from csda.inference.runs import Runs
from csda.photos.decode import Photo
from csda.photos.pyramid import Pyramid
from csda.synthesis.scenes.scene import generate_scene

SIZE = (600, 400)


@pytest.fixture(scope="module")
def tool():
    return ClickTool()


def boxes(*corners):
    mask = np.zeros(SIZE[::-1], bool)
    for left, top, right, bottom in corners:
        mask[top:bottom, left:right] = True
    return mask


def two_bars():
    """Pale bars on dark green, from 100 to 200 and from 400 to 480 across."""
    bars = boxes((100, 0, 200, 400), (400, 0, 480, 400))
    ground = np.random.default_rng(0).normal((60, 100, 50), 8, (*bars.shape, 3))
    return Pyramid(Photo(np.where(bars[..., None], 210, ground).astype(np.uint8))), bars


def iou(mask, truth):
    return (mask & truth).sum() / (mask | truth).sum()


def test_the_simulated_click_is_in_the_middle_of_the_largest_error():
    truth, mask = boxes((0, 0, 41, 41)), boxes((100, 100, 151, 151))
    click = click_on_largest_error(mask, truth)
    assert (click.cell(mask), click.is_blade) == ((125, 125), False)
    assert click_on_largest_error(mask & False, truth).cell(mask) == (20, 20)
    assert click_on_largest_error(truth, truth) is None


def test_a_few_clicks_find_the_blade_of_generated_scenes(tool):
    reached = []
    for seed in range(6):
        pixels, truth = generate_scene(seed, SIZE, "blade")
        photo, mask, clicks = Pyramid(Photo(pixels)), truth & False, []
        while len(clicks) < 3 and iou(mask, truth) < 0.95:
            clicks.append(click_on_largest_error(mask, truth))
            mask = tool.apply(photo, Runs.from_mask(mask), clicks).to_mask()
        reached.append(iou(mask, truth))
    assert np.median(reached) >= 0.95


def test_a_click_changes_its_own_piece_alone(tool):
    photo, bars = two_bars()
    left = bars & boxes((0, 0, 300, 400))
    fewer = tool.apply(photo, Runs.from_mask(bars), [Click(440 / 600, 0.5, False)])
    assert np.array_equal(fewer.to_mask(), left)
    added = tool.apply(photo, Runs.from_mask(bars & False), [Click(0.25, 0.5, True)])
    assert iou(added.to_mask(), left) > 0.97


def test_nothing_changes_outside_the_frame_that_is_seen(tool):
    photo, bars = two_bars()
    frame = (50, 100, 350, 300)
    mask = tool.apply(
        photo, Runs.from_mask(bars & False), [Click(0.25, 0.5, True)], frame
    ).to_mask()
    assert not mask[~boxes(frame)].any()
    assert iou(mask, bars & boxes(frame)) > 0.95


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (900, 5), SIZE])
@pytest.mark.parametrize("place", [(0, 0), (0.5, 0.5), (1, 1)])
def test_a_click_is_obeyed_on_any_photo_and_at_its_border(tool, size, place):
    photo = Pyramid(Photo(np.full((*size[::-1], 3), 90, np.uint8)))
    for is_blade in (True, False):
        mask, click = np.full(size[::-1], not is_blade), Click(*place, is_blade)
        assert (
            tool.apply(photo, Runs.from_mask(mask), [click]).to_mask()[click.cell(mask)] == is_blade
        )


def test_specks_beside_a_change_go_unless_they_were_clicked():
    speck, clicked, far = (150, 150, 151, 151), (110, 250, 120, 260), (500, 50, 503, 53)
    before, after = boxes((100, 100, 300, 300), far), boxes(speck, clicked, far)
    clicks = [Click(115 / 600, 255 / 400, True), Click(0.4, 0.5, False)]
    swept = clear_specks(Runs.from_mask(before), Runs.from_mask(after), clicks, (0, 0, *SIZE))
    assert np.array_equal(swept.to_mask(), boxes(clicked, far))


def test_the_network_is_small_and_names_no_path():
    content = NETWORK.read_bytes()
    assert len(content) < 4_000_000
    assert b".py" not in content
