"""Who may see a campaign's answers, its agreement report and a release.

Every query for answers, labels, gold or an item's state is filtered by `visible_to`. Blinding goes by topic: items on
one step or paper share a topic, so an answer to one of them would give the others away."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import BigIntegerField, Case, CharField, Exists, Expression, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import In
from django.utils.translation import gettext

from annotation.models import AgreementReport, Assignment, Campaign, DraftComparison, Flag, Hearing, Item, Release
from annotation.models.campaigns import campaigns_annotated_by, cell_key
from annotation.models.releases import ids_in
from annotation.models.training import unseen_known_items
from annotation.models.work import GIVEN
from genomes.models import Genome, Sighting, TopicChange
from ideagene.blinding import RULES
from ideagene.db.conditions import compiled_condition, written_out
from ideagene.db.prepared import prepared_for_each
from ideagene.errors import Forbidden
from ideagene.models import Event, Member, Source
from ideagene.text import count_of


def has_seen_answers(member: Member, topic: str = "topic") -> Exists:
    """A condition for rows on whose topic the member has been shown other people's answers."""
    return Exists(Sighting.objects.filter(member=member, of=Sighting.Of.ANSWERS, topic=OuterRef(topic)))


def has_not_seen_answers(member: Member, topic: str = "topic") -> Q:
    """`~has_seen_answers`.

    One download gives a member more sightings than PostgreSQL expects. As a join, it would then compare every item with
    every sighting, and the COALESCE keeps it from making one.
    """
    return ~Q(Coalesce(has_seen_answers(member, topic), False))


def blind_items(member: Member) -> QuerySet[Item]:
    """The items whose labels are hidden from the member, who could still be given them or revise an answer to them."""
    items, is_blind = Item.with_trials.filter(campaign__project=member.project_id), _is_blind_item(member)
    # The item of a step that has changed gives away the answers to what the step has become.
    changed = TopicChange.objects.filter(Exists(items.filter(is_blind, topic=OuterRef("new"))), old=OuterRef("topic"))
    return items.filter(is_blind | Q(Exists(changed), state=Item.State.SUPERSEDED))


def blind_live_items(member: Member) -> QuerySet[Item]:
    """`blind_items` for a kind whose topics never change. It nests less deeply, which SQLite limits."""
    return Item.with_trials.filter(_is_blind_item(member), campaign__project=member.project_id)


@compiled_condition
def is_blind_group(member: Member, group: Expression, kind: str) -> Q:
    """A condition for rows, such as questions, that are the group of a blind item of this kind."""
    return Q(Exists(blind_live_items(member).filter(campaign__kind=kind, group=group)))


_IS_LIVE = ~Q(campaign__status=Campaign.Status.CLOSED)


def _is_in_training(member: Member) -> Q:
    own_trial = Assignment.objects.filter(item=OuterRef("pk"), member=member, is_final=False)
    return (_IS_LIVE & Q(is_trial=True) & Exists(own_trial)) | _could_be_given_as_known_item(member)


def _is_blind_item(member: Member) -> Q:
    is_real, in_training = _IS_LIVE & Q(is_trial=False), _is_in_training(member)
    if not member.sees_running_results:
        return is_real | in_training
    # This ignores the member's roles, or an admin could drop the annotator role, look, and take the role back.
    # An item freezes when an adjudicator takes it. The member can notice that they are then no longer blind.
    is_revisable = Q(is_frozen=False) & ~Q(state=Item.State.SUPERSEDED)
    could_revise = is_revisable & Q(Exists(_own_answer(member).filter(is_final=False)))
    is_blind = (is_real & (_could_be_given(member) | could_revise)) | in_training
    # Someone who is given no items is blind only by earlier work. Told so, the database need not read every item.
    was_given = Exists(Assignment.objects.filter(item=OuterRef("pk"), member=member))
    return is_blind if member.is_annotator else Q(was_given) & is_blind


