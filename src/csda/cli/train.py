"""`csda train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import csda
from csda.choices import Loss, MethodName, Preset
from csda.cli import options
from csda.cli.terminal import finish, print_message, running


def train(
    data: Annotated[
        list[Path], Argument(metavar="DATA...", help="Labelled photos. Several train together.")
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The folder to write.")],
    preset: Annotated[Preset | None, Option(help="The networks and the schedule.")] = None,
    method: Annotated[MethodName | None, Option(help="csda, or one of its baselines.")] = None,
    loss: Annotated[Loss | None, Option(help="The discriminant loss.")] = None,
    dims: Annotated[
        int | None, Option(metavar="D", help="Channels of the colorspace, 1 to 6.")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="MODEL|bundled", help="Adapt this model.")
    ] = None,
    epochs: Annotated[
        int | None, Option(metavar="N", help="Epochs, each of a fixed length.")
    ] = None,
    max_minutes: Annotated[
        float | None, Option(metavar="M", help="Fit the schedule into this time.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="S", help="Seeds the weights and samples.")] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A YAML file of settings. Flags go before it.")
    ] = None,
    foreground: options.Foreground = None,
    unlabelled: options.Unlabelled = "error",
    site_level: options.SiteLevel = 1,
    mask_encoding: options.MaskEncoding = "auto",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace another model, once the new one is complete.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Train a model on labelled photos."""
    flags: dict[str, Any] = {"preset": preset, "method": method, "loss": loss, "dims": dims}
    flags |= {"epochs": epochs, "max_minutes": max_minutes, "seed": seed}
    chosen = {name: value for name, value in flags.items() if value is not None}
    with running() as progress:
        summary = csda.train(
            data,
            out,
            start=start,
            config=config,
            foreground=foreground,
            unlabelled=unlabelled,
            site_level=site_level,
            mask_encoding=mask_encoding,
            overwrite=overwrite,
            progress=progress,
            **chosen,
        )
    print_message(
        f"Wrote {out}: epoch {summary.best_epoch}, validation IoU {summary.validation_iou:.4f}."
    )
    if summary.adaptation:
        _tell_adaptation(summary.adaptation, summary.val_photos)
    finish(summary, as_json)


def _tell_adaptation(scores: dict[str, tuple[float, float]], photos: int) -> None:
    print_message(f"{'Mean IoU':24}before   after")
    for name, key in ((f"{photos} held-out photos", "held_out"), ("generated scenes", "generated")):
        print_message("{:24}{:6.3f}{:8.3f}".format(name, *scores[key]))
    before, after = scores["held_out"]
    if round(after, 3) <= round(before, 3):
        print_message(
            "The new model is no better on the held-out photos. Keep the old one, or label more."
        )
