"""`csda demo`."""

from pathlib import Path

from csda.commands.arguments import PathLike
from csda.commands.segment import SegmentSummary, segment
from csda.files import claim_folder
from csda.progress import Progress, silent
from csda.synthesis.scenes.folder import write_scenes

PHOTO_SIZE = (1500, 1000)


def demo(out: PathLike, *, progress: Progress = silent) -> SegmentSummary:
    """Generate labelled photos in `out/data`, and segment them into `out/results`."""
    out = Path(out)
    with claim_folder(out, "demo"):
        write_scenes(out / "data", sites=3, photos_a_site=8, size=PHOTO_SIZE)
        return segment(out / "data" / "images", out / "results", progress=progress)
