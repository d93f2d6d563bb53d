import json

import cv2
import numpy as np
import pytest
from PIL import Image

import csda
from csda.datasets.load import load_dataset
from csda.datasets.options import DataOptions
from csda.errors import DataError, SettingsError
from csda.labels.masks import prediction_reader, read_prediction

BLADE = cv2.fillPoly(np.zeros((60, 80), np.uint8), [np.array([(9, 0), (70, 59), (30, 59)])], 1)
SOFT = cv2.GaussianBlur(BLADE * np.uint8(255), None, 1.2)
TOWER = np.zeros_like(BLADE)
TOWER[:20, 60:] = 1


def coloured(mask, *colour):
    return (mask[..., None] * np.array(colour)).round().astype(np.uint8)


def with_palette(mask, *colours, transparency=None):
    image = Image.fromarray(mask)
    image.putpalette(np.ravel(colours).tolist())
    if transparency is not None:
        image.info["transparency"] = transparency
    return image


def optimised(pixels):
    """As an image editor saves it: with a palette of the colours in use, in an order of its own."""
    return Image.fromarray(pixels).convert("RGB").convert("P", palette=Image.Palette.ADAPTIVE)


def read(tmp_path, *masks, foreground=None, names=None, suffix="png", stated="auto"):
    rows = ["image,mask"]
    for number, mask in enumerate(masks):
        image = mask if isinstance(mask, Image.Image) else Image.fromarray(mask)
        image.save(tmp_path / f"{number}.{suffix}")
        Image.new("RGB", image.size).save(tmp_path / f"{number}.bmp")
        rows.append(f"{number}.bmp,{number}.{suffix}")
    (tmp_path / "list.csv").write_text("\n".join(rows))
    (tmp_path / "class_id_to_name.json").write_text(json.dumps(names or {}))
    dataset = load_dataset(tmp_path / "list.csv", DataOptions(foreground, mask_encoding=stated))
    return [example.read_label() for example in dataset.examples]


ENCODINGS = {
    "0/1": lambda mask: mask,
    "0/255": lambda mask: mask * np.uint8(255),
    "1-bit": lambda mask: mask > 0,
    "16-bit": lambda mask: mask * np.uint16(65535),
    "palette": lambda mask: with_palette(mask, (0, 0, 0), (38, 38, 38)),
    "palette on white": lambda mask: with_palette(mask, (255, 255, 255), (200, 0, 0)),
    "palette, white first": lambda mask: with_palette(1 - mask, (255, 255, 255), (0, 0, 0)),
    "palette on clear": lambda mask: with_palette(mask, (255,) * 3, (0,) * 3, transparency=0),
    "optimised white": lambda mask: optimised(mask * np.uint8(255)),
    "optimised red": lambda mask: optimised(coloured(mask, 255, 0, 0)),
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


Y, X = np.mgrid[:60, :80]
BUMP = np.exp(-((X - 30) ** 2 + (Y - 30) ** 2) / 400)
FAINT = {
    "nothing": BUMP * 0,
    "0 and 1": BUMP,
    "a few shades": BUMP * 5,
    "many shades": BUMP * 110,
    "flat": BUMP * 0 + 3,
    "noise": np.random.default_rng(0).integers(0, 9, BUMP.shape),
}
SOFT_ENCODINGS = {
    "grey": ("png", lambda shades: shades.round().astype(np.uint8)),
    "jpeg": ("jpg", lambda shades: shades.round().astype(np.uint8)),
    "red": ("png", lambda shades: coloured(shades, 1, 0, 0)),
    "alpha": ("png", lambda shades: coloured(shades, 0, 0, 0, 1)),
    "16-bit": ("png", lambda shades: (shades * 257).astype(np.uint16)),
    "float": ("tif", lambda shades: (shades / 255).astype(np.float32)),
    "palette": ("png", lambda shades: optimised(shades.round().astype(np.uint8))),
}


@pytest.mark.parametrize(("suffix", "encode"), SOFT_ENCODINGS.values(), ids=SOFT_ENCODINGS)
def test_faint_masks_among_soft_ones_have_no_blade(tmp_path, suffix, encode):
    masks = map(encode, [SOFT.astype(float), *FAINT.values()])
    blade, *others = read(tmp_path, *masks, suffix=suffix)
    assert (blade != (SOFT > 127))[abs(SOFT - 127.5) > 20].sum() == 0
    assert not np.any(others)
    paths = sorted(tmp_path.glob(f"*.{suffix}"))
    assert np.array_equal(list(map(prediction_reader(paths), paths)), [blade, *others])


def test_a_wide_doubtful_region_is_a_shade_and_no_class(tmp_path):
    y, x = np.mgrid[:400, :600]
    probability = np.where(x < 40, 255, 100 * np.exp(-((x - 350) ** 2 + (y - 200) ** 2) / 40_000))
    assert np.array_equal(read(tmp_path, probability.astype(np.uint8))[0], x < 40)


def test_our_own_probabilities_read_as_labels_above_half(tmp_path, scenes):
    Image.open(scenes / "images/site-1/0001.jpg").save(tmp_path / "blade.png")
    Image.new("RGB", (192, 128), (90, 140, 210)).save(tmp_path / "sky.png")
    csda.segment(list(tmp_path.glob("*.png")), tmp_path / "out", save="probability")
    maps = [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("out/probability/*"))]
    assert [shades.max() > 127 for shades in maps] == [True, False]
    assert np.array_equal(read(tmp_path, *maps), np.array(maps) > 127)


