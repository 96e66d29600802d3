import gzip
import json

import pytest

from promptvet.errors import InputError
from promptvet.readers import NoPromptError
from promptvet.workspace.loading import read_path

CHAT = [("system", "Be brief."), ("user", "Name a bird.")]
SYSTEM, USER = ({"role": role, "content": text} for role, text in CHAT)
PARTS = [{"type": "image_url", "image_url": {}}, {"type": "input_text", "text": "Name a bird."}]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.yaml"])
@pytest.mark.parametrize(
    "data",
    [
        [SYSTEM, USER],
        {"messages": [SYSTEM, USER]},
        {"Messages": [{"Role": "Developer", "Content": "Be brief."}, {**USER, "content": PARTS}]},
        {"system": "Be brief.", "messages": [USER]},
        {"system": [{"type": "text", "text": "Be brief."}], "messages": [USER]},
        {"instructions": "Be brief.", "input": "Name a bird."},
        {"instructions": "Be brief.", "input": [USER]},
        {"system": "Be brief.", "prompt": "Name a bird."},
        {"messages": [SYSTEM, {"role": "assistant", "content": None}, USER]},
        [{"system": "Be brief."}, {"user": "Name a bird."}],
        {"custom_id": "1", "body": {"messages": [SYSTEM, USER]}},
        {
            "systemInstruction": {"parts": [{"text": "Be brief."}]},
            "contents": [{"role": "user", "parts": [{"text": "Name a bird."}]}],
        },
    ],
)
def test_a_chat_is_one_prompt(turns, name, data):
    assert turns(name, json.dumps(data)) == [CHAT]


@pytest.mark.parametrize("key", ["prompt", "instruction", "text", "Prompt"])
def test_rows_keep_their_id_and_line(read, key):
    prompts = read("a.jsonl", f'{{"id": 7, "{key}": "One."}}\n\n{{"{key}": "Two."}}')
    assert [(p.text, p.source.id, p.source.line, p.source.index) for p in prompts] == [
        ("One.", 7, 1, 0),
        ("Two.", None, 3, 1),
    ]


def test_rows_that_have_a_role_are_not_a_chat(read):
    rows = [{"role": "user", "prompt": "One."}, {"role": "user", "prompt": "Two."}]
    assert [prompt.text for prompt in read("a.json", json.dumps(rows))] == ["One.", "Two."]


def test_field_names_another_key_or_a_path(read):
    row = '{"prompt": "No.", "q": "Yes.", "turns": [{"body": "Deep."}]}'
    assert read("a.jsonl", row, field="q")[0].text == "Yes."
    assert read("a.json", row, field="turns.0.body")[0].text == "Deep."
    with pytest.raises(InputError, match=r"'nope'.*'prompt', 'q'"):
        read("a.jsonl", row, field="nope")


def test_odd_turns_and_quoted_numbers(read):
    messages = [{"role": "system"}, {"role": "narrator", "content": "Once."}, USER]
    [prompt] = read("a.json", json.dumps({"temperature": "0.5", "messages": messages}))
    assert [(turn.role, turn.text) for turn in prompt.messages] == [(None, "Once."), CHAT[1]]
    assert prompt.parameters == {"temperature": 0.5}


def test_a_no_break_space_in_yaml_is_named(read):
    with pytest.raises(InputError, match="no-break space"):
        read("a.yaml", "messages:\n- role:\xa0user\n  content: Say hello.\n")


def test_langchain(read):
    [prompt] = read("a.yaml", "_type: prompt\ninput_variables: [x]\ntemplate: Define {x}.\n")
    assert (prompt.text, prompt.syntax, prompt.variables) == ("Define {x}.", "python", {"x"})


def test_prompts_deep_in_settings(read):
    text = (
        "bot:\n  prompt_path: a b c\n  greeting_prompt: Greet the user warmly.\n"
        "  button: {text: Click here to go on}\nprompts:\n  sum: Sum up the text.\n"
    )
    assert [p.text for p in read("a.yaml", text)] == ["Greet the user warmly.", "Sum up the text."]


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", '{"name": "x"}'), ("a.json", "[]"), ("a.yaml", "# nothing\n"), ("a.py", "x = 1")],
)
def test_a_file_with_no_prompt_says_so(read, name, text):
    with pytest.raises(NoPromptError, match="no prompt found"):
        read(name, text)


