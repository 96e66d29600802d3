"""Whether a sentence is shown to be a rule that means the same wherever it stands.

The burden of proof is on the sentence: one that is not recognised is taken to depend on its place,
and to govern its neighbours.
"""

import re
from functools import lru_cache

from promptvet.constraints import Spec
from promptvet.constraints.clauses import Clause
from promptvet.constraints.vocabulary import Pattern
from promptvet.document.handover import holds_input, input_label
from promptvet.document.marks import STATEMENT, template_blocks
from promptvet.document.parts import Sentence

# A heading or lead-in that calls what follows rules, and says nothing of when they hold.
RULES_TITLE = Pattern(
    r"\W*(?:(?:please )?(?:follow|obey|observe) (?:the following|these) |(?:@generic_titles ){0,3})"
    r"(?:rules|constraints|requirements|restrictions|guidelines|(?:output )?instructions)\W*"
)
# Words that make a case, an exception or a later step of the sentences around them.
_FORKS = Pattern(
    r"\b(?:if|unless|otherwise|else|except\w*|exempt\w*|(?<!lower[\s-])(?<!upper[\s-])cases?"
    r"|whenever|suppose|depending|however|instead|alternatively|then|afterwards?|appl(?:y|ies))\b"
    r"|^\W*(?:when|where|once|after|before|until|while|for|on|with|during|should|but|or|next|now"
    r"|first|second|third)\b"
)
# Within a rule, these too may tie it to an occasion or to another sentence.
_TIES = Pattern(
    r"\b(?:when|where|once(?!\W*$)|after|before|until|while|during|again|but|though|although"
    r"|this|these|those|that(?=\W*$)|there|here|above|below|same|such|former|latter|steps?"
    r"|for|provided|assuming|apart|besides|too|as well|as long as|only (?:with|to|on)|or \d+"
    r"|longer(?! than)|shorter(?! than)|the limits?|rules?|restrictions?"
    r"|he|she|him|her|his|their)\b|[:?]"
)
_PRONOUN = Pattern(r"\b(?:it|its|they|them)\b")
_OPENER = (
    r"\W*(?:(?:also|additionally|furthermore|moreover|finally|lastly|and|please|kindly|always|only"
    r"|(?:make|be) sure to|remember to|you (?:must|should)),? +)*"
)
_BANS = Pattern(rf"{_OPENER}(?:(?:do )?not|don't|never|no|avoid|refrain)\b")
# These say how the work is done. Any other verb may ask for more work, or be a step.
_MANNER = Pattern(
    rf"{_OPENER}(?:use|keep|be|stay|focus|limit|format|maintain|include|mention|cite|highlight"
    r"|wrap|separate|(?:start|begin|end|finish)(?: (?:your|the) @reply_nouns)? with|make it"
    r"|(?:write|answer|reply|respond|output) (?:only|in|with|using|at|under|no|about \d+|exactly)"
    r"|(?:give|provide|add) (?:[\w-]+ ){0,3}examples?)\b"
)
_HAS_SUBJECT = Pattern(
    rf"{_OPENER}(?:(?:make sure|ensure)(?: that)? )?(?:the|your|each|every|all|it|they)\b"
)
_OF_THE_REPLY = Pattern(rf"{_OPENER}(?:the|your) (?:entire |whole )?@reply_nouns (?:must|should)\b")
_BARE_LIMIT = Pattern(r"\W*(?:at (?:most|least)|max\w*|min\w*|under|exactly|up to|\d)")
# These may ask for a part of the reply, which the rules after them are then about.
_BRINGS = Pattern(
    rf"{_OPENER}(?:include|mention|cite|give|provide|add|(?:start|begin|end|finish)\b.* with"
    r"|(?:the|your) .*\b(?:include|mention|contain|have))\b"
)
_NAMES_THE_WHOLE = Pattern(
    r"\b(?:(?:the|your|every|each|all) (?:entire |whole )?(?:response|answer|reply|output)"
    r"|responses|answers|replies)\b"
)
# A phrase such as "with lawyers", unless it completes the verb or gives a measure or form.
_SETTING = Pattern(
    r"\b(?:in|inside|within|with|to|towards?|on|at|among|around)"
    r" (?!most\b|least\b|\d|[\"`]|markdown|json|plain text|\w+case\b|double "
    r"|(?:the|your) (?:entire |whole )?(?:@reply_nouns|point|end)\b)"
)
_COMPLETES_VERB = Pattern(
    rf"{_OPENER}(?:(?:the|your) (?:@word ){{1,2}}(?:must|should) (?:be )?)?\w+"
    r"(?: (?:it|only|(?:(?:the|your) )?(?:entire |whole )?(?:@reply_nouns~|replies)))* "
)
_PERMITS = Pattern(r"\b(?:may|can|allowed|permitted|welcome|fine|okay|ok|exempt\w*|except\w*)\b")
_EXCEPTS = Pattern(
    r"\b(?:except\w*|exempt\w*|overrid\w*|waive\w*|ignore|disregard|precedence|not appl\w+)\b"
)
# English has few ways to name an item by its place, and each needs one of these.
_POSITION = re.compile(
    r"\b(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen)th|last|final"
    r"|\d+(?:st|nd|rd|th)|penultimate|top|bottom|middle|former|latter|earlier|later|higher"
    r"|previous|preceding|next|order of|in (?:this |that )?order(?! to)"
    r"|(?:rule|requirement|constraint|instruction|guideline|item|point|bullet|line|number)s?"
    r" (?:\d+|one|two|three|four|five|six|seven|eight|nine|ten))\b|#\d|\bno\. ?\d",
    re.IGNORECASE,
)


