"""Shares on three or more spokes, with an outline for each series."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ideagene.charts.plots import WIDTH, Axis, Point
from ideagene.charts.svg import Chart
from ideagene.text import shorten

RADIUS = 130
KEY_LINE = 20
# A hue, and a dash so that colour is never the only sign.
STYLES = [
    ("blue", "none"),
    ("amber", "12 3"),
    ("teal", "8 3 2 3"),
    ("pink", "5 2"),
    ("violet", "14 3 2 3 2 3"),
    ("green", "9 7"),
]
_REFERENCE_DASHES = ["1 4", "4 5"]


@dataclass(frozen=True)
class Series:
    name: str
    # By spoke. None leaves a gap.
    shares: Sequence[float | None]


def radar(title: str, spokes: Sequence[str], series: Sequence[Series], references: Sequence[Series] = ()) -> Chart:
    """As many series as there are `STYLES`, over up to two grey references. The centre is zero."""
    drawn = [(each, "quiet", dash) for each, dash in zip(references, _REFERENCE_DASHES, strict=False)]
    drawn += [(each, *style) for each, style in zip(series, STYLES, strict=False)]
    axis = Axis([Point("", share) for each, _, _ in drawn for share in each.shares], (0, 0.1), 0, RADIUS)
    middle = RADIUS + 30
    chart = Chart(title, WIDTH, 2 * middle + KEY_LINE * len(drawn) + 6)

    def at(spoke: int, distance: float) -> tuple[float, float]:
        angle = 2 * math.pi * spoke / len(spokes)
        return WIDTH / 2 + distance * math.sin(angle), middle - distance * math.cos(angle)

    for tick in axis.ticks[1:]:
        for spoke in range(len(spokes)):
            chart.line(*at(spoke, axis.at(tick)), *at(spoke + 1, axis.at(tick)))
    for spoke, name in enumerate(spokes):
        chart.line(*at(spoke, 0), *at(spoke, RADIUS), "control")
        _name_spoke(chart, name, *at(spoke, RADIUS + 14))
    for row, (each, hue, dash) in enumerate(drawn):
        corners = [None if share is None else at(spoke, axis.at(share)) for spoke, share in enumerate(each.shares)]
        y = 2 * middle + KEY_LINE * (row + 0.5)
        for start, end in [*zip(corners, [*corners[1:], corners[0]], strict=True), ((110, y), (150, y))]:
            if start and end:
                ends = dict(zip(("x1", "y1", "x2", "y2"), (*start, *end), strict=True))
                chart.add("line", "", **ends, stroke=hue, stroke_width=2, stroke_dasharray=dash)
        for x, corner_y in filter(None, corners):
            chart.add("circle", cx=x, cy=corner_y, r=3, fill=hue)
        chart.text(158, y, shorten(each.name, 42))
    for tick in axis.ticks[1:]:
        x, y = at(0, axis.at(tick))
        chart.text(x - 6, y, f"{tick:.0%}", anchor="end", fill="quiet", font_size="11")
    return chart


def _name_spoke(chart: Chart, name: str, x: float, y: float) -> None:
    if abs(x - WIDTH / 2) < 1:
        chart.text(x, y, name, anchor="middle")
        return
    words = name.split()
    for line, word in enumerate(words):
        chart.text(x, y + 16 * (line - (len(words) - 1) / 2), word, anchor="start" if x > WIDTH / 2 else "end")
