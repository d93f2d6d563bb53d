"""Random days of a crew, against a simple model of the rules for an output folder."""

import errno
import shutil
import tempfile
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from csda.batch.folder import OutputFolder
from csda.batch.job import Job
from csda.batch.record import Record
from csda.errors import OutputError
from csda.reports.rows import record_report

# Each photo's number by its name. Numbers from 14 on have no capture time.
CARDS = [{"a": 4, "b": 6}, {"a": 8, "c": 10}, {"d": 12}, {"a": 14, "b": 16}, {"b": 18, "e": 20}]
SLOTS = st.sampled_from(["left", "right"])
BANDS = st.sampled_from([0, 8, 16])
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "model": st.just("thick"),
        "save": st.just("cutout"),
        "prune": st.just(True),
        "drop_corrections": st.just(True),
        "labels": st.tuples(st.sampled_from([4, 6, 8, 14, 18]), BANDS),
    },
)
MISHAPS = {
    "kill": SystemExit(),
    "Ctrl-C": KeyboardInterrupt(),
    "full disk": OSError(errno.ENOSPC, "No space left on device"),
}


def has_clock(number):
    return number < 14


@dataclass(frozen=True)
class Known:
    """What the folder should know of a photo. `band` is its correction, and `edit` a new one."""

    number: int
    slot: str
    model: str = ""
    has_cutout: bool = False
    band: int | None = None
    edit: int | None = None
    label: int | None = None

    @property
    def correction(self):
        return self.band if self.edit is None else self.edit

    def corrected(self, labels, drop):
        label = labels.get(self.number)
        if drop:
            return replace(self, band=label, edit=None, label=label)
        if self.edit is not None:
            seen = self.label if label is None else label
            return replace(self, band=self.edit, edit=None, label=seen)
        return self if label in (None, self.label) else replace(self, band=label, label=label)


