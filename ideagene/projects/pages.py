"""The parts that apps add to a project's navigation, home page and help links, and this app's notices."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from django.conf import settings
from django.db.models import TextChoices
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ideagene.mail.outbox import deliveries_to_show
from ideagene.models import Job, Member, Role
from ideagene.models.jobs import BACKGROUND_TASKS
from ideagene.projects.membership import NEVER_SIGNED_IN
from ideagene.registry import Registry
from ideagene.text import count_of, shorten

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

T = TypeVar("T")
ANNOTATORS_PAGE = "annotating.md"
RECENT = timedelta(days=3)
# Those who are handed work, and those who read a benchmark's results.
WORKERS = (Role.ANNOTATOR, Role.ADJUDICATOR)
READERS_OF_RESULTS = (*WORKERS, Role.VIEWER)


class Place(TextChoices):
    """The first row of a project's navigation, in order."""

    HOME = "home", _("Home")
    LIBRARY = "library", _("Library")
    CAMPAIGNS = "campaigns", _("Campaigns")
    BENCHMARK = "benchmark", _("Benchmark")
    PUBLISH = "publish", _("Publish")
    TEAM = "team", _("Team")


@dataclass(frozen=True)
class Tab:
    """A link in its place's row of pages."""

    label: "StrOrPromise"
    order: int
    # Who sees it: everyone, those who may act in a role, or in any of several.
    role: Role | tuple[Role, ...] | None = None
    begins_group: bool = False
    place: Place = Place.TEAM
    # The other pages that lie under this tab: names of routes with spaces between, in which * stands for anything.
    pages: str = ""

    def is_for(self, member: Member) -> bool:
        roles = (self.role,) if isinstance(self.role, Role) else self.role
        return roles is None or any(map(member.may_act_as, roles))


@dataclass(frozen=True)
class Panel:
    """A section of the project's home page. With `help_route` in its context, Home has that page's help link."""

    template: str
    context: Callable[[Member], dict[str, Any]]
    order: int
    # A panel for running the project stays English, as the pages behind it do.
    is_translated: bool = True


@dataclass(frozen=True)
class Notice:
    """A sentence for an admin, and the page on which they can act on it."""

    text: str
    url: str
    action: str


@dataclass(frozen=True)
class PageParts:
    """All that one app adds. The tabs are keyed by their route's name."""

    tabs: Mapping[str, Tab] = field(default_factory=dict)
    panels: Sequence[Panel] = ()
    # These run on every visit of an admin to the home page, so they must be cheap.
    notices: Sequence[Callable[[Member], Iterable[Notice]]] = ()
    # For each section of the manual, such as "tutorial.md#import-papers", the pages whose help link leads to it.
    # They are named as in `Tab.pages`.
    help_sections: Mapping[str, str] = field(default_factory=dict)


PAGE_PARTS: Registry[PageParts] = Registry()


def tabs_for(member: Member) -> list[tuple[str, Tab]]:
    """The member's tabs in order, each paired with its route's name."""
    tabs = {route: tab for parts in PAGE_PARTS for route, tab in parts.tabs.items() if tab.is_for(member)}
    return sorted(tabs.items(), key=lambda pair: pair[1].order)


@cache
def tab_over(route: str) -> Tab | None:
    """The tab under which a page lies."""
    claims = [(tab, f"{own_route} {tab.pages}") for parts in PAGE_PARTS for own_route, tab in parts.tabs.items()]
    return _closest_claim(route, claims)


@cache
def help_section(route: str, *, for_annotator: bool) -> str | None:
    """The manual's section about a page. A page may have one on the annotators' page, and one for other readers."""
    claims = [claim for parts in PAGE_PARTS for claim in parts.help_sections.items()]
    own = [claim for claim in claims if claim[0].startswith(ANNOTATORS_PAGE) == for_annotator]
    return _closest_claim(route, own) or _closest_claim(route, claims)


def _closest_claim(route: str, claims: Iterable[tuple[T, str]]) -> T | None:
    """Where the patterns of several things match a route, the longest pattern wins."""
    matches = [
        (len(pattern.replace("*", "")), thing)
        for thing, patterns in claims
        for pattern in patterns.split()
        if fnmatchcase(route, pattern)
    ]
    return max(matches, key=lambda match: match[0])[1] if matches else None


def home_panels() -> list[Panel]:
    return sorted((panel for parts in PAGE_PARTS for panel in parts.panels), key=lambda panel: panel.order)


def notices_for(admin: Member) -> list[Notice]:
    return [notice for parts in PAGE_PARTS for find in parts.notices for notice in find(admin)]


def notices_about_people(admin: Member) -> Iterator[Notice]:
    people = admin.project.members.active().filter(NEVER_SIGNED_IN, user__is_simulated=False).exclude(pk=admin.pk)
    if not admin.project.is_demo and (names := sorted(people.values_list("user__username", flat=True))):
        text = f"Not yet signed in: {shorten(', '.join(names), 150)}."
        text += "" if settings.MAIL_SERVER else " No mail is sent, so hand each their link."
        yield Notice(text, reverse("members", args=[admin.project.slug]) + "?show=invited", "See the people")


def notices_about_mail(admin: Member) -> Iterator[Notice]:
    deliveries = deliveries_to_show(admin.project).values() if settings.MAIL_SERVER else []
    if causes := [delivery["cause"] for delivery in deliveries if delivery["cause"]]:
        text = f"Mail has not gone to {len(causes)} of the people. {causes[0]}"
        yield Notice(text, reverse("members", args=[admin.project.slug]) + "?show=unmailed", "See who")


def notices_about_jobs(admin: Member) -> Iterator[Notice]:
    failed = admin.project.jobs.filter(state=Job.State.FAILED, finished_at__gte=timezone.now() - RECENT)
    if number := failed.exclude(task__in=BACKGROUND_TASKS).count():
        text = f"{count_of(number, 'job')} failed in the last {RECENT.days} days."
        yield Notice(text, reverse("jobs", args=[admin.project.slug]), "See the jobs")
