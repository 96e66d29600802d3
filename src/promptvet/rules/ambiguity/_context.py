"""What the rest of a prompt says about a mention."""

from itertools import pairwise

from promptvet.constraints import Spec
from promptvet.constraints.vocabulary import words
from promptvet.document.parts import Sentence
from promptvet.english.masking import SLOT
from promptvet.rules.ambiguity._mentions import Mention

# Past this many characters of instructions a prompt is a guide, and most loose words in it are
# advice that its author means to leave loose.
_COMPACT = 1200
_GUIDES = ("skill", "agent", "instructions", "rules", "mdc")
# Up to this many, it is a request of a line or two, and nothing in it is said in passing.
_TERSE = 200


def is_compact(spec: Spec, limit: int = _COMPACT) -> bool:
    """Whether the prompt is a request or a short brief, in which every word counts."""
    limit = min(limit, _COMPACT // 3) if spec.prompt.format in _GUIDES else limit
    sentences = spec.document.sentences
    return len(sentences) <= 30 and sum(len(sentence.text) for sentence in sentences) <= limit


def is_terse(spec: Spec) -> bool:
    return is_compact(spec, _TERSE)


def is_glossed(spec: Spec, mention: Mention) -> bool:
    """Whether the rest of the sentence, or another sentence, says what the mention means."""
    after = list(mention.after)
    # A colon before a placeholder introduces the material, and explains nothing.
    if after[-2:-1] == [":"] and after[-1].startswith(SLOT):
        del after[-2:]
    if not words("request_glosses").isdisjoint(after) or ("that", "is") in pairwise(after):
        return True
    head = mention.tokens[mention.first : mention.last]
    return any(
        other is not mention.sentence
        and not other.words.isdisjoint(("means", "mean", "defined", "counts", "are", "is"))
        and " ".join(head) in other.text.lower()
        for other in neighbours(spec, mention.sentence, 3)
    )


def neighbours(spec: Spec, sentence: Sentence, reach: int) -> list[Sentence]:
    """The sentence and those within `reach` of it."""
    return spec.document.sentences[max(0, sentence.index - reach) : sentence.index + reach + 1]
