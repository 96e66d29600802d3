"""Why a reply ended, in one spelling whatever the vendor."""

import unicodedata
from collections.abc import Iterator, Mapping

from promptvet.readers.nodes import normal_key, present_fields

# Where the vendors' response objects keep the message.
ENVELOPES = ("body", "choices", "candidates", "message", "output")
# Where a response object, or a log around it, says how the reply ended.
_NOTES = (
    *("responsemetadata", "metadata", "meta", "generationinfo", "additionalkwargs"),
    *("details", "raw", "rawresponse", "choices", "candidates"),
)
HOLDERS = tuple(dict.fromkeys((*ENVELOPES, "content", *_NOTES)))
_ENDING_FIELDS = (
    *("finishreason", "finishreasons", "nativefinishreason", "finishdetails", "stopreason"),
    *("stoptype", "donereason", "incompletedetails"),
)
_REFUSAL_FLAGS = ("refusal", "refused", "isrefusal")
# Every field of a log's row that may tell how its reply ended.
TELLING = (*_ENDING_FIELDS, *_REFUSAL_FLAGS, "truncated", "done", *_NOTES)
_UNSET = ("false", "no", "0", "0.0", "none", "null", "nan")
# The Responses API's.
_UNFINISHED = ("incomplete", "failed", "cancelled", "in_progress")

# As `normal_key` spells them.
_ORDINARY = {
    word: reason
    for reason, words in {
        "stop": """stop endturn stopsequence stopword eos eostoken eosfound endoftext end complete
            completed finished normal stopstringfound word""",
        "length": """length maxtokens maxoutputtokens maxlength modellength tokenlimit limit
            modelcontextwindowexceeded maxpredictedtokensreached contextlengthreached""",
        "tool_calls": "toolcalls toolcall tooluse functioncall",
    }.items()
    for word in words.split()
}
_REFUSING = frozenset(
    """refusal contentfilter contentfiltered guardrailintervened sensitive errortoxic safety
    recitation blocklist prohibitedcontent spii imagesafety imageprohibitedcontent
    modelarmor""".split()
)


def finish_reason(word: object) -> str | None:
    """An ordinary end as "stop", "length" or "tool_calls"; any other as the vendor words it."""
    return None if word in (None, "") else _ORDINARY.get(normal_key(word), str(word))


def is_refusal(word: object) -> bool:
    """Whether the model, or a filter around it, declined to answer."""
    return normal_key(word) in _REFUSING


def is_blank(text: str) -> bool:
    """Whether a reader would see nothing: space, and marks without width."""
    return all(each.isspace() or unicodedata.category(each) == "Cf" for each in text)


def logged_fault(logged: object) -> str | None:
    """Why a logged reply is not the model's whole answer, if the fields around it say so."""
    for ending in _endings(logged):
        if is_refusal(ending):
            return "the reply is a refusal"
        if ending == "length":
            return "the reply was cut off at the token limit"
        if ending not in (None, "stop", "tool_calls"):
            return f"the reply ended with {ending[:40]!r}"
    return None


def _endings(logged: object) -> Iterator[str | None]:
    for item in logged if isinstance(logged, list) else ():
        yield from _endings(item)
    if not (fields := present_fields(logged)):
        return
    blocked = present_fields(fields.get("promptfeedback")).get("blockreason")
    if blocked or any(_is_set(fields.get(name)) for name in _REFUSAL_FLAGS):
        yield "refusal"
    # vLLM has a `stop_reason` too, beside the other: the token that ended the reply.
    said = next(filter(None, map(fields.get, _ENDING_FIELDS)), None)
    if isinstance(said, Mapping):
        said = said.get("reason") or said.get("type")
    yield finish_reason(said[0] if isinstance(said, list) else said)
    if _is_set(fields.get("truncated")):
        yield "length"
    if fields.get("done") is False:
        yield "incomplete"
    if isinstance(fields.get("output"), list) and fields.get("status") in _UNFINISHED:
        yield fields["status"]
    for name in HOLDERS:
        inner = fields.get(name)
        several = name in ("choices", "candidates") and isinstance(inner, list)
        yield from _endings(inner[:1] if several and inner else inner)


def _is_set(flag: object) -> bool:
    """A table holds a flag as text."""
    return bool(flag) and str(flag).lower() not in _UNSET
