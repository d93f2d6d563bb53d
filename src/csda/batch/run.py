"""One run of `segment` on a folder that it holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from csda.batch.identity import Match
from csda.batch.job import Job
from csda.batch.masks import Correction, unpack
from csda.batch.names import RESULTS
from csda.batch.plan import Plan
from csda.batch.update import Outcome, Task, update_photo
from csda.progress import Progress
from csda.threads import map_in_threads

Runner = Callable[[Job, Sequence[Task]], Iterable[Outcome]]


def run_plan(
    plan: Plan, match: Match, job: Job, runner: Runner, progress: Progress
) -> dict[str, str]:
    """Plan the matched photos and do the work. Gives those that failed, with the cause."""
    folder, failed = plan.folder, {}
    folder.retire(match.retired)
    plan.add_photos(match.rows)
    job.corrections.update(_for_new_photos(plan))  # A copy of the job would load the model again.
    recorded = folder.rows
    seen_again = [Outcome(row) for row in plan.finished if row is not recorded[row.photo]]
    folder.commit(seen_again, notes=match.notes, publish=not (folder.path / RESULTS).exists())

    def outcomes() -> Iterator[Outcome]:
        updates = map_in_threads(partial(update_photo, folder.path), plan.to_update)
        for done, outcome in enumerate(updates, 1):
            yield outcome
            progress("Updating earlier photos", done, len(plan.to_update))
        segmenting = runner(job, plan.to_segment)
        for done, outcome in enumerate(segmenting, len(plan.finished) + 1):
            if outcome.error:
                failed[outcome.row.photo] = outcome.error
            yield outcome
            progress("Segmenting", done, len(match.rows))

    folder.commit_each(outcomes())
    return failed


def _for_new_photos(plan: Plan) -> Mapping[str, Correction]:
    """A correction belongs to its photo's content, so it follows that to any new name."""
    if plan.drops_corrections or all(task.row.has_mask for task in plan.to_segment):
        return plan.imported
    with plan.folder.reading():
        stored = plan.folder.record.corrections()
    known = {photo: Correction(unpack(content)) for photo, content in stored.items()}
    for task in (*plan.to_update, *plan.to_segment):
        if task.correction:
            known[task.row.fingerprint] = task.correction
    return known | dict(plan.imported)
