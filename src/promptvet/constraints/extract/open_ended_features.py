"""What the family model sees of a phrase, and of where its sentence stands."""

from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.extract.open_ended_units import Unit
from promptvet.document.parts import Sentence
from promptvet.document.prompt import Prompt
from promptvet.english import Phrase, table

_AGENT_FORMATS = frozenset(("skill", "command", "agent", "instructions", "rules", "mdc"))
_AGENT_KEYS = frozenset(("description", "globs", "applyTo", "alwaysApply", "allowed-tools"))
_PROMPTY_KEYS = frozenset(("inputs", "sample", "authors", "template"))


def genre(prompt: Prompt) -> str:
    """An "agent" file for a tool that acts, other "standing" instructions, or a "request"."""
    keys = prompt.front_matter.keys()
    prompty = (
        prompt.format == "prompty"
        or not keys.isdisjoint(_PROMPTY_KEYS)
        or isinstance(prompt.front_matter.get("model"), dict)
    )
    if prompt.format in _AGENT_FORMATS or not (prompty or keys.isdisjoint(_AGENT_KEYS)):
        return "agent"
    return "standing" if prompt.standing or prompty else "request"


def setting_features(sentence: Sentence, discourse: Discourse, kind: str) -> list[str]:
    """Those that all of a sentence shares, in a prompt of genre `kind`."""
    role = discourse.role(sentence)
    features = [f"genre:{kind}", f"role:{role}", f"use:{kind} {role} {sentence.block.kind}"]
    for group, governor in zip(
        ("near", "far"), reversed(discourse.context(sentence).governors), strict=False
    ):
        features += [f"{group}:{lemma}" for lemma in _lemmas(governor.reading.whole)[-5:]]
        features.append(f"{group} effect:{governor.effect}")
    return features


def phrase_features(sentence: Sentence, unit: Unit, phrase: Phrase, kind: str) -> list[str]:
    """Those of a unit, or of a part of one."""
    clause, said = unit.clause, _lemmas(phrase) or [""]
    is_head = phrase.start == unit.phrase.start
    rest = sentence.whole.cut(phrase.end)
    place = "added" if not is_head else f"after {clause.joint}" if clause.joint else "first"
    goes_on = bool(rest.trimmed())
    cues = table("family_cues")
    features = [
        f"first:{said[0]}",
        f"two:{' '.join(said[:2])}",
        f"three:{' '.join(said[:3])}",
        f"last:{said[-1]}",
        f"size:{place == 'first'} {goes_on} {min(len(said).bit_length(), 5)}",
        f"place:{kind} {place}",
        f"closing:{goes_on} {rest.first.word if rest and rest.first.tag == 'PUNCT' else ''}",
        f"index:{kind} {clause.mood} {is_head} {min(sentence.index, 3)}",
        *(f"word:{word}" for word in said),
        *(f"prefix:{word[:4]}" for word in said if len(word) > 3),
        *(f"suffix:{word[-3:]}" for word in said if len(word) > 5),
        *(f"has {name}" for t in phrase if (name := cues.get(t.word) or cues.get(t.lemma))),
    ]
    subject, target = clause.subject.head, clause.object.head
    if not is_head:
        return [*features, f"added to:{clause.verb}", f"added under:{clause.mood}"]
    return [
        *features,
        f"verb:{clause.verb}",
        f"act:{kind} {clause.verb}",
        f"mood:{kind} {clause.mood} {clause.modality} {clause.negated}",
        f"subject:{subject.lemma if subject else ''}",
        f"object:{target.lemma if target else ''}",
        f"conditional:{bool(clause.conditions)}",
        *(f"label:{lemma}" for lemma in _lemmas(clause.label)),
    ]


def _lemmas(phrase: Phrase) -> list[str]:
    kept = (token for token in phrase if token.tag not in ("PUNCT", "SYM"))
    return [token.tag if token.tag in ("NUM", "NAME") else token.lemma for token in kept]
