"""What each class of a data set stands for, once that is settled."""

from dataclasses import dataclass

from csda.labels.classes import LabelClass, list_classes


@dataclass(frozen=True)
class Roles:
    """Classes that are neither blade, damage nor void are background.

    Attributes:
        present: The classes that some label uses.
        damage: The classes that count as blade because they lie within blades.
    """

    present: frozenset[LabelClass]
    blade: frozenset[LabelClass]
    damage: frozenset[LabelClass] = frozenset()
    void: frozenset[LabelClass] = frozenset()

    @property
    def background(self) -> set[LabelClass]:
        """The objects that are labelled, and are no blade."""
        return {found for found in self.present - self.blade - self.damage if found.is_object}

    def describe(self) -> str:
        parts = [f"blade is {list_classes(self.blade) or 'in none'}"]
        if self.damage:
            parts.append(f"blade also {list_classes(self.damage)}, for lying within blades")
        if self.background:
            parts.append(f"background also {list_classes(self.background)}")
        if self.void:
            parts.append(f"left out {list_classes(self.void)}")
        return "; ".join(parts)
