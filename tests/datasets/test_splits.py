from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from csda.datasets.example import Dataset, Example
from csda.datasets.leaks import without_leaks
from csda.datasets.splits import assign_splits
from csda.errors import DataError
from csda.files import fingerprint


def site(name, count, split=None):
    return [Example(Path(name, str(n)), f"{name}/{n}", name, split, None) for n in range(count)]


def sign(examples, copies=()):
    """Unrelated signatures, but for the named pairs."""
    twins = dict(copies)
    seeds = {e.photo: int(fingerprint(twins.get(e.name, e.name).encode()), 16) for e in examples}
    return {photo: np.random.default_rng(seed).bytes(72).hex() for photo, seed in seeds.items()}


def assign(examples, adapting=False, copies=()):
    datasets = [Dataset(tuple(examples), Path())]
    return assign_splits(datasets, adapting=adapting, signatures=sign(examples, copies))


@given(st.lists(st.integers(1, 30), min_size=2, max_size=8), st.booleans())
def test_whole_sites_are_held_out_whatever_the_order(counts, adapting):
    assume(len(counts) > 2 or not adapting)
    examples = [e for number, count in enumerate(counts) for e in site(f"s{number}", count)]
    assigned = assign(examples, adapting)
    expected = {"train", "val", "test"} if not adapting and len(counts) > 2 else {"train", "val"}
    assert {example.split for example in assigned} == expected
    assert len({(example.site, example.split) for example in assigned}) == len(counts)
    assert assign(examples[::-1], adapting) == assigned[::-1]


def test_adapting_to_two_sites_learns_from_both():
    assigned = assign(site("a", 20) + site("b", 4), adapting=True, copies=[("b/3", "b/0")])
    assert [e.name for e in assigned if e.split == "val"] == ["a/17", "a/18", "a/19", "b/2"]


def test_many_small_sites_give_fifteen_percent_each_and_are_named(caplog):
    caplog.set_level("INFO")
    assigned = assign([e for number in range(20) for e in site(f"s{number}", 5)])
    assert Counter(e.split for e in assigned) == {"train": 70, "val": 15, "test": 15}
    assert all(e.site in caplog.text for e in assigned if e.split != "train")


def test_nothing_is_held_out_once_any_data_names_val():
    assigned = assign(site("a", 3, "train") + site("b", 1, "val") + site("c", 2) + site("d", 2))
    assert {e.site: e.split for e in assigned} == {
        "a": "train",
        "b": "val",
        "c": "train",
        "d": "train",
    }


def test_a_photo_without_a_split_follows_its_held_out_site():
    extra = Example(Path("extra"), "extra", "b", None, None)
    assert assign([*site("a", 3, "train"), *site("b", 1, "val"), extra])[-1].split == "val"


def test_sites_that_share_a_copy_stay_together():
    assigned = assign(site("a", 20) + site("b", 4) + site("c", 9), copies=[("b/0", "a/0")])
    assert {e.site: e.split for e in assigned} == {"a": "train", "b": "train", "c": "val"}


def test_one_site_holds_out_neighbours_without_parting_copies(caplog):
    assigned = assign(site("a", 20), copies=[("a/19", "a/0")])
    assert [e.name for e in assigned if e.split == "val"] == ["a/14", "a/15", "a/16"]
    assert "optimistic" in caplog.text


@pytest.mark.parametrize("copies", [[], [("a/1", "a/0")]])
def test_two_photos_are_enough_and_one_is_not(copies):
    assert [e.split for e in assign(site("a", 2), copies=copies)] == ["train", "val"]
    with pytest.raises(DataError, match="one to validate on"):
        assign(site("a", 1))


def test_training_copies_of_held_out_photos_are_named_and_left_out(caplog):
    examples = site("a", 3, "train") + site("b", 2, "val") + site("c", 2, "test")
    kept = without_leaks(examples, sign(examples, [("a/0", "b/0"), ("a/2", "c/1")]))
    assert [e.name for e in kept] == ["a/1", "b/0", "b/1", "c/0", "c/1"]
    assert "a/2 (train) is a near copy of c/1 (test)" in caplog.text


def test_a_split_of_nothing_but_copies_is_kept_with_a_warning(caplog):
    examples = site("a", 1, "train") + site("b", 1, "val")
    assert without_leaks(examples, sign(examples, [("a/0", "b/0")])) == examples
    assert "Every train photo is a copy" in caplog.text
