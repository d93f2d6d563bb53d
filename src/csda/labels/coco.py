"""COCO instance segmentation: polygons, and run lengths as a list or a string."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from csda.labels.classes import BLADE_NAME, LabelClass
from csda.labels.drawing import (
    BOUNDING_BOX,
    Drawing,
    LabelFile,
    Shape,
    as_points,
    as_size,
    brushed,
    polygon,
)
from csda.labels.rle import Rle, counts_to_rle, measure_rle


def is_coco(document: Any) -> bool:
    return isinstance(document, dict) and {"images", "categories"} <= document.keys()


def parse_coco(document: dict[str, Any]) -> LabelFile:
    categories = document["categories"]
    classes = {_id(c["id"]): LabelClass(_id(c["id"]), str(c["name"])) for c in categories}
    images = {_id(image["id"]): image for image in document["images"]}
    if len(images) < len(document["images"]):
        raise ValueError("two images have the same id")
    sizes = {key: as_size(image.get("width"), image.get("height")) for key, image in images.items()}
    shapes: dict[str, list[Shape]] = defaultdict(list)
    for annotation in document["annotations"]:
        image, category = _id(annotation["image_id"]), _id(annotation["category_id"])
        if image not in images or category not in classes:
            missing = f"category {category}" if image in images else f"image {image}"
            raise ValueError(
                f"annotation {annotation.get('id')} is of {missing}, which is not listed"
            )
        segmentation = annotation.get("segmentation")
        if isinstance(segmentation, dict):
            rle = _parse_rle(segmentation)
            stated = rle["size"][1], rle["size"][0]
            if sizes[image] not in (None, stated):
                raise ValueError(f"annotation {annotation.get('id')} is not the size of its image")
            sizes[image] = stated
            shapes[image].append(brushed(classes[category], rle))
        elif segmentation:
            shapes[image] += [polygon(classes[category], as_points(part)) for part in segmentation]
        else:
            shapes[image].append(Shape(classes[category], BOUNDING_BOX))
    drawings = [
        Drawing(str(image["file_name"]), sizes[key], tuple(shapes[key]))
        for key, image in images.items()
    ]
    # Roboflow lists the project's name as a class above the real ones.
    parents = {category.get("supercategory") for category in categories}
    return LabelFile(drawings, [found for found in classes.values() if found.name not in parents])


def rles_to_coco(photos: Iterable[tuple[str, Rle]]) -> dict[str, Any]:
    """The JSON value of an instances file, from each photo's name and `mask_to_rle` of its mask."""
    images, annotations = [], []
    for number, (name, rle) in enumerate(photos, 1):
        height, width = rle["size"]
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        area, box = measure_rle(rle)
        if area:
            ids = {"id": number, "image_id": number, "category_id": 1}
            # Not a crowd, which scoring and training would leave out.
            annotations.append(ids | {"segmentation": rle, "area": area, "bbox": box, "iscrowd": 0})
    categories = [{"id": 1, "name": BLADE_NAME, "supercategory": ""}]
    return {
        "info": {},
        "licenses": [],
        "categories": categories,
        "images": images,
        "annotations": annotations,
    }


def _id(value: object) -> str:
    return str(value).removesuffix(".0")


def _parse_rle(segmentation: dict[str, Any]) -> Rle:
    height, width = map(int, segmentation["size"])
    counts = segmentation["counts"]
    if isinstance(counts, str):
        return {"size": [height, width], "counts": counts}
    return counts_to_rle([int(count) for count in counts], height, width)
