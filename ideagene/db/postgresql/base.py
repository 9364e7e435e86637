"""PostgreSQL, with or without a pooler.

A pooler may hand the session to another client after each transaction. So no cursor outlasts one, and statements are
prepared only on a direct connection.
"""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg import RawCursor
from psycopg.abc import Buffer
from psycopg.adapt import Loader

# A connection's plans are made anew after this many prepared statements, and whenever that number has doubled.
FIRST_REPLANNING = 1_000


class _PreparingCursor(RawCursor):
    """Has the server keep each statement's plan. Planning a short query takes far longer than running it."""

    def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        # While this is set, psycopg also keeps the text of the ORM's queries, which can be very long.
        self.connection.prepare_threshold = 0
        try:
            return super().execute(_with_numbered_parameters(query), params, **options)
        finally:
            self.connection.prepare_threshold = None


@cache
def _with_numbered_parameters(sql: str) -> bytes:
    count = sql.replace("%%", "").count("%s")
    return (sql % tuple(f"${number + 1}" for number in range(count))).encode()


class _TimeLoader(Loader):
    """Reads a time in UTC. Django's own loader parses it in Python, which costs more than all the rest of a row."""

    # Django keeps the loader if this is the connection's time zone.
    timezone = UTC

    def load(self, data: Buffer) -> datetime:
        return datetime.fromisoformat(str(data, "ascii"))


class DatabaseOperations(operations.DatabaseOperations):
    def last_executed_query(self, cursor: Any, sql: Any, params: Any) -> Any:
        """For Django's log of queries. psycopg does not note the text of a statement that was prepared before."""
        return super().last_executed_query(cursor, sql, params) or sql


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations

    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.adapters.register_loader("timestamptz", _TimeLoader)
        # A pooler greets its clients with a process id of its own making.
        (process_id,) = self.connection.execute("SELECT pg_backend_pid()").fetchone()
        self._is_direct = process_id == self.connection.info.backend_pid
        self._statements, self._next_replanning = 0, FIRST_REPLANNING

    def chunked_cursor(self) -> Any:
        """`.iterator()` streams inside a transaction, such as a `snapshot()`. Outside one, all rows arrive at once."""
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()

    def prepared_cursor(self) -> Any:
        """A cursor for the statements of `ideagene.db.prepared`."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        if not self._is_direct:
            return self.cursor()
        with self.wrap_database_errors:
            self._replan_if_due()
            return self._prepare_cursor(_PreparingCursor(self.connection))  # type: ignore[attr-defined]

    def _replan_if_due(self) -> None:
        """A plan that was made for a small table reads every row, and would be kept until the next ANALYZE."""
        self._statements += 1
        if self._statements == self._next_replanning:
            self._next_replanning *= 2
            self.connection.execute("DISCARD PLANS")
