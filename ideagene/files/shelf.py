"""Values kept in a temporary file, for work that looks up more of them than memory should hold."""

import pickle
import weakref
from functools import lru_cache
from tempfile import TemporaryFile
from typing import Any

_LENGTH_BITS = 32


class Shelf:
    """`put` returns a number, for which `get` returns the value. Callers share that value, and must not change it."""

    def __init__(self, cached: int = 2_000) -> None:
        """`cached` is how many of the values that were last read stay in memory."""
        self._file = file = TemporaryFile()  # noqa: SIM115 (it is closed with the shelf)
        self._end = 0
        weakref.finalize(self, file.close)

        @lru_cache(cached)
        def get(key: int) -> Any:
            start, length = divmod(key, 1 << _LENGTH_BITS)
            file.seek(start)
            return pickle.loads(file.read(length))

        self.get = get

    def put(self, value: Any) -> int:
        content, start = pickle.dumps(value), self._end
        if self._file.tell() != start:
            self._file.seek(start)
        self._end += self._file.write(content)
        return start << _LENGTH_BITS | len(content)
