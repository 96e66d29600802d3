"""The one reading of English: tokens, lemmas, tags and clauses, and a matcher over them."""

from promptvet.english.clauses import Clause, Condition
from promptvet.english.lexicon import table, words
from promptvet.english.matcher import Match, Matcher, meaning
from promptvet.english.negation import is_negated, negator
from promptvet.english.parser import Reading
from promptvet.english.phrases import Phrase
from promptvet.english.tokens import Token

__all__ = [
    "Clause",
    "Condition",
    "Match",
    "Matcher",
    "Phrase",
    "Reading",
    "Token",
    "is_negated",
    "meaning",
    "negator",
    "table",
    "words",
]
