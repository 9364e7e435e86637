"""A campaign's spot checks as a whole: its sample, the share that was overturned, and what stands in the way."""

from collections import Counter
from typing import TypedDict

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT

from annotation import routing
from annotation.blinding import is_withheld
from annotation.kinds import AnyKind, get_kind
from annotation.models import Answer, Assignment, Campaign, Item, Ruling, SpotCheck
from annotation.models.campaigns import WITH_GOLD
from annotation.models.spot_checks import FINISHED
from annotation.models.work import HOLDING
from annotation.participants import adjudicator_ids, adjudicators_of, annotators_of
from annotation.work import adjudication
from annotation.work.spot_checks import Outcome, has_third_person, is_drawn
from genomes.models import Sighting
from ideagene.db.conditions import written_out
from ideagene.db.transactions import batches, snapshot
from ideagene.errors import Invalid
from ideagene.grouping import group_by_key
from ideagene.models import Member
from ideagene.stats.binomial import exact_interval
from ideagene.text import count_of

PROPOSED_SHARE = 10
RESOLUTIONS = ["agreed", "adjudicated", "single"]
COMPARED = [*FINISHED, Outcome.DISPUTED]
UNANSWERED = [*HOLDING, Assignment.State.LAPSED]
NO_ERROR_RATE = "This is no error rate: the checkers can share a mistake, and a ruling can be wrong."


def validate_share(kind: AnyKind, share: int, *, is_pilot: bool = False) -> None:
    if not 0 <= share <= 100:
        raise Invalid({"spot_check_share": ["The share of spot checks is a percentage from 0 to 100."]})
    if share and (kind.is_opinion or is_pilot):
        which = "a pilot" if is_pilot else f"{kind.a_code} campaign"
        raise Invalid({"spot_check_share": [f"Spot checks are for gold that is released, and {which} makes none."]})


def draw_sample(campaign: Campaign, share: int) -> None:
    """Change the share. Checks that are begun go on, and stay in the figure. The caller holds the campaign's lock.

    A lower share drops the items that nobody was handed. If the team could check only some kind of item, the figure is
    then about that kind.
    """
    campaign.spot_check_share, campaign.has_spot_checks = share, campaign.has_spot_checks or bool(share)
    campaign.save(update_fields=["spot_check_share", "has_spot_checks"])
    campaign.items.filter(is_sampled=True).update(is_sampled=False)
    subjects = list(campaign.live_items().values_list("pk", "subject"))
    for ids in batches(pk for pk, subject in subjects if is_drawn(campaign, subject)):
        Item.objects.filter(pk__in=ids).update(is_sampled=True)


class Overturned(TypedDict):
    """`share` is `overturned` over `checked`. The upper end of `ci` counts all that await as overturned."""

    checked: int
    overturned: int
    share: float | None
    ci: tuple[float, float] | None
    awaiting_checker: int
    awaiting_ruling: int


class SpotCheckFigures(TypedDict):
    """The items are grouped by how their gold had been settled before the check."""

    sampled_percent: int
    overall: Overturned
    agreed: Overturned
    adjudicated: Overturned
    single: Overturned


class SpotCheckReport(SpotCheckFigures):
    """Of the checks that wait, those that nobody on the team can take, and those on which nobody can rule."""

    no_checker: int
    no_third_person: int


def _checks(campaign: Campaign) -> QuerySet[SpotCheck]:
    checks = SpotCheck.objects.filter(item__campaign=campaign, item__is_archived=False)
    return checks.exclude(item__state=Item.State.SUPERSEDED)


def _awaiting_checker(campaign: Campaign) -> QuerySet[Item]:
    """A check that was handed out stays here when the share is lowered, since hard items are the ones left undone."""
    checks = SpotCheck.objects.filter(item=OuterRef("pk"))
    is_due = Q(is_sampled=True) | Q(Exists(checks.filter(outcome=Outcome.WAITING)))
    gold = campaign.items.filter(is_due, state__in=WITH_GOLD, is_archived=False)
    return gold.filter(~Exists(checks.filter(outcome__in=COMPARED)))


