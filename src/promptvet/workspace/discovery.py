"""Finding the prompt files in folders."""

# os.path takes odd names and denied access as "no", where pathlib raises.
# ruff: noqa: PTH100, PTH112, PTH113, PTH114, PTH118

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from promptvet.document.prompt import Prompt, Reading
from promptvet.errors import InputError
from promptvet.readers.files import read_chunks
from promptvet.readers.limits import NoPromptError, Reference
from promptvet.readers.names import format_of
from promptvet.workspace.boundary import Boundary, git_root, links_outside
from promptvet.workspace.inputs import is_folder
from promptvet.workspace.loading import referenced_files
from promptvet.workspace.text_files import StrPath, read_file, text_chunks

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Each ignore file, innermost first, with the absolute path of its folder.
Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]

_NEVER_ENTERED = {
    ".git", ".hg", ".svn", ".promptvet", ".tox", "__pycache__", "node_modules", "site-packages",
}  # fmt: skip
_PROMPT_FOLDERS = {"prompts", "agents"}
_BY_NAME = {"skill", "rules", "instructions", "mdc", "prompty", "dotprompt", "github"}
_NAMED_MARKDOWN = (".agent.md", ".chatmode.md", ".prompt.md")
_ABOUT_THE_PROJECT = re.compile(
    r"(?:readme|licen[cs]e|copying|notice|changelog|contributing|code_of_conduct|requirements)"
    r"(?:[-_.][a-z]{2,4})*\.(?:md|markdown|txt)$"
)
_PROMPT_NAME = re.compile(
    r"system.*\.md$|(?:^|[-_.])prompt\d*\.md$|prompt.*\.(?:txt|j2|jinja2?|hbs)$"
)
_TOOL_FOLDER = re.compile(
    r"(?:^|/)(?:\.\w+/(?:commands|rules)|plugins/[^/]+/commands|\.clinerules)/"
)
_TEST_MODULE = re.compile(r"test_.*\.py$|.*_test\.py$|conftest\.py$")
# What a file's lower-cased text must hold to be worth parsing, where its path says nothing.
_PYTHON_HINT = re.compile(
    r"""prompt\w*+["']?\s*+\+?[=:(]|prompttemplate|"role"|'role'|role="""
    r"""|instructions?["']?\s*+[=:]|persona\s*+[=:]|message\(|system(?:",|',|\w*+["']?\s*+[=:])"""
)
_DATA_HINT = re.compile(
    r"""role["']?: *["']?(?:system|developer|user)\b|system_?prompt|input_variables"""
    r"""|_type["']?: *["']?prompt"""
)
_LARGEST_GUESS = 3_000_000


def find_prompt_files(paths: Iterable[StrPath]) -> list[str]:
    """The files to read, each once: those named outright, and the prompts in the folders named.

    Files that a promptfoo config among the results refers to are left to it.
    """
    found: dict[str, str] = {}
    named = set()
    for path in (os.fspath(path) for path in paths):
        if is_folder(path):
            for file in _in_folder(path):
                found.setdefault(_identity(file), file)
        else:
            found.setdefault(_identity(path), path)
            named.add(_identity(path))
    configs = (file for file in found.values() if format_of(file) == "promptfoo")
    referenced = {os.path.realpath(file) for config in configs for file in _referenced(config)}
    return [file for real, file in found.items() if real in named or real not in referenced]


def _identity(file: str) -> str:
    return os.path.abspath(file) if links_outside(file) else os.path.realpath(file)


def found_among(files: Iterable[str]) -> set[str]:
    """Those of `files` that a search of their own folder would find."""
    folders: dict[str, dict[str, str]] = defaultdict(dict)
    for file in files:
        folder, name = os.path.split(file)
        folders[folder][name] = file
    return {
        names[Path(file).name]
        for folder, names in folders.items()
        for file in _in_folder(folder or ".", names)
        if Path(file).name in names
    }


def _in_folder(folder: str, only: Container[str] | None = None) -> Iterator[str]:
    start = Path(os.path.abspath(folder))
    repository = git_root(start)
    ignores: Ignores = ()
    if repository:
        ignores = _with_ignore_file(ignores, repository, ".git/info/exclude")
        for parent in reversed(start.parents):
            if parent.is_relative_to(repository):
                ignores = _with_ignore_file(ignores, parent)
    # Folders above the project, such as a home folder called `agents`, say nothing about it.
    base = repository or (Path.cwd() if Path.cwd() in start.parents else start.parent)
    for file in _walk(start, ignores, only):
        if _is_prompt_file(file, file.relative_to(base).as_posix().lower()):
            yield os.path.normpath(Path(folder, file.relative_to(start)))


