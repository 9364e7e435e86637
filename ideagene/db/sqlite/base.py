"""SQLite with all writes of a process behind one lock.

Threads then queue for their turn instead of polling SQLite's busy handler, and the write-ahead log never sees
two writers of one process at once, which builds before 3.51.3 can get wrong (sqlite.org/wal.html).
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base, features, operations

from ideagene.db.sqlite.copies import TableCopies
from ideagene.environment import make_folder

_writer = threading.Lock()
_WAIT_SECONDS = 60
_READS = ("SELECT", "PRAGMA", "EXPLAIN", "BEGIN DEFERRED", "SAVEPOINT", "RELEASE", "ROLLBACK TO")


class _Cursor(base.SQLiteCursorWrapper):
    """SQLite commits a lone INSERT … RETURNING only once its rows are read, so they are read within the turn."""

    _returned: Iterator[Any] | None = None

    def execute(self, query: str, params: Any = None) -> Any:
        super().execute(query, params)
        self._returned = iter(super().fetchall()) if query.startswith("INSERT") else None
        return self

    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """Django's regular expression takes longer than a short query, and is needed only for an escaped `%`."""
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)

    def fetchone(self) -> Any:
        return super().fetchone() if self._returned is None else next(self._returned, None)

    def fetchall(self) -> list[Any]:
        return super().fetchall() if self._returned is None else list(self._returned)


class DatabaseFeatures(features.DatabaseFeatures):
    # Without this, Django prefetches a foreign key with one OR for each row, and SQLite refuses more than 1,000.
    supports_tuple_lookups = True


class DatabaseOperations(operations.DatabaseOperations):
    def convert_datetimefield_value(self, value: Any, expression: Any, connection: Any) -> Any:
        """Django's own checks take longer than reading the row. A column's value is naive, and in the stored zone."""
        if type(value) is datetime and value.tzinfo is None:
            return datetime.combine(value, value.time(), connection.timezone)
        return super().convert_datetimefield_value(value, expression, connection)


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures
    ops_class = DatabaseOperations
    transaction_mode: str | None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._is_writer = False
        self._copies: TableCopies | None = None
        self.execute_wrappers.append(self._take_turns)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        make_folder(Path(conn_params["database"]).parent)
        return super().get_new_connection(conn_params)

    def create_cursor(self, name: Any = None) -> Any:
        return self.connection.cursor(factory=_Cursor)

    def prepared_cursor(self) -> Any:
        """Any cursor will do, since Python's `sqlite3` keeps the statements that it has compiled."""
        return self.cursor()

    @contextmanager
    def use_copy(self) -> Iterator[None]:
        """Work on copies that nobody else sees or waits for, in one transaction. The database is opened read-only."""
        self.ensure_connection()
        original, mode, parameters = self.connection, self.transaction_mode, self.get_connection_params()
        parameters["database"] = f"{Path(parameters['database']).absolute().as_uri()}?mode=ro"
        with closing(super().get_new_connection(parameters)) as reader:
            self.connection, self._copies, self.transaction_mode = reader, TableCopies(reader), "DEFERRED"
            try:
                yield
            finally:
                self.connection, self._copies, self.transaction_mode = original, None, mode

    def _take_turns(self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
        if self._copies:
            with self._copies.around(sql):
                return execute(sql, params, many, context)
        if self._is_writer or sql.lstrip("( \n").startswith(_READS):
            return execute(sql, params, many, context)
        if not _writer.acquire(timeout=_WAIT_SECONDS):
            raise OperationalError("database is locked")
        self._is_writer = True
        try:
            return execute(sql, params, many, context)
        finally:
            self._end_turn()

    def _end_turn(self, *, closed: bool = False) -> None:
        """A turn lasts for one statement, or until the transaction that the statement began has ended."""
        if self._is_writer and (closed or not self.connection.in_transaction):
            self._is_writer = False
            _writer.release()

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn(closed=True)
