"""Unpack a zip as it was downloaded, into a folder that lasts as long as the process."""

import atexit
import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from csda.errors import DataError
from csda.files import is_clutter

MAX_UNPACKED_BYTES = 200 * 10**9
MAX_MEMBERS = 1_000_000

_UTF8_FLAG = 0x800


def unpack(path: Path) -> Path:
    """The folder with the zip's content, below any folder that only wraps it."""
    temporary = Path(tempfile.mkdtemp(prefix="csda-"))
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    folder = temporary / path.name
    folder.mkdir()
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check_limits(path, members, shutil.disk_usage(folder).free)
            for member in members:
                parts = _member_parts(path, member)
                if parts and not any(map(is_clutter, parts)):
                    target = folder.joinpath(*parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(member) as packed, target.open("xb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(
            f"{path} cannot be unpacked: {error}. If another tool can, give the folder."
        ) from None
    inside = list(folder.iterdir())
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder


def _check_limits(path: Path, members: list[zipfile.ZipInfo], free: int) -> None:
    # zipfile reads no more of a member than its stated size, so the sum is a true bound.
    size = sum(member.file_size for member in members)
    if size > MAX_UNPACKED_BYTES or len(members) > MAX_MEMBERS:
        raise DataError(
            f"{path} unpacks to {size / 10**9:.1f} GB in {len(members):,} files, above the limit "
            f"of {MAX_UNPACKED_BYTES // 10**9} GB and {MAX_MEMBERS:,} files. "
            "Unpack it yourself and give the folder."
        )
    if size > free:
        raise DataError(
            f"{path} unpacks to {size / 10**9:.1f} GB, but the temporary folder has only "
            f"{free / 10**9:.1f} GB free. Unpack it yourself and give the folder."
        )


def _member_parts(path: Path, member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 names without saying so.
            name = name.encode("cp437").decode()
    # Windows' rules, because some of its tools write backslashes.
    typed = PureWindowsPath(name)
    parts = typed.parts[1:] if typed.anchor else typed.parts
    if any(part == ".." or PureWindowsPath(part).drive for part in parts):
        raise DataError(f"{path} holds {name!r}, which points outside the zip.")
    return () if name.endswith("\\") else parts
