"""The shapes of a line: what opens a fence, heading, item or tag, and what looks like code."""

import re

from promptvet.document import cues
from promptvet.document.parts import Block

# `~~~END~~~` is a banner, and a statement, end tag or quote after a fence names no language.
FENCE = re.compile(
    r"[ \t>]*(?:(?:[-*+]|\d{1,3}[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,}+(?!.*~~))[ \t]*+"
    r"((?![\"'),;]|</|<end|\{%|\{\{~?(?:[#/]|else\b))\S*|)"
)
ITEM = re.compile(
    r"([ \t]*)([-*+•◦▪●–]|\(?(?:\d{1,3}|[a-z])\)|\d{1,3}\.)[ \t]+(?:\[[ xX]\][ \t]+)?(?=\S)"
)
TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?>")
_CODE = re.compile(
    r"""
        (?!\{\{)[{\[]\s*(?:$|["'{\[](?![{%]).*["\d\]}]|\w+\s*:.*[,"'])(?<!\}\})
      | \{\s*["']|[}\])]+[,;]?\s*$|"[^"\n]{1,80}"\s*:\s*["\d\[{tfn]
      | (?:def|class|function|func|fn)\s+\w+\s*[(:{]|(?:const|let|var)\s+\w+\s*=
      | import\s+[\w.]+(?:\s+as\s+\w+)?;?\s*$|(?:from\s+[\w.]+\s+import|import\s.*\sfrom\s+['"])
      | \#include\s*[<"]|Traceback\ \(most|File\ "[^"]+",\ line|at\ [\w.$<>]+\(
      | at\ [\w$<>]+\.[\w.$<>]+\ \(|\w[\w.\[\]]*+(?:\s*[-+]?=\s*\S|\(.*\);?\s*$)|<\?xml|<!DOCTYPE
    """,
    re.VERBOSE,
)
# A plain bullet marks a turn only if a tool's result follows within this many characters.
_NEAR = 2_000
_DEEPEST_HEADING = 6
_MOST_LABEL_WORDS = 6
_IN_CAPITAL_LABEL = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 &/-'’"


def heading_level(line: str) -> int:
    """How many hashes open a stripped line that is a heading; otherwise 0."""
    level = len(line) - len(line.lstrip("#"))
    return level if level <= _DEEPEST_HEADING and line[level : level + 1] in (" ", "\t") else 0


def is_rule(line: str) -> bool:
    return not line.strip("-*_= \t") and len("".join(line.split())) >= 3


def is_code(line: str) -> bool:
    return _CODE.match(line, 0, 300) is not None


def is_statement(line: str) -> bool:
    """Whether a stripped line holds one statement of a template, and nothing else."""
    if line.startswith("{%") and line.endswith("%}"):
        return "%" not in line[2:-2]
    inside = line[2:-2].lstrip("~ ")
    is_tag = line.startswith("{{") and line.endswith("}}") and not {"{", "}"} & set(inside)
    return is_tag and (inside[:1] in ("#", "/", "^") or inside.split()[:1] in (["else"], ["role"]))


def mentions_fence(text: str, at: int, line: str) -> bool:
    """Whether the fence that opens the line at `at` is a word of a sentence that wraps there."""
    said = line.split()
    before = text[max(0, at - 3) : at].removesuffix("\n").rstrip(" \r")[-1:]
    return (before.isalpha() or before == ",") and sum(map(str.isalpha, said[1:])) >= 3


def ends_in_fence(line: str, marker: str) -> bool:
    """Whether a last line of code has the closing fence stuck to it."""
    code = line.removesuffix(marker)
    # A backslash or an invisible character before a fence is there to keep it from closing.
    is_stuck = code[-1:] not in " \\" and code[-1].isprintable()
    return code != line and marker[0] not in code and is_stuck


def session_turn_end(text: str, at: int) -> int | None:
    """The end of the agent's turn that starts at `at`, in a session copied from a terminal."""
    if text[at] == "●" and text.find("⎿", at, at + _NEAR) < 0:
        return None
    end = text.find("\n", at)
    while end >= 0 and text[end + 1 : end + 2] in (" ", "\t", "\r", "\n"):
        end = text.find("\n", end + 1)
    return at + len(text[at : end if end >= 0 else None].rstrip())


def closes_example(line: str) -> bool:
    """`--- END OF EXAMPLE ---`"""
    if "END" not in line or "AMPLE" not in line or not line.isupper() or len(line) > 90:
        return False
    names = "".join(char if char.isalnum() else " " for char in line).split()
    return "END" in (names[0], names[-1])


def label_title(line: str) -> str | None:
    """The title, if a stripped line is a bare label such as `**Tone**` or `OUTPUT RULES`."""
    if line.startswith("**") and line.endswith("**"):
        title = line[2:-2]
        is_label = 2 <= len(title) <= 60 and not {"*", ".", "!"} & set(title) and title[-1] != ":"
    elif line.isupper():
        title, name = line, line.removesuffix(":")
        is_label = 3 <= len(name) <= 51 and name[0].isalpha() and not name.strip(_IN_CAPITAL_LABEL)
    else:
        return None
    is_short = is_label and len(title.split()) <= _MOST_LABEL_WORDS
    return title if is_short and cues.is_title(title) else None


def ends_in_colon(text: str, block: Block) -> bool:
    end = block.end
    if text[end - 1] not in ":*_" or block.kind not in ("paragraph", "item", "quote"):
        return False
    return text[max(block.start, end - 4) : end].rstrip("*_ ").endswith(":")
