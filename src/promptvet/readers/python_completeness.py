"""Whether a prompt in Python is all there, and whether its strings are its own.

It can be sent only if nothing elsewhere in the file adds to it, and a string can be written only
if it goes nowhere but into this prompt.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from promptvet.readers.names import is_prose
from promptvet.readers.python_chats import REST, SYSTEM, Chat, arguments, chat_at
from promptvet.readers.python_flow import FILLERS, Reach, is_template, line_of, reach
from promptvet.readers.python_names import called, path_of, shown
from promptvet.readers.python_strings import Strings, Text
from promptvet.readers.unsent import undescriptive

_WAY_ON = "write the whole prompt as one string or one list, here or in a file of its own"


@dataclass
class Found:
    """A chat, the text of each of its turns, and where the whole of it goes."""

    chat: Chat
    texts: list[Text]
    reach: Reach

    @property
    def read(self) -> set[ast.AST]:
        return self.chat.read.union(*(text.read for text in self.texts))

    @property
    def is_system(self) -> bool:
        return all(turn.role == "system" for turn in self.chat.turns)


class Accounts:
    """`others` are the chats that have no words of their own, and so are no prompts."""

    def __init__(self, prompts: Sequence[Found], others: Sequence[Chat], strings: Strings) -> None:
        self._strings, self._names = strings, strings.names
        # Where a value is one turn among others, in a chat that could not read it.
        self._gaps: set[ast.AST] = {turn.content for chat in others for turn in chat.turns[1:]}
        self._kinds: dict[ast.AST, set[bool]] = defaultdict(set)
        for found in prompts:
            self._gaps.update(found.chat.unread, *(text.unread for text in found.texts))
            for end in found.reach.ends:
                self._kinds[end].add(found.is_system)

    def refusals(self, found: Found) -> Iterator[str]:
        yield from found.chat.faults
        yield from (fault for text in found.texts for fault in text.faults)
        changes = [node for node in found.reach.changes if not self._converses(found, node)]
        shared = [end for end in found.reach.ends if len(self._kinds[end]) > 1]
        beside = [*(found.reach.passed & self._gaps), *filter(_is_call, shared)]
        if changes:
            yield f"it is only a part of what is sent: see {_place(changes[0])}; {_WAY_ON}"
        elif beside:
            line = min(map(line_of, beside))
            yield f"it is sent together with other text at line {line}; {_WAY_ON}"

    def _converses(self, found: Found, change: ast.AST) -> bool:
        """Whether this adds the user's own words, or a reply, to a list of system turns.

        A case's `history` and `input` stand for those.
        """
        if not found.is_system or not isinstance(change, ast.Call) or called(change) != "append":
            return False
        if getattr(change.func, "value", None) not in found.reach.passed or not change.args:
            return False
        added = chat_at(self._names.resolved(change.args[0]), self._strings)
        if not added or added.faults or len(added.entries) != 1:
            return False
        turn = added.turns[0]
        text = self._strings.or_placeholder(turn.content)
        typed = turn.role == "user" and bool(path_of(turn.content)) and not text.faults
        return not text.read and (typed or turn.role == "assistant")

    def unused(self, found: Found) -> Iterator[str]:
        """The other arguments of the calls that send it."""
        yield from found.chat.unused
        for node in sorted({*found.reach.passed, *found.reach.ends}, key=line_of):
            given = {} if called(node) in FILLERS else arguments(node, self._names)
            holds = _is_call(node) and not is_template(node) and given.keys() & {*SYSTEM, *REST}
            if holds or ("messages" in given and not is_template(node)):
                yield from undescriptive(key for key in given if key not in SYSTEM + REST)
        for call in found.reach.ends:
            for each in getattr(call, "args", ()) if _is_call(call) else ():
                text = None if each in found.reach.passed else self._strings.text(each)
                yield from [shown(each)] if text and is_prose(text.excerpt.text) else ()

    def unwritable(self, alike: Sequence[Found], number: int) -> str | None:
        """Why a turn must stay as it is. `alike` are the places that make the same prompt."""
        for found in alike:
            if found.chat.is_string and found.reach.changes:
                return f"its text is continued or changed by {_place(found.reach.changes[0])}"
            edits = (node for node in found.reach.changes if isinstance(node, ast.Subscript))
            if edit := next(
                (node for node in edits if not isinstance(node.slice, ast.Slice)), None
            ):
                return f"its text may be changed by {_place(edit)}"
        text = alike[0].texts[number]
        if any(self._strings.built_in_steps(n) for n in text.unread if isinstance(n, ast.expr)):
            return "it continues a text that is written elsewhere in the file"
        roots: set[ast.AST] = {found.chat.root for found in alike}
        own: set[ast.AST] = set()
        for node in roots.union(*(found.read for found in alike)):
            own.update(() if node in own else ast.walk(node))
        strings = (node for node in text.read if isinstance(node, ast.Constant | ast.JoinedStr))
        for string in sorted(strings, key=line_of):
            elsewhere = reach(self._names, string, own, roots)
            if uses := elsewhere.changes + elsewhere.ends:
                return f"the string at line {string.lineno} is also used at line {line_of(uses[0])}"
        return None


def _is_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call)


def _place(node: ast.AST) -> str:
    return f"`{shown(node)}` at line {line_of(node)}"
