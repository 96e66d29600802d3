"""Whether a sentence is shown to be a rule that means the same wherever it stands.

The burden of proof is on the sentence: one that is not recognised is taken to depend on its place,
and to govern its neighbours.
"""

from promptvet.constraints import Spec
from promptvet.constraints.clauses import Clause
from promptvet.constraints.vocabulary import Pattern
from promptvet.document.marks import template_blocks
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


def stands_alone(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is a plain rule that no heading, lead-in, branch or neighbour may govern."""
    if not is_plain_rule(spec, sentence) or has_pronoun(sentence):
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
            governs = forks(other) or (
                other.masked.endswith((":", "?")) and not RULES_TITLE.fullmatch(other.masked)
            )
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
