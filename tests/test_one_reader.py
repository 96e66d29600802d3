"""Prose is read by `english` alone. Elsewhere a regular expression is for file syntax."""

import ast
import re
from pathlib import Path

import pytest

import promptvet

SOURCE = Path(promptvet.__file__).parent
MOST_SITES = 299
FUNCTION_WORDS = frozenset(
    "the you your are were this that these not never always must should please don without".split()
)
# These match the fixed wording of other programs, which is syntax to promptvet.
QUOTING = {
    "models/failures.py",
    "readers/reasoning.py",
    "trials/assertions/refusals.py",
    "trials/assertions/reading.py",
}
SEARCHES = {"search", "match", "fullmatch", "finditer", "findall", "sub", "subn"}


def calls(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            yield node


def sites(tree):
    return [
        call
        for call in calls(tree)
        if getattr(call.func.value, "id", "") in ("re", "regex") and call.func.attr != "escape"
    ]


def spelling(node, constants):
    """The text of a pattern, with that of the constants that it is built from."""
    for each in ast.walk(node):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value
        elif isinstance(each, ast.Name) and each.id in constants:
            rest = {name: value for name, value in constants.items() if name != each.id}
            yield from spelling(constants[each.id], rest)


def prose_patterns(code):
    """The lines at which a pattern spells English, or is run over a sentence's masked text."""
    tree = ast.parse(code)
    assignments = (node for node in tree.body if isinstance(node, ast.Assign))
    constants = {getattr(node.targets[0], "id", ""): node.value for node in assignments}
    for site in sites(tree):
        text = re.sub(r"\\.|\(\?P<\w+>", " ", " ".join(spelling(site.args[0], constants)))
        if FUNCTION_WORDS.intersection(re.findall("[a-z]+", text.lower())):
            yield site.lineno
    for call in calls(tree):
        if call.func.attr in SEARCHES and any(
            getattr(a, "attr", "") == "masked" for a in call.args
        ):
            yield call.lineno


def modules():
    return {p.relative_to(SOURCE).as_posix(): p.read_text("utf-8") for p in SOURCE.rglob("*.py")}


@pytest.mark.parametrize(
    "code",
    [
        r'BAN = re.compile(r"\bnever\b|\bavoid\b")',
        'WHO = "you|we"\nORDER = re.compile(f"(?:{WHO}) will")',
        "found = LIMIT.search(sentence.masked)",
    ],
)
def test_a_pattern_over_prose_is_noticed(code):
    assert list(prose_patterns(code))


def test_no_other_package_has_a_pattern_over_prose():
    found = [
        f"{name}:{line}"
        for name, code in modules().items()
        if not name.startswith("english/") and name not in QUOTING
        for line in prose_patterns(code)
    ]
    assert found == []


def test_regular_expressions_stay_few():
    assert sum(len(sites(ast.parse(code))) for code in modules().values()) <= MOST_SITES
