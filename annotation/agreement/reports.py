"""A campaign's agreement report: measuring it from the counted answers, and keeping the stored one current."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from annotation.agreement.figures import JudgeTest, ReportDetails
from annotation.agreement.judges import PersonsLabel, measure_model
from annotation.agreement.withdrawn import measure_with_withdrawn
from annotation.campaigns.progress import counted_assignments, withdrawn_assignments
from annotation.kinds import AnyKind, Data, get_kind
from annotation.models import AgreementReport, Campaign, Item
from annotation.models.campaigns import cell_key
from annotation.models.work import ANSWERED_AT
from ideagene.db.transactions import batches, snapshot
from ideagene.grouping import group_by_key
from ideagene.jobs import queue
from ideagene.models import Job, Source

if TYPE_CHECKING:
    from ideagene.stats.labels import Label

TASK = "agreement"
# A report that an earlier version stored lacks this detail, and is computed again.
LATEST_DETAIL = "judge_tests"


class CountedAnswer(NamedTuple):
    author: str
    at: datetime
    data: Data
    guideline: int
    source: str
    suggestion_shown: bool
    saw_earlier_label: bool


def measure_campaign(campaign: Campaign, *, progress: Callable[[int, int], None] | None = None) -> AgreementReport:
    """Compute the report for the answers as they stand, without storing it."""
    # These load numpy, which start-up does without.
    from annotation.agreement import details
    from ideagene.stats.labels import Label, Labels

    rows: defaultdict[str, list[PersonsLabel]] = defaultdict(list)
    suggested: defaultdict[str, list[Label]] = defaultdict(list)
    drafters: dict[Hashable, str] = {}
    scores: defaultdict[str, dict[int, float]] = defaultdict(dict)
    facts: dict[Hashable, details.ItemFacts] = {}
    doubts, asked = Counter[str](), Counter[tuple[str, str]]()
    with snapshot():
        # The custom questions are read together with the revision.
        campaign = Campaign.objects.get(pk=campaign.pk)
        kind = get_kind(campaign)
        anchoring = details.Anchoring(kind)
        report = AgreementReport(campaign=campaign, revision=campaign.revision, fields={})
        report.withdrawn = withdrawn_assignments(campaign).count()
        if report.withdrawn:
            report.with_withdrawn = measure_with_withdrawn(campaign, campaign.live_items())
        domains = kind.domains(campaign.project)
        for item, answers in _answered_items(campaign):
            for answer in answers:
                doubts["unsure"] += "unsure" in answer.data
                doubts["simulated"] += answer.source == Source.SIMULATION
                doubts["saw_earlier_label"] += answer.saw_earlier_label
                doubts["suggestion_shown"] += answer.suggestion_shown
                asked[item.topic, answer.author] += 1
            sure = [answer for answer in answers if "unsure" not in answer.data]
            for answer in sure:
                is_aided = item.is_assisted or answer.suggestion_shown or answer.saw_earlier_label
                for field, unit, value in kind.labels(answer.data):
                    if value is not None:
                        label = Label(item.pk, unit, answer.author, value)
                        rows[field].append(PersonsLabel(label, is_aided, answer.source == Source.SIMULATION))
            if item.suggestion:
                drafters[item.pk] = item.suggested_by or "the model"
            if item.suggestion and "unsure" not in item.suggestion:
                for field, unit, value in kind.labels(item.suggestion):
                    if value is not None:
                        suggested[field].append(Label(item.pk, unit, None, value))
            is_assisted = item.is_assisted or any(answer.suggestion_shown for answer in answers)
            anchoring.add(item, [answer.data for answer in sure], is_assisted=is_assisted)
            if len(sure) > 1:
                for name, score in kind.pair_scores(item, [answer.data for answer in sure]).items():
                    scores[name][item.pk] = score
            # An item with one answer counts in the label shares of kappa and AC1, so it must be in its group too.
            if sure:
                facts[item.pk] = details.ItemFacts(
                    domain=domains.get(item.group, ""),
                    guidelines={answer.guideline for answer in sure},
                    finished=max(answer.at for answer in sure).date(),
                    is_assisted=is_assisted,
                    is_shared=len(sure) > 1,
                )

    groupings = details.group_items(facts)
    report.details = ReportDetails(
        fields={},
        scores={name: details.compute_mean_score([*by_item.values()]) for name, by_item in scores.items()},
        score_anchoring=anchoring.score_figures(scores),
        doubts={**doubts, "repeated": asked.total() - len(asked)},
        judge_tests=list(_test_suggestions(kind, drafters, suggested, rows)),
    )
    for number, field in enumerate(kind.agreement_fields):
        if progress:
            progress(number, len(kind.agreement_fields))
        labels = Labels.of((each.label for each in rows.pop(field, [])), kind.scale(field))
        report.fields[field] = details.compute_figures(labels)
        own, cells = details.compute_details(labels, groupings)
        report.details["fields"][field] = own | {"anchoring": anchoring.figures(field, labels)}
        report.cells |= {cell_key(field, *cell): items for cell, items in cells.items()}
    return report


def _test_suggestions(
    kind: AnyKind,
    drafters: Mapping[Hashable, str],
    suggested: "Mapping[str, Sequence[Label]]",
    people: Mapping[str, Sequence[PersonsLabel]],
) -> Iterator[JudgeTest]:
    """Test each model on its own drafts. An item that no model drafted counts as one that it skipped."""
    for model, field in product(sorted(set(drafters.values())), kind.agreement_fields):
        own = [label for label in suggested.get(field, []) if drafters[label.item] == model]
        given = [each for each in people.get(field, []) if drafters.get(each.label.item, model) == model]
        unaided = {each.label[:2] for each in given if not each.is_aided}
        # A genome that is written unaided shares no gene with the model's, so more items would not help there.
        if any(not label.unit or label[:2] in unaided for label in own):
            yield measure_model(model, own, given, kind.scale(field), field=field, title=kind.field_title(field))


def _answered_items(campaign: Campaign) -> Iterator[tuple[Item, list[CountedAnswer]]]:
    columns = ["data", "guideline__version", "source", "suggestion_shown", "saw_earlier_label"]
    answers = counted_assignments(campaign).order_by("pk")
    rows = answers.values_list(
        "item", "member__user__username", ANSWERED_AT, *(f"answer__{column}" for column in columns)
    )
    for ids in batches(sorted(set(answers.values_list("item", flat=True)))):
        given = group_by_key((item_id, CountedAnswer(*row)) for item_id, *row in rows.filter(item__in=ids))
        yield from ((item, given[item.pk]) for item in campaign.items.filter(pk__in=ids).order_by("pk"))


def store_report(report: AgreementReport) -> None:
    names = "revision", "fields", "withdrawn", "with_withdrawn", "details", "cells"
    parts = {name: getattr(report, name) for name in names}
    AgreementReport.objects.update_or_create(campaign=report.campaign, defaults=parts)


def stored_report(campaign: Campaign) -> AgreementReport | None:
    """Return the report without its `details` and `cells`, which only `blinding` hands out."""
    return (
        AgreementReport.objects.filter(campaign=campaign, details__has_key=LATEST_DETAIL)
        .defer("details", "cells")
        .first()
    )


def is_current(report: AgreementReport | None, campaign: Campaign) -> bool:
    return report is not None and report.revision >= campaign.revision


def refresh_report(campaign: Campaign) -> None:
    """Request a new report unless the stored one is current."""
    if not is_current(stored_report(campaign), campaign):
        request_report(campaign)


def request_report(campaign: Campaign) -> Job:
    title = f"Agreement in {campaign}"
    return queue.enqueue(project=campaign.project, task=TASK, title=title, key=_job_key(campaign), campaign=campaign.pk)


def last_job(campaign: Campaign) -> Job | None:
    return campaign.project.jobs.filter(key=_job_key(campaign)).order_by("pk").last()


def _job_key(campaign: Campaign) -> str:
    return f"agreement-{campaign.pk}"


def wait_for_report(campaign: Campaign, *, seconds: float) -> AgreementReport | None:
    """Request a current report and wait up to `seconds` for it. After that, return the stored one, if any."""
    deadline = time.monotonic() + seconds
    # A job that was already running may have read older answers, so one more may be needed.
    for _ in range(2):
        if is_current(stored_report(campaign), campaign):
            break
        queue.wait_for(request_report(campaign), seconds=deadline - time.monotonic())
    return stored_report(campaign)
