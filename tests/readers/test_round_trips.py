"""Random text, written by each format's own library, is found in place and can be replaced."""

import csv
import io
import json
import random
import re
import textwrap

import pytest
import yaml

from promptvet.document.prompt import Reading
from promptvet.document.spans import Locator
from promptvet.errors import InputError
from promptvet.readers import read_text, replace_text, replace_texts

GLUE = [" ", " ", " ", "\n", "\n\n", "\n  ", ": ", ", ", ' "', "' ", " \\", " é😀 ", " # ", "\t"]


def random_text(rng, letter):
    words = [f"{letter}{number}x" for number in range(rng.randint(1, 25))]
    return "Do it now " + "".join(word + rng.choice(GLUE) for word in words) + "end."


def as_yaml(style, **options):
    def write(texts):
        rows = [{"é": "😀", "prompt": text} for text in texts]
        # PyYAML wraps an indented line of a folded block, and so changes it.
        width = 1000 if style == ">" and any("\n " in text for text in texts) else 30
        return yaml.dump(rows, default_style=style, width=width, sort_keys=False, **options)

    return write


def as_csv(texts):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([["n", "prompt"], *(['é"', t] for t in texts)])
    return out.getvalue()


def as_dedented(texts):
    bodies = (textwrap.indent(t.replace("\\", "\\\\").replace('"', '\\"'), "    ") for t in texts)
    return "".join(f'prompt = dedent("""\\\n{body}""")\n' for body in bodies)


WRITERS = {
    "plain.yaml": as_yaml(None, allow_unicode=True),
    "flow.yaml": as_yaml(None, default_flow_style=True),
    "single.yaml": as_yaml("'", allow_unicode=True),
    "double.yaml": as_yaml('"'),
    "literal.yaml": as_yaml("|", allow_unicode=True),
    "folded.yaml": as_yaml(">", allow_unicode=True),
    "a.json": lambda texts: json.dumps([{"é": 1, "prompt": text} for text in texts], indent=1),
    "a.jsonl": lambda texts: "".join(
        json.dumps({"😀": [1], "prompt": text}, ensure_ascii=False) + "\n" for text in texts
    ),
    "a.csv": as_csv,
    "a.txt": "\n---\n".join,
    "repr.py": lambda texts: "".join(f"é = '😀'; prompt = {text!r}\n" for text in texts),
    "pieces.py": lambda texts: "".join(
        "prompt = (\n" + "".join(f"    {line!a}\n" for line in text.splitlines(True)) + ")\n"
        for text in texts
    ),
    "dedent.py": as_dedented,
}


def prompts_of(name, text):
    return list(read_text(text, name, Reading()))


@pytest.mark.parametrize("name", WRITERS)
def test_every_word_is_located_in_the_file(name):
    rng = random.Random(name)
    for _ in range(40):
        texts = [random_text(rng, letter) for letter in "ab"]
        file_text = WRITERS[name](texts)
        lines = file_text.split("\n")
        prompts = prompts_of(name, file_text)
        assert [prompt.text for prompt in prompts] == texts
        for prompt in prompts:
            locator = Locator(prompt.messages[0])
            for word in re.finditer(r"[ab]\d+x", prompt.text):
                line, column = locator.locate(word.start())
                assert lines[line - 1][column - 1 :].startswith(word[0]), file_text


@pytest.mark.parametrize("name", WRITERS)
def test_several_prompts_are_replaced_at_once(name):
    rng = random.Random(name)
    for _ in range(30):
        texts = [random_text(rng, letter) for letter in "abc"]
        file_text = WRITERS[name](texts)
        first, _, last = prompts_of(name, file_text)
        wanted = [texts[0].replace("a0x", "new" + rng.choice(GLUE) + "z"), texts[1]]
        wanted.append(random_text(rng, "d"))
        result = replace_texts(file_text, [(first, [wanted[0]]), (last, {0: wanted[2]})])
        assert [prompt.text for prompt in prompts_of(name, result)] == wanted


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.yaml", "prompt: Be short now. # why\n", "prompt: Be brief now. # why\n"),
        (
            "a.yaml",
            "prompt: >-\n  Be short\n  now.\nk: 1\n",
            "prompt: >-\n  Be brief\n  now.\nk: 1\n",
        ),
        ("a.json", '{ "prompt" :"Be short.",\n"k":1.0}', '{ "prompt" :"Be brief.",\n"k":1.0}'),
        ("a.csv", '"k";prompt\n"1";Be short.\n', '"k";prompt\n"1";Be brief.\n'),
        ("a.py", "prompt = 'Be short, ' + x  # why\n", "prompt = 'Be brief, ' + x  # why\n"),
        (
            "a.prompty",
            "---\nk: 1\n---\n# system:\nBe short.\n",
            "---\nk: 1\n---\n# system:\nBe brief.\n",
        ),
    ],
)
def test_nothing_else_in_the_file_changes(name, before, after):
    [prompt] = prompts_of(name, before)
    assert replace_text(before, prompt, [prompt.text.replace("short", "brief")]) == after


