"""A quantity with what it counts: "8 bullets", "a 200-word post", "word limit: 50"."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from promptvet.constraints.grammar.quantities import Quantity, extent, find_amounts, quantify
from promptvet.constraints.model import Doubt
from promptvet.english import Clause, Match, Matcher, Phrase, meaning, words

_UNIT = Matcher(
    '@trailers? ( of the ( most | best | top ) | of your favorite? )? -? ( "[" | "*" )?'
    " ( capitals=<capital_words>"
    ' | ( , !!@size_adjectives )? ( @size_adjectives ( , | "]" )? and? ){0,3}'
    ' sort=( ( ADJ | NOUN&!PLURAL | PARTICIPLE | NAME ) ( , | "*" )? ){0,3}?'
    "   ( !@mark_names | !!hashtag~ )"
    "   ( length=@length_units !( break~ | space~ ) ( or ( two | phrases ) )?"
    " | counted=@counted_units !PLURAL&!@trailers"
    "   | other=NOUN !( NOUN&!@trailers | POSS ) ) )"
)
# "At least 3 and at most 5 sentences".
_SHARES_UNIT = Matcher(",? ( and | but | to )? ( no | not | a | an )? @comparators of? NUM")
_NAMED_BEFORE = Matcher(
    "( ( number | count | frequency ) of ( NOUN&!PLURAL&!bullet | such )?"
    " ( capitals=<capital_words> | length=@length_units"
    " | counted=@counted_units"
    " | other=PLURAL ) WORD{0,4}?"
    " | ( length=@length_units | counted=@counted_units )"
    "   ( ( count | limit | length | cap | budget | maximum | minimum | range ) WORD{0,4}?"
    " | !!( : | = ) )"
    " | ( cap | limit | restrict ) ( the | your )? ( counted=@counted_units | other=PLURAL )"
    ' | afterthought=( counted=@counted_units ( , | "(" ) ) )'
    ' ( : | = | MODAL | NOT | be | is | of | to | at | stay | remain | "(" | in the range )*'
    " ( @comparators of? )?"
)
_STANDS_ALONE = Matcher(
    '$ | . | , !@size_adjectives | ; | ")" | @trailers | and | but | per | in total | of them'
)
# The number picks out or describes what is there already.
_POINTS = Matcher(
    "the | these | those | this | my | our | following | first | last | next | previous | past"
    " | every"
    " | <!, each | all | any | other | attached | given | provided | same | which | level | step"
    " | version | after | versus | vs | paragraph | section | line | ( from | based on ) ( a"
    " | an )?"
)
_SETS_SIZE = ("keep", "make", "write", "use", "give", "provide", "produce", "generate", "create")
_RELATES = ("over", "under", "longer", "shorter", "above", "below", "exceeding", "beyond", ">", "<")
_HIGHLIGHTS = Matcher("highlight~ | italicize~ | italic | bold~ | emphasize~ | starred")
_CAPITALIZES = Matcher("( capitalize | all? @case_names.upper ( for | on | in ) ) @comparators?")
_SEPARATES = Matcher("separate~ | between | divide~")
_EMPHASIS = Matcher("<in_emphasis>")
_BRACKETS = Matcher(",? ( @trailers ,? )? <in_brackets>")
_OF_THE_TEXT = Matcher("( of DET NOUN )? in? ( bold | italic | italics ) !NOUN")
_OF_THEM = Matcher("of them")
_EXAMPLE = Matcher("<example_opener>")
_SPAN = Matcher("range | limit | mark | cap")


class Measure(Struct, frozen=True):
    """`unit` is a key of `length_units` or `counted_units`, or else the plural of any noun."""

    unit: str
    quantity: Quantity
    claims: tuple[Phrase, ...]
    # Set where only some sort of the unit is counted: "2 rhyming lines".
    doubt: Doubt | None = None


@lru_cache(maxsize=1)
def find_measures(clause: Clause) -> list[Measure]:
    measures: list[Measure] = []
    for amount in find_amounts(clause.phrase):
        measures += _measure(clause, amount, measures[-1] if measures else None)
    return measures


def _measure(clause: Clause, amount: Match, previous: Measure | None) -> Iterator[Measure]:
    text = extent(clause)
    shared = _SHARES_UNIT.match(text, amount.end)
    after = _UNIT.match(text, shared.end if shared else amount.end)
    is_alone = _STANDS_ALONE.match(text, amount.end) and not (
        after and (not after["other"] or after.last.is_plural)
    )
    named = _NAMED_BEFORE.before(text, amount.start) if is_alone else None
    if after and not is_alone:
        unit, end = _unit(clause, amount, after), amount.end if shared else after.end
    else:
        inherited = previous.unit if previous and is_alone and amount.last.tag == "NUM" else None
        after, unit, end = None, _name(named) if named else inherited, amount.end
    quantity = quantify(clause, amount, end) if unit else None
    is_named = after or (named and not named["afterthought"])
    if not unit or not quantity or (quantity.bare and not is_named):
        return
    span = _SPAN.match(text, end) if amount["low"] else None
    is_plain = quantity.phrase.start == amount.start and amount.first.word != "between" and not span
    if is_plain and _POINTS.before(text, amount.start, 3):
        return
    if not (named and named.first.word == "number") and _picks_out(clause, quantity):
        return
    claims = (*quantity.claims, span) if span else quantity.claims
    if named:
        noun = named["capitals"] or named["length"] or named["counted"] or named["other"]
        opening = named.start if named.words[1:2] == ("of",) else noun.start
        is_compound = noun.last.word == noun.last.lemma
        claims += (text.cut(opening, noun.end + is_compound), *_OF_THEM.finditer(text))
    if unit == "highlights":
        example = _EXAMPLE.search(clause.phrase)
        said = clause.phrase.cut(end=example.start if example else None)
        claims += (*_HIGHLIGHTS.finditer(said), *_EMPHASIS.finditer(said))
    if unit == "capital_words":
        claims += tuple(_CAPITALIZES.finditer(clause.phrase))
    if unit == "placeholders":
        claims += tuple(_BRACKETS.finditer(clause.phrase))
    is_marked = unit in ("highlights", "placeholders")
    sort = after["sort"] if after and not after["other"] and not is_marked else None
    if after and after["length"].words == ("letters",) and len(after) > 1:
        sort = after.cut(end=after.end - 1)
    yield Measure(
        unit,
        quantity,
        claims,
        Doubt("words", f'it counts only "{sort.text}" ones') if sort else None,
    )


def _picks_out(clause: Clause, quantity: Quantity) -> bool:
    """Whether it says which things are meant: "use headings in replies over 300 words"."""
    before = clause.phrase.cut(end=quantity.phrase.start)
    if quantity.bare or not before or not before.last.is_plural or not clause.verb:
        return False
    is_object = clause.object.end == before.end and (clause.verb_at is None or not clause.passive)
    return (
        not (is_object and (clause.negated or clause.verb in _SETS_SIZE))
        and quantity.phrase.words[0] in _RELATES
    )


def _name(found: Match) -> str:
    if found["capitals"]:
        return "capital_words"
    if found["length"]:
        return meaning("length_units", found["length"])
    if found["counted"]:
        return meaning("counted_units", found["counted"])
    noun = found["other"].first
    if noun.is_plural:
        return noun.word
    is_soft = noun.word.endswith("y") and noun.word[-2:-1] not in "aeiou"
    return f"{noun.word[:-1]}ies" if is_soft else f"{noun.word}s"


def _unit(clause: Clause, amount: Match, after: Match) -> str | None:
    unit = _name(after)
    if after["capitals"] or (unit == "words" and _CAPITALIZES.before(clause.phrase, amount.start)):
        return "capital_words"
    # "Use 2 new lines to separate paragraphs".
    if unit == "lines" and _SEPARATES.search(clause.phrase) and "new" in after.words:
        return None
    leading = clause.phrase.cut(amount.start - 5, after.end)
    within = _OF_THE_TEXT.match(clause.phrase, after.end)
    is_emphasis = _HIGHLIGHTS.search(leading) or _EMPHASIS.match(clause.phrase, after.end) or within
    if is_emphasis and unit not in ("sentences", "bullets", "paragraphs", "lines", "headings"):
        return "highlights"
    if after.last.lemma in words("blank_nouns") and _BRACKETS.match(clause.phrase, after.end):
        return "placeholders"
    if not after["other"] or "json" in after.words:
        return None if "json" in after.words else unit
    noun = after["other"].first
    is_one = amount.last.value == 1
    is_thing = noun.lemma not in words("uncounted_nouns") and noun.word not in words("format_names")
    agrees = noun.is_plural != is_one and amount.last.tag != "SLOT"
    return unit if is_thing and agrees else None
