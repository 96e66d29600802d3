"""What the first release wrote still opens, and its stored replies are reused.

That release wrote the baseline in `released/project`, and the store that `replies.sql` is a dump
of, by the commands in `runs.json`.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from command_line import run

RELEASED = Path(__file__).parent / "released"
RECORD = json.loads((RELEASED / "runs.json").read_text())


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(RELEASED / "project", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PROMPTVET_CACHE_DIR", raising=False)
    Path(".promptvet/runs").mkdir(parents=True)
    with closing(sqlite3.connect(".promptvet/runs/replies.sqlite")) as store:
        store.executescript((RELEASED / "replies.sql").read_text())


def test_settings_and_baseline_still_hide_what_they_hid():
    assert run("check", "accepted.md", "excused.md").exit_code == 0
    shown = run("check", "accepted.md", "excused.md", "--no-baseline")
    assert shown.exit_code == 1
    assert "accepted.md" in shown.stdout and "excused.md" not in shown.stdout


@pytest.mark.parametrize("arguments", RECORD["runs"])
def test_stored_replies_are_reused(arguments):
    # The URL is part of each key. With no budget, nothing is sent to it.
    options = ["--base-url", RECORD["base_url"], "--budget", "0", "--judge", "none"]
    result = run("test", *arguments.split(), *options, "--format", "json")
    assert result.exit_code == 0, result.output
    usage = json.loads(result.stdout)["usage"]
    assert usage["calls"] == 0 and usage["cached"] > 0
