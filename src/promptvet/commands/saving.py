"""Writing changed prompts to their files, or showing the change as a diff."""

from collections.abc import Iterable, Iterator

from promptvet.commands.batch import Batch
from promptvet.errors import InputError
from promptvet.workspace.writing import Draft, Revision, drafts


def delivered(batch: Batch, revisions: Iterable[Revision], *, diff: bool) -> Iterator[Draft]:
    """The drafts that were saved, or with `diff` shown. The others are reported as errors."""
    for draft in drafts(revisions):
        try:
            if isinstance(draft, InputError):
                raise draft
            if diff:
                batch.listener.diff(draft.diff())
            else:
                draft.save()
        except InputError as error:
            batch.report(error)
        else:
            yield draft
