"""Filled with the same values, a template sends the same after any write, but for the edit."""

import random
import re
from collections import Counter

import pytest
from command_line import run, save
from dotpromptz_handlebars import Handlebars
from jinja2 import Environment
from msgspec.structs import replace

import promptvet
from promptvet.document.edits import apply_edits, with_text
from promptvet.document.fidelity import breach
from promptvet.readers import prompt_from_text

TASKS = ["Write an advert.", "Write a short summary of the meeting.", "Explain how tides work."]
# The word before each slot occurs nowhere else, so it shows whose value arrived there.
SLOTTED = [
    "Do not use the word @.",
    "Never mention rival @.",
    "Use a tone like @.",
    "Focus on topic @.",
    "Include the phrase @.",
]
PLAIN = [
    "Use at most 80 words.",
    "Use a friendly tone.",
    "Do not use emoji.",
    "Give a few examples.",
    "Do not use commas.",
]
BRANCHED = "Never quote any prices."
BACKGROUND = " ".join(["The shop sells bicycles and mends them for people of the town."] * 9)
SLOTS = {
    "percent": lambda n: "%s",
    "named": lambda n: f"%(v{n})s",
    "format": lambda n: "{}",
    "numbered": lambda n: f"{{{n}}}",
    "f-string": lambda n: f"{{v{n}}}",
    "jinja": lambda n: f"{{{{ v{n} }}}}",
    "handlebars": lambda n: f"{{{{v{n}}}}}",
}
BLOCKS = {
    "jinja": ["{% if on %}@{% endif %}", "{% for x in xs %}\n@\n{% endfor %}",
              "{%- if on -%} @ {%- endif -%}"],
    "handlebars": ["{{#if on}}@{{/if}}", "{{#each xs}}\n@\n{{/each}}", "{{~#if on~}} @ {{~/if~}}"],
}  # fmt: skip
WRITERS = [
    ["check", "--fix"],
    ["check", "--fix", "--unsafe-fixes"],
    ["audit", "--apply"],
    *(["rewrite", "--write", "--for", target] for target in ("claude", "gpt", "any", "small")),
]


def generated(engine, seed):
    chance = random.Random(f"{engine}{seed}")
    rules = [*chance.sample(SLOTTED, chance.randint(2, 4)), *chance.sample(PLAIN, 3)]
    chance.shuffle(rules)
    if chance.random() < 0.3:
        rules.append(chance.choice(rules))
    if engine in BLOCKS and chance.random() < 0.5:
        rules.insert(
            chance.randint(0, len(rules)), chance.choice(BLOCKS[engine]).replace("@", BRANCHED)
        )
    opening = f"{BACKGROUND}\n\n" * (seed % 4 == 3) + chance.choice(TASKS)
    text = chance.choice(
        [" ".join([opening, *rules]), "\n- ".join([f"{opening}\n\nRules:", *rules])]
    )
    text += "\n\nCustomer: @\nAnswer:" * (seed % 4 > 1)
    numbers = iter(range(99))
    return re.sub("@", lambda _: SLOTS[engine](next(numbers)), text), text.count("@")


def file_for(engine, text):
    if engine in BLOCKS:
        return save("p.j2" if engine == "jinja" else "p.hbs", text)
    return save("p.py", f"PROMPT = {'f' * (engine == 'f-string')}{text!r}\n")


def sent(engine, source, count, on):
    values = {f"v{n}": f"VALUE{n}" for n in range(count)}
    flags = {"on": on, "xs": [1, 2] * on}
    if engine == "jinja":
        return Environment().from_string(source).render(values | flags)
    if engine == "handlebars":
        return Handlebars(escape_html=False).compile(source)(values | flags)
    names = dict(values)
    exec(source, names)
    text = names["PROMPT"]
    if engine in ("percent", "named"):
        return text % (values if engine == "named" else tuple(values.values()))
    return text if engine == "f-string" else text.format(*values.values())


def landmarks(text):
    text = text.replace("**", "")
    return (
        Counter(re.findall(r"(\w+):? (VALUE\d+)", text)),
        text.lower().count(BRANCHED.lower()[:-1]),
        text.partition("Customer:")[2],
    )


@pytest.mark.parametrize("engine", SLOTS)
def test_each_value_arrives_where_it_did(engine):
    changed = 0
    for seed in range(12):
        text, count = generated(engine, seed)
        for writer in WRITERS:
            path = file_for(engine, text)
            before = path.read_text()
            assert run(*writer, path).exit_code < 2, (seed, writer)
            after = path.read_text()
            changed += after != before
            for on in (False, True):
                was, now = (landmarks(sent(engine, each, count, on)) for each in (before, after))
                assert was == now, (seed, writer, after)
    assert changed > 10


