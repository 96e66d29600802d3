"""The vocabulary, kept in the TOML files of this folder, which share one set of names.

A string is a list of phrases, separated by commas. A table maps the phrases of each list to its
key. The table `patterns` names pieces of grammar for the matcher. Phrases are written as they are
tokenised: in lower case and American spelling, with contractions spelt out.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

# Files are read only until a name is found, so those that `check` does without come last.
_LAST = ("advice", "audit", "editing", "metrics", "open_ended")
FILES = sorted(Path(__file__).parent.glob("*.toml"), key=lambda file: (file.stem in _LAST, file))


@cache
def entries(file: Path) -> dict[str, Any]:
    content = tomllib.loads(file.read_text(encoding="utf-8"))
    return {f"<{name}>": each for name, each in content.pop("patterns", {}).items()} | content


def entry(name: str) -> Any:
    """A list, a table or a `<pattern>` as it is written."""
    for content in map(entries, FILES):
        if name in content:
            return content[name]
    raise KeyError(name)


@cache
def table(name: str) -> dict[str, str]:
    """Each phrase of a table, with the key that it stands under."""
    return {phrase: key for key, listing in entry(name).items() for phrase in _split(listing)}


@cache
def words(name: str) -> frozenset[str]:
    """The phrases of a list, of a whole table, or of one list in it: `comparators.at_most`."""
    outer, _, key = name.partition(".")
    found = entry(outer)[key] if key else entry(outer)
    return frozenset(_split(found) if isinstance(found, str) else table(name))


def _split(listing: str) -> list[str]:
    return list(filter(None, " ".join(listing.split()).removesuffix(",").split(", ")))
