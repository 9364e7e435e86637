"""Storing what was read, so that a file's records appear together or not at all."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import count

from django.db import transaction

from genomes.genes import store_genes
from genomes.importing.merging import FILLABLE, Merger
from genomes.importing.records import LineageRecord, PaperRecord, Reading
from genomes.models import Diff, Genome, Import, Lineage, Node, Paper, PaperText, Step
from ideagene.db.batches import batches
from ideagene.db.locks import exclusively
from ideagene.models import Event, Member, Project

BATCH_PAPERS = 200

# Called between batches with the records done and their total. It may raise to abandon the import.
Report = Callable[[int, int], None]


@dataclass
class Stored:
    # What each record became, in the records' order.
    papers: list[Paper]
    warnings: list[str]


def store(
    *,
    project: Project,
    reading: Reading,
    name: str,
    by: Member | None = None,
    report: Report = lambda *_: None,
) -> list[str]:
    """Return the warnings that storing raised."""
    return _store(Import(project=project, by=by, file_name=name), reading, report).warnings


def store_papers(*, project: Project, records: list[PaperRecord], name: str, by: Member | None = None) -> Stored:
    """For a caller that goes on to use the papers. `name` says where they came from. Call it outside a transaction."""
    return _store(Import(project=project, by=by, file_name=name), Reading(papers=records), lambda *_: None)


def _store(batch: Import, reading: Reading, report: Report) -> Stored:
    project = batch.project
    with exclusively(f"import-{project.pk}"):
        # Under the lock, anything unpublished was left by a process that died.
        _discard_unpublished(project)
        warnings: list[str] = []
        writer = _Writer(batch, reading, list(_new_lineages(project, reading, warnings)))
        try:
            writer.write(report)
        except Exception:
            _discard_unpublished(project)
            raise
        return Stored(writer.listed, warnings + writer.merger.warnings)


def _discard_unpublished(project: Project) -> None:
    for batch in project.imports.filter(is_published=False):
        for model in (Lineage, Genome, PaperText, Paper):
            for ids in batches(list(model._base_manager.filter(batch=batch).values_list("pk", flat=True)), 100):
                model._base_manager.filter(pk__in=ids).delete()
        batch.delete()


def _new_lineages(project: Project, reading: Reading, warnings: list[str]) -> Iterator[tuple[Lineage, LineageRecord]]:
    stored = dict(project.lineages.values_list("key", "digest"))
    digests = set(stored.values())
    for record in reading.lineages:
        digest = _digest(record)
        if digest in digests:
            continue
        key = record.key
        title = record.title
        if key in stored:
            number = next(number for number in count(2) if f"{key}-{number}" not in stored)
            key, title = f"{key}-{number}", f"{title} ({number})"
            warnings.append(f"The project has a different lineage named {record.key}. This one is kept as {key}.")
        stored[key] = digest
        digests.add(digest)
        described = {"domain": record.domain, "question": record.question, "extra": record.extra}
        yield Lineage(project=project, key=key, title=title, digest=digest, **described), record


def _digest(record: LineageRecord) -> str:
    """Of the papers, genes and steps. A file that was renamed or saved another way has the same one."""
    nodes = [[asdict(node.paper), node.summary, [asdict(gene) for gene in node.genes]] for node in record.nodes]
    content = [record.key, nodes, [asdict(step) for step in record.steps]]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


class _Writer:
    def __init__(self, batch: Import, reading: Reading, lineages: list[tuple[Lineage, LineageRecord]]) -> None:
        self.batch = batch
        self.source = reading.source
        self.lineages = lineages
        records = [node.paper for _, record in lineages for node in record.nodes]
        self.merger = Merger(batch.project, records + reading.papers)
        self.papers = [self.merger.paper_for(record) for record in records]
        self.listed = [self.merger.paper_for(record) for record in reading.papers]
        self.abstracts = self._missing_abstracts(reading.papers)

    def _missing_abstracts(self, records: list[PaperRecord]) -> list[tuple[Paper, str]]:
        have: set[int] = set()
        for ids in batches(paper.pk for paper in self.listed if paper.pk):
            have.update(PaperText.objects.filter(paper__in=ids, kind="abstract").values_list("paper", flat=True))
        first: dict[int, tuple[Paper, str]] = {}
        for paper, record in zip(self.listed, records, strict=True):
            if record.abstract and paper.pk not in have:
                first.setdefault(id(paper), (paper, record.abstract))
        return list(first.values())

    def write(self, report: Report) -> None:
        if not (self.lineages or self.merger.new or self.merger.filled or self.abstracts):
            return
        self.batch.save()
        for papers in batches(self.merger.new):
            report(0, len(self.papers) or 1)
            for paper in papers:
                paper.batch = self.batch
            Paper.objects.bulk_create(papers)
        for abstracts in batches(self.abstracts):
            PaperText.objects.bulk_create(
                PaperText(paper=paper, batch=self.batch, kind="abstract", source=self.source, content=content)
                for paper, content in abstracts
            )
        done = 0
        for some in self._batches():
            size = sum(len(record.nodes) for _, record in some)
            with transaction.atomic():
                self._write_lineages(some, self.papers[done : done + size])
            done += size
            report(done, len(self.papers))
        with transaction.atomic():
            Paper._base_manager.bulk_update(self.merger.filled.values(), [*FILLABLE, "search_key"], batch_size=100)
            Import.objects.filter(pk=self.batch.pk).update(is_published=True)
            Event.record(self.batch.project_id, self.batch.by, "file.imported", file=self.batch.file_name)

    def _batches(self) -> Iterator[list[tuple[Lineage, LineageRecord]]]:
        longest = max(len(record.nodes) for _, record in self.lineages) if self.lineages else 1
        return batches(self.lineages, max(1, BATCH_PAPERS // longest))

    def _write_lineages(self, lineages: list[tuple[Lineage, LineageRecord]], papers: list[Paper]) -> None:
        for lineage, _ in lineages:
            lineage.batch = self.batch
        Lineage.objects.bulk_create([lineage for lineage, _ in lineages])
        places = [(lineage, position, node) for lineage, r in lineages for position, node in enumerate(r.nodes)]
        texts, genomes, nodes = [], [], {}
        for (lineage, position, node), paper in zip(places, papers, strict=True):
            own = [
                PaperText(paper=paper, batch=self.batch, kind=kind, source=self.source, content=content)
                for kind, content in (("summary", node.summary), ("abstract", node.paper.abstract))
                if content
            ]
            texts += own
            genomes.append(Genome(paper=paper, batch=self.batch, text=own[0] if own else None, **self._provenance))
            nodes[lineage.pk, position] = Node(
                lineage=lineage, paper=paper, genome=genomes[-1], position=position, extra=node.extra
            )
        PaperText.objects.bulk_create(texts)
        Genome.objects.bulk_create(genomes)
        store_genes([(genome, node.genes) for genome, (_, _, node) in zip(genomes, places, strict=True)])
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
                if edge.dynamics or edge.rationale:
                    label = {"dynamics": edge.dynamics, "detail": {"rationale": edge.rationale}}
                    genome_ids = [node.genome_id for node in [*sources, target]]
                    diffs.append(Diff(step=step, genome_ids=genome_ids, **label, **self._provenance))
        Step.objects.bulk_create(steps)
        Step.sources.through.objects.bulk_create(links)
        Diff.objects.bulk_create(diffs)

    @property
    def _provenance(self) -> dict[str, str]:
        return {"source": self.source, "source_detail": self.batch.file_name}
