"""An import's batch, which stays hidden until it is published: writing its genomes and lineages."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from itertools import count
from typing import Any

from django.db import transaction

from genomes.genes.versions import GeneRecord, gene_records, store_genes
from genomes.importing.records import GenomeRecord, LineageRecord, PaperRecord, Reading, StepRecord
from genomes.models import Diff, Gene, Genome, Import, Lineage, Node, Paper, PaperText, Step
from genomes.models.genes import load_genomes
from ideagene.db.transactions import batches
from ideagene.models import Project

# On SQLite an annotator's answer waits for the batch that is being written, so each takes only some 15 ms.
BATCH_GENOMES = 20
BATCH_PAPERS = 30

# Digests are stored, so a field added here would make every stored lineage look new.
_DIGESTED_FIELDS = {
    *("title", "year", "short_name", "authors", "venue", "doi", "arxiv_id", "abstract", "key", "references"),
    *("full_text", "role", "content", "constraints", "spans", "labels", "doubts"),
}


class GenomeWriter:
    """Writes the genomes that a file holds with their texts and evidence."""

    def __init__(self, batch: Import, provenance: Mapping[str, str]) -> None:
        self.batch = batch
        self.provenance = provenance
        # The stored genomes and gene ids, by the file's own ids.
        self.genomes: dict[int, Genome] = {}
        self.gene_ids: dict[int, int] = {}
        # The texts that were new.
        self.texts: list[PaperText] = []

    def write(self, wanted: list[tuple[GenomeRecord, Paper]]) -> None:
        for some in batches(wanted, BATCH_GENOMES):
            with transaction.atomic():
                self._write(some)

    def _write(self, wanted: list[tuple[GenomeRecord, Paper]]) -> None:
        known = PaperText._base_manager.filter(paper__in=[paper for _, paper in wanted])
        texts = {(text.paper_id, text.kind, text.content): text for text in known}
        genomes = []
        for record, paper in wanted:
            key = paper.pk, record.text_kind, record.text
            if record.text and key not in texts:
                fields = {"kind": record.text_kind, "content": record.text, "source": self.provenance["source"]}
                texts[key] = PaperText.objects.create(paper=paper, batch=self.batch, **fields)
                self.texts.append(texts[key])
            described = {"text": texts.get(key), "contribution_type": record.contribution_type, **self.provenance}
            genomes.append(Genome(paper=paper, batch=self.batch, **described))
        Genome.objects.bulk_create(genomes)
        pairs = [(genome, record) for genome, (record, _) in zip(genomes, wanted, strict=True)]
        store_genes([(genome, record.genes) for genome, record in pairs])
        stored = Gene.objects.filter(genome__in=genomes).values_list("genome", "position", "pk")
        ids = {(genome, position): pk for genome, position, pk in stored}
        for genome, record in pairs:
            self.genomes[record.id] = genome
            self.gene_ids |= {old: ids[genome.pk, position] for position, old in enumerate(record.gene_ids)}

    def with_new_ids(self, detail: dict[str, Any]) -> dict[str, Any]:
        """A diff's detail, with the stored genes' ids in place of the file's."""

        def renamed(value: Any) -> Any:
            if isinstance(value, dict):
                return {str(self.gene_ids[int(k)]) if k.isdigit() else k: renamed(v) for k, v in value.items()}
            if isinstance(value, list):
                return [renamed(entry) for entry in value]
            return self.gene_ids[value] if type(value) is int else value

        return renamed(detail)


def not_yet_stored(offered: list[tuple[GenomeRecord, Paper]]) -> list[tuple[GenomeRecord, Paper]]:
    """Drop the records whose paper already has a genome with the same genes."""
    new = []
    for some in batches(offered, BATCH_GENOMES):
        ids = Genome.objects.filter(paper__in=[paper.pk for _, paper in some]).values_list("pk", flat=True)
        stored = [(genome.paper_id, gene_records(genome)) for genome in load_genomes(ids).values()]
        new += [(record, paper) for record, paper in some if (paper.pk, record.genes) not in stored]
    return new


def new_lineages(project: Project, reading: Reading, warnings: list[str]) -> Iterator[tuple[Lineage, LineageRecord]]:
    stored = dict(Lineage._base_manager.filter(project=project).values_list("key", "digest"))
    digests = set(stored.values())
    for record in reading.lineages:
        digest = lineage_digest(record)
        if digest in digests:
            continue
        key, title = record.key, record.title
        if key in stored:
            number = next(number for number in count(2) if f"{key}-{number}" not in stored)
            key, title = f"{key}-{number}", f"{title} ({number})"
            warnings.append(f"The project has a different lineage named {record.key}. This one is kept as {key}.")
        stored[key] = digest
        digests.add(digest)
        described = {name: getattr(record, name) for name in ("domain", "question", "extra", "is_control")}
        yield Lineage(project=project, key=key, title=title, digest=digest, **described), record


