"""How far a campaign has come, and what stands in its way."""

from collections import Counter, defaultdict
from typing import Any, TypedDict

from django.db.models import Aggregate, Count, Exists, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotation import routing
from annotation.blinding import visible_flags, visible_to
from annotation.campaigns import spot_checks
from annotation.kinds import get_kind
from annotation.models import Assignment, Campaign, Flag, Item
from annotation.models.spot_checks import IS_REAL_WORK
from annotation.participants import adjudicators_of, annotators_of
from annotation.training import qualification
from genomes.models import Sighting
from ideagene.db.conditions import written_out
from ideagene.db.prepared import prepared_for_each
from ideagene.grouping import group_by_key
from ideagene.models import Member
from ideagene.text import count_of

State = Assignment.State
# What stands for the state of an item that the reader is blind to.
HIDDEN = "hidden"


def counted_assignments(campaign: Campaign) -> QuerySet[Assignment]:
    """The answered assignments on real, live items. Agreement and every count of answers use these."""
    answered = campaign.assignments.filter(state=State.ANSWERED, item__is_trial=False)
    return answered.exclude(item__state=Item.State.SUPERSEDED)


def withdrawn_assignments(campaign: Campaign) -> QuerySet[Assignment]:
    """The assignments on live items whose answers an admin withdrew."""
    return work_in(campaign, State.WITHDRAWN).filter(item__is_trial=False)


def work_in(campaign: Campaign, state: State) -> QuerySet[Assignment]:
    """The assignments on live items that count as a person's work. Spot checks do, although they are in no gold."""
    return campaign.assignments.filter(IS_REAL_WORK, state=state).exclude(item__state=Item.State.SUPERSEDED)


def item_counts(campaign: Campaign) -> dict[str, int]:
    """The number of items in each state, and of counted `answers`."""
    by_state = dict(campaign.items.values_list("state").annotate(Count("pk")))
    return dict.fromkeys(Item.State.values, 0) | by_state | {"answers": counted_assignments(campaign).count()}


def needed_answers(campaign: Campaign, size: int) -> int:
    """How many answers the campaign's `size` live items need in all."""
    if not campaign.extra_share:
        return size * campaign.overlap
    return campaign.live_items().aggregate(total=Sum("overlap", default=0))["total"]


def seen_item_counts(campaign: Campaign, reader: Member) -> Counter[str]:
    """The number of items in each state, where those that the reader is blind to count as `hidden`."""
    counts = Counter(dict(_seen_states(reader, campaign)))
    counts[HIDDEN] = campaign.live_items().count() - (counts.total() - counts[Item.State.SUPERSEDED])
    return counts


@prepared_for_each
def _seen_states(reader: Member, campaign: Campaign) -> QuerySet[Item, Any]:
    return Item.objects.filter(visible_to(reader), campaign=campaign).values_list("state").annotate(Count("pk"))


@prepared_for_each
def campaign_with_progress(reader: Member, campaign_id: int) -> QuerySet[Campaign]:
    return with_progress(Campaign.objects.filter(pk=campaign_id), reader)


def with_totals(campaigns: QuerySet[Campaign], admin: Member | None = None) -> QuerySet[Campaign]:
    """`with_progress`, and the `open_flags` that the admin may see."""
    flags = visible_flags(admin) if admin else Flag.objects.all()
    open_flags = _total(flags.filter(is_resolved=False), "item__campaign")
    return with_progress(campaigns, admin).annotate(open_flags=open_flags)


def with_progress(campaigns: QuerySet[Campaign], admin: Member | None = None) -> QuerySet[Campaign]:
    """`in_conflict` counts what the admin may see. The other totals tell of no label."""
    # An answer's item is in its campaign. Unless that is said, PostgreSQL reads all items for each campaign.
    answers = Assignment.objects.filter(state=State.ANSWERED, item__is_trial=False, item__campaign=OuterRef("pk"))
    live = Item.objects.exclude(state=Item.State.SUPERSEDED)
    return campaigns.annotate(
        in_conflict=_total(Item.objects.filter(visible_to(admin) if admin else Q(), state=Item.State.CONFLICT)),
        answers_given=_total(answers.exclude(item__state=Item.State.SUPERSEDED)),
        answers_needed=_total(live, of=Sum("overlap")),
        size=_total(live),
        unanswered=_total(Item.objects.filter(state=Item.State.OPEN, is_archived=False)),
    )


def _total(rows: QuerySet[Any], campaign: str = "campaign", of: Aggregate | None = None) -> Coalesce:
    """Each total is a subquery. With a join, the others would be worked out once for each joined row."""
    own = rows.filter(**{campaign: OuterRef("pk")}).values(campaign)
    return Coalesce(Subquery(own.annotate(number=of or Count("pk")).values("number")), 0)


class PersonCounts(TypedDict):
    member: Member
    answers: int
    withdrawn: int
    skips: int
    rulings: int


