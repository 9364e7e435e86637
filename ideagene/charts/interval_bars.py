"""Bars from zero with their intervals, in groups."""

from collections.abc import Mapping, Sequence

from ideagene.charts.plots import WIDTH, Axis, Point, name_rows
from ideagene.charts.svg import LETTER_WIDTH, Chart

BAR = 14
GAP = 14
KEY_LINE = 20


def interval_bars(title: str, groups: Mapping[str, Sequence[Point]], *, span: Sequence[float] = (0,)) -> Chart:
    """Every group has the same series in the same order. A point's name and hue are those of its series."""
    series = next(iter(groups.values()), ())
    height = BAR * len(series) + GAP
    bottom = height * len(groups)
    chart = Chart(title, WIDTH, bottom + 24)
    left = name_rows(chart, list(groups), height=height) + 8
    axis = Axis([point for points in groups.values() for point in points], (0, *span), left, WIDTH - 22)
    for value in axis.ticks:
        chart.line(axis.at(value), 0, axis.at(value), bottom, "line" if value else "control")
        chart.text(axis.at(value), bottom + 13, f"{value:g}", anchor="middle", fill="quiet")
    for row, points in enumerate(groups.values()):
        for place, point in enumerate(points):
            if point.value is None:
                continue
            y = height * row + GAP / 2 + BAR * (place + 0.5)
            start, end = sorted([axis.at(0), axis.at(point.value)])
            _bar(chart, start, y, max(end - start, 1), point.hue)
            if point.ci:
                chart.line(axis.at(point.ci[0]), y, axis.at(point.ci[1]), y, "ink", 1.2)
                for x in map(axis.at, point.ci):
                    chart.line(x, y - 3, x, y + 3, "ink", 1.2)
    if len(series) > 1:
        _key(chart, series)
    return chart


def _bar(chart: Chart, x: float, y: float, length: float, hue: str) -> None:
    chart.add("rect", x=x, y=y - BAR / 2 + 1, width=length, height=BAR - 2, rx=2, fill=hue, fill_opacity=0.55)


def _key(chart: Chart, series: Sequence[Point]) -> None:
    x = float(WIDTH)
    for point in series:
        room = 34 + len(point.name) * LETTER_WIDTH
        if x + room > WIDTH:
            x, chart.height = 4, chart.height + KEY_LINE
        _bar(chart, x, chart.height - 8, 12, point.hue)
        chart.text(x + 18, chart.height - 8, point.name, fill="quiet")
        x += room
