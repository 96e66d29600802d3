"""Dividing a sentence into clauses."""

from functools import cached_property

from promptvet.english.clauses import Clause, Condition
from promptvet.english.conditions import fronted, trailing
from promptvet.english.matcher import Matcher, meaning
from promptvet.english.phrases import Phrase, Text
from promptvet.english.predicates import parse_predicate
from promptvet.english.tagger import FINITE

_LONGEST_LABEL = 7
_DASHES = ("—", "–", "-", "--")
_MARKS = frozenset({";", ":", ",", "(", ".", "!", "?", "->", "=>", "→", *_DASHES})
_JOINTS = frozenset(
    {"and", "or", "but", "nor", "yet", "then", "so", "while", "whereas", "otherwise"}
)
_LIST_JOINTS = ("or", "nor", ",")

_OPENER = Matcher("@openers")
_POLITE = Matcher("( can | could | would | will ) you | please")
_ALWAYS = Matcher("@absolutes")
_NEUTRAL_OPENERS = Matcher("( @openers.neutral | PUNCT | EMOJI )+")
_ORDER = Matcher(
    "( @openers.neutral | @openers.hedge | ADV | , )* ( VERB | be | do | have"
    " | ( @openers.order | @openers.prefer | @openers.permit | @openers.ban ) ADV* ( VERB | AUX )"
    " | @openers.ensure )"
)
_SUBJECT = Matcher(
    "ADV* ( PRON | ( DET | ADJ | NUM | POSS | NOUN | NAME | LITERAL | SLOT | of | very ){1,7} )"
    " ( ADV | NOT )* verb=( MODAL | AUX | VERB )"
)
_LIMIT = Matcher("@comparators NUM @length_units | NUM @length_units @trailers")
_BAN_LABEL = Matcher(
    "@rulings.ban | not allowed | not permitted | do not~ | donts | to avoid | never"
)


class Reading(Text):
    """A sentence as every rule sees it. Each step is taken once, and only when it is asked for."""

    @cached_property
    def clauses(self) -> list[Clause]:
        return _Parser(self.whole).run()

    def clause_at(self, index: int) -> Clause | None:
        """The clause whose own words hold this token; none for a label, condition or reason."""
        return next((clause for clause in self.clauses if index in clause.phrase), None)