def measure_spot_checks(campaign: Campaign, among: QuerySet[Item] | None = None) -> SpotCheckFigures:
    counts = {name: Counter[str]() for name in RESOLUTIONS}
    compared, waiting = _checks(campaign).filter(outcome__in=COMPARED), _awaiting_checker(campaign)
    if among is not None:
        compared, waiting = compared.filter(item__in=among), waiting.filter(pk__in=among)
    for resolution, outcome, number in compared.values_list("resolution", "outcome").annotate(Count("pk")):
        counts[resolution][outcome] = number
    for resolution, number in waiting.values_list(KT("gold__resolution")).annotate(Count("pk")):
        counts[resolution][Outcome.WAITING] = number
    return SpotCheckFigures(
        sampled_percent=campaign.spot_check_share,
        overall=_overturned(sum(counts.values(), Counter[str]())),
        agreed=_overturned(counts["agreed"]),
        adjudicated=_overturned(counts["adjudicated"]),
        single=_overturned(counts["single"]),
    )


def _overturned(counts: Counter[str]) -> Overturned:
    """The share alone would run low: a match needs no ruling, and it is the hard items that people skip."""
    checked = sum(counts[outcome] for outcome in FINISHED)
    overturned, disputed = counts[Outcome.OVERTURNED], counts[Outcome.DISPUTED]
    return Overturned(
        checked=checked,
        overturned=overturned,
        share=overturned / checked if checked else None,
        ci=exact_interval(overturned, checked, disputed + counts[Outcome.WAITING]) if checked else None,
        awaiting_checker=counts[Outcome.WAITING],
        awaiting_ruling=disputed,
    )


def report_for(campaign: Campaign, reader: Member) -> SpotCheckReport | None:
    """None without spot checks, and while the reader is blind to an item, since the counts tell how items ended."""
    if not campaign.has_spot_checks:
        return None
    with snapshot():
        return None if is_withheld(campaign, reader) else _report(campaign)


def _report(campaign: Campaign) -> SpotCheckReport:
    waiting = Item.objects.none() if campaign.is_closed else _awaiting_checker(campaign).filter(is_sampled=True)
    can_be_ruled_on = has_third_person(adjudicators_of(campaign))
    held_back = waiting.filter(~can_be_ruled_on).count()
    return SpotCheckReport(
        **measure_spot_checks(campaign),
        no_checker=_count_without_checker(campaign, waiting.filter(can_be_ruled_on)),
        no_third_person=held_back + _count_without_third_person(campaign),
    )


def count_finishable(campaign: Campaign) -> int:
    """How many of the unfinished checks the present team can go on with, while the campaign is open."""
    begun = campaign.assignments.filter(item__spot_check__outcome=Outcome.WAITING, state__in=UNANSWERED)
    is_offered = Q(is_sampled=True) | Q(pk__in=begun.values("item__spot_check__item"))
    waiting = _awaiting_checker(campaign).filter(is_offered, has_third_person(adjudicators_of(campaign)))
    can_be_checked = waiting.count() - _count_without_checker(campaign, waiting)
    return can_be_checked + _disputed(campaign).count() - _count_without_third_person(campaign)


def _disputed(campaign: Campaign) -> QuerySet[Item]:
    return Item.with_trials.filter(pk__in=_checks(campaign).filter(outcome=Outcome.DISPUTED).values("copy"))


def _count_without_third_person(campaign: Campaign) -> int:
    return adjudication.without_third_person(campaign, _disputed(campaign)).count()


