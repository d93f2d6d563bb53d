"""Add photos and the model's outlines to a review folder. Nothing that is there is replaced."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from csda.batch.reader import FolderReader
from csda.batch.row import Row
from csda.corrections.formats import Outlines, add_outlines, labelled_stems, to_outlines
from csda.corrections.proposals import LIST, HandedOut, Proposal, write_list
from csda.errors import DataError, OutputError, PhotoError
from csda.files import comparable, write_atomic
from csda.photos.copies import near_pairs, photo_signature
from csda.photos.decode import Photo
from csda.progress import Progress

_NAME_BYTES = 150
_UNPORTABLE = re.compile(r'[<>:"\\|?*\x00-\x1f\ud800-\udfff]')


@dataclass
class HandOut:
    """Gathers photos from the results in `out`, and then writes them.

    Attributes:
        chosen: Each photo's file, by its name in the folder. Some may be there already.
        copies: How many photos were passed over as copies of one in the folder.
        failed: Photos that cannot be handed out, with the cause.
    """

    out: FolderReader
    folder: Path
    held: HandedOut
    chosen: dict[str, Path] = field(default_factory=dict)
    copies: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    _outlines: dict[str, Outlines] = field(default_factory=dict)

    def gather(self, queue: Sequence[Row], most: int | None, progress: Progress) -> None:
        """Take the first `most` that are no near copies. Without a number, take them all."""
        labelled = labelled_stems(self.folder, self.held.format)
        round_number = 1 + max((held.round for held in self.held.proposals.values()), default=0)
        wanted = min(most or len(queue), len(queue))
        for row in queue:
            try:
                self._take(row, labelled, round_number, skip_near=most is not None)
            except (PhotoError, DataError) as error:
                self.failed[row.photo] = str(error)
            progress("Choosing photos", len(self.chosen), wanted)
            if len(self.chosen) == wanted:
                break

    def write(self) -> int:
        """Gives the number of photos added. The list goes first, and so names every photo."""
        write_list(self.folder, self.held)
        add_outlines(self.folder, self.held.format, self._outlines)
        missing = [name for name in self.chosen if not (self.folder / name).exists()]
        for name in missing:
            write_atomic(self.folder / name, self.chosen[name].read_bytes())
        return len(missing)

    def _take(self, row: Row, labelled: set[str], round_number: int, skip_near: bool) -> None:
        proposals, identity = self.held.proposals, row.fingerprint
        if (path := self.out.photo_file(row.photo)) is None:
            raise PhotoError("it is gone or has changed. Put its card back, or segment it again.")
        signature = photo_signature(Photo(path))
        # A photo that was asked for by name goes out under it, even beside a copy of itself.
        same = [n for n, held in proposals.items() if held.fingerprint == identity]
        name = next((n for n in same if skip_near or proposals[n].photo == row.photo), None)
        if name is None and any(held.photo == row.photo for held in proposals.values()):
            raise OutputError(
                f"{self.folder} holds another photo named {row.photo}, probably from another "
                "card. Give a new folder to -o; csda train takes several."
            )
        signatures = [held.signature for held in proposals.values()]
        if name in self.chosen or (not name and skip_near and near_pairs([signature], signatures)):
            self.copies += 1
            return
        name = name or self._flat_name(row.photo)
        if Path(name).stem not in labelled:
            mask = self.out.mask(row.photo).to_mask()
            proposal = Proposal(row.photo, identity, signature, "", round_number)
            self._outlines[name] = to_outlines(self.held.format, mask, name, proposal)
            proposals[name] = self._outlines[name].proposal
        self.chosen[name] = path

    def _flat_name(self, photo: str) -> str:
        """Unique without its extension too, since LabelMe names its file by what is left."""
        stem, suffix = posixpath.splitext(_UNPORTABLE.sub("_", photo).replace("/", "__"))
        stem = stem.encode()[-_NAME_BYTES:].decode(errors="ignore").lstrip(".")
        names = [LIST, *self.held.proposals, *(path.name for path in self.folder.iterdir())]
        taken = {comparable(Path(name).stem) for name in names}
        stems = (f"{stem}~{number}" if number > 1 else stem for number in count(1))
        return next(stem for stem in stems if comparable(stem) not in taken) + suffix
