"""Asking a model for a draft. A genome takes four passes (propose, merge, check, contribution type), and a diff one.

The schemas state sizes, which keep a weak model from running on. A longer reply is still accepted, so no gene is lost.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model

from genomes.extraction import prompts
from genomes.extraction.sentences import Passage, group_passages, number_sentences, split_sentences
from genomes.extraction.text_search import WordingFinder, wording_key
from genomes.genes.versions import MAX_GENES, GeneRecord
from genomes.models import Gene, Genome, PaperText
from genomes.vocabulary import (
    EVIDENCE_FOUND,
    GENE_TESTS,
    SEVERAL_ROLES,
    ContributionType,
    Driver,
    Dynamics,
    Ecology,
    Fate,
    GeneRole,
    Origin,
)
from ideagene.errors import Refusal
from ideagene.grouping import group_by
from ideagene.llm.client import Client
from ideagene.llm.failures import Cause, ModelFailure
from ideagene.llm.schemas import ANY_SPELLING, Line
from ideagene.text import clean_line, shorten

# Passages stay this short even where much more would fit, so that the model attends to every section.
PASSAGE_TOKENS = 2500
OPENING_TOKENS = 700
# Experts judge each gene singly, so a long paper's passages share an allowance.
GENES_A_PAPER = 36
MOST_A_PASSAGE = 8
FEWEST_A_PASSAGE = 2
CHECKED_AT_ONCE = 6
MERGED_AT_ONCE = 30
MAX_HALVINGS = 3
MAX_TITLE = 300
MAX_CONTENT = 1000
# A server that enforces the schema ends a gene's wording here, even inside a word.
ASKED_CONTENT = 300
ASKED_RATIONALE = 500
NO_EVIDENCE = "The model cited no sentence of the text."
NO_REASON = "The model gave no reason."

T = TypeVar("T")
R = TypeVar("R")

# For types that are put together at run time, which a type checker cannot follow.
LITERAL: Any = Literal
LIST: Any = list


def _code(values: list[str]) -> Any:
    return Annotated[LITERAL[tuple(values)], ANY_SPELLING]


def _unenforced(**limits: Any) -> Any:
    """Limits that the model is told of, but that a reply may exceed."""
    return Field(json_schema_extra=limits)


def _optional_text(length: int) -> Any:
    """Text that may be empty. Servers that enforce no schema leave it out, or write null."""
    nothing_as_empty = BeforeValidator(lambda value: "" if value is None else value)
    return Annotated[Line, nothing_as_empty, Field(default="", json_schema_extra={"maxLength": length})]


def _require_text(text: str) -> str:
    if not text:
        raise ValueError("it must not be empty")
    return text


def _read_numbers(cited: Any) -> list[int]:
    """Read sentence numbers. Anything else is dropped, so that the gene is kept."""
    texts = [str(each).strip("[] ") for each in (cited if isinstance(cited, list) else [cited])]
    return [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 10]


Content = Annotated[Line, AfterValidator(_require_text), _unenforced(minLength=1, maxLength=ASKED_CONTENT)]
Numbers = Annotated[list[int], BeforeValidator(_read_numbers)]
ProposedGene = create_model(
    "Gene",
    sentences=(Numbers, Field(default=[], json_schema_extra={"maxItems": 3})),
    role=_code(GeneRole.values),
    content=Content,
    constraints=_optional_text(120),
)
Contribution: Any = create_model("Contribution", contribution_type=_code(ContributionType.values))
_TESTS: dict[str, Any] = dict.fromkeys(GENE_TESTS, (bool, ...))
Verdict = create_model("Verdict", **_TESTS, reason=_optional_text(160))


class Group(BaseModel):
    members: Annotated[Numbers, _unenforced(maxItems=12)]
    content: Content


class Groups(BaseModel):
    groups: Annotated[list[Group], _unenforced(maxItems=8)]


@cache
def genes_schema(most: int) -> Any:
    return create_model("Genes", genes=(LIST[ProposedGene], _unenforced(maxItems=most)))


@cache
def verdicts_schema(count: int) -> Any:
    """The reply has a key for each gene, so that none can go unchecked."""
    keys: dict[str, Any] = {f"gene_{number}": (Verdict, ...) for number in range(1, count + 1)}
    return create_model("Verdicts", **keys)


def diff_schema(sources: list[str], targets: list[str]) -> Any:
    target, most = LITERAL[tuple(targets)], {"maxItems": len(targets)}
    addressed_by: Any = (LIST[target], Field(default=[], json_schema_extra={**most}))
    kept_fate = _code([Fate.INHERITED.value, Fate.MUTATED.value])
    kept = create_model(
        "Kept",
        fate=kept_fate,
        targets=(LIST[target], Field(min_length=1, json_schema_extra={**most})),
        addressed_by=addressed_by,
    )
    # This has no quote, since the model sees no text.
    unlisted = create_model("Unlisted", fate=kept_fate, unlisted=(Literal[True], ...), addressed_by=addressed_by)
    lost = create_model("Lost", fate=_code([Fate.LOST.value]), addressed_by=addressed_by)
    fates: dict[str, Any] = dict.fromkeys(sources, (kept | unlisted | lost, ...))
    external = create_model("External", gene=(target, ...), donor=_optional_text(120))
    return create_model(
        "Diff",
        fates=(create_model("Fates", **fates), ...),
        external=(LIST[external], _unenforced(**most)),
        driver=_code(Driver.values),
        ecology=_code(Ecology.values),
        rationale=_optional_text(ASKED_RATIONALE),
        dynamics=_code(Dynamics.values),
    )


@dataclass(frozen=True)
class Draft:
    genes: list[GeneRecord]
    contribution_type: str
    # How many genes were dropped because a genome cannot have so many.
    surplus: int

    @property
    def counts(self) -> dict[str, int]:
        """The numbers of genes that a run adds up."""
        return {
            "genes": len(self.genes),
            "ungrounded": sum(not gene.spans for gene in self.genes),
            "doubted": sum(bool(_failed_tests(gene)) for gene in self.genes),
            "surplus": self.surplus,
            **{note: sum(note in gene.doubts for gene in self.genes) for note in (SEVERAL_ROLES, EVIDENCE_FOUND)},
        }


def draft_genome(client: Client, text: PaperText, report: Callable[[int, int, str], None]) -> Draft:
    title, sentences = shorten(text.paper.title, MAX_TITLE), split_sentences(text)
    if not sentences:
        raise Refusal("The paper's text has no sentence outside its references.")
    room = client.room(prompts.PROPOSE, genes_schema(MOST_A_PASSAGE), title=title, most=MOST_A_PASSAGE, sentences="")
    parts = group_passages(sentences, min(room, PASSAGE_TOKENS))
    most = max(FEWEST_A_PASSAGE, min(MOST_A_PASSAGE, GENES_A_PAPER // len(parts)))
    total, proposals = len(parts) + 3, []
    for number, passage in enumerate(parts):
        report(number, total, f"Reading passage {number + 1} of {len(parts)}")
        proposals += _ask_in_parts(passage, lambda part: _propose(client, title, part, most))
    genes = _without_repeats([gene for proposal in proposals for gene in proposal])
    if not genes:
        raise ModelFailure(Cause.EMPTY, "The model found no gene in this text.")
    _find_evidence([gene for gene in genes if not gene.spans], sentences)
    if len(proposals) > 1:
        report(total - 3, total, "Merging")
        genes = _merge(client, title, genes)
    report(total - 2, total, "Checking")
    for some in _even_batches(genes, CHECKED_AT_ONCE):
        _ask_in_parts(some, lambda part: _check(client, title, text.content, part))
    report(total - 1, total, "Finding the contribution type")
    opening = " ".join(sentence.text for sentence in group_passages(sentences, min(room, OPENING_TOKENS))[0])
    kind = client.ask(prompts.CONTRIBUTION, Contribution, title=title, opening=opening).contribution_type
    kept = sorted(genes, key=lambda gene: (not gene.spans, len(_failed_tests(gene))))[:MAX_GENES]
    kept.sort(key=lambda gene: (GeneRole.values.index(gene.role), not gene.spans, gene.spans))
    return Draft(kept, kind, surplus=len(genes) - len(kept))


def _ask_in_parts(things: Sequence[T], ask: Callable[[Sequence[T]], R], halvings: int = MAX_HALVINGS) -> list[R]:
    """Ask about all at once, or about each half when question or reply turns out too long."""
    try:
        return [ask(things)]
    except ModelFailure as failure:
        if failure.cause not in (Cause.TOO_LONG, Cause.CUT_OFF) or len(things) < 2 or not halvings:
            raise
    middle = len(things) // 2
    return [*_ask_in_parts(things[:middle], ask, halvings - 1), *_ask_in_parts(things[middle:], ask, halvings - 1)]


def _even_batches(things: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    count = -(-len(things) // most)
    return (things[len(things) * n // count : len(things) * (n + 1) // count] for n in range(count))


def _propose(client: Client, title: str, passage: Passage, most: int) -> list[GeneRecord]:
    most = min(most, len(passage) + 1)
    reply = client.ask(prompts.PROPOSE, genes_schema(most), title=title, most=most, sentences=number_sentences(passage))
    spans = {number: (sentence.start, sentence.end) for number, sentence in enumerate(passage, 1)}
    return [
        GeneRecord(
            gene.role,
            shorten(gene.content, MAX_CONTENT),
            shorten(gene.constraints, MAX_CONTENT),
            spans=sorted({spans[number] for number in gene.sentences if number in spans}),
        )
        for gene in reply.genes
    ]


def _join_genes(genes: Sequence[GeneRecord], content: str) -> GeneRecord:
    """The role is that of the first gene with evidence, since the model is asked to give the most important first."""
    role = min(genes, key=lambda gene: not gene.spans).role
    roles = {each for gene in genes for each in [gene.role, *gene.doubts.get(SEVERAL_ROLES, "").split()]}
    notes = {note: text for gene in genes for note, text in gene.doubts.items()}
    if len(roles) > 1:
        notes[SEVERAL_ROLES] = " ".join(sorted(roles - {role}, key=GeneRole.values.index))
    constraints = "; ".join(dict.fromkeys(gene.constraints for gene in genes if gene.constraints))
    spans = sorted({span for gene in genes for span in gene.spans})
    return GeneRecord(role, shorten(content, MAX_CONTENT), shorten(constraints, MAX_CONTENT), spans, doubts=notes)


def _without_repeats(genes: Sequence[GeneRecord]) -> list[GeneRecord]:
    alike = group_by(genes, lambda gene: wording_key(gene.content))
    return [_join_genes(same, same[0].content) for same in alike.values()]


def _find_evidence(genes: Sequence[GeneRecord], sentences: Passage) -> None:
    """Give each gene the sentences in which its words stand. This comes before merging, which rewords genes."""
    if not genes:
        return
    finder = WordingFinder(sentences)
    for gene in genes:
        gene.spans = finder.find(gene.content, is_cut_off=len(gene.content) >= ASKED_CONTENT)
        if gene.spans:
            gene.doubts[EVIDENCE_FOUND] = ""


def _merge(client: Client, title: str, genes: Sequence[GeneRecord]) -> list[GeneRecord]:
    merged = []
    for role in GeneRole.values:
        for some in _even_batches([gene for gene in genes if gene.role == role], MERGED_AT_ONCE):
            merged += _ask_in_parts(some, lambda part: _merge_role(client, title, part))
    return _without_repeats([gene for part in merged for gene in part])


def _merge_role(client: Client, title: str, genes: Sequence[GeneRecord]) -> list[GeneRecord]:
    """The model only names groups. Whatever it leaves out stays as it was."""
    if len(genes) < 2:
        return list(genes)
    alone = dict(enumerate(genes, 1))
    listed = "\n".join(f"[{number}] {gene.content}" for number, gene in alone.items())
    merged = []
    for group in client.ask(prompts.MERGE, Groups, title=title, role=genes[0].role, genes=listed).groups:
        if len(members := sorted(alone.keys() & group.members)) > 1:
            merged.append(_join_genes([alone.pop(number) for number in members], group.content))
    return [*merged, *alone.values()]


def _check(client: Client, title: str, content: str, genes: Sequence[GeneRecord]) -> None:
    listed = "\n\n".join(_describe_gene(number, gene, content) for number, gene in enumerate(genes, 1))
    reply = client.ask(prompts.CHECK, verdicts_schema(len(genes)), title=title, genes=listed)
    for gene, verdict in zip(genes, reply.model_dump().values(), strict=True):
        reason = shorten(verdict["reason"], MAX_CONTENT) or NO_REASON
        gene.doubts |= {test: reason for test in GENE_TESTS if not verdict[test]}
        if not gene.spans:
            gene.doubts["supported"] = NO_EVIDENCE


def _failed_tests(gene: GeneRecord) -> set[str]:
    return gene.doubts.keys() & GENE_TESTS


def _describe_gene(number: int, gene: GeneRecord, content: str) -> str:
    quotes = " … ".join(clean_line(content[start:end]) for start, end in gene.spans)
    return f"gene_{number} ({gene.role}): {gene.content}\nEvidence: {shorten(quotes, 1500) or '(none)'}"


@dataclass(frozen=True)
class StepPaper:
    """A source or the target of a step. Its genes need not be stored, but each needs an id of its own."""

    title: str
    year: int | None
    genes: Sequence[Gene]

    @classmethod
    def of(cls, genome: Genome) -> "StepPaper":
        return cls(genome.paper.title, genome.paper.year, list(genome.genes.all()))


def describe_step(genomes: Sequence[Genome]) -> tuple[dict[str, Gene], dict[str, Gene], str]:
    """The source genes and the target genes by the names that a model is given, and the text that lists them."""
    return _describe_papers([StepPaper.of(genome) for genome in genomes])


def _describe_papers(papers: Sequence[StepPaper]) -> tuple[dict[str, Gene], dict[str, Gene], str]:
    earlier = [gene for paper in papers[:-1] for gene in paper.genes]
    sources = {f"S{number}": gene for number, gene in enumerate(earlier, 1)}
    targets = {f"T{number}": gene for number, gene in enumerate(papers[-1].genes, 1)}
    described = [_describe_paper("Source", paper, sources) for paper in papers[:-1]]
    described.append(_describe_paper("Target", papers[-1], targets))
    return sources, targets, "\n\n".join(described)


def draft_diff(client: Client, genomes: Sequence[Genome]) -> tuple[str, dict[str, Any]]:
    """Return the dynamics and an answer's other keys. The target is the last genome. The model sees no stored label."""
    return draft_diff_between(client, [StepPaper.of(genome) for genome in genomes])


