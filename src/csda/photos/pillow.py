"""The installed Pillow, imported a second time so that it can have limits of its own.

Pillow keeps its limits in module globals, and has no way to set them for one call. Ours are higher
than its defaults, and a program that uses csda may rely on those, or have told Pillow to accept
files that are cut short. With a second import, neither sees the other's settings.
"""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from typing import TYPE_CHECKING

import PIL

__all__ = ["MAX_PIXELS", "Image", "TiffImagePlugin", "UnidentifiedImageError"]

MAX_PIXELS = 250_000_000
_MOST_METADATA_BYTES = 256 << 20
_PACKAGE = "csda_PIL"


def _import_package() -> None:
    spec = spec_from_file_location(_PACKAGE, PIL.__file__, submodule_search_locations=PIL.__path__)
    assert spec
    assert spec.loader
    sys.modules[_PACKAGE] = package = module_from_spec(spec)
    spec.loader.exec_module(package)


if TYPE_CHECKING:
    from PIL import Image, PngImagePlugin, TiffImagePlugin, UnidentifiedImageError
else:
    _import_package()
    Image = import_module(f"{_PACKAGE}.Image")
    PngImagePlugin = import_module(f"{_PACKAGE}.PngImagePlugin")
    TiffImagePlugin = import_module(f"{_PACKAGE}.TiffImagePlugin")
    UnidentifiedImageError = import_module(_PACKAGE).UnidentifiedImageError

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = _MOST_METADATA_BYTES
