import base64
import io
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from csda.batch.metadata import upright_exif, upright_xmp
from csda.photos import pillow
from csda.photos.decode import Photo

VALUES = {
    "byte": (1, 1, b"\1"),
    "text": (2, 4, b"abc\0"),
    "short": (3, 1, b"\1\0"),
    "fraction": (5, 1, struct.pack("<II", 3, 2)),
    "0/0": (5, 1, bytes(8)),
    "undefined": (7, 4, b"0230"),
    "negative": (9, 1, struct.pack("<i", -3)),
    "negative fraction": (10, 1, struct.pack("<ii", -3, 2)),
}


def camera_exif(main, details, gps):
    """Each directory maps a tag to a name in VALUES. Pillow would correct or refuse the types."""
    content = bytearray(b"II*\0" + bytes(4))

    def append(entries):
        table = struct.pack("<H", len(entries))
        for tag, (kind, count, data) in sorted(entries.items()):
            place = struct.pack("<I", len(content))
            table += struct.pack("<HHI4s", tag, kind, count, data if len(data) <= 4 else place)
            content.extend(data.ljust(8, b"\0"))
        content.extend(table + bytes(4))
        return struct.pack("<I", len(content) - len(table) - 4)

    main, details, gps = (
        {tag: VALUES[name] for tag, name in tags.items()} for tags in (main, details, gps)
    )
    details[IFD.Interop] = (4, 1, append({1: VALUES["text"]}))
    pointers = {IFD.Exif: (4, 1, append(details)), IFD.GPSInfo: (4, 1, append(gps))}
    content[4:8] = append(main | pointers)
    return load(bytes(content))


def load(content):
    exif = pillow.Image.Exif()
    exif.load(content)
    return exif


def typed(*tags):
    return st.dictionaries(st.sampled_from(tags), st.sampled_from(list(VALUES)))


@given(
    typed(Base.Model, Base.XResolution, Base.ResolutionUnit, Base.Orientation),
    typed(Base.ExifVersion, Base.BrightnessValue, Base.SceneType),
    typed(GPS.GPSVersionID, GPS.GPSAltitudeRef, GPS.GPSTimeStamp),
)
def test_tags_of_a_wrong_type_cost_none_of_the_others(main, details, gps):
    original = camera_exif(
        main | {Base.Make: "text"},
        details | {Base.FNumber: "fraction"},
        gps | {GPS.GPSAltitude: "fraction"},
    )
    exif = load(upright_exif(original, (40, 30)))
    assert (exif[Base.Make], exif[Base.Orientation]) == ("abc", 1)
    assert exif.get_ifd(IFD.Exif)[Base.FNumber] == exif.get_ifd(IFD.GPSInfo)[GPS.GPSAltitude] == 1.5
    assert exif.get_ifd(IFD.Exif)[Base.ExifImageWidth] == 40
    assert exif.get_ifd(IFD.Interop) == {1: "abc"}


@pytest.mark.parametrize("tag", [Base.ImageResources, Base.InterColorProfile])
def test_of_a_tiff_only_what_is_true_of_a_jpeg_stays(tag):
    content = io.BytesIO()
    Image.new("RGB", (4, 3)).save(content, "TIFF", tiffinfo={Base.Make: "abc", tag: bytes(70_000)})
    exif = load(upright_exif(Photo(Image.open(content)).exif, (4, 3)))
    assert dict(exif) == {Base.Make: "abc", Base.Orientation: 1}


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_text_keeps_its_letters_beyond_ascii(encoding):
    original, text = Image.Exif(), "© Høvsøre".encode(encoding)
    original[Base.Copyright] = text
    exif = load(upright_exif(load(original.tobytes()), (4, 3)))
    assert exif[Base.Copyright].encode("latin-1") == text


def preview(mode="RGB", kind="JPEG", **options):
    content = io.BytesIO()
    Image.radial_gradient("L").convert(mode).save(content, kind, **options)
    return content.getvalue()


@pytest.mark.parametrize(
    ("note", "stays"),
    [
        (b"maker\0" + preview(), False),
        (b"maker\0" + preview("L"), False),
        (b"maker\0" + preview(progressive=True), False),
        (struct.pack("<3h", -1, -40, -32), True),  # These hold a JPEG's first four bytes.
    ],
    ids=["colour", "grey", "progressive", "numbers"],
)
def test_a_makers_note_stays_unless_it_holds_a_preview(note, stays):
    original = Image.Exif()
    original[IFD.Exif] = {Base.MakerNote: note, Base.LensModel: "abc"}
    details = load(upright_exif(load(original.tobytes()), (4, 3))).get_ifd(IFD.Exif)
    assert details.get(Base.MakerNote) == (note if stays else None)
    assert details[Base.LensModel] == "abc"


@pytest.mark.parametrize(
    "xmp",
    [
        b'<x yaw="+1.5"><xmpGImg:image>%s</xmpGImg:image><path>/9j/a.jpg</path></x>',
        b'<x xmpGImg:image="%s" yaw="+1.5"/>',
        b"<x GImage:Data='%s' yaw='+1.5'/>",
        b"<x>&#xA;%s</x>",
        b"<x><![CDATA[%s]]></x>",
    ],
)
@pytest.mark.parametrize("line_end", [b"", b"\n", b"&#xA;"])
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_xmp_loses_its_preview_alone(xmp, line_end, kind):
    text = base64.encodebytes(preview(kind=kind)).replace(b"\n", line_end)
    assert upright_xmp(xmp % text) == xmp % b""
