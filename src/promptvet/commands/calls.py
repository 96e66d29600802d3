"""The options of every command that calls a model. No model code is imported until one is used."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from promptvet.workspace.settings import Project
from promptvet.workspace.state import store_file

if TYPE_CHECKING:
    from promptvet.models.protocol import Model
    from promptvet.models.runner import Runner
    from promptvet.models.selection import ModelChoice


class Calls(Struct, frozen=True, kw_only=True):
    """Where calls go, and within which limits."""

    base_url: str | None = None
    key_variable: str | None = None
    budget: int | None = None
    concurrency: int | None = None
    timeout: float | None = None
    retries: int = 5
    store: Path | None = None
    no_cache: bool = False
    reuse: bool = False

    def open(self, choice: "ModelChoice") -> "Model":
        from promptvet.models.selection import open_model

        return open_model(choice, base_url=self.base_url, key_variable=self.key_variable)

    def runner(self, project: Project | None, dry_run: bool = False) -> "Runner":
        """Replies are kept in `store`, or else in the project's own, or else in memory."""
        from promptvet.models.runner import Runner

        path = self.store or (store_file(project.root, create=not dry_run) if project else None)
        return Runner(
            None if dry_run and path and not path.exists() else path,
            budget=self.budget,
            concurrency=self.concurrency,
            timeout=self.timeout,
            retries=self.retries,
            fresh=self.no_cache,
            reuse=self.reuse,
        )
