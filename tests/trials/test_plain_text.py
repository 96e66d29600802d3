import pytest
from filling import prompt_in, request_for, text_for, turns_for

from promptvet.errors import InputError
from promptvet.trials.case_rows import case_from_row
from promptvet.trials.formats import template_of


@pytest.mark.parametrize(
    "text",
    [
        "Bind it with onClick={save} as usual.",
        "Write <Field value={name} onBlur={() => go()} hint={tip} /> there.",
        "Prefer <p>{children}</p> and style={{ color: 'red' }} or sx={{gap}}.",
        r"Typeset \frac{a}{b}, \begin{align}, e^{x}, a_{i} and \sum_{k}.",
        "Install to ${HOME}/bin, ${BUILD_DIR} or ${PREFIX:-/usr}, then awk '{print}'.",
        "Start with import {useState} from 'react' and call GET /users/{userId}.",
        'Reply as {"ok": true, "rows": [{"id": 1}]} or {} or {{name: string}}.',
        "Give 100% and log with %s.",
    ],
)
def test_code_in_prose_is_no_placeholder(text):
    assert turns_for("p.md", text, {"input": "Hi", "a": 1}) == [("system", text), ("user", "Hi")]


@pytest.mark.parametrize(
    "text",
    ["Greet {who}.", "Use name={who}.", "<doc>{who}</doc>", "${who}", "${who:Ann}", "user_{who}"],
)
def test_a_real_placeholder_still_needs_a_value(text):
    with pytest.raises(InputError, match="`who`"):
        text_for("p.md", text, {"input": "Hi"})


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("Take {xs[1]} and {{ xs[0] }}", "Take b and a"),
        ("Cost {p:.2f}, {p!r}", "Cost 1.50, 1.5"),
        ('Say {"n": {{p}}} to {{ first name }}', 'Say {"n": 1.5} to Ann'),
    ],
)
def test_no_part_of_a_placeholder_is_ignored(text, sent):
    assert text_for("p.md", text, {"xs": ["a", "b"], "p": 1.5, "first_name": "Ann"}) == sent


def test_an_expression_of_no_known_engine_is_refused():
    with pytest.raises(InputError, match="--syntax"):
        text_for("p.md", "Count to {{ n + 1 }}", {"n": 1})


@pytest.mark.parametrize(
    ("code", "row", "sent"),
    [
        (
            'PROMPT = "Be 100%% kind to %s today" % who',
            {"input": "Ann"},
            "Be 100% kind to Ann today",
        ),
        ('PROMPT = "Sell %s for %.2f each"', {"0": "tea", "1": "2"}, "Sell tea for 2.00 each"),
        ('PROMPT = "Sell %(what)s to me"', {"what": "tea"}, "Sell tea to me"),
        ('PROMPT = "Sell {} to {} now".format(a, b)', {"0": "x", "1": "y"}, "Sell x to y now"),
        ('PROMPT = "Sell {1} to {0} now".format(a, b)', {"0": "x", "1": "y"}, "Sell y to x now"),
        ('PROMPT = "Sell {} to me now".format(a)', {"input": "x"}, "Sell x to me now"),
        ('PROMPT = f"List all of {xs}"', {"xs": ["a", True]}, "List all of ['a', True]"),
        ('PROMPT = "Link to a.com/my%20file"', {}, "Link to a.com/my%20file"),
        ('PROMPT = "Write dates as %Y-%m-%d"', {}, "Write dates as %Y-%m-%d"),
    ],
)
def test_python_s_slots(code, row, sent):
    assert text_for("p.py", code, row) == sent


@pytest.mark.parametrize("code", ['"Sell %s to %s now" % both', '"Sell {} to {} now".format(a, b)'])
def test_a_slot_is_never_sent_raw(code):
    with pytest.raises(InputError, match="no value for the slot"):
        text_for("p.py", f"PROMPT = {code}", {"input": "tea"})


def test_braces_that_another_module_may_fill_are_refused():
    with pytest.raises(InputError, match="may be a slot"):
        text_for("p.py", 'PROMPT = "Sell {} to me now"', {"input": "tea"})


