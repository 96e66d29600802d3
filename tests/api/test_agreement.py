"""The command line, Python and the editor give the same answer about the same files."""

import json
from pathlib import Path

import msgspec
import pytest
from command_line import CAP, CONFLICT, FLOOR, run, save
from evolution.simulation import LABELS, PROMPT, states_labels, tickets
from pygls.workspace import PositionCodec
from wire_server import WireServer

import promptvet
from promptvet.lsp.buffer import Buffer
from promptvet.lsp.positions import Page

RULE = "length-conflict"
ROLE = "You are a billing assistant for a ferry company. " + "The harbour has a ticket hall. " * 20
SHARED = f'S = "{CAP} {FLOOR}"\ngo(system=S, input=a)\ngo(system=S, input=b)\n'
FILES = {
    "plain.md": f"{ROLE}\n{CONFLICT}",
    "split.txt": f"<!-- promptvet: ignore-file[{RULE}] -->\nSay hello.\n\n---\n\n{CONFLICT}",
    "shared.py": SHARED,
}
SETTINGS = {
    "default": "",
    "ignore": f'ignore = ["{RULE}"]',
    "override": '[[overrides]]\npaths = ["*.md"]\nignore = ["conflict"]',
    "suppress": f'[[suppress]]\nrule = "{RULE}"',
    "tuned": 'extend-select = ["advice"]\ncomplexity.moderate = 0\naudit.waive = ["role"]',
}
# These depend on the clock.
TIMES = {"seconds", "latency", "response_time"}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROMPTVET_CACHE_DIR", str(tmp_path / "cache"))


def untimed(text):
    return json.loads(text, object_hook=lambda d: {k: v for k, v in d.items() if k not in TIMES})


def printed(*arguments):
    return untimed(run(*arguments, "--format", "json").stdout)


def encoded(result):
    return untimed(msgspec.json.encode(result))


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("command", ["check", "analyze", "audit", "rewrite"])
def test_a_file_gets_the_same_results_under_its_own_project_s_settings(command, name, settings):
    save("promptvet.toml", "not TOML, and not this file's project")
    save("app/promptvet.toml", SETTINGS[settings])
    path = save(f"app/{name}", FILES[name])
    prompts, function = promptvet.load(path), getattr(promptvet, command)
    results = function(prompts) if command == "check" else [function(each) for each in prompts]
    target = ["--for", "claude"] if command == "rewrite" else []
    assert encoded(results) == printed(command, path, *target)["results"]


def test_a_loaded_prompt_obeys_the_settings_and_the_baseline_but_its_bare_text_does_not():
    (prompt,) = promptvet.load(save("p.md", CONFLICT))
    assert [finding.rule for finding in promptvet.check(prompt)] == [RULE]
    settings = save("promptvet.toml", SETTINGS["ignore"])
    assert promptvet.check(prompt) == []
    settings.write_text("")
    run("check", "p.md", "--update-baseline")
    assert promptvet.check(prompt) == []
    assert [finding.rule for finding in promptvet.check(prompt.text)] == [RULE]


def test_a_fault_in_a_shared_constant_is_reported_once_for_each_file():
    one, other = save("one.py", SHARED), save("other.py", SHARED)
    prompts = [*promptvet.load(one), *promptvet.load(other)]
    assert [each.source.path for each in promptvet.check(prompts)] == ["one.py", "other.py"]
    # Asked about by itself, each prompt has the fault.
    assert [len(promptvet.check(prompt)) for prompt in prompts] == [1, 1, 1, 1]

    def marks(text):
        buffer = Buffer(one.absolute().as_uri(), Page(text, PositionCodec()), None, False)
        return [each.range for each in buffer.diagnostics() if each.code == RULE]

    assert marks(SHARED) == marks(SHARED.replace("go(system=S, input=b)", "")) != []


@pytest.mark.parametrize("reply", ["Yes.", "Yes, sure.", ""])
def test_verify_agrees_with_a_row_of_a_log(reply):
    prompt = "Do not use commas. Answer in under 50 words."
    log = save("log.jsonl", json.dumps({"prompt": prompt, "response": reply}))
    [row] = printed("verify", log)["results"]
    assert row["outcome"] == ("pass" if reply == "Yes." else "fail")
    result = encoded(promptvet.verify(prompt, reply))
    # Only the row has a place in a file.
    assert result | {"source": row["source"]} == row


CAPITAL = "Reply with the capital of {{country}}."
CASES = "- {country: Peru, expected: Lima}\n- {country: Chad, expected: Ndjamena}\n"
CONFIG = f"""prompts: ["{CAPITAL}"]
tests:
  - {{vars: {{country: Peru}}, assert: [{{type: equals, value: Lima}}]}}
  - {{vars: {{country: Chad}}, assert: [{{type: equals, value: Ndjamena}}]}}
"""


@pytest.mark.parametrize(
    ("files", "cases"),
    [
        ({"p.md": CAPITAL, "given.yaml": CASES}, "given.yaml"),
        ({"p.md": CAPITAL, "p.cases.yaml": CASES}, None),
        ({"promptfooconfig.yaml": CONFIG}, None),
    ],
    ids=["given", "saved beside it", "of a config"],
)
def test_test_runs_the_same_cases(files, cases):
    path, *_ = [save(name, text) for name, text in files.items()]
    with WireServer(lambda call: "Lima") as server:
        options = ["--model", "tested", "--base-url", server.url, "--judge", "none"]
        shown = printed("test", path, *options, *(["--cases", cases] if cases else []))
        (prompt,) = promptvet.load(path)
        trial = promptvet.test(prompt, cases, "tested", judge="none", base_url=server.url)
    assert trial.cases.rate == 0.5
    assert encoded(trial) == shown


def test_the_judge_writes_missing_cases_and_python_saves_nothing():
    def judge(request):
        return json.dumps({"ordinary": {"country": "Peru"}, "tempting": {"country": "Chad"}})

    asked = []

    def model(request):
        asked.append(request.messages[-1].text)
        return "Lima"

    (prompt,) = promptvet.load(save("p.md", CAPITAL))
    promptvet.test(prompt, model=model, judge=judge)
    assert sorted(asked) == [CAPITAL.replace("{{country}}", each) for each in ("Chad", "Peru")]
    assert [path.name for path in Path().iterdir()] == ["p.md"]


def test_evolve_takes_the_same_steps():
    def classify(call):
        label = LABELS[int(call.user.split("Ticket ")[-1].split()[0]) % 4]
        whole = "\n".join(text for _, text in call.turns)
        return label if states_labels(whole) else f"I would say {label}"

    path = save("p.md", PROMPT)
    save("p.cases.yaml", json.dumps(tickets(24)))
    with WireServer(classify) as server:
        options = ["--model", "tested", "--base-url", server.url, "--proposer", "none"]
        shown = printed("evolve", path, *options)
        (prompt,) = promptvet.load(path)
        result = promptvet.evolve(prompt, model="tested", proposer="none", base_url=server.url)
    assert result.verdict == "improved"
    assert encoded(result) == shown
