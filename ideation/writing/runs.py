"""A run of ideas: finding its papers, starting it, and the status of each of its ideas."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from genomes.models import Alias, Paper
from genomes.papers.identifiers import find_arxiv_id, find_doi
from genomes.papers.matching import alias_name
from ideagene.errors import Invalid
from ideagene.llm import runs
from ideagene.llm.config import Model, get_model
from ideagene.llm.progress import with_states
from ideagene.models import Job, Member, ModelUnit, Project
from ideagene.models.jobs import UNFINISHED
from ideagene.text import clean_line, shorten, whole_number, words_key
from ideation.entities.neighbours import abstracts_of
from ideation.models import Idea, Variant
from ideation.writing.drafts import FIRST_DRAFT_PROMPTS, MANNER_PROMPT, REVISE_PROMPT
from ideation.writing.reviews import REVIEW_PROMPT
from ideation.writing.rounds import WRITING, WRITING_TASK
from ideation.writing.sources import ancestry_of, lineage_of

PROMPT_VERSIONS = ", ".join(map(str, [*FIRST_DRAFT_PROMPTS.values(), REVISE_PROMPT, MANNER_PROMPT, REVIEW_PROMPT]))
DEFAULT_ROUNDS = 3
MAX_ROUNDS = 10
MAX_IDEAS = 2000
# A message lists at most this many papers.
MAX_LISTED = 5


IdeaState = Literal["queued", "running", "paused", "failed", "stopped", "done"]


@dataclass(frozen=True)
class StartedIdeas:
    ideas: list[Idea]
    # Ideas of the same paper and variant that this model is already writing.
    under_way: list[Idea]
    warnings: list[str]


def find_paper(project: Project, name: str) -> Paper:
    """Find a paper by its key in an imported file, its id, DOI, arXiv id, title, short name or a part of its title."""
    name, words = clean_line(name), words_key(name)
    doi, arxiv_id = find_doi(name), find_arxiv_id(name)
    # Each lookup comes with the value that it needs, and is passed over if that is empty.
    lookups = [
        (name, Q(pk__in=Alias.objects.filter(name=alias_name("key", name)).values("paper"))),
        (whole_number(name), Q(pk=whole_number(name))),
        (words, Q(title_key=words) | Q(short_name__iexact=name)),
        (doi, Q(doi=doi)),
        (arxiv_id, Q(arxiv_id=arxiv_id)),
        # A mistyped id must not find a title that has those digits.
        (words and not words.isdigit(), Q(title_key__contains=words)),
    ]
    for applies, lookup in lookups:
        found = list(project.papers.filter(lookup).order_by("pk")[:MAX_LISTED]) if applies else []
        if len(found) == 1:
            return found[0]
        if found:
            listed = "; ".join(f"{paper.pk} for “{shorten(paper.title, 60)}” ({paper.year})" for paper in found)
            raise Invalid({"papers": [f"“{shorten(name, 80)}” fits several papers. Give an id, such as {listed}."]})
    raise Invalid({"papers": [f"{project} has no paper with the id, key, DOI or title “{shorten(name, 80)}”."]})


def find_papers(project: Project, names: Sequence[str]) -> list[Paper]:
    if len(names) > MAX_IDEAS:
        raise Invalid({"papers": [f"That is {len(names):,} papers, and a run writes at most {MAX_IDEAS:,} ideas."]})
    return [find_paper(project, name) for name in names]


def ideas_under_way(project: Project) -> QuerySet[Idea]:
    waiting = Q(job=None) | Q(job__state__in=UNFINISHED)
    units = ModelUnit.objects.filter(waiting, run__in=runs.live_runs(project).filter(task=WRITING_TASK), is_done=False)
    return project.ideas.filter(pk__in=units.values("subject"))


@transaction.atomic
def start_ideas(
    *,
    project: Project,
    papers: Sequence[Paper],
    variants: Sequence[str] = (Variant.FULL,),
    model: str = "",
    rounds: int = DEFAULT_ROUNDS,
    budget: int = runs.DEFAULT_BUDGET,
    pauses: bool = False,
    searches_services: bool = True,
    by: Member | None = None,
) -> StartedIdeas:
    """Start an idea for each paper in each variant.

    They are written paper by paper, so that a run which stops early has all variants of the same papers.
    """
    writer, papers, variants = get_model(model), list(dict.fromkeys(papers)), list(dict.fromkeys(variants))
    _check_run(papers, variants, rounds)
    project.lock()
    same = {"model_id": writer.id, "paper__in": papers}
    under_way = ideas_under_way(project).filter(**same)
    busy = {(idea.paper_id, idea.variant): idea for idea in under_way if not idea.limitation}
    takes = Counter(project.ideas.filter(**same).values_list("paper", "variant"))
    abstracts = abstracts_of(paper.pk for paper in papers)
    started = StartedIdeas([], [], [])
    for paper in papers:
        if paper.pk not in abstracts:
            started.warnings.append(f"“{paper.title}” has no abstract or text to write from.")
            continue
        lineage = lineage_of(paper)
        # In a random order, so that an idea's id does not tell a rater its variant.
        for variant in random.sample(variants, len(variants)):
            if (paper.pk, variant) in busy:
                started.under_way.append(busy[paper.pk, variant])
            elif variant == Variant.LINEAGE and not (lineage and ancestry_of(paper, lineage)):
                started.warnings.append(
                    f"“{paper.title}” is in no lineage that has genes, as the lineage variant needs."
                )
            else:
                take = takes[paper.pk, variant]
                started.ideas.append(Idea(project=project, paper=paper, variant=variant, lineage=lineage, take=take))
    if not started.ideas and not started.under_way:
        raise Invalid({"papers": started.warnings[:MAX_LISTED]})
    for idea in started.ideas:
        idea.rounds, idea.pauses, idea.searches_services = rounds, pauses, searches_services
    if started.ideas:
        start_writing(project=project, ideas=started.ideas, writer=writer, budget=budget, by=by)
    return started


def start_writing(
    *, project: Project, ideas: list[Idea], writer: Model, budget: int = runs.DEFAULT_BUDGET, by: Member | None
) -> None:
    """Store new ideas, and start the run that writes them. The caller holds a transaction."""
    for idea in ideas:
        idea.model_id, idea.training_cutoff, idea.started_by = writer.id, writer.training_cutoff, by
    Idea.objects.bulk_create(ideas, batch_size=500)
    run = runs.start_run(
        project=project,
        task=WRITING_TASK,
        model=writer,
        prompts=PROMPT_VERSIONS,
        units=[ModelUnit(subject=idea.pk, title=f"Idea {idea.pk}, from {idea.paper}") for idea in ideas],
        budget=budget,
        by=by,
        alone=WRITING.alone,
    )
    for idea in ideas:
        idea.run = run
    Idea.objects.bulk_update(ideas, ["run"], batch_size=500)


def _check_run(papers: list[Paper], variants: list[str], rounds: int) -> None:
    if not papers:
        raise Invalid({"papers": ["Choose at least one paper."]})
    if not variants or not set(variants) <= set(Variant.values):
        raise Invalid({"variants": [f"Choose from the variants {', '.join(Variant.values)}."]})
    if not 1 <= rounds <= MAX_ROUNDS:
        raise Invalid({"rounds": [f"There can be 1 to {MAX_ROUNDS} rounds."]})
    if (total := len(papers) * len(variants)) > MAX_IDEAS:
        raise Invalid({"papers": [f"That is {total:,} ideas, and a run writes at most {MAX_IDEAS:,}."]})


@dataclass(frozen=True)
class IdeaStatus:
    state: IdeaState
    # What is being done, or why nothing is.
    note: str = ""

    @property
    def is_live(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def can_go_on(self) -> bool:
        return self.state in ("paused", "failed", "stopped")


def statuses_of(ideas: Sequence[Idea]) -> list[IdeaStatus]:
    """An idea's own state does not show that its job failed, so this reads the job's state too."""
    unfinished = [idea for idea in ideas if idea.state == Idea.State.WRITING]
    units = ModelUnit.objects.filter(
        run__in={idea.run_id for idea in unfinished}, subject__in=[idea.pk for idea in unfinished]
    )
    by_idea = {(unit.run_id, unit.subject): unit for unit in with_states(units.select_related("job", "run"))}
    found = []
    for idea in ideas:
        unit = by_idea.get((idea.run_id, idea.pk))
        if idea.state != Idea.State.WRITING:
            found.append(IdeaStatus("done" if idea.state == Idea.State.DONE else "paused"))
        elif unit is None:
            found.append(IdeaStatus("stopped"))
        elif unit.state == "running":
            is_running = unit.job.state == Job.State.RUNNING
            found.append(IdeaStatus("running", unit.job.note) if is_running else IdeaStatus("queued"))
        elif unit.run.stopped_because and not (unit.run.stopped_because == runs.CANCELLED and unit.state == "failed"):
            found.append(IdeaStatus("stopped", unit.run.stopped_because))
        elif unit.state == "failed":
            found.append(IdeaStatus("failed", unit.error))
        else:
            found.append(IdeaStatus("stopped", gettext("Its job was cancelled.")) if unit.job else IdeaStatus("queued"))
    return found


def status_of_idea(idea: Idea) -> IdeaStatus:
    return statuses_of([idea])[0]
