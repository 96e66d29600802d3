"""`analyze --format html`."""

import json

from command_line import CAP, CONFLICT, FINE, FLOOR, save, save_log
from reports.pages import EXAMPLE, page_of, prompt_text

import promptvet
from promptvet.reports.analyze import html


def links(element, selector="a"):
    return [link.attributes["href"] for link in element.all(selector)]


def test_the_prompt_is_shown_whole_and_each_family_is_named():
    page = page_of("analyze", EXAMPLE)
    assert [prompt_text(line) for line in page.all(".line")] == EXAMPLE.read_text().splitlines()
    constraints = promptvet.analyze(*promptvet.load(EXAMPLE)).constraints
    families = {constraint.family for constraint in constraints}
    assert len(families) > 1
    for family in families:
        own = [constraint.quote for constraint in constraints if constraint.family == family]
        assert "".join(mark.text for mark in page.all(f"mark.{family}")) == "".join(own)
        assert [tag.text for tag in page.all(f"abbr.{family}")] == [family[:3]] * len(own)
        assert family in page.one(".legend").text


def test_it_leads_with_faults_and_keeps_advice_apart():
    fix, prompt, _ = page_of("analyze", EXAMPLE).all("section")
    rules = [card.one(".kind").one("code").text for card in fix.all(".finding")]
    assert rules == ["length-conflict", "vague-count"]
    assert "high-density" in [hint.all("code")[-1].text for hint in fix.all(".hint")]
    assert {badge.text for badge in prompt.all(".badge")} == {"1", "2"}


def test_a_conflict_is_linked_from_its_finding_to_both_ends_and_between_them():
    page = page_of("analyze", save("p.md", f"{CAP}\n\n{FLOOR}\nThanks.\n"))
    card, (first, _, last, _) = page.one(".finding"), page.all(".line")
    to_first, to_last = links(card)
    assert first.all(to_first) and last.all(to_last)
    assert links(first, "a.crossing") == [to_last]
    assert links(last, "a.crossing") == [to_first]
    assert links(first, "a.badge") == links(last, "a.badge") == [f"#{card.attributes['id']}"]
    parts = [bracket.classes[1:] for bracket in page.all(".bracket")]
    assert parts == [["starts"], ["passes"], ["ends"], []]


def test_conflicts_that_cross_get_lanes_of_their_own():
    page = page_of("analyze", save("p.md", f"{CAP}\nReply in French.\n{FLOOR}\nReply in German.\n"))
    parts = [[part.classes[1:] for part in line.all(".bracket")] for line in page.all(".line")]
    assert parts == [
        [["starts"], []],
        [["passes"], ["starts"]],
        [["ends"], ["passes"]],
        [[], ["ends"]],
    ]


def test_a_chat_has_its_roles_and_the_files_line_numbers():
    turns = [{"role": "system", "content": f"Hello.\n{CAP}"}, {"role": "user", "content": FLOOR}]
    page = page_of("analyze", save("chat.json", json.dumps(turns, indent=1)))
    assert [role.text for role in page.all(".role")] == ["system", "user"]
    assert [n.attributes["data-number"] for n in page.all(".number")] == ["4", "", "8"]
    assert len(page.all("mark.conflict")) == 2


def test_what_was_not_analysed_is_never_called_clean():
    german = "Schreibe eine kurze Zusammenfassung des Textes und verwende dabei keine Fremdwörter."
    page = page_of("analyze", "--text", german)
    assert page.one(".pill").text == "not analysed"
    assert "No faults" not in page.text
    mixed = page_of("analyze", "--text", f"{FINE}\n{german}")
    assert mixed.one("mark.foreign").text == german
    assert "No faults were found in the English text." in mixed.words


def test_many_prompts_are_all_counted_though_only_the_first_are_shown(monkeypatch):
    monkeypatch.setattr(html, "SHOWN", 2)
    page = page_of("analyze", save_log("log.jsonl", [FINE, CONFLICT, CONFLICT, CONFLICT]))
    assert page.one("h1").text == "4 prompts"
    assert [result.one(".pill").text for result in page.all(".result")] == ["ok", "rewrite"]
    assert "3 (75%)" in page.one(".tiles").text
    assert "2 more prompts not shown" in page.words


def test_the_summary_alone_leaves_the_prompts_out():
    page = page_of("analyze", "--summary", "--text", CONFLICT)
    assert not page.all(".listing")
    assert "REWRITE" in page.one("table").text
    assert "open" in page.one(".overview").attributes
