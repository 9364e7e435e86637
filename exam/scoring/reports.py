"""The accuracy of systems. Their stored replies are marked against the current keys whenever a report is made."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypedDict, cast

from django.core.cache import cache
from django.db.models import Q, QuerySet, Sum

from arena.blinding import visible_proposals
from arena.models import Proposal, System
from arena.pes.scores import load_system_scores
from exam.answer_fields import slots_of
from exam.blinding import live_instances, reveal_exam
from exam.digests import prompt_digest
from exam.files import group_by_type
from exam.layout import ParsedItem
from exam.models import Exam, ExamItem, ExamReply, Instance, Sitting
from exam.scoring.baselines import best_constant_reply, guessing_chance
from exam.scoring.conditions import Conditions, conditions_of
from exam.scoring.marking import ReplyOutcome, Result, make_result
from exam.scoring.shortcuts import FEWEST_ITEMS, best_scores, significant, try_shortcuts
from exam.task_types import AXES, FIELD_FAMILIES
from ideagene.grouping import group_by_key
from ideagene.llm.failures import Cause
from ideagene.llm.progress import RunDescription, describe_run, with_states
from ideagene.models import Member, ModelUnit
from ideagene.text import name_key

Interval = tuple[float, float] | None
# The seconds for which the shortcuts of a type stay in the cache.
SHORTCUTS_KEPT = 24 * 3600
# For more items than this, all of a sitting's replies are read.
NAMED_IN_QUERY = 500


class Accuracy(TypedDict):
    items: int
    accuracy: float | None
    accuracy_ci: Interval


class Summary(Accuracy):
    """`accuracy` is the mean over task types, and `item_accuracy` the mean over items."""

    item_accuracy: float | None
    item_accuracy_ci: Interval
    by_axis: dict[str, Accuracy]
    by_type: dict[str, Accuracy]


class StrongestShortcut(TypedDict):
    """The program that is farthest from chance on one part of a type's keys. The audit reports it if `is_found`."""

    part: str
    program: str
    accuracy: float
    chance: float
    is_found: bool


# Each item's score, and the type's strongest shortcut if it has enough items.
_Shortcuts = tuple[list[float], StrongestShortcut | None]


class ShortcutSummary(Summary):
    strongest: dict[str, StrongestShortcut]


class Baselines(TypedDict):
    guessing: Summary
    constant: Summary
    shortcut: ShortcutSummary


class OutcomeCounts(TypedDict):
    right: int
    wrong: int
    no_answer: int
    out_of_tokens: int
    service_failure: int


class FieldFailures(TypedDict):
    stated: int
    failed: int
    # Of the share that failed. Several replies to one item are not independent.
    failed_ci: Interval


class Figures(Summary):
    outcomes: OutcomeCounts
    failed_fields: dict[str, FieldFailures]


class NamedSummary(Summary):
    name: str


class NamedFigures(Figures):
    name: str


class SystemFigures(NamedFigures, Conditions):
    id: int


class SittingReport(SystemFigures):
    exam: int
    is_withdrawn: bool
    unanswered: int
    prompt_tokens: int | None
    completion_tokens: int | None
    floors: Baselines
    run: RunDescription | None


class HeredityPair(TypedDict):
    name: str
    accuracy: float
    accuracy_ci: Interval
    heredity: float
    heredity_ci: Interval


class HeredityComparison(TypedDict):
    systems: list[HeredityPair]
    spearman: float | None
    spearman_ci: Interval


class ExamRow(TypedDict):
    id: int
    name: str
    items: int


class SetAside(TypedDict):
    """The work on items that a corrected exam has rewritten or dropped."""

    replies: int
    answers: int


class ExamReport(ExamRow):
    hidden: int
    retired: int
    set_aside: SetAside
    floors: Baselines
    systems: list[SystemFigures]
    heredity: HeredityComparison | None


class ReplyRow(TypedDict):
    prompt_tokens: int | None
    completion_tokens: int | None
    instance_id: str
    prompt_digest: str
    system: str
    system_message: str | None
    max_tokens: int | None
    reply: str
    earlier_reply: str | None
    finish_reason: str | None
    error: str | None
    correct: bool | None
    outcome: ReplyOutcome
    failed: list[str]