def test_a_bad_row_does_not_stop_the_rest(save):
    rows = b'{"prompt": "A"}\n{"prompt": \n{"x": 1}\n{"prompt": "\xe9"}\n{"prompt": "B\\ud800"}\n'
    first, *bad, last = read_path(save("a.jsonl.gz", gzip.compress(rows)))
    assert (first.text, last.text, last.source.index) == ("A", "B\ufffd", 4)
    assert [(error.line, error.cause[:9]) for error in bad] == [
        (2, "not valid"),
        (3, "no prompt"),
        (4, "not UTF-8"),
    ]


def test_a_unicode_line_separator_does_not_end_a_row(read):
    assert read("a.jsonl", '{"prompt": "a\u2028b"}\n')[0].text == "a\u2028b"


@pytest.mark.parametrize(
    "text",
    [
        'id,prompt\n1,"Say ""hi"", twice."\n2,Wave.\n',
        'ID;PROMPT\r\n1;"Say ""hi"", twice."\r\n;\r\n2;Wave.',
        '\ufeffid\t Prompt \n1\tSay "hi", twice.\n2\tWave.\n',
        'sep=;\nid;prompt;\n1;"Say ""hi"", twice.";\n2;Wave.;\n',
        'Our prompts,\nSaved in May,\n\nid,prompt\n1, "Say ""hi"", twice."\n2, Wave.\n',
        '```csv\nid,prompt\n1,"Say ""hi"", twice."\n2,Wave.\n```\n',
        'Prompt\nid|prompt\n1|Say "hi", twice.\n2|Wave.\n',
    ],
)
def test_tables_as_people_save_them(read, text):
    prompts = read("a.csv", text)
    assert [(p.source.id, p.text) for p in prompts] == [("1", 'Say "hi", twice.'), ("2", "Wave.")]


def test_a_single_column_may_hold_any_separator(read):
    assert [p.text for p in read("a.csv", "prompt\nOne, two.\nText, more; most\n")] == [
        "One, two.",
        "Text, more; most",
    ]


def test_a_system_column_makes_a_chat(turns):
    assert turns("a.csv", "prompt,system\nName a bird.,Be brief.\n") == [CHAT]


def test_bad_table_rows_name_their_line(save):
    first, extra, quote, last = read_path(save("a.csv", 'id,prompt\n1,A\n2,B,C\n3,"D"E\n4,F\n'))
    assert (first.text, extra.line, quote.line, last.text) == ("A", 3, 4, "F")


def test_a_table_without_the_column_lists_those_it_has(read):
    with pytest.raises(NoPromptError, match=r"'act', 'body'.*--field"):
        read("a.csv", "act,body\nx,Hello.\n")
    assert read("a.csv", "act,body\nx,Hello.\n", field="BODY")[0].text == "Hello."


def test_a_cell_may_be_long(read):
    assert len(read("a.csv", "id,prompt\n1," + "x" * 500_000)[0].text) == 500_000


def laughs():
    levels = (f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]" for n in range(12))
    return "k0: &k0 ha\n" + "\n".join(levels)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", laughs(), "aliases expand"),
        ("a.yaml", "a: &a [*a]", "aliases expand"),
        ("a.yaml", "[" * 100_000, "100 levels"),
        ("a.json", "[" * 100_000, "100 levels"),
        ("a.json", "[" * 101 + "]" * 101, "100 levels"),
        ("a.yaml", "prompt: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a.yaml", 'a: 1\nprompt: "open\nb: 2\n', ":2: not valid YAML"),
        ("a.json", '{\n"prompt": "{{x}}"\n"a": 1}', ":3: not valid JSON"),
        ("a.yaml", "a:\n\tb: 1", "with a tab"),
        ("a.py", "x = 1\ndef (", ":2: not valid Python"),
    ],
    ids=lambda value: value[:12],
)
def test_malformed_and_oversized_structures_are_refused(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, text)


def test_the_fields_of_a_persona_are_no_prompts(read):
    data = '{"persona": {"likes": ["Long walks by the sea."]}, "prompt": "Say hi to us all."}'
    assert [each.text for each in read("a.json", f'{{"bot": {data}}}')] == ["Say hi to us all."]
    [persona] = read("b.json", '{"bot": {"persona": "You are a ship\'s cook on shore."}}')
    assert persona.text.startswith("You are")
