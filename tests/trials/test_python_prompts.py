"""A prompt in Python is sent as its program would send it, or is refused."""

import random

import pytest
from command_line import save
from filling import turns_for

from promptvet.errors import InputError
from promptvet.trials.case_rows import case_from_row
from promptvet.trials.formats import template_of
from promptvet.workspace.loading import load

RULE = "You sell tea. Be brief."
SYSTEM = f'{{"role": "system", "content": "{RULE}"}}'
ASK = '{"role": "user", "content": f"Price this: {q}"}'
CHAT = [("system", RULE), ("user", "Price this: mint")]
EARLIER = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}]


def sent(code, row):
    """The turns of each prompt that is not refused."""
    usable = [prompt for prompt in load(save("p.py", code)) if not prompt.refusals]
    requests = (template_of(prompt).request(case_from_row(row)) for prompt in usable)
    return [[(turn.role, turn.text) for turn in request.messages] for request in requests]


@pytest.mark.parametrize(
    "code",
    [
        f"first = {SYSTEM}\nsecond = {ASK}\ngo(messages=[first, second])",
        f"START = [{SYSTEM}]\ngo(messages=START + [{ASK}])",
        f"START = [{SYSTEM}]\ngo(messages=[*START, {ASK}])",
        f'go(config=Config(system_instruction="{RULE}"), contents=f"Price this: {{q}}")',
        f'c = {{"system_instruction": "{RULE}"}}\ngo(config=c, contents="Price this: " + q)',
        f'a = SystemMessagePromptTemplate.from_template("{RULE}")\n'
        'b = HumanMessagePromptTemplate.from_template("Price this: {q}")\n'
        "chat_prompt = ChatPromptTemplate.from_messages([a, b])",
        'T.from_messages([("system", "You sell {what}. {instructions}"),'
        ' ("user", "Price this: {q}")]).partial(what="tea", instructions="Be brief.")',
        'BASE_PROMPT = "You sell tea."\nHOW = "brief"\n'
        f'go(system=f"{{BASE_PROMPT}} Be {{HOW}}.", messages=[{ASK}])',
        f'P = "Price this: {{{{Q}}}}"\ngo(instructions="{RULE}", input=P.replace("{{{{Q}}}}", q))',
        'def user_prompt(q):\n    return f"Price this: {q}"\n'
        f'def ask(q):\n    go(system="{RULE}", prompt=user_prompt(q))',
        f'class Bot:\n    RULE = "{RULE}"\n    def ask(self, q):\n'
        f"        go(system=self.RULE, messages=[{ASK}])",
        f'def a(q):\n    m = [{SYSTEM}, {ASK}]\n    print(f"Sending {{m}}")\n    go(messages=m)\n'
        "def b(m):\n    m.append(1)",
    ],
)
def test_a_chat_that_is_all_there_is_sent_whole(code):
    assert sent(code, {"q": "mint"}) == [CHAT]


def test_a_constant_is_sent_with_each_call_that_uses_it():
    code = f'S = "{RULE}"\ngo(system=S, messages=[{ASK}])\ngo(system=S, input=f"Brew this: {{q}}")'
    assert sent(code, {"q": "mint"}) == [CHAT, [CHAT[0], ("user", "Brew this: mint")]]


@pytest.mark.parametrize(
    "code",
    [
        f'm = [{SYSTEM}]\nm.append({{"role": "user", "content": line}})\ngo(messages=m)',
        f'm = []\nm.append({{"role": "user", "content": line}})\ngo(system="{RULE}", messages=m)',
        f"go(messages=[{SYSTEM}] + conversation)",
    ],
)
def test_a_system_prompt_may_be_followed_by_the_conversation(code):
    assert sent(code, {"input": "Hi"}) == [[CHAT[0], ("user", "Hi")]]


