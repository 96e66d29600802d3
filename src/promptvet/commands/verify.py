"""`verify`: recorded replies, checked against their prompts' own instructions."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from promptvet.analysis.tally import Tally
from promptvet.analysis.verification import Verification, verify
from promptvet.commands import Listener
from promptvet.commands.batch import Batch, BatchOptions, Run
from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.workspace.deduplication import guarded
from promptvet.workspace.replies import read_log, verify_records


class Options(BatchOptions, frozen=True, kw_only=True):
    """`paths` are logs. `reply` answers the given text or prompts."""

    reply: str | None = None
    reply_field: str | None = None


def run(options: Options, listener: Listener) -> Run[Verification, Tally]:
    batch, tally = Batch(options, listener), Tally()
    # No folder is searched for logs.
    batch.files = list(dict.fromkeys(options.paths))
    results = batch.track(_verifications(options, batch), lambda each: each.source)
    return Run(batch, _counted(results, tally), tally, lambda: tally.totals().replies.failed > 0)


def _verifications(options: Options, batch: Batch) -> Iterator[Verification | InputError]:
    if options.reply is not None:
        given: tuple[str | Prompt, ...] = () if options.text is None else (options.text,)
        for prompt in (*given, *options.prompts):
            yield from guarded(partial(verify, prompt, options.reply))
    if batch.files:
        logs = (read_log(path, options.field, options.reply_field) for path in batch.files)
        yield from verify_records(chain.from_iterable(logs), batch.workers)


def _counted(results: Iterator[Verification], tally: Tally) -> Iterator[Verification]:
    for verification in results:
        tally.add(verification)
        yield verification
