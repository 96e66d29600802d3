"""Finding a clause's subject, verb, mood, modality and polarity."""

from promptvet.english.clauses import Clause, Modality
from promptvet.english.lexicon import words
from promptvet.english.matcher import Matcher, meaning
from promptvet.english.negation import NEGATIVE_IDIOM
from promptvet.english.phrases import Phrase
from promptvet.english.tagger import FINITE

READER = Matcher("you | the? ( assistant | chatbot | bot | ai )")
_OPENER = Matcher("@openers")
# "It is very important that" is "it is important that".
_STRESS = Matcher(
    "it is ADV+ ( important | essential | crucial | vital | critical ) ( to | that )"
    " | ( DET | ADJ | NOUN ){1,3} ( require~ | demand~ | insist~ | mandate~ ) that"
    " | ( DET | ADJ | NUM ){1,3} ( requirement | rule | constraint | catch ) is ( to | that )"
)
_INVERTED = Matcher("( MODAL | are ) you ( to | ( allowed | permitted ) to )? | MODAL")
_OBLIGES = Matcher(
    "( have~ | need~ | ought | have~ got ) to | be~ ( ADV | NOT )* to !!( VERB | AUX | ADV | $ )"
)
_RULING = Matcher("!( ( free | able ) !to ) ruling=@rulings link=( to | from | with )?")
_AVOIDER = Matcher("@avoiders~ | ( stop | quit ) !!GERUND | ( refuse~ | decline~ ) to")
_SPLIT_AVOIDER = Matcher("( leave~ | keep~ ) ( WORD | , )+? ( out | off ) !!( $ | of | ADV )")
_LIMITS = Matcher("only | not | @negative_idioms | at most | up to | maximum")
_NO_PLACE = Matcher("have~ no place | ( do~ not | never ) belong")
_NO = Matcher("( absolutely | strictly )? ( no | zero | neither | none of | not NUM&!zero )")
_ATTEMPT = Matcher("( try | attempt | aim | strive ) to | ( remember | make sure | be sure ) to")
_USE_OF = Matcher("( the | any )? ( use | usage ) of")
_NOT_DOING = Matcher("not GERUND")
_MODALITIES: dict[str, Modality] = {"prefer": "prefer", "permit": "may", "waive": "may"}


def parse_predicate(clause: Clause) -> None:
    """Fill in a clause from its `phrase`."""
    phrase = clause.phrase
    at, ensured = _read_openers(clause)
    rest = phrase.cut(at)
    verb = None if _starts_with_verb(rest) and not ensured else _finite_verb(rest)
    if rest and verb is None and _starts_with_verb(rest):
        _command(clause)
        _read_verb_group(clause, at)
    elif verb is not None:
        clause.subject = rest.cut(end=verb).trimmed()
        if clause.mood == "fragment":
            clause.mood = "statement"
        _read_verb_group(clause, verb)
        _read_subject(clause)
    else:
        _read_fragment(clause, rest)
    clause.rest = clause.rest.trimmed()
    _read_object(clause)


def _starts_with_verb(phrase: Phrase) -> bool:
    if not phrase:
        return False
    first = phrase.first
    return first.tag in ("VERB", "AUX") and first.word == first.verb


def _command(clause: Clause, modality: Modality = "must") -> None:
    clause.mood = "command"
    if clause.modality == "none" or modality != "must":
        clause.modality = modality


def _read_openers(clause: Clause) -> tuple[int, bool]:
    """Where the openers end, and whether the last one takes a statement."""
    phrase, tokens = clause.phrase, clause.phrase.source.tokens
    at, effect = phrase.start, ""
    while at < phrase.end:
        token = tokens[at]
        if stress := _STRESS.match(phrase, at):
            effect, at = "ensure" if stress.last.word == "that" else "order", stress.end
            _command(clause)
        elif opener := _OPENER.match(phrase, at):
            # In "first sentence" and "only JSON", the word belongs to the noun.
            ahead = phrase.cut(opener.end)
            modifies = len(opener) == 1 and (token.tag == "ADJ" or token.word == "only")
            if modifies and ahead and ahead.first.tag not in ("VERB", "AUX", "PUNCT", "ADV", "NOT"):
                break
            effect, at = meaning("openers", opener), opener.end
            if effect not in ("neutral", "hedge"):
                _command(clause, _MODALITIES.get(effect, "must"))
            if effect in ("ban", "waive"):
                clause.negated = True
                at = inverted.end if (inverted := _INVERTED.match(phrase, at)) else at
        elif token.tag in ("PUNCT", "EMOJI") or token.word in ("*", ">", "→", "->", "•"):
            at += 1
        elif token.tag == "ADV" and _starts_with_verb(phrase.cut(at + 1)):
            at += 1 + (tokens[at + 1].word == ",")
        elif token.word == "remember" and _finite_verb(phrase.cut(at + 1)) is not None:
            at += 1 + (tokens[at + 1].word == "that")
        else:
            break
    return at, effect == "ensure"


