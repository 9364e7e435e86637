"""The parts that apps add to a project's navigation and home page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ideagene.models import Member, Role
from ideagene.registry import Registry


@dataclass(frozen=True)
class Tab:
    """A link in the project's navigation. It is registered under its route's name."""

    label: str
    order: int
    role: Role | None = None
    begins_group: bool = False


@dataclass(frozen=True)
class Panel:
    """A section of the project's home page."""

    template: str
    context: Callable[[Member], dict[str, Any]]
    order: int


@dataclass(frozen=True)
class Notice:
    """A sentence for an admin, and the page on which they can act on it."""

    text: str
    url: str
    action: str


# Each gives what needs an admin's attention in one area. It runs on every visit to the home page, so it must be cheap.
NOTICES: Registry[Callable[[Member], Iterable[Notice]]] = Registry()
TABS: Registry[Tab] = Registry()
PANELS: Registry[Panel] = Registry()

TABS.add("project", Tab("Home", 0))
TABS.add("members", Tab("People", 80, Role.ADMIN, begins_group=True))
TABS.add("jobs", Tab("Jobs", 90, Role.ADMIN))
TABS.add("log", Tab("Log", 95, Role.ADMIN))
