"""The public functions. Each imports what it needs when it is called, and reads no settings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Literal, get_args

from promptvet.document.prompt import Prompt
from promptvet.errors import SettingsError
from promptvet.readers import as_prompt
from promptvet.workspace.boundary import allowing
from promptvet.workspace.frozen import frozen

if TYPE_CHECKING:
    from promptvet.analysis.history import History
    from promptvet.analysis.model import Analysis
    from promptvet.analysis.verification import Verification
    from promptvet.auditing.model import Audit
    from promptvet.constraints import Spec
    from promptvet.evolution.results import Evolution
    from promptvet.models.selection import ModelChoice
    from promptvet.rewriting.model import Rewrite, Target
    from promptvet.rules.finding import Finding
    from promptvet.trials.case_files import Rows
    from promptvet.trials.rendering import SendAs
    from promptvet.trials.results import Trial
    from promptvet.workspace.policy import Policy
    from promptvet.workspace.text_files import StrPath

    Places = StrPath | Iterable[StrPath]

AuditTarget = Literal["claude", "gpt", "gemini"]


def load(
    path: StrPath, *, field: str | None = None, split: bool | None = None, allow_path: Places = ()
) -> list[Prompt]:
    """The prompts in a file of any supported format.

    `field` is the key or column that holds the prompt, and `split` says whether a line of `---`
    separates prompts. The file may refer to files outside its project only in the folders
    `allow_path`. Raises InputError if one cannot be read, or if there is none.
    """
    from promptvet.workspace import loading

    with _allowing(allow_path):
        return loading.load(path, field=field, split=split)


def check(
    text: str | Prompt,
    *,
    select: str | Iterable[str] | None = None,
    ignore: str | Iterable[str] = (),
) -> list[Finding]:
    """A prompt's contradictions, vague instructions and broken templates, in the text's order.

    `select` and `ignore` take rules, categories or "all". The default is all but "advice".
    """
    from promptvet.rules.catalogue import DEFAULT_CATEGORIES, select_rules
    from promptvet.workspace.checking import check_prompt

    rules = select_rules(DEFAULT_CATEGORIES if select is None else _names(select), _names(ignore))
    prompt = as_prompt(text)
    return list(check_prompt(rules, prompt, _policy(prompt).keep).findings)


def analyze(
    text: str | Prompt, history: History | None = None, *, risk_for: str | None = None
) -> Analysis:
    """What a prompt asks for, how well it asks, and how likely a reply is to break it.

    `history` holds the earlier turns, as strings or as `{"role": ..., "content": ...}`.
    `risk_for` names the model whose measured rates give the risk.
    """
    from promptvet import analysis

    spec = _spec(text)
    return frozen(
        analysis.analyze(spec, history=history, keep=_policy(spec.prompt).keep, risk_for=risk_for)
    )


def audit(
    text: str | Prompt,
    target: AuditTarget | None = None,
    *,
    waive: str | Iterable[str] = (),
    all_sections: bool = False,
) -> Audit:
    """Score a prompt by the rubric, with a reason for each deduction, a gate and three fixes.

    `waive` names sub-checks or dimensions to leave out; `all_sections` lifts the scope cap.
    """
    from promptvet import auditing

    if target not in (None, *get_args(AuditTarget)):
        raise SettingsError(f"the target must be claude, gpt or gemini, not {target!r}")
    spec = _spec(text)
    keep = _policy(spec.prompt).keep_in_audit
    return frozen(
        auditing.audit(
            spec, target=target, keep=keep, waive=_names(waive), all_sections=all_sections
        )
    )


def rewrite(text: str | Prompt, target: Target | Sequence[Target] = "claude") -> Rewrite:
    """Rewrite for "claude", "gpt", "small" or "any" model; a doubtful edit is withheld."""
    from promptvet import rewriting

    spec = _spec(text)
    return frozen(rewriting.rewrite(spec, target, keep=_policy(spec.prompt).keep))


def verify(text: str | Prompt, reply: str) -> Verification:
    """Check a reply against its prompt's own instructions. A repeated prompt is parsed once."""
    from promptvet.analysis import verification

    return verification.verify(text, reply)


def test(
    text: str | Prompt,
    cases: StrPath | Rows | None = None,
    model: ModelChoice = "local",
    *,
    judge: ModelChoice | None = None,
    repeat: int = 1,
    budget: int | None = None,
    send_as: SendAs | None = None,
    base_url: str | None = None,
    allow_code: bool = False,
    allow_unchecked: bool = False,
    allow_path: Places = (),
    store: StrPath | None = None,
    reuse: bool = False,
) -> Trial:
    """Run a prompt on a model, and measure how well it obeys each instruction.

    `cases` is a file or a list of dicts; without any, the model writes some if the prompt takes
    input. `model` is a name, or a function from a request to the reply's text. `judge` defaults
    to the same model, unless that is the embedded one; "none" leaves unchecked what code cannot
    decide. A case with an assertion that did not run counts as not passed, unless
    `allow_unchecked` leaves it out. No more than `budget` calls are sent.
    Replies are kept between calls only in the SQLite file `store`, and those of your own
    program are taken from it only with `reuse`.
    """
    from promptvet.trials import running

    with _allowing(allow_path):
        trial = running.run_test(
            text,
            cases,
            model,
            judge=judge,
            repeat=repeat,
            budget=budget,
            send_as=send_as,
            base_url=base_url,
            allow_code=allow_code,
            allow_unchecked=allow_unchecked,
            store=store,
            reuse=reuse,
        )
    return frozen(trial)


# Or a user's pytest would collect it.
test.__test__ = False  # type: ignore[attr-defined]


def evolve(
    text: str | Prompt,
    cases: StrPath | Rows | None = None,
    model: ModelChoice = "local",
    *,
    judge: ModelChoice | None = None,
    proposer: ModelChoice | None = None,
    repeat: int = 1,
    budget: int | None = None,
    seed: int = 0,
    target_seconds: float | None = None,
    target_tokens: int | None = None,
    max_prompt_tokens: int | None = None,
    send_as: SendAs | None = None,
    base_url: str | None = None,
    allow_code: bool = False,
    allow_unchecked: bool = False,
    allow_path: Places = (),
    store: StrPath | None = None,
    reuse: bool = False,
) -> Evolution:
    """Improve a prompt on half of the cases, and test the result once on the other half.

    The arguments are those of `test`. `proposer` suggests changes from the failures; it defaults
    to the same model, and "none" leaves only the refinements that need no model. With a `store`,
    an interrupted run resumes. The prompt's file is not changed.
    """
    from promptvet.evolution import running

    with _allowing(allow_path):
        evolution = running.evolve(
            text,
            cases,
            model,
            judge=judge,
            proposer=proposer,
            repeat=repeat,
            budget=budget,
            seed=seed,
            target_seconds=target_seconds,
            target_tokens=target_tokens,
            max_prompt_tokens=max_prompt_tokens,
            send_as=send_as,
            base_url=base_url,
            allow_code=allow_code,
            allow_unchecked=allow_unchecked,
            store=store,
            reuse=reuse,
        )
    return frozen(evolution)


def _allowing(places: Places) -> AbstractContextManager[None]:
    return allowing([places] if isinstance(places, str | os.PathLike) else places)


def _policy(prompt: Prompt) -> Policy:
    from promptvet.workspace.policy import policy_of

    return policy_of(prompt)


def _spec(text: str | Prompt) -> Spec:
    from promptvet.constraints import Spec

    return Spec(as_prompt(text))


def _names(names: str | Iterable[str]) -> list[str]:
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)
