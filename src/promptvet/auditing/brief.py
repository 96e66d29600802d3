"""What a prompt is about, in its own words, for fixes to be written from."""

import re
from collections import Counter
from collections.abc import Mapping

from promptvet.auditing.cues import phrase_list, phrases_of
from promptvet.auditing.phrasing import plain_text, shortened, task_of
from promptvet.auditing.routing import acts, coaches
from promptvet.auditing.statements import task_verb
from promptvet.auditing.subject import Subject
from promptvet.auditing.wording import listed
from promptvet.constraints.vocabulary import Pattern, words
from promptvet.document.handover import input_start
from promptvet.guards.freestanding import stands_alone
from promptvet.metrics.genres import unstated_expectation
from promptvet.rules.advice.blocked_word import holds_blocked_word

_RULE_WORDS, _ROLE_WORDS = 16, 12
_SHOWN, _CONSIDERED = 3, 50

_SUBJECT_OF_RULES = re.compile(
    r".{0,60}?\b(?:rules|guidelines|conventions|practices|instructions) for "
)
_MATERIAL = Pattern(
    r"\b(?:provided|given|uploaded|attached|supplied|submitted|input(?: of)?|user's|following)"
    r" (?:(?!and|or|to|the|in|for)@word )?(?P<noun>code|text|article|document(?:ation)?|transcript"
    r"|photo|image|selfie|abstract|paper|report|data|email|essay|content|diff|logs?|question|topic"
    r"|resume|contract|script|file|issue|message|description)\b"
)
_MAKES = Pattern(
    r"(?:write|create|build|develop|design|generate|draft|produce|compose|implement|craft|prepare)"
    r" an? (?P<phrase>(?:[\w-]+,? ){0,5}?[a-z]+)(?= (?:@prepositions|"
    r"that|which|to|and|using|called|named)\b|$)"
)
_NAME = r"[A-Z][\w+#]*(?:\.js)?(?: [A-Z]\w+)?"
_TOOLS = re.compile(
    rf"\b(?:using|in) ({_NAME}(?:(?:,? and|,) {_NAME}){{0,4}})(?:\.|$| (?:for|that|to|with|using) )"
)
_PART_LABEL = re.compile(r"\*\*([A-Z][\w &/'-]{2,40}?):?\*\*")
_KIND_OF_FILE = re.compile(
    r"(?:\s*\b(?:general|cursor|cursorrules|coding|rules|guidelines|guide|conventions|instructions"
    r"|best practices|practices|standards|skill|prompt|file|expert|specialist|agent|mode|and|&))+$",
    re.I,
)
_ODD_TITLE = re.compile(
    r"^(?:you|persona|project|general|guidance|\w+ing(?= [a-z]))\b"
    r"|\b(?:rules|instructions)\b|\.md\b",
    re.I,
)
_NO_NOUN = re.compile(
    r"\d|^(?:insert|paste|enter|describe|add|is|has)\b|\b(?:here|num|count|limit)\b"
)
_COMMAND = re.compile(r"\b[Rr]un (`[\w./ -]{2,40}`(?: and `[\w./ -]{2,40}`)?)")
_CHECKS = re.compile(r"test|lint|check|fmt|format|clippy|build|vet|validate")
_CONTAINERS = frozenset(("input", "inputs", "args", "arguments", "user", "var", "vars"))
_WORK = {
    "image": "the image",
    "code": "the code",
    "action": "your work",
    "analysis": "your analysis",
    "chat": "your reply",
    "summary": "the summary",
    "answer": "your answer",
    "recast": "the new text",
    "text": "your response",
}
_NAMED_WORK = {
    "review": "your review",
    "translate": "the translation",
    "explain": "your explanation",
}


def kind_of(subject: Subject) -> str:
    """One of image, action, chat, summary, analysis, answer, recast, code or text."""
    if subject.is_image:
        return "image"
    if acts(subject) or subject.is_conventions:
        return "action"
    if coaches(subject) or subject.cue("turns"):
        return "chat"
    task = (task_of(subject) or "").lower()
    verb, opening = task.partition(" ")[0], " ".join(task.split()[:4])
    if phrases_of("summary", opening):
        return "summary"
    if phrases_of("analysis", opening) and verb not in ("extract", "classify"):
        return "analysis"
    technical = len(subject.cues.all("code")) > len(subject.cues.all("content"))
    writes = _product(task) in words("genres") - {"script"}
    if not writes and (not subject.needs_persona or subject.prompt.format == "agent"):
        return "action"
    if phrases_of("recasting", verb) and not technical:
        return "recast"
    if not task and subject.persona and not subject.titled("output_title"):
        return "answer" if subject.prompt.standing or subject.is_skill else "chat"
    if phrases_of("building", verb) and technical and not writes:
        return "code"
    asked = not {"question", "query"}.isdisjoint(_variables(subject))
    return "answer" if asked or "question" in opening or phrases_of("answering", verb) else "text"


