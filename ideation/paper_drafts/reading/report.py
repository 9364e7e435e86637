"""A reading as its author may see it now. Blinding, what is new and what is open are worked out at each look."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Any, Literal, TypedDict, cast

from annotation.atlas.loading import record_sightings
from annotation.atlas.questions import open_limitations
from annotation.atlas.threads import Threads
from arena.pes import rubric
from genomes.blinding import visible_steps
from genomes.genes.editor import describe_doubts
from genomes.models import Gene, Genome, Paper, Sighting, Step
from genomes.vocabulary import GeneRole, Origin
from ideagene.llm.progress import RunState, describe_run
from ideagene.llm.runs import CANCELLED
from ideagene.models import ModelRun, Source
from ideagene.prices import CostJson, cost_json
from ideagene.text import title_key
from ideation.models import PaperDraft
from ideation.paper_drafts.reading.library import Library
from ideation.paper_drafts.reading.records import Judgment, ParentGene, ReadGene, Reading, ReadParent
from ideation.paper_drafts.reading.runs import basis_of

# "unsure" is open as far as the gold goes, and "unknown" is a limitation that no lineage has.
Openness = Literal["open", "unsure", "addressed", "unknown"]
Fates = dict[str, dict[str, Any]]

NO_WORKER = "No worker has picked this up. The operator can check with `ideagene doctor`."


class AlikeGene(TypedDict):
    paper: int
    title: str
    content: str


class GeneOfDraft(TypedDict):
    id: int
    role: str
    content: str
    constraints: str
    evidence: list[str]
    doubts: list[str]
    # "novel" or "external" if no parent's gene became this one. It is "" if one did, and without a diff.
    origin: str
    donor: str
    # A gene of the library in much the same words.
    alike: AlikeGene | None


class GeneOfParent(TypedDict):
    id: int
    role: str
    content: str
    # Who wrote it.
    source: str
    fate: str
    # The ids of the draft's genes.
    targets: list[int]
    addressed_by: list[int]


class ParentOfDraft(TypedDict):
    paper: int
    title: str
    year: int | None
    genes: list[GeneOfParent]
    left_out: str


class LimitationOfParent(TypedDict):
    paper: int
    title: str
    content: str
    # Its id in the atlas.
    gene: int | None
    status: Openness
    # The titles of the papers that address it according to the gold.
    addressed_in: list[str]
    # The ids of the draft's genes that address it according to the model.
    answered_by: list[int]


class DiffOfDraft(TypedDict):
    dynamics: str
    driver: str
    ecology: str
    rationale: str


class CapOfDraft(TypedDict):
    code: str
    reason: str
    limits: str


class PesOfDraft(TypedDict):
    pes: float
    capped: float
    dimensions: dict[str, float]
    subscores: dict[str, float]
    caps: list[CapOfDraft]
    # None while it is hidden.
    reason: str | None
    share_read: float


class ReadingReport(TypedDict):
    source: Literal["model"]
    model: str
    prompts: str
    tokens: int
    cost: CostJson | None
    # By stage: "genes", "parents", "diff" or "pes".
    failures: dict[str, str]
    # Whether a part is left out because a campaign could ask the author about it.
    is_partly_hidden: bool
    # Whether a parent has other genes now, or the draft or the choice of parents has changed.
    is_outdated: bool
    contribution_type: str
    genes: list[GeneOfDraft]
    parents: list[ParentOfDraft]
    diff: DiffOfDraft | None
    # The ids of the genes that are novel, or were not compared with a parent, and that the library has nothing like.
    new: list[int]
    # Those that the draft answers come first.
    limitations: list[LimitationOfParent]
    pes: PesOfDraft | None


class DraftReading(ReadingReport):
    state: RunState
    # What the model is doing, or why the reading ended early.
    note: str


def report_on_draft(draft: PaperDraft) -> DraftReading | None:
    """None if no model has been asked. Its parts are empty while the model reads. What is shown is recorded as seen."""
    if draft.run is None:
        return None
    run, library = describe_run(draft.run), Library(draft.project, draft.author)
    # The run is read first, or one that has just ended would be shown without its last stage.
    reading = cast(Reading, PaperDraft.objects.filter(pk=draft.pk).values_list("reading", flat=True).first() or {})
    if run["state"] == "running":
        job, reading = draft.run.unfinished_jobs().first(), {"basis": reading.get("basis", "")}
        note = "" if job is None else NO_WORKER if job.is_overdue else job.note
    else:
        notes = [run["stopped_because"], *(each["message"] for each in run["failures"])]
        # An admin can cancel the job alone, which leaves no reason on the run.
        notes += [CANCELLED] if run["state"] == "stopped" and not run["stopped_because"] else []
        note = next((each for each in notes if each and each not in reading.get("failures", {}).values()), "")
    own = _own_papers(draft)
    shown = _without_hidden(reading, draft, library, own)
    report = report_on_reading(shown, draft.run, library, draft.parents(), own)
    report["is_partly_hidden"] = shown != reading
    report["is_outdated"] |= reading.get("basis") != basis_of(draft)
    return {**report, "state": run["state"], "note": note}


def _own_papers(draft: PaperDraft) -> list[int]:
    """The ids of the library's records of the draft itself: the paper that it became, and those with its title."""
    titled = draft.project.papers.filter(title_key=title_key(draft.title)).values_list("pk", flat=True)
    return [*titled, *([paper.pk] if (paper := draft.paper()) else [])]


