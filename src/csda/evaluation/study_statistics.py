"""Spread over seeds, and differences by seed and by site.

There are no p-values: photos of one site are not independent, and sites and seeds are few.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal, NamedTuple

from csda.evaluation.study import Run
from csda.evaluation.study_scores import RunScores


class Spread(NamedTuple):
    """The mean, and the sample standard deviation where there are several values."""

    mean: float
    deviation: float | None


def spread_of(values: Sequence[float | None]) -> Spread | None:
    known = [value for value in values if value is not None]
    return Spread(fmean(known), stdev(known) if len(known) > 1 else None) if known else None


@dataclass(frozen=True)
class StudyRow:
    """Runs that differ only in seed.

    Attributes:
        scored: The runs that are `ok`, by seed. Another tool's masks have the seed None.
    """

    runs: list[Run]
    scored: dict[int | None, RunScores]

    @property
    def name(self) -> str:
        return self.runs[0].row

    @property
    def is_whole(self) -> bool:
        """If not, its mean is that of the survivors, and supports no verdict."""
        return len(self.scored) == len(self.runs)

    @property
    def sites(self) -> list[str]:
        return sorted({site for run in self.scored.values() for site in run.sites})

    @property
    def has_curves(self) -> bool:
        return any(run.history for run in self.scored.values())

    def on(self, other_data: str) -> StudyRow:
        """The same runs, with their scores on a DATA of `--also`."""
        scored = {
            seed: run.model_copy(update=dict(run.also[other_data]))
            for seed, run in self.scored.items()
            if other_data in run.also
        }
        return StudyRow(self.runs, scored)

    def values(self, score: str, site: str | None = None) -> list[float]:
        """Each seed's mean over photos."""
        return [(run.sites[site] if site else run.mean)[score] for run in self.scored.values()]


def group_rows(runs: Sequence[Run], scores: Mapping[str, RunScores]) -> list[StudyRow]:
    rows: dict[str, StudyRow] = {}
    for run in runs:
        row = rows.setdefault(run.row, StudyRow([], {}))
        row.runs.append(run)
        if run.name in scores and scores[run.name].status == "ok":
            row.scored[run.seed] = scores[run.name]
    return list(rows.values())


def group_series(rows: Sequence[StudyRow]) -> dict[str, list[StudyRow]]:
    """Rows that differ only in d, in its order."""
    series = defaultdict(list)
    for row in rows:
        series[row.runs[0].series].append(row)
    return {name: sorted(group, key=lambda row: row.name) for name, group in series.items()}


def main_rows(rows: Sequence[StudyRow]) -> list[StudyRow]:
    """Of each series, the first row with the most seeds. No score has a say in the choice."""
    series = group_series(rows).values()
    return [min(group, key=lambda row: (-len(row.runs), rows.index(row))) for group in series]


@dataclass(frozen=True)
class Difference:
    """One row's score minus another's."""

    mean: float
    by_seed: dict[int, float]
    by_site: dict[str, float]
    verdict: Literal["beats", "loses", "ties", "undecided"]


def difference(first: StudyRow, second: StudyRow, score: str, margin: float) -> Difference:
    """Both rows must have a scored run.

    `first` beats `second` if it leads by the margin, and leads on every seed and at every site.
    They tie if the mean and every seed lie within the margin. A verdict needs two shared seeds.
    """

    def gap(site: str | None = None) -> float:
        return fmean(first.values(score, site)) - fmean(second.values(score, site))

    by_seed = {}
    for seed in sorted(seed for seed in first.scored | second.scored if seed is not None):
        ours, theirs = (row.scored.get(seed, row.scored.get(None)) for row in (first, second))
        if ours and theirs:
            by_seed[seed] = ours.mean[score] - theirs.mean[score]
    mean, by_site = gap(), {site: gap(site) for site in first.sites}
    parts = [*by_seed.values(), *by_site.values()]
    if len(by_seed) > 1 and first.is_whole and second.is_whole:
        if mean >= margin and min(parts) > 0:
            return Difference(mean, by_seed, by_site, "beats")
        if mean <= -margin and max(parts) < 0:
            return Difference(mean, by_seed, by_site, "loses")
        if max(map(abs, [mean, *by_seed.values()])) < margin:
            return Difference(mean, by_seed, by_site, "ties")
    return Difference(mean, by_seed, by_site, "undecided")


class Stability(NamedTuple):
    """`span` is the highest mean minus the lowest."""

    span: float
    verdict: Literal["stable", "not stable", "undecided"]


def stability(rows: Sequence[StudyRow], score: str, margin: float, *, by_site: bool) -> Stability:
    """Over the rows, and with `by_site` over their sites too."""
    places = [(row, site) for row in rows for site in (row.sites if by_site else [None])]
    means = [fmean(row.values(score, site)) for row, site in places if row.scored]
    span = max(means, default=0) - min(means, default=0)
    if len(means) < 2 or not all(row.is_whole for row in rows):
        return Stability(span, "undecided")
    return Stability(span, "stable" if span <= margin else "not stable")
