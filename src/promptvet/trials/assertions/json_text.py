"""The JSON that a reply is, or holds."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NoReturn

import yaml

from promptvet.document.lexical import BRACE, json_starts
from promptvet.trials.assertion_types import UncheckableError

NOT_JSON = object()

# promptfoo passes over a longer object.
_LONGEST_OBJECT = 100_000
_QUOTED_OR_SLASHES = re.compile(
    r"""(?<![a-zA-Z])'(?:\\.|'(?=[a-zA-Z])|[^'\n])*+'?|"(?:\\.|[^"\n])*+"?|(//+)(.*)"""
)
_QUOTED_OR_EMPTY = re.compile(r'"(?:\\.|[^"\n])*+"|(:)(?=[]},])')
# YAML that parsers disagree on: a colon or `?` with no key, and a comment that touches a value.
_DISPUTED = re.compile(r"[{\[,:]\s*+[:?]|[]}\"',:{\[]#")


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


def _integer(digits: str) -> float:
    return int(digits) if len(digits) < 300 else float(digits)


_DECODER = json.JSONDecoder(parse_constant=_refuse, parse_int=_integer)


class _CoreLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """YAML 1.2, in which `no` and `12:30` are text. Keys are text, as in JavaScript."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        pairs = super().construct_mapping(node, deep).items()
        return {key if isinstance(key, str) else json.dumps(key): value for key, value in pairs}


for _tag, _form in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "float": r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?",
}.items():
    _CoreLoader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_form})\Z"), None
    )
_CoreLoader.add_constructor(
    "tag:yaml.org,2002:float", lambda _, node: _whole(float(str(node.value)))
)


def parse(text: str) -> Any:
    """The data, or NOT_JSON."""
    try:
        return _DECODER.decode(text)
    except ValueError:
        return NOT_JSON
    except RecursionError:
        raise UncheckableError("the JSON is nested too deeply") from None


def parse_yaml(text: str) -> Any:
    """The data, or NOT_JSON. Run it through `bounded`."""
    try:
        return yaml.load(text, _CoreLoader)
    except (yaml.YAMLError, ValueError, TypeError, RecursionError):
        return NOT_JSON


def same(left: object, right: object) -> bool:
    """Whether two pieces of JSON are equal: 1 is 1.0, and is not `true`."""
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        ours, theirs = ({str(k): v for k, v in side.items()} for side in (left, right))
        return ours.keys() == theirs.keys() and all(same(v, theirs[k]) for k, v in ours.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and left == right


def held(text: str, citations: bool) -> Iterator[Any]:
    """The outermost arrays and objects. Without `citations`, `[1]` within a line is not one."""
    for openers in ("{[", "{"):
        done = 0
        for start in json_starts(text, openers):
            if start < done or not (found := _at(text, start)):
                continue
            data, done = found
            is_alone = text[start - 1 : start] in "\n" and text[done : done + 1] in "\r\n"
            if citations or is_alone or not _is_citation(text[start:done]):
                yield data


def held_by_promptfoo(text: str) -> Iterator[Any]:
    """Objects only. What is not JSON is read as YAML, once missing braces are added."""
    done = 0
    for start in json_starts(text, "{"):
        if start < done:
            continue
        found = _at(text, start)
        if not found or found[1] - start > _LONGEST_OBJECT:
            found = _loosely_at(text, start)
        if found:
            data, done = found
            yield data


def _is_citation(written: str) -> bool:
    return written.startswith("[") and not written[1:-1].strip("0123456789, ")


def _at(text: str, start: int) -> tuple[Any, int] | None:
    try:
        return _DECODER.raw_decode(text, start)
    except ValueError:
        return None
    except RecursionError:
        raise UncheckableError("the JSON is nested too deeply") from None


def _loosely_at(text: str, start: int) -> tuple[Any, int] | None:
    depth, end = 0, min(len(text), start + _LONGEST_OBJECT)
    for brace in BRACE.finditer(text, start, end):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            end = brace.end()
            break
    if end == start + 1:
        return None
    loose = _QUOTED_OR_SLASHES.sub(_comment, text[start:end] + "}" * depth)
    # libyaml wants a space after the colon of an empty value.
    loose = _QUOTED_OR_EMPTY.sub(lambda match: match[0] + " " * bool(match[1]), loose)
    data = parse_yaml(loose)
    # Unlike promptfoo's parser, it also wants each key on one line.
    is_wrapped = data is NOT_JSON and parse_yaml(" ".join(loose.split("\n"))) is not NOT_JSON
    if is_wrapped or _DISPUTED.search(_QUOTED_OR_EMPTY.sub(lambda match: match[1] or '""', loose)):
        raise UncheckableError("the reply has braces that promptfoo may or may not take for JSON")
    return (data, end) if isinstance(data, dict) else None


def _comment(match: re.Match[str]) -> str:
    """`//` starts a comment, except in quotes or in an address."""
    if not match[1]:
        return match[0]
    word = (match.string[max(0, match.start() - 2000) : match.start()] + "//").split()[-1]
    if "://" in word:
        return match[1] + _QUOTED_OR_SLASHES.sub(_comment, match[2])
    return "#" * (len(match[1]) // 2) + match[2]


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number
