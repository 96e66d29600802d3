"""Accounting for every token of a clause that no mention claims."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from promptvet.constraints.extract.parts import (
    NAMES_REPLY,
    inside,
    is_known,
    noun_phrase_at,
    part_named,
)
from promptvet.constraints.extract.tasks import Task, task_of
from promptvet.constraints.grammar.mentions import Mention, verb_class
from promptvet.constraints.model import Scope
from promptvet.english import Clause, Matcher, Phrase, Token, is_negated, words

EXAMPLE = Matcher('<example_opener> ( !")" _ )*')
_HARMLESS = Matcher(
    "<manner_phrase> | ( even | including | regardless | no matter ) _*"
    " | ( to | for | with )? ( the | all | any | every | each"
    " | their )? @addressee_nouns~ !( POSS | NOUN )"
    " | ( that? you ( write | send | give | produce | say | generate | output ) )"
    " | ( for | in ) @purposes | @harmless_words.anywhere"
)
_REQUEST = Matcher(
    "to? DET? ( ( user | customer ) POSS? | following )? @request_nouns~ ( below | above )?"
)
_LOCATES = Matcher(
    "in | inside | within | throughout | across | per | for | of | on | from | to | at"
)
_HOLDS = Matcher("with | containing | separated by | of")
_PLACED = Matcher(
    "at the very? ( end | start | beginning | top | bottom ) ( of DET @plain_reply_nouns | !of )"
)
# It says more of what is asked for, and takes nothing back.
_DETAIL = Matcher(
    "tail=( ( : | , ( one | each | all ) of ( which | them ) | , one | ,? ( covering"
    " | summarizing | listing ) )"
    " ( !( only | for | per | if | or ) _ )+ $ )"
)
_PURPOSE = Matcher(
    "to ADV? ( VERB | be ) | , ( ensuring | maintaining | making | keeping | allowing | as )"
)
_TOPIC = Matcher("PREP | TO | WH | GERUND | PARTICIPLE | LITERAL | SLOT | : | , ( GERUND | about )")
_GRAMMATICAL = ("PUNCT", "DET", "PREP", "TO", "AUX", "NOT", "POSS", "SYM", "EMOJI")
_LINKING = frozenset({"and", "but", "nor", "&", "that", "which", "must", "should", "ensuring"})
# Before an amount, each makes it only a part of the reply, or something else than a limit.
_ASIDE = frozenset(
    {
        "after",
        "before",
        "between",
        "about",
        "outside",
        "than",
        "besides",
        "above",
        "below",
        "around",
        "over",
        "against",
    }
)
_CONTAINERS = ("array", "list", "table", "object")
_JOINTS = (",", "and", "or", "nor", "/", "&", "plus")


@dataclass(frozen=True, slots=True)
class Place:
    """A noun phrase that may say which part is bound."""

    scope: Scope
    phrase: Phrase
    # A "located" one follows a preposition, and a "modified" one a mention: "a 50-word post".
    role: Literal["subject", "object", "located", "modified"]


@dataclass(slots=True)
class Account:
    clause: Clause
    mentions: list[Mention]
    # The indexes of the tokens that the sentence's mentions claim.
    claimed: set[int]
    previous: Clause | None
    task: Task | None
    places: list[Place] = field(default_factory=list)
    leftover: list[Token] = field(default_factory=list)
    # These narrow a ban and not a demand: "no long lists", but "3 long paragraphs".
    qualifiers: list[Token] = field(default_factory=list)
    # Other things that are asked for or banned beside the mentions.
    siblings: list[Phrase] = field(default_factory=list)
    # What the task is about.
    topics: list[Phrase] = field(default_factory=list)
    offers_choice: bool = False

    @property
    def names_reply(self) -> bool:
        clause = self.clause
        named = (clause.phrase, clause.label, *(each.phrase for each in clause.conditions))
        return any(map(NAMES_REPLY.search, named))

    def is_claimed(self, phrase: Phrase) -> bool:
        return phrase.start in self.claimed or phrase.end - 1 in self.claimed

    def is_product(self, noun: Phrase) -> bool:
        """Whether it names what the clause asks to be made."""
        return bool(self.task and self.task.noun and self.task.noun.end - 1 in noun)


def account_for(
    clause: Clause, mentions: list[Mention], claimed: set[int], previous: Clause | None
) -> Account:
    account = Account(clause, mentions, claimed, previous, task_of(clause))
    accountant = _Accountant(account)
    for part in (clause.subject, clause.rest):
        for gap in _gaps(part, claimed):
            while gap:
                gap = gap.cut(accountant.step(gap, part))
    return account


def as_clause(clause: Clause, setting: Phrase) -> Clause:
    """ "Without using commas," read as if it followed the clause's verb."""
    nothing = setting.cut(end=setting.start)
    return Clause(
        setting, nothing, setting, nothing, nothing, nothing, clause.mood, clause.modality, "use"
    )


