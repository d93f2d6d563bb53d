"""Pair photos with label files that are named after them."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from csda.datasets.layouts.listing import Listing, fold


def pair_by_name(
    photos: Mapping[str, Path], labels: Mapping[str, Path], listing: Listing
) -> dict[Path, Path | None]:
    """Each photo's label file, or None. Labels that fit no photo, or two, become problems.

    Args:
        photos: By their path below their folder.
        labels: The same. `a.png`, `a.jpg.png` and `a_mask.png` all fit `a.jpg`.
    """
    index: dict[str, list[Path]] = defaultdict(list)
    for name, photo in photos.items():
        for key in {name, _stem(name)}:
            index[key].append(photo)
            index[f"folded:{fold(key)}"].append(photo)
    pairs: dict[Path, Path | None] = dict.fromkeys(photos.values())
    unclear: set[Path] = set()
    # Longest first, so that `a.jpg.png` takes its photo before `a.png` chooses.
    for name, label in sorted(labels.items(), key=lambda item: (-len(item[0]), item[0])):
        stem = fold(_stem(name))
        keys = (_stem(name), f"folded:{stem}", f"folded:{stem.removesuffix('_mask')}")
        fitting = next((index[key] for key in keys if key in index), [])
        free = [photo for photo in fitting if pairs[photo] is None]
        if len(free) == 1:
            pairs[free[0]] = label
        elif free:
            unclear.update(free)
            listing.problems.append(
                f"{label} fits both {free[0]} and {free[1].name}. "
                f"Name each label after its photo in full, as {free[0].name}{label.suffix}."
            )
        elif fitting:
            listing.problems.append(
                f"{fitting[0]} has two labels: {pairs[fitting[0]]} and {label}."
            )
        else:
            listing.problems.append(f"{label} has no photo of the same name.")
    return {photo: label for photo, label in pairs.items() if label or photo not in unclear}


def below_folder(name: str, folders: frozenset[str]) -> tuple[str, str] | None:
    """A path's parts before and after the first of these folders. None if it is in none."""
    parts = name.split("/")
    for depth, part in enumerate(parts[:-1]):
        if part.lower() in folders:
            return "/".join(parts[:depth]), "/".join(parts[depth + 1 :])
    return None


def by_inner_name(root: Path, names: list[str], folders: frozenset[str]) -> dict[str, Path]:
    """The files inside any of these folders, by their path with that folder left out."""
    inside = ((below_folder(name, folders), name) for name in names)
    return {"/".join(parts): root / name for parts, name in inside if parts}


def _stem(name: str) -> str:
    return name.rpartition(".")[0]
