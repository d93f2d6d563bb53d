import base64
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from pycocotools.coco import COCO

from csda.labels.coco import parse_coco
from csda.labels.cvat import parse_cvat
from csda.labels.drawing import Drawing
from csda.labels.labelme import parse_labelme
from csda.labels.yolo import parse_yolo

Y, X = np.mgrid[:30, :40] + 0.5
PATCH = np.array([[0, 1, 1], [1, 0, 0]], np.uint8)
PLACED = np.pad(PATCH, ((5, 23), (7, 30)))


def render(label_file):
    (drawing,) = label_file.drawings
    return drawing.render((40, 30), {s.label for s in drawing.shapes if s.label.name == "blade"})


def is_within_a_pixel(label, expected):
    square, expected = np.ones((3, 3)), expected.astype(np.uint8)
    return (cv2.erode(expected, square) <= label).all() and (
        label <= cv2.dilate(expected, square)
    ).all()


def labelme(*shapes):
    keys = ("label", "shape_type", "points", "mask")
    return render(parse_labelme({"shapes": [dict(zip(keys, s, strict=False)) for s in shapes]}))


def yolo(text):
    shapes = parse_yolo(text, {})
    return Drawing("a.jpg", None, shapes).render((40, 30), {shape.label for shape in shapes})


def cvat(shapes):
    text = f'<annotations><image name="a" width="40" height="30">{shapes}</image></annotations>'
    return render(parse_cvat(ElementTree.fromstring(text)))


@pytest.mark.parametrize(
    ("kind", "points", "expected"),
    [
        ("polygon", [[0, 0], [25, 0], [0, 25]], X + Y <= 25),
        ("rectangle", [[30, 20], [10, 5]], (abs(X - 20) < 10) & (abs(Y - 12.5) < 7.5)),
        ("circle", [[20, 15], [26, 23]], np.hypot(X - 20, Y - 15) < 10),
    ],
)
def test_labelmes_area_shapes_are_within_a_pixel(kind, points, expected):
    assert is_within_a_pixel(labelme(("blade", kind, points)), expected)


@pytest.mark.parametrize("corner", [(7, 5), (6.6, 4.7), (7.4, 5.4)])
def test_labelmes_mask_shape_lies_at_its_rounded_box(corner):
    png = base64.b64encode(cv2.imencode(".png", PATCH)[1]).decode()
    box = np.add(corner, [(0, 0), (2, 1)]).tolist()
    assert np.array_equal(labelme(("blade", "mask", box, png)), PLACED)


def test_a_mask_shape_is_cut_off_at_the_frame():
    png = base64.b64encode(cv2.imencode(".png", PATCH)[1]).decode()
    label = labelme(*(("blade", "mask", [at, at], png) for at in [(-1, 0), (39, 28), (50, 0)]))
    assert np.argwhere(label).tolist() == [[0, 0], [0, 1], [29, 39]]


POINTS = st.lists(st.tuples(st.floats(-15, 55), st.floats(-15, 45)), min_size=3, max_size=7)


@given(POINTS)
def test_a_labelme_polygon_is_what_pillow_draws_on_the_whole_frame(points):
    frame = Image.new("L", (40, 30))
    ImageDraw.Draw(frame).polygon(points, fill=1, outline=1)
    assert np.array_equal(labelme(("blade", "polygon", points)), frame)


@given(POINTS)
def test_a_yolo_polygon_is_what_opencv_draws_on_the_whole_frame(points):
    points = np.rint(points).astype(np.int32)
    frame = cv2.fillPoly(np.zeros((30, 40), np.uint8), [points], 1)
    assert np.array_equal(yolo(" ".join(map(str, [0, *(points / (40, 30)).flat]))), frame)


