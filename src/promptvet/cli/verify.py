"""`promptvet verify`."""

from collections.abc import Iterable
from typing import Any

import click
from msgspec.structs import asdict

from promptvet.analysis.verification import Verification
from promptvet.cli.options import finish, format_option, input_options, single_option
from promptvet.cli.output import JSON_FORMATS, Console, screen, warn, write, write_json
from promptvet.commands import verify
from promptvet.readers.exchanges import encodable
from promptvet.reports.verify.text import totals_text, verification_text

SHOWN_FAILURES = 10


@click.command("verify")
@input_options
@format_option()
@single_option("--reply", help="The reply to the prompt of --text.")
@single_option("--reply-field", metavar="NAME", help="The key or column that holds the reply.")
@click.option("--all", "everything", is_flag=True, help="Show every verdict on every reply.")
def command(output_format: str, everything: bool, reply: str | None, **given: Any) -> None:
    """Check recorded replies against their prompts' own instructions.

    PATH is a log in JSON Lines or CSV, gzipped or not, or - for standard input. A row holds a
    prompt and a response, or the messages of a chat.
    """
    options = verify.Options(reply=reply and encodable(reply), **given)
    if (options.text is None) != (reply is None):
        raise click.UsageError("--text and --reply go together.")
    if options.split is not None:
        raise click.UsageError("A log's rows are not split.")
    run = verify.run(options, Console())
    batch, tally = run.batch, run.totals
    if output_format in JSON_FORMATS:
        write_json(output_format, run.results, lambda: batch.counts() | asdict(tally.totals()))
    else:
        shown = _print(run.results, everything or not options.paths)
        totals = tally.totals()
        if batch.prompts:
            write(totals_text(totals, totals.replies.failed - shown, batch.errors, screen()))
    if batch.prompts and tally.totals().replies.unchecked == batch.prompts:
        warn("error: nothing was verified, since code could check no instruction")
        raise click.exceptions.Exit(2)
    finish(run)


def _print(results: Iterable[Verification], everything: bool) -> int:
    """Print the first failed replies, or all replies, and say how many failed ones that was."""
    shown = 0
    for verification in results:
        failed = verification.outcome == "fail"
        if everything or (failed and shown < SHOWN_FAILURES):
            write(verification_text(verification, screen(), everything))
            shown += failed
    return shown
