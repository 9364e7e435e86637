"""Writing genomes and their versions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal

from genomes.genes import labels
from genomes.genes.boxes import Box
from genomes.genes.matching import say_the_same, words_of
from genomes.models import Evidence, Gene, Genome, GenomeWords, Lineage, Node, Paper, PaperText, Step
from ideagene.corrections.making import PendingCorrection, correcting
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Member, Source
from ideagene.text import distinct_words

MAX_GENES = 60

# Sent at the end of a `correction`, with `successors`: for the id of each version that it replaced, the new `Genome`.
genomes_corrected = Signal()


@dataclass
class GeneRecord:
    """A gene that is not stored yet."""

    role: str
    content: str
    constraints: str = ""
    # Code-point offsets into the genome's text.
    spans: list[tuple[int, int]] = field(default_factory=list)
    # Evidence by kind and label, such as ("table", "2").
    labels: list[tuple[str, str]] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    # The id of the stored gene that this one was made from, if that is known.
    continues: int | None = field(default=None, compare=False)
    # `Gene.same_as`. A new version works it out.
    same_as: int | None = field(default=None, compare=False)
    # Each with its kind and label. They are left out of `repr`, from which stored digests are made.
    boxes: list[tuple[str, str, Box]] = field(default_factory=list, repr=False)


def store_genes(genomes: Sequence[tuple[Genome, Sequence[GeneRecord]]]) -> None:
    genes, evidence = [], []
    for genome, records in genomes:
        for position, record in enumerate(records):
            gene = Gene(
                genome=genome,
                position=position,
                role=record.role,
                content=record.content,
                constraints=record.constraints,
                doubts=record.doubts,
                same_as=record.same_as,
            )
            genes.append(gene)
            for start, end in record.spans:
                if genome.text is None or not 0 <= start < end <= len(genome.text.content):
                    raise Refusal(f"The evidence of “{record.content}” lies outside the paper's text.")
                quote = genome.text.content[start:end]
                evidence.append(Evidence(gene=gene, text=genome.text, start=start, end=end, quote=quote))
            evidence += [Evidence(gene=gene, kind=kind, label=label) for kind, label in record.labels]
            for kind, label, box in record.boxes:
                text = genome.text if genome.text and genome.text.file == box.pdf else None
                evidence.append(Evidence(gene=gene, kind=kind, label=label, text=text, **box.as_json()))
    Gene.objects.bulk_create(genes)
    Evidence.objects.bulk_create(evidence)
    texts = [(gene.genome_id, f"{gene.content} {gene.constraints}") for gene in genes]
    texts += [(piece.gene.genome_id, f"{piece.quote} {piece.label}") for piece in evidence]
    GenomeWords.objects.bulk_create(
        GenomeWords(genome_id=pk, search_key=distinct_words(some)) for pk, some in group_by_key(texts).items()
    )


def gene_records(genome: Genome) -> list[GeneRecord]:
    return [
        GeneRecord(
            gene.role,
            gene.content,
            gene.constraints,
            spans=[(each.start, each.end) for each in gene.evidence.all() if each.is_span],
            labels=[(each.kind, each.label) for each in gene.evidence.all() if not (each.is_span or each.box)],
            boxes=[(each.kind, each.label, Box.of(each)) for each in gene.evidence.all() if each.box],
            continues=gene.pk,
        )
        for gene in genome.genes.all()
    ]


def steps_with_genes(lineages: QuerySet[Lineage] | Sequence[int], *, with_archived: bool = False) -> QuerySet[Step]:
    """The steps whose papers all have genes and are not archived, so that a diff can be asked for."""
    is_empty = ~Exists(Gene.objects.filter(genome=OuterRef("genome")))
    is_archived = Q() if with_archived else Q(paper__is_archived=True)
    unfit = Node.objects.filter(is_empty | is_archived, lineage__in=lineages)
    return Step.objects.filter(lineage__in=lineages).exclude(target__in=unfit).exclude(sources__in=unfit)


@transaction.atomic(savepoint=False)
def genome_for_lineage(paper: Paper) -> Genome:
    """The genome that a paper takes into a lineage: its own, that of its latest lineage, or an empty one."""
    # A draft or a correction may have landed since the caller read the paper.
    paper.genome = lock_paper(paper.pk).genome
    if paper.genome:
        return paper.genome
    if node := paper.nodes.filter(lineage__in=Lineage.objects.all()).order_by("pk").last():
        return node.genome
    paper.genome = Genome.objects.create(paper=paper, text=paper.best_text(), version=0, source=Source.IMPORT)
    paper.save(update_fields=["genome"])
    return paper.genome


def versions_of(genome: Genome) -> QuerySet[Genome]:
    return Genome.objects.filter(Q(pk=genome.series) | Q(first=genome.series)).order_by("version")


def lock_paper(paper_id: int) -> Paper:
    """Whoever adds a version of one of the paper's genomes takes this lock first."""
    return Paper._base_manager.select_for_update(no_key=True).get(pk=paper_id)


