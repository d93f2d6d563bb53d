import cv2
import numpy as np
import pytest

from csda.files import fingerprint
from csda.model.folder import BUNDLED, read_config
from csda.photos.copies import near_pairs, photo_signature
from csda.photos.decode import Photo


def signature(pixels):
    return photo_signature(Photo(pixels))


def blade_against_sky(seed):
    """The same upright blade each time, before other faint clouds."""
    clouds = np.random.default_rng(seed).integers(140, 170, (10, 10, 3), np.uint8)
    pixels = cv2.resize(clouds, (300, 300), interpolation=cv2.INTER_CUBIC)
    pixels[:, 130:170] = 240
    return pixels


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: cv2.resize(pixels, (900, 400)),
        lambda pixels: cv2.resize(pixels, (70, 40), interpolation=cv2.INTER_AREA),
        lambda pixels: cv2.imdecode(cv2.imencode(".jpg", pixels, [1, 30])[1], 1),
        lambda pixels: (pixels * 0.7).astype(np.uint8),
        lambda pixels: pixels[3:-3, 3:-3],
        lambda pixels: cv2.flip(pixels, 1),
        lambda pixels: cv2.flip(pixels, 0),
        lambda pixels: cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE),
    ],
    ids=[
        "stretched",
        "shrunk",
        "compressed",
        "darkened",
        "cropped",
        "mirrored",
        "flipped",
        "turned",
    ],
)
def test_only_the_changed_photo_is_a_copy(change):
    originals = [signature(blade_against_sky(seed)) for seed in range(20)]
    assert near_pairs([signature(change(blade_against_sky(7)))], originals) == [(0, 7)]


def test_pairs_within_a_list_come_once_and_can_be_limited():
    one, other = (signature(blade_against_sky(seed)) for seed in range(2))
    assert near_pairs([one, other, one, one]) == [(0, 2), (0, 3), (2, 3)]
    assert near_pairs([one, other, one, one], limit=1) == [(0, 2), (2, 3)]
    assert near_pairs([]) == near_pairs([one], []) == []


def test_flat_photos_are_copies_of_nothing():
    flat = [signature(np.full((size, size, 3), 200, np.uint8)) for size in (1, 100, 333)]
    assert near_pairs(flat) == []


def test_the_stored_format_has_a_digit_for_each_frequency_row_by_row():
    wave = 128 + 100 * np.cos((np.arange(96) + 0.5) * np.pi * 3 / 96)
    pixels = np.broadcast_to(wave.round().astype(np.uint8)[:, None], (96, 96, 3))
    assert signature(np.ascontiguousarray(pixels)) == "777e" + "7" * 140


def test_a_signature_does_not_depend_on_what_was_decoded_before():
    noise = np.random.default_rng(0).integers(100, 140, (900, 1200, 3), np.uint8)
    content = cv2.imencode(".jpg", noise)[1].tobytes()
    used = Photo(content)
    used.pixels()
    assert photo_signature(used) == photo_signature(Photo(content))


def test_the_bundled_models_signatures_match_their_photos(real_data):
    stored = {seen.fingerprint: seen.signature for seen in read_config(BUNDLED).validated_on}
    photos = (Photo(path) for path in sorted(real_data.glob("closeups/images/**/*.jpg")))
    seen = [photo for photo in photos if fingerprint(photo.content) in stored]
    assert seen
    for photo in seen:
        assert near_pairs([photo_signature(photo)], [stored[fingerprint(photo.content)]])
