import json
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO

from csda.labels.coco import parse_coco, rles_to_coco
from csda.labels.cvat import outlines_to_cvat, parse_cvat
from csda.labels.drawing import Drawing
from csda.labels.labelme import mask_to_labelme, parse_labelme
from csda.labels.outlines import mask_to_outlines
from csda.labels.rle import mask_to_rle
from csda.labels.yolo import mask_to_yolo, parse_yolo, parse_yolo_config, yolo_config


def through(kind, mask):
    size = mask.shape[::-1]
    if kind == "labelme":
        drawing = parse_labelme(json.loads(json.dumps(mask_to_labelme(mask, "a.jpg")))).drawings[0]
    elif kind == "cvat":
        text = outlines_to_cvat([("a.jpg", size, mask_to_outlines(mask))])
        drawing = parse_cvat(ElementTree.fromstring(text)).drawings[0]
    else:
        names = parse_yolo_config(yolo_config())["names"]
        drawing = Drawing("a.jpg", None, parse_yolo(mask_to_yolo(mask), names))
    assert {shape.label.name for shape in drawing.shapes} <= {"blade"}
    return drawing.render(size, {shape.label for shape in drawing.shapes}) == 1


def stray(mask, again):
    """How far the furthest changed pixel lies from the true edge, which runs between pixels."""
    sides = [side.astype(np.uint8) for side in (mask, ~mask)]
    depth = sum(cv2.distanceTransform(side, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for side in sides)
    return (depth - 0.5)[mask != again].max(initial=0)


def blobs(seed, grain):
    noise = np.random.default_rng(seed).random((grain, grain))
    return cv2.resize(noise, (83, 61), interpolation=cv2.INTER_CUBIC) > 0.4


FORMATS = ["labelme", "cvat", "yolo"]


@pytest.mark.parametrize("kind", FORMATS)
@given(seed=st.integers(0, 999), grain=st.integers(3, 20))
def test_outlines_read_back_within_a_pixel(kind, seed, grain):
    mask = blobs(seed, grain)
    assert stray(mask, through(kind, mask)) <= 1


@pytest.mark.parametrize("kind", FORMATS)
def test_holes_islands_and_the_frames_edge_survive(kind):
    mask = np.zeros((60, 80), bool)
    mask[:, :50] = mask[20:40, 60:] = True
    mask[5:15, 10:40] = mask[25:55, 15:45] = False
    mask[35:45, 25:35] = True
    again = through(kind, mask)
    assert stray(mask, again) <= 0.5
    assert again[:, 0].all()
    assert cv2.connectedComponents(again.astype(np.uint8))[0] - 1 == 3


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("box", [np.s_[0:0], np.s_[:], np.s_[3, 4], np.s_[3, 2:9]])
def test_nothing_everything_a_speck_and_a_hairline_survive(kind, box):
    mask = np.zeros((8, 12), bool)
    mask[box] = True
    assert np.array_equal(through(kind, mask), mask)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_blade_along_the_frame_leaves_no_blank_strip(kind):
    mask = np.ones((40, 200), bool)
    mask[0, :20] = mask[-1, 180:] = False
    assert through(kind, mask)[[0, -1], 20:180].all()


def test_a_large_blade_needs_few_points():
    mask = (
        cv2.ellipse(np.zeros((3000, 4000), np.uint8), (2000, 0), (2800, 400), 80, 0, 360, 1, -1) > 0
    )
    (outline,) = mask_to_outlines(mask)
    assert len(outline) < 50
    assert stray(mask, through("cvat", mask)) <= 2.5


def test_coco_is_exact_for_pycocotools_and_for_us():
    masks = [blobs(1, 15), np.zeros((5, 7), bool)]
    written = rles_to_coco(
        (f"{number}.jpg", mask_to_rle(mask)) for number, mask in enumerate(masks)
    )
    coco = COCO()
    coco.dataset = json.loads(json.dumps(written))
    coco.createIndex()
    (annotation,) = coco.anns.values()
    assert np.array_equal(coco.annToMask(annotation), masks[0])
    assert annotation["area"] == masks[0].sum()
    assert tuple(annotation["bbox"]) == cv2.boundingRect(masks[0].astype(np.uint8))
    drawings, classes = parse_coco(coco.dataset)
    for drawing, mask in zip(drawings, masks, strict=True):
        assert np.array_equal(drawing.render(drawing.size, classes), mask)


def test_a_photos_name_stays_text_in_xml():
    name = 'Høvsøre/<b> & "叶片".jpg'
    root = ElementTree.fromstring(outlines_to_cvat([(name, (4, 3), [])]).encode())
    assert root.find("image").attrib == {"id": "-1", "name": name, "width": "4", "height": "3"}
