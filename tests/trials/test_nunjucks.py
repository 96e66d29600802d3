"""The expected texts are what Nunjucks 3.2 prints."""

import random
import re

import pytest

from promptvet.errors import InputError
from promptvet.trials.templates.nunjucks import render, variables

VALUES = {
    "one": "1",
    "two": 2,
    "word": "Big cat",
    "none_given": None,
    "empty": [],
    "pets": ["cat", "dog"],
    "ages": {"rex": 3.5, "10": True, "2": None},
}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ one == 1 }} {{ one === 1 }} {{ '' == 0 }} {{ null == 0 }}", "true false true false"),
        ("{{ one < two }} {{ '10' < '9' }} {{ word > 1 }}", "true true false"),
        (
            "{{ one + two }} {{ one * two }} {{ 1 + 2 ~ 3 }} {{ 7 / 2 }} {{ 4 / 2 }}",
            "12 2 33 3.5 2",
        ),
        ("{{ -7 % 3 }} {{ 2.50 }} {{ 1 / 10000000 }}", "-1 2.5 1e-7"),
        ("{% if empty %}a{% endif %}{% if '0' %}b{% endif %}{% if 0 %}c{% endif %}", "ab"),
        ("{{ pets }}|{{ none_given }}|{{ ages.nobody }}|{{ pets[-1] }}", "cat,dog|||"),
        ("{{ ages | dump }}", '{"2":null,"10":true,"rex":3.5}'),
        ("{{ pets | dump(1) }}", '[\n "cat",\n "dog"\n]'),
        ("{{ ('{\"k\": 1.0}' | load).k }}", "1"),
        ("{{ none_given | default('x') }}|{{ gone | d('y') }}|{{ '' | d('z', true) }}", "|y|z"),
        ("{{ gone or 'a' }} {{ gone and 'b' in gone }}{{ 0 or empty or 'c' }}", "a "),
        ("{% if two == 1 %}a{% elseif two == 2 %}b{% else %}c{% endif %}", "b"),
        (
            "{% for k, v in ages %}{{ loop.index }}:{{ k }}={{ v }} {% endfor %}",
            "1:2= 2:10=true 3:rex=3.5 ",
        ),
        ("{% for two in empty %}{% else %}[{{ two }}]{% endfor %}", "[]"),
        ("{% for p in pets %}{% set up = p | upper %}{{ up }}{% endfor %}", "CATDOG"),
        ("a \n{{- two -}}\n b {#- c #} {% raw %}{{ two }}{% endraw %}\r\n", "a2b {{ two }}\r\n"),
        ("{{ word | title }} {{ word.toUpperCase() }} {{ '😀' | length }}", "Big Cat BIG CAT 2"),
        ("{{ word | truncate(5) }} {{ '12px' | int }} {{ 2.5 | round }}", "Big... 12 3"),
        ("{{ '<a>' | escape }}{{ '}}' }}{{ 'a\\nb' | indent(1) }}", "&lt;a&gt;}}a\n b"),
    ],
)
def test_it_prints_what_nunjucks_prints(template, text):
    assert render(template, VALUES, ["gone"]) == text


@pytest.mark.parametrize(
    ("template", "named"),
    [
        ("{{ pets | sort }}", "the filter `sort`"),
        ("{{ word | safe | length }}", "the filter `safe`"),
        ("{{ word | replace(r/a/g, 'b') }}", "a regular expression"),
        ("{{ word.slice(1) }}", "the method `slice`"),
        ("{{ ages.constructor }}", "`constructor`"),
        ("{{ two is even }}", "the test `even`"),
        ("{{ not two == 1 }}", "`not` before `==`"),
        ("{{ 1 < two < 3 }}", "`<`"),
        ("{{ ages }}", "[object Object]"),
        ("{{ two | upper }}", "`upper`"),
        ("{{ typo }}", "`typo`"),
        ("{{ typo.name | upper }}", "`typo`"),
        ("{% include 'x' %}", "the tag `include`"),
        ("{% for c in word %}{% endfor %}", "letter by letter"),
        ("{% set n = 0 %}{% for p in pets %}{% set n = n + 1 %}{% endfor %}", "changing `n`"),
        ("{% if two %}", "`if` has no end"),
        ("{{ " + "(" * 2000 + " }}", "too deeply"),
        ("{{ range(999999999) }}", "`range`"),
        ("{% set s = word %}" + "{% set s = s ~ s %}" * 40, "template"),
    ],
)
def test_all_else_is_refused_by_name(template, named):
    with pytest.raises(InputError, match=re.escape(named)):
        render(template, VALUES)


def test_a_templates_own_names_are_not_variables():
    source = "{% set a = b %}{% for c in d %}{{ a }}{{ c.e }}{{ self }}{% endfor %}"
    assert variables(source) == {"b", "d", "self"}


def test_a_value_is_printed_as_it_is_and_any_template_is_rendered_or_refused():
    chance = random.Random(5)
    parts = (
        "{{ }} {% %} {# #} - ' \" ( ) [ ] | . if for in endif raw endraw not two pets \\".split()
    )
    for _ in range(400):
        text = " ".join(chance.choices(parts, k=chance.randint(1, 9)))
        assert render("<{{ text }}>", {"text": text}) == f"<{text}>"
        try:
            assert isinstance(render(text, VALUES), str)
        except InputError as error:
            assert "cannot be filled in" not in error.cause


def test_a_long_list_can_be_looked_into_in_each_round():
    rows = [{"n": number} for number in range(2000)]
    source = "{% for row in rows %}{{ rows[loop.index0].n if rows | length }}{% endfor %}"
    assert render(source, {"rows": rows}) == "".join(map(str, range(2000)))
