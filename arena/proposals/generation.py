"""Getting proposals written: the prompt for each setting, its export for outside writers, and runs of a model.

A run's titles and counts name no system and tell nothing of a text, not even its cost in tokens: an admin may also
vote, and a length would give a side away.
"""

import json
import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.text import slugify

from arena.blinding import require_texts, show_lineage_genes
from arena.models import Commission, Proposal, Question, Setting, System
from arena.proposals.submissions import add_proposal, get_or_create_system
from genomes.blinding import hidden_steps, show_diffs
from genomes.models import Diff, Genome, Node, PaperText, Step
from genomes.models.genes import load_genomes
from ideagene.db.conditions import written_out
from ideagene.db.transactions import batches
from ideagene.errors import Forbidden, Invalid, Refusal
from ideagene.files.archives import write_zip
from ideagene.grouping import group_by
from ideagene.jobs.worker import Attempt, Commit
from ideagene.llm import config, runs
from ideagene.llm.jobs import Store
from ideagene.llm.kinds import RunKind
from ideagene.llm.progress import RunDescription, describe_run, totals_of
from ideagene.llm.prompts import Prompt
from ideagene.models import Member, ModelRun, ModelUnit, Project, Source
from ideagene.text import clean_line, shorten

if TYPE_CHECKING:
    from ideagene.llm.client import Client

TASK = "write proposal"
TEMPERATURE = 0.7
UNCHANGED = {"unchanged": 1}
PROMPT = Prompt("arena.proposals", "propose", 1)
DEFAULT_SEED = 1
MAX_SEED = 2**31 - 1
SUMMARY_WIDTH = 600
ANOTHER_MODEL = "A system of this name has another model behind it. Give this one its own name."

QuestionSetting = tuple[Question, str]


class PromptJson(TypedDict):
    question: str
    setting: Setting
    seed: int
    prompt_version: str
    prompt: str


def prompt_values(question: Question, setting: str, seed: int) -> dict[str, str]:
    """The values for `PROMPT`. The lineage setting holds labels, so give people `export_prompts` instead."""
    return next(_values_for([(question, setting)], seed))


def _values_for(places: Sequence[QuestionSetting], seed: int) -> Iterator[dict[str, str]]:
    for some in batches(places, 100):
        lineages = _Lineages({question.lineage_id for question, setting in some if setting != Setting.QUESTION})
        for question, setting in some:
            material = ""
            if setting != Setting.QUESTION and (nodes := lineages.nodes[question.lineage_id]):
                is_library = setting == Setting.LIBRARY
                lines = (
                    _library_lines(nodes, lineages.summaries, f"{seed}:{question.key}")
                    if is_library
                    else _lineage_lines(nodes, lineages)
                )
                material = "\n" + "\n".join(lines) + "\n"
            field = "; ".join(filter(None, [question.domain, question.title]))
            yield {"field": field, "question": question.text, "material": material}


class _Lineages:
    """What prompts show of some lineages. Each part is read for all of them, when it is first needed."""

    def __init__(self, ids: set[int | None]) -> None:
        self.ids = ids
        self.all_nodes = list(Node.objects.filter(lineage__in=ids).select_related("paper"))
        self.nodes: Mapping[int | None, list[Node]] = group_by(self.all_nodes, lambda node: node.lineage_id)

    @cached_property
    def summaries(self) -> dict[int, str]:
        """By node id: the summary that came with its lineage, or else any short text of the paper."""
        nodes = Node.objects.filter(lineage__in=self.ids)
        shown = PaperText.objects.filter(paper__in=nodes.values("paper"), is_replaced=False)
        texts = shown.exclude(kind=PaperText.Kind.FULL)
        any_text = dict(texts.order_by("kind", "-pk").values_list("paper", "content"))
        own = dict(nodes.filter(genome__text__in=texts).values_list("pk", "genome__text__content"))
        return {
            node.pk: shorten(clean_line(own.get(node.pk) or any_text.get(node.paper_id, "")), SUMMARY_WIDTH)
            for node in self.all_nodes
        }

    @cached_property
    def genomes(self) -> dict[int, Genome]:
        return load_genomes(node.genome_id for node in self.all_nodes)

    @cached_property
    def steps_to(self) -> dict[int, list[Step]]:
        steps = Step.objects.filter(lineage__in=self.ids).prefetch_related("sources").order_by("pk")
        return group_by(steps, lambda step: step.target_id)

    @cached_property
    def diffs(self) -> dict[int, Diff]:
        """Each step keeps its last diff in this order: the newest gold, or else the imported label."""
        labels = Diff.objects.filter(Q(gold_of__isnull=False) | Q(source=Source.IMPORT), step__lineage__in=self.ids)
        labels = labels.prefetch_related("fates", "origins")
        return {diff.step_id: diff for diff in labels.order_by(F("gold_of").asc(nulls_first=True), "pk")}


