"""Model runs that draft genomes or diffs: choosing their subjects, drafting one, and reporting on a run.

However often a job runs, it stores one draft. A report has counts and causes, and never a gene or a label.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import Count, Exists, OuterRef, QuerySet

from genomes.extraction.prompt_versions import get_version, name_prompts, number_in, require_room, use_version
from genomes.extraction.prompts import source_detail
from genomes.genes.versions import add_draft, lock_paper, steps_with_genes
from genomes.models import Diff, Gene, Genome, Node, Paper, PaperText, PromptVersion, Step
from genomes.models.genes import load_genomes
from ideagene.errors import Invalid, Refusal
from ideagene.jobs.worker import Attempt
from ideagene.llm import runs
from ideagene.llm.config import get_model
from ideagene.llm.jobs import Store
from ideagene.llm.kinds import RunKind
from ideagene.llm.progress import RunDescription, describe_run, totals_of
from ideagene.models import Member, ModelRun, ModelUnit, Project, Role, Source

if TYPE_CHECKING:
    from ideagene.llm.client import Client

GENOME_TASK = "draft genes"
DIFF_TASK = "draft diff"
UNCHANGED = {"unchanged": 1}

TASKS = {"genomes": GENOME_TASK, "diffs": DIFF_TASK}
KINDS = {task: kind for kind, task in TASKS.items()}
MAX_CHOSEN = 10_000


@dataclass(frozen=True)
class Choice:
    """Each field narrows the run. For diffs, `papers` are the steps' targets."""

    lineages: Collection[int] = ()
    papers: Collection[int] = ()
    without_genes: bool = False
    # The most to draft, not counting what has its draft already.
    limit: int | None = None


def start_drafting(
    *,
    project: Project,
    kind: str = "genomes",
    model: str = "",
    choice: Choice | None = None,
    budget: int = runs.DEFAULT_BUDGET,
    prompt_version: int | None = None,
    by: Member | None = None,
) -> ModelRun:
    """Without `prompt_version` the run takes the project's default. Version 0 is the built-in prompts."""
    chosen_model, choice = get_model(model), choice or Choice()
    _check_choice(project, kind, choice)
    version = get_version(project, kind, prompt_version)
    require_room(chosen_model, version)
    prompts = name_prompts(kind, version)
    find = _paper_units if kind == "genomes" else _step_units
    units, new = [], 0
    for subject, title, is_drafted in find(project, choice, source_detail(chosen_model.id, prompts)):
        new += not is_drafted
        if is_drafted or choice.limit is None or new <= choice.limit:
            counts = UNCHANGED if is_drafted else {}
            units.append(ModelUnit(subject=subject, title=title, is_done=is_drafted, counts=counts))
    if not units and kind == "genomes":
        wanted = "a text and no genes" if choice.without_genes else "a text"
        raise Refusal(f"None of the chosen papers has {wanted}. A text comes with an imported abstract or PDF.")
    if not units:
        raise Refusal("No chosen step has genes on all its papers. Build a lineage, and draft its genomes first.")
    return runs.start_run(
        project=project, task=TASKS[kind], model=chosen_model, prompts=prompts, units=units, budget=budget, by=by
    )


def _check_choice(project: Project, kind: str, choice: Choice) -> None:
    if choice.limit is not None and choice.limit < 1:
        raise Invalid({"limit": ["The limit must be at least 1."]})
    if choice.without_genes and kind != "genomes":
        raise Invalid({"without_genes": ["A diff needs genes, so papers without them cannot be chosen for one."]})
    for name, ids in (("lineages", choice.lineages), ("papers", choice.papers)):
        if len(ids) > MAX_CHOSEN:
            raise Invalid({name: [f"Name at most {MAX_CHOSEN:,} {name}, or none to take all."]})
        if ids and (unknown := set(ids) - set(getattr(project, name).values_list("pk", flat=True))):
            raise Invalid({name: [f"{project} has no {name.removesuffix('s')} with the id {min(unknown)}."]})


