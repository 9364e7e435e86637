"""Which rulings a member may read, the record of those that they have read, and the news of the rest."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any

from django.db.models import BigIntegerField, Count, DateTimeField, Exists, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest
from django.urls import reverse
from django.utils.translation import ngettext

from annotation.blinding import may_read_ruling, rulings_are_shown
from annotation.campaigns.progress import counted_assignments
from annotation.models import Assignment, Campaign, Comment, Item, Ruling, RulingLook
from annotation.models.work import ANSWERED_AT
from annotation.work.settling import RULED, rulings_in_force
from genomes.models import Sighting
from ideagene.db.prepared import prepared_for_each
from ideagene.db.transactions import batches
from ideagene.models import Member
from ideagene.projects.news import News


def original_id(ruling: Ruling) -> int:
    return ruling.origin_id or ruling.pk


def standing_rulings(item_ids: Iterable[int]) -> dict[int, Ruling]:
    """The ruling that stands, by the id of each item that has one."""
    rulings = rulings_in_force().select_related("conflict").order_by("pk")
    return {
        each.conflict.item_id: each for some in batches(item_ids) for each in rulings.filter(conflict__item__in=some)
    }


def record_reading(member: Member, items: Collection[Item], rulings: Iterable[Ruling]) -> None:
    """Someone who has read a ruling is never given its topic afterwards, and their answers on it stand."""
    Sighting.record(member, {item.topic for item in items}, Sighting.Of.ANSWERS)
    record_looks(member, rulings)


def record_looks(member: Member, rulings: Iterable[Ruling]) -> None:
    looks = [RulingLook(member=member, ruling_id=original_id(ruling)) for ruling in rulings]
    RulingLook.objects.bulk_create(looks, ignore_conflicts=True)


def has_counted_answer(member: Member) -> Exists:
    return Exists(Assignment.objects.filter(item=OuterRef("pk"), member=member, state=Assignment.State.ANSWERED))


def _ruled_items(member: Member) -> QuerySet[Any]:
    """Each has the time of its ruling as `ruled_at`, and says whether the member `has_read` it."""
    standing = rulings_in_force().filter(conflict__item=OuterRef("pk")).order_by("-pk")
    original = Coalesce("origin", "pk", output_field=BigIntegerField())
    made_at = Coalesce("origin__created_at", "created_at")
    return (
        Item.objects.filter(may_read_ruling(member), campaign__project=member.project_id, state__in=RULED)
        .annotate(
            ruled_at=Subquery(standing.values_list(made_at)[:1]),
            original=Subquery(standing.values_list(original)[:1]),
        )
        .annotate(has_read=Exists(RulingLook.objects.filter(member=member, ruling=OuterRef("original"))))
    )


def _is_own(member: Member) -> Q:
    return Q(has_counted_answer(member)) & rulings_are_shown()


def rulings_for(member: Member) -> QuerySet[Item]:
    """The items with a ruling on the member's answer. Adjudicators and admins also get the others. Newest first.

    That an item has a ruling tells that its answers differed, so a page of this list goes through `show_listed`.
    """
    items = _ruled_items(member).annotate(is_own=_is_own(member))
    items = items.filter(is_own=True) if member.only_annotates else items
    said = Comment.objects.filter(item=OuterRef("pk"), is_retracted=False).values("item").annotate(number=Count("pk"))
    items = items.annotate(said=Coalesce(Subquery(said.values("number")), 0))
    return items.select_related("campaign").defer("gold", "shown", "suggestion").order_by("-ruled_at", "-pk")


def keep_to_unread(items: QuerySet[Any], campaign_id: int) -> QuerySet[Item]:
    """Of `rulings_for`, those that a campaign's line in the news counts. Once they are all read, the whole list."""
    unread = items.filter(campaign=campaign_id, is_own=True, has_read=False)
    return unread if unread.exists() else items


def show_listed(items: Iterable[Item], member: Member) -> list[Item]:
    items = list(items)
    Sighting.record(member, {item.topic for item in items}, Sighting.Of.LABEL)
    return items


def news_of_rulings(member: Member, since: datetime) -> Iterator[News]:
    """One line for each campaign. It names no item, so it tells of none that its answers differed."""
    if not member.is_annotator:
        return
    url = reverse("rulings", args=[member.project.slug])
    for campaign_id, name, number, at in _unread_by_campaign(member):
        if at >= since:
            text = ngettext(
                "%(number)s ruling on an answer of yours in %(campaign)s is ready to read.",
                "%(number)s rulings on your answers in %(campaign)s are ready to read.",
                number,
            )
            yield News(text % {"number": number, "campaign": name}, f"{url}?unread_in={campaign_id}", at)


@prepared_for_each
def _unread_by_campaign(member: Member) -> QuerySet[Item, Any]:
    opened_at = Coalesce("campaign__rulings_shown_since", "campaign__created_at")
    shown_at = Greatest("ruled_at", opened_at, output_field=DateTimeField())
    answered = member.assignments.filter(state=Assignment.State.ANSWERED).values("item")
    unread = _ruled_items(member).filter(rulings_are_shown(), pk__in=answered, has_read=False)
    return unread.values_list("campaign", "campaign__name").annotate(Count("pk"), at=Max(shown_at))


def answers_after_feedback(campaign: Campaign) -> QuerySet[Assignment]:
    """The counted answers that someone gave after they had read one of the campaign's rulings."""
    looks = RulingLook.objects.filter(member=OuterRef("member"), ruling__conflict__item__campaign=campaign)
    answers = counted_assignments(campaign).alias(given_at=ANSWERED_AT)
    return answers.filter(Exists(looks.filter(created_at__lt=OuterRef("given_at"))))
