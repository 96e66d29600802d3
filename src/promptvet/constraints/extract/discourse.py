"""What each sentence of a document is for, given what stands around it."""

from dataclasses import replace
from typing import Literal

from promptvet.constraints.extract.context import Context, Governor, governor_of
from promptvet.document import Document
from promptvet.document.parts import Section, Sentence
from promptvet.english import Clause, Reading

# An "order" demands, bans or allows. A "note" is a bare phrase, which may be meant as one:
# "Max 50 words". A "description" says how things are, and a "remark" gives a reason or an example.
Role = Literal[
    "order", "note", "description", "remark", "question", "heading", "fault", "input", "option"
]

_MAX_LEAD_INS = 8
_LISTED: dict[str, Role] = {"faults": "fault", "input": "input", "options": "option"}


class Discourse:
    """Each answer is worked out when first asked for."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._inside: dict[Section | Sentence | None, Context] = {None: Context()}
        self._contexts: dict[Sentence, Context] = {}
        self._clauses: dict[Sentence, list[Clause]] = {}
        headings = [section for section in document.sections if not section.tag]
        is_sole = headings and all(other.level > headings[0].level for other in headings[1:])
        # A lone first heading is the prompt's name, not a subject within it.
        self.title = headings[0] if is_sole else None

    def context(self, sentence: Sentence) -> Context:
        if sentence not in self._contexts:
            self._contexts[sentence] = self._in_block(sentence)
        return self._contexts[sentence]

    def role(self, sentence: Sentence) -> Role:
        if sentence.block.kind == "heading":
            return "heading"
        governors = self.context(sentence).governors
        if governors and governors[-1].effect in _LISTED:
            return _LISTED[governors[-1].effect]
        moods = {clause.mood for clause in self.clauses(sentence)}
        if "command" in moods:
            return "order"
        if "question" in moods:
            return "question"
        return "description" if "statement" in moods else "note"

    def clauses(self, sentence: Sentence) -> list[Clause]:
        """The sentence's clauses, negated where it is an item of a list of bans."""
        if sentence not in self._clauses:
            clauses = sentence.clauses
            if clauses and self.context(sentence).negates and self._opens_block(sentence):
                first = replace(clauses[0], negated=True, mood="command", modality="must")
                first.verb = first.verb or "use"
                clauses = [first, *clauses[1:]]
            self._clauses[sentence] = clauses
        return self._clauses[sentence]

    def orders(self, sentence: Sentence) -> list[Clause]:
        """The clauses that demand or ban something."""
        is_order = self.role(sentence) == "order"
        return [clause for clause in self.clauses(sentence) if clause.is_order] if is_order else []

    def in_full(self, sentence: Sentence) -> str:
        """The sentence on one line, after all that it cannot be understood without."""
        said = (governor.text for governor in self.context(sentence).narrowing)
        return ": ".join((*said, " ".join(sentence.text.replace("**", "").split())))

    def _opens_block(self, sentence: Sentence) -> bool:
        sentences = self._document.sentences
        return not sentence.index or sentences[sentence.index - 1].block is not sentence.block

    def _in_block(self, sentence: Sentence) -> Context:
        context = self._around(sentence)
        sentences, at = self._document.sentences, sentence.index - 1
        while (
            at >= max(0, sentence.index - _MAX_LEAD_INS) and sentences[at].block is sentence.block
        ):
            earlier = sentences[at]
            fronted = (c for clause in earlier.clauses for c in clause.restrictions if c.fronted)
            if condition := next(fronted, None):
                return context.under(Governor("condition", condition.phrase.text, earlier, earlier))
            at -= 1
        return context

    def _around(self, sentence: Sentence, depth: int = 0) -> Context:
        lead_in = sentence.lead_in
        if lead_in is None or depth > _MAX_LEAD_INS:
            return self._under(sentence.block.section)
        if lead_in not in self._inside:
            outer = self._around(lead_in, depth + 1)
            self._inside[lead_in] = outer.under(governor_of(lead_in, lead_in))
        return self._inside[lead_in]

    def _under(self, section: Section | None) -> Context:
        if section and section not in self._inside:
            governor = governor_of(Reading(section.title.replace("_", " ")[:200]), section)
            if section is self.title and governor.effect == "subject":
                governor = replace(governor, effect="general")
            self._inside[section] = self._under(section.parent).under(governor)
        return self._inside[section]
