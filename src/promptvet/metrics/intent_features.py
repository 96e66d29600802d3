"""What the intent classifier sees of a message: its words, their classes, and its shape."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile, pairwise
from pathlib import Path

from promptvet.english import Matcher, Reading, words
from promptvet.english.masking import mask
from promptvet.english.sentences import split_sentences

# A request stands before or after what is pasted, so only the two ends of a long text are read.
HEAD, TAIL = 3000, 1500

_CODE_LINE = re.compile(
    r"[;{}]\s*$|^\s*(?:def|class|import|const|let|var|fn|func|return|public|private|#include)\b.*"
    r"[=(:.<]|^\s*(?:import \w+$|from \S+ import|<[\w/!]|//|[\w.\[\]]+ ?[-+]?= ?\S|[\w.]+\(.*\)$)"
    r"|^(?: {4}|\t)|^\s*(?:for|if|while|elif|else|try|except|with)\b.*:$|^(?:SELECT|CREATE|FROM) "
)
_PASTED_SHAPE = re.compile(
    r"""(?P<traceback>Traceback\ \(most|File\ ".{1,200}",\ line\ \d
        |\bat\ [\w.$<>]{1,200}\ ?\(.{0,200}\d\)|\.\w{1,4}:\d+:\d+)
    |(?P<error_line>[a-z](?:Error|Exception)\b
        |\b(?:[Ee]rror|fatal|panic|[Ww]arning)(?:\[\w+\])?:|\bERR|FAILED)
    |(?P<diff>^(?:diff\ --git|@@\ ))
    |(?P<formula>\\(?:frac|sum|begin|sqrt)|\$[a-z\d]\S{0,20}\$|\w\^\d)""",
    re.MULTILINE | re.VERBOSE,
)
_PERSONA = Matcher("( PUNCT | SYM )* ( you are | act as | as ( a | an ) )")


def intent_features(text: str) -> list[str]:
    if len(text) > HEAD + TAIL:
        text = f"{text[:HEAD]}\n{text[-TAIL:]}"
    unfenced = "\n".join(text.split("```")[::2])
    lines = [line[:1500] for line in unfenced.splitlines() if line.strip()]
    prose = [line for line in lines if not _is_code(line)]
    pasted = "```" in text or len(prose) < len(lines)
    sentences = [each for each in _sentences("\n".join(prose)) if _lemmas(each)]
    sentences = [each for each in sentences if not _PERSONA.match(each)] or sentences
    features = [f"has_{shape.lastgroup}" for shape in _PASTED_SHAPE.finditer(text)]
    features += ["has_code"] * pasted
    for number, sentence in enumerate(sentences):
        features += _sentence_features(sentence, number in (0, len(sentences) - 1), pasted)
    if sentences:
        features += (f"first:{opening}" for opening in _openings(_lemmas(sentences[0])))
        features += (f"last:{lemma}" for lemma in _lemmas(sentences[-1]))
    return features


def _sentences(text: str) -> Iterator[Reading]:
    return (Reading(text[start:end]) for start, end in split_sentences(text, mask(text)))


def _sentence_features(sentence: Reading, at_an_end: bool, pasted: bool) -> Iterator[str]:
    lemmas, asks = _lemmas(sentence), sentence.text.endswith("?")
    classes = _classes_in(lemmas)
    yield from (f"word:{lemma}" for lemma in lemmas)
    yield from (f"prefix:{lemma[:5]}" for lemma in lemmas)
    yield from (f"pair:{left} {right}" for left, right in pairwise(lemmas))
    yield from (f"class:{name}" for name in classes)
    request = list(dropwhile(words("request_courtesies").__contains__, lemmas)) or lemmas
    yield from (f"verb_class:{name}" for name in _classes_at(request, 0))
    if at_an_end or asks:
        yield from (f"ask:{opening}" for opening in _openings(request))
        yield from (f"ask_class:{name}" for name in classes)
        yield from (f"ask_classes:{a} {b}" for a, b in pairwise(classes[:5]))
        yield from (f"with_code:{name}" for name in classes if pasted)
    if asks:
        yield f"question:{lemmas[0]}"


def _openings(lemmas: list[str]) -> list[str]:
    return [" ".join(lemmas[:length]) for length in (1, 2, 3)]


def _is_code(line: str) -> bool:
    # A request often shares its line with the first line of what is pasted.
    opening = line.split(maxsplit=5)[:5]
    asks = len(opening) == 5 and all(word.strip(",.:?'").isalpha() for word in opening)
    return not asks and _CODE_LINE.search(line.rstrip()) is not None


def _lemmas(reading: Reading) -> list[str]:
    """Those of its words. "Is" and "does" stay apart from "be" and "do", as they mark questions."""
    kept = (token for token in reading.tokens if token.tag not in ("PUNCT", "SYM", "NUM"))
    return [token.word if token.tag == "AUX" else token.lemma for token in kept]


def _classes_in(lemmas: list[str]) -> list[str]:
    found = (name for start in range(len(lemmas)) for name in _classes_at(lemmas, start))
    return list(dict.fromkeys(found))


def _classes_at(lemmas: list[str], start: int) -> Iterator[str]:
    for phrase, name in _word_classes().get(lemmas[start], ()):
        if lemmas[start : start + len(phrase)] == phrase:
            yield name


@cache
def _word_classes() -> dict[str, list[tuple[list[str], str]]]:
    """Each class's phrases, by their first word."""
    table = tomllib.loads((Path(__file__).parent / "data/intent-words.toml").read_text("utf-8"))
    index: dict[str, list[tuple[list[str], str]]] = {}
    for name, phrases in table.items():
        for phrase in filter(None, (_lemmas(Reading(each)) for each in phrases.split(","))):
            index.setdefault(phrase[0], []).append((phrase, name))
    return index
