"""The values of `format` that a schema checks, as Ajv defines them."""

import calendar
import ipaddress
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from promptvet.trials.assertions.patterns import is_pattern

_FLAGS = re.ASCII | re.IGNORECASE
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_LABEL = r"[a-z\d](?:[a-z\d-]*[a-z\d])?"
_SHORT_LABEL = r"[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?"
_POINTER = r"(?:/(?:[^~/]|~[01])*+)*+"
_ENCODED = r"%[\da-f]{2}"
_VARIABLE = rf"(?:\w|{_ENCODED})+(?::[1-9]\d{{0,3}}|\*)?"
_WORD = r"[a-z\d\xa1-\uffff]++"
_PRIVATE = r"(?:10|127|169\.254|192\.168|172\.(?:1[6-9]|2\d|3[01]))\."


def _uri(relative: bool) -> str:
    """RFC 3986. Ajv also lets one slash open the authority, and a reference hold `"`."""

    def character(more: str) -> str:
        return rf"(?:[\w.~!$&'()*+,;={more}-]|{_ENCODED})"

    quote = '"' * relative
    host = rf"(?:\[(?:(?P<ipv6>[\da-f:.]+)|v[\da-f]+\.[\w.~!$&'()*+,;=:-]+)\]|{character(quote)}*)"
    authority = rf"//?(?:{character(':')}*@)?{host}(?::\d*)?(?:/{character(quote + ':@/')}*)?"
    path = rf"(?!//){character(quote + ':@/')}+"
    rest = character(quote + ":@/?")
    optional = "?" * relative
    scheme = rf"(?:[a-z][a-z\d+.-]*:){optional}"
    return rf"{scheme}(?:{authority}|{path}){optional}(?:\?{rest}*)?(?:#{rest}*)?"


_SHAPES = {
    "duration": r"(?-i:P(?!\Z)(?:(\d+Y)?(\d+M)?(\d+D)?(?:T(?=\d)(\d+H)?(\d+M)?(\d+S)?)?|\d+W))",
    "email": rf"{_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+{_LABEL}",
    "hostname": rf"(?=.{{1,253}}\.?\Z){_SHORT_LABEL}(?:\.{_SHORT_LABEL})*\.?",
    "ipv4": rf"{_OCTET}(?:\.{_OCTET}){{3}}",
    "ipv6": r"(?P<ipv6>[\da-f:.]+)",
    "uuid": r"(?:urn:uuid:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}",
    "uri": _uri(relative=False),
    "uri-reference": _uri(relative=True),
    "uri-template": rf"""(?:[^\0- "'<>%\\^`{{|}}]|{_ENCODED}"""
    rf"|\{{[+#./;?&=,!@|]?{_VARIABLE}(?:,{_VARIABLE})*\}})*",
    "url": rf"(?:https?|ftp)://(?:\S+@)?(?:(?!{_PRIVATE})(?:[1-9]\d?|1\d\d|2[01]\d|22[0-3])"
    rf"(?:\.(?:1?\d\d?|2[0-4]\d|25[0-5])){{2}}\.(?!(?:0|255)\b){_OCTET}"
    rf"|(?:{_WORD}(?:-{_WORD})*\.)+[a-z\xa1-\uffff]{{2,}})(?::\d{{2,5}})?(?:/\S*)?",
    "json-pointer": _POINTER,
    "json-pointer-uri-fragment": rf"#(?:/(?:[\w.!$&'()*+,;:=@-]|{_ENCODED}|~[01])*+)*+",
    "relative-json-pointer": rf"(?:0|[1-9]\d*)(?:#|{_POINTER})",
    # Ajv is content with any one line.
    "byte": r"(?s:.*[\r\n])?(?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=)?(?s:[\r\n].*)?",
}


def _has_shape(shape: str, text: str) -> bool:
    if not (match := re.fullmatch(shape, text, _FLAGS)):
        return False
    try:
        ipaddress.IPv6Address(match.groupdict().get("ipv6") or "::")
    except ValueError:
        return False
    return True


def _is_date(text: str) -> bool:
    if not (match := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", text, _FLAGS)):
        return False
    year, month, day = map(int, match.groups())
    return 1 <= day <= calendar.monthrange(year + 400, month)[1]


def _is_time(text: str, zoned: bool) -> bool:
    shape = r"(\d\d):(\d\d):(\d\d)(?:\.\d+)?(z|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?"
    if not (match := re.fullmatch(shape, text, _FLAGS)) or (zoned and not match[4]):
        return False
    hour, minute, second = map(int, match.group(1, 2, 3))
    if hour < 24 and minute < 60 and second < 60:
        return True
    # A leap second ends the day in UTC.
    sign = -1 if match[5] == "-" else 1
    minute -= sign * int(match[7] or 0)
    hour -= sign * int(match[6] or 0) + (minute < 0)
    return hour in (23, -1) and minute in (59, -1) and second < 61


def _is_date_time(text: str, zoned: bool) -> bool:
    date, joint, time = text[:10], text[10:11], text[11:]
    return (joint in ("t", "T") or joint.isspace()) and _is_date(date) and _is_time(time, zoned)


_OF_TEXT: dict[str, Callable[[str], bool]] = {
    **{name: partial(_has_shape, shape) for name, shape in _SHAPES.items()},
    "date": _is_date,
    "time": partial(_is_time, zoned=True),
    "iso-time": partial(_is_time, zoned=False),
    "date-time": partial(_is_date_time, zoned=True),
    "iso-date-time": partial(_is_date_time, zoned=False),
    "regex": lambda text: not re.search(r"[^\\]\\Z", text) and is_pattern(text),
}
_OF_NUMBERS: dict[str, Callable[[float], bool]] = {
    "int32": lambda number: number % 1 == 0 and -(2**31) <= number < 2**31,
    "int64": lambda number: number % 1 == 0,
}
FORMATS = frozenset({*_OF_TEXT, *_OF_NUMBERS, "float", "double", "password", "binary"})


def has_format(name: str, value: Any) -> bool:
    """A format says nothing about a value of another type."""
    if isinstance(value, str):
        return name not in _OF_TEXT or _OF_TEXT[name](value)
    return type(value) not in (int, float) or name not in _OF_NUMBERS or _OF_NUMBERS[name](value)
