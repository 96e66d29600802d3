"""Bytes to text and back: encodings, line ends, gzip and standard input."""

import codecs
import io
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, cast

from promptvet.errors import InputError
from promptvet.readers import streams
from promptvet.readers.files import placed
from promptvet.workspace.boundary import StrPath as StrPath
from promptvet.workspace.boundary import confine_links

_CHUNK_BYTES = 1 << 18
_GZIP = b"\x1f\x8b"
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_FAILURES = (OSError, EOFError, zlib.error, ValueError)


def text_chunks(path: str) -> Iterator[str]:
    """The text of a file, or of standard input for `-`, less its byte-order mark, with LF ends."""
    confine_links(path)
    try:
        with ExitStack() as stack:
            newlines = io.IncrementalNewlineDecoder(None, translate=True)
            for number, chunk in enumerate(filter(None, _decoded(_open(path, stack)))):
                if not number and ("\0" in chunk[:8000] or chunk.startswith("%PDF-")):
                    cause = "not text: it is binary, holds a null byte, or is UTF-16 with no mark"
                    raise InputError(cause, path)
                yield newlines.decode(chunk)
            yield newlines.decode("", final=True)
    except _FAILURES as error:
        raise InputError(f"cannot be read: {_reason(error)}", path) from None


def _decoded(stream: IO[bytes]) -> Iterator[str]:
    block = stream.read(_CHUNK_BYTES)
    mark, encoding = _marked_encoding(block)
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    yield decoder.decode(block[len(mark) :])
    while block and (block := stream.read(_CHUNK_BYTES)):
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)


def _marked_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark that `data` starts with, if any, and the encoding."""
    return next((pair for pair in _MARKS.items() if data.startswith(pair[0])), (b"", "utf-8"))


def _open(path: str, stack: ExitStack) -> IO[bytes]:
    stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    if isinstance(stream, io.BufferedReader) and stream.peek(2).startswith(_GZIP):
        import gzip

        return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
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
        import gzip

        return gzip.compress(_encoded_like(gzip.decompress(original), text))
    mark, encoding = _marked_encoding(original)
    return mark + _with_line_ends(original[len(mark) :].decode(encoding), text).encode(encoding)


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
        from difflib import SequenceMatcher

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
