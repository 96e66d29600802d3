import pytest

from promptvet.errors import InputError
from promptvet.readers import NoPromptError


@pytest.mark.parametrize(
    ("source", "text", "syntax"),
    [
        (r'PROMPT = "Say \"hi\"\n\u00e9 \d now."', 'Say "hi"\né \\d now.', "any"),
        (r'PROMPT: str = r"Match \n in it."', r"Match \n in it.", "any"),
        ('prompt = ("Say hi "  # why\n  "to all.")', "Say hi to all.", "any"),
        ('prompt = f"Greet {user.name} as {{x}}."', "Greet {user.name} as {{x}}.", "python"),
        ('prompt = "Sum up " + doc + " in brief."', "Sum up {doc} in brief.", "any"),
        ('PROMPT = "Sum up {doc} now."\nPROMPT.format(doc=1)', "Sum up {doc} now.", "python"),
        ('prompt = f"Sum up {doc} as " \'{"a": 1}\'', 'Sum up {doc} as {"a": 1}', "any"),
        (
            'prompt = dedent("""\\\n  Do this:\n\n    well\n  """).strip()',
            "Do this:\n\n  well",
            "any",
        ),
        ('prompt = inspect.cleandoc("""Do this\n    very well.""")', "Do this\nvery well.", "any"),
        ('prompt = "\\n".join(["Be brief.", "Be kind."])', "Be brief.\nBe kind.", "any"),
        ('BASE = "Be brief. "\nprompt = BASE + "Be kind."', "Be brief. Be kind.", "any"),
        ('def build_prompt(x):\n    return f"Define {x} now."', "Define {x} now.", "python"),
        ('PromptTemplate.from_template("Define {x} now.")', "Define {x} now.", "python"),
        ('Agent(name="a b c", instructions="Answer in haiku.")', "Answer in haiku.", "any"),
        ('PROMPTS = {"a": "Define the word."}', "Define the word.", "any"),
    ],
)
def test_strings(read, source, text, syntax):
    assert [(prompt.text, prompt.syntax) for prompt in read("a.py", source)] == [(text, syntax)]


@pytest.mark.parametrize(
    "call",
    [
        'create(system=SYSTEM, messages=[{"role": "user", "content": f"Name a {kind}."}])',
        'm = [dict(role="system", content=SYSTEM), {"role": "user", "content": f"Name a {kind}."}]',
        'm = [SystemMessage(SYSTEM), HumanMessage(content="Name a " + kind + ".")]',
        'ChatPromptTemplate.from_messages([("system", SYSTEM), ("human", "Name a {kind}.")])',
        'create(instructions=SYSTEM, input=f"Name a {kind}.")',
    ],
)
def test_a_constant_is_read_once_with_its_chat(turns, call):
    assert turns("a.py", f'SYSTEM = "Be very brief."\n{call}\n') == [
        [("system", "Be very brief."), ("user", "Name a {kind}.")]
    ]


@pytest.mark.parametrize(
    "source",
    [
        'PROMPT = ">>> "',
        'prompt = "Enter your name: "',
        'PROMPT_PATH = "my long folder/a b.txt"',
        'click.option("--name", prompt="What is your name")',
        'detect(system="Linux")',
        'operating_system = "Red Hat Enterprise Linux"',
        'def prompt_user():\n    """Ask the user for a name."""',
    ],
)
def test_what_is_no_prompt(read, source):
    with pytest.raises(NoPromptError):
        read("a.py", source)


def test_the_module_is_not_run(read, tmp_path):
    read("a.py", f"open({str(tmp_path / 'ran')!r}, 'w')\nPROMPT = 'Say hi to all.'")
    assert not (tmp_path / "ran").exists()


def test_constants_cannot_spell_out_any_amount(read):
    doubling = "".join(f"a{n + 1} = a{n} + a{n}\n" for n in range(60))
    with pytest.raises(InputError):
        read("a.py", f'a0 = "Say it again. "\n{doubling}PROMPT = a60')


def test_a_constant_with_braces_is_read_inside_an_f_string(read):
    source = 'A_PROMPT = "Use the shape {a: 1}."\nPROMPT = f"Say hi to all of us. {A_PROMPT}"'
    assert read("a.py", source)[-1].text == "Say hi to all of us. Use the shape {{a: 1}}."
