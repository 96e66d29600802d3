"""What a heading, label or lead-in does to the sentences under it."""

from functools import lru_cache

from promptvet.constraints.extract.context import Effect, Form, Governor, on_one_line
from promptvet.document.parts import Section, Sentence
from promptvet.english import Clause, Condition, Matcher, Phrase, Reading, words

_LONGEST_TITLE = 200
_BAN = Matcher("<ban_title_opening> ( <ban_title> )")
_MIXED = Matcher("<mixed_title>")
_POINTER = Matcher("( ( words | phrases | terms ) ( like | such as ) ) | <list_pointer>")
_SPEECH = Matcher("<speech_title>")
_LISTS: dict[Effect, Matcher] = {
    "input": Matcher("<input_title>"),
    "faults": Matcher("<fault_title>"),
    "options": Matcher("<option_title>"),
    "reasons": Matcher("<reason_title>"),
}
_FIRM_RULES = Matcher(
    "( hard | firm | other ) ( rules | constraints | limits | requirements | notes ) | you have to"
    " | ( rules | constraints | requirements | guidelines ) from DET?"
    " ( WORD&!@input_subjects~ ){1,3}"
    ' | ( the | your | every | each ) message | everywhere | WORD{1,3} "(" default ")"'
)
# A pattern to fill in has parts, and a line of it binds only its own. "Answer" names one.
_TEMPLATE = Matcher(
    "( this | following | below ) WORD? ( format | output ) !( NOUN ) | format below"
    " | ^ final? answer $"
)
_EMPHATIC_ASIDE = Matcher(
    "( strict | strictly | mandatory | required | important | critical | non-negotiable | always"
    " | no exceptions | must follow | read carefully | do not ( deviate | break | ignore | skip ) )"
)
_PURPOSE = Matcher("( for | in ) @purposes")
# "When to stop" is a topic, and "After review" a step.
_OCCASION = Matcher("( @subordinators | for | during | where ) !( NOT? to | $ )")
_AGENT = Matcher("( assistant | agent | bot | chatbot | prompt | instructions ) $")


def title_governor(section: Section, *, names_prompt: bool) -> Governor:
    title = section.title[:_LONGEST_TITLE]
    reading = _read(_tag_words(title) if section.tag and not section.level else title)
    effect, verb = effect_of(reading)
    is_name = names_prompt or (section.level == 1 and _AGENT.search(reading) is not None)
    if effect == "speech":
        effect, is_name = "subject", is_name or "assistant" in reading.terms
    if is_name and effect == "subject":
        effect = "general"
    return Governor(effect, reading.text.rstrip(":"), reading, section, "title", verb)


def governor_of(text: str, source: Sentence, form: Form) -> Governor:
    reading = _read(text)
    effect, verb = effect_of(reading)
    return Governor(effect, reading.text.rstrip(":"), reading, source, form, verb)


def lead_in_governors(lead_in: Sentence) -> tuple[Governor, ...]:
    """A lead-in may do two things: "When reviewing code, never:"."""
    clauses = lead_in.clauses
    last = clauses[-1] if clauses else None
    start = last.label.end + 1 if last and last.label else 0
    said = lead_in.text[lead_in.tokens[start - 1].end if start else 0 :]
    whole = governor_of(said, lead_in, "lead-in")
    if not last or not last.phrase or whole.effect not in ("subject", "condition"):
        return (whole,)
    own = governor_of(last.phrase.text, lead_in, "lead-in")
    # After "Write a title and make sure it:" stand rules for the title; "these rules" are for all.
    is_shared = not any(each.is_order for each in clauses[:-1]) or "rule" in own.reading.terms
    if own.effect not in ("general", "ban") or not is_shared:
        return (whole,)
    occasions = (condition_governor(each, lead_in, "lead-in") for each in last.restrictions)
    return (*occasions, own)


def condition_governor(condition: Condition, source: Sentence, form: Form) -> Governor:
    reading = _read(condition.phrase.text)
    return Governor(_effect_of_condition(condition), reading.text, reading, source, form)


