"""Whether rewrites and fixes of real prompts lose anything, settle, and are seldom refused.

Losses are found here by plain text comparison, with none of promptvet's parser or checks. A second
pass starts from the changed file, read afresh.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from corpus import unpacked_corpus

from promptvet.constraints import Spec
from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.readers import prompt_from_text, read_text
from promptvet.rewriting import fix, rewrite
from promptvet.rewriting.model import TARGETS
from promptvet.rules.catalogue import rules_named
from promptvet.rules.engine import run_rules
from promptvet.workspace.discovery import find_prompt_files
from promptvet.workspace.loading import read_path
from promptvet.workspace.writing import draft

# Front matter, code blocks, examples, placeholders and quoted strings.
VERBATIM = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"\A---\n(?s:.*?)\n---$",
        r"^```.*\n(?s:.*?)^```$",
        r"(?i)^(?:#+ )?examples?(?: output| \d+)?:?\n+(?:[^#\n].*\n?)+",
        r"\{\{[^{}\n]+\}\}|\$?\{[^{}\n]+\}|\{%[^%]+%\}",
        r'(?<!\w)(?:"[^"\s][^"\n]*"|“[^”\n]+”|`[^`\n]+`)',
    )
]
# What a rewrite may drop from the front of a sentence, and the article before a changed word.
FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an also additionally furthermore moreover finally lastly in addition besides and please
        kindly i d want need would like you to do make be sure remember it is s important essential
        crucial requirements rules constraints""",
    )
)
SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s+|(?<=[.!?][\"”')])\s+")


def measure(data: Path) -> list[tuple[str, str]]:
    with unpacked_corpus(data) as folder:
        prompts = [*_corpus(folder), *_prompts_chat(data)]
        rewrites = Counter(mark for prompt in prompts for mark in rewrite_outcomes(prompt))
        fixes = Counter(mark for prompt in prompts for mark in fix_outcomes(prompt))
    variants = len(prompts) * len(TARGETS)
    both = rewrites + fixes
    return [
        (
            "rewrites that change a prompt (corpus and prompts.chat, four targets)",
            f"{rewrites['changed']:,} of {variants:,}",
        ),
        ("rewrites refused", f"{rewrites['refused']} of {variants:,}"),
        ("prompts changed by `--unsafe-fixes`", f"{fixes['changed']} of {len(prompts):,}"),
        *(
            (f"rewrites and fixes that {fault}", f"{both[mark]} of {both['changed']:,}")
            for mark, fault in (
                ("lossy", "lose something, by a separate check"),
                ("unsettled", "a second pass changes"),
                ("unwritable", "cannot be written back to their file"),
            )
        ),
    ]


def rewrite_outcomes(prompt: Prompt) -> Iterator[str]:
    for target, variant in rewrite(Spec(prompt), TARGETS).variants.items():
        if variant.status == "refused":
            yield "refused"
        elif variant.text != prompt.text:
            yield "changed"
            if lost_text(prompt.text, variant.text, variant.assumptions):
                yield "lossy"
            if not (saved := _saved(prompt, variant.applied_to(prompt))):
                yield "unwritable"
            elif rewrite(Spec(saved), target).text != saved.text:
                yield "unsettled"


def fix_outcomes(prompt: Prompt) -> Iterator[str]:
    spec = Spec(prompt)
    fixed = fix(spec, unsafe=True)
    if not fixed.fixes:
        return
    yield "changed"
    edited = fixed.applied_to(prompt)
    # Mending a fence, a placeholder or front matter is meant to change it.
    mended = [finding.quote for finding in run_rules(spec, rules_named("template")) if finding.fix]
    lost = lost_text(prompt.text, edited.text, fixed.assumptions)
    if any(all(quote not in text and text not in quote for quote in mended) for text in lost):
        yield "lossy"
    if not (saved := _saved(prompt, edited)):
        yield "unwritable"
    elif fix(Spec(saved), unsafe=True).fixes:
        yield "unsettled"


def lost_text(before: str, after: str, assumptions: tuple[str, ...]) -> list[str]:
    """The verbatim parts that are gone, and the sentences whose words no longer stand together."""
    parts = (match[0].strip() for pattern in VERBATIM for match in pattern.finditer(before))
    lost = [part for part in parts if part not in after]
    vague = " ".join(re.findall(r'"([^"]+)" means', " ".join(assumptions)))
    ignored = FILLER | set(re.findall(r"\w+", vague.lower()))

    def words(text: str) -> list[str]:
        return [word for word in re.findall(r"\w+", text.lower()) if word not in ignored]

    sentences = [words(sentence) for sentence in SENTENCE_END.split(after)]
    whole = set(map(tuple, sentences))
    for sentence in SENTENCE_END.split(before):
        wanted = words(sentence)
        places = (iter(first + second) for first, second in pairwise([*sentences, []]))
        if tuple(wanted) not in whole and not any(all(w in p for w in wanted) for p in places):
            lost.append(sentence)
    return lost


def _saved(prompt: Prompt, edited: Prompt) -> Prompt | None:
    """The edited prompt as it would be read from its file, or None if it cannot be put there."""
    if prompt.source.path is None:
        return prompt_from_text(edited.text)
    try:
        text = draft((prompt, edited)).after
    except InputError:
        return None
    read = read_text(text, prompt.source.path, prompt.reading)
    return next(p for p in read if isinstance(p, Prompt) and p.source.index == prompt.source.index)


def _corpus(folder: str) -> Iterator[Prompt]:
    read = (result for path in find_prompt_files([folder]) for result in read_path(path))
    return iter(
        {(p.source.path, p.source.index): p for p in read if isinstance(p, Prompt)}.values()
    )


def _prompts_chat(data: Path) -> Iterator[Prompt]:
    with gzip.open(data / "prompts-chat.jsonl.gz") as rows:
        yield from (prompt_from_text(json.loads(row)["prompt"]) for row in rows)