def _could_be_given_as_known_item(member: Member) -> Q:
    """A condition for items that the member may yet get in training, even if their own campaign is closed."""
    # A newcomer may look around before an admin adds them to a campaign.
    could_join = member.is_annotator and not member.sees_running_results
    campaigns = Campaign.objects.filter(project=member.project_id) if could_join else campaigns_annotated_by(member)
    live = campaigns.exclude(status=Campaign.Status.CLOSED)
    # Known items are few, so they are listed. PostgreSQL would plan an EXISTS twice.
    return Q(pk__in=unseen_known_items(member).filter(campaign__in=live).values("item"))


def _own_answer(member: Member) -> QuerySet[Assignment]:
    """A withdrawn answer is one too: its item is not given again, and it could be restored and then revised."""
    return Assignment.objects.filter(item=OuterRef("pk"), member=member, state__in=GIVEN)


def _could_be_given(member: Member) -> Q:
    is_asked = Q(state=Item.State.OPEN, campaign__in=campaigns_annotated_by(member))
    return is_asked & ~Exists(_own_answer(member)) & has_not_seen_answers(member)


def running_campaigns(project_id: int, kind: str) -> QuerySet[Campaign]:
    """The project's campaigns of this kind in which someone could still be given an item."""
    live = Campaign.objects.filter(project=project_id, kind=kind).exclude(status=Campaign.Status.CLOSED)
    return live.filter(Exists(Item.objects.filter(campaign=OuterRef("pk"), state=Item.State.OPEN)))


def yet_to_answer(member: Member) -> QuerySet[Item]:
    """The items that the member could be given and has not skipped, in campaigns that are not closed."""
    skipped = Assignment.objects.filter(item=OuterRef("pk"), member=member, state=Assignment.State.SKIPPED)
    live = Item.objects.exclude(campaign__status=Campaign.Status.CLOSED)
    return live.filter(_could_be_given(member), ~Exists(skipped))


def not_awaiting_ruling(member: Member) -> Q:
    """A condition that hides labels from an adjudicator while they could still rule on the topic.

    An imported or drafted label would sway the ruling. An admin needs the labels, so what they see is only recorded.
    """
    if member.is_admin or not member.is_adjudicator:
        return Q()
    # A copy is in conflict when a spot check differs from the gold.
    is_undecided = Q(state=Item.State.OPEN, is_trial=False) | Q(state=Item.State.CONFLICT)
    return Q(~Exists(Item.with_trials.filter(is_undecided, topic=OuterRef("topic"))))


@compiled_condition
def not_blind(member: Member, topic: Expression) -> Q:
    """A condition for rows whose topic is not that of a blind item, and has not changed into one."""
    return _on_no_topic_of(member, _is_blind_item(member), topic)


def _on_no_topic_of(member: Member, which: Q, topic: Expression) -> Q:
    changes = TopicChange.objects.filter(old=topic)
    if connection.vendor == "postgresql":
        # In SQLite's form, PostgreSQL would look up the changes for every pair of a row and a blind item.
        blind = Item.with_trials.filter(which, campaign__project=member.project_id)
        return Q(~Exists(blind.filter(topic=topic)), ~Exists(changes.filter(new__in=blind.values("topic"))))
    # The sum keeps SQLite from the index on projects, by which it would read every item for each row.
    items = Item.with_trials.alias(owner=F("campaign__project") + 0)
    blind = items.filter(which, owner=member.project_id)
    # These are two conditions side by side, because SQLite limits how deeply a query nests.
    return Q(~Exists(blind.filter(topic=topic)), ~Exists(blind.filter(topic__in=changes.values("new"))))


def visible_to(member: Member, topic: str = "topic") -> Q:
    """A condition for the rows whose answers, gold and state the member may see. `topic` is the lookup of the topic."""
    visible = not_blind(member, topic)
    if not (member.sees_running_results or member.is_curator):
        # An annotator sees a topic only after a campaign on it has closed, since they may be asked about it later.
        # A curator works on imported and drafted labels before any campaign, so what they see is only recorded.
        asked = Item.objects.filter(topic=OuterRef(topic), campaign__status=Campaign.Status.CLOSED)
        visible &= Q(Exists(asked))
    return visible


