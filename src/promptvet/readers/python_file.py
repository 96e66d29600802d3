"""Prompts in Python source, found in its syntax tree. The module is never imported."""

import ast
import warnings
from collections.abc import Iterator

from msgspec.structs import replace

from promptvet.document.prompt import Prompt, Reading, Role, Syntax
from promptvet.errors import InputError
from promptvet.readers.excerpts import Page
from promptvet.readers.limits import NoPromptError
from promptvet.readers.names import is_prose, names_a_prompt, role_named
from promptvet.readers.plain import prompt_from_turns
from promptvet.readers.python_calls import with_calls
from promptvet.readers.python_strings import Strings, Text, called, constants_of

# A turn's role, and the expression that gives its text.
Turn = tuple[Role | None, ast.expr]

_SYSTEM = ("system", "instructions", "system_prompt", "system_instruction", "system_message")
_TERMINAL = ("option", "Option", "argument", "Argument", "add_argument", "input", "getpass", "ask")


def parse_python(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise InputError(f"not valid Python: {error.msg}", line=error.lineno) from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError("not valid Python: it holds a null byte or is nested too deep") from None


def read(text: str, path: str | None, format: str, reading: Reading) -> Iterator[Prompt]:
    tree = parse_python(text)
    nodes = list(ast.walk(tree))
    formatted = {
        called(node.value)
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr in ("format", "format_map")
    }
    strings = Strings(Page(text), constants_of(tree), formatted)
    templated = {
        inner
        for node in nodes
        if isinstance(node, ast.Call) and _is_template(node)
        for inner in _arguments(node)
    }
    try:
        # Chats come first, so that a constant is read with the turns that it is sent with.
        found = [_prompt(turns, strings, templated) for turns in _chats(nodes, strings)]
        found += [_prompt([turn], strings, templated) for node in nodes for turn in _lone(node)]
    except RecursionError:
        raise InputError("its strings are built from too long a chain of expressions") from None
    prompts = sorted(filter(None, found), key=lambda prompt: prompt.source.line)
    if not prompts:
        raise NoPromptError(
            "no prompt found: no string named like one, `system=` argument or role dictionary"
        )
    yield from with_calls(prompts, nodes, strings.constants)


def _is_template(call: ast.Call) -> bool:
    """Whether LangChain fills in the braces of this call's strings."""
    name = called(call)
    other_syntax = any(keyword.arg == "template_format" for keyword in call.keywords)
    return not other_syntax and (
        name in ("from_template", "from_messages") or name.endswith("PromptTemplate")
    )


def _arguments(call: ast.Call) -> Iterator[ast.expr]:
    for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
        yield argument
        for item in argument.elts if isinstance(argument, ast.List) else ():
            yield from item.elts if isinstance(item, ast.Tuple) else ()


def _chats(nodes: list[ast.AST], strings: Strings) -> Iterator[list[Turn]]:
    listed: set[ast.AST] = set()
    for node in nodes:
        named = _named(node) if isinstance(node, ast.Call | ast.Dict) else {}
        turns: list[Turn] = [("system", named[key]) for key in _SYSTEM if key in named]
        if turns:
            rest = next((named[k] for k in ("messages", "input", "prompt") if k in named), None)
            held = strings.constants.get(rest.id, rest) if isinstance(rest, ast.Name) else rest
            listed.update(filter(None, [held]))
            if isinstance(held, ast.List):
                turns += _turns(held)
            elif rest and "messages" not in named:
                turns.append(("user", rest))
            yield turns
    for node in nodes:
        if isinstance(node, ast.List | ast.Tuple) and node not in listed:
            yield _turns(node)


def _turns(node: ast.List | ast.Tuple) -> list[Turn]:
    return [turn for item in node.elts if (turn := _turn(item) or _pair(item))]


def _named(node: ast.Call | ast.Dict) -> dict[str, ast.expr]:
    if isinstance(node, ast.Call):
        return {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    pairs = zip(node.keys, node.values, strict=True)
    return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}


def _turn(node: ast.AST) -> Turn | None:
    """A role dictionary, or a call such as `SystemMessage(content=...)`."""
    if not isinstance(node, ast.Call | ast.Dict):
        return None
    named = _named(node)
    role = role_named(getattr(named.get("role"), "value", None))
    content = named.get("content")
    if isinstance(node, ast.Call) and not role and called(node).endswith("Message"):
        role = role_named(called(node).removesuffix("Message"))
        content = content or next(iter(node.args), None)
    return (role, _text_part(content)) if role and content else None


def _pair(node: ast.expr) -> Turn | None:
    match node:
        case ast.Tuple(elts=[ast.Constant(value="system" | "human" | "user" | "ai" as name), text]):
            return role_named(name), text
    return None


def _text_part(content: ast.expr) -> ast.expr:
    parts = content.elts if isinstance(content, ast.List) else ()
    texts = (_named(part).get("text") for part in parts if isinstance(part, ast.Dict))
    return next(filter(None, texts), content)


def _lone(node: ast.AST) -> Iterator[Turn]:
    """Strings that are named like a prompt, and messages outside any list."""
    if turn := _turn(node):
        yield turn
    match node:
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target) if node.value:
            yield from _values(target, called(target), node.value)
        case ast.AugAssign(target=target, op=ast.Add()):
            yield from _values(target, called(target), node.value)
        case ast.FunctionDef(name=name, body=[*_, ast.Return(value=ast.expr() as value)]):
            yield from _values(None, name, value)
        case ast.Call() if _is_template(node):
            yield from (
                (None, text) for text in [*node.args[:1], _named(node).get("template")] if text
            )
        case ast.Call() | ast.Dict() if called(node) not in _TERMINAL:
            for key, value in _named(node).items():
                yield from _values(None, key, value)


def _values(target: ast.expr | None, name: str, value: ast.expr) -> Iterator[Turn]:
    if not names_a_prompt(name):
        return
    role: Role | None = "system" if "system" in name.lower() else None
    if isinstance(value, ast.Dict | ast.List | ast.Tuple) and name.lower().endswith("prompts"):
        values = value.values if isinstance(value, ast.Dict) else value.elts
        yield from ((role, each) for each in values)
    elif isinstance(value, ast.IfExp):
        yield from ((role, value.body), (role, value.orelse))
    else:
        # By way of its name, a constant is known to be formatted elsewhere.
        yield from ((role, each) for each in (target, value) if each)


def _prompt(turns: list[Turn], strings: Strings, templated: set[ast.expr]) -> Prompt | None:
    texts = [strings.text(node) for _, node in turns]
    own = [(text, node) for text, (_, node) in zip(texts, turns, strict=True) if text]
    if not any(is_prose(text.excerpt.text) for text, _ in own):
        return None
    messages = [
        strings.page.message((text or Text(strings.placeholder(node))).excerpt, role)
        for text, (role, node) in zip(texts, turns, strict=True)
    ]
    prompt = prompt_from_turns(messages, messages[0].anchors[0].line, "python")
    # One syntax serves all turns, so braces in a plain string leave it open.
    formatted = [text.formatted or node in templated for text, node in own]
    plain_braces = any(
        {"{", "}"} & set(text.excerpt.text) and not filled
        for (text, _), filled in zip(own, formatted, strict=True)
    )
    filled_turns = frozenset(
        number
        for number, (text, (_, node)) in enumerate(zip(texts, turns, strict=True))
        if text and (text.formatted or node in templated)
    )
    syntax: Syntax = "python" if any(formatted) and not plain_braces else "any"
    return replace(prompt, syntax=syntax, formatted=filled_turns)
