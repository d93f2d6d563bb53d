"""`csda colorspace`."""

from collections.abc import Sequence
from pathlib import Path

from csda.batch.names import output_stems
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
from csda.files import claim_folder
from csda.inference.segmenter import Segmenter
from csda.model.folder import model_name
from csda.model.methods import METHODS
from csda.photos.find import PHOTO_SUFFIXES, find_photos
from csda.progress import Progress, silent
from csda.reports.about import About, counted_in, today
from csda.reports.colorspace_folder import ColorspaceSummary, Source, draw_colorspaces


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
        stems = output_stems([source.name for source in sources])
        return draw_colorspaces(segmenter, sources, stems, out, unreadable, about, progress)


def _find(
    paths: Sequence[Path], split: SplitChoice, options: DataOptions, progress: Progress
) -> tuple[list[Source], dict[str, str]]:
    """The photos, and the folders that could not be read."""
    if len(paths) == 1 and paths[0].suffix.lower() not in PHOTO_SUFFIXES:
        try:
            dataset = load_data(paths[0], options, progress)
        except NoLabelsError:
            pass  # Faulty labels stay an error, or their masks would be drawn as photos.
        else:
            if chosen := [one for one in dataset.examples if split in ("all", one.split)]:
                return [Source(one.name, one.photo, one.read_label) for one in chosen], {}
    if split != "all":
        raise DataError(f"{paths[0]} names no {split} split. Leave out --split.")
    search = find_photos(paths)
    if not search.photos:
        raise PhotoError(f"There are no photos in {name_some(paths)}.")
    return [Source(name, search.root / name, None) for name in search.photos], search.unreadable
