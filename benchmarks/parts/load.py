"""Annotators who never think. A cycle is to submit an answer and get the next item."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import quantiles

Cycle = Callable[[], None]
WARM_UP = 5


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def alone(cycle: Cycle, cycles: int = 100) -> list[float]:
    return [timed(cycle) for _ in range(WARM_UP + cycles)][WARM_UP:]


def together(people: Sequence[Cycle], seconds: float = 20) -> tuple[float, list[float]]:
    """Cycles a second, and the time of each."""
    started = time.perf_counter()

    def work(cycle: Cycle) -> list[float]:
        times = []
        while time.perf_counter() < started + seconds:
            times.append(timed(cycle))
        return times

    with ThreadPoolExecutor(len(people)) as pool:
        times = [each for some in pool.map(work, people) for each in some]
    return len(times) / (time.perf_counter() - started), times


def p95(times: Sequence[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]
