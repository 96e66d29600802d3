"""Blanking what is not prose, so that no later step mistakes a quotation for an instruction.

A masked text is in lower case and as long as the original, so offsets carry over. Quotations
become `"…"` and inline code `` `…` ``, both filled with FILL; placeholders become runs of SLOT,
addresses runs of ADDRESS; emphasis marks, tags and comments become spaces.
"""

import re

# A slot of `%` formatting. The space flag is left out, as it would match "50% discount".
PRINTF = r"(?<![\d%])%(?:\(\w+\))?[-+#0]?\d{0,2}(?:\.\d+)?[sdrif](?![A-Za-z]{2})"
# Slots that are filled by their order.
POSITIONAL = rf"{PRINTF}|(?<![\w{{$\\])\{{\d{{0,2}}(?:![rsa])?(?::[<>^.,\d]+\w?)?\}}(?!\}})"

FILL, SLOT, ADDRESS = "\x01", "\x02", "\x03"
LITERAL = f'["`]{FILL}*["`]'

_NOT_PROSE = re.compile(
    r"""
      (?=[`"“”„«'‘{$%<>(\[h*_])(?:
      (?P<code>(?<!`)(?P<ticks>`{1,3})(?!`)[^`]{1,400}(?P=ticks))
    | (?P<quote>(?<![\w])["“”„«](?!\s)[^"“”»]{1,1500}["”“»]
              | (?<![\w'’])['‘](?![\s']|(?:em|til|s|\d\ds)\b)
                (?:[^'’\n]|['’](?=\w)){1,200}['’](?!\w))
    | (?P<blank>(?<=\n)>|<!--[^>]{0,400}-->|\{\#[^}]{0,400}\#\}|\{%[^%]{0,400}%\}
              | \{\{~?\s*(?:[\#/!^]|else\b|role\b)[^{}]{0,200}\}\}
              | (?<!<)</?(?:b|i|u|em|strong|p|br|li|rules?|instructions?|task|role)/?>
              | (?<!\*)\*\*(?!\*)|(?<!\w)__(?=\w)|(?<=\w)__(?!\w))
    | (?P<slot>\{\{[^{}]{1,200}\}\}\}?|\$?\{[A-Za-z_][^{}\n"]{0,80}\}|\$[A-Za-z_]\w+
             | \[[A-Z][A-Z_ ]{2,60}\](?!\()|"""
    + POSITIONAL
    + r""")
    | (?P<address>https?://[^\s)>"']*[^\s)>"'.,;:!?]|(?<=\])\([^\s()]{1,400}\))
    )""",
    re.VERBOSE,
)
_EMPHASIS = re.compile(r"(?<![\w*])([*_])([^\W\d_][^*_\n]{0,60}(?<!\s))\1(?![\w*])")
_ODD = re.compile("[’İ\t\r\xa0\u202f\ufeff\x01-\x03]")
_PLAIN = {"’": "'", "İ": "i"}


def mask(text: str) -> str:
    plain = _ODD.sub(lambda odd: _PLAIN.get(odd[0], " "), text)
    masked = _NOT_PROSE.sub(_blank, plain)
    if "*" in masked or "_" in masked:
        masked = _EMPHASIS.sub(r" \2 ", masked)
    return masked.lower()


def _blank(match: re.Match[str]) -> str:
    length = len(match[0])
    if match["code"]:
        return f"`{FILL * (length - 2)}`"
    if match["quote"]:
        return f'"{FILL * (length - 2)}"'
    return (SLOT if match["slot"] else ADDRESS if match["address"] else " ") * length