def _finite_verb(phrase: Phrase) -> int | None:
    """Where the verb group of the phrase's own subject starts."""
    tokens = phrase.source.tokens
    embedded = depth = 0
    for at in range(phrase.start, phrase.end):
        token = tokens[at]
        before = tokens[at - 1] if at > phrase.start else None
        depth += (token.word == "(") - (token.word == ")")
        if depth > 0:
            continue
        if token.word in (":", ";", "—") or (token.tag == "SUB" and not embedded):
            return None
        # "Every reply you write" leaves out its "that".
        opens_relative = (
            token.word in ("you", "we", "they", "i") and before and before.tag == "NOUN"
        )
        if token.tag == "WH" or opens_relative:
            embedded += 1
        elif token.tag in FINITE and token.word not in ("being", "having", "been"):
            is_governed = before is not None and before.tag in ("TO", "MODAL", "AUX", "NOT")
            if is_governed and token.word == token.verb and tokens[at - 1].word != "never":
                continue
            if not embedded:
                while at > phrase.start + 1 and tokens[at - 1].tag in ("ADV", "NOT"):
                    at -= 1
                return at
            embedded -= 1
    return None


def _read_verb_group(clause: Clause, at: int) -> None:
    """Read modals, negation and auxiliaries up to the main verb."""
    phrase, tokens = clause.phrase, clause.phrase.source.tokens
    copula: int | None = None
    while at < phrase.end:
        token, ahead = tokens[at], phrase.cut(at + 1)
        if token.tag == "NOT" and not NEGATIVE_IDIOM.match(phrase, at):
            clause.negated = not clause.negated if token.word == "not" else True
            if clause.modality == "may":
                clause.modality = "must"
        elif token.tag == "MODAL":
            _read_modal(clause, at)
        elif (token.tag == "ADV" or token.word in ("each", "all", "first", ",")) and _goes_on(
            ahead
        ):
            pass
        elif copula is not None and (ruling := _RULING.match(phrase, at)):
            if not _read_ruling(clause, ruling["ruling"], ruling["link"]):
                return
            at, copula = ruling.end - 1, None
        elif obliges := _OBLIGES.match(phrase, at):
            waives = clause.negated and token.lemma != "be"
            clause.negated |= any(each.tag == "NOT" for each in obliges)
            _command(clause, "may" if waives else "must")
            at = obliges.end - 1
        elif attempt := _ATTEMPT.match(phrase, at):
            _command(clause, "must" if clause.negated or len(attempt) != 2 else "prefer")
            at = attempt.end - 1
        elif no_place := _NO_PLACE.match(phrase, at):
            _rule_subject(clause, no_place.end, negated=True)
            return
        elif token.lemma == "be":
            copula = at
        elif token.tag == "AUX" and _goes_on(ahead) and ahead.first.tag != "ADJ":
            pass
        elif copula is not None and token.tag not in ("PARTICIPLE", "GERUND"):
            break
        else:
            clause.passive = copula is not None and token.tag == "PARTICIPLE"
            _read_main_verb(clause, at)
            return
        at += 1
    if copula is not None:
        clause.verb, clause.verb_at = "be", copula
    clause.rest = phrase.cut(at)


def _goes_on(phrase: Phrase) -> bool:
    """Whether more of a verb group follows."""
    if not phrase:
        return False
    return phrase.first.tag in ("VERB", "AUX", "NOT", "PARTICIPLE", "MODAL", "TO") or (
        (phrase.first.tag == "ADV" and _goes_on(phrase.cut(phrase.start + 1)))
        or _RULING.match(phrase) is not None
    )


def _read_modal(clause: Clause, at: int) -> None:
    word = clause.phrase.source.tokens[at].word
    is_addressed = not clause.subject or READER.fullmatch(clause.subject) is not None
    is_barred = _NO.match(clause.subject) or clause.subject.words in (("nothing",), ("none",))
    limits = word in ("may", "can") and (is_barred or _LIMITS.search(clause.phrase))
    if word in ("must", "should", "shall", "ought") or limits or (word == "will" and is_addressed):
        _command(clause)
    elif word in ("may", "can", "could") and is_addressed:
        _command(clause, "may")


def _read_ruling(clause: Clause, ruling: Phrase, link: Phrase) -> bool:
    """Read "is forbidden" or "are allowed to". Says whether a verb follows."""
    effect, denied = meaning("rulings", ruling), clause.negated
    modality = _MODALITIES.get(effect, "must")
    if effect == "permit" and (
        denied or _NO.match(clause.subject) or "only" in clause.phrase.words
    ):
        modality = "must"
    elif denied and effect != "prefer" and ruling.first.word != "supposed":
        modality = "may"
    clause.negated = denied != (effect == "ban")
    ahead = clause.phrase.cut(link.end)
    takes_verb = bool(link and ahead) and ahead.first.tag in ("VERB", "AUX", "GERUND", "ADV")
    # "You are forbidden to:" leads in to a list.
    if takes_verb or (link and not ahead):
        _command(clause, modality)
        return True
    _rule_subject(clause, ruling.end, negated=clause.negated, modality=modality)
    return False


