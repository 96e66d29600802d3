"""A program is run again, unless a run is being resumed; and weights may change under a name."""

import json
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from command_line import PROGRAM, run
from wire_server import Answer, WireServer

from promptvet.models.function import FunctionModel
from promptvet.models.protocol import Request, Turn
from promptvet.models.runner import Runner
from promptvet.models.selection import open_model
from promptvet.trials.history import read_turns

AGENT = """
import os, sys, helper
asked = sys.stdin.read()
with open("calls.txt", "a") as log:
    log.write(asked)
if asked == "c" and os.path.exists("../fatal"):
    os.remove("../fatal")
    os.kill(os.getppid(), 9)
print(helper.WORD, open("facts.txt").read())
"""
EXEC = f"exec:{shlex.quote(sys.executable)} -S -B agent.py"
TEST = ["test", "prompt.md", "--cases=cases.csv", "-m", EXEC, "--judge=none", "--concurrency=1"]
HELLO = Request((Turn("user", "hello"),))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.delenv("PROMPTVET_CACHE_DIR", raising=False)
    Path("agent.py").write_text(AGENT)
    Path("helper.py").write_text("WORD = 'fine'")
    Path("facts.txt").write_text("today")
    Path("calls.txt").write_text(".")
    Path("prompt.md").write_text("You are a clerk. Answer in at most 3 words.")
    Path("cases.csv").write_text("input\na\nb\nc\n")


def calls():
    return Path("calls.txt").read_text()[1:]


def test_a_broken_import_is_noticed_unless_reuse_is_asked_for():
    assert run(*TEST).exit_code == 0
    Path("helper.py").write_text("WORD = 'far too many words'")
    assert run(*TEST, "--reuse").exit_code == 0 and calls() == "abc"
    assert run(*TEST).exit_code == 1 and calls() == "abcabc"
    run(*TEST)
    assert calls() == "abcabcabc"


def test_a_run_whose_budget_was_spent_resumes_once():
    run(*TEST, "--budget=2")
    assert run(*TEST).exit_code == 0 and calls() == "abc"
    run(*TEST)
    assert calls() == "abcabc"


@pytest.mark.skipif(sys.platform == "win32", reason="the agent kills the run by a signal")
def test_a_killed_run_resumes():
    Path("../fatal").touch()
    codes = [subprocess.run([*PROGRAM, *TEST], capture_output=True).returncode for _ in range(2)]
    assert (codes, calls()) == ([-9, 0], "abcc")


@pytest.mark.parametrize("changed", ["helper.py", "facts.txt", "the environment"])
def test_a_program_that_changed_since_starts_over(changed, monkeypatch):
    run(*TEST, "--budget=2")
    if Path(changed).exists():
        Path(changed).write_text("WORD='new'")
    else:
        monkeypatch.setenv("AGENT_MODEL", "another")
    run(*TEST)
    assert calls() == "ababc"


def test_a_named_function_resumes_only_an_interrupted_run():
    model, cached = FunctionModel(lambda request: "ok", name="agent"), []
    for interrupted in (True, False, False):
        with suppress(KeyboardInterrupt), Runner(Path("store")) as runner:
            cached.append(runner.run(model, [HELLO])[0].cached)
            if interrupted:
                raise KeyboardInterrupt
    assert cached == [False, True, False]


def test_a_program_is_given_tool_turns():
    Path("agent.py").write_text(
        "import os; print(open(os.environ['PROMPTVET_REQUEST_FILE']).read())"
    )
    call = {"type": "function_call", "call_id": "c", "name": "sky", "arguments": {"n": 1}}
    turns = read_turns([call, {"role": "tool", "tool_call_id": "c", "content": "dry"}])
    with Runner() as runner:
        reply = runner.run(open_model(EXEC), [Request(turns)])[0].reply
    asking, answer = json.loads(reply.text)["messages"]
    assert asking["tool_calls"] == [{"name": "sky", "arguments": {"n": 1}, "id": "c"}]
    assert answer == {"role": "tool", "text": "dry", "tool_call_id": "c"}


@pytest.mark.parametrize("name", ["ollama:tiny", "any"])
def test_replies_of_other_weights_under_the_same_name_are_not_reused(name):
    cached = []
    with WireServer(lambda call: Answer("ok", model=weights)) as server:
        for weights in ("old.gguf", "old.gguf", "new.gguf"):
            server.pages["/api/tags"] = {"models": [{"name": "tiny:latest", "digest": weights}]}
            server.pages["/v1/models"] = {"data": [{"id": weights}]}
            with Runner(Path("store")) as runner:
                cached.append(runner.run(open_model(name, base_url=server.url), [HELLO])[0].cached)
    assert cached == [False, True, False]
