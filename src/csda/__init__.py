"""Find the wind-turbine blade in drone inspection photos.

Each command is a function of the same name. Names load on first use, so importing csda is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from csda.commands.check import check as check
    from csda.commands.colorspace import colorspace as colorspace
    from csda.commands.compare import compare as compare
    from csda.commands.demo import demo as demo
    from csda.commands.evaluate import evaluate as evaluate
    from csda.commands.review import review as review
    from csda.commands.segment import segment as segment
    from csda.commands.train import train as train
    from csda.errors import CsdaError as CsdaError
    from csda.inference.result import Result as Result
    from csda.inference.segmenter import Segmenter as Segmenter

_HOMES = {
    "CsdaError": "errors",
    "Result": "inference.result",
    "Segmenter": "inference.segmenter",
    "check": "commands.check",
    "colorspace": "commands.colorspace",
    "compare": "commands.compare",
    "demo": "commands.demo",
    "evaluate": "commands.evaluate",
    "review": "commands.review",
    "segment": "commands.segment",
    "train": "commands.train",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'csda' has no attribute {name!r}")
    return getattr(import_module(f"csda.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
