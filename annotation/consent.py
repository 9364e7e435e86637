"""The text that people accept before they are given work: publishing it, accepting it, and withdrawing consent.

`Project.consent_version` and `Member.consent_version` repeat what the rows say. Every request loads both anyway, so
checking someone who has accepted costs no query."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, TypedDict

from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import places
from annotation.models import Assignment, Campaign, Consent, ConsentText, Item
from annotation.models.spot_checks import IS_REAL_WORK
from annotation.validation import clean_note
from ideagene.errors import Forbidden, Outdated, Refusal
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Event, Member, Project
from ideagene.projects.news import News
from ideagene.projects.pages import Notice
from ideagene.text import shorten

MAX_TEXT = 100_000
MAX_NOTE = 2_000
# An admin may decide to keep the answers, so the notice ends by itself. The consent page and a release still tell.
NOTICE_LASTS = timedelta(days=30)


class ConsentNeeded(Forbidden):
    def __init__(self, project: Project) -> None:
        message = _("Read and accept version %(version)s of the consent text first, at %(page)s or through %(route)s.")
        page, route = (reverse(name, args=[project.slug]) for name in ("own-consent", "api-own-consent"))
        super().__init__(message % {"version": project.consent_version, "page": page, "route": route})


def needs_consent(member: Member) -> bool:
    return member.project.consent_version not in (0, member.consent_version)


def require_consent(member: Member) -> None:
    """Call this before handing out new work. Work in hand may be finished under the version before."""
    if needs_consent(member):
        raise ConsentNeeded(member.project)


def has_withdrawn(member: Member) -> bool:
    return not member.consent_version and member.consents.exists()


def why_withdrawn(member: Member) -> str | None:
    """Why not even work in hand is taken from the member, or None."""
    if needs_consent(member) and has_withdrawn(member):
        return _("You have withdrawn your consent. Your draft is kept, in case you accept the consent text again.")
    return None


def require_not_withdrawn(member: Member) -> None:
    if reason := why_withdrawn(member):
        raise Forbidden(reason)


def newest_text(project: Project) -> ConsentText | None:
    return project.consent_texts.order_by("-version").first()


def asked_text(project: Project) -> ConsentText | None:
    return project.consent_texts.filter(version=project.consent_version).first()


def due_text(member: Member) -> ConsentText | None:
    """The text that the member has yet to accept. Someone who has left the project is asked for nothing."""
    return asked_text(member.project) if member.status == Member.Status.ACTIVE and needs_consent(member) else None


def _lock(project: Project) -> None:
    project.consent_version = project.lock().consent_version


def _ask_for(project: Project, version: int) -> None:
    project.consent_version = version
    project.save(update_fields=["consent_version"])


@transaction.atomic
def publish_text(
    *, project: Project, text: str, note: str = "", after_version: int | None = None, by: Member | None
) -> ConsentText:
    """Ask for a new version. The newest text, unchanged, is asked for again if that had been stopped."""
    text = clean_note(text, "text", required="The consent text is empty.", limit=MAX_TEXT)
    note = clean_note(note, "note", limit=MAX_NOTE)
    _lock(project)
    newest = newest_text(project)
    version = newest.version if newest else 0
    if newest is None or newest.text != text:
        if after_version not in (None, version):
            raise Outdated("Someone published a newer version meanwhile. Copy your text, then start again from theirs.")
        newest = project.consent_texts.create(version=version + 1, text=text, note=note)
    elif project.consent_version:
        raise Refusal(f"This is the text of version {version}, so nothing was changed.")
    _ask_for(project, newest.version)
    Event.record(project.pk, by, "consent.published", version=newest.version)
    return newest


@transaction.atomic
def stop_asking(*, project: Project, by: Member | None) -> None:
    """People then get work without accepting anything. The texts and the acceptances stay on record."""
    _lock(project)
    if project.consent_version:
        _ask_for(project, 0)
        Event.record(project.pk, by, "consent.stopped")


@transaction.atomic
def accept(*, member: Member, version: int) -> None:
    """`version` is the one that the person has read. Accepting it again changes nothing."""
    _lock(member.project)
    if (text := asked_text(member.project)) is None:
        raise Outdated(_("This project asks for no consent."))
    if version != text.version:
        raise Outdated(_("The consent text is now at version %(version)s. Read that one.") % {"version": text.version})
    if member.consents.get_or_create(text=text, withdrawn_at=None)[1]:
        Event.record(member.project_id, member, "consent.accepted", version=version)
    member.consent_version = version
    member.save(update_fields=["consent_version"])


@transaction.atomic
def withdraw(*, member: Member) -> None:
    """End the person's consent and free the work that they hold. Their drafts stay, and so do their answers."""
    _lock(member.project)
    now = timezone.now()
    if not member.consents.filter(withdrawn_at=None).update(withdrawn_at=now):
        raise Outdated(_("You have no consent to withdraw."))
    member.consent_version = 0
    member.save(update_fields=["consent_version"])
    for campaign in member.project.campaigns.order_by("pk"):
        campaign.lock()
        places.end_leases(campaign.assignments.filter(member=member))
    member.hearings.filter(expires_at__gt=now).update(expires_at=now)
    Event.record(member.project_id, member, "consent.withdrawn")


