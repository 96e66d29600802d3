"""The part of a reply that a noun phrase names."""

from msgspec.structs import replace

from promptvet.constraints.model import REPLY, Scope
from promptvet.english import Matcher, Phrase, table, words

_NOUN_PHRASE = Matcher(
    "each one !NOUN | the @part_ordinals ( one !NOUN | of ( which | them ) )"
    " | DET? ( section | field | key ) ( called | named | titled )? LITERAL"
    " | DET? section ( called | named | titled ) WORD"
    " | ( ( each | all | every one ) of )? DET{0,2}"
    " ( ADJ | NUM | NOUN | NAME | LITERAL | SLOT | POSS | ADV !!ADJ"
    " | <!NOUN <!NAME PARTICIPLE !!NOUN | ( , | and ) !!ADJ )*"
    " ( NOUN | NAME | LITERAL | SLOT ) ( NUM !( NOUN | ADJ ) )?"
    " | DET ( brief | final ) | ( a | an ) ADJ !!( about | for ) | each one? | PRON"
)
_NAMED = Matcher(
    "DET? ( sort=( section | field | key | property ) ( called | named | titled"
    " | !!LITERAL ) name=_"
    " | name=( LITERAL | WORD&!DET{1,2} ) sort=( section | field | key | property ) )"
    " | DET? name=LITERAL ( value | string | list )?"
)
_NTH = Matcher("the place=@part_ordinals ( one | of ( which | them ) )")
NAMES_REPLY = Matcher("@plain_reply_nouns~ | @reply_verbs.speaks~")
_DISTRIBUTES = frozenset({"each", "every", "all", "any"})
# `Passage.parts` finds these.
FINDABLE = frozenset(
    {"bullet", "item", "step", "sentence", "paragraph", "line", "section", "stanza", "word"}
    | {"title", "heading", "field", "answer"}
)
# A pronoun, until what it stands for is known.
IT, EACH = Scope("it"), Scope("it", "each")


def noun_phrase_at(phrase: Phrase) -> Phrase | None:
    return _NOUN_PHRASE.match(phrase)


def part_named(noun: Phrase, *, generic: bool = False) -> Scope:
    """With `generic`, a singular stands for all of its sort: "per line", "no line may"."""
    if noun.words in (("it",), ("this",), ("that",)):
        return IT
    if noun.words in (("each",), ("they",), ("them",), ("each", "one"), ("each", "of", "them")):
        return EACH
    if nth := _NTH.fullmatch(noun):
        return Scope("it", int(table("part_ordinals")[nth["place"].first.word]))
    if named := _named(noun):
        return named
    tokens = [token for token in noun if token.tag not in ("DET", "PUNCT", "CONJ", "PREP")]
    tokens = tokens or [noun.last]
    is_each = generic or tokens[-1].is_plural or not _DISTRIBUTES.isdisjoint(noun.words)
    which: int | None = None
    if len(tokens) > 1 and tokens[-1].tag == "NUM":
        which = tokens.pop().value
    plain = [t for t in tokens[:-1] if t.word not in words("whole_modifiers") and t.tag != "NUM"]
    if plain and plain[0].word in words("part_ordinals") and not tokens[-1].is_plural:
        which = int(table("part_ordinals")[plain.pop(0).word])
    head = tokens[-1].word if tokens[-1].word in words("reply_genres") else tokens[-1].lemma
    name = " ".join([*(token.word for token in plain), head]).replace(" 's", "")
    for reply in words("plain_reply_nouns") | {"output"}:
        name = name.removeprefix(f"{reply} ") if name.count(" ") == 1 else name
    name = name.removesuffix(" length")
    if is_reply_noun(name):
        if noun.first.word in ("their", "my", "his", "her"):
            return Scope("user message")
        if which and not (name == "answer" and "final" in noun.words):
            return REPLY if "final" in noun.words and name != "message" else Scope("message", which)
        return Scope("answer") if which else REPLY
    name = table("reply_parts").get(name, name)
    return Scope(name, which or ("each" if is_each else None))


def is_reply_noun(name: str) -> bool:
    return name in words("plain_reply_nouns") or name in words("other_reply_nouns")


def is_known(scope: Scope) -> bool:
    """Whether it is something that a reply is or has, rather than any noun at all."""
    noun = scope.part.rpartition(" ")[2]
    return (
        scope.whole
        or scope.part in FINDABLE
        or noun in words("reply_parts") | words("reply_genres")
    )


def inside(inner: Scope, outer: Scope) -> Scope:
    if outer.whole or outer == IT or inner.same_as(outer):
        return inner
    if inner.whole or inner == IT:
        return outer
    return replace(inner, within=inside(inner.within, outer) if inner.within else outer)


def _named(noun: Phrase) -> Scope | None:
    named = _NAMED.fullmatch(noun)
    if not named or named["name"].first.word in words("part_ordinals") | words("whole_modifiers"):
        return None
    is_section = named["sort"].words == ("section",)
    return Scope("section" if is_section else "field", name=named["name"].unquoted.strip("#: "))
