"""A prompt's task as a short verb phrase, in its own words."""

import re
from collections.abc import Iterator
from itertools import takewhile

from promptvet.auditing.cues import phrase_list, phrases_of
from promptvet.auditing.statements import task_verb
from promptvet.auditing.subject import Subject
from promptvet.constraints import Spec
from promptvet.constraints.vocabulary import Pattern, words
from promptvet.document.edits import apply_edits
from promptvet.english.masking import SLOT, mask
from promptvet.readers import prompt_from_text
from promptvet.rules.advice import blocked_word
from promptvet.rules.advice.blocked_word import holds_blocked_word

_TASK_WORDS = 18

_STOP = Pattern(
    r"[:;!?(\x02\x03—–\[<{|]| - |\.(?: |$)"
    r"|, (?:[a-z]+ing|which|with|so|then|but|as|not|such|from)\b"
    r"|,? (?:such as|including|so that|in order|as if|while|by [a-z]+ing|using|based on|according"
    r"|with the following|as follows|below|above|and (?:you|then|i)\b|e\.g)"
)
_ASIDE = re.compile(r"\*\*| \([^()]*\)")
_JOINT = Pattern(r" (?=(?:that|which|who|with|for|from|in|into|across|by|through) )")
# A list that has not reached its "and".
_OPEN_LIST = Pattern(r",(?![^,]*\b(?:and|or) )[^,]*$")
_DANGLING = Pattern(
    r"(?:(?:^| )(?:@determiners|@prepositions|@conjunctions|to|like|following|is|are|about"
    r"|(?:that|which)(?: includes?| contains?| will| can| has)?))+$"
)
# Such a phrase makes no sense away from its sentence.
_LEANS = re.compile(r"^\w+(?:, and| them| it)\b|\b(?:the following|section called)\b| it$|'re$")
_WHEN_TO_USE = re.compile(
    r"(?:use|this skill) [^.]{0,40}?\b(?:when|(?:asks?|needs?|wants?) to) ", re.I
)
_FIRST_PERSON = {
    "me": "the user",
    "my": "the user's",
    "i": "",
    "i'm": "",
    "we": "",
    "us": "",
    "them": "",
    "him": "",
    "her": "",
}


def task_of(subject: Subject) -> str | None:
    """The task as a verb phrase: "review code for errors"."""
    phrase = next(filter(None, map(_verb_phrase, _task_texts(subject))), None)
    if subject.is_image and not (phrase and phrases_of("building", phrase.partition(" ")[0])):
        return "create the image described here"
    return phrase


def _task_texts(subject: Subject) -> Iterator[str]:
    task = subject.task
    if subject.description and not subject.is_conventions:
        described = plain_text(subject.description)
        if use := _WHEN_TO_USE.match(described):
            yield described[use.end() :]
        elif not _is_a_name(described):
            yield described
    if task and not subject.is_conventions:
        yield plain_text(task.sentence.text[task.start :])
        followers = subject.document.followers(task.sentence.block)[:1]
        if not task.sentence.masked[task.start :].strip(" :"):
            yield from (plain_text(s.text) for s in subject.prose if s.block in followers)


def _is_a_name(description: str) -> bool:
    """Whether it opens with a noun that looks like a verb: "Debugging specialist for errors"."""
    first, *rest = description.lower().split()[:4] or [""]
    compound = takewhile(lambda word: word not in words("determiners"), rest)
    return first.endswith("ing") or not phrase_list("role_nouns").isdisjoint(compound)


def plain_text(text: str) -> str:
    """One line, without emphasis or asides, and with plain words for its blocked ones."""
    line = " ".join(_ASIDE.sub("", text[:400]).split())
    if not holds_blocked_word(line):
        return line
    prompt = prompt_from_text(line)
    fixes = (fault.fix for fault in blocked_word.check(Spec(prompt)) if fault.fix)
    return apply_edits(prompt, (edit for fix in fixes for edit in fix.edits)).text


def _verb_phrase(text: str) -> str | None:
    first, _, rest = text.partition(" ")
    if first.endswith("ly") and not task_verb(first.lower()):
        first, _, rest = rest.partition(" ")
    verb = task_verb(first.lower().rstrip(","))
    if not verb or rest.startswith(("of ", "as ")) or (rest[:4] == "for " and verb != "search"):
        return None
    phrase = shortened(f"{verb}{',' * first.endswith(',')} {rest}")
    if verb != first.lower().rstrip(","):
        phrase = _with_base_verbs(phrase, first[-1:] if first.endswith("s") else "ing")
    spoken = [_FIRST_PERSON.get(word.lower(), word) for word in phrase.split()]
    if len(spoken) < 3 or not all(spoken) or _LEANS.search(phrase) or holds_blocked_word(phrase):
        return None
    return " ".join(spoken)


def _with_base_verbs(phrase: str, ending: str) -> str:
    """The verbs that are joined to the first, which is already in its base form, made so too."""

    def base(match: re.Match[str]) -> str:
        verb, before = task_verb(match[2]), phrase[: match.start()]
        chained = all(task_verb(word) for word in re.findall(r"(?!and\b)\b\w+", before))
        is_noun = verb in words("noun_verbs") if ending == "s" else re.search(r" an? \S+$", before)
        return f"{match[1]}{verb}" if verb and (chained or not is_noun) else match[0]

    return re.sub(rf"(,? and |,? or |, )([a-z]+{ending})\b(?=,| \w)", base, phrase)


def shortened(text: str) -> str:
    """The phrase up to its first aside; if that is too long, up to a joint that leaves it whole."""
    masked = mask(text)
    stop = _STOP.search(masked)
    end = stop.start() if stop else len(masked)
    cut_short = masked[end : end + 1] in (SLOT, "[", "<", "{")
    if cut_short or len(masked[:end].split()) > _TASK_WORDS:
        heads = (masked[: joint.start()] for joint in _JOINT.finditer(masked, 0, end))
        whole = (h for h in heads if 1 < len(h.split()) <= _TASK_WORDS and not _OPEN_LIST.search(h))
        end = max(map(len, whole), default=0)
    if masked[end : end + 1] == "," and re.search(r"\b(?:how|why|whether)\b", masked[:end]):
        return ""
    dangling = _DANGLING.search(masked[:end].rstrip())
    phrase = text[: dangling.start() if dangling else end].rstrip(" ,")
    return "" if re.search(r"[{}$]", phrase) or phrase.count('"') % 2 else phrase