def who_withdrew(project: Project) -> QuerySet[Member]:
    """Those who withdrew their consent and have not given it again."""
    return project.members.filter(consent_version=0, pk__in=Consent.objects.values("member"))


def _counted_work(people: QuerySet[Member]) -> QuerySet[Assignment]:
    answered = Assignment.objects.filter(IS_REAL_WORK, member__in=people, state=Assignment.State.ANSWERED)
    return answered.exclude(item__state=Item.State.SUPERSEDED)


class State(StrEnum):
    """In the order in which an admin needs to see them."""

    WITHDRAWN = "withdrawn"
    WAITING = "waiting"
    ACCEPTED = "accepted"


@dataclass(frozen=True)
class Standing:
    member: Member
    state: State
    latest: Consent | None
    # For someone who withdrew: the campaigns in which answers of theirs still count.
    campaigns: list[Campaign]


def standings(project: Project) -> list[Standing]:
    """Everyone who could be given work, and everyone who ever accepted."""
    consents = Consent.objects.filter(member__project=project)
    by_member = group_by(consents.select_related("text").defer("text__text").order_by("pk"), lambda c: c.member_id)
    working = project.members.active().filter(Q(is_annotator=True) | Q(is_adjudicator=True))
    people = project.members.filter(Q(pk__in=working) | Q(pk__in=consents.values("member")))
    counted = group_by_key(_counted_work(who_withdrew(project)).values_list("member", "campaign").distinct())
    campaigns, found = project.campaigns.in_bulk(), []
    for member in people.select_related("user").order_by("user__key"):
        latest = by_member[member.pk][-1] if by_member[member.pk] else None
        if latest and latest.withdrawn_at:
            state = State.WITHDRAWN
        elif latest and not (member.status == Member.Status.ACTIVE and needs_consent(member)):
            state = State.ACCEPTED
        else:
            state = State.WAITING
        found.append(Standing(member, state, latest, [campaigns[pk] for pk in sorted(counted[member.pk])]))
    return sorted(found, key=lambda standing: list(State).index(standing.state))


class ConsentRow(TypedDict):
    """One acceptance. Someone who never accepted has one row without a version."""

    person: str
    state: State
    version: int | None
    accepted_at: datetime | None
    withdrawn_at: datetime | None
    simulated: bool


def consent_rows(project: Project) -> list[ConsentRow]:
    consents = Consent.objects.filter(member__project=project).order_by("pk")
    columns = consents.values_list("member", "text__version", "accepted_at", "withdrawn_at")
    by_member: dict[int, list[tuple[Any, ...]]] = group_by(columns, lambda row: row[0])
    return [
        ConsentRow(
            person=str(each.member),
            state=each.state,
            version=version,
            accepted_at=accepted_at,
            withdrawn_at=withdrawn_at,
            simulated=each.member.user.is_simulated,
        )
        for each in standings(project)
        for _member, version, accepted_at, withdrawn_at in by_member[each.member.pk] or [(None,) * 4]
    ]


def consent_table(project: Project) -> tuple[list[str], list[list[object]]]:
    """The header and the rows for CSV."""
    return list(ConsentRow.__annotations__), [list(row.values()) for row in consent_rows(project)]


def notices_about_consent(admin: Member) -> Iterator[Notice]:
    recent = who_withdrew(admin.project).filter(consents__withdrawn_at__gte=timezone.now() - NOTICE_LASTS)
    if names := sorted(set(_counted_work(recent).values_list("member__user__username", flat=True).distinct())):
        text = f"Withdrew consent, and their answers still count: {shorten(', '.join(names), 150)}."
        yield Notice(text, reverse("consents", args=[admin.project.slug]), "Decide on their answers")


def news_about_consent(member: Member, since: datetime) -> Iterator[News]:
    """Only someone who accepted an earlier version is told. A newcomer meets the text at their first item."""
    if member.consent_version and (text := due_text(member)) and text.created_at >= since:
        words = _("The consent text has changed. Read and accept it before your next item.")
        yield News(words, reverse("own-consent", args=[member.project.slug]), text.created_at)
