"""Where a prompt stops instructing and hands over to its input, as at `Customer: %s`."""

import re

from promptvet.document.marks import CHAT_TOKEN, SLOT
from promptvet.document.prompt import Message

_LINE = re.compile(r"^.*\S.*$", re.MULTILINE)
_LABEL = re.compile(r"[\s#*<\[]*+[^\W\d][\w'/-]*+(?: [\w'/-]++){0,3}[*\]> ]*+:")
_SPEAKER = re.compile(r"\W*(?:user|human|customer|client|caller|student|patient|q)\W*:", re.I)
_REPLY_HEADING = re.compile(r"\W*[#<\[]\W*(?:response|answer|output|assistant|input)\W*", re.I)
_FILLED_ROLE = re.compile(r".{0,80}\{\{[^{}]*\brole\b[^{}]*\}\}:")
_LOOP = re.compile(r"\{%-?\s*for\b|\{\{~?#each\b")
_OPENING_TAG = re.compile(r"\s*<[\w-]+>\s*")
_TAG = re.compile(r"</?[\w-]+>")
_WORD = re.compile(r"\w")
_OPENS_TURN = re.compile(
    rf"(?:\s*+(?:<s>|<bos>|{CHAT_TOKEN.pattern}|(?:system|developer|user)\b))++[ \t]*\n+"
)
_OPENS_REPLY = re.compile(r"assistant|model|/INST|<</SYS")


def turn_start(turn: Message) -> int:
    """Where the author's text starts: after front matter, and lines of tokens that open a turn."""
    opening = _OPENS_TURN.match(turn.text, turn.body_start)
    if opening and CHAT_TOKEN.search(opening[0]) and not _OPENS_REPLY.search(opening[0]):
        return opening.end()
    return turn.body_start


def input_start(turn: Message) -> int | None:
    """The start of the line from which the turn is the user's words and the cue for the reply."""
    lines = list(_LINE.finditer(turn.text, turn_start(turn)))
    texts = [line[0] for line in lines]
    found = _users_turn(texts), _transcript(texts), _closing(texts, turn)
    starts = [at for at in found if at is not None]
    if not starts:
        return None
    at = min(starts)
    while at and _leads_in(texts[at - 1], texts[at]):
        at -= 1
    return lines[at].start()


def _users_turn(lines: list[str]) -> int | None:
    """The last line on which a speaker says what is filled in."""
    for at in reversed(range(len(lines))):
        if speaker := _SPEAKER.match(lines[at]):
            said = lines[at][speaker.end() :].strip(" *") or "".join(lines[at + 1 : at + 2])
            if _is_only_slots(said):
                return at
    return None


def _transcript(lines: list[str]) -> int | None:
    """Where chat tokens, or a loop that writes the role of each turn, start to divide the text."""
    for at, line in enumerate(lines):
        if CHAT_TOKEN.search(line):
            return at
        if _FILLED_ROLE.match(line):
            return next((n for n in range(at, -1, -1) if _LOOP.search(lines[n])), at)
    return None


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
    is_short = _LABEL.fullmatch(lines[last].rstrip(" *")) or not lines[last].rstrip().endswith(":")
    return next(inputs, last) if is_short else last


def _is_cue(line: str) -> bool:
    ends_open = line.rstrip(" *").endswith(":")
    opens = _REPLY_HEADING.fullmatch(line) or _OPENING_TAG.fullmatch(line)
    return ends_open or bool(opens)


def _is_only_slots(text: str) -> bool:
    rest, slots = SLOT.subn("", text)
    return slots > 0 and not _WORD.search(_TAG.sub("", rest))


def holds_input(line: str) -> bool:
    label = _LABEL.match(line)
    return _is_only_slots(line) or bool(label and SLOT.search(line, label.end()))


def input_label(line: str) -> str | None:
    """The name that a line such as `Ticket: {ticket}` gives to what it holds."""
    label = _LABEL.match(line)
    return label[0].strip(" \t#*<>[]:") if label else None


def _leads_in(line: str, following: str) -> bool:
    """Whether the line is more input, or the label of the input on the next."""
    if holds_input(line):
        return True
    opens = line.lstrip().startswith(("#", "```", '"""')) or _OPENING_TAG.fullmatch(line)
    if _is_only_slots(following):
        return bool(opens) or _is_cue(line)
    answers = _LABEL.fullmatch(following.rstrip(" *"))
    return bool(answers and _SPEAKER.match(line))
