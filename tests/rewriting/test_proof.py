import random
import re

import pytest

from promptvet.constraints import Spec
from promptvet.readers import prompt_from_text
from promptvet.rewriting import fix, rewrite
from promptvet.rewriting.model import TARGETS
from promptvet.rewriting.proof import losses

WHOLE = """---
name: helper
---
Answer {{question}} in at most 50 words. Never mention rivals. Sign off as "Sam".

```sh
make test
```

total = price * 2

Example:
Hello there, friend.
"""

TASKS = [
    "Write a blog post about {{topic}}.",
    "Explain how tides work.",
    "Write a short summary of ${report}.",
    "You are a support agent. Answer the customer's question.",
    "Can you draft an email to {name}?",
]
# Each rule with the words that must outlive any rewrite.
RULES = {
    "Use at most 120 words.": "at most 120 words",
    "Write at least 300 words.": "at least 300 words",
    'Also, please do not use the word "cheap".': 'not use the word "cheap"',
    "Use a formal tone.": "a formal tone",
    "Focus on safety.": "on safety",
    "Give a few examples.": "examples",
    "Make sure to not use commas.": "not use commas",
    'End with "Any questions? Ask us."': '"Any questions? Ask us."',
    "Use exactly 3 bullet points. They should be funny.": "points. They should be funny",
    'If the user says "keep it short", reply in French.': '"keep it short", reply in French',
    "Mention `max_size` and {{product}}.": "`max_size` and {{product}}",
}
HEADS = ["", "", "---\nname: demo\ndescription: A short demo.\n---\n"]
TAILS = [
    "",
    "\n",
    "\n\n```python\n# keep it short\nprint('a few')\n```\n",
    "\n\nExample:\nGive a few tips. Be brief.\n",
]


def read(text):
    return Spec(prompt_from_text(text))


def generated(seed):
    """A prompt, and the stretches of it that must be kept."""
    chance = random.Random(seed)
    head, task, tail = map(chance.choice, (HEADS, TASKS, TAILS))
    rules = chance.sample(sorted(RULES), chance.randint(1, 7))
    body = chance.choice(
        [
            " ".join([task, *rules]),
            " ".join([*rules[:1], task, *rules[1:]]),
            "\n".join([task, *rules]),
            "\n- ".join([f"{task}\n\nRules:", *rules]),
            "\n- ".join([f"# Task\n\n{task}\n\n## Rules\n", *rules]),
        ]
    )
    slots = re.findall(r"\$?\{+\w+\}+", task)
    return head + body + tail, [head, tail.strip(), *slots, *map(RULES.get, rules)]


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("name: helper", "name: other", "front matter"),
        ("{{question}}", "it", "placeholder"),
        ("at most 50", "at most 60", "constraint"),
        ("Never mention", "Mention", "constraint"),
        ('"Sam"', '"Pam"', "quoted string"),
        ("make test", "make all", "code block"),
        ("total = price", "Total = price", "code block"),
        ("there, friend", "there", "example"),
    ],
)
def test_each_kind_of_loss_is_found(old, new, kind):
    assert kind in {loss.kind for loss in losses(read(WHOLE), read(WHOLE.replace(old, new)))}


def test_a_lost_condition_is_a_loss_and_a_new_order_is_not():
    case = "If the user is a child, use at most 50 words."
    original = read(f"Explain tides. {case}\n\nUse no commas.")
    assert losses(original, read("Explain tides. Use at most 50 words. Use no commas."))
    assert not losses(original, read(f"Explain tides. Use no commas. {case}"))
    # In its paragraph, the condition may take in the rule after it.
    assert losses(original, read(f"Explain tides. {case} Use no commas."))


@pytest.mark.parametrize("target", TARGETS)
def test_rewrites_lose_nothing_settle_and_are_seldom_refused(target):
    statuses = []
    for seed in range(50):
        text, kept = generated(seed)
        result = rewrite(read(text), target)
        statuses.append(result.status)
        plain = result.text.replace("**", "")
        assert [part for part in kept if part not in plain] == [], seed
        assert (result.text != text) == (result.status == "rewritten"), seed
        assert rewrite(read(result.text), target).text == result.text, seed
    assert statuses.count("refused") < 0.05 * len(statuses) < statuses.count("rewritten") / 8


def test_fixes_lose_nothing_and_settle():
    made = 0
    for seed in range(50):
        text, kept = generated(seed)
        assert fix(read(text), unsafe=False).assumptions == (), seed
        fixed = fix(read(text), unsafe=True)
        made += fixed.fixes
        assert [part for part in kept if part not in fixed.turns[0]] == [], seed
        assert fix(read(fixed.turns[0]), unsafe=True).fixes == 0, seed
    assert made > 10
