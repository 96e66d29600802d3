"""Fits the model that names the family of an open-ended constraint.

    python training/family.py DATA

DATA is the folder of public data sets. Prints figures from cross-validation, split by prompt.
"""

import gzip
import hashlib
import json
import re
import sys
import tarfile
from collections.abc import Iterator
from itertools import accumulate, pairwise, product
from pathlib import Path
from typing import NamedTuple

from fitting import FOLDS, fit, fit_uncalibrated, save

from promptvet.constraints import Spec
from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.extract.open_ended import LABELS, WEIGHTS, demands
from promptvet.constraints.extract.open_ended_features import (
    genre,
    phrase_features,
    setting_features,
)
from promptvet.constraints.extract.open_ended_units import parts, units
from promptvet.document.parts import Sentence
from promptvet.readers import prompt_from_text

FOLDER = Path(__file__).parent / "family_data"
NAMES = {
    "n": "none",
    "t": "structural",
    "l": "lexical",
    "s": "semantic",
    "y": "stylistic",
    "p": "persona",
    "b": "behavioural",
    "r": "reasoning",
}
FIELDS = {
    "prompts-chat.jsonl.gz": "prompt",
    "arena-hard.jsonl.gz": "prompt",
    "followbench.jsonl.gz": "instruction",
    "infobench.jsonl": "instruction",
}
# Written sentences are read after each of these, so that they are learnt in any kind of prompt.
SETTINGS = ("", "Hello.\n\nHi.\n\n", "You are a bot.\n\n", "You are a bot.\n\nHi.\n\nHi.\n\n")


class Clause(NamedTuple):
    start: int
    end: int
    label: str


class Example(NamedTuple):
    """A labelled sentence. `fold` is None for a written one, which is never tested on."""

    sentence: Sentence
    discourse: Discourse
    genre: str
    clauses: list[Clause]
    fold: int | None

    @property
    def importance(self) -> float:
        """A written sentence is seen once in each setting, so each sighting counts for less."""
        return 0.4 if self.fold is None else 1


def public_texts(data: Path) -> Iterator[str]:
    for name, field in FIELDS.items():
        with (gzip.open if name.endswith(".gz") else open)(data / name, "rb") as lines:
            yield from (json.loads(line)[field] for line in lines)
    with tarfile.open(data / "corpus.tar.xz") as corpus:
        for member in corpus:
            if member.isfile():
                yield corpus.extractfile(member).read().decode().replace("\r\n", "\n")


def rows(name: str) -> list[list[str]]:
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    return [line.split(" ", 1) for line in lines if not line.startswith("#")]


def public_examples(data: Path) -> Iterator[Example]:
    """Labels are kept by position in the prompt, so they outlast changes in how it is divided."""
    texts = {hashlib.sha256(text.encode()).hexdigest()[:12]: text for text in public_texts(data)}
    for key, marks in rows("labels.txt"):
        spec = Spec(prompt_from_text(texts[key]))
        labelled = [
            Clause(int(start), int(start) + int(length), NAMES[letter])
            for start, letter, length in re.findall(r"(\d+)(\D)(\d+)", marks)
        ]
        for sentence in spec.document.sentences:
            clauses = [
                Clause(start - sentence.start, end - sentence.start, label)
                for start, end, label in labelled
                if start < sentence.end and sentence.start < end
            ]
            if clauses and sentence.block.kind != "heading":
                yield Example(
                    sentence, spec.discourse, genre(spec.prompt), clauses, int(key, 16) % FOLDS
                )


def written_examples() -> Iterator[Example]:
    for letters, texts in rows("written.txt"):
        for text, setting in product(texts.split(" | "), SETTINGS):
            edges = pairwise(accumulate(map(len, text.split("^")), initial=0))
            labelled = zip(edges, letters, strict=True)
            clauses = [Clause(*edge, NAMES[letter]) for edge, letter in labelled]
            spec = Spec(prompt_from_text(setting + text.replace("^", "")))
            for sentence in spec.document.sentences[setting.count("\n\n") :]:
                yield Example(sentence, spec.discourse, genre(spec.prompt), clauses, None)


def shared(clause: Clause, start: int, end: int) -> int:
    return min(clause.end, end) - max(clause.start, start)


def clause_at(example: Example, start: int, end: int) -> Clause:
    return max(example.clauses, key=lambda clause: shared(clause, start, end))


def training_rows(examples: list[Example]) -> Iterator[tuple[list[str], str, Example]]:
    """Each phrase as the reader divides it, with the label of the clause that it mostly lies in."""
    for example in examples:
        sentence, discourse, kind = example[:3]
        setting = setting_features(sentence, discourse, kind)
        for unit in units(discourse.clauses(sentence)):
            for phrase in filter(None, parts(unit)):
                features = [*setting, *phrase_features(sentence, unit, phrase, kind)]
                yield features, clause_at(example, *phrase.offsets).label, example


def fitted(fitter, phrases):
    features, labels, examples = zip(*phrases, strict=True)
    return fitter(features, labels, importance=[each.importance for each in examples], c=1)


def cross_validate(examples: list[Example], phrases: list) -> str:
    """Quotes match labelled clauses one to one where they share a third of their union."""
    found = wanted = matched = right = 0
    for fold in range(FOLDS):
        model = fitted(fit_uncalibrated, [row for row in phrases if row[2].fold != fold])
        for sentence, discourse, kind, clauses, _ in (e for e in examples if e.fold == fold):
            left = [clause for clause in clauses if clause.label != "none"]
            wanted += len(left)
            for phrase, _, label in demands(sentence, discourse, kind, model, set()):
                found += 1
                start, end = phrase.offsets
                for clause in left:
                    union = max(end, clause.end) - min(start, clause.start)
                    if 3 * shared(clause, start, end) >= union:
                        left.remove(clause)
                        matched += 1
                        right += LABELS[label][0] == LABELS[clause.label][0]
                        break
    return (
        f"precision {matched / found:.3f}, recall {matched / wanted:.3f}, "
        f"F1 {2 * matched / (found + wanted):.3f}, family {right / matched:.3f}"
    )


def main(data: Path) -> None:
    examples = [*public_examples(data), *written_examples()]
    phrases = list(training_rows(examples))
    save(fitted(fit, phrases)[0], WEIGHTS)
    print(cross_validate(examples, phrases))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
