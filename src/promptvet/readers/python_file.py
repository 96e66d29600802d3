"""Prompts in Python source, found in its syntax tree. The module is never imported."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from promptvet.document.prompt import Entry, Prompt, Reading, Role
from promptvet.errors import InputError
from promptvet.readers.excerpts import Page
from promptvet.readers.limits import NoPromptError
from promptvet.readers.names import is_prose, names_a_prompt
from promptvet.readers.plain import prompt_from_turns
from promptvet.readers.python_chats import Chat, Turn, chat_at
from promptvet.readers.python_completeness import Accounts, Found
from promptvet.readers.python_flow import FILLERS, is_template, reach, template_text
from promptvet.readers.python_names import Names, called, named
from promptvet.readers.python_strings import Strings, Text
from promptvet.readers.unsent import leaving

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
    strings = Strings(Page(text), Names(parse_python(text)))
    try:
        prompts = sorted(_prompts(strings), key=lambda prompt: prompt.source.line)
    except RecursionError:
        raise InputError("its strings are built from too long a chain of expressions") from None
    if not prompts:
        raise NoPromptError(
            "no prompt found: no string named like one, `system=` argument or role dictionary"
        )
    yield from prompts


def _prompts(strings: Strings) -> Iterator[Prompt]:
    found: list[Found] = []
    wordless = []
    for chat in _chats(strings):
        texts = (strings.text(turn.content) for turn in chat.turns)
        if any(text and is_prose(text.excerpt.text) for text in texts):
            found.append(_followed(chat, strings))
        else:
            wordless.append(chat)
    # What a larger prompt has read is a part of that one.
    parts = {node for each in found for node in each.read if node is not each.chat.root}
    found = [each for each in found if each.chat.root not in parts]
    accounts = Accounts(found, wordless, strings)
    alike = defaultdict(list)
    for each in found:
        spans = [text.excerpt.marks if text.read else None for text in each.texts]
        said = [(text.excerpt.text, text.defaults) for text in each.texts]
        roles = [getattr(entry, "role", entry) for entry in each.chat.entries]
        alike[repr((spans, said, roles))].append(each)
    for group in alike.values():
        yield _prompt(group, accounts, strings.page)


def _chats(strings: Strings) -> Iterator[Chat]:
    names = strings.names
    for node in names.nodes:
        inner = isinstance(node, ast.BinOp) and isinstance(names.parents[node], ast.BinOp)
        if isinstance(node, ast.expr) and not inner and (chat := chat_at(node, strings)):
            yield chat
    roles: dict[ast.expr, Role | None] = {}
    for role, value in (each for node in names.nodes for each in _lone(node)):
        # A template is one prompt, however often it is filled in.
        root = names.resolved(value)
        for _ in range(3):
            if isinstance(root, ast.Call) and called(root) == "format":
                root = names.resolved(getattr(root.func, "value", root))
        roles[root] = roles.get(root) or role
    yield from (Chat(root, [Turn(role, root)]) for root, role in roles.items())


def _lone(node: ast.AST) -> Iterator[tuple[Role | None, ast.expr]]:
    """Strings that are named like a prompt, or that a template is made of."""
    match node:
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target) if node.value:
            yield from _values(called(target), node.value)
        case ast.AugAssign(target=target, op=ast.Add()):
            yield from _values(called(target), node.value)
        case ast.FunctionDef(name=name, body=[*_, ast.Return(value=ast.expr() as value)]):
            yield from _values(name, value)
        case ast.Call() if is_template(node):
            yield from ((None, text) for text in [template_text(node)] if text)
        case ast.Call() | ast.Dict() if called(node) not in _TERMINAL:
            for key, value in named(node).items():
                yield from _values(key, value)


def _values(name: str, value: ast.expr) -> Iterator[tuple[Role | None, ast.expr]]:
    if not names_a_prompt(name):
        return
    role: Role | None = "system" if "system" in name.lower() else None
    if isinstance(value, ast.Dict | ast.List | ast.Tuple) and name.lower().endswith("prompts"):
        values = value.values if isinstance(value, ast.Dict) else value.elts
        yield from ((role, each) for each in values)
    elif isinstance(value, ast.IfExp):
        yield from ((role, value.body), (role, value.orelse))
    else:
        yield role, value


def _followed(chat: Chat, strings: Strings) -> Found:
    """The chat's texts, as the templates and the `.format()` that it goes through leave them."""
    goes = reach(strings.names, chat.root)
    calls = [node for node in goes.passed if isinstance(node, ast.Call)]
    calls = [call for call in calls if call is not chat.root or not chat.is_string]
    templates = [call for call in calls if is_template(call)]
    fillers = [call for call in calls if called(call) in FILLERS]
    values: dict[str, ast.expr] = {}
    for call in templates:
        if held := named(call).get("partial_variables"):
            values |= named(strings.names.resolved(held))
    # Of several calls that fill it in, none speaks for the rest.
    for name in FILLERS:
        same = [call for call in fillers if called(call) == name]
        values |= named(same[0]) if len(same) == 1 else {}
    templated = any("template_format" not in named(call) for call in templates)
    formatted = chat.is_string and (templated or bool(fillers and not templates))

    def text_of(turn: Turn) -> Text:
        text = strings.or_placeholder(turn.content)
        fills = formatted or turn.kind == "filled" or (templated and turn.kind == "template")
        return strings.filled(text, values) if fills and text.read else text

    return Found(chat, [*map(text_of, chat.turns)], goes)


def _prompt(alike: Sequence[Found], accounts: Accounts, page: Page) -> Prompt:
    chat, texts = alike[0].chat, alike[0].texts
    messages = [
        replace(page.message(text.excerpt, turn.role), unwritable=accounts.unwritable(alike, at))
        for at, (turn, text) in enumerate(zip(chat.turns, texts, strict=True))
    ]
    prompt = prompt_from_turns(messages, messages[0].anchors[0].line, "python")
    formatted = frozenset(number for number, text in enumerate(texts) if text.formatted)
    # One syntax serves all turns, so braces in a plain string leave it open.
    plain_braces = any(text.read and text.has_braces and not text.formatted for text in texts)
    mixed = plain_braces or any(text.has_percent_slots for text in texts)
    return replace(
        leaving(
            prompt,
            dict.fromkeys(name for each in alike for name in accounts.unused(each)),
            dict.fromkeys(why for each in alike for why in accounts.refusals(each)),
        ),
        syntax="python" if formatted and not mixed else "any",
        formatted=formatted,
        defaults={name: value for text in texts for name, value in text.defaults.items()},
        layout=_layout(chat),
    )


def _layout(chat: Chat) -> tuple[Entry, ...]:
    if all(isinstance(entry, Turn) and not entry.written for entry in chat.entries):
        return ()
    numbers = iter(range(len(chat.entries)))
    return tuple(
        Entry("turn", {"role": entry.role, **entry.written}, next(numbers))
        if isinstance(entry, Turn)
        else Entry("placeholder", entry)
        for entry in chat.entries
    )