class _Parser:
    def __init__(self, whole: Phrase) -> None:
        self.whole = whole
        self.tokens = whole.source.tokens
        self.nothing = whole.cut(end=0)
        self.label = self.nothing
        self.clauses: list[Clause] = []
        # Those before a clause hold for the later ones too, until others replace them.
        self.standing: tuple[Condition, ...] = ()

    def run(self) -> list[Clause]:
        at, joint = self._after_label(), ""
        while at < self.whole.end:
            at, joint = self._read_clause(at, joint)
        for clause, following in reversed(list(zip(self.clauses, self.clauses[1:], strict=False))):
            _share_ending(clause, following)
        if self.clauses and self.whole.last.word == "?" and _asks(self.clauses[-1]):
            self.clauses[-1].mood, self.clauses[-1].modality = "question", "none"
        return self.clauses

    def _after_label(self) -> int:
        tokens, written = self.tokens, self.whole.source.text
        for at, token in enumerate(tokens[: _LONGEST_LABEL + 1]):
            if at and token.word in (":", *_DASHES) and at + 1 < len(tokens):
                emphasised = written[tokens[at - 1].end : token.start].strip() in ("**", "*", "`")
                name = self.whole.cut(end=at)
                is_name = emphasised or token.word == ":" or (at == 1 and name.first.tag == "CODE")
                if is_name and _is_label(name):
                    self.label = name
                    return at + 1
                break
        return 0

    def _read_clause(self, at: int, joint: str) -> tuple[int, str]:
        own: tuple[Condition, ...] = ()
        reason = self.nothing
        while adverbial := self._fronted(at):
            condition, words, at = adverbial
            own, reason = ((*own, condition), reason) if condition else (own, words)
        if joint == "otherwise" and not own:
            own = (Condition("otherwise", self.whole.cut(at - 1, at), True),)
        self.standing = own or self.standing
        end, resume, next_joint = self._boundary(at)
        phrase = self.whole.cut(at, end).trimmed()
        opener = _OPENER.match(phrase)
        after = trailing(phrase, opener.end + 1 if opener else phrase.start + 1)
        phrase = phrase.cut(end=after[0].resume).trimmed() if after else phrase
        reason = next((each.phrase for each in after if not each.condition), reason)
        if phrase or own:
            clause = Clause(phrase, self.nothing, self.nothing, self.nothing, self.label, reason)
            clause.conditions = (*self.standing, *(c for c, _, _ in after if c))
            clause.joint = joint
            parse_predicate(clause)
            if self.clauses and _is_interrupted(self.clauses[-1], clause):
                _resume(self.clauses.pop(), clause)
            else:
                self._inherit(clause)
            self.clauses.append(clause)
        return resume, next_joint

    def _fronted(self, at: int) -> tuple[Condition | None, Phrase, int] | None:
        rest = self.whole.cut(at)
        if skipped := _NEUTRAL_OPENERS.match(rest):
            # "Only" is a part of "only if".
            rest = rest.cut(skipped.end - (skipped.last.word == "only"))
        if not rest or ((opener := _OPENER.match(rest)) and len(opener) > 1):
            return None
        return fronted(rest)

    def _boundary(self, start: int) -> tuple[int, int, str]:
        """Where the clause ends, where the next starts, and what joins them."""
        tokens, end = self.tokens, self.whole.end
        opener = _ORDER.match(self.whole.cut(start))
        has_verb, embedded = tokens[start].word == "no" if start < end else False, False
        depth = 0
        for at in range(start, end):
            token = tokens[at]
            is_joint = token.word in _JOINTS or token.word in _MARKS
            if is_joint and not depth and at >= (opener.end if opener else start + 1):
                resume = at + 1
                while resume < end and tokens[resume].word in _JOINTS and tokens[at].word != "(":
                    resume += 1
                joints = [each.word for each in tokens[at:resume]]
                if self._starts_clause(joints, self.whole.cut(resume), has_verb, embedded):
                    named = [word for word in joints if word in _JOINTS]
                    return at, resume, "otherwise" if "otherwise" in named else (named or joints)[0]
            depth = max(0, depth + (token.word == "(") - (token.word == ")"))
            if token.tag in ("WH", "SUB") or (token.tag == "TO" and self._is_verb(at + 1)):
                embedded = embedded or (has_verb and at >= (opener.end if opener else 0))
            has_verb = has_verb or token.tag in FINITE
        return end, end, ""

    def _is_verb(self, at: int) -> bool:
        return at < len(self.tokens) and self.tokens[at].tag in ("VERB", "AUX")

    def _starts_clause(
        self, joints: list[str], rest: Phrase, has_verb: bool, embedded: bool
    ) -> bool:
        mark = joints[0]
        if not rest.trimmed():
            return False
        if mark in (";", ".", "!", "?") or "otherwise" in joints:
            return True
        if mark == "(" and any(token.word == ")" for token in rest.trimmed()):
            return False
        if order := _ORDER.match(rest):
            verb = order.last
            if verb.tag == "VERB" and verb.word != verb.verb:
                return has_verb and not embedded and mark != "("
            if len(order) == 1 and self._is_listed_word(order.start, mark):
                return False
            # In "ask them to wait and call back", both verbs belong to "to".
            is_plain = len(order) == 1 and mark in ("and", "or") and "then" not in joints
            return not (embedded and (is_plain or joints == [",", "or"]))
        if rest.first.tag in ("MODAL", "AUX") and has_verb:
            return not embedded and joints[-1] in _JOINTS
        is_after_ban = has_verb and mark in (":", ",") and self._follows_ban(rest.start)
        if rest.first.word == "no" and (mark in _DASHES or is_after_ban or joints[-1] == "so"):
            return True
        if joints[-1] in ("and", "but", "so", ":", *_DASHES) or joints == [","]:
            adverbial = fronted(rest) if has_verb or mark == ":" else None
            if adverbial and adverbial.condition and _ORDER.match(rest.cut(adverbial.resume)):
                return rest.first.tag == "SUB" or (rest.first.word in ("for", "in") and mark == ",")
        subject = _SUBJECT.match(rest)
        # A bare limit is complete: "40 words max, the screen is small".
        if (
            subject
            and joints == [","]
            and not has_verb
            and _LIMIT.fullmatch(self.whole.cut(self.label.end + bool(self.label), rest.start - 1))
        ):
            return True
        if not subject or (not has_verb and mark in (",", "and", "or")):
            return False
        if embedded and mark not in _MARKS:
            return subject["verb"].first.tag == "MODAL"
        is_marked = rest.first.tag in ("PRON", "DET") or subject["verb"].first.tag == "MODAL"
        return joints != [","] or is_marked or rest.cut(subject.end).words[:1] in (("us",), ("me",))

    def _is_listed_word(self, at: int, mark: str) -> bool:
        """Whether a verb is only named, as in "reply with one label: allow, review or remove"."""
        words = self.whole.source.token_words
        is_bare = at + 1 == len(words) or words[at + 1] in (",", "or", ".")
        in_list = mark == ":" or (mark in (",", "or") and ":" in words[:at])
        return is_bare and in_list and not self._follows_ban(at)

    def _follows_ban(self, at: int) -> bool:
        return any(token.tag == "NOT" for token in self.tokens[:at])

    def _inherit(self, clause: Clause) -> None:
        if not self.clauses:
            if self.label and _BAN_LABEL.search(self.label) and not clause.negated:
                clause.negated, clause.mood, clause.modality = True, "command", "must"
                clause.verb = clause.verb or "use"
            return
        previous = self.clauses[-1]
        if clause.subject or clause.joint not in ("and", "or", "nor", "but", ",", "then"):
            return
        opener = _OPENER.match(clause.phrase)
        has_own_mood = opener is not None and meaning("openers", opener) not in ("neutral", "hedge")
        has_own_mood = has_own_mood and clause.phrase.first.tag != "MODAL"
        if previous.subject and not has_own_mood and (clause.joint != "," or previous.is_order):
            frame = previous.phrase.cut(previous.subject.end, previous.rest.start)
            takes_bare_verb = any(t.tag == "MODAL" or t.word == previous.verb for t in frame)
            takes_bare_verb |= bool(clause.phrase) and clause.phrase.first.tag == "MODAL"
            if takes_bare_verb or previous.subject.words == ("you",) or clause.mood != "command":
                clause.subject = previous.subject
                if not clause.phrase or clause.phrase.first.tag != "MODAL":
                    clause.mood, clause.modality = previous.mood, previous.modality
                elif clause.modality == "may" and previous.mood == "statement":
                    clause.mood, clause.modality = "statement", "none"
        # "Do not joke, swear or guess": a bare verb in a list stays under the negation.
        later = self.whole.cut(clause.phrase.start).words
        listed = clause.joint in ("or", "nor") or (clause.joint == "," and "or" in later)
        is_pair = clause.joint == "and" and clause.phrase.start == previous.phrase.end + 1
        is_pair = is_pair and not previous.rest
        if (listed or is_pair) and clause.verb_at == clause.phrase.start:
            clause.negated = clause.negated or previous.negated or clause.joint == "nor"
            clause.modality = previous.modality if previous.mood == "command" else clause.modality


