import random

import jinja2.sandbox
import pytest
from filling import prompt_in, text_for

from promptvet.errors import InputError
from promptvet.trials.cases import Case
from promptvet.trials.formats import template_of
from promptvet.trials.rendering import build_requests
from promptvet.trials.templates.jinja import Sandbox, render_jinja

BIG = "{% set big = 'ab\n' * 300000 %}"
DOUBLING = (
    "{%% set n = namespace(v=%s) %%}{%% for i in range(90) %%}{%% set n.v = %s %%}{%% endfor %%}"
)
TOO_MUCH = [
    "{% for a in range(90000) %}{% for b in range(90000) %}{% endfor %}{% endfor %}",
    "{% for a in range(90000) %}{% for b in range(90000) if false %}{% endfor %}{% endfor %}",
    BIG + "{% for a in big | list %}{% for b in range(900) %}{% endfor %}{% endfor %}",
    "{% macro m(n) %}{% if n %}{% set a = m(n-1) %}{% set b = m(n-1) %}{% endif %}{% endmacro %}"
    "{{ m(60) }}",
    "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
    "{% block b %}{{ self.b() }}{% endblock %}",
    "{% for a in [1, 2] recursive %}{% if loop.depth < 60 %}{{ loop([1, 2]) }}{% endif %}"
    "{% endfor %}",
    "{% set kept %}{% for a in range(90000) %}" + "word " * 9000 + "{% endfor %}{% endset %}",
    DOUBLING % ("'a'", "n.v ~ n.v"),
    DOUBLING % ("'a'", "n.v + n.v"),
    DOUBLING % ("[1]", "n.v + n.v"),
    DOUBLING % ("3", "n.v * n.v"),
    DOUBLING % ("'a'", "[n.v, n.v] | join"),
    DOUBLING % ("'a'", "'%s%s' % (n.v, n.v)"),
    DOUBLING % ("'\"'", "n.v | tojson"),
    DOUBLING % ("1", "[n.v, n.v]") + "{{ n.v }}",
    DOUBLING % ("1", "[n.v, n.v]") + "{{ n }}",
    DOUBLING % ("1", "(n.v, n.v)") + "{{ {n.v: 1} | length }}",
    DOUBLING % ("1", "(n.v, n.v)") + "{{ n.v in {} }}",
    "{{ 'a' * 4000000000 }}",
    "{{ 4000000000 * [1] }}",
    "{{ (1,) * 4000000000 }}",
    "{{ (['a' * 1000000] * 1000000) | length }}",
    "{{ 9 ** (9 ** 9) }}",
    "{{ ((900 ** 900) ** 900) ** 900 }}",
    "{{ '%4000000000s' % 'a' }}",
    "{{ '%.2000000000f' % 1 }}",
    "{{ '%*s' % (4000000000, 'a') }}",
    "{{ '%(a)4000000000s' % {'a': 1} }}",
    "{{ '%((a))4000000000s' % {'(a)': 1} }}",
    "{{ '%4000000000s' | format('a') }}",
    "{{ '{:4000000000}'.format('a') }}",
    "{{ '{:{}}'.format('a', 4000000000) }}",
    "{{ '{a:>4000000000}'.format_map({'a': 1}) }}",
    BIG + "{{ ('{0}' * 9000).format(big) }}",
    BIG + "{{ ('%(a)s' * 9000) % {'a': big} }}",
    *(f"{{{{ 'a'.{name}(4000000000) }}}}" for name in ("ljust", "rjust", "center", "zfill")),
    "{{ ('a' | safe).center(4000000000) }}",
    "{{ ('a' | attr('center'))(4000000000) }}",
    "{{ 'a' | center(width=4000000000) }}",
    "{{ ['a'] | map('center', 4000000000) | list }}",
    "{{ range(90000) | map('center', 9000) | first }}",
    "{% filter center(4000000000) %}a{% endfilter %}",
    "{{ 'a\nb' | indent(4000000000) }}",
    "{{ [1] | batch(4000000000, 0) | list }}",
    "{{ [1] | slice(4000000000) | list }}",
    "{{ 1 | round(-4000000000) }}",
    BIG + "{{ big | indent(big) }}",
    BIG + "{{ big | replace('a', big) }}",
    BIG + "{{ big | replace(new=big, old='') }}",
    BIG + "{{ big.replace('', big) }}",
    BIG + "{{ big | join(big) }}",
    BIG + "{{ big.join(range(90000) | map('string')) }}",
    BIG + "{% for a in range(90000) %}{% set b = big[1:] %}{% endfor %}",
    BIG + "{% for a in range(90000) %}{% if 'z' in big %}{% endif %}{% endfor %}",
    "{{ ([[1]] * 200000) | sum(start=[]) | length }}",
    "{{ x }}" * 30000,
]