def test_each_turn_in_python_has_its_own_braces():
    code = """go(messages=[{"role": "system", "content": 'Reply as {"a": 1} or {}'},
    {"role": "user", "content": "Sort {{these}}: {}".format(x)}])"""
    turns = turns_for("p.py", code, {"input": "b"})
    assert turns == [("system", 'Reply as {"a": 1} or {}'), ("user", "Sort {these}: b")]


def test_the_rest_of_a_python_call_is_named():
    code = """SYSTEM = "You are a kind helper."
CHAT = [{"role": "system", "content": SYSTEM},
    *earlier, {"role": "user", "content": question}]
OTHER_PROMPT = "Write a short poem."
go(messages=CHAT, temperature=0, tools=TOOLS, **more)"""
    assert set(prompt_in("p.py", code).unused) == {"temperature", "tools", "**more"}


def test_an_image_in_python_is_refused():
    parts = '[{"type": "text", "text": "Say what this is."}, {"type": "image_url", "image_url": u}]'
    with pytest.raises(InputError, match="parts other than one text"):
        text_for("p.py", f'go(messages=[{{"role": "user", "content": {parts}}}])')


def test_front_matter_is_sent_or_named():
    text = (
        "---\ntitle: T\nmodel: m\ntemperature: 0.2\nflavour: mint\ntools:\n"
        "  - {name: find, parameters: {type: object, properties: {}}}\n---\nSay hi.\n"
    )
    request, prompt = request_for("p.md", text), prompt_in("p.md", text)
    assert request.parameters == {"temperature": 0.2}
    assert [tool["name"] for tool in request.tools] == ["find"]
    assert (prompt.model, prompt.unused) == ("m", ("flavour",))


@pytest.mark.parametrize("tools", ["Read, Grep", "[Read, Grep]", "{write: false}"])
def test_a_coding_agent_s_tools_are_named_and_not_sent(tools):
    prompt = prompt_in("agents/a.md", f"---\nname: a\nmodel: inherit\ntools: {tools}\n---\nHelp.")
    assert (prompt.tools, prompt.unused, prompt.refusals, prompt.model) == (
        (),
        ("tools",),
        (),
        None,
    )


@pytest.mark.parametrize(
    "front", ["temperature: [0\n---\n", "temperature: 0\n", "seed: 1\nseed: 2\n---\n"]
)
def test_front_matter_in_doubt_is_refused(front):
    with pytest.raises(InputError, match="front matter does not load"):
        text_for("p.md", f"---\n{front}\nSay hi.")


def test_a_colon_in_a_description_loses_nothing():
    request = request_for("p.md", "---\ndescription: Use when: asked\nseed: 1\n---\nSay hi.")
    assert request.parameters == {"seed": 1}


@pytest.mark.parametrize(
    ("text", "unused"),
    [("Greet {{Who}}.", {"spare"}), ("Say {input}.", {"who", "spare"})],
)
def test_unused_values(text, unused):
    case = case_from_row({"who": "Ann", "input": "Hi", "spare": 1})
    assert template_of(prompt_in("p.md", text)).unused_values(case) == unused


def test_a_system_prompt_in_front_matter_is_refused_as_it_would_go_ungraded():
    with pytest.raises(InputError, match="would not be graded"):
        turns_for("p.md", "---\nsystem: Answer in at most 3 words.\n---\nHello\n", {})


def test_front_matter_may_group_its_parameters():
    text = "---\nparameters: {temperature: 0.2}\n---\nPrice {{q}}\n"
    row = {"q": "mint"}
    assert request_for("p.md", text, row).parameters == {"temperature": 0.2}
    assert prompt_in("p.md", text).unused == ()


def test_a_hint_in_brackets_is_text_and_a_real_fault_has_its_line():
    text = "---\nargument-hint: [file] [depth]\n{}---\nRead $0.\n"
    assert text_for("commands/p.md", text.format(""), {"input": "a"}).strip() == "Read a."
    assert prompt_in("commands/p.md", text.format("")).front_matter_fault is None
    with pytest.raises(InputError, match="does not load at line 3"):
        text_for("commands/p.md", text.format("model: [a] [b]\n"))
