"""The targets for pages, and how the measured requests compare with them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ideagene.grouping import group_by

SECONDS, SECONDS_WHEN_LARGER, BYTES = 0.2, 1.0, 300_000
# Routes that give nobody a 200 here, and why. Their redirects and refusals are measured all the same.
NO_PAGE = {
    "link": "It needs the secret of an invitation, and reads only that.",
    "mail-off": "It needs the secret from a mail, and reads only its account.",
    "provider-callback": "It always redirects.",
}


@dataclass
class Visit:
    route: str
    role: str
    # Which row and query it asks for. This is the same at every size, which the path is not.
    label: str
    path: str
    # It is 0 if the request was given up.
    status: int = 0
    seconds: Any = None
    bytes: int = 0
    queries: int = 0

    @property
    def key(self) -> tuple[str, str, str]:
        return self.route, self.role, self.label

    @property
    def is_answered(self) -> bool:
        return self.status in (0, 200)

    def __str__(self) -> str:
        time = f"{'' if self.status else 'over '}{1000 * self.seconds:,.0f} ms"
        figures = f"{time:>14} {self.bytes / 1000:7,.0f} kB {self.queries:5} queries {self.status or '':3}"
        return f"{figures}  {self.route}  {self.path}  {self.role}{self.label and ', '}{self.label}"


def target_at(size: float) -> float:
    return SECONDS if size <= 1 else SECONDS_WHEN_LARGER


@dataclass
class Figures:
    """One walk: a database at a size. Each method gives the worst request of every route that misses a target."""

    database: str
    size: float
    visits: list[Visit]

    def __post_init__(self) -> None:
        self.routes = {
            name: visits
            for name, visits in group_by(self.visits, lambda visit: visit.route).items()
            if all(visit.status != 405 for visit in visits)
        }

    def worst(self, figure: str) -> list[Visit]:
        def value(visit: Visit) -> float:
            return getattr(visit, figure)

        return sorted((max(visits, key=value) for visits in self.routes.values()), key=value, reverse=True)

    def slow(self) -> list[Visit]:
        return [visit for visit in self.worst("seconds") if visit.seconds >= target_at(self.size)]

    def large(self) -> list[Visit]:
        return [visit for visit in self.worst("bytes") if visit.bytes >= BYTES and self.size <= 1]

    def growing(self, smaller: "Figures") -> list[tuple[Visit, int]]:
        """Each comes with the number of queries in the smaller project."""
        before = {visit.key: visit for visit in smaller.visits}
        found = []
        for visits in self.routes.values():
            pairs = [(v, before[v.key].queries) for v in visits if v.key in before and before[v.key].is_answered]
            if more := [(visit, queries) for visit, queries in pairs if visit.queries > queries]:
                found.append(max(more, key=lambda pair: pair[0].queries - pair[1]))
        return found

    def failures(self) -> Iterator[str]:
        """The routes that were not really measured."""
        for name, visits in self.routes.items():
            if broken := [visit for visit in visits if visit.status >= 500]:
                yield f"A server error: {broken[0]}"
            elif name not in NO_PAGE and not any(visit.is_answered for visit in visits):
                yield f"No role got a 200 from {name}, only {sorted({visit.status for visit in visits})}."


def details(figures: Figures, smaller: Figures | None) -> Iterator[str]:
    yield f"\n{figures.database}, {figures.size:g}×: {len(figures.visits):,} requests, {len(figures.routes)} routes"
    growing = [f"{visit} (from {queries})" for visit, queries in figures.growing(smaller)] if smaller else []
    sections = {"Too slow": figures.slow(), "Too large": figures.large(), "More queries": growing}
    for title, lines in (sections | {"Not measured": list(figures.failures())}).items():
        if lines:
            yield from (f"{title}:", *map(str, lines))


def table(walks: list[tuple[Figures, Figures | None]]) -> str:
    """Each walk comes with that of the smaller project, if there is one."""
    rows = [
        ["Database", "Size", "Routes", "Within the time", "Within 300 kB", "With no more queries", "The slowest, ms"],
        ["---"] * 7,
    ]
    for figures, smaller in walks:
        count = len(figures.routes)
        slowest = (
            f"`{v.route}` {'' if v.status else 'over '}{1000 * v.seconds:,.0f}" for v in figures.worst("seconds")[:3]
        )
        rows.append(
            [
                figures.database,
                f"{figures.size:g}×",
                count,
                count - len(figures.slow()),
                count - len(figures.large()) if figures.size <= 1 else "",
                count - len(figures.growing(smaller)) if smaller else "",
                ", ".join(slowest),
            ]
        )
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
