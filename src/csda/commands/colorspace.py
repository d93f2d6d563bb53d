"""`csda colorspace`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from csda.batch.names import REPORT, output_stems
from csda.choices import MaskEncoding, SplitChoice, Unlabelled
from csda.commands.arguments import PathLike, Paths, as_paths
from csda.corrections.data import load_data
from csda.datasets.options import DataOptions
from csda.errors import (
    DataError,
    ModelError,
    NoLabelsError,
    PhotoError,
    check_choice,
    name_some,
)
from csda.evaluation.separability import ClassSums, Separability, label_at, standard_colorspaces
from csda.files import claim_folder, remove_folder, write_atomic, write_json
from csda.inference.segmenter import Segmenter
from csda.model.folder import model_name
from csda.model.methods import METHODS
from csda.photos.find import PHOTO_SUFFIXES, find_photos
from csda.photos.sizes import fit
from csda.progress import Progress, silent
from csda.reports.about import About, counted_in, today
from csda.reports.colorspace import channel_pictures
from csda.reports.colorspace_page import ShownPhoto, colorspace_report
from csda.reports.colorspace_rows import figure_row, side_by_side
from csda.reports.pictures import picture_uri
from csda.threads import map_in_threads

_FOLDERS = ("rows", "channels")
_LONG_SIDE = 384
_MOST_SHOWN = 24


@dataclass
class ColorspaceSummary:
    """What `colorspace.json` holds. `spaces` has Y, RGB, HSV and Lab, where there are labels."""

    photos: int = 0
    spaces: dict[str, Separability] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


class _Source(NamedTuple):
    name: str
    photo: Path
    read_label: Callable[[], np.ndarray] | None


class _Drawn(NamedTuple):
    """`label` and `colours` are at the size of Y, so that waiting results stay small."""

    pictures: list[np.ndarray]
    dims: int
    label: np.ndarray | None
    colours: dict[str, np.ndarray]


def colorspace(
    photos: Paths,
    out: PathLike,
    *,
    model: PathLike | None = None,
    split: SplitChoice = "all",
    foreground: str | None = None,
    unlabelled: Unlabelled = "error",
    mask_encoding: MaskEncoding = "auto",
    progress: Progress = silent,
) -> ColorspaceSummary:
    """Draw a model's colorspace for photos, or for one DATA, whose labels add class statistics.

    Args:
        split: One that DATA names.
    """
    check_choice("split", split, SplitChoice)
    segmenter, out = Segmenter(model, threads=1), Path(out)
    if METHODS[method := segmenter.config.settings.method].colorspace_net is None:
        raise ModelError(f"{model} is a {method} model, which has no colorspace.")
    options = DataOptions(foreground, unlabelled, mask_encoding=mask_encoding)
    sources, unreadable = _find(as_paths(photos), split, options, progress)
    settings = segmenter.config.settings
    about = About(
        counted_in(len(sources), (path.resolve() for path in as_paths(photos))),
        model_name(model),
        f"{method} with the {settings.loss} loss, --split {split}",
        today(),
    )
    with claim_folder(out, "colorspace", inputs=(source.photo for source in sources)):
        for name in _FOLDERS:
            remove_folder(out / name)
        summary = ColorspaceSummary(failed=unreadable)
        return _draw_all(segmenter, sources, out, summary, about, progress)


def _find(
    paths: Sequence[Path], split: SplitChoice, options: DataOptions, progress: Progress
) -> tuple[list[_Source], dict[str, str]]:
    """The photos, and the folders that could not be read."""
    if len(paths) == 1 and paths[0].suffix.lower() not in PHOTO_SUFFIXES:
        try:
            dataset = load_data(paths[0], options, progress)
        except NoLabelsError:
            pass  # Faulty labels stay an error, or their masks would be drawn as photos.
        else:
            if chosen := [one for one in dataset.examples if split in ("all", one.split)]:
                return [_Source(one.name, one.photo, one.read_label) for one in chosen], {}
    if split != "all":
        raise DataError(f"{paths[0]} names no {split} split. Leave out --split.")
    search = find_photos(paths)
    if not search.photos:
        raise PhotoError(f"There are no photos in {name_some(paths)}.")
    return [_Source(name, search.root / name, None) for name in search.photos], search.unreadable


def _draw_all(
    segmenter: Segmenter,
    sources: Sequence[_Source],
    out: Path,
    summary: ColorspaceSummary,
    about: About,
    progress: Progress,
) -> ColorspaceSummary:
    stems = output_stems([source.name for source in sources])
    sums: dict[str, ClassSums] = defaultdict(ClassSums)
    shown, dims, every = [], 1, -(-len(sources) // _MOST_SHOWN)
    outcomes = map_in_threads(partial(_draw, segmenter), sources)
    for index, (source, drawn) in enumerate(zip(sources, outcomes, strict=True)):
        progress("Drawing", index + 1, len(sources))
        if isinstance(drawn, str):
            summary.failed[source.name] = drawn
            continue
        summary.photos, dims = summary.photos + 1, drawn.dims
        for folder, picture in zip(_FOLDERS, drawn.pictures, strict=True):
            png = cv2.imencode(".png", picture[..., ::-1])[1].tobytes()
            write_atomic(out / folder / f"{stems[source.name]}.png", png)
        if index % every == 0:
            shown.append(ShownPhoto(source.name, *map(picture_uri, drawn.pictures)))
        if drawn.label is not None:
            for name, colours in drawn.colours.items():
                sums[name].add(colours, drawn.label)
    summary.spaces = {name: found for name in sums if (found := sums[name].separability())}
    page = colorspace_report(
        about,
        summary.photos,
        shown,
        summary.spaces,
        sums["Y"].histograms,
        summary.failed,
        labelled=sources[0].read_label is not None,
        dims=dims,
    )
    write_atomic(out / REPORT, page)
    write_json(out / "colorspace.json", asdict(summary))
    return summary


def _draw(segmenter: Segmenter, source: _Source) -> _Drawn | str:
    """A photo's pictures, or why it has none."""
    try:
        result = segmenter.segment(source.photo)
        label = source.read_label() if source.read_label else None
    except (PhotoError, DataError) as error:
        return str(getattr(error, "cause", error))
    y = result.small_colorspace
    assert y is not None
    channels = side_by_side(channel_pictures(y), fit(result.photo.size, _LONG_SIDE))
    pictures = [figure_row(result, label, _LONG_SIDE), channels]
    if label is None:
        return _Drawn(pictures, len(y), None, {})
    size = y.shape[2], y.shape[1]
    colours = {"Y": y, **standard_colorspaces(result.photo.resized(size))}
    return _Drawn(pictures, len(y), label_at(label, size), colours)
