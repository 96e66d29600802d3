"""Whether a real model obeys a rewritten prompt more often than the original.

python benchmarks/real_rewrite.py DATA FOLDER [--development] [--for small] [--model local]
    [--stored-only]

FOLDER keeps every reply, so a run that is stopped resumes, and after a change to the rewriter only
the prompts that now differ are sent.

A prompt takes part if it has a constraint that code can check, does not ask for a long reply, and
is changed by `rewrite` for the target. Of the levels of one FollowBench example, only the last that
qualifies is used. Both replies are graded by `verify` on the original prompt.

`data/rewrite-development.json` names the prompts whose replies shaped the edits. They are left out,
or with `--development` they alone are used.
"""

import argparse
import gzip
import json
import re
import sys
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from statistics import fmean

import msgspec

from promptvet.analysis.verification import verify
from promptvet.constraints import Spec
from promptvet.models.protocol import Reply, Request, Turn
from promptvet.models.runner import Runner
from promptvet.models.selection import open_model
from promptvet.readers import prompt_from_text
from promptvet.rewriting import Target, rewrite
from promptvet.rewriting.model import TARGETS
from promptvet.trials.statistics import discordant, paired_interval

DEVELOPMENT = Path(__file__).parent / "data" / "rewrite-development.json"
LONGEST_PROMPT_CHARACTERS = 1500
# A prompt that asks for more is left out, and one that allows no more asks for a short reply.
MOST_ASKED_WORDS, MOST_ALLOWED_WORDS = 150, 300
WORDS_IN = {"characters": 1 / 6, "words": 1, "lines": 10, "sentences": 20, "paragraphs": 75}
SHORT_FORM = re.compile(
    r"\b(?:haiku|limerick|poem|riddle|joke|tweet|slogan|tagline|caption|names|advertisement|ad"
    r"|pitch|email|short|brief|briefly|concise|rewrite)\b",
    re.IGNORECASE,
)
PARAMETERS = {"temperature": 0, "max_tokens": 256}
TIMEOUT_SECONDS = 4 * 3600
# The replies are long and the prompts share nothing, so batching pays even on one thread.
CONCURRENCY = 4


class Pair(msgspec.Struct, frozen=True):
    dataset: str
    original: str
    target: str
    rewritten: str
    edits: tuple[str, ...]
    short: bool


class Graded(msgspec.Struct, frozen=True):
    """For the original and the rewrite, the share of checks that the reply passed."""

    pair: Pair
    before: float
    after: float
    cut_off: tuple[bool, bool]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="local")
    parser.add_argument("--for", dest="target", choices=TARGETS, default="small")
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--stored-only", action="store_true", help="report, and send nothing")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    pairs = choose(options.data, options.development, options.target)
    replies = ask([text for pair in pairs for text in (pair.original, pair.rewritten)], options)
    print("\n".join(report(pairs, replies)))


def choose(data: Path, development: bool, target: Target) -> list[Pair]:
    known = json.loads(DEVELOPMENT.read_bytes())
    pairs = {
        (dataset, key): pair
        for dataset, key, text in _prompts(data)
        if (key in known[dataset]) == development and (pair := _pair(dataset, text, target))
    }
    return sorted(pairs.values(), key=lambda pair: (not pair.short, _hash(pair.original)))


