"""The classes in labelled data, and which of them are blade."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from csda.errors import DataError

BACKGROUND, BLADE, VOID = 0, 1, 255
"""The values of a label once it is read."""

BLADE_NAME = "blade"
BACKGROUND_NAMES = frozenset({"background", "_background_", "__background__"})
VOID_NAMES = frozenset({"void", "ignore", "ignored", "__ignore__"})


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
        """What tells classes apart: ids differ from file to file, and letter case is a slip."""
        return (self.name.strip() or self.value).casefold()

    @property
    def is_object(self) -> bool:
        return self.key not in BACKGROUND_NAMES | VOID_NAMES


def choose_foreground(
    present: Collection[LabelClass], declared: Collection[LabelClass], foreground: str | None
) -> frozenset[LabelClass]:
    """The classes that count as blade.

    Args:
        present: The classes that some label uses.
        declared: The classes that the data lists, used or not.
        foreground: The user's choice: values or names with commas between them.
    """
    objects = {found for found in present if found.is_object}
    known = {*present, *declared}
    if len({found.key for found in objects}) <= 1:
        # The one class in use is not the blade if the data keeps another class for that.
        chosen = _named(known, foreground or BLADE_NAME) or _named(known, BLADE_NAME) or objects
    elif foreground is None:
        if not (chosen := _named(known, BLADE_NAME)):
            raise DataError(
                f"The labels have several classes: {list_classes(objects)}. "
                "Say which is the blade with --foreground."
            )
    else:
        chosen = set()
        for word in [foreground] if _named(known, foreground) else foreground.split(","):
            matches = _named(known, word) or {c for c in known if c.value == word.strip().lower()}
            if not matches:
                raise DataError(
                    f"--foreground {word} is none of the classes: {list_classes(objects)}."
                )
            chosen |= matches
    if not chosen & set(present):
        held = list_classes(present) or "0 (background)"
        raise DataError(f"No label has a blade pixel. They hold only: {held}.")
    return frozenset(chosen & set(present))


def list_classes(classes: Iterable[LabelClass]) -> str:
    ordered = [str(found) for found in sorted(set(classes), key=lambda c: (len(c.value), c))]
    return ", ".join(ordered[:30]) + (f" and {len(ordered) - 30} more" if ordered[30:] else "")


def _named(classes: Iterable[LabelClass], name: str) -> set[LabelClass]:
    return {found for found in classes if found.name and found.key == name.strip().casefold()}