def _library_lines(nodes: list[Node], summaries: dict[int, str], seed: str) -> Iterator[str]:
    """The papers in shuffled order. Years are left out, since they would give the order back."""
    shuffled = sorted(nodes, key=lambda node: node.paper.title)
    random.Random(seed).shuffle(shuffled)
    yield "Papers from this field, in random order:"
    for node in shuffled:
        yield f"- {node.paper.title}" + (f": {summaries[node.pk]}" if summaries[node.pk] else "")


def _lineage_lines(nodes: list[Node], lineages: _Lineages) -> Iterator[str]:
    summaries, genomes, diffs = lineages.summaries, lineages.genomes, lineages.diffs
    numbers = {node.pk: number for number, node in enumerate(nodes, 1)}
    names: dict[int, str] = {}
    yield "The line of work so far, parents before children. Each paper's genes are the ideas that it can pass on."
    for node in nodes:
        yield f"\nPaper {numbers[node.pk]}: {node.paper.title}" + (f" ({node.paper.year})" if node.paper.year else "")
        if summaries[node.pk]:
            yield summaries[node.pk]
        for number, gene in enumerate(genomes[node.genome_id].genes.all(), 1):
            names[gene.pk] = f"{numbers[node.pk]}.{number}"
            condition = f" (when {gene.constraints})" if gene.constraints else ""
            yield f"- gene {names[gene.pk]}, {gene.role}: {gene.content}{condition}"
        for step in lineages.steps_to[node.pk]:
            yield f"It follows {' and '.join(f'paper {numbers[source.pk]}' for source in step.sources.all())}."
            if step.pk in diffs:
                yield from _diff_lines(diffs[step.pk], names)


def _diff_lines(diff: Diff, names: dict[int, str]) -> Iterator[str]:
    """A gene that was corrected after the label was given has no name here, and is passed over."""
    if diff.dynamics:
        driver = f", driven by the {diff.driver}" if diff.driver else ""
        yield f"Kind of change: {diff.dynamics.replace('_', ' ')}{driver}."
    labels = {row.gene_id: row.in_words for row in diff.fates.all()}
    labels |= {row.gene_id: row.origin for row in diff.origins.all()}
    if known := [f"{name} {labels[gene]}" for gene, name in names.items() if gene in labels]:
        yield f"Genes: {', '.join(known)}."
    if diff.rationale:
        yield f"What changed: {clean_line(diff.rationale)}"


def pair_with_settings(questions: Iterable[Question], settings: Collection[str], seed: int) -> list[QuestionSetting]:
    """Pair each question with those of the settings that it has. No settings means all of them."""
    if not 0 <= seed <= MAX_SEED:
        raise Invalid({"seed": [f"The seed must be from 0 to {MAX_SEED:,}."]})
    pairs = [
        (question, setting)
        for question in questions
        for setting in question.settings
        if not settings or setting in settings
    ]
    if not pairs:
        raise Refusal(
            "There is nothing to ask. A question needs a text, and for the library and lineage settings a lineage."
        )
    return pairs


def export_prompts(places: list[QuestionSetting], seed: int, reader: Member | None) -> list[PromptJson]:
    """`reader` is None for the server's operator. With `system` and `text` added, a row can be uploaded again."""
    if reader:
        require_texts(reader, (question for question, _ in places))
        _show_labels(reader, {question.lineage_id for question, setting in places if setting == Setting.LINEAGE})
    return [
        {
            "question": question.key,
            "setting": Setting(setting),
            "seed": seed,
            "prompt_version": str(PROMPT),
            "prompt": PROMPT.fill(**values),
        }
        for (question, setting), values in zip(places, _values_for(places, seed), strict=True)
    ]


def _show_labels(reader: Member, lineages: set[int | None]) -> None:
    """Refuse a reader who is blind to any of the lineages' genes or labels, or record that they saw them."""
    steps = list(Step.objects.filter(lineage__in=lineages).values_list("pk", flat=True))
    if hidden_steps(reader, steps) or not show_lineage_genes(reader, lineages):
        raise Forbidden(
            "The lineage setting holds genes or labels that a campaign could still ask you for. "
            "Leave that setting out, or ask an admin who does not annotate."
        )
    show_diffs(reader, pk__in=written_out(steps))


def as_jsonl(prompts: list[PromptJson]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in prompts).encode()


