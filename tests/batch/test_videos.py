"""Videos in an output folder. Their frames are 160x96, and the model marks their left half."""

import numpy as np
import pytest

from csda.batch import videos
from csda.batch.folder import OutputFolder
from csda.batch.job import Job
from csda.errors import OutputError, PhotoError
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.reports.rows import record_report
from tests.videos import write_video

TIMES = ("0000.300s", "0001.000s", "0002.900s", "0003.200s")
LEFT = np.tile(np.arange(160) < 80, (96, 1))


def frames(video="T01/a.mp4", times=TIMES):
    return [f"{video}/{time}.jpg" for time in times]


def under(crew, folder):
    return {
        name.removeprefix(folder): v for name, v in crew.files().items() if name.startswith(folder)
    }


@pytest.fixture
def crew(crew, monkeypatch):
    segmenter = type(Job(crew.out, crew.folder, "cpu", "fast").segmenter)

    def segment(_, photo):
        return Result(photo, Runs.from_mask(LEFT).shrunk(photo.size), None, None, 1.0)

    monkeypatch.setattr(segmenter, "segment", segment)
    write_video(crew.folder / "card/T01/a.mp4")
    return crew


def test_a_video_that_is_given_becomes_photos_with_their_times(crew):
    summary = crew.run("card/T01/a.mp4", save="cutout")
    assert (summary.photos, summary.segmented, summary.failed) == (4, 4, {})
    assert list(crew.rows()) == sorted(under(crew, "frames/")) == frames("a.mp4")
    assert list(crew.column("video_time").values()) == ["0.3", "1.0", "2.9", "3.2"]
    assert set(crew.column("video").values()) == {"a.mp4"}
    assert crew.shows("masks/a.mp4/0002.900s.png", LEFT)
    assert sorted(under(crew, "cutout/")) == frames("a.mp4")


@pytest.mark.parametrize("given", ["disk", "disk/monday/T01"])
def test_a_video_that_has_moved_keeps_its_frames(crew, given):
    crew.run("card", video_every=1)
    (crew.folder / "disk").mkdir()
    (crew.folder / "card").rename(crew.folder / "disk/monday")
    assert crew.run(given, video_every=1).reused == 4
    assert list(crew.rows()) == frames()


def test_a_video_in_a_folder_is_named_until_it_is_asked_for(crew):
    with pytest.raises(PhotoError, match=r"--video-every 1 to read T01/a\.mp4"):
        crew.run("card")
    crew.photo("card/b.jpg", 3)
    assert crew.run("card").skipped_videos == ["T01/a.mp4"]
    assert b"Skipped videos, which --video-every 1 would read: 1<" in crew.files()["report.html"]
    summary = crew.run("card", video_every=1)
    assert (summary.photos, summary.reused, summary.skipped_videos) == (5, 1, [])
    assert b"Skipped videos" not in crew.files()["report.html"]
    crew.run("card", prune=True)
    assert list(crew.rows()) == [*frames(), "b.jpg"]
    assert b"Skipped videos" not in crew.files()["report.html"]


def test_a_finished_video_is_read_again_only_for_a_lost_frame(crew, monkeypatch):
    crew.run("card", video_every=1)
    before = crew.files()
    (crew.out / "frames" / frames()[1]).unlink()
    assert crew.run("card", video_every=1).reused == 4
    assert crew.files() == before
    monkeypatch.setattr(videos, "sharpest_frames", None)
    assert crew.run("card", video_every=1, model="thick").segmented == 4
    assert list(crew.column("video_time").values()) == ["0.3", "1.0", "2.9", "3.2"]


def test_a_stopped_run_is_finished_and_leaves_no_frame_to_another_video(crew, monkeypatch):
    def stopping(path, every, whole=videos.sharpest_frames):
        yield next(whole(path, every))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(videos, "sharpest_frames", stopping)
        with pytest.raises(KeyboardInterrupt):
            crew.run("card", video_every=1)
    (first,) = under(crew, "frames/").values()
    write_video(crew.folder / "card/T01/a.mp4", seed=1)
    assert crew.run("card", video_every=1).segmented == 4
    assert first not in crew.files().values()


def test_a_frame_is_corrected_without_its_card_and_outlasts_another_interval(crew):
    crew.run("card", video_every=1, save="cutout")
    (crew.folder / "card").rename(crew.folder / "away")
    with OutputFolder(crew.out, record_report) as folder:
        folder.correct(frames()[2], ~LEFT)
    assert not crew.read(f"cutout/{frames()[2]}")[:, :60].any()
    (crew.folder / "away").rename(crew.folder / "card")
    crew.run("card", video_every=99)
    statuses = crew.column("status")
    assert (statuses[frames()[2]], len(statuses) <= 2) == ("corrected", True)
    assert under(crew, "frames/").keys() == statuses.keys()
    assert sorted([*statuses, *under(crew, "earlier/1/frames/")]) == frames()


def test_another_video_of_the_same_name_never_takes_the_firsts_results(crew):
    crew.run("card", video_every=1)
    first = under(crew, "frames/")
    write_video(crew.folder / "second/T01/a.mp4", seed=1)
    with pytest.raises(OutputError, match="another card"):
        crew.run("second", video_every=1)
    assert under(crew, "frames/") == first
    write_video(crew.folder / "card/T01/a.mp4", frames=15, seed=1)
    assert crew.run("card", video_every=1).segmented == 2
    assert list(crew.rows()) == frames(times=TIMES[:2])
    assert under(crew, "earlier/1/frames/") == first
    assert not set(under(crew, "frames/").values()) & set(first.values())


def test_frames_stay_when_their_video_is_gone_until_they_are_pruned(crew):
    crew.run("card", video_every=1)
    crew.card("card", {"b.jpg": 3})
    crew.run("card", video_every=1)
    assert list(crew.rows()) == [*frames(), "b.jpg"]
    crew.run("card", prune=True)
    assert (list(crew.rows()), under(crew, "frames/")) == (["b.jpg"], {})
    assert sorted(under(crew, "earlier/1/frames/")) == frames()


def test_a_cut_video_fails_by_name_and_keeps_its_frames_until_it_is_whole(crew):
    path = write_video(crew.folder / "card/b.avi")
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) * 6 // 10])
    (crew.folder / "card/empty.mov").touch()
    for prune in (False, True):
        failed = crew.run("card", video_every=1, prune=prune).failed
        assert (list(failed), "cut short" in failed["b.avi"]) == (["b.avi", "empty.mov"], True)
        statuses = crew.column("status")
        assert [statuses[name] for name in ("b.avi", *frames("b.avi", TIMES[:2]))] == [
            *("failed", "ok", "ok")
        ]
    assert not (crew.out / "earlier").exists()
    path.write_bytes(whole)
    assert list(crew.run("card", video_every=1).failed) == ["empty.mov"]
    assert list(crew.rows()) == [*frames(), *frames("b.avi"), "empty.mov"]
