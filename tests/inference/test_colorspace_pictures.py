import numpy as np
import pytest

from csda.inference.colorspace_pictures import channel_pictures, colorspace_picture


def flat(dims):
    """Channels at the levels 10, 20, 30 and so on."""
    return np.arange(1, dims + 1)[:, None, None] * np.full((2, 5), 10 / 255)


@pytest.mark.parametrize(
    ("dims", "colours"),
    [
        (1, [[10, 10, 10]]),
        (2, [[10, 20, 0]]),
        (3, [[10, 20, 30]]),
        (4, [[10, 20, 0], [30, 40, 0]]),
        (5, [[10, 20, 30], [40, 50, 0]]),
        (6, [[10, 20, 30], [40, 50, 60]]),
    ],
)
def test_channels_are_grouped_as_in_the_paper(dims, colours):
    picture = colorspace_picture(flat(dims))
    assert (picture.dtype, picture.shape) == (np.uint8, (2, 5 * len(colours), 3))
    assert picture[0, ::5].tolist() == colours


def test_each_channel_alone_is_grey():
    assert [one[0, 0].tolist() for one in channel_pictures(flat(2))] == [[10] * 3, [20] * 3]