def _rule_subject(clause: Clause, end: int, *, negated: bool, modality: Modality = "must") -> None:
    """The subject is what is ruled on: "emoji are forbidden", "guessing is not allowed"."""
    _command(clause, modality)
    clause.negated, clause.passive, clause.verb = negated, True, "use"
    clause.rest = clause.phrase.cut(end)
    subject = clause.subject
    if subject and subject.first.tag == "GERUND":
        clause.verb, clause.verb_at = subject.first.verb or subject.first.word, subject.start
        clause.subject = subject.cut(subject.start + 1)


def _read_main_verb(clause: Clause, at: int) -> None:
    phrase, token = clause.phrase, clause.phrase.source.tokens[at]
    avoider, split = _AVOIDER.match(phrase, at), _SPLIT_AVOIDER.match(phrase, at)
    if not avoider and not split:
        is_verb = token.tag in ("VERB", "AUX", "PARTICIPLE", "GERUND")
        if is_verb:
            clause.verb, clause.verb_at = token.verb or token.word, at
        clause.rest = phrase.cut(at + is_verb)
        return
    clause.negated, clause.verb = not clause.negated, "use"
    clause.rest = phrase.cut(avoider.end if avoider else at + 1).trimmed()
    first = clause.rest.first if clause.rest else None
    if (
        avoider
        and first
        and (first.tag == "GERUND" or first.word == "being" or avoider.last.tag == "TO")
    ):
        clause.verb, clause.verb_at = first.verb or first.word, clause.rest.start
        clause.rest = clause.rest.cut(clause.rest.start + 1)


def _read_subject(clause: Clause) -> None:
    subject = clause.subject
    if (no := _NO.match(subject)) and not NEGATIVE_IDIOM.match(subject):
        clause.negated, clause.subject = True, subject.cut(no.end)
    if subject.words in (("nothing",), ("nobody",), ("none",)):
        clause.negated = True
    if not READER.fullmatch(subject):
        return
    is_situation = clause.verb in words("situating_verbs") or clause.passive
    verb = subject.source.tokens[clause.verb_at] if clause.verb_at is not None else None
    is_present = verb is None or verb.word == verb.verb or verb.word.endswith("s")
    frame = clause.phrase.cut(subject.end, clause.rest.start)
    # "You have read it" and "you would say" tell of no habit.
    has_modal = any(token.tag == "MODAL" or token.lemma == "have" for token in frame)
    if clause.mood == "statement" and is_present and not is_situation and not has_modal:
        _command(clause)
    elif is_situation and clause.verb != "be" and _foretells(clause):
        clause.mood, clause.modality = "statement", "none"


def _foretells(clause: Clause) -> bool:
    """ "You will receive a ticket" and "you may be asked" say what will happen."""
    frame = clause.phrase.cut(end=clause.rest.start).words
    return not clause.negated and not {"will", "may", "can", "could"}.isdisjoint(frame)


def _read_fragment(clause: Clause, phrase: Phrase) -> None:
    clause.rest = phrase
    if (no := _NO.match(phrase)) and not NEGATIVE_IDIOM.match(phrase):
        clause.rest, clause.negated = phrase.cut(no.end), True
        # "No errors found" reports, and "no sign-up needed" excuses.
        last = clause.rest.last if clause.rest else None
        reports = last is None or last.tag == "PARTICIPLE" or last.word == "necessary"
        if last and last.word in words("rulings.permit"):
            clause.rest, reports = clause.rest.cut(end=clause.rest.end - 1), False
        if not reports:
            _command(clause)
    if _NOT_DOING.match(clause.rest):
        clause.rest, clause.negated = clause.rest.cut(clause.rest.start + 1), True
    if clause.rest and clause.rest.first.tag == "GERUND" and clause.rest.first.verb:
        _read_main_verb(clause, clause.rest.start)
    elif clause.mood == "command" and clause.rest:
        clause.verb = "use"


def _read_object(clause: Clause) -> None:
    rest = clause.rest
    # In "say no to it", the word is the object.
    no = _NO.match(rest) if clause.verb and not NEGATIVE_IDIOM.match(rest) else None
    if (
        no
        and no.end < rest.end
        and rest.cut(no.end).first.tag not in ("TO", "PREP", "CONJ", "PUNCT")
    ):
        clause.negated, clause.rest = not clause.negated, rest.cut(no.end)
    if clause.passive and (use := _USE_OF.match(clause.subject)):
        clause.subject = clause.subject.cut(use.end)
    source = clause.subject if clause.passive else clause.rest
    while source and source.first.tag == "ADV":
        source = source.cut(source.start + 1)
    found = source.noun_phrase()
    # In "give me a list", the list is the object.
    is_recipient = found.words in (("me",), ("us",), ("them",), ("the", "user"))
    if (is_recipient or clause.verb in ("give", "offer", "send", "show")) and not clause.passive:
        found = direct if (direct := source.cut(found.end).noun_phrase()).head else found
    clause.object = found if found.head else found.cut(end=found.start)