@transaction.atomic
def add_version(*, of: Genome, genes: Sequence[GeneRecord], **fields: Any) -> Genome:
    """Put a new version wherever an earlier one was in use. Items and labels keep the version that they have."""
    lock_paper(of.paper_id)
    earlier = list(versions_of(of))
    genome = Genome.objects.create(paper_id=of.paper_id, first_id=of.series, version=earlier[-1].version + 1, **fields)
    store_genes([(genome, genes)])
    Node.objects.filter(genome__in=earlier).update(genome=genome)
    Paper._base_manager.filter(pk=of.paper_id, genome__in=earlier).update(genome=genome)
    return genome


def add_copy(genome: Genome, *, of: Genome) -> Genome:
    """Store a copy of `genome` as the next version of `of`, another genome of the same paper."""
    pairs = zip(gene_records(genome), genome.genes.all(), strict=True)
    records = [replace(record, doubts=gene.doubts, same_as=gene.meaning) for record, gene in pairs]
    names = ["text", "contribution_type", "source", "source_detail", "author"]
    names += ["from_item"] if genome.series == of.series else []
    return add_version(of=of, genes=records, **{name: getattr(genome, name) for name in names})


def use_in_lineages(*, genome: Genome, by: Member, reason: str = "") -> None:
    """Replace the genomes that the paper has in lineages with its own genome, such as a model's draft."""
    summary = f"Replace the genes that “{genome.paper}” has in its lineages"
    with correcting(genome.paper.project, by, "genome.adopted", summary, reason=reason, genome=genome.pk) as correction:
        paper = lock_paper(genome.paper_id)
        in_lineages = list(Genome.objects.filter(pk__in=paper.nodes.values("genome")).order_by("pk"))
        if paper.genome != genome or not in_lineages or genome in in_lineages:
            raise Outdated("This genome does not stand beside the paper's lineages any more.")
        for other in in_lineages:
            note_version(correction, other, copy := add_copy(genome, of=other))
        set_own_genome(correction, copy.pk)


def set_own_genome(correction: PendingCorrection, genome: int) -> None:
    """Give a paper the newest version of this genome as its own. Taking a version back adds one, so it may be later."""
    if (stored := Genome.objects.filter(pk=genome).first()) is None:
        raise Outdated("This cannot be taken back, because the genome has been removed since.")
    paper = lock_paper(stored.paper_id)
    correction.on_take_back("genomes.set_own", genome=paper.genome_id)
    paper.genome = versions_of(stored).last()
    paper.save(update_fields=["genome"])


@transaction.atomic
def add_draft(*, text: PaperText, genes: Sequence[GeneRecord], contribution_type: str, source_detail: str) -> Genome:
    """Store a model's draft. It becomes the paper's genome unless a person's reading already is."""
    paper = lock_paper(text.paper_id)
    provenance = {"source": Source.MODEL, "source_detail": source_detail}
    fields = {"text": text, "contribution_type": contribution_type, **provenance}
    if paper.genome and (paper.genome.source == Source.MODEL or not paper.genome.genes.exists()):
        return add_version(of=paper.genome, genes=genes, **fields)
    draft = Genome.objects.create(paper=paper, **fields)
    store_genes([(draft, genes)])
    if paper.genome is None:
        paper.nodes.filter(~Exists(Gene.objects.filter(genome=OuterRef("genome")))).update(genome=draft)
        paper.genome = draft
        paper.save(update_fields=["genome"])
    return draft


def text_to_read(genome: Genome) -> PaperText | None:
    """The text that the genome's evidence points into, or the paper's best text if it points into none."""
    is_cited = Evidence.objects.filter(gene__genome=genome, text__isnull=False).exists()
    return genome.text if is_cited else genome.paper.best_text()


def find_origins(genome: Genome, records: Sequence[GeneRecord]) -> list[Gene | None]:
    """For each record, the genome's gene that it was made from, or None if it is added.

    A record names that gene or repeats its words. If none names one, the rest are paired by role, in order.
    """
    free = list(genome.genes.all())
    origins: list[Gene | None] = [None] * len(records)
    tests = [lambda record, gene: record.continues == gene.pk, lambda record, gene: words_of(record) == words_of(gene)]
    if not any(record.continues for record in records):
        tests.append(lambda record, gene: record.role == gene.role)
    for is_origin in tests:
        for index, record in enumerate(records):
            if origins[index] is None and (found := next((gene for gene in free if is_origin(record, gene)), None)):
                origins[index] = found
                free.remove(found)
    return origins


def reworded_genes(genome: Genome, records: Sequence[GeneRecord]) -> dict[Gene, GeneRecord]:
    """The genes whose words change while their role stays. Only such a change can be one of wording alone."""
    pairs = zip(find_origins(genome, records), records, strict=True)
    return {gene: new for gene, new in pairs if gene and gene.role == new.role and words_of(gene) != words_of(new)}


