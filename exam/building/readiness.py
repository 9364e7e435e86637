"""How near a project is to each task type, found by letting the generators try its labels, and then made-up ones."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import TypedDict

from django.urls import reverse

from annotation.campaigns.gold import gold_campaigns
from annotation.models import Campaign
from exam.blinding import is_blind
from exam.building.generators import GENERATORS, Generator
from exam.building.gold import UNLABELLED, Edge, GoldData, LineageData, PaperData, read_project, unverified_sources
from exam.building.made_up_labels import LABEL_KINDS, MADE_UP, MadeUpLabels
from exam.building.masking import Masker
from exam.building.prompts import Question, Unsuitable
from exam.task_types import TASK_TYPES, TaskType
from ideagene.jobs.reports import Progress, SlowReport
from ideagene.models import Member, Project
from ideagene.text import count_of

# Questions are counted up to this number.
ENOUGH = 10
# This bounds the work in a large project.
LINEAGES_TRIED = 40
# It stands among the kinds of label for the types that no label on the present lineages would give.
LINEAGES = "lineages"


class TypeReadiness(TypedDict):
    task_type: str
    title: str
    # How many can be written now, up to `enough`.
    questions: int
    # For a type without any: what one needs, the kinds of label that would give it, and the number of new labels.
    needs: str
    missing: list[str]
    labels: int | None


class Advice(TypedDict):
    kind: str
    title: str
    detail: str
    # The codes of the types for which it is enough, and of those that need other labels too.
    unlocks: list[str]
    helps: list[str]
    action: str
    url: str


class Readiness(TypedDict):
    ready: int
    enough: int
    # The most useful comes first.
    advice: list[Advice]
    types: list[TypeReadiness]
    is_partial: bool
    # Whether the project has too many lineages to try them all. It may then be ready for more than is said.
    is_sampled: bool


def assess_readiness(
    project: Project,
    *,
    include_imported: bool,
    include_single: bool,
    by: Member | None,
    progress: Progress | None = None,
) -> Readiness:
    """Steps and papers that `by` is blind to are left out, as they are from a build."""
    unverified = [*unverified_sources(include_imported), UNLABELLED]
    data, masker = read_project(project, unverified=unverified, include_single=include_single, by=by), Masker([], [])
    tried = _most_promising(data.lines)

    @cache
    def with_labels(*kinds: str) -> GoldData:
        made_up = MadeUpLabels(tried, kinds, keeps_unlabelled=include_imported)
        return replace(data, lines=made_up.lines).material(masker)

    def assess(task: TaskType) -> TypeReadiness:
        generator = GENERATORS[task.code]

        def first_question(kinds: list[str]) -> Question | None:
            return next(_questions(generator, with_labels(*kinds)), None)

        number = len(list(islice(_questions(generator, with_labels()), ENOUGH)))
        row: TypeReadiness = {
            "task_type": task.name,
            "title": task.title,
            "questions": number,
            "needs": "",
            "missing": [],
            "labels": None,
        }
        if number:
            return row
        row["needs"], row["missing"] = f"It needs {generator.needs}.", [LINEAGES]
        if question := first_question(kinds := list(LABEL_KINDS)):
            for kind in reversed(LABEL_KINDS):
                fewer = [other for other in kinds if other != kind]
                if fewer and (found := first_question(fewer)):
                    kinds, question = fewer, found
            row["missing"], row["labels"] = kinds, _count_new_labels(question, with_labels())
        return row

    types: list[TypeReadiness] = []
    for task in TASK_TYPES.values():
        if progress:
            progress(len(types), len(TASK_TYPES))
        types.append(assess(task))
    lacking = MadeUpLabels(data.lines, LABEL_KINDS, keeps_unlabelled=True).lacking
    advice = [_advise(project, kind, types, len(lacking[kind])) for kind in [*LABEL_KINDS, LINEAGES]]
    advice.sort(key=lambda each: (-len(each["unlocks"]), -len(each["helps"])))
    return {
        "ready": sum(row["questions"] > 0 for row in types),
        "enough": ENOUGH,
        "advice": [each for each in advice if each["unlocks"] or each["helps"]],
        "types": types,
        "is_partial": bool(by and is_blind(by)),
        "is_sampled": len(tried) < len(data.lines),
    }


def _assess_for(admin: Member, progress: Progress, **scope: bool) -> Readiness:
    return assess_readiness(admin.project, by=admin, progress=progress, **scope)


READINESS = SlowReport("exam readiness", "Find the task types that are ready", _assess_for)


def _count_new_labels(question: Question, present: GoldData) -> int:
    """Those that the key rests on, and one in each lineage that gives distractors and has no label yet."""
    new = {basis for some in question.bases.values() for basis in some if basis.source.startswith(MADE_UP)}
    labelled = {work.paper for line in present.lines for work in line.versions}
    further = {work.line for work in question.works if work.paper not in labelled}
    further -= {edge.source.line for edge in question.edges}
    further -= {work.line for work in question.works if work.basis in new}
    return max(len(new) + len(further), 1)


def _most_promising(lines: list[LineageData]) -> list[LineageData]:
    """The lineages with the most kinds of label, then those that share a paper, then the longest. The order stays."""
    *lineages, loose = lines
    homes = Counter(paper for line in lineages for paper in line.papers)

    def promise(line: LineageData) -> tuple[int, bool, int]:
        parts: list[Edge | PaperData] = [*line.edges, *line.works]
        labels = {name for each in parts for name, value in vars(each).items() if value}
        gold = {type(each) for each in parts if each.basis and each.basis.item}
        return len(labels) + len(gold), any(homes[paper] > 1 for paper in line.papers), len(line.edges)

    best = set(sorted(lineages, key=promise, reverse=True)[:LINEAGES_TRIED])
    return [*(line for line in lineages if line in best), loose]


def _questions(generator: Generator, material: GoldData) -> Iterator[Question]:
    subjects = list(generator.subjects(material))
    random.Random(0).shuffle(subjects)
    for number, subject in enumerate(subjects):
        with suppress(Unsuitable):
            generator.write(question := Question(material, "", number, 0), subject)
            yield question


def _advise(project: Project, kind: str, types: list[TypeReadiness], lacking: int) -> Advice:
    waiting = {TASK_TYPES[row["task_type"]].code: row["missing"] for row in types if kind in row["missing"]}
    # New lineages need labels too.
    alone = [code for code, missing in waiting.items() if missing == [kind] and kind != LINEAGES]
    if label := LABEL_KINDS.get(kind):
        title, detail = label.title, f"Missing for {count_of(lacking, label.unit)}. {label.hint}".strip()
        action, url = _campaign_link(project, label.campaign)
    else:
        title, detail = "More or longer lineages", "No label on the present ones would give these types."
        action, url = "Go to the lineages", reverse("lineages", args=[project.slug])
    return {
        "kind": kind,
        "title": title,
        "detail": detail,
        "unlocks": alone,
        "helps": [code for code in waiting if code not in alone],
        "action": action,
        "url": url,
    }


def _campaign_link(project: Project, kind: str) -> tuple[str, str]:
    """A campaign that is under way comes before a new one, which would ask for the same labels again."""
    if running := gold_campaigns(project).filter(kind=kind).exclude(status=Campaign.Status.CLOSED).last():
        return f"Go on with {running.name}", running.get_absolute_url()
    return f"Open a {kind} campaign", reverse("campaign-new", args=[project.slug, kind])
