"""Finding the prompts in JSON or YAML data: chats, request bodies, templates and rows."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from msgspec.structs import replace

from promptvet.document.prompt import Prompt, Role, Source
from promptvet.errors import InputError
from promptvet.readers import github_models, langchain
from promptvet.readers.chats import Chat, is_chat, read_chat
from promptvet.readers.declarations import mapping, with_request
from promptvet.readers.duplicate_keys import own_repeat, repeated_key
from promptvet.readers.excerpts import Page
from promptvet.readers.limits import NoPromptError
from promptvet.readers.names import is_prose, names_a_prompt
from promptvet.readers.nodes import Node
from promptvet.readers.plain import prompt_from_turns
from promptvet.readers.unsent import leaving, undescriptive

_SYSTEM = ("system", "system_prompt", "system_message", "system_instruction", "instructions")
_CHAT = ("messages", "conversations", "conversation", "contents", "input")
_TEXT = ("prompt", "user_prompt", "prompt_template", "template", "instruction", "text")
_BATCH = ("body", "params", "method", "url", "custom_id")


def read_documents(
    nodes: list[Node], page: Page, path: str | None, format: str, field: str | None
) -> Iterator[Prompt | InputError]:
    """The prompts of a whole file: one record, a list of rows, or a tree with prompts in it."""
    found: list[Prompt | InputError] = []
    beside: list[str] = []
    gathered = "prompt" in PurePath(path or "").name.lower()
    for node in nodes:
        rows = [row for _, row in node.items()] if isinstance(node.value, list) else []
        results: Sequence[Prompt | InputError]
        if rows and not is_chat(node):
            results = [read_row(row, page, format, field) for row in rows]
        elif prompt := _record(node, page, format, field):
            results = [prompt]
        else:
            results = []
        if not any(isinstance(result, Prompt) for result in results):
            results = _search(node, page, format, field, named=False)
        if not results and gathered and not field:
            results = _search(node, page, format, field, named=True)
        found += results
        if not results and node.value:
            beside += mapping(node.value) or [f"the document at line {page.locate(node.start)[0]}"]
    unused = undescriptive(dict.fromkeys(beside))
    yield from (leaving(each, unused) if isinstance(each, Prompt) else each for each in found)
    if not found:
        first = nodes[0].value if nodes else None
        raise no_prompt(first[0] if first and isinstance(first, list) else first, field, None)


def read_row(node: Node, page: Page, format: str, field: str | None) -> Prompt | InputError:
    if prompt := _record(node, page, format, field):
        return prompt
    # A batch request keeps its chat under `body` or `params`.
    body = node.get("body", "params")
    if body and (prompt := _record(body, page, format, field)):
        return _within([prompt], node, [key for key in node.value if key not in _BATCH], "")[0]
    return no_prompt(node.value, field, page.locate(node.start)[0])


def no_prompt(record: object, field: str | None, line: int | None) -> NoPromptError:
    keys = [repr(key[:30]) for key in mapping(record)]
    listed = ", ".join(keys[:8] + ["…"] * (len(keys) > 8))
    present = f" (it has {listed})" if keys else ""
    field = field or next((key for key in _CHAT[:1] + _TEXT[:1] if key in mapping(record)), None)
    if field:
        return NoPromptError(f"no text in a field called {field!r}{present}", line=line)
    return NoPromptError(f"no prompt found{present}; name its field with --field", line=line)


def _search(
    node: Node, page: Page, format: str, field: str | None, named: bool, path: str = ""
) -> list[Prompt]:
    """Prompts deeper in the data. Under a key such as `prompts`, all prose is `named` as one."""
    found: list[Prompt] = []
    beside = []
    for number, (key, child) in enumerate(node.items()):
        place = f"{path}{key or number}"
        wanted = named or names_a_prompt(key)
        before = len(found)
        if isinstance(child.value, str):
            described = key in ("name", "description")
            if wanted and not field and not described and is_prose(child.value):
                found += filter(None, [prompt_of(child, page, format)])
        elif isinstance(child.value, dict | list):
            # A persona with fields is data about someone, which a template puts into a prompt.
            wanted = named or (wanted and (key, type(child.value)) != ("persona", dict))
            if prompt := _record(child, page, format, field, certain=wanted):
                found.append(prompt)
            else:
                wanted = wanted or key.lower().endswith("prompts")
                found += _search(child, page, format, field, wanted, f"{place}.")
        if len(found) == before and child.value is not None:
            beside.append(key or str(number))
    return _within(found, node, beside, path) if found else found


def _within(prompts: list[Prompt], node: Node, beside: list[str], path: str) -> list[Prompt]:
    """What stands beside a prompt that was searched out is not sent with it."""
    unused = undescriptive(beside, path)
    refusals = (*filter(None, [own_repeat(node.value)]), *langchain.refusals_within(node))
    return [leaving(prompt, unused, refusals) for prompt in prompts]


def prompt_of(node: Node, page: Page, format: str) -> Prompt | None:
    """The prompt that a string or a list of messages is."""
    return _prompt(read_chat(node, page, None), node, page, format)


def _prompt(chat: Chat, node: Node, page: Page, format: str) -> Prompt | None:
    if not chat.messages:
        return None
    return chat.added_to(prompt_from_turns(chat.messages, page.locate(node.start)[0], format))


def _record(
    node: Node, page: Page, format: str, field: str | None, certain: bool = True
) -> Prompt | None:
    """Where it is not `certain` that this is a prompt, keys such as `text` prove nothing."""
    prompt = None if field else langchain.composite(node, page)
    prompt = prompt or _keyed(node, page, format, field, certain)
    twice = prompt and repeated_key(node.value)
    return leaving(prompt, (), [twice]) if prompt and twice else prompt


def _keyed(node: Node, page: Page, format: str, field: str | None, certain: bool) -> Prompt | None:
    keys: list[str] = []
    if not isinstance(node.value, dict):
        chat = Chat() if field else read_chat(node, page, None)
    elif field:
        chat, keys = read_chat(_at(node, field), page, None), [field, field.partition(".")[0]]
    else:
        chat, keys = _conventional(node, page, certain)
    if not (certain or field or any(is_prose(turn.text) for turn in chat.messages)):
        return None
    if not (prompt := _prompt(chat, node, page, format)):
        return None
    data = mapping(node.value)
    id_ = next((data[key] for key in data if key.lower() == "id"), data.get("custom_id"))
    if isinstance(id_, str | int | float):
        prompt = replace(prompt, source=Source(line=prompt.source.line, id=id_))
    if format == "github" or "testData" in data or "modelParameters" in data:
        return github_models.declared(prompt, node, keys)
    if "template" in data and langchain.is_template(data):
        return langchain.declared(prompt, node, keys)
    return with_request(prompt, data, consumed=[*keys, "custom_id"])


def _at(node: Node, field: str) -> Node | None:
    """The value of `field`, which may be a dotted path."""
    found = node.get(field)
    if found or "." not in field:
        return found
    first, rest = field.split(".", 1)
    inner = node.get(first)
    if first.isdecimal() and isinstance(node.value, list) and int(first) < len(node.value):
        inner = node.child(int(first))
    return inner and _at(inner, rest)


def _conventional(node: Node, page: Page, certain: bool) -> tuple[Chat, list[str]]:
    """The turns under the usual keys, and which keys those were."""
    if not certain and "role" in node.value:
        return Chat(), []
    system, taken = _first(node, page, _SYSTEM, "system")
    keys = [key for key in _CHAT if (chat := node.get(key)) and is_chat(chat)]
    if not keys and taken:
        keys = [*_TEXT, "user", "input", "contents"]
    elif not keys:
        keys = [*(_TEXT if certain else _TEXT[:3])]
    rest, key = _first(node, page, keys, "user" if taken else None)
    return system + rest, taken + key


def _first(
    node: Node, page: Page, keys: Iterable[str], role: Role | None
) -> tuple[Chat, list[str]]:
    for key in keys:
        held = node.get(key)
        if held and (chat := read_chat(held, page, role, key)).messages:
            return chat, [key]
    return Chat(), []