def brief_of(subject: Subject, trades: Mapping[str, str]) -> dict[str, str]:
    """The phrases that could be found, by the names that `data/fixes.toml` uses."""
    task, kind = task_of(subject), kind_of(subject)
    inputs = _inputs(subject)
    expectation = unstated_expectation(subject.spec)
    brief = {
        "task": task,
        "unstated_task": None if subject.task else task,
        "field": _field(subject),
        "own_role": _own_role(subject),
        "work": _work(task or "", kind),
        "input": _main_input(subject, inputs),
        "material": listed(inputs),
        "slotted": listed(_slotted(subject)),
        # A single request should not come to read as a system prompt.
        "be": "You are" if subject.takes_input else "Take the role of",
        "role": _trade(subject, trades),
        "tools": listed(_tools(subject)),
        "commands": _commands(subject),
        "rules": listed([f'"{rule}"' for rule in _rules(subject)]),
        "parts": "; ".join(_parts(subject)),
        "duties": _duties(subject),
        "expected": expectation.genre.expects if expectation and _product(task or "") else None,
        "outline": "\n\n".join(f"## {name}" for name in _sections(subject)),
    }
    return {name: phrase for name, phrase in brief.items() if phrase}


def _field(subject: Subject) -> str | None:
    """What a skill or a file of conventions is about: "Rust", from "Rust General Rules"."""
    first = next(iter(subject.document.blocks), None)
    titled = first and first.kind == "heading" and first.depth == 1
    title = plain_text(subject.document.content(first)) if first and titled else ""
    described = plain_text(subject.description)
    rules = _SUBJECT_OF_RULES.match(described)
    fields = (
        "" if phrases_of("role_title", title) else _KIND_OF_FILE.sub("", shortened(title)).strip(),
        shortened(described[rules.end() :].partition(" with ")[0]) if rules else "",
    )
    nouns = (each for each in fields if each and not task_verb(each.split()[0].lower()))
    usable = (each for each in nouns if each[0].isalnum() and not _ODD_TITLE.search(each))
    return next((each for each in usable if not holds_blocked_word(each)), None)


def _own_role(subject: Subject) -> str | None:
    """The role that the prompt names: "a tax adviser"."""
    if not subject.persona:
        return None
    role = shortened(plain_text(subject.persona.sentence.text[subject.persona.start :]))
    named = role.lower().startswith(("a ", "an ", "the ")) and len(role.split()) <= _ROLE_WORDS
    return role if named and not holds_blocked_word(role) else None


def _work(task: str, kind: str) -> str:
    product = _product(task)
    if product and kind not in ("image", "action"):
        return f"the {product}"
    return _NAMED_WORK.get(task.partition(" ")[0], _WORK[kind])


def _product(task: str) -> str | None:
    """The thing that the task makes, where it is one that has a common name."""
    made = _MAKES.match(task.lower())
    noun = made["phrase"].split()[-1] if made else ""
    return noun if noun in words("genres") or noun in phrase_list("products") else None


def _variables(subject: Subject) -> list[str]:
    """The placeholders by name, since a copy of one would be filled in again."""
    return list(
        dict.fromkeys(_spoken(each.name) for each in subject.variables if each.style != "statement")
    )


def _inputs(subject: Subject) -> list[str]:
    """What the prompt is given."""
    if names := _variables(subject):
        if names == [""]:
            return ["the input"]
        if len(names) > _SHOWN or not all(names):
            return ["the values filled into this prompt"]
        return list(dict.fromkeys(f"the {'input' if x in _CONTAINERS else x}" for x in names))
    if noun := _material(subject):
        return [f"the {noun}"]
    return ["the input"] if any(t.strip(" :") == "input" for t, _ in subject.titles) else []


def _slotted(subject: Subject) -> list[str]:
    """The placeholders that the work is done on. A topic or a tone is there to be obeyed."""
    if [each.style for each in subject.variables] == ["positional"]:
        closes = any(input_start(turn) is not None for turn in subject.prompt.messages)
        return ["the input"] * closes
    texts = set(phrase_list("main_inputs")) - {"topic", "request"}
    return [f"the {x}" for x in _variables(subject) if x and x.split()[-1] in texts][:_SHOWN]


