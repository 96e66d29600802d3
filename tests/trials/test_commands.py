import random
import shlex

import pytest
from filling import prompt_in, text_for, turns_for

from promptvet.errors import InputError
from promptvet.trials.case_rows import case_from_row
from promptvet.trials.formats import template_of

COMMAND = ".claude/commands/move.md"
NAMED = "---\narguments: [ticket, branch]\n---\n"


@pytest.mark.parametrize("name", [COMMAND, "move/SKILL.md"])
@pytest.mark.parametrize(
    ("text", "typed", "sent"),
    [
        ("Port $0 from $1 to $ARGUMENTS[2].", "Menu Vue Elm", "Port Menu from Vue to Elm."),
        ("Find $0 in $1: $ARGUMENTS", '"red fox" a', 'Find red fox in a: "red fox" a'),
        ("Use $0, $2 and $ARGUMENTS[3].", "one", "Use one, $2 and $ARGUMENTS[3]."),
        ("Be brief.\n", "the news", "Be brief.\n\nARGUMENTS: the news"),
        ("Use $4.", "one", "Use $4.\n\nARGUMENTS: one"),
        (NAMED + "Fix $ticket on $branch; $tickets", "12", "Fix 12 on ; $tickets"),
        ("---\narguments: a b\n---\n$b then $a", "1 2", "2 then 1"),
        (
            r"Pay \$1.00 or \\$1, \$HOME, \$ARGUMENTS",
            "a b",
            r"Pay $1.00 or \\b, \$HOME, $ARGUMENTS",
        ),
        ("Pay $50K to $0 in ${ROOT} {x} {{y}}", "Ann", "Pay $50K to Ann in ${ROOT} {x} {{y}}"),
        ("Say $0 $1", "'$1 $ARGUMENTS' b", "Say $1 $ARGUMENTS b"),
        ("Say `$0`\n\n```\n$1\n```", "don't stop", "Say `don't`\n\n```\nstop\n```"),
        ("Set A=!`date` for $ARGUMENTS.", "", "Set A=!`date` for ."),
    ],
)
def test_arguments(name, text, typed, sent):
    assert text_for(name, text, {"input": typed}) == sent


def test_any_quoted_words_arrive_whole():
    rng = random.Random(5)
    for _ in range(40):
        words = ["".join(rng.choices(["a", " ", "$1", '"', "'", "\\", "#"], k=4)) for _ in "ab"]
        assert text_for(COMMAND, "<$0|$1>", {"input": shlex.join(words)}) == f"<{'|'.join(words)}>"


def test_a_named_argument_may_have_its_own_column():
    assert text_for(COMMAND, NAMED + "Fix $ticket.", {"ticket": 7}) == "Fix 7."


def test_a_skill_can_be_sent_as_a_system_prompt():
    turns = turns_for("a/SKILL.md", "Be brief.", {"input": "Hi"}, "system")
    assert turns == [("system", "Be brief."), ("user", "Hi")]


@pytest.mark.parametrize("text", ["Changes: !`touch ran`", "Changes:\n```!\ntouch ran\n```"])
def test_a_shell_command_is_never_run(text, tmp_path):
    with pytest.raises(InputError, match="`touch ran` is never run"):
        text_for(COMMAND, text, {"input": "a"})
    assert text_for(COMMAND, text, {"touch ran": "none"}).split() == ["Changes:", "none"]
    assert not (tmp_path / "ran").exists()


def test_what_the_tool_would_attach_is_named():
    text = (
        "---\nallowed-tools: Bash(ls *)\nargument-hint: '[x]'\n---\nRead @src/app.js, "
        "and #file:a.md. Mail a@b.com about @types/node and `@x.y`. Run ${CLAUDE_SKILL_DIR}/go.sh"
    )
    unused = set(prompt_in(COMMAND, text).unused)
    assert unused == {"allowed-tools", "@src/app.js", "#file:a.md", "${CLAUDE_SKILL_DIR}"}


@pytest.mark.parametrize("name", [".codex/prompts/a.md", ".opencode/commands/a.md"])
def test_another_tool_s_numbering_is_refused(name):
    with pytest.raises(InputError, match=r"`\$1` in a command under"):
        text_for(name, "Open $1", {"input": "a b"})
    assert text_for(name, "Open $ARGUMENTS", {"input": "a b"}) == "Open a b"


def test_a_command_in_toml_is_not_sent_whole():
    with pytest.raises(InputError, match="TOML"):
        text_for(".gemini/commands/a.toml", 'prompt = "Say {{args}}"', {"args": "a"})


def test_editor_variables():
    text = "Explain ${input:code:Paste it} to ${input:who} near ${selection}; keep $1 and ${a}."
    row = {"code": "f()", "who": "Ann", "selection": "g()"}
    assert text_for("a.prompt.md", text, row) == "Explain f() to Ann near g(); keep $1 and ${a}."
    with pytest.raises(InputError, match="`who`"):
        text_for("a.prompt.md", text, {"code": "f()", "input": "x", "selection": ""})


def test_the_only_editor_variable_takes_the_input():
    assert text_for("a.prompt.md", "Explain ${input:code}", {"input": "f()"}) == "Explain f()"
    template = template_of(prompt_in("a.prompt.md", "Explain ${input:code}"))
    assert template.unused_values(case_from_row({"input": "f()", "note": "x"})) == {"note"}
