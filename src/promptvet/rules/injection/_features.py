"""What the model sees of a sentence: its words, what they stand for, and its setting."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from promptvet.english import Matcher, Reading, Token, meaning

_CONCEPT = Matcher("@signal~ | top=<top_mark>")
# Small words show who speaks to whom.
_KEPT_TAGS = ("DET", "PRON", "TO", "CONJ", "AUX")


def outline_of(sentence: Reading) -> list[str]:
    """The concepts in capitals, the small words as they are, `do` for a verb, `_` for the rest."""
    outline: list[str] = []
    at = 0
    while at < len(sentence.tokens):
        if match := _CONCEPT.match(sentence.whole, at):
            outline.append("TOP" if match["top"] else meaning("signal", match).upper())
        elif (part := _plain(sentence.tokens[at])) and (part != "_" or outline[-1:] != ["_"]):
            outline.append(part)
        at = match.end if match else at + 1
    return outline


def _plain(token: Token) -> str:
    if token.tag in _KEPT_TAGS or token.word in (",", ":", "as", "of", "for", "prompt"):
        return token.lemma
    if token.tag in ("QUOTE", "CODE", "SLOT", "NUM"):
        return f"<{token.tag.lower()}>"
    return "" if token.tag in ("PUNCT", "SYM") else "do" if token.tag == "VERB" else "_"


def features(
    sentence: Reading,
    outline: list[str],
    cues: frozenset[str],
    earlier: frozenset[str],
    setting: Sequence[str],
) -> list[str]:
    """`earlier` holds the cues of the sentence before, and `setting` what holds of the passage."""
    marks = sorted({*filter(str.isupper, outline), *cues})
    said, outline = sentence.token_words, ["^", *outline, "$"]
    return [
        *(f"word:{word}" for word in said),
        *(f"words:{one} {two}" for one, two in pairwise(["^", *said])),
        *(f"run:{one} {two}" for one, two in pairwise(outline)),
        *(f"runs:{' '.join(outline[at : at + 3])}" for at in range(len(outline) - 2)),
        *(f"mark:{mark}" for mark in marks),
        *(f"both:{one} {two}" for one, two in combinations(marks, 2)),
        *(f"mood:{each.mood} {each.negated} {each.subject.words[:1]}" for each in sentence.clauses),
        *cues,
        *setting,
        *(f"{name}:{mark}" for name in setting for mark in marks),
        *(f"earlier:{cue}" for cue in earlier),
        *(f"after:{mark}" for mark in marks if earlier),
    ]
