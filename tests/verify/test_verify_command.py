import gzip
import json
import subprocess
from pathlib import Path

import pytest
from command_line import PROGRAM, run, save

CAP = "Answer in at most 3 words."
GOOD = {"id": "g", "prompt": CAP, "response": "Yes, sure."}
BAD = {"id": 7, "prompt": CAP, "response": "One two three four."}
OPEN = {"prompt": "Use a formal tone.", "response": "Yo."}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(*rows):
    return "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)


def results(*arguments, stdin=None):
    printed = run("verify", "--format", "jsonl", *arguments, stdin=stdin).stdout
    return [json.loads(line) for line in printed.splitlines()]


def test_json():
    done = run("verify", save("log.jsonl", lines(GOOD, "", BAD, OPEN)), "--format", "json")
    report = json.loads(done.stdout)
    assert [result["outcome"] for result in report["results"]] == ["pass", "fail", "unchecked"]
    failed = report["results"][1]
    assert failed["source"] == {"path": "log.jsonl", "index": 1, "line": 3, "id": 7}
    assert failed["verdicts"][0]["detail"] == "4 words; at most 3"
    assert report["summary"]["replies"] == {"passed": 1, "failed": 1, "unchecked": 1}
    (broken,) = report["summary"]["most_broken"]
    assert (broken["meaning"], broken["failed"], broken["checked"]) == ("at most 3 words", 1, 2)


@pytest.mark.parametrize(
    ("rows", "code"), [([GOOD, OPEN], 0), ([GOOD, BAD], 1), ([BAD, "{"], 2), ([], 2)]
)
def test_exit_codes(rows, code):
    assert run("verify", save("log.jsonl", lines(*rows))).exit_code == code


def test_bad_rows_and_files_do_not_stop_the_rest():
    log = save("log.jsonl", lines("{oops", {"prompt": CAP}, "[1]", GOOD))
    done = run("verify", "missing.jsonl", log)
    places = [line.split(": ")[1] for line in done.stderr.splitlines()]
    assert places == ["missing.jsonl", "log.jsonl:1", "log.jsonl:2", "log.jsonl:3"]
    assert "1 reply: 1 passed" in done.stdout


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.jsonl.gz", gzip.compress(lines(BAD).encode())),
        ("log.json", json.dumps([BAD], indent=2)),
        ("log.csv", f'Exported\r\n\r\nPROMPT;Reply\r\n{CAP};"One two\r\nthree four"\r\n'),
        ("log.tsv", f"input\toutput\n{CAP}\tOne two three four\n".encode("utf-16")),
    ],
    ids=["gzip", "json", "csv", "utf-16"],
)
def test_file_forms(name, content):
    (result,) = results(save(name, content))
    assert result["verdicts"][0]["detail"] == "4 words; at most 3"


def test_standard_input_and_text():
    assert results("-", stdin=lines(BAD))[0]["outcome"] == "fail"
    assert "2 words; at most 3" in run("verify", "--text", CAP, "--reply", "Yes, sure.").stdout
    assert run("verify", "--text", CAP).exit_code == 2


def test_the_text_report_folds_failures_and_owns_up_to_the_unchecked():
    printed = run("verify", save("log.jsonl", lines(*[BAD] * 12, GOOD, OPEN))).stdout
    assert printed.count("FAIL") == 10
    assert "2 more failed replies" in printed
    assert "12 of 13   92%  at most 3 words" in printed
    assert "14 replies: 1 passed, 12 failed, 1 unchecked (7%)" in printed
    assert "nothing was verified" in run("verify", "-", stdin=lines(OPEN)).stderr


def test_a_reply_stays_text():
    row = {"id": "\x1b[2J\ud800", "prompt": 'Start with "Dear".', "response": "\x1b[31m\ud800 Hi"}
    log = save("log.jsonl", lines(row))
    printed = run("verify", log).stdout
    assert "\x1b" not in printed
    assert r"\x1b[31m" in printed
    assert results(log)[0]["outcome"] == "fail"


def test_workers_keep_the_order():
    rows = [{"id": n, "prompt": CAP, "response": "word " * (n % 5)} for n in range(1500)]
    command = [*PROGRAM, "verify", save("log.jsonl", lines(*rows)), "--format=jsonl", "--jobs=2"]
    printed = subprocess.run(command, capture_output=True).stdout.splitlines()
    found = [(result["source"]["id"], result["failed"]) for result in map(json.loads, printed)]
    assert found == [(n, int(n % 5 in (0, 4))) for n in range(1500)]


def test_the_example_log():
    found = results(Path(__file__).parents[2] / "examples/replies.jsonl")
    assert [each["outcome"] for each in found] == ["pass", "fail", "fail", "unchecked", "pass"]
