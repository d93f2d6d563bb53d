"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from csda import choices

Data = Annotated[Path, Argument(metavar="DATA", help="Labelled photos: a folder, a file or a zip.")]
Out = Annotated[Path, Option("--out", "-o", metavar="OUT", help="The folder to write.")]
Model = Annotated[
    str | None, Option(metavar="DIR", help="A model folder. By default, the bundled model.")
]
Edges = Annotated[choices.Edges, Option(help="fine refines the edge from the full-size photo.")]
Device = Annotated[choices.Device, Option(help="Where the network runs.")]
Foreground = Annotated[
    str | None, Option(metavar="CLASS", help="The blade's classes, by name or value.")
]
Unlabelled = Annotated[choices.Unlabelled, Option(help="What a photo without a label means.")]
SiteLevel = Annotated[
    int, Option(metavar="N", min=1, help="How many folders below images/ name the site.")
]
MaskEncoding = Annotated[
    choices.MaskEncoding, Option(help="How mask images mark the blade. auto goes by their values.")
]
Json = Annotated[bool, Option("--json", help="Print the summary as JSON on stdout.")]
