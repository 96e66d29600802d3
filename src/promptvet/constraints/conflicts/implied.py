"""What an order takes for granted: "join clauses with semicolons" asks for semicolons.

That is too little to grade a reply on, and enough to contradict a plain rule.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from promptvet.constraints.conflicts.loose import constraints_in
from promptvet.constraints.content_words import Stated
from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.kinds import case, count, formats, marks, wording
from promptvet.constraints.model import Constraint
from promptvet.document import Document
from promptvet.english import Clause, Matcher, words

_MEANS = Matcher("with | using | in | as | under | inside")


def implied_constraints(
    typed: list[Constraint], document: Document, discourse: Discourse
) -> list[Constraint]:
    """Only sentences that name what a typed ban or count names are read again."""
    verbs: dict[str, set[str]] = defaultdict(set)
    for each in typed:
        if each.requirement.forbids or each.kind == "count":
            for token in (t for t in each.phrase if t.tag in ("NOUN", "QUOTE")):
                verbs[token.lemma].update(clause.verb for clause in each.sentence.clauses)
    names, read = frozenset(verbs), {each.sentence for each in typed}
    cues, found = words("marking_verbs") | {"NUM"}, list[Constraint]()
    for sentence in document.sentences if names else ():
        if sentence not in read and (shared := names & sentence.terms) and cues & sentence.terms:
            reader = partial(_read, {verb for name in shared for verb in verbs[name]}, document)
            found += constraints_in(sentence, reader, document, discourse)
    return found


def _read(known_verbs: set[str], document: Document, clause: Clause) -> Iterator[Stated]:
    plain = replace(clause, verb="use")
    for kind in (count, case, formats, marks, wording) if clause.is_order else ():
        for mention in kind.read(plain, document):
            lead = clause.rest.cut(mention.start - 3, mention.start + 1)
            is_means = clause.verb in words("marking_verbs") and _MEANS.search(lead)
            is_counted = kind is count and clause.verb in known_verbs
            if (is_means or is_counted) and not (mention.doubt or clause.negated):
                phrase, rest = clause.phrase.cut(mention.start, mention.end), clause.rest
                left = (clause.subject, rest.cut(end=phrase.start), rest.cut(phrase.end))
                leftover = frozenset(token.lemma for part in left for token in part)
                yield Stated(mention.requirement, phrase, leftover)
