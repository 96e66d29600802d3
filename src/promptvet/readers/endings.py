"""Why a reply ended, in one spelling whatever the vendor."""

from promptvet.readers.nodes import normal_key

# As `normal_key` spells them.
_ORDINARY = {
    word: reason
    for reason, words in {
        "stop": """stop endturn stopsequence stopword eos eostoken eosfound endoftext end complete
            completed finished normal stopstringfound""",
        "length": """length maxtokens maxoutputtokens maxlength modellength tokenlimit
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
