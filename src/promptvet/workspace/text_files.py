"""Bytes to text and back: encodings, line ends, gzip and standard input."""

import gzip
import io
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import IO

import webencodings

from promptvet.errors import InputError
from promptvet.readers import streams
from promptvet.readers.files import placed
from promptvet.workspace.boundary import StrPath as StrPath
from promptvet.workspace.boundary import confine_links

_CHUNK_BYTES = 1 << 18
_GZIP = b"\x1f\x8b"
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_FAILURES = (OSError, EOFError, zlib.error, ValueError)


def text_chunks(path: str) -> Iterator[str]:
    """The text of a file, or of standard input for `-`, less its byte-order mark, with LF ends."""
    confine_links(path)
    try:
        with ExitStack() as stack:
            stream = _open(path, stack)
            blocks = iter(partial(stream.read, _CHUNK_BYTES), b"")
            newlines = io.IncrementalNewlineDecoder(None, translate=True)
            decoded = webencodings.iter_decode(blocks, "utf-8", "surrogateescape")[0]
            for number, chunk in enumerate(decoded):
                if not number and ("\0" in chunk[:8000] or chunk.startswith("%PDF-")):
                    cause = "not text: it is binary, holds a null byte, or is UTF-16 with no mark"
                    raise InputError(cause, path)
                yield newlines.decode(chunk)
            yield newlines.decode("", final=True)
    except _FAILURES as error:
        raise InputError(f"cannot be read: {_reason(error)}", path) from None


def _open(path: str, stack: ExitStack) -> IO[bytes] | gzip.GzipFile:
    stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    if isinstance(stream, io.BufferedReader) and stream.peek(2).startswith(_GZIP):
        return stack.enter_context(gzip.GzipFile(fileobj=stream))
    return stream


def _reason(error: Exception) -> str:
    reason = getattr(error, "strerror", None) or str(error)
    return reason[:1].lower() + reason[1:]


def read_file(path: StrPath) -> str:
    """A file's whole text, as the readers see it and as `write_text_atomically` takes it."""
    try:
        return streams.whole(text_chunks(os.fspath(path)))
    except InputError as error:
        raise placed(error, os.fspath(path)) from None


def write_text_atomically(path: StrPath, text: str) -> None:
    """Replace or create a file. It keeps its encoding, line ends and permissions, and any link."""
    confine_links(path)
    target = Path(os.path.realpath(path))
    try:
        exists = target.exists()
        if exists and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise InputError("cannot be written: the file is read-only", os.fspath(path))
        _replace(target, _encoded_like(target.read_bytes() if exists else b"", text), exists)
    except _FAILURES as error:
        raise InputError(f"cannot be written: {_reason(error)}", os.fspath(path)) from None


def _encoded_like(original: bytes, text: str) -> bytes:
    if original.startswith(_GZIP):
        return gzip.compress(_encoded_like(gzip.decompress(original), text))
    old, encoding = webencodings.decode(original, "utf-8", "strict")
    mark = "\ufeff" if original.startswith(webencodings.encode("\ufeff", encoding)) else ""
    return bytes(webencodings.encode(mark + _with_line_ends(old, text), encoding))


def _with_line_ends(old: str, new: str) -> str:
    """In a file that mixes line ends, as a spreadsheet's CSV does, each line keeps its own."""
    pieces = _LINE_END.split(old)
    old_lines, old_ends = pieces[::2], pieces[1::2]
    lines = _LINE_END.split(new)[::2]
    kinds = Counter(old_ends)
    ends = [kinds.most_common(1)[0][0] if kinds else "\n"] * (len(lines) - 1)
    if len(kinds) > 1 and len(old_ends) == len(ends):
        ends = old_ends
    elif len(kinds) > 1:
        for a, b, size in SequenceMatcher(None, old_lines[:-1], lines[:-1]).get_matching_blocks():
            ends[b : b + size] = old_ends[a : a + size]
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def _replace(target: Path, content: bytes, exists: bool) -> None:
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".promptvet-") as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if exists:
            status = target.stat()
            # Only a privileged user may give a file away, and Windows has no owners of this kind.
            with suppress(OSError, AttributeError):
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copymode(target, draft)
        draft.replace(target)
