import pytest

from csda.photos.decode import Photo
from csda.photos.gimbal import read_gimbal


@pytest.mark.parametrize(
    ("xmp", "expected"),
    [
        (
            b'drone-dji:GimbalRollDegree="+0.50" drone-dji:FlightYawDegree="3"\n'
            b"drone-dji:GimbalYawDegree='-140.00' drone-dji:RelativeAltitude=\"+39.90\"",
            (39.9, -140, None, 0.5),
        ),
        (
            b"<drone-dji:GimbalPitchDegree>-9</drone-dji:GimbalPitchDegree>\n7<",
            (None, None, -9, None),
        ),
        (b'drone-dji:GimbalYawDegree="nan" drone-dji:RelativeAltitude="1,5"', (None,) * 4),
        (b"", (None,) * 4),
    ],
)
def test_attributes_and_elements_are_read_and_anything_else_is_unknown(xmp, expected):
    assert read_gimbal(xmp) == expected


def test_a_real_dji_photo(real_data):
    assert read_gimbal(Photo(real_data / "drone-jpeg/DJI_0024.JPG").xmp) == (39.9, -140, -89.9, 0)