def _gaps(part: Phrase, claimed: set[int]) -> Iterator[Phrase]:
    for is_claimed, run in groupby(range(part.start, part.end), claimed.__contains__):
        if not is_claimed:
            indexes = list(run)
            yield part.cut(indexes[0], indexes[-1] + 1)


class _Accountant:
    def __init__(self, account: Account) -> None:
        self.account = account
        self.clause, self.claimed, self.task = account.clause, account.claimed, account.task
        self.tokens = account.clause.phrase.source.tokens

    def step(self, gap: Phrase, part: Phrase) -> int:
        """Account for what the gap opens with, and say where that ends."""
        account, token = self.account, gap.first
        if (end := self._topic(gap)) is not None:
            return end
        is_after_mention = any(at in self.claimed for at in range(part.start, gap.start))
        detail = _PLACED.match(gap) or (_DETAIL.match(gap) if is_after_mention else None)
        if detail and (detail.end < gap.end or gap.end == part.end or not detail["tail"]):
            account.qualifiers += detail
            return detail.end
        speaks = verb_class(self.clause) == "speaks"
        noun = noun_phrase_at(gap)
        harmless = EXAMPLE.match(gap) or _HARMLESS.match(gap) or (speaks and _REQUEST.match(gap))
        if harmless and not (noun and noun.end > harmless.end and is_known(part_named(noun))):
            return harmless.end
        is_filling = token.word == "of" and gap.start - 1 in self.claimed
        is_filling = is_filling and self.tokens[gap.start - 1].lemma in _CONTAINERS
        if (locates := _LOCATES.match(gap)) and not (is_filling or _PURPOSE.match(gap)):
            placed = noun_phrase_at(gap.cut(locates.end))
            is_harmless = (
                placed and (rest := _HARMLESS.match(gap, placed.end - 1)) and rest.end >= placed.end
            )
            if (
                placed
                and not self._modifies(placed)
                and not (is_harmless and len(placed) <= 2 and not is_known(part_named(placed)))
            ):
                return self._place(placed, gap, "located", generic=token.word == "per")
        if noun and not self._modifies(noun):
            return self._noun(noun, gap, part)
        if _PURPOSE.match(gap) and (gap.end == part.end or gap.last.word in (",", "and")):
            account.qualifiers += gap
            return gap.end
        if token.value == 1 and (
            len(gap) == 1 or gap.cut(gap.start + 1).words[0] in words("harmless_words")
        ):
            return gap.start + 1
        if token.word in ("or", "/", "and/or"):
            account.offers_choice |= not is_negated(self.clause, gap.start)
        elif token.tag in ("ADJ", "ADV") or (
            token.tag == "PARTICIPLE" and not self._links(token) and self._is_predicate(gap)
        ):
            if not self._is_predicate(gap) or is_negated(self.clause, gap.start):
                account.qualifiers.append(token)
        elif not self._links(token):
            account.leftover.append(token)
        return gap.start + 1

    def _links(self, token: Token) -> bool:
        if token.tag in ("VERB", "GERUND", "PARTICIPLE"):
            is_shaping = token.verb in words("reply_verbs.shapes") | {
                "write",
                "include",
                "exceed",
                "make",
            }
            return token.word in _LINKING or is_shaping
        return token.word in _LINKING or (token.tag in _GRAMMATICAL and token.word not in _ASIDE)

    def _is_predicate(self, gap: Phrase) -> bool:
        """ "Short" in "keep it short and under 50 words"."""
        return len(gap) > 1 and self.tokens[gap.start + 1].tag in ("PUNCT", "CONJ", "PREP")

    def _modifies(self, noun: Phrase) -> bool:
        """Whether it only opens a noun phrase that a mention ends: "section" in "section links"."""
        is_bare = noun.last.tag == "NOUN" and not noun.last.is_plural
        after = self.tokens[noun.end] if noun.end in self.claimed else None
        is_named = (
            after is not None and after.tag == "NOUN" and after.word not in words("comparators")
        )
        return is_bare and is_named and not is_known(part_named(noun))

    def _noun(self, noun: Phrase, gap: Phrase, part: Phrase) -> int:
        before = part.cut(end=noun.start)
        if part is self.clause.subject and not self.clause.passive:
            return self._place(
                noun, gap, "subject", generic=self.clause.negated and noun.first.tag != "DET"
            )
        if noun.start - 1 in self.claimed and noun.first.tag != "DET" and noun.last.tag == "NOUN":
            return self._place(noun, gap, "modified")
        scope = part_named(noun)
        follows_joint = bool(before) and (before.last.word in _JOINTS or before.last.word == "no")
        is_listed = follows_joint or (
            gap.cut(noun.end) and self.tokens[noun.end].word in _JOINTS and self.clause.negated
        )
        is_next_part = scope.which == "each" and noun.first.word in ("each", "every")
        if is_listed and not (scope.whole or scope.part == "it" or is_next_part):
            self.account.siblings.append(noun)
            return noun.end
        # What a thing holds narrows only a ban on it: "a table with totals".
        if (
            self._is_content(noun, part)
            and scope.part != "it"
            and not (scope.whole or is_next_part)
        ):
            self.account.qualifiers += noun
            return noun.end
        is_subject = part is self.clause.subject
        return self._place(
            noun,
            gap,
            "subject" if is_subject else "object",
            generic=self.clause.negated and noun.first.word in ("a", "an"),
        )

    def _place(
        self,
        noun: Phrase,
        gap: Phrase,
        role: Literal["subject", "object", "located", "modified"],
        *,
        generic: bool = False,
    ) -> int:
        scope, end = part_named(noun, generic=generic), noun.end
        is_product = self.account.is_product(noun)
        # "Each bullet in the IDEAS section".
        while not is_product and gap.cut(end, end + 1).words in (("of",), ("in",)):
            outer = noun_phrase_at(gap.cut(end + 1))
            is_joined = role == "subject" or self.tokens[end].word == "of"
            if not outer or not (is_joined or is_known(part_named(outer))):
                break
            scope, end = inside(scope, part_named(outer)), outer.end
        if noun.words != ("there",):
            self.account.places.append(Place(scope, gap.cut(noun.start, end), role))
        return end

    def _is_content(self, noun: Phrase, part: Phrase) -> bool:
        lead = _HOLDS.before(part, noun.start, 3)
        is_measured = any(at in self.claimed for at in range(noun.end, noun.end + 3))
        return lead is not None and not is_measured and any(at < lead.start for at in self.claimed)

    def _topic(self, gap: Phrase) -> int | None:
        """A task's topic runs from its object to the next mention, or to a part that it adds."""
        task = self.task
        if not task or gap.start not in self.clause.rest:
            return None
        if task.noun is None:
            opens = not any(at in self.claimed for at in range(self.clause.rest.start, gap.start))
        else:
            opens = gap.start >= task.noun.end and _TOPIC.match(gap) is not None
            # After its length, a product may still be given its topic.
            opens = opens and (gap.start == task.noun.end or gap.first.word in ("about", "on"))
        if not opens or (self.account.topics and self.account.topics[-1].end == gap.start):
            return None
        end = next((at for at in range(gap.start, gap.end) if self._ends_topic(gap, at)), gap.end)
        while (
            end > gap.start
            and gap.end in self.claimed
            and (self._links(self.tokens[end - 1]) or self.tokens[end - 1].tag in ("ADJ", "ADV"))
        ):
            end -= 1
        if end == gap.start:
            return None
        self.account.topics.append(gap.cut(end=end))
        return end

    def _ends_topic(self, gap: Phrase, at: int) -> bool:
        token = self.tokens[at]
        if token.word in ("each", "every", "per"):
            return True
        noun = noun_phrase_at(gap.cut(at + 1)) if token.word in ("with", "and", "in", ",") else None
        scope = part_named(noun) if noun else None
        return (
            scope is not None
            and is_known(scope)
            and noun is not None
            and ((gap.end - noun.end <= 3 and gap.end in self.claimed) or scope.whole)
        )
