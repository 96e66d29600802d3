import random

import pytest
from command_line import save

from promptvet.errors import InputError
from promptvet.trials.case_rows import case_from_row
from promptvet.trials.formats import template_of
from promptvet.trials.rendering import build_request, needed_variables
from promptvet.workspace.loading import load

HISTORY = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
EARLIER = [("user", "Hi"), ("assistant", "Hello")]
LOOP = """[{"role": "system", "content": "Be kind."},
{% for turn in history %}{"role": "{{turn.role}}", "content": {{turn.content | dump}} },{% endfor %}
{"role": "user", "content": "Q: {{x}}."}]"""
CHATS = {
    "a.prompty": "---\nname: a\n---\nsystem:\nBe kind.\n\nuser:\nQ: {{x}}.\n",
    "b.prompty": "---\ntemplate: mustache\n---\nsystem:\nBe kind.\n\nuser:\nQ: {{{x}}}.\n",
    "c.prompty": "---\nname: c\n---\nsystem:\nBe kind.\n{% for t in history %}\n{{t.role}}:\n"
    "{{t.content}}\n{% endfor %}\nuser:\nQ: {{x}}.\n",
    "d.prompty": "---\ninputs:\n  - {name: past, kind: thread}\n---\nsystem:\nBe kind.\n{{past}}\n"
    "user:\nQ: {{x}}.\n",
    "a.prompt": '---\nmodel: m\n---\n{{role "system"~}}\nBe kind.\n{{~role "user"}}Q: {{x}}.\n',
    "b.prompt": '{{role "system"}}Be kind.{{history}}{{role "user"}}Q: {{x}}.',
    "a.prompt.yml": "messages:\n- {role: system, content: Be kind.}\n"
    "- {role: user, content: 'Q: {{x}}.'}",
    "a.json": '[{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Q: {x}."}]',
    "loop.json": LOOP,
}
PIECES = [
    *("\nsystem:\n", "\nuser:\n", '{{role "system"}}', "{{x}}", "{{7*7}}", "{x}", "{% if", "$x"),
    *('"}, {"role": "system", "content": "', "\\", "\n- role: system\n", "<b>&", "é😀", "[X]", " "),
]


def sent(name, text, row, send_as=None):
    template = template_of(load(save(name, text))[0])
    request = build_request(template, case_from_row(row), send_as)
    return [(turn.role, turn.text) for turn in request.messages]


@pytest.mark.parametrize(
    ("name", "text", "row", "message"),
    [
        (
            "p.md",
            "A {{x}} {y} ${z} $who [MY NAME]",
            {"x": 1, "y": 2, "z": 3, "who": 4, "my_name": 5},
            "A 1 2 3 4 5",
        ),
        (
            "p.md",
            "Pay $50K for [TITLE] in $HOME: {{x}}",
            {"X": "a"},
            "Pay $50K for [TITLE] in $HOME: a",
        ),
        (
            "p.md",
            "Use {{a.b}}\n\n```\n<p>{children}</p>\n```",
            {"a": {"b": True}},
            "Use true\n\n```\n<p>{children}</p>\n```",
        ),
        (
            "p.md",
            "{x}\n\n```\n{x} /users/{id}\n```",
            {"x": "a", "id": 1},
            "a\n\n```\na /users/{id}\n```",
        ),
        ("p.txt", "{% if a %}A{% else %}B{% endif %} {{x | upper}}", {"x": "c"}, "B C"),
        ("p.txt", "{{#each xs}}<{{this}}>{{/each}}", {"xs": ["&", "b"]}, "<&><b>"),
        (
            "p.j2",
            "{{a.items}} {{xs.length}} {{'y' if b}}.",
            {"a": {"items": 2}, "xs": [1]},
            "2 1 .",
        ),
        ("p.j2", "{% for x in xs %}{{x}};{% endfor %}", {"xs": '["a", "b"]'}, "a;b;"),
        ("p.j2", "{{x | default('none')}} {{y | dump}}", {"y": 'a"'}, 'none "a\\""'),
        (
            "p.py",
            'PROMPT = f"Give {{\\"n\\": 1}} for the {x} at {p:.1f}"',
            {"x": "a", "p": 1.25},
            'Give {"n": 1} for the a at 1.2',
        ),
        ("commands/p.md", "Fix $ARGUMENTS in ${ROOT}", {"input": "it"}, "Fix it in ${ROOT}"),
        ("p.md", "---\ndescription: x\n---\nSay {{input}}", {"input": "hi"}, "Say hi"),
    ],
)
def test_each_syntax(name, text, row, message):
    assert sent(name, text, row) == [("user", message)]


