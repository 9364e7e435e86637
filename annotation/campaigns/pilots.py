"""Pilots: opening one, and forecasting a full campaign's conflicts from its answers.

A pilot is a small campaign in which everyone answers every item. Its gold is not published."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import comb
from typing import Any

from django.db import transaction

from annotation.campaigns import lifecycle
from annotation.campaigns.progress import counted_assignments
from annotation.custom_questions.definitions import clean_questions
from annotation.guidelines import current_guideline
from annotation.kinds import KINDS, Data, choose_must_match, clean_fate_roles, get_settling_kind
from annotation.models import Campaign, Item
from annotation.participants import require_annotator
from annotation.work.settling import disputed_paths
from ideagene.errors import Invalid, Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Member, Project
from ideagene.text import count_of

DEFAULT_SIZE = 10
MAX_SIZE = 100
MAX_PEOPLE = 50
SHOWN_OVERLAPS = range(2, 6)


def default_pilot_name(project: Project, kind: str) -> str:
    return f"{KINDS[kind].title} pilot {project.campaigns.filter(kind=kind, is_pilot=True).count() + 1}"


def open_pilot(
    *,
    project: Project,
    kind: str,
    name: str = "",
    size: int = DEFAULT_SIZE,
    groups: Collection[int] | None = None,
    papers: Collection[int] = (),
    annotators: Collection[Member] = (),
    fate_roles: Collection[str] | None = None,
    custom_questions: Sequence[Any] = (),
    by: Member | None = None,
) -> Campaign:
    """Open a pilot on a random sample of the items. No `annotators` means all present ones.

    What a running campaign asks about is drawn last, since people cannot discuss it while they could be given it.
    """
    if KINDS[kind].is_opinion:
        raise Refusal("A pilot is for kinds whose conflicts are ruled on. Open a small campaign instead.")
    if not 1 <= size <= MAX_SIZE:
        raise Invalid({"size": [f"A pilot has from 1 to {MAX_SIZE} items."]})
    fate_roles = clean_fate_roles(KINDS[kind], fate_roles)
    people = list(annotators or Member.objects.active().filter(project=project, is_annotator=True))
    if not 2 <= len(people) <= MAX_PEOPLE:
        raise Invalid({"annotators": [f"A pilot needs 2 to {MAX_PEOPLE} annotators, and this has {len(people)}."]})
    by_topic = {item.topic: item for item in KINDS[kind].choose_items(project, groups, papers)}
    if not by_topic:
        raise Refusal(lifecycle.NO_ITEM_ON_PAPERS if papers else KINDS[kind].why_no_items(project))
    running = Item.objects.filter(campaign__in=project.campaigns.exclude(status=Campaign.Status.CLOSED))
    asked = set(running.filter(campaign__kind=kind).values_list("topic", flat=True))
    drawn = set(sorted(random.sample(list(by_topic), len(by_topic)), key=asked.__contains__)[:size])
    with transaction.atomic():
        current_guideline(project.pk, kind)
        name = name or default_pilot_name(project, kind)
        pilot = Campaign.objects.create(
            project=project,
            kind=kind,
            is_pilot=True,
            status=Campaign.Status.PAUSED,
            overlap=len(people),
            lease_minutes=lifecycle.DEFAULT_LEASE_MINUTES,
            must_match=choose_must_match(KINDS[kind], None, fate_roles),
            fate_roles=fate_roles,
            custom_questions=clean_questions(KINDS[kind], custom_questions),
            assisted_share=KINDS[kind].default_assisted_share,
        )
        lifecycle.change_settings(
            campaign=pilot, name=name, lease_minutes=pilot.lease_minutes, annotators=people, by=by
        )
        lifecycle.add_items(pilot, [item for topic, item in by_topic.items() if topic in drawn])
        return lifecycle.set_status(campaign=pilot, status=Campaign.Status.OPEN, by=by)


def require_participant(pilot: Campaign, member: Member) -> None:
    if member.only_annotates:
        require_annotator(pilot, member)


@dataclass(frozen=True)
class ConflictForecast:
    """The share of items that will be conflicts at one overlap, with its 95% interval."""

    overlap: int
    # The pilot's items with at least `overlap` answers.
    items: int
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class AnswerSplit:
    """An item's number of answers, and the size of each camp: matching answers that need no ruling."""

    answers: int
    camps: Sequence[int]

    def conflict_share(self, overlap: int) -> float:
        """The chance that `overlap` of the answers, picked at random, are not all in one camp."""
        return 1 - sum(comb(camp, overlap) for camp in self.camps) / comb(self.answers, overlap)