class Day(RuleBasedStateMachine):
    def __init__(self, make_crew):
        super().__init__()
        self.crew = make_crew(Path(tempfile.mkdtemp()))
        self.slots = {}
        self.known = {}
        self.earlier = []
        self.remembered = {}
        self.is_settled = True
        self.spoilt = set()

    def teardown(self):
        shutil.rmtree(self.crew.folder)

    def mask(self, known):
        if known.correction is None:
            return self.crew.bar(known.number, known.model)
        return self.crew.band(known.correction)

    @initialize(card=st.sampled_from(CARDS), options=OPTIONS)
    def start(self, card, options):
        self.next_card("left", card, options)

    @rule(slot=SLOTS, card=st.sampled_from(CARDS))
    def insert(self, slot, card):
        self.eject(slot)
        self.slots[slot] = card
        for name, number in card.items():
            self.crew.photo(f"{slot}/{name}.jpg", number, has_clock(number))

    @rule(slot=SLOTS)
    def eject(self, slot):
        self.slots.pop(slot, None)
        self.crew.eject(slot)

    @rule(slot=SLOTS, card=st.sampled_from(CARDS), options=OPTIONS)
    def next_card(self, slot, card, options):
        self.insert(slot, card)
        self.segment(slot, options)

    @rule(slot=SLOTS, options=OPTIONS)
    def segment(self, slot, options):
        if slot in self.slots:
            self.attempt(slot, options, nullcontext())

    @rule(
        slot=SLOTS,
        card=st.sampled_from(CARDS),
        options=OPTIONS,
        mishap=st.sampled_from([*MISHAPS, "drop-out"]),
        moment=st.integers(0, 14),
    )
    def meet_a_mishap(self, slot, card, options, mishap, moment):
        self.insert(slot, card)
        trouble = self.dropping_out(slot) if mishap == "drop-out" else failing(mishap, moment)
        self.attempt(slot, options, trouble)

    @precondition(lambda self: self.known and self.is_settled)
    @rule(choice=st.randoms(), band=BANDS)
    def edit_a_mask(self, choice, band):
        name = choice.choice(sorted(self.known))
        self.crew.edit(f"masks/{name}.png", self.crew.band(band))
        self.spoilt.discard(name)
        edit = None if band == self.known[name].band else band
        self.known[name] = replace(self.known[name], edit=edit)

    @precondition(lambda self: self.known)
    @rule(choice=st.randoms(), band=st.none() | BANDS)
    def correct(self, choice, band):
        name = choice.choice(sorted(self.known))
        with OutputFolder(self.crew.out, record_report) as folder:
            folder.correct(f"{name}.jpg", None if band is None else self.crew.band(band))
        self.known[name] = replace(self.known[name], band=band, edit=None)
        self.spoilt.discard(name)
        self.is_settled = True

    @precondition(lambda self: self.known and self.is_settled)
    @rule(choice=st.randoms(), length=st.sampled_from([0, 40]))
    def cut_the_power(self, choice, length):
        name = choice.choice(sorted(self.known))
        path = self.crew.out / f"masks/{name}.png"
        with OutputFolder(self.crew.out, record_report) as folder:
            if folder.examine(folder.rows[f"{name}.jpg"], f"masks/{name}.png")[0] == "intact":
                path.write_bytes(path.read_bytes()[:length])
                self.spoilt.add(name)

    def expect(self, slot, labels, model="thin", save="", prune=False, drop_corrections=False):
        """The photos after the run, and those that it sends to earlier/. None if it is refused."""
        card, after, leaving = self.slots[slot], {}, {}
        for name, old in self.known.items():
            is_gone = name not in self.slots.get(old.slot, {})
            if card.get(name, old.number) != old.number:
                if old.slot == slot:
                    if has_clock(old.number) and has_clock(card[name]) and not prune:
                        return None
                elif not (prune and is_gone):
                    return None
                leaving[name] = old
            elif name not in card and prune and is_gone:
                leaving[name] = old
            else:
                after[name] = old.corrected(labels, drop_corrections and name in card)
        for name, number in card.items():
            new = Known(number, slot, band=self.remembered.get(number))
            known = after.get(name) or new.corrected(labels, drop_corrections)
            after[name] = replace(known, slot=slot, model=model, has_cutout=bool(save))
        return after, leaving

    def attempt(self, slot, options, trouble):
        options = dict(options)
        labels = dict([options.pop("labels")]) if "labels" in options else {}
        expected = self.expect(slot, labels, **options)
        for number, band in labels.items():
            masks = {number: self.crew.band(band)}
            options["corrections"] = self.crew.labels(masks, has_clock(number))
        if expected is None:
            before = self.crew.files()
            with pytest.raises(OutputError, match="another card"):
                self.crew.run(slot, **options)
            assert self.crew.files() == before or not self.is_settled
            return
        (after, leaving), summary = expected, None
        with suppress(*map(type, MISHAPS.values())), trouble:
            summary = self.crew.run(slot, **options)
        self.is_settled = summary is not None
        if summary is None or summary.failed:
            after = self.after_a_mishap(after, leaving)
        for name, old in leaving.items():
            if name not in after or after[name].number != old.number:
                self.earlier.append(old)
                self.remembered[old.number] = old.correction
        if summary and not summary.failed:
            self.spoilt.clear()
        self.known = after

    def after_a_mishap(self, after, leaving):
        """Each photo is as it was, or as the run would have left it. The record says which."""
        found = {}
        with OutputFolder(self.crew.out, record_report) as folder:
            for photo, row in folder.rows.items():
                if row.has_mask:
                    name, mask = photo[0], folder.mask(photo).to_mask()
                    state = row.capture.latitude, Path(row.source).parent.name, row.model
                    found[name] = next(
                        known
                        for known in filter(None, (self.known.get(name), after.get(name)))
                        if state[:2] == (known.number, known.slot)
                        and state[2].startswith(known.model)
                        and known.has_cutout == ("cutout" in row.recipe.save)
                        and (known.band is None, known.label is None)
                        == (row.correction is None, row.imported is None)
                        and known.edit == self.band_of(folder.edit_of(row))
                        and np.array_equal(mask, self.mask(known))
                    )
        assert self.known.keys() - leaving.keys() <= found.keys()
        return found

    @staticmethod
    def band_of(runs):
        return runs and int(runs.to_mask().any(axis=1).argmax())

    @contextmanager
    def dropping_out(self, slot):
        def eject_first(job, task, work=Job.__call__):
            if task.photo != "a.jpg":
                (self.crew.folder / slot / task.photo).unlink()
            return work(job, task)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Job, "__call__", eject_first)
            yield
        self.eject(slot)

    def table(self, inside="."):
        rows = self.crew.rows(inside).items()
        return {photo[0]: row for photo, row in rows if row["status"] != "failed"}

    def number_in(self, cutout):
        """From the grey of what it keeps."""
        pixels = self.crew.read(cutout)
        return 2 * round(np.median(pixels[pixels > 16]) / 16)

    @invariant()
    def no_file_or_row_belongs_to_another_photo(self):
        for name, row in self.table().items():
            number = float(row["latitude"])
            if (self.crew.out / f"cutout/{name}.jpg").exists():
                assert self.number_in(f"cutout/{name}.jpg") == number
            if name not in self.spoilt and (self.crew.out / row["mask"]).exists():
                mask = self.crew.read(row["mask"])
                assert mask.all(axis=1).any() or mask.any(axis=0).argmax() == number

    @precondition(lambda self: self.is_settled)
    @invariant()
    def each_photo_has_its_row_and_its_mask(self):
        table = self.table()
        assert {name: float(row["latitude"]) for name, row in table.items()} == {
            name: known.number for name, known in self.known.items()
        }
        assert {path.stem for path in self.crew.out.glob("masks/*")} == table.keys()
        for name, known in self.known.items():
            assert name in self.spoilt or self.crew.shows(f"masks/{name}.png", self.mask(known))
            maker = known.model if known.band is None else "correction"
            assert table[name]["model"].startswith(maker)

    @precondition(lambda self: self.is_settled)
    @invariant()
    def nothing_finished_is_lost(self):
        paths = (path.relative_to(self.crew.out) for path in self.crew.out.rglob("cutout/*"))
        cutouts = set(map(self.number_in, paths))
        for known in (*self.known.values(), *self.earlier):
            assert known.number in cutouts or not known.has_cutout
        set_aside = [
            (float(row["latitude"]), self.crew.read(path.parent / row["mask"]))
            for path in self.crew.out.glob("earlier/*/results.csv")
            for row in self.table(path.parent).values()
        ]
        for old in self.earlier:
            mask = self.mask(old) * 255
            assert any(n == old.number and np.array_equal(m, mask) for n, m in set_aside)


@contextmanager
def failing(mishap, moment):
    """Ctrl-C strikes one write. A full disk stops all from then on, and a kill the renames too."""
    writes = count()

    def guarded(operation):
        def attempt(*arguments, **options):
            number = next(writes)
            if number == moment or (number > moment and mishap != "Ctrl-C"):
                raise MISHAPS[mishap]
            return operation(*arguments, **options)

        return attempt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Record, "set_moves", guarded(Record.set_moves))
        patch.setattr(Path, "write_bytes", guarded(Path.write_bytes))
        if mishap != "full disk":
            patch.setattr(Path, "replace", guarded(Path.replace))
        yield


def test_nothing_finished_is_lost_and_nothing_belongs_to_another_photo(make_crew, monkeypatch):
    # One photo at a time, so that a moment is the same write on every run.
    monkeypatch.setattr("csda.commands.segment.map_in_threads", map)
    monkeypatch.setattr("csda.batch.run.map_in_threads", map)
    monkeypatch.setattr("csda.batch.folder._COMMIT_SECONDS", 0)
    steps = settings(max_examples=25, stateful_step_count=20)
    run_state_machine_as_test(lambda: Day(make_crew), settings=steps)