def _material(subject: Subject) -> str | None:
    matches = (_MATERIAL.search(sentence.masked) for sentence in subject.prose)
    return next((match["noun"] for match in matches if match), None)


def _main_input(subject: Subject, inputs: list[str]) -> str | None:
    """The one thing that the work is done on, as a singular noun."""
    names = (name for name in _variables(subject) if name)
    main = (name for name in names if name.split()[-1] in phrase_list("main_inputs"))
    noun = next(main, None) or _material(subject)
    if noun and not noun.endswith("s"):
        return f"the {noun}"
    if subject.is_image or not subject.takes_input:
        return None
    return "the input" if inputs else "the request"


def _spoken(name: str) -> str:
    """`targetAudience` as "target audience"; nothing for a name that is no noun phrase."""
    spoken = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)
    phrase = " ".join(spoken).lower().removeprefix("your ").removeprefix("the ")
    fits = 0 < len(spoken) <= _SHOWN and len(spoken[0]) > 2 and not _NO_NOUN.search(phrase)
    return phrase if fits else ""


def _trade(subject: Subject, trades: Mapping[str, str]) -> str | None:
    said = Counter(word for sentence in subject.sentences for word in sentence.words)
    counts = {trade: sum(said[word] for word in cues.split(", ")) for trade, cues in trades.items()}
    best = max(counts, key=lambda trade: counts[trade])
    return best if counts[best] > 1 else None


def _tools(subject: Subject) -> list[str]:
    """The named technologies of the task's own sentence: "using Go and SQLite"."""
    named = subject.task and _TOOLS.search(subject.task.sentence.text)
    return re.split(r",? and |, ", named[1]) if named else []


def _commands(subject: Subject) -> str | None:
    """The first command for checking the work that the prompt has the model run."""
    banned = {each.sentence for each in subject.bans}
    runs = (_COMMAND.search(each.text) for each in subject.prose if each not in banned)
    return next((run[1] for run in runs if run and _CHECKS.search(run[1])), None)


def _duties(subject: Subject) -> str | None:
    """The lead-in of a list whose every item is a piece of the work: "You will"."""
    for sentence in subject.prose:
        items = subject.document.followers(sentence.block)
        lead = sentence.text.strip("*: ")
        if len(items) >= _SHOWN and len(lead.split()) <= 4 and phrases_of("task_title", lead):
            verbs = ((subject.document.content(item).split() or [""])[0].lower() for item in items)
            return lead if all(map(task_verb, verbs)) else None
    return None


def _rules(subject: Subject) -> list[str]:
    """Two short rules that stand by themselves, with those that code can check first."""
    disputed = {each.sentence for conflict in subject.spec.conflicts for each, _ in conflict.sides}
    firm = sorted(
        (each for each in subject.constraints if each.checkable or each.polarity == "forbid"),
        key=lambda each: not each.checkable,
    )
    texts = (
        " ".join(each.sentence.text.replace("**", "").split()).rstrip(".")
        for each in firm[:_CONSIDERED]
        if not each.condition
        and stands_alone(subject.spec, each.sentence)
        and any(clause.mood == "command" for clause in subject.spec.reader.clauses(each.sentence))
        and not (subject.task and each.sentence is subject.task.sentence)
        and each.sentence not in disputed
        and not subject.spec.reader.contexts.of(each.sentence).negated
    )
    quotable = (
        text
        for text in dict.fromkeys(texts)
        if 2 < len(text.split()) <= _RULE_WORDS
        and not re.search(r'["“”{}$<\[]|:$', text)
        and not holds_blocked_word(text)
    )
    return list(quotable)[:2]


def _sections(subject: Subject) -> list[str]:
    """The sections that the prompt asks for by name."""
    names = dict.fromkeys(
        name
        for each in subject.constraints
        if each.kind == "section" and each.polarity == "require" and not each.condition
        for name in each.params["names"]
    )
    return list(names) if len(names) > 1 else []


def _parts(subject: Subject) -> list[str]:
    """The bold labels of the one numbered list that says what the reply holds."""
    labels = [_PART_LABEL.match(subject.document.content(block)) for block in subject.numbered]
    names = [label[1] for label in labels if label and not task_verb(label[1].split()[0].lower())]
    return names if 2 < len(names) == len(labels) < 10 else []
