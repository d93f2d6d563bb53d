import pytest

from csda.training.checkpoint import Checkpoint


@pytest.mark.parametrize(
    ("scores", "kept"),
    [
        ([0.3], 1),
        ([0.5, 0.6, 0.7], 3),
        ([0.5, 0.95, 0.6, 0.8, 0.8, 0.7], 5),
        ([0.95, 0.6, 0.7, 0.7], 4),
        ([0.5, 0.8, 0.9, 0.2], 3),
    ],
)
def test_the_kept_epoch_is_good_twice_in_a_row(scores, kept):
    history = [{"epoch": epoch, "val_iou": score} for epoch, score in enumerate(scores, 1)]
    assert Checkpoint(history=history).best["epoch"] == kept
