"""What ties a sentence to its neighbours, or to its place."""

from promptvet.document.parts import Sentence
from promptvet.english import Matcher, Phrase

_FORKS = Matcher(
    "@ties.case~ | except | exception~ | exempt~ | <!( lower | upper | title | sentence ) case~"
)
_OPENS_STEP = Matcher("PUNCT* @ties.step")
_OCCASION = Matcher(
    '@ties.occasion | once !$ | that $ | or NUM | ( longer | shorter ) !than | : | "?"'
)
_PERMITS = Matcher("@ties.permission | except | exception~ | exempt~")
_EXCEPTS = Matcher("@ties.exception~")
_CARRIES_ON = Matcher(
    '^ ( "(" | PUNCT* ( @ties.sequel | this !( is _* : $ ) ) ) | ( instead | too | either ) $'
)
_POINTS_BACK = Matcher(
    "@ties.mention | those !( WH | PREP ) | such !as | <!( , | as ) this !( will | help~ | is )"
)
# In "keep it short" it is the reply, and in "it is vital to" it is nothing.
_PRONOUN = Matcher(
    "<!( keep | make | write ) ( it | its ) !( is also? _ ( to | that ) ) | plural=( they | them )"
)
_PLACED = Matcher(
    "@ties.place | following !( the | a | an | _* : ) | follows $"
    " | ( to ( confirm | begin | start ) | if you ( understand | agree | are ready ) ) $"
    " | ^ ( PUNCT | also | and | please )* ( first | firstly | second | secondly | third | thirdly"
    " | then | next | now | step | after | once | my | let us )"
)
_POINTS_ON = Matcher(
    "below | follows | following | here ( is | are ) | ( this | these ) WORD{0,2} PUNCT* $"
)
_PERSONAL_PRONOUNS = frozenset({"it", "its", "they", "them"})
_TOPIC_TAGS = frozenset({"NOUN", "NAME", "ADJ", "GERUND", "PARTICIPLE", "QUOTE", "CODE", "SLOT"})


def forks(sentence: Sentence) -> bool:
    """Whether it may open a case, an exception or a step that takes in other sentences."""
    if sentence.branches or _FORKS.search(sentence) or _OPENS_STEP.match(sentence):
        return True
    conditions = (each for clause in sentence.clauses for each in clause.restrictions)
    return any(each.fronted or each.kind != "if" for each in conditions)


def is_untied(sentence: Sentence) -> bool:
    """Whether it names no case, no occasion and no other sentence. Pronouns are not looked at."""
    if sentence.block.kind == "heading" or _OCCASION.search(sentence) or forks(sentence):
        return False
    clauses = sentence.clauses
    return bool(clauses) and not any(clause.conditions or clause.label for clause in clauses)


def permits(sentence: Sentence) -> bool:
    return _PERMITS.search(sentence) is not None


def makes_exception(sentence: Sentence) -> bool:
    return _EXCEPTS.search(sentence) is not None


def has_pronoun(sentence: Sentence) -> bool:
    return not _PERSONAL_PRONOUNS.isdisjoint(sentence.terms)


def carries_on(phrase: Phrase) -> bool:
    """Whether it goes on with the thought before it, as after "but" or "for example"."""
    return _CARRIES_ON.search(phrase) is not None


def refers_back(phrase: Phrase) -> bool:
    """Whether it carries on, or has a pronoun that no noun of its own can stand behind."""
    for pronoun in _PRONOUN.finditer(phrase):
        nouns = (token for token in phrase.cut(end=pronoun.start) if token.tag == "NOUN")
        if all(noun.is_plural != bool(pronoun["plural"]) for noun in nouns):
            return True
    return carries_on(phrase) or _POINTS_BACK.search(phrase) is not None


def is_placed(sentence: Sentence) -> bool:
    """Whether it speaks of what stands before or after it."""
    return _PLACED.search(sentence) is not None


def ends_in(sentence: Sentence, *marks: str) -> bool:
    return sentence.text.rstrip("*_ ").endswith(marks)


def is_finished(text: str) -> bool:
    return text.rstrip("\"'”’)*_`").endswith((".", "!", "?"))


def points_on(sentence: Sentence) -> bool:
    """Whether it announces something that is still to come."""
    if ends_in(sentence, ":"):
        return True
    if not _POINTS_ON.search(sentence):
        return False
    return sentence.whole.trimmed().last.tag not in ("QUOTE", "CODE")


def topic_words(phrase: Phrase) -> set[str]:
    """The lemmas that say what it is about."""
    return {token.lemma for token in phrase if token.tag in _TOPIC_TAGS}
