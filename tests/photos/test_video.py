import struct
import tracemalloc

import cv2
import numpy as np
import pytest

from csda.photos.decode import Photo
from csda.photos.image_file import UnreadablePhotoError
from csda.photos.video import sharpest_frames
from tests.videos import SHARP, video_frame, write_video


def times(path, every=1.0):
    """Those of the frames, and then the cause of a failure."""
    found = []
    try:
        for frame in sharpest_frames(path, every):
            found.append(round(frame.seconds, 2))
    except UnreadablePhotoError as error:
        found.append(error.cause)
    return found


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".avi", ".mkv"])
def test_each_interval_gives_its_sharpest_frame(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}").rename(tmp_path / f"叶片 %d{suffix}")
    frames = list(sharpest_frames(path, 1))
    assert [round(10 * frame.seconds) for frame in frames] == list(SHARP)
    for frame, number in zip(frames, SHARP, strict=True):
        expected = video_frame(number)[..., ::-1].astype(int)
        assert np.abs(Photo(frame.jpeg).pixels() - expected).mean() < 6


def test_an_interval_may_be_a_frame_or_longer_than_the_video(tmp_path):
    path = write_video(tmp_path / "a.mp4")
    assert times(path, 0.1) == times(path, 0.001) == [number / 10 for number in range(35)]
    assert len(times(path, 99)) == 1


@pytest.mark.parametrize(("cos", "sin", "quarters"), [(0, 1, -1), (-1, 0, 2), (0, -1, 1)])
def test_frames_are_upright(tmp_path, cos, sin, quarters):
    def matrix(cos, sin):
        return struct.pack(">9i", *(n << 16 for n in (cos, sin, 0, -sin, cos, 0, 0, 0)), 1 << 30)

    path = write_video(tmp_path / "a.mp4")
    before, _, after = path.read_bytes().rpartition(matrix(1, 0))
    path.write_bytes(before + matrix(cos, sin) + after)
    expected = np.rot90(video_frame(SHARP[0])[..., ::-1], quarters).astype(int)
    assert np.abs(Photo(next(sharpest_frames(path, 1)).jpeg).pixels() - expected).mean() < 6


@pytest.mark.parametrize("suffix", [".avi", ".mkv"])
def test_a_cut_video_fails_after_the_frames_that_it_has(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    found = times(path)
    assert found[:2] == [0.3, 1.0]
    assert "cut short" in found[-1]


def test_a_damaged_video_fails_and_goes_on_after_the_damage(tmp_path):
    path = write_video(tmp_path / "a.mp4")
    content = bytearray(path.read_bytes())
    start, stop = (len(content) * share // 100 for share in (40, 55))
    content[start:stop] = bytes(stop - start)
    path.write_bytes(content)
    found = times(path)
    assert (found[0], found[-2]) == (0.3, 3.2)
    assert "damaged" in found[-1]


def test_a_video_that_an_edit_list_trims_is_whole(tmp_path):
    path = write_video(tmp_path / "a.mp4")
    content = bytearray(path.read_bytes())
    struct.pack_into(">I", content, content.rindex(b"elst") + 12, 2000)  # Milliseconds shown.
    path.write_bytes(content)
    assert times(path) == [0.3, 1.0]


def write_mpeg_2(path, numbers):
    """At 25 frames a second, which are stored out of order, as in most videos."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mpg2"), 25, (160, 96))
    for number in numbers:
        writer.write(video_frame(number))
    writer.release()
    return path


def test_an_avi_whose_last_frame_has_no_time_stamp_is_whole(tmp_path):
    path = write_mpeg_2(tmp_path / "a.avi", [0] * 39 + [SHARP[0]])
    assert times(path)[1:] == [pytest.approx(39 / 25, abs=0.05)]


def test_time_goes_on_where_two_recordings_were_joined(tmp_path):
    path = write_mpeg_2(tmp_path / "a.mts", [0] * 20 + [SHARP[0]] + [0] * 4)
    path.write_bytes(2 * path.read_bytes())
    assert times(path) == [0.8, 1.8]


@pytest.mark.parametrize("kept", [0, 3000])
def test_an_empty_or_unfinished_recording_fails(tmp_path, kept):
    path = write_video(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[:kept])
    assert times(path) == ["it is no video, or its recording was not finished"]


def test_memory_does_not_grow_with_the_length(tmp_path):
    path = write_video(tmp_path / "a.mp4", frames=300)
    tracemalloc.start()
    try:
        assert len(times(path, 10)) == 3
        assert tracemalloc.get_traced_memory()[1] < 10 * video_frame(0).nbytes
    finally:
        tracemalloc.stop()
