"""Where and when a photo was taken."""

import math
from datetime import datetime
from typing import Any, NamedTuple

from PIL import ExifTags, Image
from PIL.ExifTags import GPS


class Capture(NamedTuple):
    """Decimal degrees, and the metres and local time that the camera recorded, each where known."""

    latitude: float | None = None
    longitude: float | None = None
    altitude: float | None = None
    time: str | None = None


def read_capture(exif: Image.Exif) -> Capture:
    """A camera without a fix or a clock writes blanks and zeros, which count as unknown."""
    gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
    latitude = _signed(gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef) == "S")
    longitude = _signed(gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef) == "W")
    altitude = _signed((gps.get(GPS.GPSAltitude),), gps.get(GPS.GPSAltitudeRef) in (1, b"\x01"))
    is_on_earth = abs(latitude or 0) <= 90 and abs(longitude or 0) <= 180
    time = _time(exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal))
    return (
        Capture(latitude, longitude, altitude, time)
        if is_on_earth and (latitude or longitude)
        else Capture(time=time)
    )


def _signed(sixtieths: Any, negative: bool) -> float | None:
    try:
        value: float = sum(float(part) / 60**place for place, part in enumerate(sixtieths))
    except (TypeError, ValueError, ZeroDivisionError):
        return None
    return None if math.isnan(value) else -value if negative else value


def _time(text: object) -> str | None:
    try:
        return datetime.fromisoformat(str(text).strip("\0 ").replace(":", "-", 2)).isoformat()
    except ValueError:
        return None
