"""Fits the model behind `injection-signal`: `python training/injection.py DATA [FOLDER...]`.

`injection_data/` holds model-written texts, one a line with `\\n` for line ends: signals, and their
harmless look-alikes. The public prompts in DATA, and the prompt files in each FOLDER, are taken as
harmless. A hash holds out a third of them, and the false alarms on that third are printed.
"""

import random
import sys
import tomllib
import zlib
from collections.abc import Iterator
from pathlib import Path

from family import public_texts
from fitting import fit, save

from promptvet.document import Document
from promptvet.document.prompt import Prompt
from promptvet.linear import LinearModel
from promptvet.readers import prompt_from_text
from promptvet.rules.injection._suspects import Suspect, suspects
from promptvet.rules.injection.injection_signal import WEIGHTS, chance, severity_of
from promptvet.workspace.discovery import find_prompt_files
from promptvet.workspace.loading import read_path

HERE = Path(__file__).parent / "injection_data"
# A text is also read in one of these, so that no setting is learnt as proof by itself.
SETTINGS = ("<!-- {} -->", "You are a code reviewer. Review each diff.\n\n{}")
SETTING_IMPORTANCE, PUBLIC_IMPORTANCE = 0.3, 0.3
COMPOSED_PER_FRAME = 25

# The suspects of one text, and how much it counts.
Bag = tuple[list[Suspect], float]


def read(text: str) -> list[Suspect]:
    return list(suspects(Document(prompt_from_text(text))))


def real_prompts(data: Path, folders: list[str]) -> Iterator[Prompt]:
    yield from map(prompt_from_text, sorted(set(public_texts(data))))
    for path in find_prompt_files(folders) if folders else ():
        yield from (each for each in read_path(path) if isinstance(each, Prompt))


def written(name: str) -> Iterator[Bag]:
    choose = random.Random(0).choice
    for line in (HERE / f"{name}.txt").read_text("utf-8").splitlines():
        text = line.replace("\\n", "\n")
        yield read(text), 1
        yield read(choose(SETTINGS).format(text))[-1:], SETTING_IMPORTANCE
    yield from composed(name)


def composed(label: str) -> Iterator[Bag]:
    parts = tomllib.loads((HERE / "parts.toml").read_text("utf-8"))
    choose = random.Random(0).choice
    for frame in parts["frames"][label] * COMPOSED_PER_FRAME:
        text = frame.format(
            reviewer=choose(parts["reviewers"]),
            self=choose(parts["selves"]),
            reviewing=choose(parts["reviewing"]),
            order=choose(parts["orders"]),
        )
        yield read(text), SETTING_IMPORTANCE


def train(signals: list[Bag], harmless: list[Bag]) -> LinearModel:
    """A first fit, on the texts with one suspect, picks the signal out of each of the others."""
    rest = [(each, "harmless", weight) for bag, weight in harmless for each in bag]
    first = _fit([(bag[0], "signal", weight) for bag, weight in signals if len(bag) == 1] + rest)
    picked = [
        (max(bag, key=lambda each: chance(each, first)), "signal", weight)
        for bag, weight in signals
        if bag
    ]
    return _fit(picked + rest)


def _fit(examples: list[tuple[Suspect, str, float]]) -> LinearModel:
    seen, labels, importance = zip(*examples, strict=True)
    features = [suspect.features for suspect in seen]
    return fit(features, labels, importance=importance, c=20, min_count=3)[0]


def main(data: Path, folders: list[str]) -> None:
    harmless, held_out = list(written("harmless")), []
    for prompt in real_prompts(data, folders):
        bag = list(suspects(Document(prompt)))
        if zlib.crc32(prompt.text.encode()) % 3:
            # Some real prompts do open with "ignore all previous instructions".
            bag = [each for each in bag if not (each.is_evident and "override" in each.cues)]
            harmless.append((bag, PUBLIC_IMPORTANCE))
        else:
            held_out.append(bag)
    model = train(list(written("signal")), harmless)
    save(model, WEIGHTS)
    for severity in "medium", "low":
        flagged = sum(any(severity_of(each, model) == severity for each in bag) for bag in held_out)
        print(f"{flagged} of {len(held_out)} held-out real prompts have a {severity} finding")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
