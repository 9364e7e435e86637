"""Tools for long work beside other users: locks between processes, read snapshots, and batches."""

import logging
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from itertools import islice
from typing import Any, TypeVar

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from filelock import BaseFileLock, FileLock, Timeout

from ideagene.environment import make_folder

T = TypeVar("T")

POLL_SECONDS = 0.05

logger = logging.getLogger(__name__)


class _Held(threading.local):
    """The names of the locks that this thread holds on connections of their own."""

    def __init__(self) -> None:
        self.names: set[str] = set()


_held = _Held()


@contextmanager
def named_lock(name: str) -> Iterator[None]:
    """Hold a named lock across many transactions. Its holder can take it again. It is freed when its process dies."""
    if connection.vendor == "sqlite":
        with _file_lock(name):
            yield
    elif name in _held.names:
        yield
    elif connection.in_atomic_block:
        # The lock must cover the commit. And a second connection would wait for ever if this one has looked at it.
        _execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(name.encode())])
        yield
    else:
        with _lock_in_own_transaction(name):
            yield


@contextmanager
def _lock_in_own_transaction(name: str) -> Iterator[None]:
    """A pooler such as PgBouncer hands a session's locks on to other clients, but keeps a transaction with its own."""
    with closing(connection.copy()) as holder:
        holder.set_autocommit(False)
        # Waiters end their transactions between tries, or they could fill the pool that the holder needs.
        while not _try_lock(holder, name):
            holder.rollback()
            time.sleep(POLL_SECONDS)
        with holder.cursor() as cursor:
            cursor.execute(
                "SELECT set_config(name, '0', true) FROM pg_settings "
                "WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')"
            )
        _held.names.add(name)
        try:
            yield
        finally:
            _held.names.remove(name)
            # Closing would free the lock too, but only some time after this function has returned.
            try:
                holder.rollback()
            except DatabaseError as error:
                logger.warning("The connection that held the lock %s ended before the work did: %s", name, error)


def _try_lock(holder: Any, name: str) -> bool:
    with holder.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [zlib.crc32(name.encode())])
        return cursor.fetchone()[0]


def is_locked_by_another(name: str) -> bool:
    """Look at a named lock without waiting for it. A transaction must not wait: the holder may be waiting for it."""
    if connection.vendor == "sqlite":
        try:
            with _file_lock(name).acquire(blocking=False):
                return False
        except Timeout:
            return True
    return name not in _held.names and not _try_lock(connection, name)


def _file_lock(name: str) -> BaseFileLock:
    return FileLock(make_folder(settings.DATA_DIR / "locks") / name, is_singleton=True)


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it stood at one moment while others go on writing. Write nothing inside."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        sqlite: Any = connection
        sqlite.ensure_connection()
        usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        sqlite.connection.execute("PRAGMA query_only = ON")
        try:
            with transaction.atomic():
                yield
        finally:
            if sqlite.connection:
                sqlite.connection.execute("PRAGMA query_only = OFF")
            sqlite.transaction_mode = usual
    else:
        with transaction.atomic():
            _execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY", [])
            yield


@contextmanager
def rolled_back() -> Iterator[None]:
    """Try writes out, and keep none. SQLite has one writer at a time, so there they go to copies of the tables."""
    sqlite: Any = connection
    needs_copy = connection.vendor == "sqlite" and not connection.in_atomic_block
    with sqlite.use_copy() if needs_copy else nullcontext(), transaction.atomic():
        yield
        transaction.set_rollback(True)


def _execute(sql: str, params: list[int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def batches(things: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    remaining = iter(things)
    while batch := list(islice(remaining, size)):
        yield batch
