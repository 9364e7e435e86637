"""Who must not see what. Every query for answers, labels, gold or an item's state is filtered by `in_sight`."""

from django.db import transaction
from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.db.models.lookups import In

from annotation.models import Assignment, Campaign, Item
from annotation.participants import campaigns_annotated_by
from annotation.training.trials import fresh_for
from genomes.models import Sighting
from ideagene.errors import Forbidden
from ideagene.models import Event, Member


def has_seen_answers(member: Member, topic: str = "topic") -> Exists:
    return Exists(Sighting.objects.filter(member=member, of=Sighting.Of.ANSWERS, topic=OuterRef(topic)))


def blind_items(member: Member) -> QuerySet[Item]:
    """The items on which the member's own judgment may still be asked for, or changed."""
    items = Item.with_trials.filter(campaign__project=member.project_id)
    is_live = ~Q(campaign__status=Campaign.Status.CLOSED)
    own_trial = Assignment.objects.filter(item=OuterRef("pk"), member=member, is_final=False)
    in_training = (is_live & Q(is_trial=True) & Exists(own_trial)) | _could_be_tried_on(member)
    is_real = is_live & Q(is_trial=False)
    if member.only_annotates:
        return items.filter(is_real | in_training)
    # Whatever their roles are now: an admin could drop the annotator role, look, and take it back.
    could_revise = Q(is_frozen=False) & Exists(_own_answer(member).filter(is_final=False))
    return items.filter((is_real & (_could_be_given(member) | could_revise)) | in_training)


def _could_be_tried_on(member: Member) -> Q:
    """The item's gold is a known answer that the member may yet be asked for, even if its own campaign is closed."""
    annotated = campaigns_annotated_by(member).exclude(status=Campaign.Status.CLOSED)
    return Q(Exists(fresh_for(member).filter(item=OuterRef("pk"), campaign__in=annotated)))


def _own_answer(member: Member) -> QuerySet[Assignment]:
    return Assignment.objects.filter(item=OuterRef("pk"), member=member, state=Assignment.State.ANSWERED)


def _could_be_given(member: Member) -> Q:
    is_asked = Q(state=Item.State.OPEN, campaign__in=campaigns_annotated_by(member))
    return is_asked & ~Exists(_own_answer(member)) & ~has_seen_answers(member)


def yet_to_answer(member: Member) -> QuerySet[Item]:
    """Those that the member could be given and has not skipped, in campaigns that are not closed."""
    skipped = Assignment.objects.filter(item=OuterRef("pk"), member=member, state=Assignment.State.SKIPPED)
    return Item.objects.filter(_could_be_given(member), ~Exists(skipped)).exclude(
        campaign__status=Campaign.Status.CLOSED
    )


def not_to_be_ruled_on(member: Member) -> Q:
    """An imported or drafted label would sway a ruling too. An admin needs the labels, so theirs is only recorded."""
    if member.is_admin or not member.is_adjudicator:
        return Q()
    return Q(~Exists(Item.objects.filter(topic=OuterRef("topic"), state__in=[Item.State.OPEN, Item.State.CONFLICT])))


def not_blind(member: Member, topic: str) -> Q:
    return Q(~Exists(blind_items(member).filter(topic=OuterRef(topic))))


def in_sight(member: Member, topic: str = "topic") -> Q:
    """A condition for rows that have a topic, at the lookup `topic`."""
    visible = not_blind(member, topic)
    if member.only_annotates:
        # Not before a campaign either: what they read today, they may be asked tomorrow.
        asked = Item.objects.filter(topic=OuterRef(topic), campaign__status=Campaign.Status.CLOSED)
        visible &= Q(Exists(asked))
    return visible


def telling_events(member: Member) -> Q:
    """That an item was ruled on or reopened would tell that its answers differed."""
    hidden = Item.with_trials.filter(~in_sight(member), campaign__project=member.project_id)
    return Q(detail__has_key="item") & Q(In(Cast(KT("detail__item"), BigIntegerField()), hidden.values("pk").query))


def can_see(member: Member, item: Item) -> bool:
    return Item.objects.filter(in_sight(member), pk=item.pk).exists()


def require_sight(member: Member, item: Item) -> None:
    if not can_see(member, item):
        raise Forbidden("You are blind to this item, because you could still answer it or revise your answer.")


def _revisable_answers(member: Member, item: Item) -> QuerySet[Assignment]:
    return member.assignments.filter(
        item__topic=item.topic, item__is_frozen=False, state=Assignment.State.ANSWERED, is_final=False
    ).exclude(campaign__status=Campaign.Status.CLOSED)


def could_be_asked(member: Member, item: Item) -> bool:
    """Whether the member could still be given the item or a twin. Making an answer final would then show nothing."""
    return blind_items(member).filter(_could_be_given(member) | _could_be_tried_on(member), topic=item.topic).exists()


@transaction.atomic
def give_up_revising(*, member: Member, item: Item) -> None:
    """Make the member's answers on the item's topic final, which lets them see the others."""
    own = _revisable_answers(member, item)
    for campaign in Campaign.objects.filter(pk__in=own.values("campaign")).order_by("pk"):
        campaign.lock()
    if own.update(is_final=True):
        Event.record(member.project_id, member, "answer.final", item=item.pk)
