"""Merging two papers that are one, and parting them again.

Every row that points at the duplicate moves to the paper that stays. Titles and topics are then worked out again.
Taking the merge back moves the same rows back, with the versions that their genomes have gained since."""

from collections.abc import Collection
from functools import partial
from typing import Any

from django.apps import apps
from django.db.models import Exists, Max, OuterRef, Q, QuerySet, UniqueConstraint

from genomes.genes.versions import versions_of
from genomes.models import (
    Candidate,
    Citation,
    Distinction,
    Gene,
    Genome,
    Merge,
    Node,
    Paper,
    ReferenceMatch,
    Sighting,
    Step,
    TopicChange,
)
from genomes.papers import topics
from genomes.papers.edits import DETAILS, keep_aliases, name_of
from genomes.papers.hooks import PAPER_HOOKS, refresh_papers
from genomes.papers.matching import CHANGEABLE, FILLABLE, fill_gaps, match_keys
from genomes.papers.merged_lineages import join_places
from genomes.papers.removal import find_holders, keys_to_papers, require_no_work_under_way
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection, correcting
from ideagene.db.transactions import batches
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.models import Member, Source

GONE = "One of these papers has already been merged or deleted."


def keep_apart(*, first: Paper, second: Paper) -> None:
    older, newer = sorted([first.pk, second.pk])
    Distinction.objects.bulk_create([Distinction(first_id=older, second_id=newer)], ignore_conflicts=True)


def decide_duplicate(*, first: int, second: int, keep: str, by: Member) -> str:
    """Decide on two papers that may be the same, and say what was done. `keep` is first, second or both."""
    papers = by.project.papers.in_bulk([first, second])
    if len(papers) < 2:
        raise Outdated(GONE)
    if keep == "both":
        keep_apart(first=papers[first], second=papers[second])
        return "They stay two papers."
    if keep not in ("first", "second"):
        raise Refusal("Choose whether to merge the papers or to keep them apart.")
    kept, other = (first, second) if keep == "first" else (second, first)
    return f"Merged into “{merge_into(paper=papers[other], into=papers[kept], by=by).title}”."


def merge_papers(*, first: Paper, second: Paper, by: Member) -> Paper:
    """Merge two papers and return the one that stays: `first`, unless only `second` has work on it."""
    if find_work_on(second) and not find_work_on(first):
        first, second = second, first
    return merge_into(paper=second, into=first, by=by)


def find_work_on(paper: Paper) -> list[str]:
    own = {"a genome": paper.genomes.exists(), "a place in a lineage": paper.nodes.exists()}
    return [name for name, exists in own.items() if exists] + find_holders(paper.project_id, [paper.pk])[paper.pk]


def merge_into(*, paper: Paper, into: Paper, by: Member | None, reason: str = "") -> Paper:
    """Return `into`, which keeps its details, fills its gaps from `paper`, and gains all the work on it."""
    if paper.pk == into.pk or paper.project_id != into.project_id:
        raise Invalid({"into": ["Choose another paper of this project."]})
    summary = f"Merge the paper {name_of(paper)} into {name_of(into)}"
    logged: dict[str, Any] = {"paper": into.pk, "duplicate": paper.pk}
    with correcting(paper.project, by, "papers.merged", summary, reason=reason, **logged) as correction:
        require_no_work_under_way(paper.project)
        papers = Paper._base_manager.select_for_update().in_bulk([paper.pk, into.pk])
        if len(papers) < 2:
            raise Outdated(GONE)
        _merge(correction, papers[paper.pk], papers[into.pk])
    return Paper.objects.get(pk=into.pk)


def _merge(correction: PendingCorrection, duplicate: Paper, kept: Paper) -> None:
    own_genomes = {paper.pk: _genome_of(paper) for paper in (kept, duplicate)}
    held = find_holders(kept.project_id, own_genomes)
    _describe(correction, duplicate, kept)
    for hooks in PAPER_HOOKS:
        hooks.merge(correction, duplicate.pk, kept.pk)
    join_places(correction, duplicate, kept)
    _prepare_texts(correction, duplicate, kept)
    _prepare_pairs(correction, duplicate, kept)
    moved = {str(key): _move(correction, key, duplicate, kept) for key in keys_to_papers()}
    newest = Genome._base_manager.aggregate(last=Max("pk", default=0))["last"]
    pointers = [[paper.pk, paper.genome_id] for paper in (kept, duplicate)]
    correction.on_take_back(
        "papers.part", duplicate=duplicate.pk, kept=kept.pk, moved=moved, own=pointers, newest=newest
    )
    _share_genes(kept, duplicate, own_genomes, held=[pk for pk in own_genomes if held[pk]])
    _fill_details(correction, duplicate, kept)
    rows.delete(correction, duplicate)
    share_topics(correction, duplicate.pk, kept.pk)
    refresh_papers(correction, [duplicate.pk, kept.pk])


