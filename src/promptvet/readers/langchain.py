"""LangChain's saved prompts: what `load_prompt` reads, and what `dumps` writes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from promptvet.document.prompt import Anchor, Entry, Message, Prompt, Role, Syntax
from promptvet.errors import InputError
from promptvet.readers.chats import Chat
from promptvet.readers.declarations import mapping, with_request
from promptvet.readers.excerpts import Page, join
from promptvet.readers.limits import check_length
from promptvet.readers.names import role_named
from promptvet.readers.nodes import Node
from promptvet.readers.plain import prompt_from_turns
from promptvet.readers.unsent import leaving, undescriptive

SYNTAXES: dict[str, Syntax] = {"f-string": "python", "jinja2": "jinja", "mustache": "handlebars"}

_DECLARING = (
    *("_type", "input_variables", "optional_variables", "partial_variables", "input_types"),
    *("template_format", "validate_template"),
)
_EXAMPLES = ("examples", "example_prompt", "example_prompt_path", "example_separator")
# LangChain looks in the working folder, which is the prompt's own or one above it.
_FOLDERS = ("", "../", "../../", "../../../")


def is_template(data: Mapping[str, Any]) -> bool:
    return isinstance(data.get("input_variables"), list) or data.get("_type") == "prompt"


def declared(prompt: Prompt, node: Node, read: Sequence[str]) -> Prompt:
    """The prompt with its variables and their syntax. `read` are the keys of its text."""
    data = {key: value for key, value in mapping(node.value).items() if value is not None}
    names = data.get("input_variables")
    partial = mapping(held.written() if (held := node.get("partial_variables")) else None)
    format = str(data.get("template_format", "f-string"))
    refusals = [] if format in SYNTAXES else [f"the `template_format` {format!r} is unknown"]
    # A loader takes no other parser, and this one leaves the reply as it is.
    idle = ["output_parser"] if mapping(data.get("output_parser")).get("_type") == "default" else []
    return replace(
        leaving(with_request(prompt, data, consumed=[*read, *_DECLARING, *idle]), (), refusals),
        format="langchain",
        syntax=SYNTAXES.get(format, "python"),
        variables=frozenset(map(str, [*names, *partial])) if isinstance(names, list) else None,
        defaults={**prompt.defaults, **partial},
    )


def composite(node: Node, page: Page) -> Prompt | None:
    """A prompt that is more than one inline `template`: few-shot, in another file, or a chat."""
    data = node.value if isinstance(node.value, dict) else {}
    if data.get("_type") == "few_shot":
        return _pieces(node, page, ("prefix", "suffix"))
    if "template_path" in data and is_template(data):
        return _pieces(node, page, ("template",))
    kind, arguments = _constructor(node)
    if arguments and kind == "PromptTemplate":
        return _pieces(arguments, page, ("template",))
    if arguments and kind in ("ChatPromptTemplate", "StructuredPrompt"):
        return _chat(arguments, page)
    return None


def refusals_within(node: Node) -> Iterator[str]:
    """Why a template that was found inside this node cannot be sent by itself."""
    data = mapping(node.value)
    saved = data.get("_type") if "input_variables" in data or "llm" in data else None
    if kind := _constructor(node)[0] or saved:
        yield f"this is one part of a LangChain `{kind}`, which is not supported"


def _constructor(node: Node) -> tuple[str, Node | None]:
    """The class that `dumps` wrote here, and its arguments."""
    data = node.value
    if isinstance(data, dict) and "lc" in data and isinstance(data.get("id"), list) and data["id"]:
        return str(data["id"][-1]), node.get("kwargs")
    return "", None


def _pieces(node: Node, page: Page, keys: Sequence[str]) -> Prompt | None:
    chat = Chat(plain=False)
    for key in keys:
        inline, path = node.get(key), node.get(f"{key}_path")
        if key == "suffix":
            written = {name: held.written() for name in _EXAMPLES if (held := node.get(name))}
            chat.add(Entry("examples", written), None)
        if inline and path:
            chat.refusals.append(f"`{key}` and `{key}_path` are both given")
        if inline and inline.is_scalar:
            if inline.spelling:
                chat.add(Entry("turn", {}), page.message(inline.excerpt()))
        elif path and path.is_scalar:
            stand_in = replace(page.message(path.excerpt()), slot=None)
            chat.add(Entry("file", {"key": f"{key}_path", "path": path.spelling}), stand_in)
        elif inline or key != "prefix":
            chat.refusals.append(f"`{key}` must be text")
    read = [*keys, *(f"{key}_path" for key in keys), *(_EXAMPLES if "suffix" in keys else ())]
    return _prompt(chat, node, page, read)


def _prompt(chat: Chat, node: Node, page: Page, read: Sequence[str]) -> Prompt | None:
    if not chat.messages:
        return None
    prompt = prompt_from_turns(chat.messages, page.locate(node.start)[0], "langchain")
    return declared(chat.added_to(prompt), node, read)


def _chat(node: Node, page: Page) -> Prompt | None:
    chat = Chat(plain=False)
    templates: list[Node] = []
    listed = node.get("messages")
    for number, (_, item) in enumerate(listed.items() if listed else (), 1):
        kind, arguments = _constructor(item)
        data = mapping(arguments and arguments.value)
        name = data.get("role") or kind.removesuffix("PromptTemplate").removesuffix("Message")
        role = role_named(name)
        if kind == "MessagesPlaceholder":
            chat.add(Entry("placeholder", data), None)
        elif not role or not arguments:
            chat.refusals.append(f"message {number} is a `{kind or name}`, which is not supported")
        elif kind.endswith("Message"):
            chat.add(Entry("literal", {**data, "role": name}), None)
        else:
            templates += _add_template(chat, arguments.get("prompt"), page, role, number)
    if not (prompt := _prompt(chat, node, page, ["messages", "schema_"])):
        return None
    if schema := node.get("schema_"):
        prompt = _structured(prompt, mapping(schema.value))
    formats = {str(each.value.get("template_format", "f-string")) for each in templates}
    known = len(formats) == 1 and formats <= SYNTAXES.keys()
    refusals = [] if known else ["its messages must share one known `template_format`"]
    partials = (held.written() for each in templates if (held := each.get("partial_variables")))
    defaults = {name: value for each in partials for name, value in mapping(each).items()}
    return replace(
        leaving(prompt, (), refusals),
        syntax=SYNTAXES.get(min(formats), "python"),
        defaults={**defaults, **prompt.defaults},
        # A message's own partial variables and a placeholder's name are in no text to be checked.
        variables=None,
    )


def _structured(prompt: Prompt, schema: dict[str, Any]) -> Prompt:
    """A `StructuredPrompt` asks for a reply in its schema."""
    if not isinstance(schema.get("properties"), dict):
        return leaving(prompt, (), ["the reply's schema, `schema_`, is not saved as a JSON Schema"])
    return replace(prompt, response_format="json", response_schema=schema)


def _add_template(chat: Chat, held: Node | None, page: Page, role: Role, number: int) -> list[Node]:
    """Add one message, of one template or a list of them, and give their arguments."""
    listed = [item for _, item in held.items()] if held and isinstance(held.value, list) else [held]
    templates, texts = [], []
    for kind, arguments in map(_constructor, filter(None, listed)):
        text = arguments.get("template") if arguments and kind == "PromptTemplate" else None
        if arguments and text and text.is_scalar:
            templates.append(arguments)
            texts.append(text)
        else:
            chat.refusals.append(f"message {number} holds a `{kind}`; only text is sent")
    if not texts:
        chat.refusals.append(f"message {number} has no text")
        return []
    excerpts = [text.excerpt() for text in texts]
    content = [{"type": "text", "text": text.spelling} for text in texts]
    message = page.message(excerpts[0] if len(texts) == 1 else join(excerpts, "\n"), role)
    chat.add(Entry("turn", {"role": role, "content": content}), message)
    return templates


def with_files(prompt: Prompt, read: Callable[[str], str]) -> Prompt:
    """The prompt with the files that it names. `read` takes a path from the prompt's folder."""
    messages, layout = list(prompt.messages), list(prompt.layout)
    try:
        for at, entry in enumerate(layout):
            if entry.kind == "file" and entry.message is not None:
                text = _text(entry.written["key"], entry.written["path"], read)
                messages[entry.message] = _in_place_of(messages[entry.message], text)
                layout[at] = Entry("turn", {}, entry.message)
            elif entry.kind == "examples":
                layout[at] = Entry("examples", _examples(dict(entry.written), read))
    except InputError as error:
        return replace(leaving(prompt, (), [error.cause]), variables=None)
    return replace(prompt, messages=tuple(messages), layout=tuple(layout))


