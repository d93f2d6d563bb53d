"""The report of `segment`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from csda.reports.about import About
from csda.reports.pages import render
from csda.reports.photos import Shown, folder_of, folders_of, listing, to_fly_again


def segmentation_report(
    about: About,
    photos: Sequence[Shown],
    failed: Mapping[str, str],
    unreadable: Mapping[str, str],
    skipped: Mapping[str, str],
) -> str:
    """The photos go in as data. The page's script draws only those that are scrolled to.

    Args:
        failed, unreadable: Photos, and folders that could not be listed, with the cause.
        skipped: "image" or "video", by the name of each file that was not read.
    """
    groups = {photo.photo: photo.group for photo in photos} | dict.fromkeys(failed, "failed")
    folders: dict[str, Counter[str]] = defaultdict(Counter)
    for name, group in groups.items():
        folders[folder_of(name)][group] += 1
    return render(
        "segmentation.html",
        about=about,
        total=Counter(groups.values()),
        folders=folders,
        shown_folders=folders_of(photos),
        failed=failed,
        unreadable=unreadable,
        fly_again=to_fly_again(photos),
        skipped=skipped,
        listing=listing(photos),
    )
