"""Score a model, or a folder of any tool's masks, on labelled photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from csda.choices import SplitChoice
from csda.datasets.example import Dataset, Example
from csda.datasets.splits import assign_splits
from csda.errors import DataError, PhotoError, check_choice, name_some
from csda.evaluation.metrics import ScoredPhoto, mark_seen
from csda.evaluation.scores import count_pixels
from csda.inference.segmenter import Segmenter
from csda.labels.masks import prediction_reader
from csda.model.folder import SeenPhoto
from csda.photos.find import find_photos
from csda.progress import Progress
from csda.threads import map_in_threads


@dataclass(frozen=True)
class ModelScorer:
    segmenter: Segmenter

    def __call__(self, example: Example, label: np.ndarray) -> tuple[ScoredPhoto, np.ndarray]:
        """The scores, and the mask that they are of."""
        result = self.segmenter.segment(example.photo)
        counts, seen = count_pixels(result.mask, label), SeenPhoto.of(result.photo)
        return ScoredPhoto(example, counts, result.confidence, seen), result.mask


class MaskScorer:
    """`files` has each example's mask, by the example's name."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files, self._read = files, prediction_reader(list(files.values()))

    def __call__(self, example: Example, label: np.ndarray) -> tuple[ScoredPhoto, np.ndarray]:
        try:
            found = self._read(file := self._files[example.name])
        except DataError as error:
            # The cause goes into the report, which names none of the user's folders.
            raise DataError(str(error).replace(str(file), "its mask")) from None
        if found.shape != label.shape:
            sizes = ["{1}x{0}".format(*mask.shape) for mask in (found, label)]
            raise DataError(f"its mask is {sizes[0]} but the photo is {sizes[1]} when upright")
        return ScoredPhoto(example, count_pixels(found, label)), found


Scorer = ModelScorer | MaskScorer


def select_split(dataset: Dataset, split: SplitChoice | None) -> Sequence[Example]:
    examples: Sequence[Example] = dataset.examples
    named = {example.split for example in examples}
    split = split or ("test" if "test" in named else "all")
    check_choice("split", split, SplitChoice)
    if split == "all":
        return examples
    if split not in named:
        examples = assign_splits([dataset])
    if chosen := [example for example in examples if example.split == split]:
        return chosen
    raise DataError(f"The data has no {split} split. Choose another with --split.")


def match_masks(
    folder: Path, examples: Sequence[Example], stems: Mapping[str, str]
) -> dict[str, Path]:
    """By the path below the photo root, with or without the photo's own extension.

    Args:
        stems: By an example's name, what `segment` would call its mask, less the `.png`.
    """
    search = find_photos([folder])
    # PNG last, so that it wins over a picture of another kind under the same name.
    names = sorted(search.photos, key=lambda name: name.lower().endswith(".png"))
    files = {name.rpartition(".")[0]: search.root / name for name in names}
    matched = {
        example.name: file
        for example in examples
        if (file := files.get(stems[example.name]) or files.get(example.name))
    }
    if missing := [example.name for example in examples if example.name not in matched]:
        raise DataError(
            f"{folder} has no mask for {len(missing)} of {len(examples)} photos: "
            f"{name_some(missing)}. The first one's would be {folder / stems[missing[0]]}.png."
        )
    return matched


def score_photos(
    scorer: Scorer, examples: Sequence[Example], progress: Progress
) -> tuple[list[ScoredPhoto], dict[str, str]]:
    """The photos that could be scored, and the cause for each of the others."""

    def score(example: Example) -> ScoredPhoto | str:
        try:
            return scorer(example, example.read_label())[0]
        except (PhotoError, DataError) as error:
            return str(getattr(error, "cause", error))

    photos, failed = [], {}
    for example, outcome in zip(examples, map_in_threads(score, examples), strict=True):
        if isinstance(outcome, str):
            failed[example.name] = outcome
        else:
            photos.append(outcome)
        progress("Scoring", len(photos) + len(failed), len(examples))
    if not photos:
        causes = [f"{name}: {cause}" for name, cause in failed.items()]
        raise DataError(f"No photo could be scored. {name_some(causes, 3)}")
    if isinstance(scorer, ModelScorer):
        photos = mark_seen(photos, scorer.segmenter.config)
    return photos, failed