def _prompts(data: Path) -> Iterator[tuple[str, str, str]]:
    for row in map(json.loads, (data / "ifeval-prompts.jsonl").read_bytes().splitlines()):
        yield "IFEval", str(row["key"]), row["prompt"]
    for row in map(json.loads, (data / "muldimif.jsonl").read_bytes().splitlines()):
        yield "MulDimIF", str(row["id"]), row["prompt"]
    with gzip.open(data / "followbench.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            yield "FollowBench", f"{row['category']} {row['example_id']}", row["instruction"]


def _pair(dataset: str, text: str, target: Target) -> Pair | None:
    if len(text) > LONGEST_PROMPT_CHARACTERS:
        return None
    spec = Spec(prompt_from_text(text))
    checks = [each for each in spec.constraints if each.checkable and not each.condition]
    limits = [each.params for each in checks if each.kind == "length" and each.scope.whole]
    least, most = (
        [each[bound] * WORDS_IN[each["unit"]] for each in limits if each[bound]]
        for bound in ("min", "max")
    )
    short = min(most) <= MOST_ALLOWED_WORDS if most else SHORT_FORM.search(text) is not None
    if not checks or max(least, default=0) > MOST_ASKED_WORDS or (most and not short):
        return None
    variant = rewrite(spec, target).variant
    if variant.status != "rewritten":
        return None
    edits = tuple(dict.fromkeys(change.kind for change in variant.changes))
    return Pair(dataset, text, target, variant.text, edits, short)


def _hash(text: str) -> bytes:
    return sha256(text.encode()).digest()


def ask(texts: list[str], options: argparse.Namespace) -> dict[str, Reply]:
    requests = [Request((Turn("user", text),), PARAMETERS) for text in texts]
    model = open_model(options.model)

    def progress(done: int, total: int) -> None:
        print(f"{done} of {total} replies", file=sys.stderr, flush=True)

    store = options.folder / "replies.sqlite"
    with Runner(store, concurrency=CONCURRENCY, timeout=TIMEOUT_SECONDS) as runner:
        if options.stored_only:
            stored = [runner.estimate(model, [request]).cached for request in requests]
            texts = [text for text, kept in zip(texts, stored, strict=True) if kept]
            requests = [request for request, kept in zip(requests, stored, strict=True) if kept]
        results = runner.run(model, requests, progress)
    return {text: each.reply for text, each in zip(texts, results, strict=True) if each.reply}


def report(pairs: list[Pair], replies: dict[str, Reply]) -> Iterator[str]:
    answered = [pair for pair in pairs if pair.original in replies and pair.rewritten in replies]
    graded = [each for pair in answered if (each := _graded(pair, replies))]
    cut = [sum(each.cut_off[side] for each in graded) for side in (0, 1)]
    yield f"{len(graded)} of {len(pairs)} pairs graded: {len(pairs) - len(answered)} lack a reply."
    yield f"Graded as cut off at the token limit: {cut[0]} originals and {cut[1]} rewrites."
    groups = {
        "all": graded,
        "ask for a short reply": [each for each in graded if each.pair.short],
        "set no cap": [each for each in graded if not each.pair.short],
        "neither reply cut off": [each for each in graded if not any(each.cut_off)],
    }
    for name in sorted({each.pair.dataset for each in graded}):
        groups[name] = [each for each in graded if each.pair.dataset == name]
    for name in sorted({each.pair.target for each in graded}):
        groups[f"for {name}"] = [each for each in graded if each.pair.target == name]
    for name in sorted({edit for each in graded for edit in each.pair.edits}):
        groups[f"with `{name}`"] = [each for each in graded if name in each.pair.edits]
    groups["without `hints`"] = [each for each in graded if "hints" not in each.pair.edits]
    for title, score in (("Replies that pass every check", int), ("Checks passed", float)):
        yield f"\n{title}. A prompt counts under each kind of edit that it had.\n"
        yield "| Prompts | n | Original | Rewritten | Gain, 95% interval | Better | Worse |"
        yield "|---|---|---|---|---|---|---|"
        for name, group in groups.items():
            if group:
                yield _row(name, [score(g.before) for g in group], [score(g.after) for g in group])


def _graded(pair: Pair, replies: dict[str, Reply]) -> Graded | None:
    """A check that can be decided for only one of the replies counts as failed for the other."""
    old, new = replies[pair.original], replies[pair.rewritten]
    before, after = (verify(pair.original, reply.text) for reply in (old, new))
    checks = max(result.passed + result.failed for result in (before, after))
    if not checks:
        return None
    return Graded(pair, before.passed / checks, after.passed / checks, (old.cut_off, new.cut_off))


def _row(name: str, before: list[float], after: list[float]) -> str:
    low, high = paired_interval(before, after)
    gain = f"{100 * (fmean(after) - fmean(before)):+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
    rates = f"{fmean(before):.1%} | {fmean(after):.1%}"
    better, worse = discordant(before, after)
    return f"| {name} | {len(before)} | {rates} | {gain} | {better} | {worse} |"


if __name__ == "__main__":
    main()