def chosen_papers(project: Project, choice: Choice) -> QuerySet[Paper]:
    papers = project.papers.filter(is_archived=False)
    nodes = Node.objects.filter(paper=OuterRef("pk"), lineage__in=project.lineages.all())
    if choice.papers:
        papers = papers.filter(pk__in=choice.papers)
    if choice.lineages:
        papers = papers.filter(Exists(nodes.filter(lineage__in=choice.lineages)))
    if choice.without_genes:
        has_genes = Exists(Gene.objects.filter(genome=OuterRef("genome")))
        papers = papers.filter(~has_genes, ~Exists(nodes.filter(has_genes)))
    return papers


def _has_text() -> Exists:
    return Exists(PaperText.objects.filter(paper=OuterRef("pk"), is_replaced=False))


def papers_with_text(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    return papers.filter(_has_text(), is_archived=False)


def count_without_text(project: Project, choice: Choice) -> int:
    return chosen_papers(project, choice).filter(~_has_text()).count()


def ready_steps(project: Project) -> QuerySet[Step]:
    return steps_with_genes(project.lineages.all())


def count_undrafted(project: Project, kind: str, choice: Choice, detail: str) -> int:
    """How many of the chosen papers or steps lack a draft with this `source_detail`."""
    if kind == "genomes":
        return sum(not is_drafted for _, _, is_drafted in _paper_units(project, choice, detail))
    steps = _chosen_steps(project, choice)
    with_draft = steps.filter(pk__in=drafted_diffs(detail).values("step"))
    return steps.count() - sum(is_drafted for _, _, is_drafted in _units_of(with_draft, project, detail))


def _paper_units(project: Project, choice: Choice, detail: str) -> Iterator[tuple[int, str, bool]]:
    drafted = set(drafted_genomes(detail).filter(paper__project=project).values_list("paper", "text"))
    with_draft = {paper for paper, _ in drafted}
    papers = papers_with_text(chosen_papers(project, choice)).annotate(text_count=Count("texts"))
    for paper in papers.only("title", "short_name", "project").order_by("pk"):
        is_drafted = paper.pk in with_draft
        if is_drafted and paper.text_count > 1 and (text := paper.best_text()):
            is_drafted = (paper.pk, text.pk) in drafted
        yield paper.pk, str(paper), is_drafted


def _step_units(project: Project, choice: Choice, detail: str) -> Iterator[tuple[int, str, bool]]:
    return _units_of(_chosen_steps(project, choice), project, detail)


def _chosen_steps(project: Project, choice: Choice) -> QuerySet[Step]:
    steps = ready_steps(project)
    if choice.lineages:
        steps = steps.filter(lineage__in=choice.lineages)
    if choice.papers:
        steps = steps.filter(target__paper__in=choice.papers)
    return steps


def _units_of(steps: QuerySet[Step], project: Project, detail: str) -> Iterator[tuple[int, str, bool]]:
    drafted = {(step, *ids) for step, ids in drafted_diffs(detail).filter(step__lineage__project=project)}
    for step in steps.select_related("target__paper").prefetch_related("sources__paper").order_by("pk").iterator(500):
        yield step.pk, _step_title(step), (step.pk, *step_genome_ids(step)) in drafted


def _step_title(step: Step) -> str:
    return f"{' + '.join(str(source.paper) for source in step.sources.all())} → {step.target.paper}"


def list_subjects(project: Project, kind: str, most: int) -> list[tuple[int, str]]:
    """The ids and titles of the first papers or steps that could be drafted."""
    if kind == "genomes":
        return [(paper.pk, str(paper)) for paper in papers_with_text(project.papers.all()).order_by("pk")[:most]]
    steps = ready_steps(project).select_related("target__paper").prefetch_related("sources__paper")
    return [(step.pk, _step_title(step)) for step in steps.order_by("pk")[:most]]


def drafted_genomes(detail: str) -> QuerySet[Genome]:
    return Genome.objects.filter(source=Source.MODEL, source_detail=detail)


def drafted_diffs(detail: str) -> QuerySet[Diff, tuple[int, list[int]]]:
    """Which steps have a draft, and on which genomes. No label is read."""
    return Diff.objects.filter(source=Source.MODEL, source_detail=detail).values_list("step", "genome_ids")


def step_genome_ids(step: Step) -> list[int]:
    return [node.genome_id for node in step.nodes()]


def version_of(run: ModelRun) -> PromptVersion | None:
    """The version that the run began with, whatever the default is by now."""
    return get_version(run.project, KINDS[run.task], number_in(run.prompts))


def _draft_genome(paper_id: int, client: "Client", attempt: Attempt) -> Store:
    from genomes.extraction.drafts import draft_genome  # It loads pydantic.

    paper = Paper.objects.filter(pk=paper_id).first()
    if paper is None or (text := paper.best_text()) is None:
        raise Refusal("The paper is gone, or has no text.")
    version = version_of(client.run)
    detail = source_detail(client.model.id, name_prompts("genomes", version))
    earlier = drafted_genomes(detail).filter(text=text)
    if earlier.exists():
        return lambda: UNCHANGED
    examples = use_version(client, version, text)
    draft = draft_genome(client, text, attempt.report)

    def store() -> dict[str, int]:
        # Locked first, so that two jobs on one paper cannot both find no draft.
        lock_paper(paper_id)
        if earlier.exists():
            return UNCHANGED
        add_draft(text=text, genes=draft.genes, contribution_type=draft.contribution_type, source_detail=detail)
        return draft.counts | examples

    return store


def _draft_diff(step_id: int, client: "Client", attempt: Attempt) -> Store:
    from genomes.extraction.drafts import draft_diff

    steps = Step.objects.filter(pk=step_id)
    gone = Refusal("The step is no longer in its lineage.")
    if (step := steps.first()) is None:
        raise gone
    version = version_of(client.run)
    ids, detail = step_genome_ids(step), source_detail(client.model.id, name_prompts("diffs", version))

    def is_drafted() -> bool:
        return (step_id, ids) in drafted_diffs(detail).filter(step=step_id)

    if is_drafted():
        return lambda: UNCHANGED
    genomes = load_genomes(ids)
    if len(ids) < 2 or not all(genome.genes.all() for genome in genomes.values()):
        raise Refusal("A paper of this step has no genes.")
    in_order = [genomes[pk] for pk in ids]
    examples = use_version(client, version, in_order)
    dynamics, answer = draft_diff(client, in_order)

    def store() -> dict[str, int]:
        if steps.select_for_update(no_key=True).first() is None:
            raise gone
        if is_drafted():
            return UNCHANGED
        provenance = {"source": Source.MODEL, "source_detail": detail}
        Diff.from_answer(answer, step_id=step_id, genome_ids=ids, dynamics=dynamics, **provenance).save()
        return examples

    return store


DRAFTING = RunKind("draft-run", {GENOME_TASK: _draft_genome, DIFF_TASK: _draft_diff}, role=Role.CURATOR)


class DraftRun(RunDescription):
    kind: str
    unchanged: int
    genes: int
    ungrounded: int
    doubted: int
    surplus: int
    several_roles: int
    evidence_found: int
    prompt_version: int
    examples_sent: int
    examples_barred: int
    examples_too_long: int


def describe_draft_run(run: ModelRun) -> DraftRun:
    totals = totals_of(run)
    return {
        **describe_run(run),
        "kind": KINDS[run.task],
        "unchanged": totals["unchanged"],
        "genes": totals["genes"],
        "ungrounded": totals["ungrounded"],
        "doubted": totals["doubted"],
        "surplus": totals["surplus"],
        "several_roles": totals["several_roles"],
        "evidence_found": totals["evidence_found"],
        "prompt_version": number_in(run.prompts),
        "examples_sent": totals["examples_sent"],
        "examples_barred": totals["examples_barred"],
        "examples_too_long": totals["examples_too_long"],
    }
