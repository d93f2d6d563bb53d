"""The pictures, the statistics and the page that `colorspace` writes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from csda.errors import (
    DataError,
    PhotoError,
)
from csda.evaluation.separability import ClassSums, Separability, label_at, standard_colorspaces
from csda.files import remove_folder, write_atomic, write_json
from csda.inference.colorspace_pictures import channel_pictures
from csda.inference.segmenter import Segmenter
from csda.photos.sizes import fit
from csda.progress import Progress
from csda.reports.about import About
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


class Source(NamedTuple):
    """A photo to draw, perhaps with a label."""

    name: str
    photo: Path
    read_label: Callable[[], np.ndarray] | None


class _Drawn(NamedTuple):
    """`label` and `colours` are at the size of Y, so that waiting results stay small."""

    pictures: list[np.ndarray]
    dims: int
    label: np.ndarray | None
    colours: dict[str, np.ndarray]


def draw_colorspaces(
    segmenter: Segmenter,
    sources: Sequence[Source],
    stems: Mapping[str, str],
    out: Path,
    unreadable: dict[str, str],
    about: About,
    progress: Progress,
) -> ColorspaceSummary:
    """Fill `out`. `stems` names each source's pictures, and `unreadable` folders that failed."""
    for name in _FOLDERS:
        remove_folder(out / name)
    summary = ColorspaceSummary(failed=unreadable)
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
    write_atomic(out / "report.html", page)
    write_json(out / "colorspace.json", asdict(summary))
    return summary


def _draw(segmenter: Segmenter, source: Source) -> _Drawn | str:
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
