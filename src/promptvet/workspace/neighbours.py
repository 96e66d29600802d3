"""What only the files around a prompt can tell, since readers and rules are pure."""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.readers.links import linked_paths
from promptvet.workspace.boundary import Boundary, OutsideError
from promptvet.workspace.text_files import text_chunks

_SAMPLE_FILE = re.compile(r"\$\{file:(.+\.(?:json|ya?ml))\}")


def with_neighbours(prompt: Prompt, folder: Path, boundary: Boundary) -> Prompt:
    """The prompt with what it takes from other files. One that is not read becomes a refusal."""
    if prompt.format == "skill":
        return _with_links(prompt, folder, boundary)
    sample = _SAMPLE_FILE.fullmatch(str(prompt.front_matter.get("sample")))
    if not sample or prompt.format != "prompty":
        return prompt
    from promptvet.readers.rows import rows_of

    try:
        path = boundary.confine(folder / sample[1])
        rows = list(rows_of(text_chunks(path), path, ()))
    except InputError as error:
        return replace(prompt, variables=None, refusals=(*prompt.refusals, error.cause))
    cases = tuple(row[1] for row in rows if not isinstance(row, InputError))
    # The sample declares variables too, so without it they are unknown.
    variables = prompt.variables.union(*cases) if prompt.variables and cases else None
    return replace(prompt, cases=cases or prompt.cases, variables=variables)


def refers_to_files(path: str, data: bytes) -> bool:
    """Whether other files shape this one's prompts, so that its bytes are no key for a cache."""
    return path.lower().endswith(".prompty") and b"${file:" in data.replace(b"\0", b"")


def _with_links(skill: Prompt, folder: Path, boundary: Boundary) -> Prompt:
    missing = (path for path in linked_paths(skill) if is_missing(folder / path, boundary))
    name = Path(os.path.abspath(folder)).name  # noqa: PTH100
    return replace(skill, missing_files=frozenset(missing), folder=name)


def is_missing(path: Path, boundary: Boundary) -> bool:
    """Whether a link leads nowhere. What lies outside the project is not looked at."""
    try:
        return not os.path.exists(boundary.confine(path))  # noqa: PTH110
    except OutsideError:
        return False
