"""Small repairs that let a sentence stand in a new place."""

from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, Phrase, Reading
from promptvet.guards.ties import is_finished

REMINDER = Matcher("PUNCT* <reminder_label>")
RULING = "In case of conflict, "
# It lets a rule be said again in a prompt that may hold an exception to it.
SAVE_EXCEPTIONS = "Remember, unless another instruction makes an exception: "

_PREAMBLE = Matcher(
    "( ( also | additionally | furthermore | moreover | finally | lastly | and"
    " | ( in addition | besides ) !!, | <padding> ) ,? )+ denial=( not !only )? !!WORD"
)
_IN_THE_REPLY = Matcher("anywhere? ( in | throughout ) <whole_reply> $")


def direct(text: str) -> str:
    """The order itself: "Also, please make sure to not swear" gives "do not swear"."""
    reading = Reading(text)
    preamble = _PREAMBLE.match(reading)
    if not preamble or not is_bare(preamble) or preamble.first.start:
        return text
    return "do not " * bool(preamble["denial"]) + text[preamble.last.end :].lstrip()


def is_bare(phrase: Phrase) -> bool:
    """Whether no markup, which makes no token, stands among its words."""
    return set(phrase.text).isdisjoint("*_<{")


def essence(clause: Clause) -> Phrase:
    """The clause less a closing "in your answer", which goes without saying."""
    tail = _IN_THE_REPLY.search(clause.phrase)
    return clause.phrase.cut(end=tail.start) if tail else clause.phrase


def capitalised(text: str) -> str:
    """A first word such as "iOS" or "snake_case" keeps its spelling."""
    first = text.split(maxsplit=1)[0].rstrip(",").replace("'", "")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def on_one_line(sentence: Sentence) -> str:
    """The sentence without the breaks of a wrapped line, but with those inside a quotation."""
    text, at = sentence.text, 0
    pieces: list[str] = []
    for token in sentence.tokens:
        space = text[at : token.start]
        if "\n" in space:
            space = " ".join(f".{space}.".split())[1:-1]
        pieces += space, text[token.start : token.end]
        at = token.end
    return "".join(pieces) + text[at:]


def stop_for(sentence: Sentence) -> str:
    return "" if is_finished(sentence.text) else "."


def can_be_followed(sentence: Sentence) -> bool:
    """Whether a sentence put after it would be read as a new instruction."""
    is_open = sentence.text.rstrip("\"'”’)*_`").endswith((":", ",", ";"))
    return sentence.block.kind != "heading" and not is_open
