"""`promptvet verify`."""

from collections.abc import Iterable, Iterator

import click
from msgspec.structs import asdict

from promptvet.analysis.tally import Tally
from promptvet.analysis.verification import Verification
from promptvet.cli.options import format_option, input_options, single_option
from promptvet.cli.output import JSON_FORMATS, screen, warn, write, write_json
from promptvet.cli.pipeline import Run
from promptvet.document.prompt import Source
from promptvet.errors import InputError
from promptvet.readers.exchanges import Exchange, Turn, encodable
from promptvet.reports.verify.text import totals_text, verification_text
from promptvet.workspace.replies import Record, read_log, verify_records

SHOWN_FAILURES = 10


@click.command("verify")
@input_options
@format_option()
@single_option("--reply", help="The reply to the prompt of --text.")
@single_option("--reply-field", metavar="NAME", help="The key or column that holds the reply.")
@click.option("--all", "everything", is_flag=True, help="Show every verdict on every reply.")
def command(
    run: Run, output_format: str, reply: str | None, reply_field: str | None, everything: bool
) -> None:
    """Check recorded replies against their prompts' own instructions.

    PATH is a log in JSON Lines or CSV, gzipped or not, or - for standard input. A row holds a
    prompt and a response, or the messages of a chat.
    """
    if (run.inputs.text is None) != (reply is None):
        raise click.UsageError("--text and --reply go together.")
    if run.inputs.split is not None:
        raise click.UsageError("A log's rows are not split.")
    run.files = list(dict.fromkeys(run.inputs.paths))
    tally = Tally()
    results = _verifications(run, _records(run, reply, reply_field), tally)
    if output_format in JSON_FORMATS:
        write_json(output_format, results, lambda: run.summary() | asdict(tally.totals()))
    else:
        shown = _print(results, everything or not run.files)
        totals = tally.totals()
        if run.prompts:
            write(totals_text(totals, totals.replies.failed - shown, run.errors, screen()))
    replies = tally.totals().replies
    if run.prompts and replies.unchecked == run.prompts:
        warn("error: nothing was verified, since code could check no instruction")
        raise click.exceptions.Exit(2)
    run.exit(failed=replies.failed > 0)


def _records(run: Run, reply: str | None, reply_field: str | None) -> Iterator[Record | InputError]:
    if run.inputs.text is not None and reply is not None:
        yield Exchange((Turn(None, run.inputs.text),), encodable(reply)), Source()
    for path in run.files:
        yield from read_log(path, run.inputs.field, reply_field)


def _verifications(
    run: Run, records: Iterable[Record | InputError], tally: Tally
) -> Iterator[Verification]:
    for verification in run.track(verify_records(records, run.workers), lambda each: each.source):
        tally.add(verification)
        yield verification


def _print(results: Iterable[Verification], everything: bool) -> int:
    """Print the first failed replies, or all replies, and say how many failed ones that was."""
    shown = 0
    for verification in results:
        failed = verification.outcome == "fail"
        if everything or (failed and shown < SHOWN_FAILURES):
            write(verification_text(verification, screen(), everything))
            shown += failed
    return shown
