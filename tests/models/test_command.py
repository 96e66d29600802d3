import json
import shlex
import sys
import time

import pytest

from promptvet.errors import ModelError, SettingsError
from promptvet.models import command
from promptvet.models.protocol import Request, Turn
from promptvet.models.runner import Runner
from promptvet.models.selection import open_model

PYTHON = f"{shlex.quote(sys.executable)} -S"
HELLO = Request((Turn("user", "hello"),))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(source, request=HELLO, arguments="agent.py", **options):
        (tmp_path / "agent.py").write_text(f"import json, os, subprocess, sys, time\n{source}")
        with Runner(tmp_path / "store", **options) as runner:
            return runner.run(open_model(f"exec:{PYTHON} -B {arguments}"), [request])[0]

    return run


def test_the_prompt_comes_by_file_and_the_input_on_standard_input(run):
    source = """
files = sys.argv[1], os.environ["PROMPTVET_PROMPT_FILE"], os.environ["PROMPTVET_REQUEST_FILE"]
texts = [open(name, "rb").read().decode() for name in files]
print(json.dumps([*texts, sys.stdin.buffer.read().decode(), sys.argv[2]]))
"""
    request = Request((Turn("system", "Be brief; $(é)"), Turn("user", "`hi` ✓")), sample=2)
    reply = run(source, request, "agent.py {prompt} $HOME").reply
    by_argument, by_variable, whole, given, literal = json.loads(reply.text)
    assert by_argument == by_variable == "Be brief; $(é)"
    assert (given, literal, json.loads(whole)["sample"]) == ("`hi` ✓", "$HOME", 2)


@pytest.mark.parametrize("arguments", ["agent.py", "-m agent"])
def test_the_agent_is_run_again(run, arguments):
    results = [run(f"print({number})", arguments=arguments) for number in (1, 1, 2)]
    assert [(r.reply.text, r.cached) for r in results] == [("1", False), ("1", False), ("2", False)]


def test_a_time_out_ends_the_children_too(run, tmp_path):
    child = "import time\nwhile True: open('beats', 'a').write('.'); time.sleep(0.01)"
    result = run(f"subprocess.run([sys.executable, '-S', '-c', {child!r}])", timeout=1)
    time.sleep(0.05)
    beats = (tmp_path / "beats").read_text()
    time.sleep(0.1)
    assert result.error == "timed out after 1 s"
    assert (tmp_path / "beats").read_text() == beats


def test_a_child_left_running_does_not_hold_up_the_reply(run):
    source = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']); print('ok')"
    assert run(source, timeout=20).reply.text == "ok"


def test_a_failure_quotes_the_program_but_no_key(run, monkeypatch, tmp_path):
    monkeypatch.setenv("MY_API_KEY", "sk-from-the-environment")
    source = "sys.exit(f'rejected {os.environ[\"MY_API_KEY\"]} and {sys.argv[2]}')"
    error = run(source, arguments="agent.py --api-key sk-argument").error
    assert error.endswith("--api-key [hidden] ended with status 1: rejected [hidden] and [hidden]")
    assert b"sk-" not in (tmp_path / "store").read_bytes()


def test_endless_output_is_stopped(run, monkeypatch):
    monkeypatch.setattr(command, "MAX_OUTPUT_BYTES", 1000)
    assert "more than 1,000 bytes" in run("while True: print('y')").error


def test_a_missing_program_ends_the_run_before_any_call():
    with Runner() as runner, pytest.raises(ModelError, match="no such executable"):
        runner.run(open_model("exec:./no-such-agent"), [HELLO])
    assert runner.calls == 0


@pytest.mark.parametrize("text", ["", "agent 'open", "agent | tee log"])
def test_a_command_that_cannot_work_is_refused(text):
    with pytest.raises(SettingsError):
        open_model(f"exec:{text}")
