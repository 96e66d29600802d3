"""`${file:}` and `${env:}` in a Prompty's front matter. The environment is never read."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from promptvet.errors import InputError
from promptvet.readers.limits import MAX_ALIASED_CHARACTERS, MAX_DEPTH

# The data of a file, by the name that the front matter gives it.
ReadFile = Callable[[str], Any]

_REFERENCE = re.compile(r"\s*+\$\{(file|env):(.*)\}\s*+", re.I | re.S)
# Where to send the call and with what key is `--model`'s to say.
_CONNECTION = re.compile(r"(?:model|tools\.\d++)\.connection|model\.configuration\..*(?:key|point)")
_GONE = object()


class References:
    """Fills in references, and keeps what must be said of those that it could not."""

    def __init__(self, read_file: ReadFile) -> None:
        self.unused: list[str] = []
        self.refusals: list[str] = []
        self._read_file = read_file
        self._size = 0

    def resolve(self, front_matter: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return dict(self._resolve(front_matter, "", (), 0))
        except InputError as error:
            self.refusals.append(error.cause)
            return {}

    def _resolve(self, value: Any, key: str, files: tuple[str, ...], depth: int) -> Any:
        self._size += 20 + (len(value) if isinstance(value, str) else 0)
        if self._size > MAX_ALIASED_CHARACTERS or depth > MAX_DEPTH:
            raise InputError("its front matter is too large or too deep with the files it names")
        if _CONNECTION.fullmatch(key):
            return None
        if isinstance(value, Mapping | list):
            pairs = value.items() if isinstance(value, Mapping) else enumerate(value)
            found = {
                name: self._resolve(item, f"{key}.{name}".lstrip("."), files, depth + 1)
                for name, item in pairs
            }
            kept = {name: item for name, item in found.items() if item is not _GONE}
            return kept if isinstance(value, Mapping) else list(kept.values())
        if not isinstance(value, str) or not (reference := _REFERENCE.fullmatch(value)):
            return value
        if reference[1].lower() == "env":
            return self._default(key, *reference[2].partition(":")[::2])
        name = reference[2]
        try:
            if name in files:
                raise InputError("the file refers to itself")
            data = self._read_file(name)
        except InputError as error:
            self.refusals.append(f"`{key}: ${{file:{name}}}` cannot be read: {error.cause}")
            return _GONE
        return self._resolve(data, key, (*files, name), depth + 1)

    def _default(self, key: str, variable: str, default: str) -> object:
        if key.startswith("model.configuration"):
            return default or None
        if default:
            self.unused.append(f"${{env:{variable}}}")
        elif key.partition(".")[0] in ("model", "metadata"):
            self.unused.append(key)
        else:
            self.refusals.append(
                f"`{key}` comes from the environment, which is never read into a request; "
                f"give it a default, as in `${{env:{variable}:value}}`"
            )
        return default or _GONE
