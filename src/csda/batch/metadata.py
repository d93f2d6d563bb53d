"""A photo's EXIF and XMP, as they go into its upright cutout.

Thumbnails and previews are left out, since they show the background.
"""

import re
import struct
from collections.abc import Mapping
from typing import Any

from PIL.ExifTags import IFD, Base

from csda.photos.image_file import tag_value, tags_in
from csda.photos.pillow import Image, TiffImagePlugin
from csda.photos.sizes import Size

_XMP_ORIENTATION = re.compile(rb"(tiff:Orientation(?:=[\"']|>))[2-8]")
_BASE64_PICTURE = re.compile(rb"(?:/9j/|iVBORw0KGgo)[\w+/=\s&#;]{100,}")
"""A JPEG or a PNG."""
_JPEG_SCAN = re.compile(rb"\xff\xda\x00(?:\x0c\x03|\x08\x01)")
"""The header of a JPEG's pixels. Its first bytes would also match a table of small numbers."""
_OF_A_TIFF = {
    *(Base.ImageWidth, Base.ImageLength, Base.BitsPerSample, Base.Compression),
    *(Base.PhotometricInterpretation, Base.SamplesPerPixel, Base.PlanarConfiguration),
    *(Base.StripOffsets, Base.RowsPerStrip, Base.StripByteCounts),
    *(Base.TileWidth, Base.TileLength, Base.TileOffsets, Base.TileByteCounts),
    *(Base.SubIFDs, Base.XMLPacket, Base.InterColorProfile, Base.ImageResources),
    37724,  # Photoshop's layers
}
"""Untrue of a JPEG, and often too long for it. Photoshop's also hold a thumbnail."""


def upright_xmp(xmp: bytes) -> bytes:
    return _XMP_ORIENTATION.sub(rb"\g<1>1", _BASE64_PICTURE.sub(b"", xmp))


def upright_exif(original: Image.Exif, size: Size) -> bytes:
    tags = {tag: tag_value(original, tag) for tag in original if tag not in _OF_A_TIFF}
    tags[Base.Orientation] = 1
    tags[IFD.GPSInfo] = _kept(tags_in(original, IFD.GPSInfo), IFD.GPSInfo)
    details = tags[IFD.Exif] = _kept(tags_in(original, IFD.Exif), IFD.Exif)
    if details:
        details[Base.ExifImageWidth], details[Base.ExifImageHeight] = size
    if IFD.Interop in details:
        details[IFD.Interop] = _kept(tags_in(original, IFD.Interop), IFD.Interop)
    exif = Image.Exif()
    exif.endian = original.endian  # A maker's note is copied as it is, in this byte order.
    exif.update(_kept({tag: value for tag, value in tags.items() if value not in ({}, None)}, None))
    return exif.tobytes()


def _kept(tags: Mapping[int, Any], directory: int | None) -> dict[int, Any]:
    """Not a tag that holds a JPEG, nor one of a wrong type, which Pillow cannot write."""
    kept = {}
    for tag, value in tags.items():
        if isinstance(value, bytes) and _JPEG_SCAN.search(value):
            continue
        if isinstance(value, str) and not value.isascii():
            value = value.encode("latin-1")  # As Pillow read it. It would write question marks.
        alone = TiffImagePlugin.ImageFileDirectory_v2(group=directory)
        try:
            alone[tag] = value
            alone.tobytes()
        except ValueError, TypeError, AttributeError, struct.error:
            continue
        kept[tag] = value
    return kept