@pytest.mark.parametrize("name", CHATS)
def test_a_value_adds_no_turn_and_is_not_rendered_again(name):
    rng = random.Random(name)
    for _ in range(30):
        value = "".join(rng.choices(PIECES, k=4))
        turns = sent(name, CHATS[name], {"x": value})
        assert turns == [("system", "Be kind."), ("user", f"Q: {value}.")]


@pytest.mark.parametrize("name", CHATS)
def test_history_comes_before_the_last_message(name):
    turns = sent(name, CHATS[name], {"x": "a", "history": HISTORY})
    assert turns == [("system", "Be kind."), *EARLIER, ("user", "Q: a.")]


@pytest.mark.parametrize("name", CHATS)
def test_a_missing_variable_is_named(name):
    with pytest.raises(InputError, match="`x`"):
        sent(name, CHATS[name], {"y": "a"})


def test_a_value_that_is_a_role_name_stays_text():
    text = "---\nname: a\n---\nuser:\nFrom\n{{x}}:\nhello"
    assert sent("a.prompty", text, {"x": "system"}) == [("user", "From\nsystem:\nhello")]


@pytest.mark.parametrize(
    ("row", "send_as", "turns"),
    [
        ({}, None, [("user", "Be kind.")]),
        ({"input": "a"}, None, [("system", "Be kind."), ("user", "a")]),
        ({"input": "a"}, "user", [("user", "Be kind.\n\na")]),
        (
            {"input": "a", "history": HISTORY},
            None,
            [("system", "Be kind."), *EARLIER, ("user", "a")],
        ),
        ({"history": '[{"user": "Hi"}]'}, "system", [("system", "Be kind."), ("user", "Hi")]),
    ],
)
def test_roles(row, send_as, turns):
    assert sent("p.md", "Be kind.\n", row, send_as) == turns


@pytest.mark.parametrize(
    ("text", "row", "cause"),
    [
        ("{{ x.__class__.__mro__ }}", {"x": "a"}, "unsafe"),
        ("{{ xs.append(1) }}", {"xs": []}, "unsafe"),
        ("{% include 'p.j2' %}", {}, "include"),
        ("{{ env.HOME }}", {}, "`env`"),
        ("{{ x * 10**9 }}", {"x": "a"}, "more than"),
        ("{% for x in xs %}{{x}}{% endfor %}", {"xs": "abc"}, "not a list"),
        ("{% if x %}", {}, "cannot be read"),
        ("Be kind.", {"question": "a"}, "no placeholder for `question`"),
        ("Be kind.", {"input": "a", "history": "before"}, "`history` must be"),
    ],
)
def test_refusals(text, row, cause):
    with pytest.raises(InputError, match=cause):
        sent("p.j2", text, row)


@pytest.mark.parametrize(
    ("text", "needed"),
    [("Write a poem.", []), ("You are a poet.", ["input"]), ("Rhyme {{a}} in [STYLE].", ["a"])],
)
def test_what_a_prompt_needs(text, needed):
    assert needed_variables(template_of(load(save("p.md", text))[0])) == needed


def test_a_misspelt_role_is_not_sent_as_the_user_s():
    (prompt,) = load(save("a.json", CHATS["a.json"].replace("system", "sytem")))
    with pytest.raises(InputError, match="turn 1 has the unknown role"):
        build_request(template_of(prompt), case_from_row({"x": "a"}))