@dataclass(frozen=True)
class MarkedReply:
    sitting: Sitting
    instance: Instance
    result: Result
    # None if a run's call failed. The reply's text is loaded only `with_texts`.
    reply: ExamReply | None
    error: str

    def as_data(self) -> ReplyRow:
        return {
            "prompt_tokens": self.reply.prompt_tokens if self.reply else None,
            "completion_tokens": self.reply.completion_tokens if self.reply else None,
            "instance_id": self.instance.key,
            "prompt_digest": prompt_digest(self.instance.prompt),
            "system": self.sitting.system,
            "system_message": self.sitting.message_sent,
            "max_tokens": self.reply.max_tokens if self.reply else self.sitting.max_tokens,
            "reply": self.reply.text if self.reply else "",
            "earlier_reply": self.reply.earlier_text if self.reply else None,
            "finish_reason": "length" if self.reply and self.reply.is_cut_off else None,
            "error": self.error or None,
            "correct": self.result.correct,
            "outcome": self.result.ending,
            "failed": self.result.failed,
        }


def mark_all(
    sittings: Iterable[Sitting], instances: Iterable[Instance], *, with_texts: bool = False
) -> list[MarkedReply]:
    """Mark the replies in the order of the items. An item that a system has not been asked yet has no entry."""
    by_id, asked = {sitting.pk: sitting for sitting in sittings}, {instance.pk: instance for instance in instances}
    stored, units = ExamReply.objects.filter(sitting__in=by_id), _failed_units(by_id)
    if len(asked) <= NAMED_IN_QUERY:
        stored, units = stored.filter(instance__in=asked), units.filter(subject__in=asked)
    found: defaultdict[int, dict[int, tuple[ExamReply | None, str]]] = defaultdict(dict)
    for subject, sitting_id, error in units.values_list("subject", "run__sitting", "job__error"):
        found[subject][sitting_id] = None, error or "The call failed."
    for each in stored if with_texts else stored.defer("text", "earlier_text"):
        found[each.instance_id][each.sitting_id] = each, each.error
    marked = []
    for pk, instance in asked.items():
        item = instance.as_item()
        slots = slots_of(item) if found[pk] else []
        for sitting_id, (reply, error) in sorted(found[pk].items()):
            parsed, is_cut_off = (reply.parsed, reply.is_cut_off) if reply else ({}, False)
            result = make_result(item, slots, parsed, is_cut_off=is_cut_off, error=error)
            marked.append(MarkedReply(by_id[sitting_id], instance, result, reply, error))
    return marked


def _failed_units(sitting_ids: Iterable[int]) -> QuerySet[ModelUnit]:
    """The item at which a run's budget stopped it was not asked, so no service failed."""
    units = ModelUnit.objects.filter(run__sitting__in=sitting_ids).exclude(cause=Cause.BUDGET)
    return with_states(units).filter(state="failed")


def reveal_asked(sitting: Sitting, viewer: Member) -> QuerySet[Instance]:
    """The items that the system was asked. The viewer is never given any item of the exam afterwards."""
    is_asked = Q(pk__in=sitting.replies.values("instance")) | Q(pk__in=_failed_units([sitting.pk]).values("subject"))
    return reveal_exam(sitting.exam, viewer).filter(is_asked)


def describe_replies(sitting: Sitting, instances: Iterable[Instance]) -> list[ReplyRow]:
    return [each.as_data() for each in mark_all([sitting], instances, with_texts=True)]


def reply_rows(sitting: Sitting, viewer: Member) -> list[ReplyRow]:
    return describe_replies(sitting, reveal_asked(sitting, viewer))


