"""Headings, tags and lead-ins that say that orders follow, and nothing of when those hold."""

from promptvet.constraints.extract.context import Governor
from promptvet.constraints.extract.titles import governor_of, title_governor
from promptvet.document.parts import Section, Sentence
from promptvet.english import Matcher

_RULES = Matcher("@rule_list_nouns $")
_ORDERS = Matcher("( @rule_list_nouns~ | @order_title_nouns~ ) $")


def names_orders(title: Section | Sentence) -> bool:
    """As "Task" and "Output format" do. Under "Context" may stand a text to work on."""
    return _is_named(_governor(title), _ORDERS)


def names_rules(title: Section | Sentence) -> bool:
    return _is_named(_governor(title), _RULES)


def label_names_orders(sentence: Sentence, colon: int) -> bool:
    """The same of the words before this offset in a sentence, as in "Tone: warm"."""
    return _is_named(governor_of(sentence.text[:colon], sentence, "label"), _ORDERS)


def _is_named(governor: Governor, noun: Matcher) -> bool:
    return governor.effect == "general" and noun.search(governor.reading) is not None


def _governor(title: Section | Sentence) -> Governor:
    if isinstance(title, Section):
        return title_governor(title, names_prompt=False)
    return governor_of(title.text, title, "lead-in")
