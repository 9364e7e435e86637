"""The kinds of chart: estimates with intervals, by row or over time, bars, and a matrix."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ideagene.charts.svg import LETTER_WIDTH, Chart
from ideagene.text import shorten

WIDTH = 480
ROW = 28
LONGEST_NAME = 26
HEAT_STEPS = 4


@dataclass(frozen=True)
class Point:
    name: str
    value: float | None
    ci: Sequence[float] | None = None
    hue: str = "blue"


class Axis:
    """Round ticks that span the points, their intervals and `span`."""

    def __init__(self, points: Sequence[Point], span: Sequence[float], start: float, end: float) -> None:
        numbers = [*span, *(n for point in points if point.value is not None for n in (point.value, *(point.ci or ())))]
        low, high = min(numbers, default=0), max(numbers, default=1)
        rough = (high - low or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step + 1e-9)
        self.ticks = [step * n for n in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]
        self.start, self.end = start, end

    def at(self, value: float) -> float:
        return self.start + (self.end - self.start) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def intervals(
    title: str, points: Sequence[Point], *, span: Sequence[float] = (0, 1), tick: Callable[[float], str] = "{:g}".format
) -> Chart:
    """A row for each point: a dot on the line of its interval."""
    bottom = ROW * len(points)
    chart = Chart(title, WIDTH, bottom + 24)
    left = name_rows(chart, [point.name for point in points]) + 8
    axis = Axis(points, span, left, WIDTH - 22)
    for value in axis.ticks:
        chart.line(axis.at(value), 0, axis.at(value), bottom, "line" if value else "control")
        chart.text(axis.at(value), bottom + 13, tick(value), anchor="middle", fill="quiet")
    for row, point in enumerate(points):
        y = ROW * (row + 0.5)
        if point.value is None:
            chart.text((left + WIDTH - 22) / 2, y, "undefined", anchor="middle", fill="quiet", font_style="italic")
            continue
        if point.ci:
            chart.line(axis.at(point.ci[0]), y, axis.at(point.ci[1]), y, point.hue, 2)
        chart.add("circle", cx=axis.at(point.value), cy=y, r=4.5, fill=point.hue)
    return chart


def timeline(title: str, points: Sequence[Point], *, span: Sequence[float] = (0, 1)) -> Chart:
    """A column for each period, in the order given. The line breaks where a value is undefined."""
    left, bottom = 40, 190
    chart = Chart(title, WIDTH, bottom + 28)
    axis = Axis(points, span, bottom, 10)
    for value in axis.ticks:
        chart.line(left, axis.at(value), WIDTH, axis.at(value), "line" if value else "control")
        chart.text(left - 8, axis.at(value), f"{value:g}", anchor="end", fill="quiet")
    column = (WIDTH - left) / max(len(points), 1)
    room = max((len(point.name) for point in points), default=0) * LETTER_WIDTH + 10
    previous = None
    for number, point in enumerate(points):
        x = left + column * (number + 0.5)
        if number % math.ceil(room / column) == 0 and x + room / 2 - 10 <= WIDTH:
            chart.text(x, bottom + 16, point.name, anchor="middle", fill="quiet")
        if point.value is not None:
            if previous is not None:
                chart.line(x - column, axis.at(previous), x, axis.at(point.value), "control")
            if point.ci:
                chart.line(x, axis.at(point.ci[0]), x, axis.at(point.ci[1]), point.hue, 2)
            chart.add("circle", cx=x, cy=axis.at(point.value), r=4.5, fill=point.hue)
        previous = point.value
    return chart


def bars(title: str, shares: Sequence[Point]) -> Chart:
    """Shares from 0 to 1."""
    chart = Chart(title, WIDTH, ROW * len(shares))
    left = name_rows(chart, [point.name for point in shares])
    longest = max((point.value or 0 for point in shares), default=0) or 1
    for row, point in enumerate(shares):
        length = (WIDTH - left - 48) * (point.value or 0) / longest
        chart.add("rect", x=left, y=ROW * row + 6, width=length, height=ROW - 12, rx=3, fill=point.hue)
        chart.text(left + length + 6, ROW * (row + 0.5), f"{point.value or 0:.0%}", fill="quiet")
    return chart


def matrix(title: str, names: Sequence[str], counts: Sequence[Sequence[int]]) -> Chart:
    """The lower half of a symmetric table of counts, with its diagonal in another hue."""
    cell = max(52, len(f"{max(map(max, counts), default=0):,}") * LETTER_WIDTH + 12)
    bottom = ROW * len(names)
    chart = Chart(title, 0, 0)
    left = name_rows(chart, names)
    chart.width, chart.height = left + cell * len(names), bottom + left * 0.75 + 10
    for row, heats in enumerate(heat_of(counts)):
        for column, heat in enumerate(heats[: row + 1]):
            x, hue = left + cell * column, "green" if row == column else "amber"
            shade = 0.04 + 0.09 * heat
            chart.add("rect", x=x, y=ROW * row, width=cell - 2, height=ROW - 2, rx=3, fill=hue, fill_opacity=shade)
            chart.text(x + cell / 2 - 1, ROW * (row + 0.5) - 1, f"{counts[row][column]:,}", anchor="middle")
        x, y = left + cell * (row + 0.5), bottom + 8
        chart.text(x, y, shorten(names[row], LONGEST_NAME), anchor="end", transform=f"rotate(-45 {x:.0f} {y})")
    return chart


def heat_of(counts: Sequence[Sequence[int]]) -> list[list[int]]:
    """Each cell's shade, from 0 to HEAT_STEPS. The diagonal has its own scale, or it would outshine the rest."""
    peaks = {True: 1, False: 1}
    for row, line in enumerate(counts):
        for column, count in enumerate(line):
            peaks[row == column] = max(peaks[row == column], count)
    return [
        [math.ceil(HEAT_STEPS * count / peaks[row == column]) for column, count in enumerate(line)]
        for row, line in enumerate(counts)
    ]


def name_rows(chart: Chart, names: Sequence[str], *, height: float = ROW, least: float = 0) -> float:
    """Write the names down the left side, and return where they end."""
    short = [shorten(name, LONGEST_NAME) for name in names]
    # Letters of East Asian scripts are twice as wide.
    edge = max((sum(1 + (letter >= "\u2e80") for letter in name) for name in short), default=0) * LETTER_WIDTH + 4
    edge = max(edge, least)
    for row, name in enumerate(short):
        chart.text(edge, height * (row + 0.5), name, anchor="end")
    return edge + 10
