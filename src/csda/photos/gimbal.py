"""Where a DJI camera pointed, from the photo's XMP."""

import re
from typing import NamedTuple


class Gimbal(NamedTuple):
    """Metres above the take-off point, and degrees as the drone recorded them, each where known."""

    relative_altitude: float | None = None
    gimbal_yaw: float | None = None
    gimbal_pitch: float | None = None
    gimbal_roll: float | None = None


_TAGS = (b"RelativeAltitude", b"GimbalYawDegree", b"GimbalPitchDegree", b"GimbalRollDegree")
# The drone writes attributes, and photo editors rewrite them as elements.
_NUMBER = re.compile(
    rb"(?<!/)drone-dji:(\w{1,40})(?:\s*=\s*[\"']|>)\s*([-+]?\d{1,6}(?:\.\d+)?)\s*[\"'<]"
)


def read_gimbal(xmp: bytes) -> Gimbal:
    numbers = dict(_NUMBER.findall(xmp))
    return Gimbal(*(float(numbers[tag]) if tag in numbers else None for tag in _TAGS))
