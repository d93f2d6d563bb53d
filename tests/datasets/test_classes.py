"""Which classes are blade, in each kind of label."""

import json

import numpy as np
import pytest
from PIL import Image

from csda.datasets.load import load_dataset
from csda.datasets.options import DataOptions
from csda.errors import DataError

BLADE, INSIDE, BESIDE = (20, 0, 50, 60), (30, 20, 40, 30), (50, 10, 70, 50)
AT_THE_EDGE, ACROSS, HALF_ON = (20, 10, 24, 40), (20, 30, 50, 34), (40, 20, 60, 30)


def filled(*boxes):
    mask = np.zeros((60, 80), np.uint8)
    for left, top, right, bottom in boxes:
        mask[top:bottom, left:right] = 1
    return mask


def as_masks(folder, boxes):
    mask = filled()
    for number, box in enumerate(boxes.values(), 1):
        mask[filled(box) > 0] = number
    (folder / "masks").mkdir()
    Image.fromarray(mask).save(folder / "masks/a.png")
    (folder / "class_names.txt").write_text("\n".join(["background", *boxes]))


def as_labelme(folder, boxes):
    shapes = [
        {"label": name, "shape_type": "rectangle", "points": [[a, b], [c - 1, d - 1]]}
        for name, (a, b, c, d) in boxes.items()
    ]
    (folder / "images/a.json").write_text(json.dumps({"shapes": shapes}))


def as_cvat(folder, boxes):
    template = '<box label="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>'
    shapes = "".join(template.format(name, *box) for name, box in boxes.items())
    text = f'<annotations><image name="a.png">{shapes}</image></annotations>'
    (folder / "annotations.xml").write_text(text)


@pytest.fixture(params=[as_masks, as_labelme, as_cvat])
def read(request, tmp_path):
    def read(boxes, foreground=None):
        (tmp_path / "images").mkdir()
        Image.new("RGB", (80, 60)).save(tmp_path / "images/a.png")
        request.param(tmp_path, boxes)
        dataset = load_dataset(tmp_path, DataOptions(foreground))
        return dataset.examples[0].read_label(), dataset.encoding

    return read


@pytest.mark.parametrize("box", [INSIDE, AT_THE_EDGE, ACROSS])
def test_a_class_within_the_blade_is_blade_and_is_named(read, box):
    label, encoding = read({"blade": BLADE, "Riss": box, "Mauer": BESIDE})
    assert np.array_equal(label, filled(BLADE))
    assert "Riss" in encoding.partition("blade also")[2].partition(";")[0]


def test_damage_within_damage_is_blade(read):
    label, _ = read({"blade": BLADE, "erosion": (24, 10, 46, 40), "crack": INSIDE})
    assert np.array_equal(label, filled(BLADE))


@pytest.mark.parametrize(
    ("name", "box"), [("rope", INSIDE), ("Left_Hands", INSIDE), ("tower", ACROSS), ("x", HALF_ON)]
)
def test_what_is_in_front_or_only_partly_on_the_blade_hides_it(read, name, box):
    label, _ = read({"blade": BLADE, name: box})
    assert np.array_equal(label, filled(BLADE) > filled(box))


@pytest.mark.parametrize("slip", ["blade.", "BLADE", "\uff42lade"])
def test_a_slip_of_case_or_punctuation_is_the_same_class(read, slip):
    assert np.array_equal(read({"blade": BLADE, slip: BESIDE})[0], filled(BLADE, BESIDE))


@pytest.mark.parametrize("name", ["blades", "blade_2", "balde"])
def test_a_class_that_resembles_blade_is_not_dropped_silently(read, caplog, name):
    assert np.array_equal(read({"blade": BLADE, name: BESIDE})[0], filled(BLADE))
    assert name in caplog.text.partition("count as background")[2]


def test_a_class_that_surrounds_the_blade_is_not_within_it(read):
    label, _ = read({"Himmel": (0, 0, 80, 60), "blade": INSIDE})
    assert np.array_equal(label, filled(INSIDE))


def test_foreground_overrides_where_a_class_lies_and_the_user_is_told(read, caplog):
    label, _ = read({"blade": BLADE, "crack": INSIDE}, foreground="blade")
    assert np.array_equal(label, filled(BLADE) > filled(INSIDE))
    assert "--foreground blade,crack" in caplog.text


@pytest.mark.parametrize(
    ("name", "foreground"),
    [
        ("tower", None),
        ("WindTowers", None),
        ("blade crack", None),
        ("tower", "blade"),
        ("tower", "1"),
        ("rotor", "blade"),
    ],
)
def test_the_only_class_is_not_blade_if_a_name_says_so(read, name, foreground):
    with pytest.raises(DataError, match=f"No label has a blade pixel.*{name}"):
        read({name: BLADE}, foreground)


@pytest.mark.parametrize(
    ("name", "foreground"),
    [("Rotorblatt", None), ("rotor", "7"), ("tower", "Tower"), ("blade", "rotor,blade")],
)
def test_otherwise_the_only_class_is_blade(read, name, foreground):
    assert np.array_equal(read({name: BLADE}, foreground)[0], filled(BLADE))


@pytest.mark.parametrize("name", ["bird droppings", "Bird_strike", "structure crack", "sea salt"])
def test_damage_that_is_named_after_another_object_cuts_no_hole(read, name):
    label, _ = read({"blade": BLADE, name: INSIDE})
    assert np.array_equal(label, filled(BLADE))
