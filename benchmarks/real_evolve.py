"""Compare `evolve` with the gepa package (0.1.4) on the embedded model.

python benchmarks/real_evolve.py gepa DATA RUNS
python benchmarks/real_evolve.py evolve DATA RUNS [--final second]
python benchmarks/real_evolve.py report DATA RUNS [--final second]

Every reply is stored in the folder RUNS, so a stopped command resumes when it is run again.
"""

import argparse
import json
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import msgspec
from real_evolve_tasks import SEED, TASKS, Row, Task

from promptvet.evolution.experiment import Conditions, Experiment
from promptvet.models.protocol import Model, Request, Turn
from promptvet.models.runner import Runner
from promptvet.models.selection import open_model
from promptvet.readers import as_prompt
from promptvet.trials.case_files import read_cases
from promptvet.trials.statistics import paired_interval, wilson

BUDGET = 300
# GEPA's advice is the smallest validation set that represents the task, and the rest to train on.
MOST_VALIDATION = 30
REFLECTION = {"max_tokens": 256, "temperature": 0.7}
TIMEOUT_SECONDS = 3600
MOST_BEHIND = 0.03
SIDES = ("start", "gepa", "evolve")


class Scored(NamedTuple):
    """One prompt on one final set."""

    passes: list[bool]
    distinct: int
    characters: int


def open_runner(runs: Path, budget: int | None = None) -> Runner:
    """One call at a time: on one thread nothing is gained by more."""
    return Runner(runs / "replies.sqlite", budget=budget, concurrency=1, timeout=TIMEOUT_SECONDS)


def reply_to(runner: Runner, model: Model, request: Request) -> str:
    [result] = runner.run(model, [request])
    if not result.reply:
        raise SystemExit(f"a call failed, so run the command again: {result.error}")
    return result.reply.text


def task_request(task: Task, prompt: str, given: str) -> Request:
    return Request((Turn("system", prompt.strip()), Turn("user", given)), task.parameters)


