from annotation.releases.draft import HOLDINGS, SECTIONS
from annotation.releases.sight import GUARDS
from arena.board import releasing


def register() -> None:
    SECTIONS.add("arena", releasing.write)
    HOLDINGS.add("arena", releasing.holding)
    GUARDS.add("arena", releasing.guard)