def test_soft_masks_of_several_classes_are_not_merged(tmp_path):
    with pytest.raises(DataError, match="mix encodings"):
        read(tmp_path, SOFT, np.maximum(SOFT, 170 * TOWER))
    with pytest.raises(DataError, match="mix encodings"):
        read(tmp_path, coloured(SOFT, 1, 0, 0), coloured(SOFT, 0, 0, 1))


def test_zero_and_one_masks_beside_a_soft_one_are_named_or_refused(tmp_path, caplog):
    read(tmp_path, SOFT, BLADE)
    assert "only 0 and 1 have no blade: 1.png" in caplog.text
    with pytest.raises(DataError, match=r"1 hold soft edges .* 2 hold 0, 1"):
        read(tmp_path, SOFT, BLADE, BLADE)


@pytest.mark.parametrize(
    ("stated", "mask"),
    [
        ("bright", 60 + 140 * BLADE),
        ("bright", coloured(BLADE, 0, 0, 255)),
        ("dark", 255 - 255 * BLADE),
        ("dark", coloured(BLADE, 0, 0, 0, 255)),
        ("dark", np.uint16(65535) * (1 - BLADE)),
        ("alpha", np.dstack([coloured(X // 40, 200, 0, 0), 255 * BLADE])),
        ("classes", with_palette(BLADE, (255, 255, 255), (0, 0, 0))),
    ],
)
def test_a_stated_encoding_replaces_the_guess(tmp_path, stated, mask):
    assert np.array_equal(read(tmp_path, mask, stated=stated)[0], BLADE)


def test_a_stated_encoding_that_cannot_hold_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"0\.png has no transparency"):
        read(tmp_path, 255 * BLADE, stated="alpha")
    with pytest.raises(SettingsError, match="Choose from auto, classes"):
        DataOptions(mask_encoding="white")


def test_a_palette_of_several_classes_is_read_by_index_wherever_black_is(tmp_path):
    mask = with_palette(BLADE + 2 * TOWER, (255, 255, 255), (0, 0, 0), (200, 0, 0))
    assert np.array_equal(read(tmp_path, mask, foreground="1")[0], BLADE)


def test_a_list_of_one_class_names_the_white_of_a_mask(tmp_path):
    labels = read(tmp_path, 255 * BLADE, names={0: "background", 1: "blade"})
    assert np.array_equal(labels[0], BLADE)
    with pytest.raises(DataError, match=r"255 \(tower\)"):
        read(tmp_path, 255 * BLADE, names={0: "background", 1: "tower"})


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
    with pytest.raises(DataError, match="xport the masks as PNG"):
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
    assert np.array_equal(read(tmp_path, 255 * BLADE, foreground="rotor")[0], BLADE)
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


@pytest.mark.parametrize("mode", ["L", "RGB", "P"])
def test_black_on_one_clear_colour_is_an_alpha_mask(tmp_path, mode):
    def keyed(mask):
        if mode == "P":
            return with_palette(1 - mask, (0, 0, 0), (255, 255, 255), transparency=1)
        image = Image.fromarray(255 - 255 * mask).convert(mode)
        image.info["transparency"] = 255 if mode == "L" else (255, 255, 255)
        return image

    assert np.array_equal(read(tmp_path, keyed(BLADE), keyed(0 * BLADE)), [BLADE, 0 * BLADE])


def test_an_opaque_black_mask_is_empty_where_others_draw_on_opaque_black(tmp_path):
    def opaque(mask):
        return Image.fromarray(255 * mask).convert("RGBA")

    masks = coloured(BLADE, 255, 255, 255, 255), opaque(BLADE), opaque(0 * BLADE)
    assert np.array_equal(read(tmp_path, *masks), [BLADE, BLADE, 0 * BLADE])