def lineage_digest(record: LineageRecord) -> str:
    """A digest of the papers, genes and steps. It stays the same when a file is renamed or saved another way."""
    nodes = [[_content(n.as_written or n.paper), n.summary, list(map(_content, n.genes))] for n in record.nodes]
    content = [record.key, nodes, [_step_content(step) for step in record.steps]]
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=asdict).encode()).hexdigest()


def _content(record: PaperRecord | GeneRecord) -> dict[str, object]:
    fields = ((name, getattr(record, name)) for name in record.__dataclass_fields__)
    return {name: value for name, value in fields if name in _DIGESTED_FIELDS or (name == "boxes" and value)}


def _step_content(step: StepRecord) -> dict[str, object]:
    content = {name: getattr(step, name) for name in ("sources", "target", "dynamics", "rationale")}
    return content | ({"detail": step.detail} if step.detail else {})


class LineageWriter:
    """Writes lineages with their nodes, steps and imported labels."""

    def __init__(self, whole: GenomeWriter, lineages: list[tuple[Lineage, LineageRecord]]) -> None:
        """`whole` has already written the GenomeRecords that the lineages refer to."""
        self.genome_writer = whole
        self.batch = whole.batch
        self.provenance = whole.provenance
        self.lineages = lineages

    def write(self, papers: list[Paper], advance: Callable[[int], None]) -> None:
        """`papers` are those of all the lineages' nodes, in order."""
        done = 0
        longest = max((len(record.nodes) for _, record in self.lineages), default=1)
        for some in batches(self.lineages, max(1, BATCH_PAPERS // longest)):
            size = sum(len(record.nodes) for _, record in some)
            with transaction.atomic():
                self._write_lineages(some, papers[done : done + size])
            done += size
            advance(size)

    def _write_lineages(self, lineages: list[tuple[Lineage, LineageRecord]], papers: list[Paper]) -> None:
        for lineage, _ in lineages:
            lineage.batch = self.batch
        Lineage.objects.bulk_create([lineage for lineage, _ in lineages])
        places = [(lineage, position, node) for lineage, r in lineages for position, node in enumerate(r.nodes)]
        source = self.provenance["source"]
        texts, genomes, genes, nodes = [], [], [], {}
        for (lineage, position, node), paper in zip(places, papers, strict=True):
            if node.genome:
                genome = self.genome_writer.genomes[node.genome.id]
            else:
                own = [
                    PaperText(paper=paper, batch=self.batch, kind=kind, source=source, content=content)
                    for kind, content in (("summary", node.summary), ("abstract", node.paper.abstract))
                    if content
                ]
                texts += own
                genome = Genome(paper=paper, batch=self.batch, text=own[0] if own else None, **self.provenance)
                genomes.append(genome)
                genes.append((genome, node.genes))
            nodes[lineage.pk, position] = Node(
                lineage=lineage, paper=paper, genome=genome, position=position, extra=node.extra
            )
        PaperText.objects.bulk_create(texts)
        Genome.objects.bulk_create(genomes)
        store_genes(genes)
        Node.objects.bulk_create(nodes.values())
        self._write_steps(lineages, nodes)

    def _write_steps(self, lineages: list[tuple[Lineage, LineageRecord]], nodes: dict[tuple[int, int], Node]) -> None:
        steps, links, diffs = [], [], []
        for lineage, record in lineages:
            for edge in record.steps:
                sources = [nodes[lineage.pk, position] for position in edge.sources]
                target = nodes[lineage.pk, edge.target]
                topic = Step.topic_of((source.paper_id for source in sources), target.paper_id)
                step = Step(lineage=lineage, target=target, topic=topic)
                steps.append(step)
                links += [Step.sources.through(step=step, node=source) for source in sources]
                if edge.dynamics or edge.rationale or edge.detail:
                    diffs.append(self._make_diff(step, edge, [*sources, target]))
        Step.objects.bulk_create(steps)
        Step.sources.through.objects.bulk_create(links)
        Diff.objects.bulk_create(diffs)

    def _make_diff(self, step: Step, edge: StepRecord, nodes: list[Node]) -> Diff:
        stated = [self.genome_writer.genomes[genome.id].pk for genome in edge.genomes]
        ids = stated or [node.genome_id for node in nodes]
        answer = self.genome_writer.with_new_ids(edge.detail) | {"rationale": edge.rationale}
        return Diff.from_answer(answer, step=step, genome_ids=ids, dynamics=edge.dynamics, **self.provenance)
