"""Named errors. Each message names the file, the cause and the way out."""

from collections.abc import Sequence
from importlib.util import find_spec
from numbers import Integral
from reprlib import repr as brief
from typing import Any, get_args


class CsdaError(Exception):
    """A mistake that the user can put right. The command line prints it without a traceback."""


class PhotoError(CsdaError):
    """A photo cannot be found or read."""


class DataError(CsdaError):
    """Labelled data cannot be used as it is."""


class NoLabelsError(DataError):
    """A folder holds no labels of any kind."""


class SettingsError(CsdaError):
    """An option or a config file holds a value that cannot be used."""


class ModelError(CsdaError):
    """A model folder cannot be opened or run."""


class OutputError(CsdaError):
    """The output folder is in use, or writing there would destroy something."""


class BusyError(OutputError):
    """Another run holds the output folder."""


class TrainingError(CsdaError):
    """Training cannot give a usable model."""


class CollapseError(TrainingError):
    """The colorspace became one flat colour."""


class ClusterError(CsdaError):
    """A Ray cluster cannot be reached, or cannot do the work."""


class MissingExtraError(CsdaError):
    """A feature needs packages that the plain install leaves out."""


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Stop with the install line unless every one of `modules` is installed."""
    if any(find_spec(module) is None for module in modules):
        raise MissingExtraError(
            f"{feature} needs the {extra} extra. In the csda folder, run: pip install '.[{extra}]'"
        )


def check_choice(name: str, value: object, choices: Any) -> None:
    """Refuse a value that the `Literal` type `choices` does not hold."""
    if value not in get_args(choices):
        raise SettingsError(
            f"{name} cannot be {brief(value)}. Choose from {', '.join(get_args(choices))}."
        )


def check_count(name: str, value: object, least: int) -> None:
    """Refuse anything but a whole number from `least` up."""
    if not isinstance(value, Integral) or int(value) < least:
        raise SettingsError(f"{name} must be a whole number, {least} or more, not {brief(value)}.")


def name_some(names: Sequence[object], most: int = 5) -> str:
    """A list for a message: its first few names, and how many more there are."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more


def counted(count: int, one: str, many: str | None = None) -> str:
    """A number for a message, with the words that agree with it. `many` is `one` and an s."""
    return f"{count} {one if count == 1 else many or one + 's'}"
