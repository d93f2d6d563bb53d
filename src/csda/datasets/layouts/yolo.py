"""YOLO: `images/` beside `labels/`, with classes and splits in a `data.yaml`."""

import logging
import os
from pathlib import Path, PureWindowsPath
from typing import Any

from csda.datasets.example import SPLITS, Split
from csda.datasets.folders import PHOTO_FOLDERS, name_to_split
from csda.datasets.layouts.listing import ListedPhoto, Listing, fold
from csda.datasets.layouts.pairing import by_inner_name, pair_by_name
from csda.errors import DataError
from csda.labels.class_names import read_name_list
from csda.labels.classes import LabelClass
from csda.labels.drawing import Drawing
from csda.labels.text import explained, read_lines, read_text
from csda.labels.yolo import parse_yolo, parse_yolo_config
from csda.photos.find import Search

YAML_SUFFIXES = (".yaml", ".yml")

_CLASSES = "classes.txt"

log = logging.getLogger(__name__)


def list_yolo(search: Search, config_file: Path | None = None) -> list[Listing]:
    texts = [name for name in search.others if name.lower().endswith(".txt")]
    class_lists = [name for name in texts if Path(name).name == _CLASSES]
    texts = [name for name in texts if name not in class_lists]
    if not (labels := by_inner_name(search.root, texts, frozenset({"labels"}))):
        return []
    listing = Listing("YOLO")
    yamls = [search.root / name for name in search.others if name.lower().endswith(YAML_SUFFIXES)]
    with listing.noting_problems():
        config_file, config = _read_config([config_file] if config_file else yamls)
        names = _read_names(config_file, config, [search.root / name for name in class_lists])
        splits = _read_splits(config_file, config) if config_file else {}
        photos = by_inner_name(search.root, search.photos, PHOTO_FOLDERS)
        _add_photos(listing, pair_by_name(photos, labels, listing), names, splits)
    return [listing]


def _add_photos(
    listing: Listing,
    labels: dict[Path, Path | None],
    names: dict[int, str],
    splits: dict[Path, Split],
) -> None:
    declared = frozenset(LabelClass(str(number), name) for number, name in names.items())
    for photo, label in labels.items():
        split = next((splits[place] for place in (photo, *photo.parents) if place in splits), None)
        with listing.noting_problems(), explained(label, "YOLO"):
            drawing = None
            if label:
                drawing = Drawing(photo.name, None, parse_yolo(read_text(label), names))
            listing.photos.append(
                ListedPhoto(photo, label, drawing, split, tool="YOLO", declared=declared)
            )


def _read_config(paths: list[Path]) -> tuple[Path | None, dict[str, Any]]:
    configs = []
    for path in paths:
        with explained(path, "YAML"):
            if config := parse_yolo_config(read_text(path)):
                configs.append((path, config))
    if len(configs) > 1:
        raise DataError(f"Both {configs[0][0]} and {configs[1][0]} name classes. Give one as DATA.")
    return configs[0] if configs else (None, {})


def _read_names(
    config_file: Path | None, config: dict[str, Any], class_lists: list[Path]
) -> dict[int, str]:
    """A config goes before the lists in its own folder. All that remain must agree."""
    lists: dict[Path, dict[int, str]] = {}
    if config_file and config.get("names"):
        lists[config_file] = config["names"]
        class_lists = [path for path in class_lists if not path.is_relative_to(config_file.parent)]
    lists |= {path: read_name_list(path) for path in class_lists}
    first: dict[int, tuple[str, Path]] = {}
    for path, names in lists.items():
        for number, name in names.items():
            earlier, place = first.setdefault(number, (name, path))
            if fold(earlier) != fold(name):
                raise DataError(
                    f"{place} calls class {number} {earlier}, and {path} calls it {name}. "
                    "Give each of their folders as a DATA of its own."
                )
    return {number: name for number, (name, _) in first.items()}


def _read_splits(config_file: Path, config: dict[str, Any]) -> dict[Path, Split]:
    """Splits by folder or by photo. Each is given as folders, or as text files of photos."""
    splits: dict[Path, Split] = {}
    by_split = {name_to_split(key): value for key, value in config.items()}
    for split in SPLITS:
        given = by_split.get(split) or []
        if split != "train" and given == by_split.get("train"):
            continue  # Ultralytics demands a val split, so data without one repeats train.
        for written in given if isinstance(given, list) else [given]:
            places = [_locate(config_file.parent, f"{config.get('path', '')}/{written}")]
            if places[0] and places[0].is_file():
                lines = read_lines(places[0])
                places = [_locate(places[0].parent, line) for line in lines]
            if None in places:
                log.warning("%s: some or all of %s does not exist.", config_file.name, written)
            if {splits.setdefault(place, split) for place in places if place} - {split}:
                log.warning(
                    "%s: photos that are also in an earlier split are left out of %s.",
                    config_file.name,
                    split,
                )
    return splits


def _locate(folder: Path, written: str) -> Path | None:
    """The longest end of a path that is in the folder. Its start is of the exporter's machine."""
    parts = [part for part in PureWindowsPath(f"./{written}").parts if part != ".."]
    ends = (folder.joinpath(*parts[start:]) for start in range(len(parts)))
    return next((end for end in ends if os.path.exists(end)), None)  # noqa: PTH110
