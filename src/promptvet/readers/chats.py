"""A string or a list of messages in JSON or YAML: its texts, and what is sent with them."""

from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from promptvet.document.prompt import Entry, Message, Prompt, Role
from promptvet.readers.declarations import mapping
from promptvet.readers.excerpts import Excerpt, Page, join
from promptvet.readers.names import role_named
from promptvet.readers.nodes import Node, normal_key
from promptvet.readers.unsent import leaving, undescriptive

# Keys and types are spelt as `normal_key` gives them.
_ROLE = ("role", "from")
_CONTENT = ("content", "parts", "value", "text")
_SENT = frozenset(
    "name toolname toolcalls toolcallid functioncall refusal type cachecontrol".split()
)
_MEDIA = frozenset(
    """image imageurl inputimage audio inputaudio audiourl video videourl document file inputfile
    inlinedata filedata media""".split()
)


@dataclass
class Chat:
    messages: list[Message] = field(default_factory=list)
    # One for each item, whether it has text or not.
    entries: list[Entry] = field(default_factory=list)
    # Whether the messages alone say all that is sent.
    plain: bool = True
    unused: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def __add__(self, later: "Chat") -> "Chat":
        start = len(self.messages)
        moved = [
            entry if entry.message is None else replace(entry, message=entry.message + start)
            for entry in later.entries
        ]
        return Chat(
            self.messages + later.messages,
            self.entries + moved,
            self.plain and later.plain,
            self.unused + later.unused,
            self.refusals + later.refusals,
        )

    def add(self, entry: Entry, message: Message | None) -> None:
        self.entries.append(replace(entry, message=len(self.messages)) if message else entry)
        self.messages += filter(None, [message])

    def added_to(self, prompt: Prompt) -> Prompt:
        laid_out = prompt if self.plain else replace(prompt, layout=tuple(self.entries))
        return leaving(laid_out, dict.fromkeys(self.unused), dict.fromkeys(self.refusals))


def is_chat(node: Node) -> bool:
    """Whether this is a list of messages, and not of rows that happen to have a `role`."""
    items = node.value if isinstance(node.value, list) else ()
    return any(_role(item) and "prompt" not in item for item in items)


def read_chat(node: Node | None, page: Page, role: Role | None, key: str = "messages") -> Chat:
    """The turns of a list of messages; or one turn in that `role`, of a string or its parts."""
    chat = Chat()
    if node and is_chat(node):
        for number, (_, item) in enumerate(node.items(), 1):
            _add_item(chat, item, page, key, number)
    elif node and (text := _text(node)):
        held = node.get("parts") or node
        content = held.spelling if held.is_scalar else _parts(held)
        chat.add(
            Entry("turn", {"role": role or "user", "content": content}), page.message(text, role)
        )
        _note_content(chat, content, f"`{key}`")
    return chat


def _written_role(message: dict[Any, Any]) -> object:
    # The short form `- user: Hello` has its role as its only key.
    if len(message) == 1 and role_named(short := next(iter(message))):
        return short
    # Gemini takes a message without a role for the user's.
    unnamed = "user" if message.keys() == {"parts"} else None
    return next((message[key] for key in message if normal_key(key) in _ROLE), unnamed)


def _role(message: object) -> Role | None:
    name = _written_role(message) if isinstance(message, dict) else None
    # A template may fill in the role.
    return "user" if "{{" in str(name) else role_named(name)


def _add_item(chat: Chat, item: Node, page: Page, key: str, number: int) -> None:
    data = mapping(item.value)
    name, role = _written_role(data), _role(item.value)
    short = [key for key in data if len(data) == 1 and role_named(key)]
    held = item.get(*_CONTENT, *short)
    text = held and (held.excerpt() if held.is_scalar else _text(held, in_turn=True))
    message = page.message(text, role) if text else None
    if name is None and "type" in data:
        # The Responses API lists calls and their results between the messages.
        chat.plain = False
        chat.add(Entry("turn", data), message)
        return
    if role is None:
        known = "has no role" if name is None else f"has the unknown role {str(name)[:40]!r}"
        chat.refusals.append(f"turn {number} {known}")
    content = held and (held.spelling if held.is_scalar else _parts(held))
    if isinstance(content, dict) and role != "tool" and "text" not in content:
        chat.refusals.append(f"turn {number}'s content is a mapping; quote it to send it as text")
    _note_content(chat, content, f"turn {number}")
    sent = {each: value for each, value in data.items() if normal_key(each) in _SENT}
    contents = [each for each in data if normal_key(each) in _CONTENT and data[each] is not None]
    contents.sort(key=lambda each: _CONTENT.index(normal_key(each)))
    read = {*sent, *short, *contents[:1], *(each for each in data if normal_key(each) in _ROLE)}
    others = (each for each in data if each not in read and data[each] is not None)
    chat.unused += undescriptive(others, f"{key}.")
    chat.plain &= bool(message) and not sent and role != "tool" and role == role_named(name)
    chat.plain &= normal_key(name) != "developer"
    chat.add(Entry("turn", {**sent, "role": name, "content": content}), message)


def _parts(node: Node) -> Any:
    """Typed parts, in which a text that looks like a number is still a text."""
    node = node.get("parts") or node
    if not isinstance(node.value, list):
        return node.value
    return [
        {**part.value, "text": text.spelling}
        if (text := part.get("text")) and text.is_scalar
        else part.written()
        if part.is_scalar
        else part.value
        for _, part in node.items()
    ]


def _note_content(chat: Chat, content: object, place: str) -> None:
    parts = content if isinstance(content, list) else []
    kinds = [
        normal_key(kind)
        for part in map(mapping, parts)
        for kind in (part.get("type"), part.get("modality"), *part)
    ]
    if media := next((kind for kind in kinds if kind in _MEDIA), None):
        what = "an image" if "image" in media else "a file or other media"
        chat.refusals.append(f"{place} holds {what}; only text is sent")
    lone_text = len(parts) == 1 and mapping(parts[0]).keys() - {"type", "modality"} in (
        {"text"},
        {"value"},
    )
    chat.plain &= isinstance(content, str) or lone_text


def _text(node: Node, in_turn: bool = False) -> Excerpt | None:
    """A string, or the text among typed parts. Only in a turn is a number surely text."""
    if isinstance(node.value, str):
        return node.excerpt()
    holder = node.get("parts") or node
    parts = [part for _, part in holder.items()] if isinstance(holder.value, list) else []
    texts = [
        text.excerpt()
        for part in parts
        if (text := part.get("text", "value"))
        and (text.is_scalar if in_turn else isinstance(text.value, str))
    ]
    return None if not texts else texts[0] if len(texts) == 1 else join(texts, "\n")
