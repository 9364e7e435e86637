"""Trying writes out on a read-only connection. A table is copied when it is first written to.

The copy is a temporary table of the same name, which SQLite prefers to the original. It has the original's
constraints and indexes, but no triggers, and its foreign keys are not checked.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

_WRITE = re.compile(r'\s*(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?(\w+)')


class TableCopies:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection, self.tables = connection, set[str]()
        # A temporary table can refer only to other temporary ones.
        connection.execute("PRAGMA foreign_keys = OFF")

    @contextmanager
    def around(self, sql: str) -> Iterator[None]:
        """Run the statement inside this."""
        if (write := _WRITE.match(sql)) and write[1] not in self.tables:
            self._copy(write[1])
        yield
        # Rolling back to a savepoint drops the copies made since. Made again at once, they outlast the next one.
        if sql.startswith("ROLLBACK TO"):
            for table in self.tables - {
                name for (name,) in self.connection.execute("SELECT name FROM temp.sqlite_master")
            }:
                self._copy(table)

    def _copy(self, table: str) -> None:
        parts = self.connection.execute(
            "SELECT sql FROM main.sqlite_master WHERE tbl_name = ? AND type IN ('table', 'index') AND sql IS NOT NULL "
            "ORDER BY type DESC",
            [table],
        )
        for (statement,) in parts.fetchall():
            self.connection.execute(statement.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
        self.connection.execute(f'INSERT INTO temp."{table}" SELECT * FROM main."{table}"')
        self.tables.add(table)
