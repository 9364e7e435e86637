"""Who cannot work, and who has work waiting and does none. The number of queries does not grow with the people."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict

from django.db.models import Exists, Max, OuterRef, QuerySet, Subquery
from django.urls import reverse
from django.utils import timezone

from annotation import routing
from annotation.blinding import visible_to
from annotation.consent import who_withdrew
from annotation.models import Answer, Assignment, Campaign, Conflict, Item, Ruling
from annotation.models.work import GIVEN
from annotation.participants import adjudicators_of, annotator_ids
from annotation.training.qualification import Stage, training_statuses
from genomes.models import Sighting
from ideagene.db.prepared import prepared
from ideagene.models import Member
from ideagene.projects.membership import NEVER_SIGNED_IN
from ideagene.projects.reminders import SILENCE
from ideagene.text import count_of, name_key

Reason = Literal["failed", "waiting", "skipping", "silent", "not begun"]
# In the order in which they are listed.
_WORDS: dict[Reason, str] = {
    "failed": "Failed the test",
    "waiting": "Cannot take the test",
    "skipping": "Only skips",
    "silent": "Silent for {days}",
    "not begun": "Has not begun",
}
_BARRED: dict[Stage, Reason] = {Stage.FAILED: "failed", Stage.WAITING: "waiting"}


class Absence(TypedDict):
    """One person, with the first of their reasons and a campaign in which it holds."""

    member: int
    name: str
    reason: Reason
    in_words: str
    # They wait for an admin, or get items that they cannot answer.
    is_stuck: bool
    # An admin has reminded them within the days of a silence.
    is_reminded: bool
    last_worked_at: datetime | None
    campaign: int
    campaign_name: str
    # The page on which an admin can act.
    url: str


def find_absences(admin: Member, campaigns: Sequence[Any]) -> list[Absence]:
    """Those who are stuck come first, then the longest silences. Work in any campaign of the project ends a silence.

    `campaigns` come from `progress.with_progress`.
    """
    if not campaigns:
        return []
    now = timezone.now()
    since = now - SILENCE
    # Someone who never signed in has a notice of their own, and someone who withdrew their consent owes no work.
    people = admin.project.members.active().exclude(NEVER_SIGNED_IN).exclude(pk__in=who_withdrew(admin.project))
    rows = list(people.values_list("pk", "user__username", "reminded_at", "is_adjudicator"))
    names, reminded = {pk: name for pk, name, *_ in rows}, {pk for pk, _, at, _ in rows if at and at > since}
    barred = {campaign.pk: list(_barred(campaign)) for campaign in campaigns}
    # Most people are known to be at work from their newest answer, without reading all that they ever gave.
    at_work = set(_with_new_answer(admin.project_id, since)) - {pk for some in barred.values() for pk, _ in some}
    worked = _last_worked(names.keys() - at_work)
    idle = {pk for pk in names.keys() - at_work if pk != admin.pk and (pk not in worked or worked[pk] < since)}
    has_idle_adjudicator = any(pk in idle for pk, *_, is_adjudicator in rows if is_adjudicator)
    skipped = Assignment.objects.filter(campaign__in=campaigns, state=Assignment.State.SKIPPED, created_at__gte=since)
    skipping = set(skipped.values_list("member", flat=True))

    def reasons(campaign: Any) -> Iterator[tuple[int, Reason]]:
        yield from barred[campaign.pk]
        may_rule = _with_conflicts(campaign, admin, since) if campaign.in_conflict and has_idle_adjudicator else set()
        for pk in idle & (_with_items(campaign, since) | may_rule):
            yield pk, "skipping" if pk in skipping else "silent" if pk in worked else "not begun"

    def describe(pk: int, reason: Reason, campaign: Campaign) -> Absence:
        route = "training" if reason in _BARRED.values() else "campaign-workload" if reason == "skipping" else ""
        return Absence(
            member=pk,
            name=names[pk],
            reason=reason,
            in_words=_WORDS[reason].format(days=count_of((now - worked.get(pk, now)).days, "day")),
            is_stuck=bool(route),
            is_reminded=pk in reminded,
            last_worked_at=worked.get(pk),
            campaign=campaign.pk,
            campaign_name=campaign.name,
            url=reverse(route, args=[campaign.pk]) if route else reverse("member-edit", args=[pk]),
        )

    found = [describe(pk, why, campaign) for campaign in campaigns for pk, why in reasons(campaign) if pk in names]
    found.sort(key=lambda row: (list(_WORDS).index(row["reason"]), row["last_worked_at"] or now, name_key(row["name"])))
    first: dict[int, Absence] = {}
    for row in found:
        first.setdefault(row["member"], row)
    return list(first.values())


@prepared
def _with_new_answer(project_id: int, since: datetime) -> QuerySet[Member, int]:
    """The annotators who have answered their newest finished assignment since then."""
    given = Assignment.objects.filter(member=OuterRef(OuterRef("pk")), state=Assignment.State.ANSWERED)
    newest = Subquery(given.order_by("-pk").values("pk")[:1])
    answers = Answer.objects.filter(assignment=newest, origin=None, created_at__gte=since)
    return Member.objects.filter(Exists(answers), project=project_id, is_annotator=True).values_list("pk", flat=True)


def _last_worked(people: Collection[int]) -> dict[int, datetime]:
    """The time of each member's last answer or ruling. A copy that a correction made is no work."""
    answers = Answer.objects.filter(assignment__member__in=people, origin=None)
    rulings = Ruling.objects.filter(adjudicator__in=people, origin=None)
    times = [
        *answers.values_list("assignment__member").annotate(Max("created_at")),
        *rulings.values_list("adjudicator").annotate(Max("created_at")),
    ]
    return dict(sorted(times))