@pytest.mark.parametrize(
    "place", ['MessagesPlaceholder("past")', '("placeholder", "{past}")', "*past"]
)
@pytest.mark.parametrize("column", ["past", "history"])
def test_a_place_takes_the_case_s_turns(place, column):
    [turns] = sent(f"go([{SYSTEM}, {place}, {ASK}])", {"q": "mint", column: EARLIER})
    assert turns == [CHAT[0], ("user", "Hi"), ("assistant", "Yes?"), CHAT[1]]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (f"go([{SYSTEM}, shots, {ASK}])", "`shots` at line 1 is among its turns"),
        (f"go([{SYSTEM}, *shots(), {ASK}])", "among its turns"),
        (f"go([{SYSTEM}, *shots, {ASK}])", "no value for `shots`"),
        (f"m = [{SYSTEM}]\nm.append({ASK})", "only a part.*line 2"),
        (f'k = {{"messages": [{SYSTEM}]}}\nk["messages"].append({ASK})', "only a part"),
        (f'm = [{SYSTEM}, {ASK}]\nm[0]["content"] += more', "only a part"),
        (f'm = [{ASK}]\nm.insert(0, {{"role": "system", "content": rule}})', "only a part"),
        (f'm = [{ASK}]\nif x:\n    m = other\ngo(system="{RULE}", messages=m)', "together with"),
        (f'PROMPT = "{RULE}"\ndef go(p):\n    call(p + "!")\ngo(PROMPT)', "line 3"),
        (f'SYSTEM = "{RULE}"\nPROMPT = "Price this tea."\nask(SYSTEM, PROMPT)', "together with"),
        (f'go(system="{RULE}", contents=["Price this:", photo])', "among its turns"),
        (f'go(system="{RULE}", messages=m)\nm = []\nm.append({ASK})', "`m` at line 1 is among"),
        ('PROMPT = f"Price this: {q[:9]}"', r"`q\[:9\]` is worked out"),
        ('PROMPT = "Price this one: " + q[:9]', r"`q\[:9\]` is worked out"),
        ('T.from_template(f"Price {{q}} for {who}")', "twice over"),
        ('e = T.from_template("Tea is {q}")\nFewShotPromptTemplate(example_prompt=e)', "FewShot"),
    ],
)
def test_a_prompt_that_is_not_all_there_is_refused(code, cause):
    with pytest.raises(InputError, match=cause):
        turns_for("p.py", code, {"q": "mint"})


STEPS = [
    "{new} = {old}",
    '{new} = {old} + " Add one more rule."',
    '{old} += " Add this rule too."\n{new} = {old}',
    '{new} = f"Mind these rules: {{{old}}}"',
    '{new} = " ".join([{old}, "Say no more."])',
    '{new} = "So %s is that." % {old}',
    '{new} = "So {{}} is that.".format({old})',
    '{new} = {old}.replace("tea", "ale")',
    "{new} = {old}[:12]",
    "{new} = {old}.upper()",
    '{new} = {{"a": {old}}}["a"]',
    "def get_{new}():\n    return {old}\n{new} = get_{new}()",
]
ENDINGS = [
    'go(messages=[{{"role": "system", "content": {old}}}, {ask}])',
    'm = [{{"role": "system", "content": {old}}}]\nm.append({ask})\ngo(messages=m)',
    'm = [{{"role": "system", "content": {old}}}]\nm += [{ask}]\ngo(messages=m)',
    'm = [{{"role": "system", "content": {old}}}]\ngo(messages=m + [{ask}])',
]


@pytest.mark.parametrize("seed", range(150))
def test_what_is_sent_is_what_the_program_sends(seed):
    rng, old = random.Random(seed), "SYSTEM_PROMPT"
    lines = [f'{old} = "{RULE}"']
    for number in range(rng.randrange(4)):
        new = rng.choice(["text", "system_prompt_"]) + str(number)
        lines.append(rng.choice(STEPS).format(old=old, new=new))
        old = new
    code = "\n".join([*lines, rng.choice(ENDINGS).format(old=old, ask=ASK)])
    calls = []
    exec(code, {"q": "mint", "go": lambda messages: calls.append(messages)})
    try:
        ours = sent(code, {"q": "mint"})
    except InputError as error:
        ours = []
        assert "no value" in error.cause or "no placeholder" in error.cause, code
    assert ours in ([], [[(turn["role"], turn["content"]) for turn in calls[0]]]), code
