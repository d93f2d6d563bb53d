"""Cards and a quick stand-in for the model, so that each file in OUT can be worked out by hand."""

import csv
import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image

import csda
from csda.batch.job import Job
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.model.folder import BUNDLED, read_config

SHAPE = (24, 32)
MODELS = {"thin": 1, "thick": 3}
"""The width of the bar that each marks."""


class Crew:
    """Photo number n is one grey, 8 n, and was taken at latitude n. Its blade is a bar at x = n.

    The models doubt every photo from number 25 on, and find no blade in number 30.
    """

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"

    def photo(self, name, number, clock=True):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        exif = Image.Exif()
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (number, 0, 0), 3: "E", 4: (8, 0, 0)}
        if clock:
            exif[ExifTags.IFD.Exif] = {0x9003: f"2026:05:01 10:00:{number:02}"}
        path.unlink(missing_ok=True)
        Image.new("RGB", SHAPE[::-1], (8 * number,) * 3).save(path, exif=exif)
        return path

    def card(self, slot, photos, clock=True):
        self.eject(slot)
        for name, number in photos.items():
            self.photo(f"{slot}/{name}", number, clock)

    def eject(self, slot):
        shutil.rmtree(self.folder / slot, ignore_errors=True)

    def labels(self, masks, clock=True):
        """Labelled data, from a mask for each photo's number."""
        self.card("labels/images", {f"{number}.jpg": number for number in masks}, clock)
        self.eject("labels/masks")
        (self.folder / "labels/masks").mkdir()
        for number, mask in masks.items():
            Image.fromarray(mask).save(self.folder / f"labels/masks/{number}.png")
        return self.folder / "labels"

    def run(self, *slots, model="thin", **options):
        photos = [self.folder / slot for slot in slots]
        return csda.segment(photos, self.out, model=self.folder / model, **options)

    def rows(self, inside="."):
        with (self.out / inside / "results.csv").open(encoding="utf-8", newline="") as file:
            return {row["photo"]: row for row in csv.DictReader(file)}

    def column(self, name):
        return {photo: row[name] for photo, row in self.rows().items()}

    def read(self, name):
        return np.asarray(Image.open(self.out / name).convert("L"))

    def shows(self, name, mask):
        return np.array_equal(self.read(name), mask * 255)

    def edit(self, name, mask):
        Image.fromarray(mask).save(self.out / name)

    def files(self):
        """The content of each file that a user sees."""
        paths = (path for path in self.out.rglob("*") if ".csda" not in path.parts)
        return {p.relative_to(self.out).as_posix(): p.read_bytes() for p in paths if p.is_file()}

    @staticmethod
    def bar(number, model="thin"):
        mask = np.zeros(SHAPE, bool)
        mask[:, number : number + MODELS[model]] = number != 30
        return mask

    @staticmethod
    def band(y):
        """A mask that no model gives."""
        mask = np.zeros(SHAPE, bool)
        mask[y : y + 2] = True
        return mask


class BarSegmenter:
    config = read_config(BUNDLED)

    def __init__(self, model):
        self.model = model

    def segment(self, photo):
        number = round(photo.pixels().mean() / 8)
        mask = Crew.bar(number, self.model)
        logits = np.where(mask, 3, -3).astype(np.float32)
        return Result(photo, Runs.from_mask(mask), logits, None, 0.1 if number >= 25 else 1.0)


@pytest.fixture
def make_crew(monkeypatch):
    monkeypatch.setattr(Job, "segmenter", property(lambda job: BarSegmenter(job.model.name)))
    monkeypatch.setattr(Job, "model_fingerprint", lambda job: job.model.name.encode().hex())
    return Crew


@pytest.fixture
def crew(make_crew, tmp_path):
    return make_crew(tmp_path)
