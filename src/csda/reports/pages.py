"""Render a page. Templates escape everything, so that users' text stays text."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from csda.errors import counted

_NUMBER = re.compile(r"[0-9]+")


def render(template: str, package: str = "csda.reports", **values: object) -> str:
    """A template of `package`, which may use those of the reports too."""
    return _environment(package).get_template(template).render(values)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """As a person counts: T1, T2, T10."""
    return sorted(names, key=_natural)


@lru_cache(1 << 17)  # The review app renews the report on every change.
def _natural(name: str) -> str:
    padded = _NUMBER.sub(lambda number: number[0].zfill(20), name.casefold())
    return f"{padded.replace('/', chr(1))}\0{name}"


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("csda.reports")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(natural=in_natural_order, counted=counted)
    return environment
