"""The files that a pattern stands for, found in bounded time and without leaving the project."""

# os.path takes odd names and denied access as "no", where pathlib raises.
# ruff: noqa: PTH113, PTH118

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePath

from msgspec import Struct

from promptvet.errors import InputError
from promptvet.workspace.boundary import Boundary, StrPath

MAX_NAMES_SEARCHED = 200_000
MAX_MATCHES = 10_000
MAX_ALTERNATIVES = 100

_WILDCARDS = frozenset("*?[")
_ALTERNATIVES = re.compile(r"\{([^{},]*+(?:,[^{},]*+)++)\}")


def matching_files(pattern: str, folder: StrPath, boundary: Boundary) -> list[str]:
    """The files that a path or a pattern with `*`, `**`, `?`, `[ab]` or `{a,b}` names, in order.

    As in a shell, a wildcard passes over hidden names, and `**` follows no link.
    """
    literal = boundary.confine(os.path.join(folder, pattern))
    search = _Search(pattern, boundary)
    found = {file for each in _expanded(pattern) for file in search.files(os.fspath(folder), each)}
    return sorted(found) or ([literal] if os.path.isfile(literal) else [])


def _expanded(pattern: str) -> Iterator[str]:
    patterns = [pattern]
    for each in patterns:
        if not (group := _ALTERNATIVES.search(each)):
            yield each
            continue
        patterns += [each[: group.start()] + o + each[group.end() :] for o in group[1].split(",")]
        if len(patterns) > MAX_ALTERNATIVES:
            raise InputError(f"the pattern {pattern} has too many alternatives")


class _Search(Struct):
    pattern: str
    boundary: Boundary
    searched: int = 0

    def files(self, folder: str, pattern: str) -> list[str]:
        parts = PurePath(os.path.normpath(pattern)).parts
        fixed = next((at for at, part in enumerate(parts) if _WILDCARDS & set(part)), len(parts))
        paths = {self.boundary.confine(os.path.join(folder, *parts[:fixed]))}
        for part in [*parts[fixed:], *["*"] * (parts[-1:] == ("**",))]:
            paths = {match for path in paths for match in self._step(path, part)}
        if len(paths) > MAX_MATCHES:
            raise InputError(f"the pattern {self.pattern} matches more than {MAX_MATCHES:,} files")
        return [path for path in map(self.boundary.confine, sorted(paths)) if os.path.isfile(path)]

    def _step(self, folder: str, part: str) -> Iterator[str]:
        if part == "**":
            folders = [folder]
            for each in folders:
                folders += [
                    entry.path
                    for entry in self._entries(each)
                    if entry.is_dir(follow_symlinks=False) and not entry.name.startswith(".")
                ]
            yield from folders
            return
        for entry in self._entries(folder):
            if fnmatchcase(entry.name, part) and (part[0] == "." or entry.name[0] != "."):
                yield entry.path

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        if os.path.islink(folder):  # noqa: PTH114
            self.boundary.confine(folder)
        try:
            entries = [entry for entry in os.scandir(folder) if entry.name != ".git"]
        except OSError:
            entries = []
        self.searched += 1 + len(entries)
        if self.searched > MAX_NAMES_SEARCHED:
            raise InputError(
                f"the pattern {self.pattern} searches more than {MAX_NAMES_SEARCHED:,} names"
            )
        return entries