def visible_state(member: Member) -> Case:
    """An item's state, or "hidden" where the member is blind."""
    return Case(When(visible_to(member), then=F("state")), default=Value("hidden"))


def may_see_labels(member: Member) -> Q:
    return visible_to(member) & not_awaiting_ruling(member)


def hidden_topics(member: Member) -> list[str]:
    """The topics of the items on which the member may see no labels for now."""
    topics = set(_blind_topics(member))
    if is_free := not_awaiting_ruling(member):
        items = Item.with_trials.filter(campaign__project=member.project_id)
        topics.update(items.exclude(is_free).values_list("topic", flat=True))
    return sorted(topics)


@prepared_for_each
def _blind_topics(member: Member) -> QuerySet[Item, str]:
    return blind_items(member).values_list("topic", flat=True)


def rulings_are_shown() -> Q:
    """A condition for items whose campaign lets annotators read its rulings.

    Each answer stays blind to the others on its item. But a ruling on one step can hint at the next in the lineage, and
    a reader can guess that an old answer without a ruling was agreed.
    """
    return ~_IS_LIVE | Q(campaign__shows_rulings=True, campaign__is_pilot=False)


@compiled_condition
def _has_done_with(member: Member, topic: Expression) -> Q:
    """A condition for rows on whose topic the member could be given no item, and could revise no answer.

    An answer counts as revisable until its ruling is shown, although it froze when an adjudicator took the item.
    Otherwise something would appear at that moment, and tell the member that their answer is in dispute.
    """
    is_ruled = Q(state__in=[Item.State.ADJUDICATED, Item.State.EXCLUDED]) & rulings_are_shown()
    stands = is_ruled | Q(state=Item.State.SUPERSEDED) | Q(has_seen_answers(member), is_frozen=True)
    could_revise = ~stands & Exists(_own_answer(member).filter(is_final=False))
    is_real_work = _IS_LIVE & Q(is_trial=False) & (_could_be_given(member) | could_revise)
    return _on_no_topic_of(member, is_real_work | _is_in_training(member), topic)


def may_hear_of(member: Member) -> Q:
    """A condition for items whose topic can be discussed with the member, since no answer of theirs can change by it.

    For an annotator this is looser than `visible_to`, so whoever shows them such an item records that they saw its
    answers, which keeps later campaigns from giving it to them.
    """
    return _has_done_with(member, "topic") if member.only_annotates else visible_to(member)


def may_read_ruling(member: Member) -> Q:
    """A condition for items whose ruling the member may read, or know to exist."""
    return may_hear_of(member) & rulings_are_open_to(member)


def rulings_are_open_to(member: Member) -> Q:
    """What `may_read_ruling` asks besides `may_hear_of`. On its own it blinds nobody."""
    if not (member.is_annotator or member.is_adjudicator or member.is_admin):
        return Q(pk__in=[])
    return rulings_are_shown() if member.only_annotates else not_awaiting_ruling(member)


def hidden_events(member: Member) -> Q:
    """A condition for the log's events on hidden items. A ruling or a reopening would reveal that answers differed."""
    hidden = Item.with_trials.filter(~visible_to(member), campaign__project=member.project_id)
    is_hidden = Q(In(Cast(KT("detail__item"), BigIntegerField()), hidden.values("pk").query))
    # Who flagged an item would tell an adjudicator whose answer goes with the flag.
    return Q(detail__has_key="item") & (is_hidden | Q(action="item.flagged") if member.is_adjudicator else is_hidden)


def visible_flags(admin: Member) -> QuerySet[Flag]:
    """A flag can give an answer away. One that proposes a gene also tells of its paper's genome."""
    flags = Flag.objects.filter(visible_to(admin, "item__topic"), item__campaign__project=admin.project_id)
    # The other flags repeat their item's topic. Under an OR, PostgreSQL would plan the condition twice.
    of_paper = When(kind=Flag.Kind.MISSING_GENE, then=Genome.topic_in_query("genome__paper"))
    flags = flags.alias(told_topic=Case(of_paper, default="item__topic", output_field=CharField()))
    return flags.filter(not_blind(admin, "told_topic"))