def _asks(clause: Clause) -> bool:
    """Whether a question mark is the clause's own: not a polite order's, or a quoted phrase's."""
    opening = clause.phrase.source.whole if clause.joint in ("and", "but") else clause.phrase
    is_polite = bool(_POLITE.match(clause.phrase) or _POLITE.match(opening))
    quotes = ":" in clause.phrase.words or "phrase" in clause.phrase.words
    is_inverted = bool(clause.phrase) and clause.phrase.first.tag == "AUX"
    return clause.mood != "command" or is_inverted or not (is_polite or quotes)


def _is_interrupted(start: Clause, rest: Clause) -> bool:
    """Whether the two are one clause: "never, even if asked, reveal it"."""
    is_frame = start.mood == "command" and start.verb_at is None and not start.passive
    is_aside = not start.rest or start.rest.first.tag == "PREP"
    goes_on = rest.mood == "command" and not rest.subject and rest.joint in (",", ":", *_DASHES)
    return is_frame and is_aside and goes_on


def _resume(start: Clause, rest: Clause) -> None:
    aside = (Condition("setting", start.rest),) if start.rest else ()
    conditions = dict.fromkeys((*start.conditions, *aside, *rest.conditions))
    rest.conditions = tuple(each for each in conditions if not _ALWAYS.fullmatch(each.phrase))
    rest.phrase = start.phrase.source.whole.cut(start.phrase.start, rest.phrase.end)
    rest.subject, rest.modality, rest.joint = start.subject, start.modality, start.joint
    rest.negated = rest.negated or start.negated


def _is_label(name: Phrase) -> bool:
    if _BAN_LABEL.fullmatch(name) and name.first.word == "not":
        return True
    if name.first.tag in ("SUB", "NOT") or name.first.word in ("for", "no"):
        return False
    finite = [at for at, token in enumerate(name) if token.tag in FINITE]
    return all(at and (name.words[at - 1] == "to" or _is_relative(name, at)) for at in finite)


def _is_relative(name: Phrase, verb: int) -> bool:
    """ "Words we avoid"."""
    return verb > 1 and name.words[verb - 1] in ("we", "i") and name.first.tag == "NOUN"


def _share_ending(clause: Clause, following: Clause) -> None:
    """What ends a list of verbs may belong to each of them."""
    tokens = clause.phrase.source.tokens
    is_tight = following.joint == "and" and tokens[following.phrase.start - 2].word != ","
    if clause.negated != following.negated or not (is_tight or following.joint in _LIST_JOINTS):
        return
    is_bare = clause.verb and not clause.rest and following.verb_at == following.phrase.start
    if is_bare and (clause.negated or following.joint == "or"):
        clause.rest, clause.object = following.rest, following.object
    if not clause.conditions and clause.mood == following.mood:
        clause.conditions = tuple(each for each in following.conditions if not each.fronted)
