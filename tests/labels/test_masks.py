import cv2
import numpy as np
import pytest
from PIL import Image

from csda.errors import DataError
from csda.labels.encoding import settle_encoding
from csda.labels.masks import read_prediction, survey_mask

BLADE = cv2.fillPoly(np.zeros((60, 80), np.uint8), [np.array([(9, 0), (70, 59), (30, 59)])], 1)
SOFT = cv2.GaussianBlur(BLADE * np.uint8(255), None, 1.2)
TOWER = np.zeros_like(BLADE)
TOWER[:20, 60:] = 1


def coloured(mask, *colour):
    return (mask[..., None] * np.array(colour)).round().astype(np.uint8)


def with_palette(mask):
    image = Image.fromarray(mask)
    image.putpalette([255, 255, 255, 0, 0, 0])
    return image


def read(tmp_path, *masks, foreground=None, names=None, suffix="png"):
    paths = [tmp_path / f"{number}.{suffix}" for number in range(len(masks))]
    for path, mask in zip(paths, masks, strict=True):
        (mask if isinstance(mask, Image.Image) else Image.fromarray(mask)).save(path)
    encoding = settle_encoding({path: survey_mask(path) for path in paths}, names or {}, foreground)
    return [encoding.read(path) for path in paths]


ENCODINGS = {
    "0/1": lambda mask: mask,
    "0/255": lambda mask: mask * np.uint8(255),
    "1-bit": lambda mask: mask > 0,
    "16-bit": lambda mask: mask * np.uint16(65535),
    "palette": with_palette,
    "red": lambda mask: coloured(mask, 128, 0, 0),
    "0/1 in RGB": lambda mask: coloured(mask, 1, 1, 1),
    "opaque RGBA": lambda mask: np.dstack([coloured(mask, 0, 9, 200), np.full_like(mask, 255)]),
    "alpha": lambda mask: coloured(mask, 0, 0, 0, 255),
    "alpha on white": lambda mask: np.dstack([np.full_like(mask, 255), mask * np.uint8(255)]),
    "cut-out": lambda mask: np.dstack(
        [np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8), mask * np.uint8(255)]
    ),
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_every_encoding_gives_the_same_masks_also_empty_and_full_ones(tmp_path, encode):
    masks = [BLADE, BLADE * 0, BLADE * 0 + 1]
    assert np.array_equal(read(tmp_path, *map(encode, masks)), masks)
    assert np.array_equal(read_prediction(tmp_path / "0.png"), BLADE)
    assert not read_prediction(tmp_path / "1.png").any()


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize("colour", [(1, 1, 1), (1, 0, 0), (0, 0.5, 0)])
def test_soft_and_jpeg_edges_are_cut_at_half(tmp_path, colour, suffix):
    masks = [coloured(mask, *colour) for mask in (SOFT, SOFT * 0, BLADE * np.uint8(255))]
    soft, empty, hard = read(tmp_path, *masks, suffix=suffix)
    assert (soft != (SOFT > 127)).sum() < 0.1 * ((SOFT > 0) != (SOFT > 127)).sum()
    assert (hard != BLADE).sum() <= 5
    assert not empty.any()


def test_a_predicted_probability_map_is_cut_at_half(tmp_path):
    probability = 50 + SOFT // 2
    Image.fromarray(probability).save(tmp_path / "a.png")
    assert np.array_equal(read_prediction(tmp_path / "a.png"), probability > 127)


@pytest.mark.parametrize(
    ("mask", "foreground", "listed"),
    [
        (BLADE + 2 * TOWER, "1", "1, 2"),
        (128 * BLADE + 255 * TOWER, "128", "128, 255"),
        (255 * BLADE + 128 * TOWER, "255", "128, 255"),
        (coloured(BLADE, 255, 0, 0) + coloured(TOWER, 0, 255, 0), "#FF0000", "#00ff00, #ff0000"),
        (coloured(BLADE, 9, 0, 0, 255) + coloured(TOWER, 0, 9, 0, 255), "#090000", "#000900, #09"),
    ],
)
def test_classes_are_never_merged_unasked(tmp_path, mask, foreground, listed):
    with pytest.raises(DataError, match=f"several classes: {listed}.*--foreground"):
        read(tmp_path, mask)
    with pytest.raises(DataError, match="several classes"):
        read_prediction(tmp_path / "0.png")
    assert np.array_equal(read(tmp_path, mask, foreground=foreground)[0], BLADE)


@pytest.mark.parametrize(("thin", "solid"), [((128,) * 3, (255,) * 3), ((0, 0, 255), (255, 0, 0))])
def test_a_thin_class_is_not_taken_for_a_soft_edge(tmp_path, thin, solid):
    line = np.zeros_like(BLADE)
    line[30:32] = 1
    with pytest.raises(DataError, match="several classes"):
        read(tmp_path, coloured(line, *thin) + coloured(TOWER, *solid))


def test_an_edge_with_only_a_few_shades_is_still_soft(tmp_path):
    fine = cv2.fillPoly(
        np.zeros((120, 160), np.uint8), [np.array([(9, 0), (150, 119), (60, 119)])], 255
    )
    shaded = cv2.resize(fine, (80, 60), interpolation=cv2.INTER_AREA)
    assert np.array_equal(read(tmp_path, shaded)[0], shaded > 127)


@pytest.mark.parametrize("mask", [128 * BLADE + 255 * TOWER, BLADE])
def test_a_jpeg_of_several_or_faint_classes_is_refused(tmp_path, mask):
    with pytest.raises(DataError, match="Export the masks as PNG"):
        read(tmp_path, mask, suffix="jpg")


@pytest.mark.parametrize(
    ("foreground", "expected"),
    [(None, BLADE), ("Tower", TOWER), ("2", TOWER), ("blade, tower", BLADE + TOWER)],
)
def test_a_class_is_picked_by_name_or_value_and_blade_unasked(tmp_path, foreground, expected):
    names = {1: "BLADE", 2: "tower"}
    labels = read(tmp_path, BLADE + 2 * TOWER, names=names, foreground=foreground)
    assert np.array_equal(labels[0], expected)


def test_foreground_applies_only_where_there_are_several_classes(tmp_path):
    assert np.array_equal(read(tmp_path, 255 * BLADE, foreground="1")[0], BLADE)
    with pytest.raises(DataError, match="--foreground 3 is none of the classes: 1, 2"):
        read(tmp_path, BLADE + 2 * TOWER, foreground="3")


def test_255_beside_1_is_void_also_in_a_mask_without_blade(tmp_path):
    masks = [BLADE + 255 * TOWER, 255 * TOWER, BLADE]
    assert np.array_equal(read(tmp_path, *masks), masks)


@pytest.mark.parametrize("foreground", [None, "1"])
def test_mixed_encodings_are_refused_with_their_values(tmp_path, foreground):
    with pytest.raises(DataError, match=r"1 hold 0, 255 .*1\.png.* 1 hold 0, 1 .*0\.png"):
        read(tmp_path, BLADE, 255 * BLADE, foreground=foreground)


def test_data_without_a_blade_pixel_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"No label has a blade pixel.*0"):
        read(tmp_path, BLADE * 0)
    with pytest.raises(DataError, match=r"No label has a blade pixel.*2 \(tower\)"):
        read(tmp_path, 2 * TOWER, names={1: "blade", 2: "tower"})