def countable_flags(admin: Member) -> QuerySet[Flag]:
    """The flags whose existence the admin may know of. One from an answer tells of a label, and one from an
    adjudicator of a conflict."""
    heard = Hearing.objects.filter(conflict__item=OuterRef("item"), member=OuterRef("author"))
    return Flag.objects.filter(visible_to(admin, "item__topic") | Q(~Exists(heard), is_from_answer=False))


def may_see(member: Member, item: Item) -> bool:
    return Item.with_trials.filter(visible_to(member), pk=item.pk).exists()


def require_visible(member: Member, item: Item) -> None:
    if not may_see(member, item):
        raise Forbidden(gettext("You are blind to this item, because you could still answer it or revise your answer."))


def require_flag_visible(admin: Member, flag: Flag) -> None:
    require_visible(admin, flag.item)
    if not visible_flags(admin).filter(pk=flag.pk).exists():
        raise Forbidden(
            gettext("You are blind to this flag, because a campaign could still ask you for its paper's genes.")
        )


def could_be_asked(member: Member, item: Item) -> bool:
    """Whether the member could still be given an item on this topic. If so, a final answer would not unblind them."""
    could_be_given = _could_be_given(member) | _could_be_given_as_known_item(member)
    return blind_items(member).filter(could_be_given, topic=item.topic).exists()


@transaction.atomic
def give_up_revising(*, member: Member, item: Item) -> None:
    """Make the member's answers on the item's topic final, which lets them see the others."""
    own = member.assignments.filter(
        item__topic=item.topic, item__is_frozen=False, state__in=GIVEN, is_final=False
    ).exclude(campaign__status=Campaign.Status.CLOSED)
    for campaign in Campaign.objects.filter(pk__in=own.values("campaign")).order_by("pk"):
        campaign.lock()
    if own.update(is_final=True):
        Event.record(member.project_id, member, "answer.final", item=item.pk)


def why_withheld(campaign: Campaign, admin: Member) -> str:
    """Why the admin may not see an agreement report's details, or "" if they may.

    Totals give labels away, because a share moves when one answer arrives. Superseded items count too, since a stored
    report may hold them.
    """
    hidden = _hidden_answered_items(admin).filter(campaign=campaign).count()
    if not hidden:
        return ""
    return (
        f"You are blind to {count_of(hidden, 'answered item')} here, which you could still be given or could revise. "
        "Label shares, confusions, pairs, breakdowns and anchoring would give their labels away, so they are withheld "
        "from you until that ends, or the campaign closes. An admin who does not annotate sees them now."
    )


def is_withheld(campaign: Campaign, reader: Member) -> bool:
    """Whether `why_withheld` has a reason. This counts nothing, so it is quicker."""
    return bool(_with_hidden_answers(reader, [campaign.pk]))


def _hidden_answered_items(admin: Member) -> QuerySet[Item]:
    answered = Exists(Assignment.objects.filter(item=OuterRef("pk"), state__in=GIVEN))
    return Item.objects.filter(answered).exclude(visible_to(admin))


@prepared_for_each
def _with_hidden_answers(admin: Member, campaign_ids: list[int]) -> QuerySet[Campaign, int]:
    has_any = Exists(_hidden_answered_items(admin).filter(campaign=OuterRef("pk")))
    return Campaign.objects.filter(has_any, pk__in=campaign_ids).values_list("pk", flat=True)


def may_see_totals(campaign: Campaign, reader: Member) -> bool:
    """The coefficients, and the counts of all items by state, move with one answer. So they can tell a reader whether
    their own was matched. An admin cannot run the campaign without them, and anyone else must not be blind."""
    return reader.is_admin or not is_withheld(campaign, reader)