def build_report(exam: Exam, viewer: Member | None) -> ExamReport:
    """Report on the items that the viewer may see, with the best system first."""
    instances = live_instances(exam, viewer)
    sittings = list(exam.sittings.filter(is_withdrawn=False).select_related("run").order_by("pk"))
    results = group_by_key((each.sitting.pk, each.result) for each in mark_all(sittings, instances))
    conditions = conditions_of(sittings)
    systems: list[SystemFigures] = [
        {"id": each.pk, "name": each.system, **conditions[each.pk], **compute_figures(results[each.pk])}
        for each in sittings
    ]
    systems.sort(key=lambda system: -(system["accuracy"] or 0))
    return {
        "id": exam.pk,
        "name": exam.name,
        "items": len(instances),
        "hidden": exam.instances.filter(is_retired=False).count() - len(instances),
        "retired": exam.instances.filter(is_retired=True).count(),
        "set_aside": count_set_aside(exam),
        "floors": compute_baselines(instance.as_item() for instance in instances),
        "systems": systems,
        "heredity": compare_with_heredity(exam, sittings, systems, viewer),
    }


def count_set_aside(exam: Exam) -> SetAside:
    gone = Instance.with_removed.filter(exam=exam, is_removed=True).values("pk")
    replies = ExamReply.objects.filter(instance__in=gone)
    return {"replies": replies.count(), "answers": exam.answered_assignments().filter(item__subject__in=gone).count()}


def describe_sitting(sitting: Sitting, viewer: Member | None) -> SittingReport:
    instances = live_instances(sitting.exam, viewer)
    return summarise_sitting(sitting, mark_all([sitting], instances), len(instances))


def summarise_sitting(sitting: Sitting, marked: list[MarkedReply], items: int) -> SittingReport:
    """The baselines are computed on the items that the system was marked on."""
    counted = [each.instance.as_item() for each in marked if each.result.correct is not None]
    tokens = sitting.replies.aggregate(read=Sum("prompt_tokens"), written=Sum("completion_tokens"))
    return {
        **compute_figures([each.result for each in marked]),
        "id": sitting.pk,
        "name": sitting.system,
        **conditions_of([sitting])[sitting.pk],
        "exam": sitting.exam_id,
        "is_withdrawn": sitting.is_withdrawn,
        "unanswered": items - len(counted),
        "prompt_tokens": tokens["read"],
        "completion_tokens": tokens["written"],
        "floors": compute_baselines(counted),
        "run": describe_run(sitting.run) if sitting.run else None,
    }


def compute_figures(results: Sequence[Result]) -> Figures:
    """Several replies to one item share its weight, and a failed call has no weight."""
    marks = group_by_key(((r.task_type, r.instance_id), r.correct) for r in results if r.correct is not None)
    outcomes = Counter(result.ending.value for result in results)
    return {
        **summarise_scores((name, fmean(each)) for (name, _), each in marks.items()),
        "outcomes": cast(OutcomeCounts, {code: outcomes[code] for code in ReplyOutcome.values}),
        "failed_fields": {family: _count_failures(results, family) for family in FIELD_FAMILIES},
    }


def compute_baselines(items: Iterable[ExamItem]) -> Baselines:
    by_type = group_by_type(items)
    chances = ((name, guessing_chance(item)) for name, some in by_type.items() for item in some)
    best = {name: best_constant_reply(some) for name, some in by_type.items()}
    constant = ((name, each.accuracy) for name, each in best.items() for _ in range(each.items))
    tried = {name: _remembered_shortcuts(some) for name, some in by_type.items()}
    shortcut = ((name, score) for name, (scores, _) in tried.items() for score in scores)
    strongest = {name: each for name, (_, each) in sorted(tried.items()) if each}
    return {
        "guessing": summarise_scores(chances, is_exact=True),
        "constant": summarise_scores(constant, is_exact=True),
        "shortcut": {**summarise_scores(shortcut, is_exact=True), "strongest": strongest},
    }


def _remembered_shortcuts(items: list[ExamItem]) -> _Shortcuts:
    """Every view of a report would try the same items again. The key is their content, so a correction counts."""
    digest = hashlib.sha256(json.dumps(items).encode()).hexdigest()
    return cast(_Shortcuts, cache.get_or_set(f"shortcuts/{digest}", lambda: _score_shortcuts(items), SHORTCUTS_KEPT))


