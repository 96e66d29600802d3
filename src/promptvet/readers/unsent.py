"""What a prompt's file holds beside the prompt, and nothing sends."""

from collections.abc import Iterable

from msgspec.structs import replace

from promptvet.document.prompt import Prompt
from promptvet.readers.nodes import normal_key

_DESCRIPTIVE = frozenset(
    """id name title description tags author authors version metadata license $schema""".split()
)
_MOST_NAMES = 200


def undescriptive(keys: Iterable[str], prefix: str = "") -> tuple[str, ...]:
    """The keys that do more than describe."""
    names = [prefix + key for key in keys if normal_key(key) not in _DESCRIPTIVE]
    more = len(names) - _MOST_NAMES
    return (*names[:_MOST_NAMES], f"{more:,} other keys") if more > 0 else tuple(names)


def leaving(prompt: Prompt, unused: Iterable[str], refusals: Iterable[str] = ()) -> Prompt:
    """The prompt with more keys that it does not use, and more reasons not to send it."""
    return replace(
        prompt, unused=prompt.unused + tuple(unused), refusals=prompt.refusals + tuple(refusals)
    )