def _walk(start: Path, ignores: Ignores, only: Container[str] | None) -> Iterator[Path]:
    pending = [(start, ignores)]
    while pending:
        folder, ignores = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            # Passed on as a file, so that reading it reports the cause.
            yield folder
            continue
        names = {entry.name for entry in entries}
        if "pyvenv.cfg" in names and folder != start:
            continue
        ignores = _with_ignore_file(ignores, folder) if ".gitignore" in names else ignores
        inner = []
        for entry in entries:
            if only is not None and entry.name not in only:
                continue
            enters = entry.is_dir(follow_symlinks=False)
            path = entry.path + os.sep * enters
            if entry.name in _NEVER_ENTERED or _ignored(path, ignores):
                continue
            if enters:
                inner.append((Path(entry.path), ignores))
            elif (entry.is_symlink() and links_outside(entry.path)) or os.path.isfile(entry.path):
                yield Path(entry.path)
        pending += reversed(inner)


@lru_cache(maxsize=64)
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    valid: list[Any] = []
    for pattern in patterns:
        # Git passes over a pattern that makes no sense.
        with suppress(ValueError, re.error):
            valid += GitIgnoreSpec.from_lines([pattern], backend="simple").patterns
    return GitIgnoreSpec(valid, backend="simple")


def _with_ignore_file(ignores: Ignores, folder: Path, name: str = ".gitignore") -> Ignores:
    file = folder / name
    try:
        # Git follows no link here either.
        regular = not os.path.islink(file) and os.path.isfile(file)
        lines = read_file(file).splitlines() if regular else []
    except InputError:
        return ignores
    patterns = tuple(line for line in lines if line.strip() and not line.startswith("#"))
    return ((os.path.join(folder, ""), _spec(patterns)), *ignores) if patterns else ignores


def _ignored(path: str, ignores: Ignores) -> bool:
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _is_prompt_file(file: Path, relative: str) -> bool:
    *folders, name = relative.split("/")
    format = format_of(name)
    outside = os.path.islink(file) and links_outside(file)
    if (
        format in _BY_NAME
        or name.endswith(_NAMED_MARKDOWN)
        or (not outside and os.path.isdir(file))
    ):
        return True
    if _ABOUT_THE_PROJECT.match(name) or _TEST_MODULE.match(name):
        return False
    gathered = not _PROMPT_FOLDERS.isdisjoint(folders)
    if format in ("markdown", "jinja", "handlebars") or name.endswith(".txt"):
        return gathered or bool(_PROMPT_NAME.search(name) or _TOOL_FOLDER.search(relative))
    likely = "prompts" in folders or "prompt" in name
    if outside:
        return likely or gathered
    if format == "text":
        return False
    if format in ("jsonl", "csv"):
        return (likely or gathered) and _holds_prompt(file, likely)
    if likely or (gathered and format != "python"):
        return _holds_prompt(file, likely)
    return _hints_at_prompt(file, format) and _holds_prompt(file, likely)


def _hints_at_prompt(file: Path, format: str) -> bool:
    hint = _PYTHON_HINT if format == "python" else _DATA_HINT
    try:
        return file.stat().st_size < _LARGEST_GUESS and bool(hint.search(read_file(file).lower()))
    except (InputError, OSError):
        return False


def _holds_prompt(file: Path, likely: bool) -> bool:
    """A file that is `likely` to hold prompts is also read when it is broken, to say so."""
    first = next(read_chunks(text_chunks(str(file)), str(file), Reading()), None)
    if first is None or isinstance(first, NoPromptError):
        return False
    return isinstance(first, Prompt) or (likely and file.stat().st_size > 1)


def _referenced(config: str) -> Iterator[str]:
    if not links_outside(config) and os.path.isfile(config):
        for result in read_chunks(text_chunks(config), config, Reading()):
            # A bad reference is reported when the config is read.
            with suppress(InputError):
                if isinstance(result, Reference):
                    yield from referenced_files(result, Boundary.around(config))
