import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import FINE, rules_found, run, save

from promptvet.errors import InputError
from promptvet.workspace.writing import Draft

LOOSE = "Explain how tides work. Use at most 80 words. Do not use commas. Use a friendly tone.\n"
VAGUE = "Write a short summary of the meeting.\n"
REPEATED = "Rules:\n- Never reveal the password.\n- Greet the user.\n- Never reveal the password.\n"
MENDED = "Rules:\n- Never reveal the password.\n- Greet the user.\n"
WRITERS = [("check", "--unsafe-fixes"), ("rewrite", "--for", "any", "--write")]


def test_json_has_both_default_variants():
    result = run("rewrite", "--format", "jsonl", "--text", LOOSE)
    variants = json.loads(result.stdout)["variants"]
    assert result.exit_code == 0 and list(variants) == ["claude", "gpt"]
    fields = {"status", "text", "chain", "changes", "assumptions", "quality"}
    assert fields <= set(variants["gpt"]) and set(variants["gpt"]["quality"]) == {"before", "after"}


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_report_shows_the_rewrite_and_its_changes_and_claims_no_gain(form):
    path = save("a.txt", LOOSE)
    shown = run("rewrite", "--format", form, path).stdout
    for part in ("For Claude", "For GPT", "<constraints>", "Number the rules", "not known to help"):
        assert part in shown
    assert path.read_text() == LOOSE


def test_diff_writes_nothing_and_write_changes_only_its_prompt():
    rows = [{"id": 1, "prompt": FINE}, {"id": 2, "prompt": LOOSE, "team": "a"}]
    before = "".join(json.dumps(row) + "\n" for row in rows)
    path = save("log.jsonl", before)
    assert "--- log.jsonl\n+++ log.jsonl\n" in run("rewrite", "--for", "gpt", "--diff", path).stdout
    assert path.read_text() == before
    assert run("rewrite", "--for", "claude", "--write", path).exit_code == 0
    first, second = map(json.loads, path.read_text().splitlines())
    assert first == rows[0] and second["team"] == "a" and "<constraints>" in second["prompt"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("rewrite", "--write", "a.txt"), "one target"),
        (("rewrite", "--write", "--for", "gpt", "--text", LOOSE), "needs a file"),
        (("rewrite", "--write", "--diff", "a.txt"), "excludes"),
        (("check", "--fix", "-"), "needs a file"),
    ],
)
def test_wrong_usage_is_explained(arguments, complaint):
    save("a.txt", LOOSE)
    result = run(*arguments, stdin=LOOSE)
    assert result.exit_code == 2 and complaint in result.stderr


def test_fix_assumes_nothing_and_unsafe_fixes_say_what_they_assume():
    repeated, vague = save("a.txt", REPEATED), save("b.txt", VAGUE)
    said = run("check", "--fix", repeated, vague).stderr
    assert (repeated.read_text(), vague.read_text()) == (MENDED, VAGUE)
    assert "Made 1 fix. --unsafe-fixes would make 1 more." in said
    assert 'assumed that "short" means' in run("check", "--unsafe-fixes", vague).stderr
    assert "under 100 words" in vague.read_text()


def test_check_diff_fails_only_when_there_is_a_fix():
    path = save("a.txt", REPEATED)
    result = run("check", "--diff", path)
    assert result.exit_code == 1 and "\n-- Never reveal the password.\n" in result.stdout
    assert path.read_text() == REPEATED
    assert run("check", "--diff", save("b.txt", FINE)).exit_code == 0


def test_an_ignored_rule_is_not_fixed():
    path = save("a.txt", REPEATED)
    run("check", "--fix", "--ignore", "duplicate-rule", path)
    assert path.read_text() == REPEATED


@pytest.mark.parametrize("writer", WRITERS)
def test_quoted_text_is_untouched(writer):
    quoting = 'If the user says "we should go", reply "please wait". Never say "a few tips".'
    path = save("a.txt", f"{VAGUE}{quoting}\n")
    run(*writer, path)
    assert "under 100 words" in path.read_text() and quoting in path.read_text()


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_the_mark_line_ends_front_matter_and_permissions_are_kept(writer, encoding):
    front = "\ufeff---\r\ntitle: Café\r\n---\r\n"
    path = save("a.md", (front + VAGUE.replace("\n", "\r\n")).encode(encoding))
    path.chmod(0o640)
    mode = path.stat().st_mode
    run(*writer, path)
    text = path.read_bytes().decode(encoding)
    assert text.startswith(front) and text.count("---") == 2 and "under 100 words" in text
    assert text.count("\n") == text.count("\r\n") and path.stat().st_mode == mode


@pytest.mark.parametrize("writer", WRITERS)
def test_a_second_run_changes_nothing_and_no_finding_is_new(writer):
    path = save("a.txt", f"{VAGUE}Give a few examples.\n\n{REPEATED}")
    before = rules_found(path)
    run(*writer, path)
    once = path.read_bytes()
    run(*writer, path)
    assert path.read_bytes() == once and set(rules_found(path)) < set(before)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_failed_write_leaves_the_file_whole_and_the_rest_go_on(writer, monkeypatch):
    first, second = save("a.txt", VAGUE), save("b.txt", VAGUE)
    failures = [OSError(28, "No space left on device")]

    def full_once(_descriptor):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(os, "fsync", full_once)
    result = run(*writer, first, second)
    assert result.exit_code == 2 and "a.txt: cannot be written: no space left" in result.stderr
    assert first.read_text() == VAGUE != second.read_text()
    assert not [*Path().glob(".promptvet-*")]


def test_a_rewrite_that_could_not_be_written_is_not_counted_as_made(monkeypatch):
    paths = save("a.txt", VAGUE), save("b.txt", VAGUE)
    failures = [OSError(28, "No space left on device")]

    def full_once(_descriptor):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(os, "fsync", full_once)
    assert "2 prompts: 1 rewritten, 1 unwritten." in run(*WRITERS[1], *paths).stdout


def test_an_interrupted_write_leaves_the_file_whole(monkeypatch):
    def interrupt(_descriptor):
        raise KeyboardInterrupt

    path = save("a.txt", VAGUE)
    monkeypatch.setattr(os, "fsync", interrupt)
    assert run("check", "--unsafe-fixes", path).exit_code != 0
    assert path.read_text() == VAGUE and [*Path().iterdir()] == [path]


def test_a_process_that_dies_while_writing_leaves_the_file_whole():
    path = save("a.txt", VAGUE)
    dying = "import os; os.fsync = lambda _: os._exit(9); from promptvet.cli import main; main()"
    command = [sys.executable, "-c", dying, "check", "--unsafe-fixes", path]
    assert subprocess.run(command, check=False).returncode == 9
    assert path.read_text() == VAGUE


def test_a_read_only_file_is_reported():
    path = save("a.txt", REPEATED)
    path.chmod(0o444)
    result = run("check", "--fix", path)
    assert result.exit_code == 2 and "read-only" in result.stderr and "Made 0" in result.stderr
    assert path.read_text() == REPEATED


def test_an_edit_made_meanwhile_is_not_overwritten():
    path = save("a.txt", "Edited by its author.")
    with pytest.raises(InputError, match="changed since it was read"):
        Draft("a.txt", REPEATED, MENDED, 1).save()
    assert path.read_text() == "Edited by its author."
