"""The figures of a study that show photos. They need the models, which saved scores do not hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from csda.datasets.example import Example
from csda.evaluation.study_bench import StudyBench
from csda.evaluation.study_statistics import StudyRow, group_series, main_rows
from csda.inference.colorspace_pictures import colorspace_pictures
from csda.inference.result import Result
from csda.inference.segmenter import Segmenter
from csda.labels.masks import read_prediction
from csda.model.folder import CONFIG
from csda.photos.decode import Photo
from csda.photos.sizes import fit
from csda.reports.colorspace_rows import (
    figure_row,
    found,
    mask_picture,
    row_labels,
    side_by_side,
    truth,
)
from csda.reports.pictures import picture_uri

LONG_SIDE = 224
_MOST_SHOWN = 6

Predictions = Mapping[str, Result | np.ndarray]
"""For one photo, by the row's name: a model's result, or another tool's mask."""


@dataclass
class StudyPictures:
    """Addresses of pictures. Each row is shown by its first scored run.

    Attributes:
        masks: By photo, then by column.
        dims: The paper's Figure 2: for the first photo, by series and then by row.
        figure_rows: The paper's Figure 5, by photo, for the row `figure_row_of`.
        figure_row_labels: What its panels are.
    """

    masks: dict[str, dict[str, str]] = field(default_factory=dict)
    dims: dict[str, dict[str, str]] = field(default_factory=dict)
    figure_rows: dict[str, str] = field(default_factory=dict)
    figure_row_of: str = ""
    figure_row_labels: list[str] = field(default_factory=list)

    def add(self, example: Example, rows: Sequence[StudyRow], predictions: Predictions) -> None:
        if not predictions:
            return
        photo, label = Photo(example.photo), example.read_label()
        size = fit(photo.size, LONG_SIDE)
        columns = dict(zip(("Photo", "True mask"), truth(photo, label, size), strict=True))
        for name in (row.name for row in main_rows(rows) if row.name in predictions):
            mask = predictions[name]
            if not isinstance(mask, Result):
                columns[name] = mask_picture(mask, size)
                continue
            columns[name] = found(mask, size)
            if mask.small_colorspace is not None and self.figure_row_of in ("", name):
                self.figure_row_of = name
                self.figure_row_labels = row_labels(len(mask.small_colorspace), labelled=True)
                self.figure_rows[example.name] = picture_uri(figure_row(mask, label, LONG_SIDE))
        for series, group in group_series(rows).items():
            for row in group if len(group) > 1 and not self.masks else ():
                result = predictions.get(row.name)
                if isinstance(result, Result) and result.small_colorspace is not None:
                    y = side_by_side(colorspace_pictures(result.small_colorspace), size)
                    self.dims.setdefault(series, {})[row.name] = picture_uri(y)
        self.masks[example.name] = {name: picture_uri(rgb) for name, rgb in columns.items()}


def draw_study(
    bench: StudyBench, rows: Sequence[StudyRow], stems: Mapping[str, str]
) -> StudyPictures:
    """`stems` has, by an example's name, that of another tool's mask without its `.png`."""
    pictures = StudyPictures()
    scored = [row for row in rows if row.scored]
    for index, example in enumerate(bench.data.some(_MOST_SHOWN) if scored else ()):
        photo = Photo(example.photo)
        predictions: dict[str, Result | np.ndarray] = {}
        # Only the first photo is shown at every d.
        for row in (row for row in scored if index == 0 or row in main_rows(rows)):
            run = next(run for run in row.runs if run.seed in row.scored)
            if ((model := bench.model_folder(run)) / CONFIG).exists():
                predictions[row.name] = Segmenter(model, threads=1).segment(photo)
            elif run.masks and (mask := run.masks / f"{stems[example.name]}.png").exists():
                predictions[row.name] = read_prediction(mask)
        pictures.add(example, rows, predictions)
    return pictures
