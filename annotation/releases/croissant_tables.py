"""A table as Croissant reads it: a JSON list for each column.

Its loader guesses the types in CSV and JSON Lines, and so reads the arXiv id 0704.0001 as 704.0001."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from ideagene.files.shelf import Shelf

_encode = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


def croissant_file(table: str) -> str:
    return f"croissant/{PurePosixPath(table).stem}.json"


class CroissantTable:
    """Takes a table in batches of rows, and gives it back a column at a time."""

    def __init__(self, columns: Mapping[str, type]) -> None:
        self.columns = columns
        self.shelf = Shelf(cached=0)
        self.batches: dict[str, list[int]] = {name: [] for name in columns}

    def add(self, cells: Sequence[Sequence[object]]) -> None:
        """`cells` has a list for each column."""
        for (name, kind), column in zip(self.columns.items(), cells, strict=True):
            is_typed = set(map(type, column)) == {kind}
            if not is_typed or (kind is str and "" in column):
                column = [cell or None for cell in column] if is_typed else [_as_type(cell, kind) for cell in column]
            self.batches[name].append(self.shelf.put(_encode(column)[1:-1].encode()))

    def chunks(self) -> Iterator[bytes]:
        for number, (name, keys) in enumerate(sorted(self.batches.items())):
            yield f"{', ' if number else '{'}{_encode(name)}: [".encode()
            yield from (b", " * bool(at) + self.shelf.get(key) for at, key in enumerate(keys))
            yield b"]"
        yield b"}\n"


def _as_type(cell: object, kind: type) -> object:
    """An empty cell is null, and a column of text holds only text, spelt as in the CSV file."""
    if cell is None or cell == "":
        return None
    if kind is str:
        return str(cell).lower() if isinstance(cell, bool) else str(cell)
    return cell
