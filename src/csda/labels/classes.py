"""The classes in labelled data, and which of them their names or the user make blade."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from csda.errors import DataError, name_some

BACKGROUND, BLADE, VOID = 0, 1, 255
"""The values of a label once it is read."""

BLADE_NAME = "blade"
BACKGROUND_NAMES = frozenset({"background", "_background_", "__background__"})
VOID_NAMES = frozenset({"void", "ignore", "ignored", "__ignore__"})
OTHER_OBJECTS = frozenset(
    {"tower", "mast", "pole", "nacelle", "hub", "spinner", "structure"}
    | {"rope", "cable", "hand", "glove", "finger", "person", "people", "worker", "technician"}
    | {"drone", "propeller", "crane", "platform", "ladder", "bird", "occluder", "occlusion"}
    | {"sky", "cloud", "ground", "sea", "tree", "vegetation"}
)
"""Words for what stands in front of a blade or behind it."""
DAMAGE_WORDS = frozenset(
    {"damage", "defect", "crack", "erosion", "corrosion", "scratch", "lightning", "dirt", "rust"}
    | {"strike", "dropping", "stain", "mark", "salt", "shadow"}
)
"""Words for what lies on a surface. They count before the others, as in `bird droppings`."""

_LISTED_CLASSES = 30
_ALIKE = 0.8

log = logging.getLogger(__name__)


class LabelClass(NamedTuple):
    """A class by its pixel value, colour or id, and by its name. Either may be empty."""

    value: str = ""
    name: str = ""

    def __str__(self) -> str:
        if self.value and self.name:
            return f"{self.value} ({self.name})"
        return self.value or self.name or "one without a name"

    @property
    def key(self) -> str:
        """What tells classes apart: the name where there is one, since ids differ between files."""
        return _as_key(self.name) or self.value

    @property
    def is_object(self) -> bool:
        return self.key not in BACKGROUND_NAMES | VOID_NAMES

    @property
    def names_other_object(self) -> bool:
        words = _words(self.name)
        return bool(words & OTHER_OBJECTS) and BLADE_NAME not in words and not self.names_damage

    @property
    def resembles_blade(self) -> bool:
        """Such as `blades`, `blade_2` or `balde`."""
        is_alike = SequenceMatcher(a=self.key, b=BLADE_NAME).ratio() >= _ALIKE
        return (is_alike or BLADE_NAME in self.key) and not self.names_damage

    @property
    def names_damage(self) -> bool:
        return bool(_words(self.name) & DAMAGE_WORDS)


def choose_foreground(
    present: Collection[LabelClass], declared: Collection[LabelClass], foreground: str | None
) -> frozenset[LabelClass]:
    """Those of the present classes that are the blade itself. There may be none.

    Args:
        present: The classes that some label uses.
        declared: The classes that the data lists, used or not.
        foreground: The user's choice: values or names with commas between them.
    """
    objects = {found for found in present if found.is_object}
    known = {*present, *declared}
    asked = split_foreground(foreground, known)
    if len({found.key for found in objects}) <= 1:
        chosen = _choose_the_only(objects, known, asked)
    elif asked:
        chosen = _choose_as_asked(objects, known, asked)
    elif not (chosen := _named(known, [BLADE_NAME])):
        raise DataError(
            f"The labels have several classes: {list_classes(objects)}. "
            "Say which is the blade with --foreground."
        )
    return frozenset(chosen.intersection(present))


def split_foreground(foreground: str | None, known: Iterable[LabelClass] = ()) -> list[str]:
    """The names and values in `--foreground`, as keys. A known name may hold a comma."""
    whole = _as_key(foreground or "")
    if _named(known, [whole]):
        return [whole]
    return [key for word in whole.split(",") if (key := _as_key(word))]


def list_classes(classes: Iterable[LabelClass]) -> str:
    ordered = sorted(set(classes), key=lambda found: (len(found.value), found))
    return name_some(ordered, _LISTED_CLASSES)


def _choose_the_only(
    objects: set[LabelClass], known: set[LabelClass], asked: list[str]
) -> set[LabelClass]:
    """The one class in use is the blade, unless some name says otherwise.

    A value in `--foreground` is meant for another DATA, which has several classes.
    """
    if named := _named(known, asked):
        return named
    asks_for_a_name = any(not re.fullmatch(r"\d+|#[0-9a-f]{6}", word) for word in asked)
    if asks_for_a_name and any(found.name for found in objects):
        return set()
    return _named(known, [BLADE_NAME]) or {
        found for found in objects if not (found.names_other_object or found.names_damage)
    }


def _choose_as_asked(
    objects: set[LabelClass], known: set[LabelClass], asked: list[str]
) -> set[LabelClass]:
    matches = {
        word: _named(known, [word]) or {found for found in known if found.value == word}
        for word in asked
    }
    chosen = {found for matching in matches.values() for found in matching}
    if unknown := ",".join(word for word in asked if not matches[word]):
        message = f"--foreground {unknown} is none of the classes: {list_classes(objects)}."
        if not chosen:
            raise DataError(message)
        log.warning("%s", message)  # It may be meant for another DATA.
    return chosen


def _named(classes: Iterable[LabelClass], keys: Collection[str]) -> set[LabelClass]:
    return {found for found in classes if found.name and found.key in keys}


def _as_key(name: str) -> str:
    """Without the differences that are slips of typing."""
    return unicodedata.normalize("NFKC", name).casefold().strip(" \t\n.,;")


def _words(name: str) -> set[str]:
    """The words of a name such as `WindTowers_2`, in lower case and also without a plural s."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    return {*words, *(word.removesuffix("s") for word in words)}
