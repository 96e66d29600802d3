"""The clauses of a document's sentences, under their headings."""

from promptvet.constraints import measures  # noqa: F401
from promptvet.constraints.clauses import Clause, split_clauses
from promptvet.constraints.context import Contexts
from promptvet.constraints.vocabulary import Pattern, define
from promptvet.document import Document
from promptvet.document.parts import Sentence

_ORDER = Pattern(r"\W*(?:always|never|do not|don't) \w+ \w")
define("cannot_show", r"(?:can't|cannot|not|n't) (?:render|display)")
# A statement about the input, the past or what may happen is no rule.
_MAY_RULE = Pattern(
    r"(?!\W*(?:i|he|she|they|it|this|that|these|those|my|some|many|most|\w+ing)\b)"
    r"(?!.*\b(?:@anyone~|you(?! (?:write|send|give|produce))|inputs?|was|were|had|did|may|might"
    r"|can(?!'t)|often|attached"
    r"|below|above)\b)|.*@cannot_show"
)


def _instructs(sentence: Sentence) -> bool:
    return sentence.block.kind != "heading" or _ORDER.match(sentence.masked) is not None


class Reader:
    """Reads one document. Clauses are worked out only for the sentences that need them."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.contexts = Contexts(document)
        self._clauses: dict[Sentence, list[Clause]] = {}

    def clauses(self, sentence: Sentence) -> list[Clause]:
        """The clauses of a sentence that ask for something."""
        return [clause for clause in self._all_clauses(sentence) if clause.mood != "statement"]

    def _all_clauses(self, sentence: Sentence) -> list[Clause]:
        """Those, and the statements that may be meant as rules: "each slide gets 4 bullets"."""
        if sentence not in self._clauses:
            context = self.contexts.of(sentence)
            instructs = _instructs(sentence)
            # A negative list negates its items, not the reasons that follow them.
            negated = context.negated and sentence.start <= sentence.block.content_start + 4
            negated |= (
                context.negated and sentence.block.kind == "paragraph" and bool(sentence.lead_in)
            )
            self._clauses[sentence] = [
                clause
                for clause in (split_clauses(sentence, negated=negated) if instructs else ())
                if clause.mood == "command"
                or (
                    not context.descriptive
                    and (clause.mood == "fragment" or _MAY_RULE.match(clause.text, clause.head))
                )
            ]
        return self._clauses[sentence]
