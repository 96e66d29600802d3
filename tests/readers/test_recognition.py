"""Telling prompts from the other files of a folder."""

import pytest

from promptvet.readers.names import is_prose
from promptvet.workspace.discovery import find_prompt_files

PAGE = "# Overview\n\nInstall the package, then set a key.\n\n```\nYou are a poet.\n```\n"
SITE_PAGE = f"---\ntitle: Overview\nsidebar_position: 2\n---\n{PAGE}"
ROLE = "# Helper\n\nYou are a careful reviewer.\n"
AGENT = "---\nname: helper\ndescription: Checks things\n---\nCheck the dependencies.\n"
RULES = "# Conventions\n\nRun the tests first.\n"
CHAT = '{"messages": [{"role": "system", "content": "Be brief, and be kind."}]}'


@pytest.fixture
def is_found(save, tmp_path):
    def search(name, text, *beside):
        (tmp_path / ".git").mkdir()
        for other in beside:
            save(other, PAGE)
        save(name, text)
        return str(tmp_path / name) in find_prompt_files([tmp_path])

    return search


@pytest.mark.parametrize(
    "file",
    [
        ("agents/THIRD_PARTY_NOTICES.md", PAGE),
        (".claude/agents/THIRD-PARTY-LICENSES.txt", PAGE),
        ("prompts/ATTRIBUTION.md", PAGE),
        ("agents/SECURITY.md", PAGE),
        ("agents/ARCHITECTURE.md", PAGE),
        ("agents/dev-requirements.txt", "click\n"),
        ("agents/CMakeLists.txt", "project(a)\n"),
        ("vendor/prompt_toolkit-LICENSE.txt", PAGE),
        ("docs/gemini.md", PAGE),
        ("docs/ja/agents.md", PAGE),
        ("docs/concepts/skill.md", PAGE),
        ("claude.md", SITE_PAGE),
        ("book/claude.md", PAGE, "book/start.md", "book/end.md"),
        ("providers/GEMINI.md", PAGE, "providers/OPENAI.md"),
        ("docs/agents/memory.md", PAGE),
        ("docs/cli/system-prompt.md", PAGE),
        ("pages/agents/tools.md", SITE_PAGE),
        ("file-system.md", PAGE),
        ("system-design.md", PAGE),
        ("ecosystem.md", "Many packages build on this one.\n"),
        ("tests/cassettes/long_prompt.json", CHAT),
    ],
    ids=lambda file: file[0],
)
def test_what_is_no_prompt_is_passed_over(is_found, file):
    assert not is_found(*file)


@pytest.mark.parametrize(
    "file",
    [
        ("claude.md", RULES, "notes.md", "plan.md"),
        ("server/agents.md", RULES),
        ("docs/AGENTS.md", RULES, "docs/start.md", "docs/end.md"),
        (".github/copilot-instructions.md", RULES),
        ("docs/gemini.md", ROLE),
        ("docs/system-prompt.md", ROLE),
        ("docs/prompts/summary.md", RULES),
        ("docs/agents/helper.md", AGENT),
        ("prompts/claude.md", RULES, "prompts/a.md", "prompts/b.md"),
        ("agents/security.md", RULES),
        ("agents/license-checker.md", AGENT),
        ("agents/SECURITY.md", ROLE),
        ("prompts/changelog.md", ROLE),
        (".claude/commands/changelog.md", RULES),
        ("system.md", RULES),
        ("support-system.md", ROLE),
    ],
    ids=lambda file: file[0],
)
def test_a_prompt_with_a_like_name_is_read(is_found, file):
    assert is_found(*file)


@pytest.mark.parametrize(
    "text",
    [
        "\x1b[1;32m{user} at {host} in {folder}\x1b[0m",
        "\x1b[38;5;208m\u276f\u276f\u276f\x1b[0m",
        r"\[\e[32m\]\u in \w \[\e[0m\]",
        "%F{green}%n in %~ %f",
        "{Fore.CYAN}Choose a thing{Style.RESET_ALL}",
        "[bold green]What comes next?[/bold green]",
        "{user} on {host} in {folder} with {branch} checked out at {time} $ ",
        "Overwrite the old file? [y/N]",
        "Enter your region (press Enter to skip)",
        "\u2500" * 20,
    ],
)
def test_what_a_terminal_shows_is_no_prompt(text):
    assert not is_prose(text)


@pytest.mark.parametrize(
    "text",
    [
        "Act as a shell. Show the user@host $ prompt after each output.",
        "Is this review positive? (yes/no)",
        "Tell the user to press Enter to go on.",
        "[INST] Name three rivers. [/INST]",
        "请把下面的文字翻译成英文。",
    ],
)
def test_a_prompt_about_terminals_is_one(text):
    assert is_prose(text)
