import gzip
import itertools
import json
import os
import random
import subprocess
import sys

import distributed
import pytest
from command_line import CONFLICT, FINE, PROGRAM, report, run, save, save_log, varied_conflicts

from promptvet.cli import progress
from promptvet.document.prompt import Message, Prompt, Source
from promptvet.errors import InputError, PromptvetError
from promptvet.workspace import deduplication, extras, parallel
from promptvet.workspace.deduplication import map_prompts
from promptvet.workspace.parallel import Job, Workers, map_in_order


def prompts_of(texts):
    return (Prompt((Message(text),), Source("log", n, n + 1)) for n, text in enumerate(texts))


@pytest.mark.parametrize("processes", [1, 3])
def test_results_keep_their_order(processes):
    chance = random.Random(processes)
    jobs = [Job(n, chance.choice([None, -n]), chance.randrange(9000)) for n in range(1000)]
    expected = [(job.ticket, None if job.work is None else job.ticket) for job in jobs]
    assert list(map_in_order(abs, jobs, Workers(processes))) == expected


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = itertools.count()
    results = map_in_order(abs, (Job(n, n, 1000) for n in numbers), Workers(2))
    assert len(list(itertools.islice(results, 5000))) == 5000
    results.close()
    assert next(numbers) < 6000


def test_a_little_work_starts_no_pool(monkeypatch):
    monkeypatch.delattr(parallel, "_start_pool")
    assert run("check", *(save(f"{n}.md", CONFLICT) for n in range(9)), "-j", "4").exit_code == 1


def test_a_killed_worker_is_an_error_and_not_a_hang():
    jobs = [Job(0, None, parallel.SOLO_SIZE + 1), Job(1, 9)]
    with pytest.raises(PromptvetError, match="worker process was killed"):
        list(map_in_order(os._exit, jobs, Workers(2)))


def test_a_repeated_prompt_is_worked_on_once_while_it_is_remembered(monkeypatch):
    monkeypatch.setattr(deduplication, "MEMORY_SIZE", 2 * (deduplication.OVERHEAD + 1))
    seen = []
    list(map_prompts(lambda _: lambda p: seen.append(p.text), prompts_of("abaacab"), Workers(1)))
    assert "".join(seen) == "abcb"


def test_a_fault_on_one_prompt_does_not_stop_the_rest():
    results = list(map_prompts(lambda _: lambda p: int(p.text), prompts_of("1x2x"), Workers(1)))
    assert [result[1] for result in results[::2]] == [1, 2]
    assert [(type(error), error.line) for error in results[1::2]] == [
        (InputError, 2),
        (InputError, 4),
    ]


def test_a_repeated_row_is_reported_at_its_own_place():
    rows = [{"prompt": CONFLICT, "id": "a"}, {"prompt": FINE}, {"id": "later", "prompt": CONFLICT}]
    lines = list(map(json.dumps, rows))
    found = report(save("log.jsonl", "\n".join(lines)))["results"]
    assert [(item["source"]["id"], item["source"]["index"]) for item in found] == [
        ("a", 0),
        ("later", 2),
    ]
    for item in found:
        for end in (item, *item["related"]):
            assert end["span"]["line"] == item["source"]["line"]
            assert lines[end["span"]["line"] - 1][end["span"]["column"] - 1 :].startswith(
                end["quote"]
            )


def test_a_run_of_equal_errors_is_folded_and_scattered_ones_are_not():
    bad, good = '{"q": "Hi"}\n', '{"prompt": "Say hello."}\n'
    result = run("check", save("log.jsonl", bad * 500 + (good + bad) * 20), "--format", "json")
    lines = result.stderr.splitlines()
    assert lines[10] == "error: log.jsonl: the same for 490 more rows, up to line 500"
    assert len(lines) == 10 + 1 + 20
    assert json.loads(result.stdout)["summary"]["errors"] == 520


def test_a_pool_prints_what_one_process_does():
    prompts = varied_conflicts(200)
    log = save_log("log.jsonl", prompts + prompts[::-1])
    path = save("log.jsonl.gz", gzip.compress(log.read_bytes() + b"not json\n"))
    alone, pooled = (run("check", path, "--format", "jsonl", "-j", jobs) for jobs in (1, 3))
    assert (pooled.stdout, pooled.stderr, pooled.exit_code) == (alone.stdout, alone.stderr, 2)
    assert [json.loads(line)["source"]["id"] for line in pooled.stdout.splitlines()] == [
        *range(400)
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_the_bar_shows_on_a_terminal_and_is_erased():
    eager = "from promptvet.cli import main, progress; progress.DELAY_SECONDS = 0; main()"
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", eager, "check", save_log("log.jsonl", [FINE] * 4)]
    output = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal).stdout
    os.close(terminal)
    shown = os.read(screen, 9999)
    os.close(screen)
    assert b"] 25% " in shown
    assert shown.endswith(b"\x1b[K")
    assert output == b"Read 4 prompts in 1 file: no findings.\n"


def test_no_bar_is_written_to_a_file(monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    assert run("check", save_log("log.jsonl", [FINE] * 4)).stderr == ""


@pytest.mark.parametrize(
    ("extra", "command"),
    [("lsp", ["lsp"]), ("cluster", ["check", "--text", FINE, "--scheduler", "unused"])],
)
def test_a_missing_extra_gives_one_line_that_does_not_name_a_registry_package(
    extra, command, monkeypatch
):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    result = run(*command)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert f"[{extra}]" in result.stderr
    assert "/" in result.stderr or "'.[" in result.stderr


def test_a_cluster_prints_the_same_even_when_a_worker_is_killed():
    command = [*PROGRAM, "check", save_log("log.jsonl", varied_conflicts(1200))]
    command += ["--format", "jsonl", "--no-cache"]
    expected = subprocess.run(command, capture_output=True).stdout
    assert expected.count(b"\n") == 1200
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        subprocess.Popen(
            [*command, "--scheduler", cluster.scheduler_address], stdout=subprocess.PIPE, bufsize=0
        ) as process,
    ):
        first = process.stdout.readline()
        # The full pipe holds the run still, with batches in flight and more to come.
        victim = cluster.workers[0]
        assert process.poll() is None
        os.kill(victim.pid, 9)
        assert first + process.stdout.read() == expected
        assert process.wait() == 1


def test_a_mistyped_scheduler_address_gets_one_line():
    result = run("check", "--text", FINE, "--scheduler", "tpc://127.0.0.1")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "unknown address scheme" in result.stderr