def _describe(correction: PendingCorrection, duplicate: Paper, kept: Paper) -> None:
    # Versions are not counted: one more of them would tell a blind curator that an audit has been settled.
    correction.count("genomes_moved", duplicate.genomes.filter(first=None).count(), "genome moves", "genomes move")
    places = duplicate.nodes.filter(lineage__is_control=False).count()
    correction.count("places_moved", places, "place in a lineage moves", "places in lineages move")
    correction.count("texts_moved", duplicate.texts.count(), "text moves", "texts move")
    correction.count(
        "citations_moved",
        duplicate.references.count() + duplicate.citations.count(),
        "citation moves",
        "citations move",
    )
    if kept.is_archived != duplicate.is_archived:
        correction.note(f"The paper that stays is {'' if kept.is_archived else 'not '}archived, unlike the other.")


def _prepare_texts(correction: PendingCorrection, duplicate: Paper, kept: Paper) -> None:
    """All texts move, since evidence may point into them. The kept paper goes on showing its own abstract."""
    if kept.abstracts().exists():
        rows.update(correction, duplicate.abstracts(), is_replaced=True)
    same_pdf = duplicate.full_texts().filter(file__in=kept.full_texts().exclude(file="").values("file"))
    rows.update(correction, same_pdf, is_replaced=True)


def _prepare_pairs(correction: PendingCorrection, duplicate: Paper, kept: Paper) -> None:
    """See to the rows that join two papers. Those that join these two would join a paper to itself."""
    both = [duplicate, kept]
    rows.delete(correction, Citation.objects.filter(citing__in=both, cited__in=both))
    rows.delete(correction, Candidate.objects.filter(seed__in=both, paper__in=both))
    for own, other in (("citing", "cited_id"), ("cited", "citing_id")):
        for citation in Citation.objects.filter(**{own: duplicate}).exclude(passages=[]):
            for twin in Citation.objects.filter(**{own: kept, other: getattr(citation, other)}):
                rows.update(correction, twin, passages=list(dict.fromkeys(twin.passages + citation.passages)))
    # A reference that names one of the two names the merged paper, even if the other was ruled out.
    matches = ReferenceMatch.objects.filter(paper__in=both)
    named = matches.filter(is_right=True).values("reference")
    rows.delete(correction, matches.filter(is_right=False, reference__in=named))
    # A distinction names the older paper first, so it is made anew.
    distinctions = Distinction.objects.filter(Q(first=duplicate) | Q(second=duplicate))
    others = {pk for pair in distinctions.values_list("first", "second") for pk in pair} - {duplicate.pk, kept.pk}
    rows.delete(correction, distinctions)
    for older, newer in (sorted([pk, kept.pk]) for pk in sorted(others)):
        if not Distinction.objects.filter(first=older, second=newer).exists():
            rows.create(correction, Distinction(first_id=older, second_id=newer))


def _move(correction: PendingCorrection, key: Any, duplicate: Paper, kept: Paper) -> list[int]:
    """Point the rows at the kept paper, and return their ids. A row that it has already is deleted."""
    table = key.model._base_manager
    moving = table.filter(**{key.name: duplicate})
    for constraint in key.model._meta.constraints:
        if isinstance(constraint, UniqueConstraint) and key.name in constraint.fields:
            same = {name: OuterRef(name) for name in constraint.fields} | {key.name: kept}
            rows.delete(correction, moving.filter(Exists(table.filter(constraint.condition or Q(), **same))))
    ids = list(moving.order_by("pk").values_list("pk", flat=True))
    moving.update(**{key.name: kept})
    return ids


def _genome_of(paper: Paper) -> int | None:
    return paper.genome_id or paper.nodes.order_by("pk").values_list("genome", flat=True).last()


