import pytest

from promptvet.document.prompt import MAX_PROMPT_CHARACTERS
from promptvet.errors import InputError
from promptvet.readers import as_prompt, prompt_from_text

SKILL = "---\nname: demo\ndescription: Fills in forms.\n---\nBe brief.\n"
TWO = "Write a poem.\n---\nWrite a song.\n"


@pytest.mark.parametrize("text", ["", TWO, "\ufeff" + SKILL, SKILL.replace("\n", "\r\n"), "a\0b"])
def test_given_text_is_one_prompt_and_unaltered(text):
    assert [turn.text for turn in prompt_from_text(text).messages] == [text]


def test_given_text_has_front_matter_despite_a_mark_and_crlf():
    prompt = prompt_from_text("\ufeff" + SKILL.replace("\n", "\r\n"))
    assert prompt.front_matter == {"name": "demo", "description": "Fills in forms."}
    assert prompt.messages[0].body == "Be brief.\r\n"


def test_as_prompt_takes_text_or_a_prompt():
    prompt = as_prompt("Hello.")
    assert as_prompt(prompt) is prompt
    with pytest.raises(TypeError, match="bytes"):
        as_prompt(b"Hello.")


def test_two_megabytes_are_accepted_and_more_is_refused(read):
    assert len(read("big.md", "x" * 2**21)[0].text) == 2**21
    with pytest.raises(InputError, match="limit"):
        prompt_from_text("x" * (MAX_PROMPT_CHARACTERS + 1))
    with pytest.raises(InputError, match="limit"):
        read("big.md", "x" * (MAX_PROMPT_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        ("You are a patient tutor.", True),
        ("# Tutor\n\nYou're Ada, a tutor.", True),
        ("I want you to act as a guide.", True),
        ("You are wrong, try again.", False),
        ("You’re **Ivy**, who tests things.", True),
        ("<role>You are {name}, a guide.</role>", True),
        ("**Role:** travel guide", True),
        ("Write to me when you are a little less busy.", False),
        ("Fix this code.", False),
    ],
)
def test_standing_instructions(text, standing):
    assert prompt_from_text(text).standing is standing


@pytest.mark.parametrize(
    ("name", "text", "options", "count"),
    [
        ("p.txt", TWO, {}, 2),
        ("p.md", TWO, {}, 2),
        ("p.txt", "---\nWrite a poem.\n---\n\n---\nWrite a song.\n---\n", {}, 2),
        ("p.txt", "# Title\n" + TWO, {}, 2),
        ("p.md", "### Title\n" + TWO, {}, 1),
        ("p.md", "```sh\n# a comment\n```\n" + TWO, {}, 2),
        ("p.md", "---\ntitle: x\n---\n" + TWO, {}, 1),
        ("p.txt", "Check this:\n```yaml\na: 1\n---\nb: 2\n```\n", {}, 1),
        ("CLAUDE.md", TWO, {}, 1),
        ("SKILL.md", SKILL + TWO, {"split": True}, 1),
        ("p.txt", TWO, {"split": False}, 1),
        ("p.md", "# Title\n" + TWO, {"split": True}, 2),
    ],
)
def test_where_dashes_separate_prompts(read, name, text, options, count):
    assert len(read(name, text, **options)) == count


def test_split_prompts_know_their_place(read):
    prompts = read("p.txt", "One.\n\n---\n\nTwo.\n")
    assert [(p.text, p.source.index, p.source.line) for p in prompts] == [
        ("One.", 0, 1),
        ("Two.", 1, 5),
    ]


@pytest.mark.parametrize("value", ['"before --- after"', '"before\n---\nafter"'])
def test_dashes_in_a_quoted_value_do_not_end_front_matter(read, value):
    [prompt] = read("SKILL.md", f"---\ndescription: {value}\nname: demo\n---\nBody.\n")
    assert prompt.front_matter == {"description": "before --- after", "name": "demo"}
    assert (prompt.front_matter_fault, prompt.messages[0].body) == (None, "Body.\n")


def test_an_unquoted_colon_loses_neither_entries_nor_body(read):
    [prompt] = read("SKILL.md", SKILL.replace("Fills in forms.", "For forms: fill them"))
    assert prompt.front_matter == {"name": "demo", "description": "For forms: fill them"}
    assert (prompt.front_matter_fault.kind, prompt.messages[0].body) == ("colon", "Be brief.\n")


def test_cursor_front_matter_is_not_yaml(read):
    [prompt] = read("a.mdc", "---\nglobs: **/*.ts\nalwaysApply: false\n---\nUse tabs.\n")
    assert prompt.front_matter == {"globs": "**/*.ts", "alwaysApply": False}
    assert prompt.front_matter_fault is None


@pytest.mark.parametrize(
    ("name", "format", "syntax"),
    [
        ("x/SKILL.md", "skill", "dollar"),
        ("AGENTS.md", "rules", "none"),
        (".cursorrules", "rules", "none"),
        (".claude/agents/a.md", "agent", "none"),
        (".claude/commands/a.md", "command", "dollar"),
        ("a.instructions.md", "instructions", "none"),
        ("a.prompt.md", "command", "dollar"),
        ("system.md", "markdown", "any"),
    ],
)
def test_named_formats_are_standing_instructions(read, name, format, syntax):
    [prompt] = read(name, "Be brief.\n")
    assert (prompt.format, prompt.syntax, prompt.standing) == (format, syntax, True)