def _score_shortcuts(items: list[ExamItem]) -> _Shortcuts:
    tried = try_shortcuts([ParsedItem(item) for item in items])
    scores, found = best_scores(tried, list(map(guessing_chance, items))), significant(tried)
    if not tried or len(items) < FEWEST_ITEMS:
        return scores, None
    top = max(found or tried, key=lambda each: each.distance)
    figures: StrongestShortcut = {
        "part": top.part,
        "program": top.program,
        "accuracy": top.accuracy,
        "chance": top.chance,
        "is_found": bool(found),
    }
    return scores, figures


def summarise_scores(scored: Iterable[tuple[str, float]], *, is_exact: bool = False) -> Summary:
    """Summarise pairs of an item's type and its score. A baseline `is_exact`, and has no interval."""
    scores = group_by_key(sorted(scored))

    def mean(groups: Iterable[list[float]]) -> Accuracy:
        return _mean_of_means([group for group in groups if group], is_exact)

    pooled = mean([[score for group in scores.values() for score in group]])
    axes = {axis: [group for name, group in scores.items() if name.startswith(axis)] for axis in AXES}
    return {
        **mean(scores.values()),
        "item_accuracy": pooled["accuracy"],
        "item_accuracy_ci": pooled["accuracy_ci"],
        "by_axis": {axis: mean(groups) for axis, groups in axes.items() if groups},
        "by_type": {name: mean([group]) for name, group in scores.items()},
    }


def _mean_of_means(groups: list[list[float]], is_exact: bool) -> Accuracy:
    """The interval is Wilson's at Kish's effective size, because items of small types weigh more."""
    from ideagene.stats.shares import wilson

    if not groups:
        return {"items": 0, "accuracy": None, "accuracy_ci": None}
    mean, size = fmean(map(fmean, groups)), len(groups) ** 2 / sum(1 / len(group) for group in groups)
    return {"items": sum(map(len, groups)), "accuracy": mean, "accuracy_ci": None if is_exact else wilson(mean, size)}


def _count_failures(results: Sequence[Result], family: str) -> FieldFailures:
    from ideagene.stats.shares import estimate_share_by_item

    stated = [((r.task_type, r.instance_id), not r.families[family]) for r in results if family in r.families]
    failed = sum(has_failed for _, has_failed in stated)
    return {"stated": len(stated), "failed": failed, "failed_ci": estimate_share_by_item(stated).ci}


def compare_with_heredity(
    exam: Exam, sittings: Sequence[Sitting], systems: Sequence[SystemFigures], viewer: Member | None
) -> HeredityComparison | None:
    """Pair each system's accuracy with its heredity in the arena, or give None if no system has both.

    A system is found in the arena by its name, by a former name, or else by its model.
    """
    from ideagene.stats.correlation import spearman

    proposals = visible_proposals(viewer) if viewer else Proposal.objects.filter(system__project=exam.project)
    scores = load_system_scores(proposals)
    writers = list(System.objects.filter(pk__in=scores).order_by("-pk"))
    named = {name_key(each.model_id): each.pk for each in writers}
    named |= {name_key(name): each.pk for each in writers for name in each.former_names}
    named |= {name_key(each.name): each.pk for each in writers}
    models = {each.pk: name_key(each.run.model_id) for each in sittings if each.run}
    rows: dict[int, HeredityPair] = {}
    # A system that sat twice counts once, with its first attempt.
    for system in sorted(systems, key=lambda system: system["id"]):
        writer = named.get(name_key(system["name"])) or named.get(models.get(system["id"], "?"))
        if writer and system["accuracy"] is not None and writer not in rows:
            mean = scores[writer].heredity
            rows[writer] = {
                "name": system["name"],
                "accuracy": system["accuracy"],
                "accuracy_ci": system["accuracy_ci"],
                "heredity": cast(float, mean.value),
                "heredity_ci": mean.ci,
            }
    if not rows:
        return None
    pairs = sorted(rows.values(), key=lambda row: -row["accuracy"])
    rho = spearman([row["accuracy"] for row in pairs], [row["heredity"] for row in pairs])
    return {"systems": pairs, "spearman": rho.value, "spearman_ci": rho.ci}
