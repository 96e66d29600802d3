"""The options of every command that calls a model. No model code is imported until one is used."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from promptvet.workspace.settings import Project
from promptvet.workspace.state import store_file

if TYPE_CHECKING:
    from promptvet.models.protocol import Model
    from promptvet.models.runner import Runner

CALL_OPTIONS = (
    click.option("--base-url", metavar="URL", help="A Chat Completions server."),
    click.option("--key-variable", metavar="NAME", help="The environment variable with the key."),
    click.option(
        "--budget",
        type=click.IntRange(min=0),
        metavar="CALLS",
        help="Never send more requests than this, judging and retries included.",
    ),
    click.option("--concurrency", type=click.IntRange(min=1), metavar="N", help="Calls at once."),
    click.option("--timeout", type=float, metavar="SECONDS", help="The limit for one call."),
    click.option(
        "--retries",
        type=click.IntRange(min=0),
        default=5,
        show_default=True,
        metavar="N",
        help="Further attempts after a passing fault.",
    ),
    click.option(
        "--store",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The SQLite file of replies (default: .promptvet/runs/replies.sqlite).",
    ),
    click.option("--no-cache", is_flag=True, help="Do not reuse the replies of earlier runs."),
    click.option(
        "--reuse",
        is_flag=True,
        help="Reuse the stored replies of an exec: program too, instead of running it again.",
    ),
)


@dataclass
class Calls:
    """Where calls go, and within which limits."""

    base_url: str | None
    key_variable: str | None
    budget: int | None
    concurrency: int | None
    timeout: float | None
    retries: int
    store: Path | None
    no_cache: bool
    reuse: bool

    def open(self, name: str) -> "Model":
        from promptvet.models.selection import open_model

        return open_model(name, base_url=self.base_url, key_variable=self.key_variable)

    def runner_for(self, project: Project, dry_run: bool = False) -> "Runner":
        from promptvet.models.runner import Runner

        if self.no_cache and self.reuse:
            raise click.UsageError("--no-cache and --reuse exclude each other.")
        return Runner(
            self._store_path(project.root, dry_run),
            budget=self.budget,
            concurrency=self.concurrency,
            timeout=self.timeout,
            retries=self.retries,
            fresh=self.no_cache,
            reuse=self.reuse,
        )

    def _store_path(self, root: Path, dry_run: bool) -> Path | None:
        path = self.store or store_file(root, create=not dry_run)
        return None if dry_run and not path.exists() else path
