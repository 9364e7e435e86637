"""Tuning of Python itself, without which long jobs are slow and hold requests up.

Its settings affect the whole process, so only the commands that need them change them.
"""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_USUAL_INTERVAL, _SHORT_INTERVAL = sys.getswitchinterval(), 0.0001
_lock = threading.Lock()
_jobs = 0


def raise_gc_threshold() -> None:
    """Collect garbage less often. Imports and releases make millions of objects, and the default threshold is 700."""
    gc.set_threshold(30_000)


@contextmanager
def long_lived_objects() -> Iterator[None]:
    """Pause the garbage collector, then exempt all objects made so far. That takes a third off a short command."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def with_large_stack(function: Callable[P, R]) -> Callable[P, R]:
    """Give the calls that `function` makes one block of memory for their frames.

    CPython keeps frames in blocks of 16 kB. It asks the system for a block whenever a call does not fit, and gives it
    back when that call returns, which happens hundreds of times in a request. A frame of just over 256 kB gets a block
    of 512 kB, and the calls below it use the rest.
    """

    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        return function(*args, **kwargs)

    call.__code__ = call.__code__.replace(co_stacksize=2**15)
    return wraps(function)(call)


@contextmanager
def short_switch_interval() -> Iterator[None]:
    """Shorten the switch interval while the built-in server runs jobs.

    While a job computes, a request in its process waits one interval after every query, by default 5 ms.
    """
    global _jobs
    with _lock:
        _jobs += 1
        sys.setswitchinterval(_SHORT_INTERVAL)
    try:
        yield
    finally:
        with _lock:
            _jobs -= 1
            if not _jobs:
                sys.setswitchinterval(_USUAL_INTERVAL)
