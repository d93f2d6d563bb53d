"""The fewest of a chain's points whose line stays near all of them (Imai and Iri's method)."""

import numpy as np

_FIRST_LOOK = 64


def fewest_points(points: np.ndarray, slack: float, may_stay: np.ndarray) -> list[int]:
    """A breadth-first search from the first point to the last, along shortcuts.

    Args:
        points: The chain, as complex numbers.
        may_stay: Rising indices of the points to choose from, the first and the last among them.
            The line between each and the next must itself be near enough.
    """
    before, reached = {0: 0}, [0]
    last = len(may_stay) - 1
    while last not in before:
        starts, reached = reached, []
        for start in sorted(starts, reverse=True):
            is_near = _shortcuts(points[may_stay[start] :], slack)
            steps = may_stay[start + 1 :] - may_stay[start]
            ends = start + 1 + np.flatnonzero(is_near[steps[steps < len(is_near)]])
            new = {start + 1, *ends.tolist()} - before.keys()
            before |= dict.fromkeys(new, start)
            reached += new
            if last in new:
                break
    path = [last]
    while path[-1]:
        path.append(before[path[-1]])
    return [int(may_stay[index]) for index in reversed(path)]


def _shortcuts(points: np.ndarray, slack: float) -> np.ndarray:
    """Whether the line from the first point to each passes near all between. Later ones do not.

    Each point allows a wedge of directions, and the search ends where the wedges share none.
    """
    count = _FIRST_LOOK
    while True:
        offsets = points[:count] - points[0]
        distances = np.abs(offsets)
        is_far = distances > slack
        angles = np.angle(offsets * offsets[is_far.argmax()].conjugate())
        spread = np.where(is_far, np.arcsin(slack / np.maximum(distances, slack)), np.inf)
        low, high = np.maximum.accumulate(angles - spread), np.minimum.accumulate(angles + spread)
        if low[-1] > high[-1] or count >= len(points):
            # A line that ends short of an earlier point may pass far from it.
            reaches = distances >= np.maximum.accumulate(distances)
            return np.asarray((low <= angles) & (angles <= high) & reaches)
        count *= 4
