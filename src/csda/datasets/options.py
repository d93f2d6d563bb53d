"""How the user wants labelled data to be read."""

from dataclasses import dataclass

from csda.choices import MaskEncoding, Unlabelled
from csda.errors import check_choice, check_count


@dataclass(frozen=True)
class DataOptions:
    """The options that every command takes with its DATA, under the same names.

    Attributes:
        foreground: The blade's classes by value or name, with commas between them.
        unlabelled: What a photo without a label means.
        site_level: How many folders below the photo root make up the site, where none is named.
        mask_encoding: How mask images mark the blade. With "auto" their values decide.
    """

    foreground: str | None = None
    unlabelled: Unlabelled = "error"
    site_level: int = 1
    mask_encoding: MaskEncoding = "auto"

    def __post_init__(self) -> None:
        check_choice("--unlabelled", self.unlabelled, Unlabelled)
        check_count("--site-level", self.site_level, 1)
        check_choice("--mask-encoding", self.mask_encoding, MaskEncoding)


DEFAULT_OPTIONS = DataOptions()
