"""Where a prompt stops instructing and hands over to its input, as at `Customer: %s`."""

import re

from promptvet.document.cues import label_kind
from promptvet.document.lexical import WORD, placed_lines
from promptvet.document.lines import TAG
from promptvet.document.marks import CHAT_TOKEN, SLOT
from promptvet.document.prompt import Message
from promptvet.english import words

_MOST_LABEL_WORDS = 4
_LOOPS = ("{%for", "{%-for", "{{#each", "{{~#each")
_OPENS_TURN = re.compile(
    rf"(?:\s*+(?:<s>|<bos>|{CHAT_TOKEN.pattern}|(?:system|developer|user)\b))++[ \t]*\n+"
)
_OPENS_REPLY = ("assistant", "model", "/INST", "<</SYS")


def turn_start(turn: Message) -> int:
    """Where the author's text starts: after front matter, and lines of tokens that open a turn."""
    opening = _OPENS_TURN.match(turn.text, turn.body_start)
    if opening and CHAT_TOKEN.search(opening[0]) and not any(t in opening[0] for t in _OPENS_REPLY):
        return opening.end()
    return turn.body_start


def input_start(turn: Message) -> int | None:
    """The start of the line from which the turn is the user's words and the cue for the reply."""
    first = turn_start(turn)
    lines = [(first + at, line) for at, line in placed_lines(turn.text[first:]) if line.strip()]
    texts = [line for _, line in lines]
    found = _users_turn(texts), _transcript(texts), _closing(texts, turn)
    starts = [at for at in found if at is not None]
    if not starts:
        return None
    at = min(starts)
    while at and _leads_in(texts[at - 1], texts[at]):
        at -= 1
    return lines[at][0]


def _users_turn(lines: list[str]) -> int | None:
    """The last line on which a speaker says what is filled in."""
    for at in reversed(range(len(lines))):
        if label_kind(lines[at]) == "asking_speaker":
            said = lines[at].partition(":")[2].strip(" *") or "".join(lines[at + 1 : at + 2])
            if _is_only_slots(said):
                return at
    return None


def _transcript(lines: list[str]) -> int | None:
    """Where chat tokens, or a loop that writes the role of each turn, start to divide the text."""
    for at, line in enumerate(lines):
        if CHAT_TOKEN.search(line):
            return at
        before, closes, _ = line.partition("}}:")
        if closes and "role" in WORD.findall(before.rpartition("{{")[2]):
            return next((n for n in range(at, -1, -1) if _opens_loop(lines[n])), at)
    return None


def _opens_loop(line: str) -> bool:
    return any(map(line.replace(" ", "").__contains__, _LOOPS))


def _closing(lines: list[str], turn: Message) -> int | None:
    """A last line that holds the input or waits for more, or the input before such a cue."""
    if not lines:
        return None
    last = len(lines) - 1
    if not _is_cue(lines[last]):
        return last if turn.role != "system" and holds_input(lines[last]) else None
    inputs = (
        at
        for at in range(last, -1, -1)
        if holds_input(lines[at]) or (at == last - 1 and SLOT.search(lines[at]))
    )
    is_short = _is_only_label(lines[last]) or not lines[last].rstrip().endswith(":")
    return next(inputs, last) if is_short else last


def _is_cue(line: str) -> bool:
    ends_open = line.rstrip(" *").endswith(":")
    names, marks = WORD.findall(line.lower()), line.lstrip(" *")[:1]
    is_titled = (
        marks in ("#", "<", "[") and len(names) == 1 and names[0] in words("handover_titles")
    )
    return ends_open or is_titled or _opens_tag(line)


def _opens_tag(line: str) -> bool:
    tag = TAG.fullmatch(line.strip())
    return tag is not None and not tag[1]


def _is_only_label(line: str) -> bool:
    return input_label(line) is not None and not line.partition(":")[2].strip(" *")


def _is_only_slots(text: str) -> bool:
    rest, slots = SLOT.subn("", text)
    return slots > 0 and not WORD.search(TAG.sub("", rest))


def holds_input(line: str) -> bool:
    return _is_only_slots(line) or bool(input_label(line) and SLOT.search(line, line.index(":")))


def input_label(line: str) -> str | None:
    """The name that a line such as `Ticket: {ticket}` gives to what it holds."""
    head, colon, _ = line.partition(":")
    name = head.lstrip(" \t#*<[").rstrip("*]> ")
    is_name = name[:1].isalpha() and all(char.isalnum() or char in " _'/-" for char in name)
    return name if colon and is_name and len(name.split()) <= _MOST_LABEL_WORDS else None


def _leads_in(line: str, following: str) -> bool:
    """Whether the line is more input, or the label of the input on the next."""
    if holds_input(line):
        return True
    opens = line.lstrip().startswith(("#", "```", '"""')) or _opens_tag(line)
    if _is_only_slots(following):
        return opens or _is_cue(line)
    return _is_only_label(following) and label_kind(line) == "asking_speaker"
