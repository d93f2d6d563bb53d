import os

import pytest

from csda.errors import PhotoError
from csda.photos.find import find_photos


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_clutter_is_skipped_and_unread_kinds_are_named(tmp_path):
    touch(tmp_path, "a.JPG", "Høvsøre/叶片 é.TiF", "=1+1.jpg", "._a.JPG", ".DS_Store", "Thumbs.db")
    touch(tmp_path, "a.MRK", "a.SRT", "a.MP4", "a.DNG", "b.heic", "__MACOSX/a.jpg")
    search = find_photos([tmp_path])
    assert search.photos == ["=1+1.jpg", "Høvsøre/叶片 é.TiF", "a.JPG"]
    assert search.unsupported == ["a.DNG", "b.heic"]


@pytest.mark.parametrize("folder", ["@eaDir", "#recycle", "#snapshot", "@Recycle", "$RECYCLE.BIN"])
def test_the_folders_of_a_nas_or_a_system_are_skipped(tmp_path, folder):
    touch(tmp_path, "#3/a.JPG", f"#3/{folder}/a.JPG/SYNOPHOTO_THUMB_M.jpg", f"{folder}/b.DNG")
    search = find_photos([tmp_path])
    assert (search.photos, search.unsupported) == (["#3/a.JPG"], [])


def test_two_cards_are_named_from_their_common_parent(tmp_path):
    touch(tmp_path, "one/DCIM/DJI_0001.JPG", "two/DCIM/DJI_0001.JPG", "three/DCIM/DJI_0001.JPG")
    search = find_photos([tmp_path / "two", tmp_path / "one", tmp_path / "one/DCIM"])
    assert search.photos == ["one/DCIM/DJI_0001.JPG", "two/DCIM/DJI_0001.JPG"]


def test_our_outputs_and_link_loops_add_no_photos(tmp_path):
    touch(tmp_path, "T01/a.jpg", "out/.csda/lock", "out/masks/T01/a.png")
    (tmp_path / "T01/loop").symlink_to(tmp_path)
    (tmp_path / "A-link.jpg").symlink_to(tmp_path / "T01/a.jpg")
    assert find_photos([tmp_path]).photos == ["T01/a.jpg"]


def test_an_unreadable_folder_is_named_and_the_rest_found(tmp_path, monkeypatch):
    touch(tmp_path, "locked/a.jpg", "open/a.jpg")
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    search = find_photos([tmp_path])
    assert (search.photos, search.unreadable) == (["open/a.jpg"], {"locked": "Permission denied"})


def test_exclude_matches_names_and_paths_in_any_case(tmp_path):
    touch(tmp_path, "T01/a_T.JPG", "T01/a.JPG", "Thermal/b.JPG")
    assert find_photos([tmp_path], ["*_t.jpg", "thermal/"]).photos == ["T01/a.JPG"]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(PhotoError, match="card does not exist"):
        find_photos([tmp_path / "card"])
