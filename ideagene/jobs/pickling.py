"""A report's data as bytes. Reading them can make only plain values and the product's own records, and runs no code."""

import io
import pickle
from dataclasses import is_dataclass
from enum import Enum
from typing import Any

from django.conf import settings

_PLAIN = {("builtins", name) for name in ("bool", "int", "float", "list", "set", "dict")}
_PLAIN |= {("collections", "Counter"), ("collections", "defaultdict"), ("decimal", "Decimal")}
_PLAIN |= {("datetime", name) for name in ("date", "datetime", "timedelta", "timezone")}


class _Writer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return type(value), (value.value,)
        if type(value).__module__ == "numpy":
            return type(value.tolist()), (value.tolist(),)
        return NotImplemented


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _PLAIN:
            return super().find_class(module, name)
        if module.partition(".")[0] in settings.PRODUCT_APPS and not module.endswith("__main__"):
            found = super().find_class(module, name)
            if isinstance(found, type) and (is_dataclass(found) or issubclass(found, Enum | tuple)):
                return found
        raise pickle.UnpicklingError(f"A stored report cannot hold a {module}.{name}.")


def to_bytes(data: object) -> bytes:
    _Writer(file := io.BytesIO()).dump(data)
    return file.getvalue()


def from_bytes(stored: bytes | memoryview) -> Any:
    return _Reader(io.BytesIO(stored)).load()