def _effect_of_condition(condition: Condition) -> Effect:
    phrase = condition.phrase
    if _is_general(phrase) or _PURPOSE.fullmatch(phrase):
        return "general"
    if condition.kind != "setting":
        return "condition"
    is_occasion = phrase.first.word in ("for", "on", "during", "only")
    return "condition" if is_occasion and "each" not in phrase.words else "subject"


@lru_cache(maxsize=4096)
def _read(text: str) -> Reading:
    """Titles and labels recur, within a prompt and across prompts."""
    return Reading(on_one_line(text))


@lru_cache(maxsize=4096)
def effect_of(reading: Reading) -> tuple[Effect, str]:
    """The effect, and for a ban the verb that it gives its items."""
    title = _bare(reading.whole)
    if not title or _MIXED.search(title):
        return ("unclear" if title else "subject"), ""
    if _BAN.fullmatch(title):
        return "ban", ""
    if _SPEECH.search(title):
        return "speech", ""
    if _is_general(title):
        return ("subject" if _TEMPLATE.search(title) else "general"), ""
    clauses = reading.clauses
    if len(clauses) == 1 and _bans_its_items(clauses[0]):
        return "ban", clauses[0].verb
    if len(clauses) == 1 and _OCCASION.match(title) and not clauses[0].is_order:
        alone = clauses[0].restrictions[0] if clauses[0].restrictions else None
        if title.first.word == "for" or (alone and not clauses[0].phrase):
            return _effect_of_condition(alone or Condition("setting", title)), ""
    listed = (effect for effect, each in _LISTS.items() if each.search(title))
    return next(listed, "subject"), ""


def _bare(title: Phrase) -> Phrase:
    """Without its numbering, ornaments, and an aside that only insists."""
    while title and title.first.word != "❌" and _is_ornament(title, title.start):
        title = title.cut(title.start + 1)
    while title and title.last.tag in ("EMOJI", "SYM"):
        title = title.cut(end=title.end - 1)
    title = title.trimmed()
    if title and title.first.word == "❌" and _BAN.fullmatch(title.cut(title.start + 1)):
        return title.cut(title.start + 1)
    if title and title.last.word == ")" and "(" in title.words:
        opening = title.start + title.words.index("(")
        if _EMPHATIC_ASIDE.fullmatch(title.cut(opening + 1, title.end - 1)):
            return title.cut(end=opening)
    return title


def _is_ornament(title: Phrase, at: int) -> bool:
    token = title.source.tokens[at]
    return token.tag in ("EMOJI", "SYM", "PUNCT") or token.word.replace(".", "").isdigit()


def _is_general(title: Phrase) -> bool:
    if _FIRM_RULES.fullmatch(title):
        return True
    general, fillers = words("general_title_words"), words("title_fillers")
    forms = [{token.word, token.lemma} for token in title if token.tag not in ("PUNCT", "NUM")]
    is_numbered = title.last.tag == "NUM" and title.first.lemma not in ("rule", "guideline")
    others = [each for each in forms if general.isdisjoint(each)]
    return len(others) < len(forms) and not is_numbered and all(each & fillers for each in others)


def _bans_its_items(clause: Clause) -> bool:
    """ "Never discuss:" and "Do not use these words:" do. "Never start with:" says less."""
    rest = clause.rest.trimmed()
    is_whole = not rest or _POINTER.fullmatch(rest) is not None
    # "Never edit the lock file" is complete.
    points = (
        not rest or rest.first.word != "the" or not {"following", "below"}.isdisjoint(rest.words)
    )
    is_plain = not (clause.conditions or clause.label or clause.passive or clause.is_hedged)
    # "Stop editing:" lists the times to stop.
    is_ban = clause.bans and bool(clause.verb) and "stop" not in clause.phrase.words
    return is_ban and is_whole and points and is_plain


def _tag_words(name: str) -> str:
    """`output_format`, `output-format` and `outputFormat` as words."""
    pairs = zip(f" {name}", name, strict=False)
    spaced = "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in pairs)
    return spaced.replace("_", " ").replace("-", " ").replace("anti pattern", "anti-pattern")