def _barred(campaign: Campaign) -> Iterator[tuple[int, Reason]]:
    if campaign.has_training and not campaign.is_closed:
        statuses = training_statuses(campaign, annotator_ids(campaign))
        yield from ((pk, _BARRED[status.stage]) for pk, status in statuses.items() if status.stage in _BARRED)


def _with_items(campaign: Campaign, since: datetime) -> set[int]:
    """The annotators who could take an item, in a campaign that was open by `since`."""
    if campaign.is_stopped or campaign.created_at > since:
        return set()
    people = list(annotator_ids(campaign) - routing.at_their_quota(campaign))
    found = set(_with_open_items(campaign, people) if people else ())
    if campaign.routes_by_domain:
        found &= {pk for domain in routing.campaign_domains(campaign) if domain.open_items for pk in domain.annotators}
    return found


@prepared
def _with_open_items(campaign: Campaign, people: list[int]) -> QuerySet[Member, int]:
    person = OuterRef(OuterRef("pk"))
    done = Assignment.objects.filter(item=OuterRef("pk"), member=person, state__in=[*GIVEN, Assignment.State.SKIPPED])
    seen = Sighting.objects.filter(member=person, of=Sighting.Of.ANSWERS, topic=OuterRef("topic"))
    items = Item.objects.filter(~Exists(done), ~Exists(seen), campaign=campaign, state=Item.State.OPEN)
    return Member.objects.filter(Exists(items.filter(is_archived=False)), pk__in=people).values_list("pk", flat=True)


def _with_conflicts(campaign: Campaign, admin: Member, since: datetime) -> set[int]:
    """The adjudicators who could take a conflict that has waited since then, and that the admin may know of."""
    old = Conflict.objects.filter(is_open=True, created_at__lt=since, item__campaign=campaign, item__is_archived=False)
    old = old.filter(visible_to(admin, "item__topic"))
    if not (groups := set(old.values_list("item__group", flat=True))):
        return set()
    answered = Answer.objects.filter(assignment__item=OuterRef("item"), assignment__member=OuterRef(OuterRef("pk")))
    found = _ids(adjudicators_of(campaign).filter(Exists(old.filter(~Exists(answered)))))
    if campaign.routes_by_domain:
        waiting = [domain for domain in routing.campaign_domains(campaign) if groups.intersection(domain.groups)]
        found &= {pk for domain in waiting for pk in domain.adjudicators}
    return found


def _ids(people: QuerySet[Member]) -> set[int]:
    return set(people.values_list("pk", flat=True))
