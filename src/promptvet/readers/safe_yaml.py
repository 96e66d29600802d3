"""YAML, loaded safely and within the limits on depth and alias expansion."""

from collections.abc import Iterator
from typing import Any

import yaml

from promptvet.errors import InputError
from promptvet.readers.duplicate_keys import Repeating, first_repeat, written_twice
from promptvet.readers.limits import MAX_ALIASED_CHARACTERS, MAX_DEPTH, TOO_DEEP
from promptvet.readers.nodes import as_spelled


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Keeps dates, and a lone `=`, as the text that was written, and notes repeated keys."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.repeats: dict[yaml.Node, yaml.Node | None] = {}

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        # Once `<<` is merged in, a key that overrides it looks like a repeat.
        if node not in self.repeats:
            keys = [key for key, _ in node.value if isinstance(key.value, str)]
            at = first_repeat(key.value if key.value != "<<" else key for key in keys)
            self.repeats[node] = None if at is None else keys[at]
        super().flatten_mapping(node)

    def construct_map(self, node: yaml.MappingNode) -> Iterator[dict[Any, Any]]:
        if isinstance(node, yaml.MappingNode):
            self.flatten_mapping(node)
        key = self.repeats.get(node)
        data = Repeating(key.value) if key else {}
        yield data
        data.update(self.construct_mapping(node))


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.construct_map)
for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", yaml.SafeLoader.construct_yaml_str)


def load_yaml(text: str, unique: bool = True) -> Any:
    """The data of the first document."""
    return next((data for data, _ in load_documents(text, unique)), None)


def load_documents(text: str, unique: bool = True) -> list[tuple[Any, yaml.Node]]:
    """The data and the node tree of each document. Keys may be asked to be `unique`."""
    try:
        _check_limits(text)
        loader = _Loader(text)
        documents = []
        while loader.check_node():
            node = loader.get_node()
            documents.append((loader.construct_document(node), node))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        # A quote or bracket left open is noticed far from where it opens.
        if error.context_mark and any(word in str(error.context) for word in _OPENED):
            mark = error.context_mark
        cause = " ".join(part for part in (error.problem, error.context) if part)
        if "nesting depth" in cause:
            cause = TOO_DEEP
        elif mark and text.startswith("\t", mark.index):
            cause = "it is indented with a tab; use spaces"
        elif mark and ":\xa0" in "".join(text.split("\n")[max(0, mark.line - 1) : mark.line + 1]):
            cause = "a no-break space (U+00A0) follows a colon; use a plain space"
        raise InputError(f"not valid YAML: {cause}", line=mark.line + 1 if mark else None) from None
    except (yaml.YAMLError, ValueError, LookupError, RecursionError) as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}") from None
    if unique and (key := next(filter(None, loader.repeats.values()), None)):
        raise InputError(written_twice(key.value), line=key.start_mark.line + 1)
    return documents


def as_written(data: Any, node: yaml.Node) -> Any:
    """The data, with text for keys and for the scalars that would print as something else."""
    if isinstance(data, dict) and isinstance(node, yaml.MappingNode):
        children = {key.value: child for key, child in node.value}
        if len(children) != len(data):
            return data
        pairs = zip(children.items(), data.values(), strict=True)
        return {key: as_written(value, child) for (key, child), value in pairs}
    if isinstance(data, list) and isinstance(node, yaml.SequenceNode):
        return [as_written(*pair) for pair in zip(data, node.value, strict=True)]
    return as_spelled(data, node.value)


_OPENED = ("quoted scalar", "flow", "simple key")


def _check_limits(text: str) -> None:
    """Measure on the event stream, since building the tree is what would not end."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    size = aliased = 0
    for event in yaml.parse(text, _Loader):
        cause = None
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 10
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            # Until it is closed, an alias to this collection would repeat it for ever.
            sizes[event.anchor] = MAX_ALIASED_CHARACTERS + 1
            size += 10
            cause = TOO_DEEP if len(opened) > MAX_DEPTH else None
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = size - before
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
            aliased += sizes.get(event.anchor, 0)
            if aliased > MAX_ALIASED_CHARACTERS:
                cause = f"its YAML aliases expand past {MAX_ALIASED_CHARACTERS:,} characters"
        if cause:
            raise InputError(cause, line=event.start_mark.line + 1 if event.start_mark else None)
