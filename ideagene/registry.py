"""How a higher app hands a part to a lower one: it adds the part to a registry in its `ready()`."""

from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Registry(Generic[T]):
    """Named parts, kept in the order of `INSTALLED_APPS`."""

    def __init__(self) -> None:
        self._parts: dict[str, T] = {}

    def add(self, name: str, part: T) -> None:
        if self._parts.setdefault(name, part) != part:
            raise ValueError(f"{name!r} is registered twice")

    def names(self) -> list[str]:
        return list(self._parts)

    def __getitem__(self, name: str) -> T:
        return self._parts[name]

    def __iter__(self) -> Iterator[T]:
        return iter(self._parts.values())

    def __contains__(self, name: str) -> bool:
        return name in self._parts