def _count_without_checker(campaign: Campaign, waiting: QuerySet[Item]) -> int:
    """How many of the items nobody has begun or could be given. This is `checkable_by` for all annotators at once."""
    rows = list(waiting.values_list("pk", "topic", "group"))
    items, at_quota = Item.objects.filter(pk__in=written_out(row[0] for row in rows)), routing.at_their_quota(campaign)
    people = [member for member in annotators_of(campaign) if member.pk not in at_quota]
    able = [member for member in people if not member.may_view]
    checkers, adjudicators = {member.pk for member in able}, adjudicator_ids(campaign)
    held = campaign.assignments.filter(item__spot_check__outcome=Outcome.WAITING, state__in=UNANSWERED)
    begun = set(held.filter(member__in=people).values_list("item__spot_check__item", flat=True))
    had = Assignment.objects.filter(item__topic__in=items.values("topic")).values_list("item__topic", "member")
    seen = Sighting.objects.filter(member__in=checkers, topic__in=items.values("topic")).values_list("topic", "member")
    answered = Answer.objects.filter(assignment__item__in=items).values_list("assignment__item", "assignment__member")
    ruled = Ruling.objects.filter(conflict__item__in=items).values_list("conflict__item", "adjudicator")
    met, involved = group_by_key([*had, *seen]), group_by_key([*answered, *ruled])
    barred = group_by_key(get_kind(campaign).barred_among(items, able))
    outsiders = routing.outsiders_by_group(campaign, checkers)

    def has_checker(pk: int, topic: str, group: int) -> bool:
        third = adjudicators.difference(involved[pk])
        return any(third - {member} for member in checkers.difference(met[topic], outsiders[group], *barred[pk]))

    return sum(not (pk in begun or has_checker(pk, topic, group)) for pk, topic, group in rows)


def staffing_warnings(campaign: Campaign) -> list[str]:
    """What the size of the team means for spot checks, whatever anyone answers."""
    if not campaign.spot_check_share:
        return []
    found, annotators = [], list(annotators_of(campaign))
    if len(annotators) <= campaign.overlap or all(member.may_view for member in annotators):
        found.append(
            f"A spot check needs an annotator beyond the {campaign.overlap} who answered the item, and one who is no "
            "admin or viewer. Until the campaign has one, checks wait. It can be finished and released all the same."
        )
    if adjudicators_of(campaign).count() == 1:
        found.append(
            "Nobody rules on a spot check of their own ruling, and the project has one adjudicator. Until it has a "
            "second, only items without a ruling are checked."
        )
    return found


def groups_of(figures: SpotCheckFigures) -> dict[str, Overturned]:
    """By their names in a table. Items with one answer are left out where there are none."""
    groups = {"All": figures["overall"], "Agreed": figures["agreed"], "Adjudicated": figures["adjudicated"]}
    return groups | ({"Single answer": figures["single"]} if any(figures["single"].values()) else {})


def share_in_words(group: Overturned) -> str:
    if group["share"] is None or group["ci"] is None:
        return "none checked"
    low, high = group["ci"]
    return f"{group['share']:.1%} ({low:.1%} to {high:.1%})"


def describe_spot_checks(figures: SpotCheckFigures) -> str:
    """The result in sentences that a paper's methods section can take."""
    (_, overall), *parts = groups_of(figures).items()
    sentences = [
        "A random sample of the settled items was drawn to be answered again, blind, by an annotator who had not met "
        "them, with each difference from the gold going to a ruling by a third person."
    ]
    if overall["checked"]:
        apart = "; ".join(
            f"{name.lower()} items: {part['overturned']:,} of {part['checked']:,}, {share_in_words(part)}"
            for name, part in parts
            if part["checked"]
        )
        sentences += [
            f"The gold was overturned on re-check in {overall['overturned']:,} of "
            f"{count_of(overall['checked'], 'item')}, {share_in_words(overall)}; {apart}.",
            "In brackets are exact 95% intervals.",
            NO_ERROR_RATE,
        ]
    else:
        sentences.append("No such check was finished.")
    if waiting := overall["awaiting_checker"]:
        sentences.append(f"The sample has {count_of(waiting, 'more item')} that nobody had checked.")
    if disputed := overall["awaiting_ruling"]:
        sentences.append(f"No ruling had been made on {count_of(disputed, 'difference')}.")
    if overall["checked"] and (waiting or disputed):
        sentences.append("Such gold is released as it stood, and the upper end of an interval counts it as overturned.")
    return " ".join(sentences)
