"""The models whose failure rates are known, and finding one by what a user calls it."""

import re

from promptvet.errors import SettingsError
from promptvet.metrics.risk_weights import load_weights

_PROVIDERS = ("openai", "anthropic", "ollama", "local")
_PACKAGING = frozenset(("instruct", "chat", "latest", "meta", "llm", "gptq", "awq", "int4"))
# The 3-5 of claude-3-5-sonnet is a version; the 5-7 of qwen2.5-7b is not.
_NAME_PART = re.compile(
    r"(?P<date>\d{4}-?\d\d-?\d\d)|(?:\d+[-_ ]\d(?![\d.b]))"
    r"|int4|\d+(?:\.\d+)?(?:[bo](?![a-z]))?|[a-z]+"
)
_AS_POINT = str.maketrans("-_ ", "...")


def known_models() -> list[str]:
    return sorted(load_weights().models, key=str.lower)


def find_model(name: str) -> str:
    """The known model that `name` means, whatever its case, punctuation, provider or date."""
    wanted, models = _tokens(name), known_models()
    same = [model for model in models if wanted == _tokens(model)]
    matches = same or [model for model in models if wanted and wanted <= _tokens(model)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise SettingsError(f"{name!r} could be any of: {', '.join(matches)}")
    raise SettingsError(f"no failure rates for {name!r}; they are known for: {', '.join(models)}")


def _tokens(name: str) -> set[str]:
    provider, _, rest = name.lower().partition(":")
    bare = (rest if provider in _PROVIDERS else name.lower()).rpartition("/")[2]
    parts = (part[0] for part in _NAME_PART.finditer(bare) if not part["date"])
    return {part.translate(_AS_POINT) for part in parts} - _PACKAGING