def test_a_small_shape_on_a_large_photo_is_filled_in_a_small_box():
    triangle = np.array([(5000, 3000), (5009, 3000), (5009, 3009)])
    points = ";".join(f"{x},{y}" for x, y in triangle)
    text = f'<a><image name="a"><polygon label="b" points="{points}"/></image></a>'
    in_labelme = parse_labelme({"shapes": [{"label": "b", "points": triangle.tolist()}]})
    for shape in (
        *in_labelme.drawings[0].shapes,
        *parse_cvat(ElementTree.fromstring(text)).drawings[0].shapes,
        *parse_yolo(" ".join(map(str, [0, *(triangle / (5472, 3648)).flat])), {}),
    ):
        patch = shape.fill((5472, 3648))
        assert max(patch.pixels.shape) < 15
        assert patch.pixels.sum() == pytest.approx(45, abs=10)


def test_a_later_labelme_shape_hides_the_blade_or_makes_it_void():
    label = labelme(
        ("blade", "rectangle", [[0, 0], [40, 30]]),
        ("tower", "rectangle", [[0, 0], [9, 30]]),
        ("__ignore__", "rectangle", [[30, 0], [40, 30]]),
        ("tower", "line", [[0, 0], [40, 30]]),
    )
    assert (label == [0] * 10 + [1] * 20 + [255] * 10).all()


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ('polygon points="0,0;25,0;0,25"', X + Y < 25),
        (
            'box xtl="10" ytl="12" xbr="30" ybr="18" rotation="45"',
            (abs(X + Y - 35) < 14.1) & (abs(X - Y - 5) < 4.2),
        ),
        (
            'ellipse cx="20" cy="15" rx="12" ry="5" rotation="90"',
            np.hypot((X - 20) / 5, (Y - 15) / 12) < 1,
        ),
    ],
)
def test_cvats_area_shapes_are_within_a_pixel(shape, expected):
    assert is_within_a_pixel(cvat(f'<{shape} label="blade"/>'), expected)


def test_cvats_mask_runs_go_along_the_rows():
    label = cvat('<mask label="blade" rle="1, 3, 2" left="7" top="5" width="3" height="2"/>')
    assert np.array_equal(label, PLACED)


def test_cvats_z_order_decides_what_is_in_front():
    label = cvat(
        '<box label="tower" xtl="0" ytl="0" xbr="10" ybr="30" z_order="1"/>'
        '<box label="blade" xtl="0" ytl="0" xbr="40" ybr="30" z_order="0"/>'
    )
    assert np.array_equal(label, X > 10)


@given(st.lists(st.lists(st.floats(-5, 45), min_size=8, max_size=8), min_size=1, max_size=3))
def test_coco_is_rendered_as_pycocotools_renders_it(polygons):
    segmentations = [polygons, {"size": [30, 40], "counts": [37, 100, 1063]}]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 40, "height": 30}],
        "categories": [{"id": 1, "name": "blade"}],
        "annotations": [
            {"id": number, "image_id": 1, "category_id": 1, "segmentation": segmentation}
            for number, segmentation in enumerate(segmentations)
        ],
    }
    coco.createIndex()
    expected = np.max([coco.annToMask(annotation) for annotation in coco.anns.values()], axis=0)
    assert np.array_equal(render(parse_coco(coco.dataset)), expected)


def test_yolo_fractions_scale_by_width_and_height_and_the_outline_is_filled_too():
    label = yolo("0\t0.25 0.1  0.5 0.1 0.5 1 0.25 1 \n\n")
    assert np.array_equal(label, (X > 10) & (X < 21) & (Y > 3))


@pytest.mark.parametrize(
    "line",
    ["0 10 10 30 10 30 20", "0 0,1 0,1 0,5 0,1 0,5 0,5", "0 0 0 1 0 1 1 0.9", "7 0 0 1 0 1 1", "0"],
    ids=["pixels", "decimal commas", "odd count", "unlisted class", "no points"],
)
def test_a_yolo_line_that_could_be_misread_is_refused_by_number(line):
    with pytest.raises(ValueError, match="line 2"):
        parse_yolo(f"0 0 0 1 0 1 1\n{line}", {0: "blade"})
