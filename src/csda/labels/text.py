"""Label files as text, with a stated limit and errors that name the file."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError

from bs4.dammit import UnicodeDammit
from yaml import YAMLError

from csda.errors import DataError

MAX_LABEL_BYTES = 500 * 10**6

_ENCODINGS = ["utf-8", "windows-1252"]
_MALFORMED = (ValueError, TypeError, IndexError, AttributeError, OverflowError, RecursionError)


def read_text(path: Path) -> str:
    """A file's text with plain line ends: UTF-8, UTF-16 with its mark, or Windows-1252."""
    with explained(path, "text"):
        if (size := path.stat().st_size) > MAX_LABEL_BYTES:
            raise DataError(
                f"{path} is {size / 10**6:.0f} MB, above the limit of "
                f"{MAX_LABEL_BYTES // 10**6} MB for a label file. Export it in several parts."
            )
        if not (content := path.read_bytes()):
            return ""  # The decoder would warn that it has replaced characters.
        text = UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise DataError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def read_lines(path: Path) -> list[str]:
    """A file's lines that are not blank, without the spaces around them."""
    return [line.strip() for line in read_text(path).split("\n") if line.strip()]


@contextmanager
def explained(path: object, kind: str) -> Iterator[None]:
    """Turn whatever a malformed file raises into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror or error}.") from None
    except KeyError as error:
        raise DataError(f"{path} cannot be read as {kind}: {error} is missing.") from None
    except (*_MALFORMED, ParseError, YAMLError, csv.Error) as error:
        raise DataError(f"{path} cannot be read as {kind}: {error}.") from None