def forks(sentence: Sentence) -> bool:
    """Whether it may open a case, an exception or a step that takes in other sentences."""
    return bool(sentence.branches or _FORKS.search(sentence.masked))


def has_pronoun(sentence: Sentence) -> bool:
    return _PRONOUN.search(sentence.masked) is not None


def is_ban(sentence: Sentence) -> bool:
    return _BANS.match(sentence.masked) is not None


def is_bare_order(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is an order, of any kind, that is tied to no case and to no other sentence."""
    return _is_untied(spec, sentence) and spec.reader.clauses(sentence)[0].mood == "command"


def _is_untied(spec: Spec, sentence: Sentence) -> bool:
    if sentence.block.kind == "heading" or forks(sentence) or _TIES.search(sentence.masked):
        return False
    clauses = spec.reader.clauses(sentence)
    return bool(clauses) and not any(clause.conditions or clause.label for clause in clauses)


def is_plain_rule(spec: Spec, sentence: Sentence) -> bool:
    """Whether it says how to work, on no condition. A pronoun in it is left to the caller."""
    if not _is_untied(spec, sentence):
        return False
    masked, clauses = sentence.masked, spec.reader.clauses(sentence)
    if is_ban(sentence) or _MANNER.match(masked) or _OF_THE_REPLY.match(masked):
        return not any(map(_asks_more, clauses[1:]))
    stated = [each for each in spec.constraints if each.sentence is sentence]
    if _BARE_LIMIT.match(masked):
        return any(each.checkable for each in stated)
    understood = any(each.checkable or each.family == "stylistic" for each in stated)
    orders = any(clause.mood == "command" for clause in clauses)
    return bool(_HAS_SUBJECT.match(masked)) and understood and orders


def brings_part(spec: Spec, sentence: Sentence) -> bool:
    """Whether it may ask for a part, as "Include a quiz" does. Examples and words are none."""
    if not _BRINGS.match(sentence.masked) or not sentence.words.isdisjoint({"example", "examples"}):
        return False
    stated = [each for each in spec.typed if each.sentence is sentence]
    return not stated or any(
        each.family != "lexical" and each.kind != "heading_level" for each in stated
    )


def names_the_whole(sentence: Sentence) -> bool:
    return _NAMES_THE_WHOLE.search(sentence.masked) is not None


def is_narrowed(sentence: Sentence) -> bool:
    """Whether it may be for one occasion, as "Use lists in guides", and so be an exception."""
    verb = _COMPLETES_VERB.match(sentence.masked)
    settings = _SETTING.finditer(sentence.masked)
    return not is_ban(sentence) and any(not verb or s.start() != verb.end() for s in settings)


def permits(sentence: Sentence) -> bool:
    return _PERMITS.search(sentence.masked) is not None


def is_self_contained(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is a ban or an understood rule of form or tone, and so brings in no new thing."""
    if not is_plain_rule(spec, sentence) or brings_part(spec, sentence) or is_narrowed(sentence):
        return False
    stated = [each for each in spec.constraints if each.sentence is sentence]
    understood = all(each.checkable or each.family == "stylistic" for each in stated)
    return is_ban(sentence) or (bool(stated) and understood)


@lru_cache(maxsize=2)
def may_count_items(spec: Spec) -> bool:
    """Whether any of the prompt may name an item by its place, as "the fourth rule" does."""
    document = spec.document
    prose = (document.content(block) for block in document.blocks if not block.fence)
    unread = document.foreign or STATEMENT.search(spec.prompt.text)
    return bool(unread) or any(map(_POSITION.search, prose))


def stands_alone(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is a plain rule, and the whole prompt is shown to make no exception to it."""
    return _has_no_exceptions(spec) and holds_generally(spec, sentence)


@lru_cache(maxsize=2)
def _has_no_exceptions(spec: Spec) -> bool:
    """Whether the prompt is some background, then plain rules, then at most its input."""
    document = spec.document
    if document.foreign or STATEMENT.search(spec.prompt.text):
        return False
    ruled = False
    for sentence in document.sentences:
        is_label = sentence.block.kind == "heading" or RULES_TITLE.fullmatch(sentence.masked)
        given = [document.content(block) for block in document.followers(sentence.block)]
        names_input = given and all(map(holds_input, given)) and input_label(sentence.text)
        if is_label or names_input or holds_input(sentence.text):
            continue
        if is_plain_rule(spec, sentence):
            section = sentence.block.section
            is_case = ruled and section and not RULES_TITLE.fullmatch(section.title.lower())
            if is_case or is_narrowed(sentence):
                return False
            ruled = True
        elif ruled or forks(sentence) or permits(sentence):
            return False
    return not any(block.kind == "table" for block in document.blocks)


def holds_generally(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is a plain rule that nothing is seen to govern. An exception may be unseen."""
    if not is_plain_rule(spec, sentence) or has_pronoun(sentence):
        return False
    if any(_EXCEPTS.search(each.masked) for each in spec.document.sentences):
        return False
    section, text = sentence.block.section, spec.prompt.messages[sentence.message].text
    titles = [part.title.lower() for part in section.path] if section else []
    titles += [sentence.lead_in.masked] if sentence.lead_in else []
    if not all(map(RULES_TITLE.fullmatch, titles)):
        return False
    if any(start <= sentence.start < end for start, end in template_blocks(text)):
        return False
    near = (s for s in spec.document.sentences if s.message == sentence.message)
    for other in (s for s in near if s.block.section is section and s is not sentence):
        if other.index < sentence.index:
            leads = other.masked.endswith((":", "?")) and not RULES_TITLE.fullmatch(other.masked)
            is_part = brings_part(spec, other) and not names_the_whole(sentence)
            governs = forks(other) or leads or is_part
        elif other.index == sentence.index + 1 and "\n\n" not in text[sentence.end : other.start]:
            governs = not is_plain_rule(spec, other)
        else:
            # A later "If ..." opens a case of its own, while "Otherwise" or "Except" reaches back.
            governs = forks(other) and not other.masked.startswith(("if ", "when "))
        if governs:
            return False
    return True


def _asks_more(clause: Clause) -> bool:
    """As the second half of "Use a formal tone, and write a slogan" does."""
    said = clause.text[clause.verb_start :]
    orders = clause.mood == "command" and clause.verb and not (clause.subject or clause.negated)
    return bool(orders) and not (_BANS.match(clause.text) or _MANNER.match(said))
