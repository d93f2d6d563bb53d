"""Settle, once for a whole data set, what the values in its masks mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from csda.errors import DataError
from csda.labels.classes import VOID_NAMES, LabelClass, choose_foreground, list_classes
from csda.labels.masks import MAX_INDEX, WHITE, MaskContent, code_to_text, read_mask, survey_mask


@dataclass(frozen=True)
class MaskEncoding:
    blade: frozenset[int]
    void: frozenset[int]
    by_alpha: bool
    description: str

    def read(self, path: Path) -> np.ndarray:
        return read_mask(path, self.blade, self.void, by_alpha=self.by_alpha)


def settle_encoding(
    masks: Mapping[Path, MaskContent], names: Mapping[int, str], foreground: str | None
) -> MaskEncoding:
    """Find the codes for blade and void. `names` are the class names that the data gives codes."""
    by_alpha = any(mask.storage.endswith("alpha") and mask.codes for mask in masks.values())
    if by_alpha:
        masks = {
            path: survey_mask(path, by_alpha=True) if "opaque" in mask.storage else mask
            for path, mask in masks.items()
        }
    codes = {code for mask in masks.values() for code in mask.codes}
    classes = {code: LabelClass(code_to_text(code), names.get(code, "")) for code in codes}
    void = {code for code in codes if classes[code].key in VOID_NAMES}
    if WHITE in codes and WHITE not in names and len(codes) > 1:
        _refuse_mixed(masks)
        if max(codes - {WHITE}) <= MAX_INDEX and foreground != str(WHITE):
            void.add(WHITE)
    present = [classes[code] for code in codes - void]
    declared = [LabelClass(code_to_text(code), name) for code, name in names.items()]
    chosen = choose_foreground(present, declared, foreground)
    storages = sorted({mask.storage.replace("opaque ", "") for mask in masks.values()})
    description = f"{' and '.join(storages)} masks, blade is {list_classes(chosen)}"
    if others := set(present) - chosen:
        description += f"; background also {list_classes(others)}"
    if void:
        description += f"; left out {list_classes(classes[code] for code in void)}"
    blade = frozenset(code for code in codes if classes[code] in chosen)
    return MaskEncoding(blade, frozenset(void), by_alpha, description)


def _refuse_mixed(masks: Mapping[Path, MaskContent]) -> None:
    """Where 255 mostly stands alone it is the blade, and the other masks use another value."""
    alone = [path for path, mask in masks.items() if mask.codes == {WHITE}]
    others = [path for path, mask in masks.items() if mask.codes - {WHITE}]
    if len(alone) > sum(WHITE in masks[path].codes for path in others):
        codes = {0}.union(*(masks[path].codes for path in others))
        values = list_classes(LabelClass(code_to_text(code)) for code in codes)
        raise DataError(
            f"The masks mix encodings: {len(alone)} hold 0, 255 (such as {alone[0]}) and "
            f"{len(others)} hold {values} (such as {others[0]}). Save them all the same way."
        )
