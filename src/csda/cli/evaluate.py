"""`csda evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import csda
from csda.choices import SplitChoice
from csda.cli import options
from csda.cli.terminal import finish, print_message, running

if TYPE_CHECKING:
    from csda.evaluation.metrics import Comparison


def evaluate(
    data: options.Data,
    out: options.Out,
    model: options.Model = None,
    masks: Annotated[
        Path | None, Option(metavar="DIR", help="Score these masks, of any tool, not a model.")
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="MODEL|bundled", help="Compare with this model, on photos new to both."),
    ] = None,
    split: Annotated[
        SplitChoice | None, Option(help="By default test where DATA names it, otherwise all.")
    ] = None,
    edges: options.Edges = "fast",
    device: options.Device = "auto",
    foreground: options.Foreground = None,
    unlabelled: options.Unlabelled = "error",
    site_level: options.SiteLevel = 1,
    mask_encoding: options.MaskEncoding = "auto",
    as_json: options.Json = False,
) -> None:
    """Score a model or a folder of masks, overall and by site."""
    with running() as progress:
        metrics = csda.evaluate(
            data,
            out,
            model=model,
            masks=masks,
            against=against,
            split=split,
            edges=edges,
            device=device,
            foreground=foreground,
            unlabelled=unlabelled,
            site_level=site_level,
            mask_encoding=mask_encoding,
            progress=progress,
        )
    rows = [*metrics["sites"].items(), ("all", metrics)]
    if metrics["unseen"]:
        rows.append(("not trained on", metrics["unseen"]))
    width = max(len(name) for name, _ in rows) + 2
    print_message(f"{'':{width}}photos  misses  mean IoU  boundary IoU")
    for name, row in rows:
        iou, boundary = row["mean"]["iou"], row["mean"]["boundary_iou"]
        print_message(
            f"{name:{width}}{row['photos']:6}{row['misses']:8}{iou:10.4f}{boundary:14.4f}"
        )
    if metrics["trained_on"]:
        print_message(f"Warning: the model was trained on {metrics['trained_on']} of these photos.")
    if metrics["validated_on"]:
        print_message(
            f"The model was chosen by its score on {metrics['validated_on']} of these photos."
        )
    if "comparison" in metrics:
        _tell_comparison(metrics["comparison"])
    print_message(f"Report: {out / 'report.html'}")
    finish(metrics, as_json, metrics["failed"])


def _tell_comparison(comparison: Comparison) -> None:
    rows = [*comparison["sites"].items(), ("all", comparison)]
    width = max(len(name) for name, _ in rows) + 2
    print_message("\nMean IoU on the photos that neither model was trained on:")
    print_message(f"{'':{width}}photos   against      this      gain")
    for name, row in rows:
        old, new = row["against"]["mean"]["iou"], row["model"]["mean"]["iou"]
        print_message(
            f"{name:{width}}{row['model']['photos']:6}{old:10.4f}{new:10.4f}{new - old:+10.4f}"
        )
    print_message(
        f"It is better on {comparison['better']} of those, and worse on {comparison['worse']}."
    )
