"""`csda evaluate`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from csda.batch.names import REPORT, output_stems
from csda.choices import Device, Edges, MaskEncoding, SplitChoice, Unlabelled
from csda.commands.arguments import PathLike
from csda.corrections.data import load_data
from csda.datasets.example import Dataset, Example
from csda.datasets.options import DataOptions
from csda.datasets.splits import assign_splits
from csda.errors import DataError, PhotoError, SettingsError, check_choice, name_some
from csda.evaluation.metrics import Metrics, ScoredPhoto, mark_seen, metrics_of
from csda.evaluation.scores import SCORES, count_pixels
from csda.files import claim_folder, fingerprint, write_atomic, write_csv, write_json
from csda.inference.segmenter import Segmenter
from csda.labels.masks import read_prediction
from csda.model.folder import SeenPhoto, model_name
from csda.photos.copies import photo_signature
from csda.photos.decode import Photo
from csda.photos.find import find_photos
from csda.progress import Progress, silent
from csda.reports.about import About, counted_in, short_name, today
from csda.reports.evaluation import WORST, error_picture, evaluation_report
from csda.threads import map_in_threads

Scorer = Callable[[Example, np.ndarray], tuple[ScoredPhoto, np.ndarray]]
"""From an example and its label to the scores, and the mask that they are of."""

_COLUMNS = ("photo", "site", "split", *SCORES, "confidence", "trained_on")


def evaluate(
    data: PathLike,
    out: PathLike,
    *,
    model: PathLike | None = None,
    masks: PathLike | None = None,
    split: SplitChoice | None = None,
    edges: Edges = "fast",
    device: Device = "auto",
    foreground: str | None = None,
    unlabelled: Unlabelled = "error",
    site_level: int = 1,
    mask_encoding: MaskEncoding = "auto",
    progress: Progress = silent,
) -> Metrics:
    """Score a model, or a folder of any tool's masks, and return what `metrics.json` holds.

    Args:
        split: By default the test split where the data names one, and otherwise all.
    """
    if model is not None and masks is not None:
        raise SettingsError("Give --model or --masks, not both.")
    options = DataOptions(foreground, unlabelled, site_level, mask_encoding)
    dataset = load_data(Path(data), options, progress)
    examples, out = _select(dataset, split), Path(out)
    if masks is None:
        segmenter = Segmenter(model, device=device, edges=edges, threads=1)
        scorer: Scorer = partial(_score_model, segmenter)
    else:
        scorer = partial(_score_mask, _match_masks(Path(masks), dataset, examples))
    with claim_folder(out, "evaluate"):
        photos, failed = _score_all(scorer, examples, progress)
        if masks is None:
            photos = mark_seen(photos, segmenter.config)
        metrics = metrics_of(photos, failed)
        write_csv(out / "photos.csv", _COLUMNS, map(_row, photos))
        worst = sorted(photos, key=lambda photo: photo.counts.scores()["iou"])[:WORST]
        pictures = map_in_threads(partial(_picture, scorer), worst)
        splits = sorted({example.split or "all" for example in examples})
        about = About(
            counted_in(len(examples), [Path(data).resolve()]),
            model_name(model) if masks is None else f"the masks in {short_name(masks)}",
            f"--split {splits[0] if len(splits) == 1 else 'all'}"
            + f" --edges {edges}" * (masks is None)
            + f" --foreground {foreground}" * (foreground is not None),
            today(),
        )
        report = evaluation_report(about, metrics, list(zip(worst, pictures, strict=True)))
        write_atomic(out / REPORT, report)
        write_json(out / "metrics.json", metrics)
    return metrics


def _select(dataset: Dataset, split: SplitChoice | None) -> Sequence[Example]:
    examples: Sequence[Example] = dataset.examples
    named = {example.split for example in examples}
    split = split or ("test" if "test" in named else "all")
    check_choice("split", split, SplitChoice)
    if split == "all":
        return examples
    if split not in named:
        examples = assign_splits([dataset], hold_out_test=True)
    if chosen := [example for example in examples if example.split == split]:
        return chosen
    raise DataError(f"The data has no {split} split. Choose another with --split.")


def _match_masks(folder: Path, dataset: Dataset, examples: Sequence[Example]) -> dict[str, Path]:
    """By the path below the photo root, with or without the photo's own extension."""
    search = find_photos([folder])
    # PNG last, so that it wins over a picture of another kind under the same name.
    names = sorted(search.photos, key=lambda name: name.lower().endswith(".png"))
    files = {name.rpartition(".")[0]: search.root / name for name in names}
    stems = output_stems([example.name for example in dataset.examples])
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


def _score_model(
    segmenter: Segmenter, example: Example, label: np.ndarray
) -> tuple[ScoredPhoto, np.ndarray]:
    result = segmenter.segment(example.photo)
    signature = photo_signature(result.photo)
    identity = SeenPhoto(fingerprint=fingerprint(result.photo.content), signature=signature)
    counts = count_pixels(result.mask, label)
    return ScoredPhoto(example, counts, result.confidence, identity), result.mask


def _score_mask(
    files: dict[str, Path], example: Example, label: np.ndarray
) -> tuple[ScoredPhoto, np.ndarray]:
    try:
        found = read_prediction(file := files[example.name])
    except DataError as error:
        # The cause goes into the report, which names none of the user's folders.
        raise DataError(str(error).replace(str(file), "its mask")) from None
    if found.shape != label.shape:
        sizes = ["{1}x{0}".format(*mask.shape) for mask in (found, label)]
        raise DataError(f"its mask is {sizes[0]} but the photo is {sizes[1]} when upright")
    return ScoredPhoto(example, count_pixels(found, label)), found


def _picture(scorer: Scorer, photo: ScoredPhoto) -> np.ndarray:
    """The mask is made again, since keeping each one until the worst are known takes memory."""
    example, label = photo.example, photo.example.read_label()
    return error_picture(Photo(example.photo), scorer(example, label)[1], label)


def _score_all(
    scorer: Scorer, examples: Sequence[Example], progress: Progress
) -> tuple[list[ScoredPhoto], dict[str, str]]:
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
    return photos, failed


def _row(photo: ScoredPhoto) -> dict[str, object]:
    example = photo.example
    return {
        "photo": example.name,
        "site": example.site,
        "split": example.split,
        **photo.counts.scores(),
        "confidence": photo.confidence,
        "trained_on": photo.trained_on,
    }
