"""Starting and removing a comparison, and its runs, which draft as a real run does and keep the drafts aside."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.draft_comparisons.gold import draw_sample, usable_items
from annotation.models import ComparedDraft, DraftComparison, Item
from annotation.releases.paper_splits import example_papers
from genomes.extraction.prompt_versions import get_version, name_prompts, number_in, require_room, use_version
from genomes.models import PaperText, PromptVersion
from genomes.models.genes import load_genomes
from genomes.papers.topics import papers_in
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.jobs.worker import Attempt
from ideagene.llm import runs
from ideagene.llm.config import Model, get_model
from ideagene.llm.failures import Cause, ModelFailure
from ideagene.llm.jobs import Store, Work
from ideagene.llm.kinds import RunKind
from ideagene.models import Event, Member, ModelRun, ModelUnit, Project

if TYPE_CHECKING:
    from ideagene.llm.client import Client

TASKS = {"genomes": "compare genomes", "diffs": "compare diffs"}
DEFAULT_SIZE = 50
MAX_SIZE = 500
MAX_RUNS = 8
MAX_SEED = 2**31 - 1
REMOVED = "Its comparison was removed."
# The model was reached and gave nothing of use. Any other cause says nothing about its drafts.
MODELS_FAULTS = {Cause.CUT_OFF, Cause.REFUSED, Cause.INVALID, Cause.EMPTY, Cause.TOO_LONG}


def list_comparisons() -> QuerySet[DraftComparison]:
    return DraftComparison.objects.filter(is_removed=False).order_by("-pk")


@transaction.atomic
def start_comparison(
    *,
    project: Project,
    kind: str = "genomes",
    models: Sequence[str] = (),
    prompt_versions: Sequence[int] = (),
    size: int = DEFAULT_SIZE,
    seed: int = 0,
    budget: int = runs.DEFAULT_BUDGET,
    by: Member | None = None,
) -> DraftComparison:
    """Start a run for each model with each version, on one sample of the gold that `by` may see.

    Without models or versions it takes the default one. Each run has the whole `budget`.
    """
    if not 1 <= size <= MAX_SIZE:
        raise Invalid({"size": [f"A sample has 1 to {MAX_SIZE} items."]})
    if not 0 <= seed <= MAX_SEED:
        raise Invalid({"seed": [f"The seed must be from 0 to {MAX_SEED:,}."]})
    chosen = _pair_up(project, kind, models, prompt_versions)
    # Two at once, as after a double click, would pay twice for the same questions.
    project.lock()
    if other := runs.live_runs(project).filter(task=TASKS[kind]).first():
        raise Outdated(f"{comparison_of(other)} is still drafting {kind}. Wait for it, or cancel it.")
    if not (items := items_to_draw(project, kind, by)):
        raise Refusal(explain_no_gold(kind, by))
    items = _without_examples(project, items, [version for _, version in chosen])
    sample = draw_sample(items, models=[model.id for model, _ in chosen], size=size, seed=seed)
    comparison = project.draft_comparisons.create(kind=kind, seed=seed, sample=sample, by=by)
    Event.record(project.pk, by, "comparison.started", comparison=comparison.pk)
    for model, version in chosen:
        units = [ModelUnit(subject=place, title=f"Item {place} of the sample") for place in range(1, len(sample) + 1)]
        prompts = name_prompts(kind, version)
        run = runs.start_run(
            project=project,
            task=TASKS[kind],
            model=model,
            prompts=prompts,
            units=units,
            budget=budget,
            by=by,
            alone=False,
        )
        comparison.runs.add(run)
    return comparison


def _pair_up(
    project: Project, kind: str, names: Sequence[str], numbers: Sequence[int]
) -> list[tuple[Model, PromptVersion | None]]:
    if (count := len({*names} or [""]) * len({*numbers} or [0])) > MAX_RUNS:
        message = f"Each model is run with each version. That makes {count:,} runs, and {MAX_RUNS} is the most."
        raise Invalid({"models": [message]})
    models = {model.name: model for model in map(get_model, names or [""])}
    versions = [get_version(project, kind, number) for number in dict.fromkeys(numbers)] or [get_version(project, kind)]
    pairs = list(product(models.values(), versions))
    for model, version in pairs:
        require_room(model, version)
    return pairs


def items_to_draw(project: Project, kind: str, by: Member | None) -> list[Item]:
    """The usable gold, less genomes that have no text to draft from."""
    return [item for item in usable_items(project, kind, by) if can_be_drafted(item, kind)]


def can_be_drafted(item: Item, kind: str) -> bool:
    return kind == "diffs" or bool(item.shown["text"])


def explain_no_gold(kind: str, by: Member | None) -> str:
    blind = ", and so is gold that you could still annotate" if by and by.is_annotator else ""
    with_text = " with a text" if kind == "genomes" else ""
    return (
        f"There are no gold {kind}{with_text} to compare on. A campaign makes them. The test split is left out{blind}."
    )


def _without_examples(project: Project, items: list[Item], versions: Sequence[PromptVersion | None]) -> list[Item]:
    """An item that shares a paper with an example would be drafted without it, and so not test that version."""
    examples = [example for version in versions if version for example in version.examples]
    taught = set[int]().union(*example_papers(project, examples))
    left = [item for item in items if taught.isdisjoint(papers_in(item.topic))]
    if not left:
        raise Refusal("All the gold shares a paper with the examples of these prompt versions, so none can be scored.")
    return left


def comparison_of(run: ModelRun) -> DraftComparison:
    return DraftComparison.objects.get(runs=run)


def cancel_comparison(*, comparison: DraftComparison, by: Member | None = None) -> None:
    if not (live := list(runs.live_runs(comparison.project).filter(draft_comparisons=comparison))):
        raise Outdated("This comparison has already ended.")
    for run in live:
        runs.cancel_run(run=run, by=by)


@transaction.atomic
def remove_comparison(*, comparison: DraftComparison, by: Member | None = None) -> None:
    """Stop it and delete its drafts. The replies stay in the cache, so the same comparison costs nothing again."""
    if list_comparisons().filter(pk=comparison.pk).update(is_removed=True):
        for run in comparison.runs.order_by("pk"):
            runs.stop_run(run, REMOVED)
        ComparedDraft.objects.filter(unit__run__draft_comparisons=comparison).delete()
        Event.record(comparison.project_id, by, "comparison.removed", comparison=comparison.pk)


def _draft_or_fail(place: int, client: "Client", attempt: Attempt) -> Store:
    """A model's own fault is its answer. The unit is then done, so that no retry gives one model a second chance."""
    try:
        return _draft(place, client, attempt)
    except ModelFailure as failure:
        if failure.cause not in MODELS_FAULTS:
            raise
        return partial(_store, place, client, {}, {"unusable": 1}, cause=failure.cause)


