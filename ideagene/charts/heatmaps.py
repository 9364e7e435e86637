"""A grid of numbers, each shaded by its size."""

from collections.abc import Callable, Sequence

from ideagene.charts.plots import LONGEST_NAME, ROW, name_rows
from ideagene.charts.svg import LETTER_WIDTH, Chart
from ideagene.text import shorten

NARROWEST_CELL = 44
# A column's name that is longer than this is slanted.
LONGEST_UPRIGHT = 9
# Ink keeps its contrast on every shade up to this.
DEEPEST = 0.42
FAINTEST = 0.04


def heatmap(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    *,
    text: Callable[[float], str] = "{:.0f}".format,
    middle: float | None = None,
) -> Chart:
    """`values` go by row, and None is an empty cell.

    Shades run from the least value to the greatest. With `middle`, such as 0.5 for shares of wins, they run
    outward from it: blue above and amber below.
    """
    known = [value for row in values for value in row if value is not None]
    origin = min(known, default=0) if middle is None else middle
    reach = max((abs(value - origin) for value in known), default=0) or 1
    names = [shorten(name, LONGEST_NAME) for name in columns]
    longest = max(map(len, names), default=0)
    is_slanted = longest > LONGEST_UPRIGHT
    letters = max([0 if is_slanted else longest, *(len(text(value)) for value in known)])
    cell = max(NARROWEST_CELL, letters * LETTER_WIDTH + 12)
    slant = longest * LETTER_WIDTH * 0.71 if is_slanted else 0

    chart, bottom = Chart(title, 0, 0), ROW * len(rows)
    left = name_rows(chart, rows, least=slant - cell / 2)
    chart.width, chart.height = left + cell * len(columns), bottom + slant + 22
    for row, line in enumerate(values):
        for column, value in enumerate(line):
            x, y = left + cell * column, ROW * row
            if value is None:
                chart.text(x + cell / 2 - 1, y + ROW / 2 - 1, "–", anchor="middle", fill="quiet")
                continue
            hue = "amber" if value < origin else "blue"
            shade = FAINTEST + (DEEPEST - FAINTEST) * abs(value - origin) / reach
            chart.add("rect", x=x, y=y, width=cell - 2, height=ROW - 2, rx=3, fill=hue, fill_opacity=shade)
            chart.text(x + cell / 2 - 1, y + ROW / 2 - 1, text(value), anchor="middle")
    for column, name in enumerate(names):
        x, y = left + cell * (column + 0.5), bottom + 10
        if is_slanted:
            chart.text(x, y, name, anchor="end", transform=f"rotate(-45 {x:.0f} {y})")
        else:
            chart.text(x, y, name, anchor="middle")
    return chart
