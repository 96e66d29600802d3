"""A case's values as text."""

import msgspec


def as_text(value: object) -> str:
    """A value as it appears in a message: text as it is, anything else as JSON."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=0).decode()