def draft_diff_between(client: Client, papers: Sequence[StepPaper]) -> tuple[str, dict[str, Any]]:
    sources, targets, described = _describe_papers(papers)
    reply = client.ask(prompts.DIFF, diff_schema(list(sources), list(targets)), papers=described).model_dump()

    def ids(names: list[str]) -> list[int]:
        return sorted({targets[name].pk for name in names})

    fates = {}
    for name, gene in sources.items():
        given = reply["fates"][name]
        fates[str(gene.pk)] = {"fate": given["fate"], "targets": ids(given.get("targets", []))}
        if given.get("unlisted"):
            fates[str(gene.pk)]["unlisted"] = True
        if gene.role == GeneRole.LIMITATION and given["addressed_by"]:
            fates[str(gene.pk)]["addressed_by"] = ids(given["addressed_by"])
    linked = {target for fate in fates.values() for target in fate["targets"]}
    unlinked = {name: str(gene.pk) for name, gene in targets.items() if gene.pk not in linked}
    donors = {unlinked[each["gene"]]: each["donor"] for each in reply["external"] if each["gene"] in unlinked}
    return reply["dynamics"], {
        **{name: reply[name] for name in ("driver", "ecology", "rationale")},
        "fates": fates,
        "origins": {key: (Origin.EXTERNAL if key in donors else Origin.NOVEL).value for key in unlinked.values()},
        "donors": {key: donor for key, donor in donors.items() if donor},
    }


def _describe_paper(side: str, paper: StepPaper, genes: dict[str, Gene]) -> str:
    year = f" ({paper.year})" if paper.year else ""
    lines = [f"{name} ({gene.role}): {gene.content}" for name, gene in genes.items() if gene in paper.genes]
    return "\n".join([f"{side}: {shorten(paper.title, MAX_TITLE)}{year}", *lines])
