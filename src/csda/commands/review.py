"""`csda review`. Each of its three uses imports its own modules, since start-up time counts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from csda.batch.folder import OutputFolder
from csda.batch.reader import FolderReader
from csda.batch.row import Row
from csda.choices import ReviewFormat
from csda.commands.arguments import PathLike
from csda.errors import OutputError, PhotoError, SettingsError, check_choice
from csda.files import claim_folder
from csda.progress import Progress, silent
from csda.reports.rows import record_report

WORST = 20


@dataclass(frozen=True)
class ReviewSummary:
    """What a review folder holds, and what this call did. For the app, the folder is OUT.

    Attributes:
        format: None for the app.
        copies: Photos that were passed over, as copies of one in the folder.
        imported: Photos that the zip corrected or accepted.
        failed: Photos that could not be handed out, with the cause.
        corrected: Photos in OUT that have a correction when the app stops.
    """

    folder: Path
    format: ReviewFormat | None
    photos: int
    added: int = 0
    copies: int = 0
    imported: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    corrected: int = 0


def _print(address: str) -> None:
    print(address, flush=True)


def review(
    results: PathLike | None,
    out: PathLike | None = None,
    *,
    port: int = 0,
    browser: bool = True,
    ready: Callable[[str], object] = _print,
    worst: int | None = None,
    listed: PathLike | None = None,
    format: ReviewFormat | None = None,
    import_zip: PathLike | None = None,
    progress: Progress = silent,
) -> ReviewSummary:
    """Serve the review app until Ctrl-C. With `out`, hand photos out there or take a zip back in.

    Args:
        results: A folder that `segment` wrote. None with `import_zip`.
        port: The app's. By default, any that is free.
        ready: Called with the app's address, which by default is printed.
        worst: How many photos to hand out, 20 by default.
        listed: The command's `--list`: a text file of photos, in place of the worst.
        format: By default that of the folder, or else LabelMe.
    """
    if out is None:
        if results is None or (worst, listed, format, import_zip) != (None,) * 4:
            raise SettingsError(
                "Give OUT alone for the app. --worst, --list, --format and --import need -o DIR."
            )
        return _serve(Path(results), port, browser, ready)
    if port or not browser:
        raise SettingsError("--port and --no-browser are for the app, which takes no -o.")
    out = Path(out)
    if import_zip is not None and (results, worst, listed) == (None, None, None):
        return _import(Path(import_zip), out, progress)
    if import_zip is not None or results is None:
        raise SettingsError("Give OUT to hand photos out, or only --import ZIP to take them back.")
    if worst is not None and (listed is not None or worst < 1):
        raise SettingsError("Give --worst with a number from 1, or --list, not both.")
    check_choice("--format", format or "labelme", ReviewFormat)
    from csda.corrections.choose import listed_in, worst_first

    with FolderReader(Path(results)) as folder:
        rows = _rows(folder, results)
        queue = worst_first(rows.values()) if listed is None else listed_in(Path(listed), rows)
        if not queue:
            raise OutputError(f"Each photo in {results} has failed or is corrected already.")
        most = (worst or WORST) if listed is None else None
        return _hand_out(folder, queue, most, out, format, progress)


def _rows(folder: FolderReader, named: PathLike) -> dict[str, Row]:
    if not (rows := folder.rows):
        raise OutputError(f"{named} holds no results. Give the folder that csda segment wrote.")
    return rows


def _serve(
    results: Path, port: int, browser: bool, ready: Callable[[str], object]
) -> ReviewSummary:
    from csda.app.server import serve

    with OutputFolder(results, record_report) as folder:
        if not any(row.has_mask for row in _rows(folder, results).values()):
            raise OutputError(f"Each photo in {results} has failed, so it has no mask to review.")
        serve(folder, results, port, browser, ready)
        rows = folder.rows.values()
    corrected = sum(row.status == "corrected" for row in rows)
    return ReviewSummary(results, None, len(rows), corrected=corrected)


def _hand_out(
    results: FolderReader,
    queue: list[Row],
    most: int | None,
    out: Path,
    format: ReviewFormat | None,
    progress: Progress,
) -> ReviewSummary:
    from csda.corrections.formats import read_review_folder
    from csda.corrections.hand_out import HandOut
    from csda.corrections.proposals import HandedOut

    with claim_folder(out, "review", _own_names(out)):
        held = read_review_folder(out) or HandedOut(format or "labelme", {})
        if format not in (None, held.format):
            raise OutputError(f"{out} is for {held.format}. Give a new folder to -o.")
        batch = HandOut(results, out, held)
        batch.gather(queue, most, progress)
        if not batch.chosen:
            if not batch.failed:
                raise OutputError(f"{out} already holds a near copy of each of these photos.")
            name, cause = next(iter(batch.failed.items()))
            raise PhotoError(f"No photo can be handed out. Is the card in place? {name}: {cause}")
        added = batch.write()
    photos = len(held.proposals)
    return ReviewSummary(out, held.format, photos, added, batch.copies, failed=batch.failed)


def _import(archive: Path, out: Path, progress: Progress) -> ReviewSummary:
    from csda.corrections.formats import read_review_folder
    from csda.corrections.take_back import take_back

    held = read_review_folder(out)
    if held is None or held.format != "cvat":
        raise OutputError(f"{out} is not a folder that csda review wrote with --format cvat.")
    with claim_folder(out, "review", _own_names(out)):
        imported = take_back(archive, out, held, progress)
    return ReviewSummary(out, held.format, len(held.proposals), imported=imported)


def _own_names(out: Path) -> list[str]:
    """A review folder that came back by mail has lost its hidden state."""
    from csda.corrections.formats import read_review_folder

    return [path.name for path in out.iterdir()] if read_review_folder(out) else []
