"""How the language server ends."""

import json
import subprocess

import pytest
from command_line import CONFLICT, PROGRAM


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def message(method, number=None, **params):
    fields = {"jsonrpc": "2.0", "method": method} | ({"params": params} if params else {})
    return framed(json.dumps(fields | ({"id": number} if number else {})).encode())


START = message("initialize", 1, capabilities={}, processId=None, rootUri=None)
SHUTDOWN, EXIT = message("shutdown", 9), message("exit")
OPEN = message(
    "textDocument/didOpen",
    textDocument={"uri": "untitled:a.md", "languageId": "markdown", "version": 1, "text": CONFLICT},
)
BAD = [
    framed(b"{not json"),
    framed(b"\xff\xfe\xfd"),
    framed(b"[1, 2]"),
    framed(b"[" * 5000),
    b"Content-Length: many\r\n\r\n",
    message("textDocument/hover", 2, position="here"),
    message("textDocument/didChange", textDocument={"uri": "a", "version": 2}, contentChanges=[]),
    message("no/such/method", 3),
]


def serve(data):
    done = subprocess.run([*PROGRAM, "lsp"], input=data, capture_output=True, timeout=60)
    assert b"Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("data", "code"),
    [(START + SHUTDOWN + EXIT, 0), (START + EXIT, 1), (EXIT, 1), (START + OPEN[:-9], 0)],
    ids=["after shutdown", "without shutdown", "at once", "input ends within a message"],
)
def test_the_exit_code(data, code):
    assert serve(data).returncode == code


def test_bad_messages_do_not_end_the_server():
    done = serve(OPEN + START + b"".join(BAD) + OPEN + SHUTDOWN + EXIT)
    assert done.returncode == 0
    assert b"length-conflict" in done.stdout


def test_an_editor_that_stops_reading_causes_no_traceback():
    pipe = subprocess.PIPE
    with subprocess.Popen([*PROGRAM, "lsp"], stdin=pipe, stdout=pipe, stderr=pipe) as server:
        server.stdout.close()
        server.stdin.write(START + OPEN)
        server.stdin.close()
        errors = server.stderr.read()
    assert b"Traceback" not in errors
    assert b"Exception ignored" not in errors


def test_a_file_that_the_editor_has_not_sent_is_not_read(tmp_path):
    (tmp_path / "a.md").write_text(CONFLICT)
    hover = message(
        "textDocument/hover",
        2,
        textDocument={"uri": (tmp_path / "a.md").as_uri()},
        position={"line": 0, "character": 12},
    )
    assert b"49" not in serve(START + hover + SHUTDOWN + EXIT).stdout.rpartition(b'"id": 2')[2]