def run_gepa(task: Task, rows: list[Row], model: Model, runs: Path) -> dict[str, Any]:
    """Its defaults, with textual feedback. A repeated request is free, as it is for `evolve`."""
    import gepa
    from gepa.adapters.default_adapter.default_adapter import EvaluationResult

    runner, samples = open_runner(runs), count()
    found_at: dict[int, int] = {}

    def answer(messages: list[dict[str, str]]) -> str:
        system, user = (message["content"] for message in messages)
        return reply_to(runner, model, task_request(task, system, user))

    def reflect(text: str) -> str:
        request = Request((Turn("user", text),), REFLECTION, sample=next(samples))
        return reply_to(runner, model, request)

    def is_spent(state: Any) -> bool:
        found_at.setdefault(len(state.program_candidates) - 1, runner.asked)
        return runner.asked >= BUDGET

    validation = min(MOST_VALIDATION, len(rows) // 2)
    result = gepa.optimize(
        seed_candidate={"system": task.prompt},
        trainset=rows[validation:],
        valset=rows[:validation],
        task_lm=answer,
        evaluator=lambda row, reply: EvaluationResult(*task.grade(row, reply)),
        reflection_lm=reflect,
        stop_callbacks=is_spent,
        # Ends a run that makes no new request, as when every case passes.
        max_metric_calls=10 * BUDGET,
        seed=SEED,
    )
    return {
        "prompt": result.best_candidate["system"],
        "calls": runner.asked,
        "found_at": found_at.get(result.best_idx, runner.asked) if result.best_idx else 0,
        "record": {"candidates": result.candidates, "scores": result.val_aggregate_scores},
    }


def run_evolve(task: Task, rows: list[Row], model: Model, runs: Path) -> dict[str, Any]:
    """Its defaults. Its own verdict is paid for from the same budget and the same cases."""
    runner = open_runner(runs, BUDGET)
    prompt = msgspec.structs.replace(as_prompt(task.prompt), parameters=task.parameters)
    experiment = Experiment(
        prompt, read_cases(rows), runner, Conditions(model, model, model, seed=SEED)
    )
    result, _ = experiment.run(
        report=lambda step: print(step.number, step.focus, step.decision, step.reason, flush=True)
    )
    kept = [step.requests for step in result.iterations if step.decision == "kept"]
    return {
        "prompt": result.prompt,
        "calls": runner.asked,
        "found_at": kept[-1] if result.verdict == "improved" else 0,
        "record": msgspec.to_builtins(result),
    }


def outcome_path(runs: Path, task: Task, side: str, final: str) -> Path:
    """GEPA runs once. `evolve` runs again for the second set, as it may have been changed."""
    return runs / (
        f"{task.name}-gepa.json" if side == "gepa" else f"{task.name}-{side}-{final}.json"
    )


def optimise(
    side: str, tasks: list[Task], model: Model, data: Path, runs: Path, final: str
) -> None:
    for task in tasks:
        path = outcome_path(runs, task, side, final)
        if not path.exists():
            run = run_gepa if side == "gepa" else run_evolve
            outcome = run(task, task.split(data)["given"], model, runs)
            path.write_text(json.dumps(outcome, indent=1), "utf-8")
        print(f"{side} has finished {task.name}", flush=True)


def score(task: Task, prompt: str, rows: list[Row], model: Model, runs: Path) -> Scored:
    runner = open_runner(runs)
    replies = [reply_to(runner, model, task_request(task, prompt, row["input"])) for row in rows]
    passes = [task.grade(*pair)[0] == 1 for pair in zip(rows, replies, strict=True)]
    return Scored(passes, len(set(replies)), len(prompt))


def report(tasks: list[Task], model: Model, data: Path, runs: Path, final: str) -> None:
    """A task that a side has not finished is named, and left out of the pool."""
    finished: dict[str, dict[str, Scored]] = {}
    for task in tasks:
        rows, sides = task.split(data)[final], {}
        for side in SIDES:
            outcome: dict[str, Any] = {"prompt": task.prompt, "calls": 0, "found_at": 0}
            if side != "start":
                if not (path := outcome_path(runs, task, side, final)).exists():
                    print(f"{task.name}, {side}: not finished")
                    continue
                outcome = json.loads(path.read_text("utf-8"))
            found = sides[side] = score(task, outcome["prompt"], rows, model, runs)
            print(
                f"{task.name}, {side}: {rate(found.passes)}; {found.distinct} distinct replies; "
                f"{found.characters} characters; found after {outcome['found_at']} of "
                f"{outcome['calls']} calls",
                flush=True,
            )
        if len(sides) == len(SIDES):
            finished[task.name] = sides
            lead = gain(sides["gepa"].passes, sides["evolve"].passes)
            print(f"{task.name}, evolve less gepa: {lead}")
    if finished:
        print(f"\nPooled over {', '.join(finished)}")
        pool(list(finished.values()))


def pool(tasks: list[dict[str, Scored]]) -> None:
    passes = {side: [each for task in tasks for each in task[side].passes] for side in SIDES}
    lengths = {side: fmean(task[side].characters for task in tasks) for side in SIDES}
    for side in SIDES:
        print(f"{side}: {rate(passes[side])}; {lengths[side]:.0f} characters on average")
    for side in ("start", "gepa"):
        print(f"evolve less {side}: {gain(passes[side], passes['evolve'])}")
    low, _ = paired_interval(passes["gepa"], passes["evolve"])
    ahead = sum(passes["evolve"]) > sum(passes["gepa"]) and low > -MOST_BEHIND
    print(f"ahead, and not 3 points behind: {'met' if ahead else 'missed'}")
    print(f"prompts no longer: {'met' if lengths['evolve'] <= lengths['gepa'] else 'missed'}")


def rate(passes: list[bool]) -> str:
    low, high = wilson(sum(passes), len(passes))
    return f"{sum(passes)} of {len(passes)}, {fmean(passes):.0%} ({low:.0%} to {high:.0%})"


def gain(before: list[bool], after: list[bool]) -> str:
    low, high = (100 * edge for edge in paired_interval(before, after))
    return f"{100 * (fmean(after) - fmean(before)):+.1f} points ({low:+.1f} to {high:+.1f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("step", choices=["gepa", "evolve", "report"])
    parser.add_argument("data", type=Path, help="the folder that holds the tasks' files")
    parser.add_argument("runs", type=Path, help="the folder for replies and results")
    parser.add_argument("--final", choices=["first", "second"], default="first")
    parser.add_argument("--task", action="append", choices=[task.name for task in TASKS])
    given = parser.parse_args()
    chosen = [task for task in TASKS if not given.task or task.name in given.task]
    with open_model() as embedded:
        if given.step == "report":
            report(chosen, embedded, given.data, given.runs, given.final)
        else:
            optimise(given.step, chosen, embedded, given.data, given.runs, given.final)
