"""Whether each mention of a clause is shown to be understood whole, and why not."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from promptvet.constraints.extract.accounting import account_for
from promptvet.constraints.extract.context import Context, Governor
from promptvet.constraints.extract.discourse import covers_every_reply
from promptvet.constraints.extract.fallbacks import follows_a_case
from promptvet.constraints.extract.parts import (
    EACH,
    IT,
    inside,
    is_known,
    noun_phrase_at,
    part_named,
)
from promptvet.constraints.extract.scope import Binding, adds_a_part, antecedent, bind
from promptvet.constraints.extract.tasks import Tasks, task_of
from promptvet.constraints.grammar.mentions import Mention, verb_class
from promptvet.constraints.kinds.formats import Format
from promptvet.constraints.model import REPLY, Doubt, Requirement, Scope
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Condition, Matcher, Phrase, Token, words

_NAMES_REPLY = Matcher("@plain_reply_nouns~ | @reply_verbs.speaks~")
_HEDGE = Matcher("@hedges | default~ | prefer~")
_WHY = Matcher(
    "!( to | in order to ) _ | ( in order )? to ( keep | make | ensure | avoid | save | be | help )"
)
_SEQUENCE = Matcher(
    "( and | , )* ( first | then | next | finally | lastly | afterward | after that )"
)
_ALWAYS_SO = Matcher(
    "( when | whenever | while | before ) ( you? ( @reply_verbs.speaks~ | write~ )"
    " ( to? DET? ( @request_nouns~ | @addressee_nouns~ ) )? | ( giving | writing"
    " | you give ) your @plain_reply_nouns~ )"
    " | at the very? ( end | start | beginning ) ( of DET @plain_reply_nouns )? | ( from | given"
    " | based on | using ) DET ( ADJ | NOUN | POSS | PARTICIPLE | and )+ | for @purposes"
    " | for ( the following | this ) @request_nouns"
)


@dataclass(slots=True)
class Verdict:
    """How one mention is understood."""

    scope: Scope = REPLY
    conditions: tuple[str, ...] = ()
    doubts: list[Doubt] = field(default_factory=list)
    leftover: list[Token] = field(default_factory=list)


class ClauseReading:
    """A clause with its mentions, under all that governs it."""

    def __init__(
        self,
        clause: Clause,
        mentions: list[Mention],
        claimed: set[int],
        context: Context,
        tasks: Tasks,
        previous: Clause | None,
    ) -> None:
        self.clause = clause
        self.mentions = mentions
        self.context = context
        self.tasks = tasks
        self.previous = previous
        self.claimed = claimed
        self.account = account_for(clause, self.claimed)
        self.task = task_of(clause)
        self.bindings = [bind(clause, each, mentions, self.account) for each in mentions]

    def verdicts(self) -> Iterator[Verdict]:
        for mention, binding in zip(self.mentions, self.bindings, strict=True):
            verdict = Verdict(doubts=[each for each in (mention.doubt, binding.doubt) if each])
            outer = self._read_context(verdict)
            self._settle_scope(verdict, mention, binding, outer)
            self._account_for_words(verdict, mention)
            verdict.doubts += self._doubts_of_role(mention, binding, verdict.scope)
            yield verdict

    def _read_context(self, verdict: Verdict) -> Scope | None:
        """Note the conditions and what is not understood, and give the part that is named."""
        scopes: list[Scope] = []
        conditions = list(self.context.conditions)
        for governor in self.context.narrowing:
            if governor.effect in ("ban", "condition") or self._is_harmless(governor):
                continue
            if (scope := self._part_named_by(governor)) is not None:
                scopes.append(scope)
            else:
                verdict.doubts.append(Doubt("context", f'it stands under "{governor.text}"'))
        for condition in self.clause.restrictions:
            phrase = condition.phrase
            if _ALWAYS_SO.fullmatch(phrase) or (
                condition.kind != "setting" and self._is_claimed(phrase)
            ):
                continue
            if condition.kind == "setting" and (places := self._places_in(condition)) is not None:
                scopes += places
                continue
            conditions.append(phrase.text)
            if condition.kind == "unless":
                verdict.doubts.append(Doubt("exception", f'it has an exception: "{phrase.text}"'))
            elif condition.kind != "if" and phrase.first.word not in ("for", "on", "during"):
                verdict.doubts.append(Doubt("context", f'"{phrase.text}" may narrow it'))
        if follows_a_case(self.clause) and not covers_every_reply(self.clause):
            verdict.doubts.append(Doubt("context", "the words before its colon may narrow it"))
        reason = self.clause.reason
        # "To use a tool," is an occasion, while a purpose after the clause is a reason.
        if reason and reason.start < self.clause.phrase.start and not _WHY.match(reason):
            verdict.doubts.append(Doubt("context", f'"{reason.text}" may narrow it'))
        verdict.conditions = tuple(dict.fromkeys(conditions))
        scope = None
        for each in scopes:
            scope = inside(each, scope) if scope else each
        return scope

    def _is_claimed(self, phrase: Phrase) -> bool:
        return phrase.start in self.claimed or phrase.end - 1 in self.claimed

    def _places_in(self, setting: Condition) -> list[Scope] | None:
        """The parts that "In the title," names; None if the phrase may be an occasion."""
        account = account_for(as_clause(self.clause, setting.phrase), self.claimed)
        scopes = [place.scope for place in account.places]
        is_placed = all(
            s.whole
            or (is_known(s) and setting.phrase.first.word != "for")
            or (s.which and self.tasks.can_find(s))
            for s in scopes
        )
        return (
            scopes
            if is_placed and not (account.leftover or account.siblings or account.qualifiers)
            else None
        )

    def _is_harmless(self, governor: Governor) -> bool:
        """Whether a label or title only says what sort of rule follows: "Word limit"."""
        if governor.effect != "subject":
            return False
        # In a request, a question is the task, and no occasion.
        is_asked = governor.text.endswith("?") or (governor.form == "lead-in" and self._names_reply)
        if is_asked and self.tasks.is_request:
            return True
        label = self.clause.label
        is_own = governor.form == "label" and governor.source is label.source
        if is_own and self._is_claimed(label) and len(label) <= 3:
            return True
        known = words("harmless_words.in_labels") | words("general_title_words")
        named = [t for t in governor.reading.tokens if t.tag not in ("PUNCT", "CONJ", "SYM")]
        return all(t.word in known or t.lemma in known for t in named)

    def _part_named_by(self, governor: Governor) -> Scope | None:
        name = governor.reading.whole.trimmed()
        if governor.effect != "subject" or not name:
            return None
        if (
            governor.form == "lead-in"
            and (task := self.tasks.main)
            and task.clause.phrase.source is governor.source
        ):
            return REPLY if self.tasks.is_sole(task.clause) and not self.tasks.is_several else None
        while len(name) > 1 and name.last.lemma in (
            "rule",
            "format",
            "length",
            "requirement",
            "guideline",
            "style",
        ):
            name = name.cut(end=name.end - 1)
        noun = noun_phrase_at(name.cut(name.start + (name.first.word in ("for", "in"))))
        if not noun or noun.end != name.end:
            return None
        scope = part_named(noun)
        resolved = self.tasks.resolve(scope)
        # A heading such as "Summary" may as well name a part of the prompt.
        is_part = is_known(scope) and (
            governor.form != "title" or scope.part in words("reply_parts")
        )
        return scope if is_part or resolved != scope else None

    def _settle_scope(
        self, verdict: Verdict, mention: Mention, binding: Binding, outer: Scope | None
    ) -> None:
        requirement, scope, tasks = mention.requirement, binding.scope, self.tasks
        is_implicit = scope is None and outer is None
        if scope in (IT, EACH) and outer is None:
            referent = antecedent(self.previous, of_pronoun=True)
            scope = (
                referent
                if scope == IT
                else Scope("item", "each")
                if referent.whole
                else replace(referent, which="each")
            )
            if (
                binding.scope == IT
                and self.clause.restrictions
                and self.clause.verb not in ("keep", "make")
            ):
                verdict.doubts.append(Doubt("part", '"it" may be what its condition speaks of'))
            if binding.scope == EACH and referent.whole:
                verdict.doubts.append(Doubt("part", "it does not say each of what"))
        elif (
            is_implicit and requirement.kind == "length" and not self._names_reply and not self.task
        ):
            scope = antecedent(self.previous, of_pronoun=False)
        scope = REPLY if scope in (None, IT, EACH) or scope is None else scope
        scope = inside(scope, outer) if outer else scope
        is_product = bool(
            self.task
            and any(
                p.phrase.end == (self.task.noun.end if self.task.noun else -1)
                for p in binding.places
            )
        )
        if is_product and is_floor(requirement) and not scope.which:
            scope = REPLY
        scope = tasks.resolve(scope)
        if tasks.is_listed(scope) and requirement.kind in ("case", "language"):
            scope = REPLY
        if scope == Scope("answer") and not tasks.reasons_first:
            scope = REPLY
        if scope.whole and not is_floor(requirement):
            scope = self._share_of_reply(verdict, mention, is_implicit=is_implicit)
        elif not tasks.can_find(scope):
            verdict.doubts.append(Doubt("part", f"code cannot find its part of the reply: {scope}"))
        verdict.scope = scope

    def _share_of_reply(self, verdict: Verdict, mention: Mention, *, is_implicit: bool) -> Scope:
        """The reply, unless the rule is for all of a text that the reply only holds."""
        clause, tasks, requirement = self.clause, self.tasks, mention.requirement
        is_length = requirement.kind == "length"
        is_total = fills(requirement)
        is_step = _SEQUENCE.match(clause.phrase) is not None or clause.joint == "then"
        is_step = (
            is_step
            or _SEQUENCE.fullmatch(
                clause.phrase.source.whole.cut(end=clause.phrase.start).trimmed().cut()
            )
            is not None
        )
        why = None
        if is_total and tasks.reasons_first and requirement.kind not in ("language", "case"):
            if not self.task and ("answer" in clause.phrase.lemmas or is_step):
                return Scope("answer")
            why = "the reply also holds reasoning"
        elif is_length and is_implicit and adds_a_part(clause, mention, self.account):
            verdict.doubts.append(Doubt("part", "it is for one passage of the reply"))
            return Scope("passage", name=clause.rest.text)
        elif is_total and is_step and is_implicit and verb_class(clause) != "speaks":
            why = "it is for one step of the reply"
        elif (
            self.task
            and is_implicit
            and (
                any(each.first.word != ":" for each in self.account.topics)
                or not self.task.is_layout
            )
            and not tasks.is_sole(clause)
        ):
            why = (
                "the reply may hold more than this"
                if is_total or (requirement.kind == "count" and self.account.topics)
                else None
            )
        elif (
            is_length
            and is_implicit
            and tasks.is_several
            and not self._names_reply
            and not tasks.is_sole(clause)
        ):
            why = "it may be for each, or for all together"
        is_bare_answer = (
            "answer" in clause.subject.lemmas + clause.object.lemmas
            and "your" not in clause.phrase.words
        )
        if (
            is_bare_answer
            and tasks.main
            and tasks.main.noun
            and tasks.main.noun.last.lemma in words("holders_of_answers")
        ):
            why = "the answers may be parts of what is made"
        if why:
            verdict.doubts.append(Doubt("part", why))
        is_treated = (
            why and self.task and not self.task.noun and clause.object and tasks.main is None
        )
        return part_named(clause.object) if is_treated else REPLY

    def _account_for_words(self, verdict: Verdict, mention: Mention) -> None:
        account, requirement = self.account, mention.requirement
        taken = {id(place) for binding in self.bindings for place in binding.places}
        leftover = list(account.leftover)
        for place in account.places:
            if (
                id(place) not in taken
                and not self.tasks.resolve(place.scope).whole
                and place.scope != IT
                and not self._is_product(place.phrase)
            ):
                leftover += place.phrase
        if requirement.forbids or _is_habit(requirement):
            leftover += account.qualifiers
        # In 'write "email" without a hyphen', the rule is for that word alone.
        for earlier in self.mentions:
            link = self.clause.phrase.cut(earlier.end, mention.start)
            is_quoted = earlier.requirement.kind in ("word", "letter", "starts_with", "ends_with")
            if (
                is_quoted
                and link
                and link.first.tag == "PREP"
                and not {",", "and"} & set(link.words)
            ):
                leftover += earlier.claims[0]
        for topic in account.topics:
            if topic.start < mention.start and _may_absorb(self.clause, topic, mention):
                leftover += topic
        verdict.leftover = [t for t in leftover if t.tag not in ("PUNCT", "DET", "TO")]
        if verdict.leftover:
            said = " ".join(token.word for token in verdict.leftover[:6])
            verdict.doubts.append(Doubt("words", f'"{said}" was not understood'))
        if account.offers_choice and not requirement.forbids:
            verdict.doubts.append(Doubt("exception", "it offers a choice"))
        hedges = (
            each for each in _HEDGE.finditer(self.clause.phrase) if each.start not in self.claimed
        )
        if self.clause.modality == "prefer" or any(hedges):
            verdict.doubts.append(Doubt("exception", "it is a preference or a default"))

    def _is_product(self, noun: Phrase) -> bool:
        return bool(self.task and self.task.noun and self.task.noun.end - 1 in noun)

    def _doubts_of_role(self, mention: Mention, binding: Binding, scope: Scope) -> Iterator[Doubt]:
        clause = self.clause
        is_said = not clause.verb or clause.verb_at in self.claimed
        # Hashtags stand together, so "end with 3 hashtags" counts them all.
        is_placed = is_floor(mention.requirement) or "#" in mention.requirement.literals
        is_said = is_said or (
            is_placed and clause.verb in words("closing_verbs") | words("opening_verbs")
        )
        if not is_said and (
            verb_class(clause) in ("", "takes")
            or (verb_class(clause) == "removes" and binding.scope != REPLY)
        ):
            yield Doubt("role", f'"{clause.verb}" may not be about the reply')
        elif clause.mood == "question" or clause.modality == "may":
            yield Doubt("role", "it allows that, and does not ask for it")
        elif clause.mood == "statement" and not self._states_a_rule(binding, scope):
            yield Doubt("role", "it may only describe")
        source = clause.phrase.source
        if (
            isinstance(source, Sentence)
            and self.tasks.may_be_input(source)
            and not self._names_reply
        ):
            yield Doubt("role", "it may be a part of the text to work on")
        is_part = not scope.whole and not self.tasks.can_find(scope)
        is_size = self.tasks.is_long and mention.requirement.kind in ("length", "count")
        if (self.tasks.is_conventions or is_size) and not (
            is_part or self._names_reply or self._is_under_reply
        ):
            yield Doubt("part", "among so many rules, it may be for code or a file")

    def _states_a_rule(self, binding: Binding, scope: Scope) -> bool:
        """ "Every verse is four lines long" is a rule where verses are what is asked for."""
        subject = self.clause.subject
        is_ours = "your" in subject.words or not words("plain_reply_nouns").isdisjoint(
            subject.lemmas
        )
        is_ours = (
            is_ours
            or "turn" in subject.words
            or (subject.words == ("there",) and self._names_reply)
        )
        is_product = binding.scope is not None and binding.scope != self.tasks.resolve(
            binding.scope
        )
        is_each = subject.words[:1] in (("each",), ("every",))
        is_part = not scope.whole and (is_each or isinstance(scope.which, int))
        return is_ours or is_product or is_part

    @property
    def _is_under_reply(self) -> bool:
        return any(_NAMES_REPLY.search(each.reading) for each in self.context.governors[-2:])

    @property
    def _names_reply(self) -> bool:
        clause = self.clause
        named = (clause.phrase, clause.label, *(c.phrase for c in clause.conditions))
        return any(map(_NAMES_REPLY.search, named))


def as_clause(clause: Clause, setting: Phrase) -> Clause:
    """ "Without using commas," read as if it followed the clause's verb."""
    nothing = setting.cut(end=setting.start)
    return replace(
        clause,
        phrase=setting,
        rest=setting,
        subject=nothing,
        object=nothing,
        label=nothing,
        negated=False,
        passive=False,
        verb="use",
        verb_at=None,
    )