def test_a_yaml_value_that_gains_lines_becomes_a_block():
    before = "messages:\n  - content: Be brief.\n    role: system\n"
    [prompt] = prompts_of("a.yaml", before)
    assert replace_text(before, prompt, ["Rules:\n- Be brief."]) == (
        "messages:\n  - content: |-\n      Rules:\n      - Be brief.\n    role: system\n"
    )


@pytest.mark.parametrize(
    ("name", "text", "new"),
    [
        ("a.txt", "One.\n---\nTwo.\n", "One.\n---\nMore."),
        ("a.prompty", "system:\nOne.\nuser:\nTwo.\n", "One.\nassistant:\nMore."),
        ("a.yaml", "- prompt: &a One.\n- prompt: *a\n", "Other."),
        ("a.py", 'prompt = "Sum up " + doc + " for me."', "Here is {doc} to sum up."),
        ("a.py", 'prompt = f"Sum up {doc} now."', "Sum up {doc} now, {os.getcwd()}."),
        ("a.py", 'prompt = f"Sum up {doc} now."', 'Sum up {doc} as {"a": 1}.'),
        ("a.json", '[{"role": "user", "content": [{"text": "A"}, {"text": "B"}]}]', "C"),
    ],
)
def test_an_unsafe_replacement_is_refused(name, text, new):
    with pytest.raises(InputError, match="left unchanged"):
        replace_text(text, prompts_of(name, text)[0], {0: new})


def test_a_file_that_changed_since_is_refused():
    [prompt] = prompts_of("a.md", "One.")
    with pytest.raises(InputError, match="has changed"):
        replace_text("Two.", prompt, ["Three."])


SHORT = 'PROMPT = "Be short with them."\n'


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.py", SHORT + 'PROMPT += " or"', "continued or changed by .* line 2"),
        ("a.py", SHORT + "go(PROMPT + x)", "continued"),
        ("a.py", SHORT + 'go(f"{PROMPT} {x}")', "continued"),
        ("a.py", SHORT + 'go("".join([PROMPT, x]))', "continued"),
        ("a.py", SHORT + 'go(PROMPT.replace("short", x))', "continued"),
        ("a.py", SHORT + "parts.append(PROMPT)", "continued"),
        ("a.py", 'def prompt():\n    return "Be short with"\ngo(prompt() + x)', "continued"),
        ("a.py", 'A = "Be short. "\nPROMPT = A + "Be kind."\ngo(A)', "also used at line 3"),
        ("a.py", SHORT + "go(system=PROMPT, input=a)\ngo(system=PROMPT)", "also used"),
        ("a.yaml", "prompt: &p Be short now.\necho: *p\n", "alias at line 2"),
        ("a.yaml", "a: &p\n  prompt: Be short now.\nb: {<<: *p, prompt: 1}\n", "alias at line 3"),
    ],
)
def test_a_text_that_is_shared_or_continued_is_left(name, text, cause):
    prompt = prompts_of(name, text)[0]
    with pytest.raises(InputError, match=f"{cause}.*by hand"):
        replace_text(text, prompt, {0: prompt.messages[0].text.replace("short", "brief")})


@pytest.mark.parametrize(
    "use",
    [
        "one(PROMPT)\ntwo(prompt=PROMPT)",
        "go(system=PROMPT, messages=a)\ngo(system=PROMPT, messages=a)",
        'print(f"Using {PROMPT}", len(PROMPT))\ngo(system=PROMPT, input=q)',
        "def other(PROMPT):\n    return PROMPT + x",
    ],
)
def test_a_constant_that_is_used_whole_is_written(use):
    [prompt] = prompts_of("a.py", SHORT + use)
    after = replace_text(SHORT + use, prompt, {0: "Be brief with them."})
    assert after == SHORT.replace("short", "brief") + use


@pytest.mark.parametrize("header", [">", "|+", "|-"])
@pytest.mark.parametrize("new", ["Rules:\n- Be brief.", " Be brief.\n\n"])
def test_the_comment_on_a_yaml_block_is_kept(header, new):
    before = f"prompt: {header} # signed off\n  Be short.\nk: 1\n"
    after = replace_text(before, prompts_of("a.yaml", before)[0], [new])
    assert after.splitlines()[0].endswith(" # signed off")


def test_comments_that_stand_in_the_way_are_named():
    before = 'PROMPT = (\n    "Be short. "  # why\n    "Be kind."\n)\n'
    with pytest.raises(InputError, match="comments between the pieces"):
        replace_text(before, prompts_of("a.py", before)[0], ["Rules:\n- Kind\n- Short"])
