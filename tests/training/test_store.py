import numpy as np
import pytest

from csda.model.folder import SeenPhoto
from csda.photos.decode import Photo
from csda.synthesis.planes import Planes
from csda.training.store import StoredPhoto, void_small_pieces


@pytest.mark.parametrize(("share", "is_kept"), [(0, True), (0.01, True), (0.1, False)])
def test_a_piece_under_the_share_of_the_largest_becomes_void(tmp_path, share, is_kept):
    pixels, label = np.zeros((64, 64, 3), np.uint8), np.zeros((64, 64), np.uint8)
    large, small = np.s_[:20, :20], np.s_[50:54, 50:54]
    label[large] = label[small] = 1
    photo = StoredPhoto(tmp_path / "0.planes", SeenPhoto.of(Photo(pixels)), "", has_blade=True)
    photo.save(Planes.from_label(pixels, label))

    void_small_pieces([photo], share)

    planes = photo.load()
    assert (planes.blade[large] == 255).all()
    assert not planes.void[large].any()
    assert (planes.blade[small] == 255 * is_kept).all()
    assert (planes.void[small] == 255 * (not is_kept)).all()