def _in_place_of(stand_in: Message, text: str) -> Message:
    """Every line of the text is reported at the key that names its file."""
    line, column = stand_in.anchors[0].line, stand_in.anchors[0].column
    return Message(text, anchors=tuple(Anchor(at, line, column) for at in Page(text).line_starts))


def _examples(written: dict[str, Any], read: Callable[[str], str]) -> dict[str, Any]:
    if isinstance(written.get("examples"), str):
        written["examples"] = _data("examples", written["examples"], read)
    if "example_prompt_path" in written:
        if "example_prompt" in written:
            raise InputError("`example_prompt` and `example_prompt_path` are both given")
        path = str(written.pop("example_prompt_path"))
        written["example_prompt"] = _data("example_prompt_path", path, read)
    inner = mapping(written.get("example_prompt"))
    if "template_path" in inner and not inner.get("template"):
        inner["template"] = _text("template_path", str(inner.pop("template_path")), read)
    if others := undescriptive(
        key for key in inner if inner[key] and key not in ("template", *_DECLARING)
    ):
        raise InputError(f"`example_prompt.{others[0]}` is not supported")
    return {**written, "example_prompt": inner}


def _text(key: str, path: str, read: Callable[[str], str]) -> str:
    text = _read(key, path, (".txt",), read)
    check_length(len(text))
    return text


def _data(key: str, path: str, read: Callable[[str], str]) -> Any:
    from promptvet.readers.json_nodes import parse_json
    from promptvet.readers.safe_yaml import as_written, load_documents

    text = _read(key, path, (".json", ".yaml", ".yml"), read)
    try:
        if path.endswith(".json"):
            return next((node.written() for node in parse_json(text)), None)
        return next((as_written(*document) for document in load_documents(text)), None)
    except InputError as error:
        raise InputError(f"`{key}: {path}`: {error.cause}") from None


def _read(key: str, path: str, endings: tuple[str, ...], read: Callable[[str], str]) -> str:
    if not path.endswith(endings):
        raise InputError(f"`{key}` must name a {' or '.join(endings)} file, not {path}")
    errors = []
    for folder in _FOLDERS[:1] if path.startswith(("/", "..")) else _FOLDERS:
        try:
            return read(folder + path)
        except InputError as error:
            errors.append(error.cause)
    raise InputError(f"`{key}: {path}`: {errors[0]}")
