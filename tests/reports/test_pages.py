"""What holds for every HTML report."""

import subprocess
import sys
from base64 import b64encode
from hashlib import sha256

import pytest
from command_line import CONFLICT, PROGRAM, run, save
from reports.pages import MARKUP, MARKUP_NAME, page_of, parse, prompt_text

ACTIVE = {"script", "img", "link", "iframe", "object", "embed", "form", "base", "use", "image"}


def test_markup_stays_text(awkward):
    page = parse(awkward)
    assert MARKUP in page.one("main").text
    assert MARKUP_NAME in page.one("main").text
    assert not ACTIVE & {element.tag for element in page.walk()}
    names = {name for element in page.walk() for name in element.attributes}
    assert not [name for name in names if name.startswith("on") or name in ("src", "style")]


def test_the_policy_comes_first_and_allows_only_its_own_style_sheet(awkward):
    page = parse(awkward)
    css = page.one("style").text
    digest = b64encode(sha256(css.encode()).digest()).decode()
    _charset, policy, *_ = page.one("head").walk()
    assert policy.attributes == {
        "http-equiv": "Content-Security-Policy",
        "content": f"default-src 'none'; style-src 'sha256-{digest}'; "
        "base-uri 'none'; form-action 'none'",
    }
    assert "url(" not in css
    assert "@import" not in css


def test_every_link_leads_to_one_place_in_the_page(awkward):
    page = parse(awkward)
    places = [f"#{each.attributes['id']}" for each in page.walk() if "id" in each.attributes]
    assert len(places) == len(set(places))
    assert {link.attributes["href"] for link in page.all("a")} <= set(places)
    assert len(page.all("h1")) == 1


def test_characters_that_hide_or_reorder_text_are_spelled_out():
    page = page_of("analyze", save("p.md", "Be brief.\u202e\x1b[2J\u200b {{ 7 * 7 }}"))
    assert prompt_text(page.one(".line")) == r"Be brief.\u202e\x1b[2J\u200b {{ 7 * 7 }}"


def test_it_is_utf8_whatever_the_terminal_is(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [*PROGRAM, "analyze", "--format", "html", save("p.md", "Say “héllo” 🙂.")]
    done = subprocess.run(command, capture_output=True, check=True)
    assert prompt_text(parse(done.stdout.decode()).one(".line")) == "Say “héllo” 🙂."


@pytest.mark.parametrize("command", ["analyze", "audit"])
def test_an_unreadable_input_leaves_a_whole_page(command):
    alone = run(command, "missing.md", "--format", "html")
    assert alone.exit_code == 2
    assert parse(alone.stdout).one("h1").words.startswith("No prompt was")
    among = run(command, "missing.md", save("p.md", CONFLICT), "--format", "html")
    assert among.exit_code == 2
    assert parse(among.stdout).one("h1").words == "p.md"


def test_jinja_is_imported_only_to_make_a_page():
    code = "import sys, promptvet.reports.analyze.html; sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
