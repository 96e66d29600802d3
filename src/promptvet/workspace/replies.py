"""Verifying the recorded replies of logs: in order, in bounded memory, on every core."""

from collections.abc import Iterable, Iterator
from functools import partial

from promptvet.analysis.verification import Verification, verify_exchange
from promptvet.document.prompt import Source
from promptvet.errors import InputError
from promptvet.readers.exchanges import COLUMNS, Exchange, encodable, read_exchange, row_id
from promptvet.workspace.deduplication import OVERHEAD, guarded
from promptvet.workspace.loading import read_rows
from promptvet.workspace.parallel import Job, Workers, map_in_order

Record = tuple[Exchange, Source]


def read_log(
    path: str, field: str | None = None, reply_field: str | None = None
) -> Iterator[Record | InputError]:
    """Each row's exchange and place, and an error for each bad row."""
    index = -1
    columns = [*filter(None, (field, reply_field)), *COLUMNS]
    for index, row in enumerate(read_rows(path, columns=columns)):
        if isinstance(row, InputError):
            yield row
            continue
        line, fields = row
        try:
            exchange = read_exchange(fields, field, reply_field)
        except InputError as error:
            yield InputError(error.cause, path, line)
        else:
            yield exchange, Source(encodable(path), index, line, row_id(fields))
    if index < 0:
        yield InputError("the log has no rows", path)


def verify_records(
    records: Iterable[Record | InputError], workers: Workers
) -> Iterator[Verification | InputError]:
    for ticket, answer in map_in_order(guarded, map(_job, records), workers):
        result = answer[0] if answer else ticket
        if isinstance(result, InputError) and isinstance(ticket, Source):
            result = InputError(result.cause, ticket.path, ticket.line)
        if not isinstance(result, Source):
            yield result


def _job(record: Record | InputError) -> Job[Source | InputError, partial[Verification]]:
    if isinstance(record, InputError):
        return Job(record)
    exchange, source = record
    size = OVERHEAD + len(exchange.reply or "") + sum(len(turn.text) for turn in exchange.turns)
    return Job(source, partial(verify_exchange, exchange, source), size)