def agreement_details_for(campaign: Campaign, admin: Member) -> Any:
    """The agreement report's `ReportDetails`, which are empty before the first report. Raises Forbidden."""
    return _read_report(campaign, admin, "details") or {}


def agreement_cell_for(campaign: Campaign, admin: Member, field: str, row: int, column: int) -> list[int]:
    """The ids of the items behind a cell of the confusion matrix. Raises Forbidden."""
    return (_read_report(campaign, admin, "cells") or {}).get(cell_key(field, row, column), [])


def _read_report(campaign: Campaign, admin: Member, part: str) -> Any:
    # The report is read before the check, since a later report could hold an answer that the check did not see.
    found = AgreementReport.objects.filter(campaign=campaign).values_list(part, flat=True).first()
    if reason := why_withheld(campaign, admin):
        raise Forbidden(reason)
    return found


def agreement_reports_for(campaigns: Sequence[Campaign], admin: Member) -> dict[int, AgreementReport | None]:
    """The reports with their details, by the id of each campaign whose details are not withheld."""
    if not (ids := [campaign.pk for campaign in campaigns]):
        return {}
    reports = AgreementReport.objects.filter(campaign__in=ids).defer("cells", "with_withdrawn")
    times = dict(reports.values_list("campaign", "computed_at"))
    found: dict[int, AgreementReport | None] = dict.fromkeys(set(ids).difference(_with_hidden_answers(admin, ids)))
    for report in reports.filter(campaign__in=list(found)):
        if report.computed_at != times.get(report.campaign_id):
            # It is later than the check, and so could hold an answer that the check did not see.
            return agreement_reports_for(campaigns, admin)
        found[report.campaign_id] = report
    return found


def why_scores_withheld(comparison: DraftComparison, admin: Member) -> str:
    """Why the admin may not see a comparison's scores, or "" if they may.

    Scores on few items give away the gold and the models' drafts. The reason has no count, which would tell how many
    of the admin's own answers were matched.
    """
    if not comparison.items().exclude(visible_to(admin)).exists():
        return ""
    return (
        "You are blind to a part of this sample, which you could still be given or could revise. The scores would give "
        "its gold and the models' drafts away, so they are withheld from you until that ends. A comparison that you "
        "start yourself leaves such items out."
    )


def require_releases_visible(member: Member, *releases: Release, of: Sighting.Of = Sighting.Of.LABEL) -> None:
    """Refuse a member who could still be asked about something in the releases, or record what they will see."""
    held = [ids_in(release) for release in releases]
    items = Item.objects.filter(pk__in=written_out(pk for ids, _ in held for pk in ids))
    genomes = Genome._base_manager.filter(pk__in=written_out(pk for _, ids in held for pk in ids))
    # A genome's paper is read afresh, since it may have been merged into another.
    genome_topics = genomes.values(topic=Genome.topic_in_query("paper"))
    is_held = Q(topic__in=items.values("topic")) | Q(topic__in=genome_topics)
    # Most readers are blind to nothing, which is far quicker to find out.
    if blind_live_items(member).exists() and (clashes := blind_items(member).filter(is_held).count()):
        raise Forbidden(
            f"A release here holds labels or genes for {count_of(clashes, 'item')} that you could still answer or "
            "revise. Finish them and make your answers final, leave that campaign, or ask another admin."
        )
    swaying = {topic for rules in RULES for topic in rules.releases(member, releases)}
    for seen in dict.fromkeys([of, Sighting.Of.LABEL]):
        Sighting.record_all(member, items, seen)
    # Seeing imported genes biases nobody, because an audit of them shows them anyway.
    Sighting.record_all(member, genome_topics.exclude(source=Source.IMPORT), Sighting.Of.LABEL)
    Sighting.record(member, swaying, Sighting.Of.LABEL)


@transaction.atomic
def archive_for(release: Release, member: Member) -> Path:
    """The file to download. It holds people's answers, so the member is never given their items afterwards."""
    require_releases_visible(member, release, of=Sighting.Of.ANSWERS)
    for rules in RULES:
        rules.download(member, release)
    return release.archive
