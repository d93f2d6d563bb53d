"""Train the bundled model. The same command continues a stopped run.

python recipes/bundled.py CLOSEUPS WTA WORK

The model is then in WORK/model. Its five files go to src/csda/model/bundled/.
"""

import argparse
import csv
import logging
from pathlib import Path

import cv2
import numpy as np

import csda
from csda.files import write_csv
from csda.model.settings import read_yaml

BLADE, VOID = 1, 255


def void_loose_rim(label: np.ndarray, loose_by: int) -> np.ndarray:
    """Taught as blade, that rim fattens every mask. A blade that is all rim keeps its label."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * loose_by + 1,) * 2)
    core = cv2.erode((label == BLADE).view(np.uint8), disc)
    return np.where(cv2.dilate(core, disc) > core, VOID, label).astype(np.uint8)


def mend_wta(wta: Path, folder: Path, loose_by: dict[str, str]) -> Path:
    rows = list(csv.DictReader((wta / "manifest.csv").read_text().splitlines()))
    for row in rows:
        label = cv2.imread(wta / row["mask"], cv2.IMREAD_GRAYSCALE)
        (folder / row["mask"]).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(folder / row["mask"], void_loose_rim(label, int(loose_by.get(row["site"], 0))))
        row["image"] = str((wta / row["image"]).resolve())
    write_csv(folder / "manifest.csv", list(rows[0]), rows)
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("closeups", "wta", "work"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("csda").setLevel(logging.INFO)
    start = None
    for name, settings in read_yaml(Path(__file__).with_suffix(".yaml")).items():
        wta = mend_wta(args.wta, args.work / f"wta-{name}", settings.pop("loose_by"))
        summary = csda.train(
            [args.closeups, wta], args.work / name, start=start, foreground=str(BLADE), **settings
        )
        print(summary)
        start = summary.model
