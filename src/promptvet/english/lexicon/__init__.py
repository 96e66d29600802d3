"""The vocabulary, kept in the TOML files of this folder, which share one set of names.

A string is a list of phrases, separated by commas. A table maps the phrases of each list to its
key. The table `patterns` names pieces of grammar for the matcher. Phrases are written as they are
tokenised: in lower case and American spelling, with contractions spelt out.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def entries() -> dict[str, Any]:
    merged: dict[str, Any] = {"patterns": {}}
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        content = tomllib.loads(file.read_text(encoding="utf-8"))
        merged["patterns"] |= content.pop("patterns", {})
        merged |= content
    return merged


@cache
def table(name: str) -> dict[str, str]:
    """Each phrase of a table, with the key that it stands under."""
    return {phrase: key for key, listing in entries()[name].items() for phrase in _split(listing)}


@cache
def words(name: str) -> frozenset[str]:
    """The phrases of a list, of a whole table, or of one list in it: `comparators.at_most`."""
    outer, _, key = name.partition(".")
    entry = entries()[outer][key] if key else entries()[outer]
    return frozenset(_split(entry) if isinstance(entry, str) else table(name))


def _split(listing: str) -> list[str]:
    return list(filter(None, " ".join(listing.split()).removesuffix(",").split(", ")))
