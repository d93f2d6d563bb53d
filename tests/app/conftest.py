"""An output folder whose masks are known, and the real command that serves it."""

import csv
import http.client
import json
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from PIL import Image

import csda
from csda.batch.folder import OutputFolder
from csda.batch.reader import FolderReader
from csda.batch.update import update_photo
from csda.inference.runs import Runs
from csda.labels.masks import read_prediction
from csda.reports.rows import record_report
from tests.platforms import file_name

# By photo: its size, the model's confidence, and whether the model found the blade.
CARD = {
    "T2/missed.jpg": ((600, 400), 0.1, False),
    file_name("T10/<img src=x onerror=alert(1)>.jpg"): ((600, 400), 0.2, True),
    "T2/large.jpg": ((3000, 2000), 0.9, True),
    "T1/sure.jpg": ((600, 400), 0.95, True),
}


def blade(size):
    mask = np.zeros(size[::-1], np.uint8)
    corners = np.array([(0.38, 0), (0.62, 0), (0.58, 1), (0.44, 1)]) * size
    return cv2.fillPoly(mask, [corners.astype(np.int32)], 1).view(bool)


@pytest.fixture(scope="session")
def segmented(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    for seed, (name, (size, _, _)) in enumerate(CARD.items()):
        grass = np.random.default_rng(seed).normal((70, 110, 50), 14, (100, 150, 3))
        pixels = cv2.resize(grass.clip(0, 255).astype(np.uint8), size)
        pixels[blade(size)] = 205
        pixels[:40, :40:2], pixels[:40, 1:40:2] = 0, 255  # Grey at any smaller size.
        (folder / "card" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / "card" / name, quality=95)
    csda.segment(folder / "card", folder / "out", save="cutout,coco", quality=True)
    with OutputFolder(folder / "out", record_report) as out, out.writing():
        for name, (size, confidence, is_found) in CARD.items():
            row = replace(out.rows[name], confidence=confidence, is_doubtful=confidence < 0.5)
            task = replace(out.task_for(row), mask=Runs.from_mask(blade(size) & is_found))
            outcome = update_photo(out.path, task)
            columns = outcome.row.columns | {"quality": "blurred" if "img" in name else "ok"}
            outcome = replace(outcome, row=replace(outcome.row, columns=columns))
            out.commit([outcome], publish=True)
    return folder


class App:
    """`csda review` on a copy of that folder."""

    def __init__(self, segmented, folder):
        self.folder = shutil.copytree(segmented, folder / "copy")
        self.out = self.folder / "out"
        with OutputFolder(self.out, record_report) as out, out.writing():
            pass  # From now on it knows only the copy's photos.
        self.start()

    def start(self):
        command = [sys.executable, "-m", "csda", "review", "out", "--no-browser"]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        self.parts = urlsplit(self.address)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def ask(self, path, body=None, *, method=None, headers=(), prefix=None):
        """The status and the content. The path is sent as it is."""
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        with closing(http.client.HTTPConnection(self.parts.netloc, timeout=30)) as connection:
            target = (self.parts.path if prefix is None else prefix) + path
            connection.request(
                method or ("POST" if content else "GET"), target, content, dict(headers)
            )
            self.response = connection.getresponse()
            return self.response.status, self.response.read()

    def edit(self, photo, **edit):
        """The answer's last line."""
        _, lines = self.ask(self.path(photo), {"version": ""} | edit)
        return json.loads(lines.splitlines()[-1])

    def path(self, photo):
        with FolderReader(self.out) as folder:
            return f"photos/{folder.rows[photo].key}"

    def row(self, photo):
        rows = csv.DictReader((self.out / "results.csv").read_text("utf-8").splitlines())
        return next(row for row in rows if row["photo"] == photo)

    def mask(self, photo):
        return read_prediction(self.out / self.row(photo)["mask"])

    @staticmethod
    def truth(photo):
        return blade(CARD[photo][0])


@pytest.fixture
def app(segmented, tmp_path):
    app = App(segmented, tmp_path)
    yield app
    app.kill()


@pytest.fixture(scope="module")
def shared_app(segmented, tmp_path_factory):
    """For tests that change nothing."""
    app = App(segmented, tmp_path_factory.mktemp("shared"))
    yield app
    app.kill()