def _share_genes(kept: Paper, duplicate: Paper, genomes: dict[int, int | None], held: Collection[int]) -> None:
    """Choose the kept paper's own genome, and use it in place of an empty one that nobody was asked to fill."""

    def rank(genome: Genome) -> tuple[bool, bool, bool]:
        return hasattr(genome, "gold"), genome.genes.exists(), genome.pk == genomes[kept.pk]

    if (
        best := max(Genome.objects.filter(pk__in=[pk for pk in genomes.values() if pk]), key=rank, default=None)
    ) is None:
        return
    if best.pk == genomes[duplicate.pk] and (kept.genome_id or duplicate.genome_id):
        Paper.objects.filter(pk=kept.pk).update(genome=best)
    elif not kept.genome_id and Gene.objects.filter(genome=duplicate.genome_id).exists():
        Paper.objects.filter(pk=kept.pk).update(genome=duplicate.genome_id)
    unasked = [genome for paper, genome in genomes.items() if paper not in held]
    if best.genes.exists():
        kept.nodes.filter(~Exists(Gene.objects.filter(genome=OuterRef("genome"))), genome__in=unasked).update(
            genome=best
        )


def _fill_details(correction: PendingCorrection, duplicate: Paper, kept: Paper) -> None:
    keys = [*match_keys(duplicate.title_key, duplicate), *match_keys(kept.title_key, kept)]
    before = {name: getattr(kept, name) for name in CHANGEABLE if name != "search_key"}
    fill_gaps(kept, duplicate, is_guess=duplicate.is_guessed)
    if filled := {name: getattr(kept, name) for name, value in before.items() if getattr(kept, name) != value}:
        rows.update(correction, kept, **filled)
    if named := [label for name, label in DETAILS.items() if name in filled]:
        correction.note(f"The paper that stays takes these details from the other: {', '.join(named)}.")
    keep_aliases(correction, kept, keys)
    details = {name: getattr(duplicate, name) for name in ["title", *FILLABLE]}
    rows.create(correction, Merge(paper=kept, details=details, duplicate_id=duplicate.pk))


def share_topics(correction: PendingCorrection, old: int, new: int) -> None:
    """Whoever has seen something of the paper `old` has seen it of `new`. Nothing is unseen again by a take-back."""
    correction.on_take_back("papers.share_topics", old=new, new=old)
    topics.share_topics(correction.project.pk, {old: new})


def part(
    correction: PendingCorrection, duplicate: int, kept: int, moved: dict[str, list[int]], own: list[Any], newest: int
) -> None:
    """Move back what is still there. The duplicate's row has been restored by now."""
    if not Paper.objects.filter(pk=kept).exists():
        raise Outdated("The paper that stayed has been merged or deleted since. Take back that correction first.")
    for label, all_ids in moved.items():
        model, _, name = label.rpartition(".")
        for ids in batches(all_ids):
            still_there = apps.get_model(model)._base_manager.filter(pk__in=ids, **{name: kept})
            rows.update(correction, still_there, **{name: duplicate})
    rows.update(correction, Genome._base_manager.filter(paper=kept, first__paper=duplicate), paper=duplicate)
    # The places that the merge joined are restored after this step, and other checks need their genomes.
    correction.final_checks.insert(0, partial(_give_back_genomes, correction, dict(own), newest))


def _give_back_genomes(correction: PendingCorrection, own: dict[int, int | None], newest: int) -> None:
    """Let each paper and its places use genomes of its own again, in the versions that they have reached."""

    def latest(genome: Genome) -> int:
        return (versions_of(genome).filter(pk__gt=newest).last() or genome).pk

    for paper in Paper.objects.filter(pk__in=own):
        genome = paper.genome
        if genome and genome.paper_id != paper.pk:
            genome = paper.genomes.filter(pk=own[paper.pk] or 0).first()
        rows.update(correction, paper, genome=genome and latest(genome))
        for node in Node.objects.filter(paper=paper).select_related("genome"):
            fitting = node.genome if node.genome.paper_id == paper.pk else genome or _any_genome(correction, paper)
            rows.update(correction, node, genome=latest(fitting))


def _any_genome(correction: PendingCorrection, paper: Paper) -> Genome:
    empty = Genome(paper=paper, text=paper.best_text(), version=0, source=Source.IMPORT)
    return paper.genomes.order_by("pk").last() or rows.create(correction, empty)


def refresh_steps(correction: PendingCorrection, papers: Collection[int]) -> None:
    for ids in batches(papers, 200):
        nodes = Node.objects.filter(paper__in=ids)
        sources = Step.sources.through.objects.filter(node__in=nodes)
        Step.refresh_topics(Step.objects.filter(Q(target__in=nodes) | Q(pk__in=sources.values("step"))))


def hiding_rows(project_id: int) -> list[tuple[QuerySet[Any], str]]:
    changes = TopicChange.objects.all()
    return [(Sighting.objects.filter(member__project=project_id), "topic"), (changes, "old"), (changes, "new")]
