"""The edges of a project: what is allowed, what is said, and how much work a path may cause."""

import os
import pickle
import subprocess
from pathlib import Path

import pytest
from command_line import CONFLICT, PROGRAM, rules_found, run, save

from promptvet.cli import main
from promptvet.errors import InputError
from promptvet.workspace import globs
from promptvet.workspace.boundary import Boundary, OutsideError, allowing
from promptvet.workspace.text_files import write_text_atomically

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")

FOUND = ["length-conflict"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, empty_working_folder):
    save("outside/a.md", CONFLICT)
    Path("project/.git").mkdir(parents=True)
    monkeypatch.chdir("project")


def matching(pattern):
    return globs.matching_files(pattern, "", Boundary.around("config"))


@pytest.mark.parametrize("command", main.list_commands(None))
def test_every_command_has_the_option(command):
    assert "--allow-path DIR" in run(command, "--help").stdout


def test_a_link_out_of_the_project_is_noted_when_found_and_refused_when_named():
    Path("CLAUDE.md").symlink_to("../outside/a.md")
    for arguments in (["--fix", "."], ["--only-prompts", "CLAUDE.md"]):
        found = run("check", *arguments)
        assert found.exit_code == 0
        assert found.stderr.count("note: CLAUDE.md: not read: it links outside the project") == 1
    named = run("check", "CLAUDE.md")
    assert named.exit_code == 2
    assert "--allow-path" in named.stderr
    assert rules_found("--allow-path", ".git", "--allow-path", "../outside") == FOUND
    assert rules_found() == []


def test_a_linked_folder_is_not_entered_even_by_name():
    Path("prompts").symlink_to("../outside")
    assert run("check", "prompts").exit_code == run("check", "prompts/a.md").exit_code == 2


def test_links_and_references_within_the_project_are_followed():
    conflict = "Answer in under 50 words.\nEach reply must have at least 200 words.\n"
    save("shared/a.md", conflict)
    save("evals/promptfooconfig.yaml", "prompts: [file://../shared/a.md]")
    Path("evals/CLAUDE.md").symlink_to("../shared/a.md")
    assert rules_found("evals/promptfooconfig.yaml") == rules_found("evals/CLAUDE.md") == FOUND
    run("check", "evals/CLAUDE.md", "--unsafe-fixes")
    assert Path("evals/CLAUDE.md").is_symlink()
    assert Path("shared/a.md").read_text() != conflict


def test_paths_that_the_user_types_are_the_users_choice():
    assert rules_found("../outside/a.md") == FOUND
    assert (
        run("check", "../outside/a.md", "--baseline", "../b.json", "--update-baseline").exit_code
        == 0
    )
    assert rules_found("../outside/a.md", "--baseline", "../b.json") == []


@pytest.mark.parametrize("how", ["/dev/stdin < ../outside/a.md", "<(cat ../outside/a.md)"])
def test_a_shells_descriptors_are_read(how):
    done = subprocess.run(["bash", "-c", f'"$@" check {how}', "-", *PROGRAM], capture_output=True)
    assert b"length-conflict" in done.stdout


def test_settings_cannot_allow_a_place():
    save("promptvet.toml", 'allow-path = [".."]\n')
    assert "unknown key" in run("check").stderr


def test_allowing_the_folder_above_does_not_open_gits_own():
    with allowing([".."]), pytest.raises(OutsideError):
        Boundary.around("a").confine("../project/.git/config")


def test_what_was_allowed_travels_with_a_boundary():
    with allowing(["../outside"]):
        sent = pickle.dumps(Boundary.around("a"))
    assert pickle.loads(sent).confine("../outside/a.md")
    assert not Boundary.around("a").holds("../outside/a.md")


def test_nothing_is_created_through_a_dangling_link():
    Path("a.md").symlink_to("../outside/new.md")
    Path("loop").symlink_to("loop")
    Path("b.md").symlink_to("loop/../a.md")
    for name in ("a.md", "b.md"):
        with pytest.raises(OutsideError):
            write_text_atomically(name, "text")
    assert not Path("../outside/new.md").exists()


@pytest.mark.parametrize("target", ["../outside/a.md", "notes.txt"])
def test_a_cache_entry_that_is_a_link_is_not_written_through(target):
    save("notes.txt", CONFLICT)
    rules_found(save("a.md", CONFLICT))
    (entry,) = Path(".promptvet/cache").glob("[!.]*")
    entry.unlink()
    entry.symlink_to(Path(target).absolute())
    assert rules_found("a.md") == FOUND
    assert Path(target).read_text() == CONFLICT


def test_a_linked_ignore_file_is_not_read():
    save("../outside/ignore", "*\n")
    save("CLAUDE.md", CONFLICT)
    Path(".gitignore").symlink_to("../outside/ignore")
    assert rules_found() == FOUND


def test_a_skills_link_does_not_tell_what_exists_outside():
    text = "---\nname: s\ndescription: Use it to read.\n---\nRead [a](../../outside/%s.md).\n"
    assert rules_found(save("s/SKILL.md", text % "a")) == rules_found(
        save("s/SKILL.md", text % "b")
    )
    assert "missing-file" in rules_found("--allow-path", "../outside")


@pytest.mark.parametrize(
    ("file", "text"),
    [("promptfooconfig.yaml", "prompts: [file://a.txt]"), ("promptvet.toml", 'baseline = "a.txt"')],
)
def test_a_pipe_is_refused_and_not_waited_for(file, text):
    os.mkfifo("a.txt")
    os.mkfifo(".gitignore")
    save(file, text)
    assert "a.txt is not a regular file" in run("check").stderr


@pytest.mark.parametrize("name", ["a\0b", "\ud800", "a/" * 5000])
def test_an_impossible_name_is_an_error(name):
    with pytest.raises(InputError, match="cannot be the name"):
        matching(name)


def test_patterns_match_as_in_a_shell():
    for name in ("a.txt", "b.md", ".c.txt", "d/e.txt", "d/f/g.txt", ".h/i.txt", "[j].txt"):
        save(name, "")
    Path("d/loop").symlink_to("..")
    assert matching("**/?.txt") == ["a.txt", "d/e.txt", "d/f/g.txt"]
    assert matching("d/**") == ["d/e.txt", "d/f/g.txt"]
    assert matching("./?.{md,txt}") == ["a.txt", "b.md"]
    assert matching("[j].txt") == ["[j].txt"]
    assert matching("d") == matching("none/*") == []


@pytest.mark.parametrize("limit", ["MAX_NAMES_SEARCHED", "MAX_MATCHES", "MAX_ALTERNATIVES"])
def test_a_patterns_work_is_bounded(limit, monkeypatch):
    monkeypatch.setattr(globs, limit, 3)
    for number in range(4):
        save(f"d/{number}.txt", "")
    with pytest.raises(InputError, match="the pattern"):
        matching("**/*.{txt,md,j2}")