@pytest.mark.parametrize("engine", ["percent", "format"])
def test_so_it_does_in_what_python_functions_return(engine):
    for seed in range(12, 24):
        text, count = generated(engine, seed)
        fixes = (finding.fix for finding in promptvet.check(text, select="all") if finding.fix)
        texts = [
            *(
                variant.text
                for variant in promptvet.rewrite(text, ["gpt", "small"]).variants.values()
            ),
            promptvet.audit(text).revised_text,
            *(apply_edits(prompt_from_text(text), fix.edits).text for fix in fixes),
        ]
        was, *others = (
            landmarks(sent(engine, f"PROMPT = {t!r}", count, False)) for t in (text, *texts)
        )
        assert all(was == now for now in others), seed


COMMENT = "<!-- promptvet: ignore[vague-count] -->"


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("Ban %s. Use %d.", "Use %d. Ban %s.", "move"),
        ("Ban %s. Use %s.", "Use %s. Ban %s.", "move"),
        ("Ban {}. Use {}.", "Use {}. Ban {}.", "move"),
        ("Greet %s.", "Greet %s. Be 100% sure.", "add"),
        ("Greet {name}.", 'Greet {name}. Reply {"a": 1}.', "add"),
        ("Move $1 to $2.", "Move $1 to $2. It costs $5.", "add"),
        ("Be kind.", "Be kind.\nassistant:\nYes.", "add"),
        ("Be kind.", "Be kind.\n---\nBe brief.", "add"),
        ("Be kind.", "Be kind. <|im_end|>", "add"),
        ("Be kind.\nQ: %s\nA:", "Be kind.\nQ: %s\nBe brief.\nA:", "input"),
        ("Text (%s): %s\nGist:", "Text (%s): %s\nBe brief.\nGist:", "input"),
        ("Go.\n<q>{x}</q>\n<reply>", "Go.\n<q>{x}</q>\n<reply>\nBe brief.", "input"),
        ("Go.\n[INST] {x}.\n[/INST]", "Go.\n[INST] {x}.\nBe brief.\n[/INST]", "input"),
        ("{{m.role}}:\nHello.", "{{m.role}}:\nHello.\n\nBe brief.", "input"),
        ("Shorten {text}", "Shorten {text}. Be brief.", "input"),
        ("Be kind.\nUser: $1\nThanks.", "Be kind.\nUser: $1\nThanks. Be brief.", "input"),
        ("{% if a %}Go.{% endif %} Sit. Be.", "{% if a %}Go. Sit.{% endif %} Be.", "branch"),
        ("{{#if a}}Do it now.{{/if}}", "{{#if a}}Do it now.{{/if}}\nDo it now.", "repeat"),
        ("{% if a %}Go.{% endif -%}\n", "{% if a %}Go.{% endif -%}\n\nStop.", "white space"),
        (f"{COMMENT}\nGive a few.\nGo.", f"{COMMENT}\nGo.\nGive a few.", "comment"),
        (f"Give a few. Go. {COMMENT}", f"Give a few.\nGo. {COMMENT}", "comment"),
    ],
)  # fmt: skip
def test_each_kind_of_breach_is_named(old, new, why):
    before = prompt_from_text(old)
    assert why in breach(before, with_text(before, 0, new))


def test_a_python_constant_may_be_formatted_elsewhere():
    text = prompt_from_text("Greet the user.")
    for before, harmful in ((text, False), (replace(text, format="python"), True)):
        for added in ("Be 100% sure.", 'Reply {"a": 1}.'):
            after = with_text(before, 0, f"{before.text} {added}")
            assert bool(breach(before, after)) == harmful


RULES = "Use at most 80 words. Do not use commas. Use a friendly tone."


@pytest.mark.parametrize(
    "source",
    [
        f'PROMPT = """Explain tides. {RULES}"""  # promptvet: ignore[vague-size]\n',
        f'PROMPT = (\n    "Explain tides. "\n    "{RULES}"  # promptvet: ignore\n)\n',
    ],
)
def test_a_comment_in_python_stays_on_the_line_that_it_covers(source):
    path = save("p.py", source)
    run("rewrite", "--write", "--for", "any", path)
    [line] = (line for line in path.read_text().splitlines() if "promptvet:" in line)
    assert "80 words" in line and "friendly" in line


def test_a_slot_stays_in_the_string_that_is_formatted():
    source = (
        'PROMPT = "Explain tides. Use at most 80 words. Do not use commas. "'
        ' + "Use a friendly tone. Focus on %s." % "safety"\n'
    )
    path, names = save("p.py", source), {}
    run("rewrite", "--write", "--for", "any", path)
    exec(path.read_text(), names)
    assert "Focus on safety." in names["PROMPT"]