def counts_by_person(campaign: Campaign) -> list[PersonCounts]:
    """How much work each present or former participant has done. The counts give no label away."""
    answers = dict(work_in(campaign, State.ANSWERED).values_list("member").annotate(Count("pk")))
    withdrawn = dict(work_in(campaign, State.WITHDRAWN).values_list("member").annotate(Count("pk")))
    skipped = campaign.assignments.filter(IS_REAL_WORK, state=State.SKIPPED, continued_as=None)
    skips = dict(skipped.values_list("member").annotate(Count("pk")))
    rulers = Member.objects.filter(rulings__conflict__item__campaign=campaign, rulings__origin=None)
    rulings = dict(rulers.values_list("pk").annotate(Count("rulings")))
    have_worked = Q(pk__in=[*answers, *withdrawn, *rulings])
    may_rule = Q(pk__in=[] if get_kind(campaign).is_opinion else adjudicators_of(campaign))
    people = Member.objects.filter(Q(pk__in=annotators_of(campaign)) | may_rule | have_worked)
    return [
        PersonCounts(
            member=m,
            answers=answers.get(m.pk, 0),
            withdrawn=withdrawn.get(m.pk, 0),
            skips=skips.get(m.pk, 0),
            rulings=rulings.get(m.pk, 0),
        )
        for m in people.select_related("user").order_by("user__key")
    ]


def stranded_items(campaign: Campaign) -> list[int]:
    """The ids of the open items that too few people can still answer: the rest skipped, saw answers or are barred.

    Someone whose answer was withdrawn is like someone who skipped.
    """
    people = list(annotators_of(campaign))
    annotators = {member.pk for member in people}
    items = campaign.items.filter(state=Item.State.OPEN, is_archived=False)
    skipped = campaign.assignments.filter(state__in=[State.SKIPPED, State.WITHDRAWN], item__in=items)
    seen = Sighting.objects.filter(of=Sighting.Of.ANSWERS, member__in=annotators, topic__in=items.values("topic"))
    by_kind: defaultdict[int, set[int]] = defaultdict(set)
    for item, members in get_kind(campaign).barred_among(items, people):
        by_kind[item].update(members)
    by_work = group_by_key([*skipped.values_list("item", "member"), *seen.values_list("topic", "member")])
    is_doubtful = Q(pk__in=written_out(by_kind)) | Q(pk__in=skipped.values("item")) | Q(topic__in=seen.values("topic"))
    outsiders = routing.outsiders_by_group(campaign, annotators)
    short = {}
    for pk, topic, group, overlap in items.filter(is_doubtful).values_list("pk", "topic", "group", "overlap"):
        if len(left := annotators.difference(by_kind[pk], by_work[pk], by_work[topic], outsiders[group])) < overlap:
            short[pk] = left, overlap
    answers = counted_assignments(campaign).filter(item__in=written_out(short))
    authors = group_by_key(answers.values_list("item", "member"))
    return [pk for pk, (left, overlap) in short.items() if len(left.union(authors[pk])) < overlap]


def backlog_warnings(campaign: Campaign) -> list[str]:
    """The campaign's warnings, and one about stranded items, which the backlog's expected dates ignore."""
    stuck = 0 if campaign.is_closed else len(stranded_items(campaign))
    note = f"Too few people are left for {count_of(stuck, 'open item')}. The expected dates assume that you add some."
    return campaign_warnings(campaign) + ([note] if stuck else [])


def campaign_warnings(campaign: Campaign) -> list[str]:
    """What the lead should know about the people in a campaign."""
    if campaign.is_closed:
        return []
    annotators = annotators_of(campaign)
    found = []
    if (number := annotators.count()) < campaign.most_overlap:
        which = "Each item needs" if number < campaign.overlap else "Some items need"
        needed = campaign.overlap if number < campaign.overlap else campaign.most_overlap
        found.append(
            f"{which} {count_of(needed, 'answer')}, and the campaign has "
            f"{count_of(number, 'annotator')}. Invite more people."
        )
    if not get_kind(campaign).is_opinion and not adjudicators_of(campaign).exists():
        found.append("The project has no adjudicator yet, so conflicts will wait.")
    found += routing.staffing_warnings(campaign) + qualification.training_warnings(campaign)
    found += spot_checks.staffing_warnings(campaign)
    topics = campaign.items.filter(state=Item.State.OPEN, is_archived=False).values("topic")
    seen = Sighting.objects.filter(of=Sighting.Of.LABEL, member__in=annotators, topic__in=topics)
    # Whoever read a reply to their flag had the item by then. Their marked answers are counted where they arrive.
    seen = seen.filter(~Exists(Flag.objects.filter(author=OuterRef("member"), item__topic=OuterRef("topic"))))
    by_name = seen.values_list("member__user__username").annotate(Count("pk")).order_by("member__user__username")
    for name, number in by_name:
        found.append(
            f"{name} has seen earlier labels for {count_of(number, 'open item')}. Their answers to those are "
            "marked in the release; take them out of the campaign if they must be fully blind."
        )
    return found
