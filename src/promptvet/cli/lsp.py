"""`promptvet lsp`."""

import logging
from pathlib import Path

import click

from promptvet.cli.options import config_option, only_prompts_option
from promptvet.cli.output import warn
from promptvet.workspace.extras import require_extra


class _OneLine(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        cause = f": {record.exc_info[1]}" if record.exc_info else ""
        warn(f"error: {record.getMessage()}{cause}".partition("Traceback")[0][:300])


@click.command("lsp")
@config_option
@only_prompts_option
# Many clients add this flag by themselves.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command(config: Path | None, only_prompts: bool) -> None:
    """Run the language server on standard input and output."""
    require_extra("lsp", "pygls")
    from promptvet.lsp.server import create_server

    # The library logs a client's bad message with a traceback.
    logging.basicConfig(level=logging.ERROR, handlers=[_OneLine()])
    raise click.exceptions.Exit(create_server(config, only_prompts).serve())