@pytest.mark.parametrize("source", TOO_MUCH, ids=range(len(TOO_MUCH)))
def test_unbounded_work_is_refused_by_a_limit(source):
    with pytest.raises(InputError, match=r"more than [\d,]+|too deeply|width that is given"):
        render_jinja(source, {"x": "a"})


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("{% include 'a.j2' %}", "include"),
        ("{% import 'a.j2' as a %}", "import"),
        ("{% from 'a.j2' import a %}", "import"),
        ("{% extends 'a.j2' %}", "extends"),
        ("{{ 'a\tb'.expandtabs(4000000000) }}", "expandtabs"),
        ("{{ (1).to_bytes(4000000000) }}", "to_bytes"),
        ("{{ 'a'.encode() }}", "encode"),
        ("{{ [1, 2] | random }}", "random"),
        ("{{ ['a'] | map('wordwrap', 1) | list }}", "wordwrap"),
    ],
)
def test_what_is_not_allowed_is_named(source, name):
    with pytest.raises(InputError, match=name):
        render_jinja(source, {})


@pytest.mark.parametrize("field", ["{x:4000000000}", "{x:.2000000000f}", "{x:{x}}", "{x}" * 3000])
def test_a_format_string_is_bounded(field):
    with pytest.raises(InputError, match=r"more than|no placeholder"):
        text_for("p.py", f'PROMPT = f"Say this to me: {field}"', {"x": "9" * 1000})


def test_the_first_case_past_a_limit_ends_the_attempt():
    template = template_of(prompt_in("p.j2", TOO_MUCH[0]))
    with pytest.raises(InputError, match="case 1: the template takes more than 2,000,000 steps"):
        build_requests(template, [Case()] * 10_000)


def test_a_long_table_is_within_the_limits():
    rows = [{"name": f"row {number}", "tags": ["a", "b"]} for number in range(5000)]
    source = (
        "{% for row in rows %}{{ loop.index }}/{{ rows | length }} {{ row.name | title }}: "
        "{{ row.tags | join(', ') }}\n{% endfor %}"
    )
    assert render_jinja(source, {"rows": rows}).endswith("5000/5000 Row 4999: a, b\n")


def test_counting_changes_no_result():
    values = {"s": " a b\nc ", "n": 7, "xs": [3, 1, 2], "d": {"k": "v", "items": 1}}
    starts = ["s", "n", "xs", "d", "xs[1:]", "s ~ n", "n ** 2", "'%03d' % n", "s.split()", "n > 2"]
    starts += ["'{:>4}'.format(n)", "d.get('k')", "range(3)", "'-'.join(s)", "d.items()"]
    filters = ["list", "string", "length", "join('+')", "upper", "first", "sort", "trim", "sum"]
    filters += ["map('string') | list", "select('odd') | list", "indent(2)", "center(9)", "tojson"]
    filters += ["replace('a', 'bb')", "batch(2) | list", "default('z')", "reverse | list"]
    frames = ["{{ E }}", "{% for v in E %}{{ loop.cycle(v, 0) }},{% else %}none{% endfor %}"]
    frames += ["{% macro m(v) %}<{{ v }}>{% endmacro %}{{ m(E) }}", "{% if E %}y{% endif %}"]
    frames += ["{% set v | upper %}a{{ E }}{% endset %}{{ v }}"]
    ours, theirs, rng, compared = (
        Sandbox(),
        jinja2.sandbox.SandboxedEnvironment(),
        random.Random(3),
        0,
    )
    for _ in range(250):
        chain = [f"({rng.choice(starts)})", *rng.choices(filters, k=rng.randrange(3))]
        source = rng.choice(frames).replace("E", " | ".join(chain))
        try:
            expected = theirs.from_string(source).render(values)
        except (TypeError, AttributeError, jinja2.TemplateError):
            continue
        assert render_jinja(source, values, environment=ours) == expected, source
        compared += 1
    assert compared > 100