def _split_answers(item: Item, answers: Sequence[Data], must_match: Collection[str]) -> AnswerSplit:
    """An answer joins the first camp whose first answer it matches.

    Genes are matched by overlap, so for genomes this can differ slightly from comparing each set of answers anew.
    """
    kind = get_settling_kind(item.campaign)
    decisive = kind.must_match(item, must_match)
    camps: list[list[Data]] = []
    for answer in answers:
        if "unsure" not in answer:
            camp = next((c for c in camps if decisive.isdisjoint(disputed_paths(item, [c[0], answer]))), None)
            if camp:
                camp.append(answer)
            else:
                camps.append([answer])
    return AnswerSplit(len(answers), [len(camp) for camp in camps if not kind.why_ruling_needed(item, camp)])


def splits_of(pilot: Campaign, must_match: Collection[str]) -> list[AnswerSplit]:
    given = group_by_key(counted_assignments(pilot).order_by("pk").values_list("item", "answer__data"))
    return [_split_answers(item, given[item.pk], must_match) for item in pilot.items.all() if item.pk in given]


def forecast_from(splits: Sequence[AnswerSplit], overlap: int) -> ConflictForecast | None:
    """None when no item has that many answers."""
    from ideagene.stats.shares import estimate_share

    full = [split for split in splits if split.answers >= overlap]
    # Sets of answers overlap, so an item is worth no more trials than the disjoint sets that an average one gives.
    sets = sum(split.answers for split in full) / overlap / max(len(full), 1)
    found = estimate_share([split.conflict_share(overlap) * sets for split in full], [sets] * len(full))
    if found.value is None or found.ci is None:
        return None
    return ConflictForecast(overlap, found.items, found.value, *found.ci)


def forecasts(pilot: Campaign) -> list[ConflictForecast]:
    splits = splits_of(pilot, pilot.must_match)
    return [found for overlap in SHOWN_OVERLAPS if (found := forecast_from(splits, overlap))]


def latest_pilot(project_id: int, kind: str) -> Campaign | None:
    closed = Campaign.objects.filter(project=project_id, kind=kind, is_pilot=True, status=Campaign.Status.CLOSED)
    return closed.order_by("pk").last()


def describe_expected_conflicts(campaign: Campaign) -> list[str]:
    """A sentence on how many of the campaign's items will be conflicts. The list is empty without a closed pilot."""
    if (pilot := latest_pilot(campaign.project_id, campaign.kind)) is None:
        return []
    splits = splits_of(pilot, campaign.must_match)
    overlaps = list(campaign.items.values_list("overlap", flat=True))
    expected = low = high = 0.0
    for overlap in set(overlaps):
        if (found := forecast_from(splits, overlap)) is None:
            return [f"{pilot} has no item with {count_of(overlap, 'answer')}, so it gives no forecast of conflicts."]
        number = overlaps.count(overlap)
        expected, low, high = expected + number * found.share, low + number * found.low, high + number * found.high
    return [
        f"Going by {pilot}, about {expected:,.0f} of {count_of(len(overlaps), 'item')} will need an adjudicator "
        f"(95% interval {low:,.0f} to {high:,.0f})."
    ]