def _draft(place: int, client: "Client", attempt: Attempt) -> Store:
    from genomes.extraction.drafts import draft_diff, draft_genome  # It loads pydantic.

    comparison = comparison_of(client.run)
    entry = comparison.sample[place - 1]
    version = get_version(comparison.project, comparison.kind, number_in(client.run.prompts))
    if name_prompts(comparison.kind, version) != client.run.prompts:
        raise Refusal("The built-in prompts have changed since this comparison began. Start a new one.")
    content: dict[str, Any]
    if comparison.kind == "genomes":
        if (text := PaperText.objects.filter(pk=entry["text"]).first()) is None:
            raise Refusal("The paper's text is gone.")
        counts = use_version(client, version, text)
        genes = []
        for gene in draft_genome(client, text, attempt.report).genes:
            evidence = [{"quote": text.content[start:end]} for start, end in gene.spans]
            genes.append({"role": gene.role, "content": gene.content, "evidence": evidence})
        content = {"genes": genes}
    else:
        loaded = load_genomes(entry["genomes"])
        genomes = [loaded[pk] for pk in entry["genomes"]]
        counts = use_version(client, version, genomes)
        dynamics, answer = draft_diff(client, genomes)
        content = {"dynamics": dynamics, "driver": answer["driver"], "fates": answer["fates"]}
    return partial(_store, place, client, content, counts)


def _store(
    place: int, client: "Client", content: dict[str, Any], counts: dict[str, int], *, cause: str = ""
) -> dict[str, int]:
    used = client.tokens_with_cached
    fields = {"content": content, "cause": cause, "prompt_tokens": used["read"], "completion_tokens": used["written"]}
    ComparedDraft.objects.update_or_create(unit=client.run.units.get(subject=place), defaults=fields)
    return counts


class _Comparing(RunKind):
    def name_run(self, run: ModelRun) -> str:
        return f"{run.model_name} v{number_in(run.prompts)}"

    def work_for_estimate(self, task: str) -> Work:
        """An estimate warns of questions that are too long, so it must meet that failure."""
        return _draft

    def retry(self, run: ModelRun, *, budget: int | None = None, by: Member | None = None) -> None:
        if comparison_of(run).is_removed:
            raise Outdated(f"{REMOVED} Start a new one.")
        super().retry(run, budget=budget, by=by)


COMPARING = _Comparing("comparison-run", dict.fromkeys(TASKS.values(), _draft_or_fail), alone=False)
