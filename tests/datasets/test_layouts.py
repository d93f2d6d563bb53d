"""The same three photos in every layout."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from csda.datasets import archive
from csda.datasets.load import load_dataset
from csda.datasets.options import DataOptions
from csda.errors import DataError
from csda.photos import decode

BOXES = {"train": (4, 3, 20, 15), "valid": (10, 6, 40, 30), "test": None}
SPLITS = {"train": "train", "valid": "val", "test": "test"}


def mask_of(folder):
    mask = np.zeros((30, 40), np.uint8)
    if box := BOXES[folder]:
        mask[box[1] : box[3], box[0] : box[2]] = 1
    return mask


def corners(folder):
    boxes = [BOXES[folder]] if BOXES[folder] else []
    return [np.array([(a, b), (c, b), (c, d), (a, d)]) for a, b, c, d in boxes]


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return root


PHOTO = np.zeros((30, 40, 3), np.uint8)
MASK = mask_of("train")


def coco(folder, name="a.jpg"):
    return {
        "images": [{"id": 0, "file_name": name, "width": 40, "height": 30}],
        "categories": [{"id": 0, "name": "project"}, {"id": 1, "name": "Blade"}],
        "annotations": [
            {"image_id": 0, "category_id": 1, "segmentation": [points.ravel().tolist()]}
            for points in corners(folder)
        ],
    }


def labelme(folder, photo):
    boxes = [[box[0].tolist(), (box[2] - 1).tolist()] for box in corners(folder)]
    shapes = [{"label": "blade", "shape_type": "rectangle", "points": box} for box in boxes]
    return {"imagePath": photo, "imageWidth": 40, "imageHeight": 30, "shapes": shapes}


def yolo(folder):
    outermost = [p - (p == p.max(axis=0)) for p in corners(folder)]
    return "".join("1 " + " ".join(map(str, (p / (40, 30)).flat)) for p in outermost)


def cvat_project():
    images = "".join(
        f'<image name="a.jpg" subset="{folder.title()}" width="40" height="30">'
        + ('<box label="b" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>'.format(*box) if box else "")
        + "</image>"
        for folder, box in BOXES.items()
    )
    return f"<annotations>{images}</annotations>"


LAYOUTS = {
    "folders": lambda f: {f"images/{f}/a.jpg": PHOTO, f"masks/{f}/a.png": mask_of(f)},
    "folders by split": lambda f: {f"{f}/Images/A.JPG": PHOTO, f"{f}/Masks/a.png": mask_of(f)},
    "roboflow masks": lambda f: {
        f"{f}/a.rf.0.jpg": PHOTO,
        f"{f}/a.rf.0_mask.png": 1 + mask_of(f),
        f"{f}/_classes.csv": "Pixel Value, Class\n0, background\n1, sky\n2, blade\n",
    },
    "cvat masks": lambda f: {
        f"JPEGImages/{f}-a.jpg": PHOTO,
        f"SegmentationClass/{f}-a.png": np.array([(9, 9, 200), (250, 50, 83)], np.uint8)[
            mask_of(f)
        ],
        f"SegmentationObject/{f}-a.png": PHOTO,
        f"ImageSets/Segmentation/{f}.txt": f"{f}-a\r\n",
        "labelmap.txt": "# label:color_rgb\nbackground:0,0,0::\nsky:9,9,200::\nblade:250,50,83::\n",
    },
    "coco": lambda f: {
        f"{SPLITS[f]}2017/a.jpg": PHOTO,
        f"annotations/instances_{SPLITS[f]}2017.json": coco(f),
    },
    "roboflow coco": lambda f: {f"{f}/a.jpg": PHOTO, f"{f}/_annotations.coco.json": coco(f)},
    "coco from windows": lambda f: {
        f"images/{f}/a.jpg": PHOTO,
        f"{f}.json": coco(f, f"D:\\work\\{f}\\A.JPG"),
    },
    "labelme's coco": lambda f: {
        f"{f}/JPEGImages/a.jpg": PHOTO,
        f"{f}/Visualization/a.jpg": PHOTO,
        f"{f}/annotations.json": coco(f, "JPEGImages/a.jpg"),
    },
    "labelme's voc": lambda f: {
        f"{f}/JPEGImages/a.jpg": PHOTO,
        f"{f}/SegmentationClass/a.png": mask_of(f),
        f"{f}/SegmentationClassVisualization/a.jpg": PHOTO,
        f"{f}/class_names.txt": "_background_\nblade",
    },
    "labelme": lambda f: {f"{f}/a.jpg": PHOTO, f"{f}/a.json": labelme(f, "before-renaming.jpg")},
    "labelme apart": lambda f: {
        f"img/{f}/a.jpg": PHOTO,
        f"ann/{f}/a.json": labelme(f, f"..\\..\\img\\{f}\\a.jpg"),
    },
    "cvat": lambda f: {f"images/{f.title()}/a.jpg": PHOTO, "annotations.xml": cvat_project()},
    "roboflow yolo": lambda f: {
        f"{f}/images/a.jpg": PHOTO,
        f"{f}/labels/a.txt": yolo(f),
        "data.yaml": "train: ../train/images\nval: ../valid/images\nnames: [hub, blade]",
        "README.roboflow.txt": "Exported",
    },
    "yolo with lists": lambda f: {
        f"images/{f}-a.jpg": PHOTO,
        f"labels/{f}-a.txt": yolo(f),
        f"{f}.txt": f"data/images/{f}-a.jpg\n",
        "data.yaml": "path: C:/x\ntrain: train.txt\nval: valid.txt\ntest: test.txt\nnames: {1: b}",
    },
}


def write_layout(root, layout):
    for folder in BOXES:
        write(root, LAYOUTS[layout](folder))
    return root


def assert_is_our_data(dataset):
    labels = {example.split: example.read_label() for example in dataset.examples}
    assert len(dataset.examples) == 3
    for folder, split in SPLITS.items():
        assert np.array_equal(labels[split], mask_of(folder))
    assert all(example.photo.is_file() for example in dataset.examples)
    assert len({example.site for example in dataset.examples}) == 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_labels_and_splits_also_zipped(tmp_path, layout):
    assert_is_our_data(load_dataset(write_layout(tmp_path / "data", layout)))
    zipped = shutil.make_archive(tmp_path / "export", "zip", tmp_path, "data")
    with zipfile.ZipFile(zipped, "a") as packed:
        packed.writestr("__MACOSX/data/._a.json", "clutter")
    assert_is_our_data(load_dataset(Path(zipped)))
    assert {path.name for path in tmp_path.iterdir()} == {"data", "export.zip"}


@pytest.mark.parametrize(
    "layouts",
    [
        ("folders by split", "labelme", "roboflow coco"),
        ("roboflow coco", "roboflow masks", "roboflow yolo"),
        ("roboflow yolo", "labelme's voc", "folders by split"),
    ],
)
def test_the_labels_of_several_layouts_in_one_folder_are_all_read(tmp_path, layouts):
    for folder, layout in zip(BOXES, layouts, strict=True):
        write(tmp_path, LAYOUTS[layout](folder))
    dataset = load_dataset(tmp_path)
    assert_is_our_data(dataset)
    assert dataset.left_out == ()


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"images/a.json": labelme("valid", "a.jpg")}, "a.json"),
        ({"notes.json": "{"}, "notes.json"),
        (
            {
                "manifest.csv": "image,mask\nimages/a.jpg,masks/a.png",
                "more/b.jpg": PHOTO,
                "more/b.json": labelme("valid", "b.jpg"),
            },
            "b.json",
        ),
    ],
)
def test_labels_that_are_left_out_are_named(tmp_path, caplog, files, named):
    dataset = load_dataset(write(tmp_path, {"images/a.jpg": PHOTO, "masks/a.png": MASK} | files))
    (example,), (sentence,) = dataset.examples, dataset.left_out
    assert np.array_equal(example.read_label(), MASK)
    assert named in sentence
    assert sentence in caplog.text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("class_names.txt", "# classes\nbackground\nblade\n\ntower\n"),
        ("_classes.csv", "Site 4;\nClass;Pixel Value\nbackground;0\n;\nblade;1\ntower;2"),
    ],
)
def test_a_list_of_classes_may_have_a_title(tmp_path, name, text):
    mask = MASK + 2 * (mask_of("valid") > MASK).astype(np.uint8)
    write(tmp_path, {"images/a.jpg": PHOTO, "masks/a.png": mask, name: text})
    assert np.array_equal(load_dataset(tmp_path).examples[0].read_label(), MASK)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("class_names.txt", "tower\nblade", "put background before tower"),
        ("labelmap.txt", "Labels\nbackground:0,0,0::\nblade:9,0,0::", "'Labels' is not name:r"),
    ],
)
def test_a_list_that_would_shift_the_classes_is_refused(tmp_path, name, text, cause):
    write(tmp_path, {"images/a.jpg": PHOTO, "masks/a.png": MASK + 1, name: text})
    with pytest.raises(DataError, match=cause):
        load_dataset(tmp_path)


def test_yolos_validation_key_is_val_and_a_val_that_repeats_train_is_none(tmp_path, caplog):
    write(tmp_path, {"images/x/a.jpg": PHOTO, "labels/x/a.txt": yolo("train")})
    for keys, split in (("validation: images", "val"), ("train: images\nval: images", "train")):
        write(tmp_path, {"data.yaml": f"{keys}\nnames: [hub, blade]"})
        assert load_dataset(tmp_path).examples[0].split == split
    assert "left out" not in caplog.text


def test_lists_of_classes_that_disagree_are_a_problem(tmp_path):
    write_layout(tmp_path, "roboflow masks")
    write(tmp_path, {"valid/_classes.csv": "Pixel Value, Class\n0, background\n1, blade\n2, sky"})
    with pytest.raises(DataError, match="calls 1 sky, and another calls it blade"):
        load_dataset(tmp_path)


def test_a_label_file_given_alone_brings_only_its_photos(tmp_path):
    write_layout(tmp_path, "coco")
    (example,) = load_dataset(tmp_path / "annotations/instances_val2017.json").examples
    assert (example.name, example.split) == ("val2017/a.jpg", "val")


CLEAN = "image,mask,site,split\nimages/Høv/a.jpg,masks/Høv/a.png,Høv,val\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("image,mask,site,split", " Image, MASK ,Site,Split,Notes"),
        "Blades, 2024;;\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("/", "\\").replace(",val", ",Valid").replace("jpg", "JPG"),
        CLEAN.replace("\nimages", "\nC:/Users/me/images").replace(",val", ",validation "),
    ],
)
def test_a_manifest_from_a_spreadsheet_reads_as_the_clean_one(tmp_path, content):
    write(tmp_path, {"images/Høv/a.jpg": PHOTO, "masks/Høv/a.png": MASK, "manifest.csv": content})
    (example,) = load_dataset(tmp_path).examples
    assert (example.name, example.site, example.split) == ("Høv/a.jpg", "Høv", "val")
    assert np.array_equal(example.read_label(), MASK)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("photo,label\na.jpg,a.png", "no header row with the columns image and mask"),
        ("image,mask,split\na.jpg,a.png,holdout", "line 2: the split 'holdout'"),
        ("image,mask\n\nb.jpg,a.png", "line 3: the photo 'b.jpg' does not exist"),
        ("image,mask,split\na.jpg,a.png,train\na.jpg,a.png,test", "a.jpg is labelled twice"),
        ("image,mask\n", "No photo has a label"),
    ],
)
def test_a_manifests_faults_are_named(tmp_path, rows, cause):
    write(tmp_path, {"a.jpg": PHOTO, "a.png": MASK, "list.csv": rows})
    with pytest.raises(DataError, match=cause):
        load_dataset(tmp_path / "list.csv")


def test_all_problems_are_listed_at_once(tmp_path):
    write(tmp_path, {f"images/{name}.jpg": PHOTO for name in ("good", "bare", "turned", "twin")})
    write(tmp_path, {f"masks/{name}.png": MASK for name in ("good", "orphan", "empty", "twin")})
    write(tmp_path, {"masks/turned.png": MASK.T, "images/empty.jpg": b"", "images/twin.png": PHOTO})
    with pytest.raises(DataError) as error:
        load_dataset(tmp_path)
    problems = sorted(line.strip() for line in str(error.value).replace("\\", "/").split("\n")[1:])
    assert [" ".join(problem.split()[:4]) for problem in problems] == [
        "images/bare.jpg has no label.",
        "images/empty.jpg cannot be read:",
        "masks/orphan.png has no photo",
        "masks/turned.png is 30x40 but",
        "masks/twin.png fits both images/twin.jpg",
    ]
    assert "EXIF rotation" in problems[3]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"x.json": '{"images": ['}, "x.json cannot be read as JSON"),
        (
            {"x.json": coco("train", "other/b.jpg")},
            "labels other/b.jpg, but there is no such photo",
        ),
        (
            {"x.json": coco("train", "other/a.jpg")},
            "labels other/a.jpg, but there is no such photo",
        ),
        ({"x.json": coco("train") | {"categories": []}}, "category 1, which is not listed"),
        ({"x.json": labelme("train", "a.jpg") | {"imageWidth": 20}}, "x.json is 20x30 but"),
        ({"x.xml": "<annotations><track/></annotations>"}, "CVAT for video"),
        ({"labels/site/a.txt": "0 0.5 0.5 0.2 0.2"}, "with a bounding box, which gives no mask"),
        ({"Annotations/a.xml": "<annotation/>"}, "holds no masks or outlines"),
    ],
)
def test_label_files_faults_are_named(tmp_path, files, cause):
    with pytest.raises(DataError, match=cause):
        load_dataset(write(tmp_path, {"images/site/a.jpg": PHOTO} | files))


def test_a_missing_photo_is_not_replaced_by_its_namesake_from_another_site(tmp_path):
    write(
        tmp_path, {"one/b.jpg": PHOTO, "one/a.json": labelme("train", "a.jpg"), "two/a.jpg": PHOTO}
    )
    with pytest.raises(DataError, match="no such photo"):
        load_dataset(tmp_path, DataOptions(unlabelled="skip"))


@pytest.mark.parametrize(("choice", "areas"), [("skip", [192]), ("background", [192, 0])])
def test_unlabelled_photos_are_settled_as_asked(tmp_path, choice, areas):
    write(tmp_path, {"images/a.jpg": PHOTO, "images/b.jpg": PHOTO, "masks/a.png": MASK})
    examples = load_dataset(tmp_path, DataOptions(unlabelled=choice)).examples
    assert [example.read_label().sum() for example in examples] == areas


def test_photos_that_share_a_stem_keep_their_own_masks(tmp_path):
    write(tmp_path, {"images/a.jpg": PHOTO, "images/a.png": PHOTO})
    write(tmp_path, {"masks/a.jpg.png": MASK, "masks/a.png": MASK * 0})
    assert [example.read_label().sum() for example in load_dataset(tmp_path).examples] == [192, 0]


def test_labels_are_read_in_the_upright_frame_from_the_header_alone(tmp_path, monkeypatch):
    write(tmp_path, {"a.json": labelme("train", "a.jpg")})
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (30, 40)).save(tmp_path / "a.jpg", exif=exif)
    monkeypatch.delattr(decode, "decode_jpeg")
    dataset = load_dataset(tmp_path)
    assert np.array_equal(dataset.examples[0].read_label(), MASK)
    assert dataset.rotated == ("a.jpg",)


@pytest.mark.parametrize(("level", "site"), [(1, "farm"), (2, "farm/T01")])
def test_the_site_is_the_first_folders_that_name_no_split(tmp_path, level, site):
    write(tmp_path, {"images/Train/farm/T01/a.jpg": PHOTO, "masks/Train/farm/T01/a.png": MASK})
    dataset = load_dataset(tmp_path, DataOptions(site_level=level))
    assert (dataset.photo_root, dataset.examples[0].site) == (tmp_path / "images", site)


def test_a_zip_writes_nothing_outside_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as packed:
        packed.writestr("../../escaped.txt", "")
    with pytest.raises(DataError, match="points outside the zip"):
        load_dataset(tmp_path / "a.zip")
    assert not list(tmp_path.rglob("escaped.txt"))


def test_a_zip_above_the_limit_or_cut_short_is_refused(tmp_path, monkeypatch):
    path = Path(shutil.make_archive(tmp_path / "a", "zip", write_layout(tmp_path / "a", "coco")))
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(DataError, match="above the limit"):
        load_dataset(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(DataError, match=r"a\.zip cannot be unpacked"):
        load_dataset(path)


def test_real_exports_match_their_tools_own_masks(real_data):
    folder = real_data / "formats"
    (example,) = load_dataset(folder / "labelme", DataOptions(foreground="shelf")).examples
    expected = np.asarray(Image.open(folder / "labelme/apc2016_obj3/label.png")) == 4
    assert (example.read_label() != expected).sum() < 20  # Pillow's filling varies by version.
    example = load_dataset(folder / "voc/labelformat", DataOptions(foreground="person")).examples[0]
    expected = np.asarray(Image.open(folder / "voc/labelformat/SegmentationClass/2007_000032.png"))
    assert np.array_equal(example.read_label(), np.where(expected == 255, 255, expected == 15))


def test_a_manifest_is_found_in_any_letter_case(tmp_path):
    rows = "image,mask,split\nimages/a.jpg,masks/a.png,test"
    write(tmp_path, {"images/a.jpg": PHOTO, "masks/a.png": MASK, "Manifest.CSV": rows})
    assert [example.split for example in load_dataset(tmp_path).examples] == ["test"]


def test_a_folder_of_review_folders_is_told_to_name_them(tmp_path):
    write(tmp_path, {"fixes/a.jpg": PHOTO, "fixes/.csda/lock": ""})
    with pytest.raises(DataError, match="such as fixes, by its own path"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    "first", [{"a/classes.txt": "blade\ntower"}, {"a/data.yaml": "names: [blade, tower]"}]
)
def test_yolo_exports_that_number_their_classes_differently_are_refused(tmp_path, first):
    files = {"a/images/a.png": PHOTO, "a/labels/a.txt": "0 0 0 1 0 1 1", **first}
    files |= {"b/images/b.png": PHOTO, "b/labels/b.txt": "1 0 0 1 0 1 1"}
    write(tmp_path, files | {"b/classes.txt": "tower\nblade"})
    with pytest.raises(DataError, match=r"calls class 0 blade, and b.classes\.txt calls it tower"):
        load_dataset(tmp_path)
    write(tmp_path, {"b/classes.txt": "Blade", "b/labels/b.txt": "0 0 0 1 0 1 1"})
    assert [one.read_label().any() for one in load_dataset(tmp_path).examples] == [True, True]


def test_an_empty_label_file_draws_no_warning(tmp_path, caplog):
    labels = {"labels/a.txt": "0 0 0 1 0 1 1", "labels/b.txt": ""}
    load_dataset(write(tmp_path, {"images/a.png": PHOTO, "images/b.png": PHOTO, **labels}))
    assert not [record for record in caplog.records if record.levelname == "WARNING"]