def _without_hidden(reading: Reading, draft: PaperDraft, library: Library, own: list[int]) -> Reading:
    """A campaign may have begun since the reading, also on the library's `own` records of the draft."""

    def is_hidden(papers: list[int]) -> bool:
        return bool(papers and library.hidden_among([paper.pk for paper in draft.papers_of(papers)]))

    shown, hides_genes = reading.copy(), is_hidden(own)
    steps = Step.objects.filter(lineage__in=draft.project.lineages.all(), target__paper__in=own)
    hides_step = steps.exclude(pk__in=visible_steps(draft.author).values("pk")).exists()
    compared = [parent["paper"] for parent in reading.get("parents", []) if parent["genes"]]
    if hides_genes:
        shown.pop("genes", None)
        shown.pop("contribution_type", None)
    if hides_comparison := hides_genes or hides_step or is_hidden(compared):
        shown.pop("parents", None)
        shown.pop("diff", None)
    if (pes := shown.get("pes")) and (hides_comparison or is_hidden(pes["papers"])):
        shown["pes"] = {**pes, "reason": None}

    # What a model says of a paper of the library can sway a later answer, as any draft can.
    read = [each["paper"] for each in shown.get("parents", []) if any(map(_can_sway, each["genes"]))]
    topics = [Genome.topic_of(each.pk) for each in draft.papers_of(read + (own if "genes" in shown else []))]
    topics += steps.values_list("topic", flat=True) if "diff" in shown else []
    Sighting.record(draft.author, topics, Sighting.Of.LABEL)
    return shown


def _can_sway(gene: ParentGene) -> bool:
    return gene["source"] != Source.IMPORT


def report_on_reading(
    reading: Reading, run: ModelRun, library: Library, parents: Sequence[Paper], own: Collection[int]
) -> ReadingReport:
    """`parents` are those that are chosen now, and `own` has the ids of the library's records of the draft itself."""
    diff, alike = reading.get("diff", {}), _find_alike(reading.get("genes", []), library, own)
    genes: list[GeneOfDraft] = [
        {
            "id": gene["id"],
            "role": gene["role"],
            "content": gene["content"],
            "constraints": gene["constraints"],
            "evidence": gene["evidence"],
            "doubts": describe_doubts(Gene(doubts=gene["doubts"])),
            "origin": diff.get("origins", {}).get(str(gene["id"]), ""),
            "donor": diff.get("donors", {}).get(str(gene["id"]), ""),
            "alike": alike.get(gene["id"]),
        }
        for gene in reading.get("genes", [])
    ]
    fates, chosen = diff.get("fates", {}), {paper.pk: paper for paper in parents}
    limitations, is_outdated = [], False
    for parent in reading.get("parents", []):
        paper = chosen.get(parent["paper"], Paper(pk=parent["paper"]))
        threads = Threads(library.atlas_around(paper.pk))
        now = [(gene.role, gene.content) for gene in library.genes_of(paper, threads.atlas)]
        is_outdated |= now != [(gene["role"], gene["content"]) for gene in parent["genes"] if gene["gene"]]
        limitations += _limitations_of(parent, fates, threads, library) if diff else []
    return {
        "source": "model",
        "model": run.model_id,
        "prompts": run.prompts,
        "tokens": run.tokens,
        "cost": cost_json(run.cost),
        "failures": dict(reading.get("failures", {}).items()),
        "is_partly_hidden": False,
        "is_outdated": is_outdated,
        "contribution_type": reading.get("contribution_type", ""),
        "genes": genes,
        "parents": [_describe_parent(parent, fates) for parent in reading.get("parents", [])],
        "diff": _describe_diff(diff) if diff else None,
        "new": [gene["id"] for gene in genes if not gene["alike"] and (not diff or gene["origin"] == Origin.NOVEL)],
        "limitations": sorted(limitations, key=lambda each: (not each["answered_by"], each["status"] == "addressed")),
        "pes": _describe_pes(reading["pes"]) if "pes" in reading else None,
    }