def fills(requirement: Requirement) -> bool:
    """Whether it is about all of a text, so that any more text beside it would break it."""
    if isinstance(requirement, Format):
        return requirement.whole and requirement.format not in ("markdown",)
    is_alone = getattr(requirement, "alone", False)
    return is_alone or (
        requirement.kind in ("length", "case", "language") and not requirement.forbids
    )


def is_floor(requirement: Requirement) -> bool:
    """Whether a reply meets it if any part does."""
    if bounds := getattr(requirement, "bounds", None):
        return bounds.max is None and not bounds.variable
    is_contained = requirement.kind in (
        "title",
        "postscript",
        "separator",
        "section",
        "heading_level",
    )
    return is_contained and not requirement.forbids


def _is_habit(requirement: Requirement) -> bool:
    """ "Use bold to warn" asks for it only where there is a warning."""
    is_element = isinstance(requirement, Format) and not requirement.whole
    return is_element or requirement.kind in ("emoji", "punctuation")


def _may_absorb(clause: Clause, topic: Phrase, mention: Mention) -> bool:
    """Whether the mention may be a part of the topic: "explain how to say it in French"."""
    link = clause.phrase.source.whole.cut(topic.end, mention.start).words
    requirement = mention.requirement
    if {",", "(", "without", "and"} & set(link) or requirement.kind in (
        "case",
        "title",
        "postscript",
    ):
        return False
    has_verb = any(t.tag in ("VERB", "GERUND", "AUX", "WH", "QUOTE") for t in topic)
    if requirement.kind in ("length", "count"):
        return has_verb and not {"in", "using", "with", "that"} & set(link) and bool(link)
    is_layout = isinstance(requirement, Format) and not requirement.is_data
    is_converted = clause.verb in ("translate", "convert", "rewrite", "extract", "turn")
    is_loose = (
        requirement.kind == "format" and not is_layout and "format" not in clause.phrase.words
    )
    return (
        (has_verb or is_loose) and not is_converted and not is_layout and requirement.kind != "word"
    )
