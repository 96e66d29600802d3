"""`verify` on replies to realistic system prompts.

The prompts and replies are model-written and model-labelled, without sight of the grammar. Each
prompt has two obedient replies and one that breaks one mechanical rule. They are not for tuning.
"""

import json
from pathlib import Path

from promptvet.analysis.verification import verify_exchange
from promptvet.document.prompt import Source
from promptvet.readers.exchanges import Exchange, Turn

REPLIES = Path(__file__).parents[1] / "data/system-prompts.jsonl"


def measure(data: Path) -> list[tuple[str, str]]:
    rows = [json.loads(line) for line in REPLIES.read_bytes().splitlines()]
    obedient = [_outcome(row["system"], turn) for row in rows for turn in row["obedient"]]
    broken = [_outcome(row["system"], row["broken"]) for row in rows]
    return [
        ("obedient replies to system prompts, failed", _share(obedient, "fail")),
        ("the same, left unchecked", _share(obedient, "unchecked")),
        ("replies that break one mechanical rule, failed", _share(broken, "fail")),
    ]


def _outcome(system: str, turn: dict) -> str:
    exchange = Exchange((Turn("system", system), Turn("user", turn["user"])), turn["reply"])
    return verify_exchange(exchange, Source()).outcome


def _share(outcomes: list[str], outcome: str) -> str:
    count = outcomes.count(outcome)
    return f"{count / len(outcomes):.1%} ({count} of {len(outcomes)})"
