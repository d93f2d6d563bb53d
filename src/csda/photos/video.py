"""The sharpest frame of each interval of a video."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, cast

import cv2
import numpy as np
import simplejpeg

from csda.photos.image_file import UnreadablePhotoError

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_FEWEST_RETRIES, _MOST_RETRIES = 100, 100_000
_SLACK = 0.5
"""Seconds by which a whole video may end early, as where its sound goes on."""
_ROW_STEP = 8


class Frame(NamedTuple):
    """An upright JPEG, and its time from the start of the video."""

    seconds: float
    jpeg: bytes


def sharpest_frames(path: Path, every: float) -> Iterator[Frame]:
    """One frame for each `every` seconds. Only two frames are held at a time.

    Raises:
        UnreadablePhotoError: For a damaged or cut video, after the frames that it still has.
    """
    with _opened(path) as video:
        # Only the chosen frames are turned.
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
        turn = _TURNS.get(int(video.get(cv2.CAP_PROP_ORIENTATION_META)) % 360)
        reader, best, best_seconds, best_detail, interval = _Reader(video), None, 0.0, -1.0, 0
        for seconds, pixels in reader:
            # A time stamp can lie a rounding error before its interval.
            if (now := int(seconds / every + 1e-6)) > interval:
                if best is not None:
                    yield Frame(best_seconds, _jpeg(best, turn))
                interval, best_detail = now, -1.0
            if (detail := _detail(pixels)) > best_detail:
                reader.spare, best, best_seconds, best_detail = best, pixels, seconds, detail
        if best is not None:
            yield Frame(best_seconds, _jpeg(best, turn))
        count, rate = video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)
    if reader.damaged_at is not None:
        raise UnreadablePhotoError(
            path, f"the video is damaged or cut short after {reader.damaged_at:.1f} s"
        )
    if best is None:
        raise UnreadablePhotoError(path, "the video has no frame that can be decoded")
    ends_early = rate > 0 and (reader.seconds + _SLACK) * rate + 1 < count
    if ends_early and not _is_whole_mp4(path):
        cause = f"the video is cut short, at {reader.seconds:.1f} of {count / rate:.1f} s"
        raise UnreadablePhotoError(path, cause)


class _Reader:
    """Yields each frame's time and BGR pixels, but not the smeared ones that follow damage.

    Attributes:
        spare: The array that the next frame overwrites.
        seconds: The time of the latest frame.
    """

    def __init__(self, video: cv2.VideoCapture) -> None:
        self._video = video
        self.spare: np.ndarray | None = None
        self.seconds = 0.0
        self.damaged_at: float | None = None

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        failures, is_smeared, due = 0, False, 0.0
        rate = self._video.get(cv2.CAP_PROP_FPS)
        # The reader fails alike at the end and for each damaged frame, so it is tried again.
        retries = np.clip(self._video.get(cv2.CAP_PROP_FRAME_COUNT), _FEWEST_RETRIES, _MOST_RETRIES)
        while failures < retries:
            is_read, pixels = self._video.read(self.spare)
            if not is_read:
                failures += 1
                continue
            if failures and self.damaged_at is None:
                self.damaged_at = self.seconds
            is_key_frame = self._video.get(cv2.CAP_PROP_FRAME_TYPE) == ord("I")
            failures, is_smeared = 0, bool(failures or is_smeared) and not is_key_frame
            # An AVI's last frames can lack a time stamp, and joined recordings each start anew.
            stamp = self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            self.spare, self.seconds = pixels, stamp if stamp > self.seconds else due
            due = self.seconds + (1 / rate if rate > 0 else 0)
            if not is_smeared:
                yield self.seconds, pixels


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    # Left alone, FFmpeg prints lines of its own for each damaged frame.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # Absolute, so that FFmpeg takes no name for an address, and bytes, since it may be no Unicode.
    video = cv2.VideoCapture(cast(str, os.fsencode(path.absolute())), cv2.CAP_FFMPEG)
    try:
        if not video.isOpened():
            raise UnreadablePhotoError(path, "it is no video, or its recording was not finished")
        yield video
    finally:
        video.release()


def _is_whole_mp4(path: Path) -> bool:
    """Whether the file's boxes end where it does. A trimmed MP4 counts frames that it hides."""
    with suppress(OSError), path.open("rb") as file:  # Its card may have dropped out.
        at, end = 0, file.seek(0, os.SEEK_END)
        while at < end:
            file.seek(at)
            header = file.read(16)
            size = int.from_bytes(header[:4])
            size = int.from_bytes(header[8:]) if size == 1 else size
            if size < 8:
                return False
            at += size
        return at == end
    return False


def _detail(pixels: np.ndarray) -> float:
    """The product of the steps across and down, on some rows. Blur in any direction lowers it."""
    if min(pixels.shape[:2]) < 3:
        return 0
    rows, below = pixels[:-2:_ROW_STEP], pixels[2::_ROW_STEP]
    return cv2.norm(rows[:, 2:], rows[:, :-2]) * cv2.norm(rows, below)


def _jpeg(pixels: np.ndarray, turn: int | None) -> bytes:
    upright = pixels if turn is None else cv2.rotate(pixels, turn)
    content: bytes = simplejpeg.encode_jpeg(upright, 95, "BGR", "420")
    return content
