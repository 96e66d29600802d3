"""Regular expressions by JavaScript's rules or Python's. Run these through `bounded`."""

import re
from functools import lru_cache

import regex
import regress

from promptvet.document.lexical import SURROGATE
from promptvet.errors import InputError
from promptvet.trials.assertion_types import UncheckableError
from promptvet.trials.assertions.utf16 import code_units

# The engine takes no surrogates, so the private characters just above stand in for them.
_STAND_INS = {unit: unit + 0x800 for unit in range(0xD800, 0xE000)}
_STAND_IN = re.compile(r"[\ue000-\ue7ff]|\\u[eE][0-7]")
_REPEATED_BOUNDARY = re.compile(r"(\\[bB](?:[*+?]|\{\d+,?\d*\}))|\\.|\[(?:\\.|[^]])*+\]?")
_ESCAPE = re.compile(r"\\(?:u([dD][89a-fA-F][0-9a-fA-F]{2})|(u\{)|.)", re.DOTALL)


def first_match(pattern: str, texts: list[str], javascript: bool) -> str | None:
    """The start of what the pattern finds in any of the texts."""
    if not javascript:
        try:
            compiled = regex.compile(pattern)
        except (regex.error, RecursionError, OverflowError) as error:
            if not is_pattern(pattern):
                raise InputError(f"the pattern is not valid: {error}") from None
        else:
            return next((match[0][:40] for text in texts if (match := compiled.search(text))), None)
    engine = _in_code_units(pattern)
    for text in map(code_units, texts):
        if SURROGATE.search(pattern + text) and _STAND_IN.search(pattern + text):
            raise UncheckableError("emoji and private-use characters cannot be matched together")
        encoded = text.translate(_STAND_INS)
        if found := engine.find(encoded):
            before, matched = (
                encoded.encode()[: found.range().start],
                encoded.encode()[found.range()],
            )
            start = len(before.decode())
            units = text[start : start + len(matched.decode())][:40]
            return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return None


def is_pattern(text: str) -> bool:
    try:
        _in_code_units(text)
    except InputError:
        return False
    return True


def schema_matches(pattern: str, text: str, strict: bool) -> bool:
    """A schema's patterns are JavaScript's with the `u` flag. Unless `strict`, or else Python's."""
    try:
        return _compiled(pattern, "u").find(text.translate(_STAND_INS)) is not None
    except InputError:
        if strict:
            raise
        return first_match(pattern, [text], javascript=False) is not None


def _in_code_units(pattern: str) -> regress.Regex:
    """Without the `u` flag, JavaScript sees an emoji as two characters and `\\u{` as `u{`."""

    def escape(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else match[2] or match[0]

    return _compiled(_ESCAPE.sub(escape, code_units(pattern)), "")


@lru_cache(maxsize=256)
def _compiled(pattern: str, flags: str) -> regress.Regex:
    # The engine would let a word boundary be repeated.
    if any(match[1] for match in _REPEATED_BOUNDARY.finditer(pattern)):
        raise InputError("the pattern is not valid in JavaScript: nothing to repeat")
    try:
        return regress.Regex(pattern.translate(_STAND_INS), flags)
    except regress.RegressError as error:
        raise InputError(f"the pattern is not valid in JavaScript: {error}") from None
