"""`csda demo`."""

import csda
from csda.cli import options
from csda.cli.segment import print_summary
from csda.cli.terminal import running


def demo(out: options.Out, as_json: options.Json = False) -> None:
    """Generate inspection photos and segment them."""
    with running() as progress:
        summary = csda.demo(out, progress=progress)
    print_summary(summary, as_json)
