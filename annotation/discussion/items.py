"""The discussion of an item: of any item of a closed pilot, and elsewhere of one that has been ruled on."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation import comments
from annotation.blinding import may_hear_of, rulings_are_open_to
from annotation.campaigns.items import HistoryEntry
from annotation.campaigns.pilots import require_participant
from annotation.discussion.rulings import has_counted_answer, record_reading, standing_rulings
from annotation.models import Assignment, Campaign, Comment, Item, Ruling, RulingLook
from annotation.models.campaigns import campaigns_annotated_by
from annotation.work.settling import RULED
from genomes.models import Sighting
from ideagene.db.prepared import prepared_for_each
from ideagene.db.transactions import batches
from ideagene.errors import Forbidden
from ideagene.models import Member
from ideagene.projects.news import News
from ideagene.text import shorten


@dataclass(frozen=True)
class Discussion:
    # The answers that the reader may see, and then the ruling if one stands.
    entries: list[HistoryEntry]
    comments: list[comments.ShownComment]
    # The reader is not told who answered.
    is_unnamed: bool
    ruling: Ruling | None = None


def _looks_at(topic: str | OuterRef, campaign: int | OuterRef) -> QuerySet[RulingLook]:
    """The looks at any ruling on an item, or on an earlier version of it."""
    return RulingLook.objects.filter(ruling__conflict__item__topic=topic, ruling__conflict__item__campaign=campaign)


def _has_read_a_ruling(member: Member) -> Exists:
    return Exists(_looks_at(OuterRef("topic"), OuterRef("campaign")).filter(member=member))


def discussable_items(member: Member) -> QuerySet[Item]:
    in_pilot = Q(campaign__is_pilot=True, campaign__status=Campaign.Status.CLOSED)
    if member.only_annotates:
        in_pilot &= Q(campaign__in=campaigns_annotated_by(member))
        # Whoever has read a ruling keeps the discussion while the item is reopened.
        was_given = Exists(Assignment.objects.filter(item=OuterRef("pk"), member=member))
        has_read = Q(was_given, _has_read_a_ruling(member))
        takes_part = Q(has_counted_answer(member), state__in=RULED) | has_read
    else:
        was_ruled = Exists(Ruling.objects.filter(conflict__item=OuterRef("pk")))
        takes_part = Q(was_ruled) | Q(Exists(Comment.objects.filter(item=OuterRef("pk"))))
    elsewhere = Q(campaign__is_pilot=False) & takes_part & rulings_are_open_to(member)
    return Item.objects.filter(in_pilot | elsewhere, may_hear_of(member), campaign__project=member.project_id)


def latest_version(item: Item) -> Item:
    """The item to which corrections have carried this one's work and comments."""
    while (later := Item.objects.filter(replaces=item).first()) and item.pk in later.earlier:
        item = later
    return item


def require_discussable(item: Item, member: Member) -> None:
    if item.campaign.is_pilot:
        require_participant(item.campaign, member)
        if not item.campaign.is_closed:
            raise Forbidden(_("The answers open for discussion when an admin closes the pilot."))
    if not discussable_items(member).filter(pk=item.pk).exists():
        # One sentence serves for every cause, since the cause would tell whether the answers differed.
        raise Forbidden(_("This item has no discussion that is open to you now."))
    # Being let in tells that the answers differed, even to someone who only sends a comment.
    Sighting.record(member, [item.topic], Sighting.Of.LABEL)


def _is_unnamed(item: Item, reader: Member, has_answered: bool) -> bool:
    # A settled item can be reopened, so a reader who could then rule on it must not learn who gave which answer.
    could_rule = reader.is_adjudicator and not has_answered
    # People who knew whom they are compared with could adapt to each other on the items that are left.
    return could_rule or not (reader.is_admin or item.campaign.is_closed)


@transaction.atomic
def discussion_of(item: Item, viewer: Member) -> Discussion:
    """The viewer is never given the item after this. Outside a pilot, an annotator sees only their own answer."""
    require_discussable(item, viewer)
    ruling = standing_rulings([item.pk]).get(item.pk)
    record_reading(viewer, [item], [ruling] if ruling else [])
    assignments = list(item.assignments.select_related("member__user", "answer").order_by("member__user__key"))
    given = [(each.member, each.answer.data) for each in assignments if each.answer]
    is_unnamed = _is_unnamed(item, viewer, viewer in dict(given))
    if not item.campaign.is_pilot:
        given = [pair for pair in given if ruling and (pair[0] == viewer or not viewer.only_annotates)]
    if is_unnamed:
        given.sort(key=lambda pair: repr(pair[1]))
    entries = []
    for author, data in given:
        title = _("An annotator") if is_unnamed and author != viewer else str(author)
        entries.append(HistoryEntry(title, _("you") if author == viewer else "", data, counts=True))
    if ruling:
        entries.append(HistoryEntry(_("Ruling"), _("excluded") if ruling.excludes else "", ruling.data))
    # An adjudicator who was handed the item and never answered it speaks as its adjudicator.
    judges = set(Ruling.objects.filter(conflict__item=item).values_list("adjudicator", flat=True))
    unnamed = {each.member_id for each in assignments} - judges if is_unnamed else set()
    thread = comments.show_comments(comments.in_order(item.comments.all()), viewer, unnamed)
    return Discussion(entries, thread, is_unnamed, ruling)


def add_comment(*, item: Item, text: str, by: Member) -> Comment:
    require_discussable(item, by)
    follows = (
        Q(is_admin=True)
        | Q(pk__in=item.comments.values("author"))
        | Q(pk__in=Ruling.objects.filter(conflict__item=item).values("adjudicator"))
        | Q(pk__in=_looks_at(item.topic, item.campaign_id).values("member"))
    )
    followers = Member.objects.active().filter(follows, project=by.project_id)
    return comments.write_comment(on=item, text=text, by=by, tell=followers)


def news_of_discussions(member: Member, since: datetime) -> Iterator[News]:
    """Admins follow every discussion. Others follow those in which they spoke, ruled, or read the ruling."""
    new = comments.new_comments(member, since).filter(item__campaign__project=member.project_id)
    latest = dict(new.values_list("item").annotate(Max("created_at")))
    # The items are named, or PostgreSQL may check the blinding of all before it looks for their comments.
    for some in batches(latest, 4_096):
        for pk, title in _followed_among(member, some):
            text = _("There is a new comment on “%(title)s”.") % {"title": shorten(title, 80)}
            yield News(text, reverse("pilot-item", args=[pk]) + "#comments", latest[pk])


@prepared_for_each
def _followed_among(member: Member, item_ids: list[int]) -> QuerySet[Item, tuple[int, str]]:
    items = discussable_items(member).filter(pk__in=item_ids)
    if not member.is_admin:
        has_spoken = Exists(Comment.objects.filter(item=OuterRef("pk"), author=member))
        has_ruled = Exists(Ruling.objects.filter(conflict__item=OuterRef("pk"), adjudicator=member))
        items = items.filter(has_spoken | has_ruled | _has_read_a_ruling(member))
    return items.values_list("pk", "title")
