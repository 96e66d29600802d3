"""Whether the user's program is still the one that began a run, so that the run can resume."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from promptvet.models.protocol import Program

_MOST_FILES = 50_000
_NOT_READ = ("node_modules", "__pycache__", "site-packages")
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".go", ".rs", ".java", ".php", ".pl")
# What differs from one terminal or login to the next.
_SESSION = tuple("OLDPWD SHLVL SSH_ TERM ITERM TMUX WINDOW XDG_SESSION VSCODE_ WT_ DBUS_".split())


class ProgramState(Struct, frozen=True):
    """A digest of its code and environment, and the size and time of each file around it."""

    digest: str
    files: dict[str, str]

    def holds_for(self, program: Program) -> bool:
        unchanged = (_stamp(path) == stamp for path, stamp in self.files.items())
        return self.digest == _digest(program) and all(unchanged)

    def less_output(self) -> "ProgramState":
        """Without the files that have changed since: while it runs, those are its own logs."""
        stamps = self.files.items()
        kept = {path: was for path, was in stamps if path.endswith(_CODE) or _stamp(path) == was}
        return ProgramState(self.digest, kept)


def state_of(program: Program, store: Path) -> ProgramState | None:
    """None if there are too many files to watch."""
    paths = list(islice(_files(program), _MOST_FILES + 1))
    if len(paths) > _MOST_FILES:
        return None
    own = str(store.absolute())
    stamps = {path: _stamp(path) for path in paths if not path.startswith(own)}
    # A file that the shell has just emptied is where the report goes.
    files = {path: at for path, at in stamps.items() if path.endswith(_CODE) or at[0] != "0"}
    return ProgramState(_digest(program), files)


def _digest(program: Program) -> str:
    environment = sorted(
        (name, value)
        for name, value in os.environ.items()
        if name != "_" and not name.startswith(_SESSION)
    )
    return hashlib.sha256(ascii((program.code, environment)).encode()).hexdigest()


def _files(program: Program) -> Iterator[str]:
    folders = {folder.absolute() for folder in program.folders}
    for top in sorted(folder for folder in folders if folders.isdisjoint(folder.parents)):
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if name[0] != "." and name not in _NOT_READ]
            yield from (f"{folder}{os.sep}{name}" for name in names)


def _stamp(path: str) -> str:
    with suppress(OSError):
        found = Path(path).stat()
        return f"{found.st_size} {found.st_mtime_ns}"
    return "missing"
