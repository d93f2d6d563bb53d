"""Add photos and the model's outlines to a review folder. Nothing that is there is replaced."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from csda.corrections.formats import Outlines, add_outlines, labelled_stems, to_outlines
from csda.datasets.proposals import RECORD, Proposal, Record, write_record
from csda.errors import DataError, OutputError, PhotoError
from csda.files import comparable, fingerprint, write_atomic
from csda.labels.masks import read_prediction
from csda.outputs.ledger import Entry
from csda.outputs.names import mask_name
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

    out: Path
    folder: Path
    record: Record
    chosen: dict[str, Path] = field(default_factory=dict)
    copies: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    _outlines: dict[str, Outlines] = field(default_factory=dict)

    def gather(self, queue: Sequence[Entry], most: int | None, progress: Progress) -> None:
        """Take the first `most` that are no near copies. Without a number, take them all."""
        labelled = labelled_stems(self.folder, self.record.format)
        wanted = min(most or len(queue), len(queue))
        for entry in queue:
            try:
                self._take(entry, labelled, skip_near=most is not None)
            except (PhotoError, DataError) as error:
                self.failed[entry.photo] = str(error)
            progress("Choosing photos", len(self.chosen), wanted)
            if len(self.chosen) == wanted:
                break

    def write(self) -> int:
        """Gives the number of photos added. The record goes first, so no outline is without it."""
        write_record(self.folder, self.record)
        add_outlines(self.folder, self.record.format, self._outlines)
        missing = [name for name in self.chosen if not (self.folder / name).exists()]
        for name in missing:
            write_atomic(self.folder / name, self.chosen[name].read_bytes())
        return len(missing)

    def _take(self, entry: Entry, labelled: set[str], skip_near: bool) -> None:
        proposals, path = self.record.proposals, self.out / entry.source
        photo = Photo(path)
        identity, signature = fingerprint(photo.content), photo_signature(photo)
        if not entry.stamp or identity != entry.stamp.fingerprint:
            raise PhotoError("it has changed since it was segmented. Run csda segment again.")
        name = next((n for n, held in proposals.items() if held.fingerprint == identity), None)
        if name is None and any(held.photo == entry.photo for held in proposals.values()):
            raise OutputError(
                f"{self.folder} holds another photo named {entry.photo}, probably from another "
                "card. Give a new folder to -o; csda train takes several."
            )
        signatures = [held.signature for held in proposals.values()]
        if name in self.chosen or (not name and skip_near and near_pairs([signature], signatures)):
            self.copies += 1
            return
        name = name or self._flat_name(entry.photo)
        if Path(name).stem not in labelled:
            mask = read_prediction(self.out / mask_name(entry.stem))
            if mask.shape[::-1] != photo.size:
                raise DataError("its mask is no longer the size of the photo.")
            outlines = self._outlines[name] = to_outlines(self.record.format, mask, name)
            proposals[name] = Proposal(entry.photo, identity, signature, outlines.label)
        self.chosen[name] = path

    def _flat_name(self, photo: str) -> str:
        """Unique without its extension too, since LabelMe names its file by what is left."""
        stem, suffix = posixpath.splitext(_UNPORTABLE.sub("_", photo).replace("/", "__"))
        stem = stem.encode()[-_NAME_BYTES:].decode(errors="ignore").lstrip(".")
        names = [RECORD, *self.record.proposals, *(path.name for path in self.folder.iterdir())]
        taken = {comparable(Path(name).stem) for name in names}
        stems = (f"{stem}~{number}" if number > 1 else stem for number in count(1))
        return next(stem for stem in stems if comparable(stem) not in taken) + suffix
