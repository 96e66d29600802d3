"""`{{env.NAME}}`, which is filled from a config's own `env` and never from the process's."""

import re
from collections.abc import Mapping
from typing import Any

from promptvet.errors import InputError
from promptvet.trials.templates import javascript as js
from promptvet.trials.templates import nunjucks
from promptvet.trials.values import plain

_TAG = re.compile(r"\{\{(?:(?!\{\{|\}\}).)*+\}\}", re.DOTALL)
_MENTION = re.compile(r"(?<![\w.])env[.\[]")


class Environment(js.Sealed):
    """Asking for a name that the config does not set is an InputError."""

    def __init__(self, given: Mapping[str, Any] | None = None) -> None:
        self._given = given or {}

    def member(self, name: str) -> str:
        value = plain(self._given.get(name))
        if value is None or _MENTION.search(text := js.to_text(value)):
            raise InputError(
                f"`env.{name}` would come from the process's environment, which is never sent; "
                "give its value under the config's `env`"
            )
        return text

    def refuse(self) -> InputError:
        return InputError("`env` as a whole holds the process's environment, which is never sent")

    def fill(self, data: Any) -> Any:
        """Data of the config's own file, with only the tags that mention `env` filled in."""
        if isinstance(data, Mapping):
            return {key: self.fill(item) for key, item in data.items()}
        if isinstance(data, list):
            return [self.fill(item) for item in data]
        return _TAG.sub(self._tag, data) if isinstance(data, str) and "{{" in data else data

    def _tag(self, tag: re.Match[str]) -> str:
        return nunjucks.render(tag[0], {"env": self}) if _MENTION.search(tag[0]) else tag[0]
