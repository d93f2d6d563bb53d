"""Train the bundled model. The same command continues a stopped run.

python recipes/bundled.py DATA WORK

DATA holds `closeups`, `closeups-more`, `rotors`, `wta` and `backdrops`. Each round leaves its
network in WORK/bundled, whose five files go to src/csda/model/bundled/, or in
WORK/second_network.onnx, which goes to src/csda/inference/.
"""

import argparse
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
from bundled_data import gather, real_skins
from half_precision import write_in_half_precision
from second.export import export_second
from second.train import train_second

import csda
from csda.inference.second_network import NETWORK
from csda.labels.classes import BLADE
from csda.model.folder import CONFIG, WEIGHTS
from csda.model.settings import read_yaml, resolve_settings

TURBINES = 1700


def average(models: Sequence[Path], out: Path) -> Path:
    """A start with the mean of their weights, which errs less on other cameras than any of them."""
    each = [safetensors.numpy.load_file(model / WEIGHTS) for model in models]
    mean = {
        name: np.asarray(np.mean([weights[name] for weights in each], 0), last.dtype)
        for name, last in each[-1].items()
    }
    out.mkdir(exist_ok=True)
    safetensors.numpy.save_file(mean, out / WEIGHTS)
    shutil.copyfile(models[-1] / CONFIG, out / CONFIG)
    return out


def renders(data: Path, work: Path) -> Path:
    from rendering.folder import write_renders  # It needs Mitsuba, which the first rounds do not.

    write_renders(work / "renders", range(TURBINES), real_skins(data))
    return work / "renders"


def train_round(name: str, settings: dict, data: Path, work: Path) -> None:
    all_data = settings.pop("all_data", None) == "true"
    gathered = gather(data, work / f"data-{name}", settings.pop("loose_by"), all_data)
    if settings.pop("network", None) == "second":
        train_second(gathered, renders(data, work), resolve_settings(settings), work / name)
        export_second(work / name, work / NETWORK.name)
        return
    starts = [work / earlier for earlier in settings.pop("from", [])]
    summary = csda.train(
        gathered,
        work / name,
        start=average(starts, work / f"start-{name}") if starts else None,
        renders=renders(data, work) if all_data else None,
        foreground=str(BLADE),
        unlabelled="background",
        **settings,
    )
    print(summary)
    write_in_half_precision(summary.model, work / "bundled")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("data", "work"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--rounds", nargs="+", help="only these, after those that they are from")
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("csda").setLevel(logging.INFO)
    rounds = read_yaml(Path(__file__).with_suffix(".yaml"))
    for name in args.rounds or rounds:
        train_round(name, dict(rounds[name]), args.data, args.work)