def as_zip(prompts: list[PromptJson]) -> bytes:
    """The JSON Lines file for programs, and a text file of each prompt for people."""
    texts = [
        (f"prompts/{number:03}-{slugify(row['question'])[:80]}-{row['setting']}.txt", row["prompt"])
        for number, row in enumerate(prompts, 1)
    ]
    return write_zip([("prompts.jsonl", as_jsonl(prompts)), *texts])


class GenerationRun(RunDescription):
    unchanged: int


def describe_generation(run: ModelRun) -> GenerationRun:
    return {**describe_run(run), "unchanged": totals_of(run)["unchanged"]}


@transaction.atomic
def start_generating(
    *,
    project: Project,
    questions: Collection[Question],
    settings: Collection[str] = (),
    model: str = "",
    system: str = "",
    seed: int = DEFAULT_SEED,
    budget: int = runs.DEFAULT_BUDGET,
    by: Member | None = None,
) -> ModelRun:
    """Start a run. A proposal that the system has already written is not asked for again."""
    chosen, wanted = config.get_model(model), pair_with_settings(questions, settings, seed)
    name = system or (chosen.id if chosen.name == config.DEFAULT else chosen.name)
    # The system gets its model with its first proposal, so that a run which fails leaves the name free.
    project.lock()
    writer = get_or_create_system(project, name)
    if writer.model_id not in ("", chosen.id) or runs_writing_for(writer).exclude(model_id=chosen.id).exists():
        raise Invalid({"system": [ANOTHER_MODEL]})
    written = set(writer.proposals.filter(is_withdrawn=False).values_list("question", "setting"))
    commissions = Commission.objects.bulk_create(
        [Commission(question=question, system=writer, setting=setting, seed=seed) for question, setting in wanted], 500
    )
    units = []
    for commission in commissions:
        is_done = (commission.question.pk, commission.setting) in written
        title = f"{commission.question}, {commission.setting} setting"
        units.append(
            ModelUnit(subject=commission.pk, title=title, is_done=is_done, counts=UNCHANGED if is_done else {})
        )
    prompts = str(PROMPT)
    return runs.start_run(project=project, task=TASK, model=chosen, prompts=prompts, units=units, budget=budget, by=by)


def runs_writing_for(system: System) -> QuerySet[ModelRun]:
    commissions = Commission.objects.filter(system=system).values("pk")
    return runs.live_runs(system.project).filter(task=TASK, units__subject__in=commissions).distinct().order_by("pk")


def _load_commission(commission_id: int, model_id: str) -> tuple[Commission, QuerySet[Proposal]]:
    """The commission as corrections have left it, and the live proposal that fulfils it, if there is one."""
    commission = Commission.objects.select_related("question", "system").filter(pk=commission_id).first()
    if commission is None or commission.question.is_removed:
        raise Refusal("The question was removed, or deleted with its lineage.")
    if commission.system.is_removed:
        raise Refusal("The system was removed.")
    if commission.system.model_id not in ("", model_id):
        raise Refusal("Another model has since written under this system's name. Start a new run with another name.")
    place = {"question": commission.question, "setting": commission.setting}
    return commission, commission.system.proposals.filter(**place, is_withdrawn=False)


def _write_proposal(commission_id: int, client: "Client", attempt: Attempt) -> Store:
    from arena.replies import Idea

    commission, live = _load_commission(commission_id, client.model.id)
    question, setting = commission.question, commission.setting
    if live.exists():
        return lambda: UNCHANGED
    values = prompt_values(question, setting, commission.seed)
    # A new sample number keeps the cache from giving back a withdrawn proposal, or that of another system.
    sample = question.proposals.filter(setting=setting, system__model_id=client.model.id).count()
    idea = client.ask(PROMPT, Idea, temperature=TEMPERATURE, sample=sample, **values)

    def store() -> dict[str, int]:
        System.with_removed.select_for_update(no_key=True).get(pk=commission.system_id)
        current, live = _load_commission(commission_id, client.model.id)
        if live.exists():
            return UNCHANGED
        current.system.model_id = client.model.id
        current.system.save(update_fields=["model_id"])
        add_proposal(
            question=current.question,
            system=current.system,
            setting=setting,
            content=idea.model_dump_json(indent=1),
            source=Source.MODEL,
            source_detail=f"{client.model.id}, {PROMPT}, seed {commission.seed}",
        )
        return {}

    return store


class GenerationKind(RunKind):
    def do_job(self, attempt: Attempt) -> Commit:
        """A job's usual summary gives its tokens, which would tell the proposal's length."""
        commit = super().do_job(attempt)
        return lambda: {**commit(), "summary": "The proposal is stored."}


GENERATION = GenerationKind("generation-run", {TASK: _write_proposal})