def _with_meanings(
    genome: Genome, records: Sequence[GeneRecord], wording_only: Collection[int] | bool
) -> list[GeneRecord]:
    possible = {gene.pk for gene in reworded_genes(genome, records)}
    chosen = (possible if wording_only else set()) if isinstance(wording_only, bool) else set(wording_only)
    if others := chosen - possible:
        message = f"Only a gene whose words change while its role stays can be wording only, and {min(others)} is none."
        raise Invalid({"wording_only": [message]})
    return [
        replace(new, same_as=gene.meaning if gene and (gene.pk in chosen or words_of(gene) == words_of(new)) else None)
        for gene, new in zip(find_origins(genome, records), records, strict=True)
    ]


def correct_genome(
    *,
    genome: Genome,
    genes: Sequence[GeneRecord],
    by: Member | None,
    contribution_type: str | None = None,
    text: PaperText | None = None,
    wording_only: Collection[int] | bool = False,
    reason: str = "",
    keeps_source: bool = False,
    source_detail: str = "",
) -> Genome:
    """Store a person's correction as the next version, and carry the work on this one over to it.

    The type and the text stay unless they are given. `wording_only` has the ids of the changed genes that still say
    the same, or is True for all that can. Any other change to a gene's words is one of substance.
    `keeps_source` is for a move to another text: the genes stay the work of whoever wrote them.
    `source_detail` names the file, if the genes come from an import.
    """
    project = genome.paper.project
    summary = f"{'Correct' if genome.version else 'Write'} the genome of “{genome.paper}”"
    with correcting(project, by, "genome.corrected", summary, reason=reason, genome=genome.pk) as correction:
        lock_paper(genome.paper_id)
        if versions_of(genome).last() != genome:
            raise Outdated(
                "Someone changed this genome meanwhile. Open it again from the paper's page; yours stays on offer."
            )
        if not 0 < len(genes) <= MAX_GENES:
            raise Refusal(f"A genome needs 1 to {MAX_GENES} genes.")
        contribution_type = genome.contribution_type if contribution_type is None else contribution_type
        if list(genes) == gene_records(genome) and contribution_type == genome.contribution_type and not keeps_source:
            raise Refusal("Nothing was changed.")
        records = _with_meanings(genome, genes, wording_only)
        provenance = {"source": by.source if by else Source.IMPORT, "source_detail": source_detail, "author": by}
        is_same = len(records) == len(genome.genes.all()) and all(record.same_as for record in records)
        if genome.from_item and is_same and contribution_type == genome.contribution_type:
            # It still says what the audit's answers said, so it is still their work and must not be shown in an audit.
            provenance |= {name: getattr(genome, name) for name in ("source", "source_detail", "from_item")}
        if keeps_source:
            provenance |= {name: getattr(genome, name) for name in ("source", "source_detail", "author")}
        fields = {"text": text or genome.text, "contribution_type": contribution_type, **provenance}
        corrected = add_version(of=genome, genes=records, **fields)
        note_version(correction, genome, corrected)
    return corrected


def note_version(correction: PendingCorrection, previous: Genome, new: Genome) -> None:
    """Make a new version a part of the correction: work carries over to it, and it can be taken back."""
    correction.on_take_back("genomes.restore", previous=previous.pk, made=new.pk)
    correction.defer(_carry_over, previous.pk)


def restore_version(correction: PendingCorrection, previous: int, made: int) -> None:
    """Take a version back. People may have worked on it, so a copy of the one before follows it."""
    stored = Genome.objects.in_bulk([previous, made])
    if len(stored) < 2:
        raise Outdated("This cannot be taken back, because the genome has been removed since.")
    lock_paper(stored[made].paper_id)
    newest = versions_of(stored[made]).latest("version")
    if (gene_records(newest), newest.contribution_type) != (gene_records(stored[made]), stored[made].contribution_type):
        raise Outdated(
            "This cannot be taken back, because the genome has been changed again since. Take back the later "
            "correction first, or edit the genome."
        )
    note_version(correction, newest, add_copy(stored[previous], of=newest))
    correction.count("genomes_put_back", 1, "genome is put back, as a new version", "genomes are put back")


def _carry_over(correction: PendingCorrection, replaced: list[int]) -> None:
    """Work moves from the first version that the correction replaced to the last that it made, in one go."""
    successors: dict[int, Genome] = {}
    newest_first = sorted(Genome.objects.in_bulk(replaced).values(), key=lambda genome: -genome.version)
    firsts = {genome.series: genome for genome in newest_first}
    for _, previous in sorted(firsts.items()):
        *earlier, new = versions_of(previous).prefetch_related("genes")
        alike = [version for version in earlier if say_the_same(version, new)]
        labels.move_gold_mark(correction, previous, new, earlier)
        labels.move_labels(correction, previous, new, alike)
        successors |= {version.pk: new for version in [*alike, previous]}
    genomes_corrected.send(Genome, correction=correction, successors=successors)