def _find_alike(genes: Sequence[ReadGene], library: Library, own: Collection[int]) -> dict[int, AlikeGene]:
    """By the id of the draft's gene."""
    matches = library.find_alike([gene["content"] for gene in genes], without_papers=own)
    found = {gene["id"]: match for gene, match in zip(genes, matches, strict=True) if match}
    if library.member:
        topics = [gene.genome.topic for gene in found.values() if gene.genome.source != Source.IMPORT]
        Sighting.record(library.member, topics, Sighting.Of.LABEL)
    return {
        number: {"paper": gene.genome.paper_id, "title": gene.genome.paper.title, "content": gene.content}
        for number, gene in found.items()
    }


def _limitations_of(parent: ReadParent, fates: Fates, threads: Threads, library: Library) -> list[LimitationOfParent]:
    """A limitation is open if its thread has an open end, be that in this parent or in a later paper."""
    atlas, found = threads.atlas, []
    for gene in parent["genes"]:
        if gene["role"] != GeneRole.LIMITATION:
            continue
        drawn = atlas.gene_ids.get(gene["gene"] or 0)
        thread = [drawn, *threads.descent(drawn)] if drawn else []
        ends = [each.is_certain for each in open_limitations(threads, thread)]
        answers = [link for each in thread for link in threads.addressed_by[each]]
        status: Openness = "open" if any(ends) else "unsure" if ends else "addressed" if answers else "unknown"
        papers = dict.fromkeys(atlas.genes[link.target].paper for link in answers)
        limitation: LimitationOfParent = {
            "paper": parent["paper"],
            "title": parent["title"],
            "content": gene["content"],
            "gene": drawn,
            "status": status,
            "addressed_in": [atlas.papers[paper].title for paper in papers],
            "answered_by": fates[str(gene["id"])].get("addressed_by", []),
        }
        found.append(limitation)
        if library.member:
            steps = [step for each in thread for step in threads.steps_from[atlas.genes[each].paper]]
            record_sightings(library.member, atlas, steps=steps)
    return found


def _describe_parent(parent: ReadParent, fates: Fates) -> ParentOfDraft:
    genes: list[GeneOfParent] = [
        {
            "id": gene["id"],
            "role": gene["role"],
            "content": gene["content"],
            "source": gene["source"],
            "fate": fates.get(str(gene["id"]), {}).get("fate", ""),
            "targets": fates.get(str(gene["id"]), {}).get("targets", []),
            "addressed_by": fates.get(str(gene["id"]), {}).get("addressed_by", []),
        }
        for gene in parent["genes"]
    ]
    return {**parent, "genes": genes}


def _describe_diff(diff: dict[str, Any]) -> DiffOfDraft:
    return {
        "dynamics": diff["dynamics"],
        "driver": diff["driver"],
        "ecology": diff["ecology"],
        "rationale": diff["rationale"],
    }


def _describe_pes(judgment: Judgment) -> PesOfDraft:
    dimensions, caps = rubric.dimensions_of(judgment["subscores"]), rubric.caps_for(judgment["caps"])
    return {
        "pes": fmean(dimensions.values()),
        "capped": rubric.capped(dimensions, caps),
        "dimensions": dimensions,
        "subscores": {name: judgment["subscores"][name] for name in rubric.SUBSCORES},
        "caps": [{"code": cap.code, "reason": cap.reason, "limits": cap.limits} for cap in caps],
        "reason": judgment["reason"],
        "share_read": judgment["share_read"],
    }
