"""The columns of `results.csv` that only some photos have."""

from csda.inference.quality import Quality
from csda.photos.gimbal import Gimbal, read_gimbal

Columns = dict[str, str | float | None]

QUALITY = ("quality", *Quality._fields[1:])
FURTHER = (*QUALITY, *Gimbal._fields, "video", "video_time")
"""In the order of the table."""


def gimbal_columns(xmp: bytes) -> Columns:
    return {name: value for name, value in read_gimbal(xmp)._asdict().items() if value is not None}


def with_quality(columns: Columns, quality: Quality | None) -> Columns:
    """With this verdict, or none, in place of any earlier one."""
    others = {name: value for name, value in columns.items() if name not in QUALITY}
    if quality is None:
        return others
    cells: Columns = dict(
        zip(QUALITY, (" ".join(quality.faults) or "ok", *quality[1:]), strict=True)
    )
    if quality.tip_in_view is not None:
        cells["tip_in_view"] = "true" if quality.tip_in_view else "false"
    return others | cells
