"""YAML that is only lines of `key: text`, as most front matter is, read without loading PyYAML."""

_KEY_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
_LONGEST_KEY = 100
# YAML 1.1 reads these as truth values or as nothing.
_NOT_TEXT = frozenset("yes no true false on off null".split())


def flat_mapping(source: str) -> dict[str, str] | None:
    """What YAML would load, or None if `source` holds anything that is not plainly text."""
    mapping: dict[str, str] = {}
    for line in filter(None, source.split("\n")):
        key, _, value = line.partition(": ")
        is_key = len(key) <= _LONGEST_KEY and _KEY_CHARACTERS.issuperset(key) and _is_plain(key)
        text = _text(value.strip(" ")) if is_key and line.isprintable() else None
        if text is None or key in mapping:
            return None
        mapping[key] = text
    return mapping or None


def _text(value: str) -> str | None:
    quote, inside = value[:1], value[1:-1]
    if quote in ("'", '"'):
        closed = len(value) > 1 and value.endswith(quote)
        return inside if closed and quote not in inside and "\\" not in inside else None
    return value if _is_plain(value) else None


def _is_plain(value: str) -> bool:
    """A letter starts no number, date, list, alias or block."""
    is_text = value[:1].isalpha() and value.lower() not in _NOT_TEXT
    return is_text and ": " not in value and " #" not in value and not value.endswith(":")
