"""Where and when a photo was taken."""

import math
from datetime import datetime
from typing import Any, NamedTuple

from PIL.ExifTags import GPS, IFD, Base

from csda.photos.image_file import tags_in
from csda.photos.pillow import Image

_BELOW_SEA_LEVEL = (1, b"\x01")


class Capture(NamedTuple):
    """Decimal degrees, and the metres and local time that the camera recorded, each where known."""

    latitude: float | None = None
    longitude: float | None = None
    altitude: float | None = None
    time: str | None = None


def read_capture(exif: Image.Exif) -> Capture:
    """A camera without a fix or a clock writes blanks and zeros, which count as unknown."""
    time = _time(tags_in(exif, IFD.Exif).get(Base.DateTimeOriginal))
    gps = tags_in(exif, IFD.GPSInfo)
    latitude = _degrees(gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef), "NS", 90)
    longitude = _degrees(gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef), "EW", 180)
    if latitude is None or longitude is None or latitude == longitude == 0:
        return Capture(time=time)
    altitude = _sum_of_sixtieths([gps.get(GPS.GPSAltitude)])
    if altitude and gps.get(GPS.GPSAltitudeRef) in _BELOW_SEA_LEVEL:
        altitude = -abs(altitude)
    return Capture(latitude, longitude, altitude, time)


def _degrees(sixtieths: Any, hemisphere: object, letters: str, most: int) -> float | None:
    """Unknown unless the hemisphere is one of `letters`, of which the second is negative."""
    text = hemisphere.decode("latin-1") if isinstance(hemisphere, bytes) else hemisphere
    letter = text.strip("\0 ")[:1].upper() if isinstance(text, str) else ""
    sign, degrees = {letters[0]: 1, letters[1]: -1}.get(letter), _sum_of_sixtieths(sixtieths)
    if sign is None or degrees is None or not 0 <= degrees <= most:
        return None
    return sign * degrees


def _sum_of_sixtieths(parts: Any) -> float | None:
    if not isinstance(parts, tuple | list) or not parts:
        return None
    try:
        value: float = sum(float(part) / 60**place for place, part in enumerate(parts))
    except TypeError, ValueError, ZeroDivisionError, OverflowError:
        return None
    return value if math.isfinite(value) else None


def _time(text: object) -> str | None:
    try:
        return datetime.fromisoformat(str(text).strip("\0 ").replace(":", "-", 2)).isoformat()
    except ValueError:
        return None
