"""Sizes and boxes, in pixels."""

Size = tuple[int, int]
"""Width and height."""
Box = tuple[int, int, int, int]
"""Left, top, right and bottom. The right column and the bottom row are not in it."""


def fit(size: Size, long_side: int) -> Size:
    """A size in the same proportions whose long side is at most `long_side`."""
    scale = min(1, long_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def shrink_within(most: float) -> int:
    """The largest factor by which a JPEG can be shrunk as it is decoded, up to `most`."""
    return next((shrink for shrink in (8, 4, 2) if shrink <= most), 1)
