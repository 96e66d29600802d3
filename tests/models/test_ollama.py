"""Ollama answers a prompt that it has cut as if it were whole."""

import pytest
from wire_server import Answer, WireServer

from promptvet.models.protocol import Request, Turn
from promptvet.models.runner import Runner
from promptvet.models.selection import open_model

RUNNING = {"models": [{"name": "tiny:latest", "context_length": 4096}]}


def outcome(characters, usage, running=RUNNING):
    request = Request((Turn("user", "x" * characters),))
    server = WireServer(lambda call: Answer("ok", usage=usage), pages={"/api/ps": running})
    with server, Runner(None) as runner:
        return runner.run(open_model("ollama:tiny", base_url=server.url), [request])[0]


@pytest.mark.parametrize(
    ("characters", "usage"),
    [(40_000, (2050, 9)), (20_000, (4000, 9)), (14_000, (2050, 9)), (8_000, (1800, 3000))],
    ids=["halved", "turns dropped", "dense text halved", "pushed out by the reply"],
)
def test_a_call_that_outgrew_the_context_is_an_error(characters, usage):
    result = outcome(characters, usage)
    assert result.reply is None
    assert "4,096 tokens" in result.error


@pytest.mark.parametrize(
    ("characters", "usage"), [(40, (11, 9)), (9_000, (2050, 9)), (16_000, (3500, 9))]
)
def test_a_call_that_fits_is_answered(characters, usage):
    assert outcome(characters, usage).reply.text == "ok"


def test_a_server_that_lists_no_context_is_still_used():
    assert outcome(40, (11, 9), {"models": None}).reply.text == "ok"
