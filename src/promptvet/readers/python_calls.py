"""What a Python call sends beside the strings that were read from it."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from promptvet.document.prompt import Prompt
from promptvet.readers.leftovers import leaving, undescriptive

_HOLDING = frozenset(
    """messages system instructions system_prompt system_instruction system_message input prompt
    contents""".split()
)
_CALLING = ("tool_calls", "function_call", "tool_call_id")
_MOST_NAMES_FOLLOWED = 50


def with_calls(
    prompts: Sequence[Prompt], nodes: Sequence[ast.AST], constants: Mapping[str, ast.expr]
) -> list[Prompt]:
    """The prompts, with the other arguments of their calls named as not sent."""
    by_line = defaultdict(set)
    for number, prompt in enumerate(prompts):
        for turn in prompt.messages:
            by_line[turn.anchors[0].line].add(number)
    unused: dict[int, dict[str, None]] = defaultdict(dict)
    refusals: dict[int, dict[str, None]] = defaultdict(dict)
    for node in nodes:
        arguments = _arguments(node)
        held = [value for key, value in arguments.items() if key in _HOLDING]
        if held and (isinstance(node, ast.Call) or "messages" in arguments):
            names, faults = [key for key in arguments if key not in _HOLDING], []
        elif isinstance(node, ast.List) and any("role" in _arguments(each) for each in node.elts):
            others = (item for item in node.elts if not isinstance(item, ast.Dict | ast.Call))
            held, names, faults = [node], [ast.unparse(item)[:60] for item in others], _faults(node)
        else:
            continue
        for number in {n for line in _lines(held, constants) for n in by_line.get(line, ())}:
            unused[number] |= dict.fromkeys(undescriptive(names))
            refusals[number] |= dict.fromkeys(faults)
    return [leaving(prompt, unused[n], refusals[n]) for n, prompt in enumerate(prompts)]


def _arguments(node: ast.AST) -> dict[str, ast.expr]:
    if isinstance(node, ast.Call):
        return {
            each.arg or f"**{ast.unparse(each.value)[:60]}": each.value for each in node.keywords
        }
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ()
    return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}


def _faults(chat: ast.List) -> list[str]:
    faults = []
    for number, turn in enumerate(map(_arguments, chat.elts), 1):
        content = turn.get("content")
        if any(key in turn for key in _CALLING):
            faults.append(f"turn {number} is about a tool call, which is not read from Python")
        elif isinstance(content, ast.List) and [
            "text" in _arguments(part) for part in content.elts
        ] != [True]:
            faults.append(f"turn {number} has parts other than one text, which are not read")
    return faults


def _lines(values: list[ast.expr], constants: Mapping[str, ast.expr]) -> Iterator[int]:
    """The lines of these expressions, and of the constants that they are made of."""
    waiting = list(values)
    seen: set[str] = set()
    while waiting and len(seen) <= _MOST_NAMES_FOLLOWED:
        value = waiting.pop()
        yield from range(value.lineno, (value.end_lineno or value.lineno) + 1)
        for node in ast.walk(value):
            if isinstance(node, ast.Name) and node.id in constants and node.id not in seen:
                seen.add(node.id)
                waiting.append(constants[node.id])
