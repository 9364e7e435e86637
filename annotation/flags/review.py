"""Flags as an admin meets them: which ones they see, which say the same, and settling them with a reply."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from annotation.blinding import require_flag_visible, visible_flags
from annotation.flags.conversation import reply_to_flag, with_threads
from annotation.flags.sending import own_flags
from annotation.models import Answer, Flag
from annotation.validation import clean_note
from genomes.models import Sighting
from ideagene.db.prepared import prepared_for_each
from ideagene.errors import Outdated
from ideagene.grouping import group_by_key
from ideagene.models import Event, Member
from ideagene.projects.pages import Notice
from ideagene.text import count_of, words_key

REPLY_WARNING = (
    "Its reader may still be answering, so a reply must hold no label and nothing that others said. "
    "What they answer on this item after reading it is marked."
)


def show_flags(member: Member, limit: int | None = None, **which: object) -> list[Flag]:
    """Return the flags that the member may see, and record that they did: a note can give an answer away."""
    answered = Answer.objects.filter(assignment__item=OuterRef("item"), assignment__member=member)
    flags = visible_flags(member).filter(**which).annotate(has_answered=Exists(answered))
    flags = flags.select_related("item__campaign", "author__user", "genome__paper")
    shown: list[Flag] = list(flags.order_by("pk")[:limit])
    others = [flag for flag in shown if flag.author_id != member.pk]
    for flag in others:
        # A flag can be matched with its author's answer, so one who could rule on the item does not learn who sent it.
        flag.is_unnamed = member.is_adjudicator and not vars(flag)["has_answered"]
    papers = [flag.genome.topic for flag in others if flag.genome and flag.kind == Flag.Kind.MISSING_GENE]
    Sighting.record(member, [*(flag.item.topic for flag in others), *papers], Sighting.Of.LABEL)
    return with_threads(shown, member)


def show_flag(flag: Flag, member: Member) -> Flag:
    """One flag with its replies, as its author or an admin sees it. The caller checks that the member may."""
    if flag.author_id == member.pk:
        return with_threads(own_flags(member).filter(pk=flag.pk), member)[0]
    return show_flags(member, pk=flag.pk)[0]


def group_alike(flags: Sequence[Flag]) -> list[list[Flag]]:
    """The open flags that propose one correction form a group, which begins with one that has evidence if any has."""
    groups = group_by_key((_what_is_proposed(flag), flag) for flag in flags)
    return [sorted(group, key=lambda flag: not (flag.quote or flag.boxes)) for group in groups.values()]


def _what_is_proposed(flag: Flag) -> Hashable:
    if flag.is_resolved or flag.kind == Flag.Kind.NOTE:
        return flag.pk
    series = flag.genome and flag.genome.series
    if flag.kind == Flag.Kind.MISSING_GENE:
        return flag.kind, series, flag.role, words_key(flag.content)
    return flag.kind, flag.item.subject, series, flag.parent_id or words_key(flag.title)


def open_alike(flag: Flag, admin: Member) -> list[Flag]:
    """The flag with all that propose the same, in any campaign, as far as the admin may see them. Locks them."""
    is_near = Q(genome__paper=flag.genome.paper_id) if flag.genome else Q(item__subject=flag.item.subject)
    near = visible_flags(admin).filter(is_near, kind=flag.kind).values("pk")
    locked = Flag.objects.select_for_update(of=["self"]).filter(pk__in=near, is_resolved=False).order_by("pk")
    groups = group_alike(list(locked.select_related("item", "genome")))
    if group := next((group for group in groups if flag in group), None):
        return group
    raise Outdated("This flag is not open any more. Its author changed or retracted it, or an admin settled it.")


def closing(outcome: Flag.Outcome) -> dict[str, object]:
    """The values that a flag gets when an admin settles it."""
    return {"is_resolved": True, "outcome": outcome, "resolved_at": timezone.now()}


def reply_to_all(flags: Sequence[Flag], reply: str, by: Member) -> None:
    """Each author gets the reply in their own conversation. An empty one is not sent."""
    if reply := clean_note(reply, "reply"):
        for flag in flags:
            reply_to_flag(flag=flag, text=reply, by=by)


@transaction.atomic
def resolve_flag(*, flag: Flag, by: Member, reply: str = "", declines: bool = False) -> None:
    """Close the flag, and those that say the same, without a correction. Doing the same again changes nothing."""
    outcome, reply = Flag.Outcome.DECLINED if declines else Flag.Outcome.DEALT_WITH, clean_note(reply, "reply")
    require_flag_visible(by, flag)
    flag.item.campaign.lock()
    flag.refresh_from_db()
    is_said = not reply or flag.comments.filter(author=by, text=reply).exists()
    if flag.is_resolved and is_said and (not declines or flag.outcome == outcome):
        return
    alike = open_alike(flag, by)
    Flag.objects.filter(pk__in=[each.pk for each in alike]).update(**closing(outcome))
    reply_to_all(alike, reply, by)
    Event.record(by.project_id, by, "flag.declined" if declines else "flag.resolved", item=flag.item_id)


@transaction.atomic
def reopen_flag(*, flag: Flag, by: Member) -> None:
    """Undo `resolve_flag`, for every flag that it closed. The replies stay."""
    require_flag_visible(by, flag)
    if not flag.can_be_reopened:
        raise Outdated("Only a flag that was declined or marked as dealt with can be opened again.")
    together = Q(resolved_at=flag.resolved_at, outcome=flag.outcome) if flag.resolved_at else Q(pk=flag.pk)
    flags = visible_flags(by).filter(together)
    flags.update(is_resolved=False, outcome="", resolved_at=None)
    Event.record(by.project_id, by, "flag.reopened", item=flag.item_id)


def notices_about_flags(admin: Member) -> Iterator[Notice]:
    for campaign, name, number, corrections in _open_flags_by_campaign(admin):
        ready = f", {corrections:,} with a correction to accept or decline" if corrections else ""
        url = reverse("campaign", args=[campaign]) + "#flags"
        yield Notice(f"{name} has {count_of(number, 'open flag')}{ready}.", url, "See the flags")


@prepared_for_each
def _open_flags_by_campaign(admin: Member) -> QuerySet[Flag, Any]:
    waiting = visible_flags(admin).filter(is_resolved=False).values_list("item__campaign", "item__campaign__name")
    counts = waiting.annotate(Count("pk"), corrections=Count("pk", filter=~Q(kind=Flag.Kind.NOTE)))
    return counts.order_by("item__campaign")
