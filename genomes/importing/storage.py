"""Storing what was read, so that a file's records appear together or not at all.

A kept file is named by its digest, so that a name which a user chose never reaches the file system.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction

from genomes.genes.boxes import Box
from genomes.importing.batch import GenomeWriter, LineageWriter, not_yet_stored
from genomes.importing.differences import Comparison
from genomes.importing.import_plan import ImportPlan
from genomes.importing.records import PaperRecord, Reading
from genomes.importing.reference_rows import (
    found_references,
    insert_references,
    new_references,
    place_aliases,
    repeated_references,
)
from genomes.models import Alias, Citation, Import, Lineage, Paper, PaperText, Reference
from genomes.papers.identifiers import find_arxiv_id, find_doi
from genomes.papers.import_lock import discard_unpublished, import_lock
from genomes.papers.matching import CHANGEABLE, alias_name
from genomes.papers.topics import inherit_topics
from ideagene.db.transactions import batches
from ideagene.environment import write_atomically
from ideagene.models import Event, Member, Project
from ideagene.text import count_of, shorten

# Called between batches with the rows written and their total. It may raise to abandon the import.
Report = Callable[[int, int], None]
# This ends the `source_detail` of what comes from a simulated release.
SIMULATED_LABELS = " (simulated labels)"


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
    """Store a reading, and return the warnings about it."""
    return store_file(Import(project=project, by=by, file_name=name), reading, Comparison(project), report).warnings


def store_papers(*, project: Project, records: list[PaperRecord], name: str, by: Member | None = None) -> Stored:
    """Store the records and return their papers. `name` says where they came from. Call it outside a transaction."""
    batch = Import(project=project, by=by, file_name=name)
    return store_file(batch, Reading(papers=records), Comparison(project), lambda *_: None, only_if_it_adds=True)


def store_file(
    batch: Import, reading: Reading, comparison: Comparison, report: Report, *, only_if_it_adds: bool = False
) -> Stored:
    """`batch` is filled in. It stays unsaved if the file adds nothing and was imported before."""
    with import_lock(batch.project_id):
        # Under the lock, anything unpublished was left by a process that died.
        discard_unpublished(batch.project)
        try:
            return _Writer(batch, reading, comparison, report).write(only_if_it_adds)
        except Exception:
            discard_unpublished(batch.project)
            raise


class _Writer:
    def __init__(self, batch: Import, reading: Reading, comparison: Comparison, report: Report) -> None:
        self.batch = batch
        self.source = reading.source
        self.pictures = reading.pictures
        self.report = report
        self.plan = plan = ImportPlan(batch.project, reading, batch.file_name, comparison)
        self.merger, self.listed, self.other_genomes = plan.merger, plan.listed, plan.other_genomes
        detail = batch.file_name + (SIMULATED_LABELS if reading.is_simulated else "")
        self.genomes = GenomeWriter(batch, {"source": self.source, "source_detail": detail})
        rows = (1 + bool(r.abstract) + bool(r.key) + len(r.references) + len(r.reference_list) for r in reading.papers)
        replaced = sum(len(change.papers) for change in plan.replacing)
        self.done, self.total = 0, max(1, 2 * len(plan.node_papers) + replaced + sum(rows))

    def write(self, only_if_it_adds: bool) -> Stored:
        plan = self.plan
        self._create(self.merger.new)
        inherit_topics(self.batch.project_id, self.merger.new)
        for box, picture in self.pictures.items():
            write_atomically(imported_picture_path(self.batch.project_id, box), [picture])
        self.other_genomes = not_yet_stored(self.other_genomes)
        if plan.lineages or self.other_genomes:
            self._save_batch()
            self.genomes.write(plan.lineage_genomes + self.other_genomes)
            LineageWriter(self.genomes, plan.lineages).write(plan.node_papers, self._advance)
        self._create(texts := self._new_texts())
        for references in batches(
            chain(new_references(self.listed, texts), found_references(self.genomes.texts)), 2000
        ):
            self._save_batch()
            insert_references(references, self.batch)
            self._advance(len(references))
        self._create(self._new_aliases())
        pairs = new_citations(self.batch.project, self.listed, plan.warnings)
        for some in batches(pairs):
            citations = [Citation(citing_id=a, cited_id=b, source_detail=self.batch.file_name) for a, b in some]
            # A service may report the same citation meanwhile.
            self._create(citations, ignore_conflicts=True)
        self._describe_batch()
        # A file of known papers is recorded too, so that they stay when the import that first brought them is undone.
        if self.batch.pk or self.merger.filled or not (only_if_it_adds or plan.is_repeated):
            self._publish()
            for change in plan.replacing:
                change.batch = self.batch
        return Stored([paper for _, paper in self.listed], plan.warnings + list(dict.fromkeys(self.merger.warnings)))

    def _describe_batch(self) -> None:
        stored = Lineage._base_manager.filter(project=self.batch.project_id)
        lineages = [each.lineage.pk for each in self.plan.replacing]
        for digests in batches(self.plan.lineage_digests):
            lineages += stored.filter(digest__in=digests).values_list("pk", flat=True)
        self.batch.digest = self.plan.digest
        self.batch.contents = {
            Paper._meta.label: sorted({paper.pk for _, paper in self.plan.pairs}),
            Lineage._meta.label: sorted(set(lineages)),
            Reference._meta.label: sorted(set(repeated_references(self.listed))),
        }
        columns, filled = [name for name in CHANGEABLE if name != "search_key"], self.merger.filled
        self.batch.changed = {
            Paper._meta.label: [
                [before["pk"], name, before[name], after]
                for ids in batches(filled)
                for before in Paper.objects.filter(pk__in=ids).values("pk", *columns)
                for name in columns
                if (after := getattr(filled[before["pk"]], name)) != before[name]
            ]
        }

    def _save_batch(self) -> None:
        if self.batch.pk is None:
            self.batch.save()

    def _advance(self, rows: int) -> None:
        self.done = min(self.done + rows, self.total)
        self.report(self.done, self.total)

    def _create(self, rows: Sequence[Any], **options: bool) -> None:
        for some in batches(rows, 150):
            self._save_batch()
            for row in some:
                row.batch = self.batch
            type(some[0]).objects.bulk_create(some, **options)
            self._advance(len(some))

    def _new_texts(self) -> list[PaperText]:
        """An abstract for each paper that has none, and each full text that its paper lacks."""
        described: set[int] = set()
        for ids in batches({paper.pk for _, paper in self.listed if paper.batch_id != (self.batch.pk or 0)}):
            abstracts = PaperText.objects.filter(paper__in=ids, kind=PaperText.Kind.ABSTRACT)
            described.update(abstracts.values_list("paper", flat=True))
        texts, offered = [], set()
        for record, paper in self.listed:
            if record.abstract and paper.pk not in described:
                described.add(paper.pk)
                texts.append(PaperText(paper=paper, kind=PaperText.Kind.ABSTRACT, content=record.abstract))
            if (full := record.full_text) and (paper.pk, full.digest) not in offered:
                offered.add((paper.pk, full.digest))
                if full.pdf and not (path := pdf_path(self.batch.project_id, full.digest)).exists():
                    write_atomically(path, [full.pdf])
                if full.is_new_to(paper):
                    texts.append(full.as_row(paper))
        for text in texts:
            text.source = self.source
        return texts

    def _new_aliases(self) -> list[Alias]:
        offered = self.merger.aliases + key_aliases(self.listed) + place_aliases(self.listed, self.batch.pk)
        wanted = {(alias.name, alias.paper.pk): alias for alias in offered}
        for names in batches({name for name, _ in wanted}):
            for known in Alias.objects.filter(name__in=names).values_list("name", "paper"):
                wanted.pop(known, None)
        return list(wanted.values())

    def _publish(self) -> None:
        # Django's `bulk_update` would hold the write lock for minutes on a large file.
        fields: list[Any] = [Paper._meta.get_field(name) for name in CHANGEABLE]
        rows = [
            [*(field.get_db_prep_save(getattr(paper, field.name), connection) for field in fields), paper.pk]
            for paper in self.merger.filled.values()
        ]
        assignments = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in CHANGEABLE)
        with transaction.atomic(), connection.cursor() as cursor:
            if rows:
                cursor.executemany(f"UPDATE {Paper._meta.db_table} SET {assignments} WHERE id = %s", rows)
            for record, paper in self.other_genomes:
                Paper._base_manager.filter(pk=paper.pk, genome=None).update(genome=self.genomes.genomes[record.id])
            self.batch.is_published = True
            self.batch.save()
            Event.record(self.batch.project_id, self.batch.by, "file.imported", file=self.batch.file_name)


# What a reference calls a paper: ("key", "smith2020"), ("doi", "10.1000/1") or ("arxiv_id", "1506.02640").
ReferenceName = tuple[str, str]


def key_aliases(listed: Sequence[tuple[PaperRecord, Paper]]) -> list[Alias]:
    return [Alias(paper=paper, name=alias_name("key", record.key)) for record, paper in listed if record.key]


def new_citations(
    project: Project, listed: Sequence[tuple[PaperRecord, Paper]], warnings: list[str]
) -> list[tuple[int, int]]:
    """The ids of citing and cited papers. A reference is looked for in its own file, then in earlier imports."""
    wanted = {
        reference: _reference_names(reference) for reference in {each for r, _ in listed for each in r.references}
    }
    in_file: defaultdict[ReferenceName, set[int]] = defaultdict(set)
    for record, paper in listed if wanted else []:
        for name in (("key", record.key), ("doi", record.doi), ("arxiv_id", record.arxiv_id)):
            in_file[name].add(paper.pk)
    earlier = _find_stored(project, {name for names in wanted.values() if names[0] not in in_file for name in names})
    found = {
        reference: next((known[name] for name in names for known in (in_file, earlier) if name in known), set())
        for reference, names in wanted.items()
    }
    pairs: dict[tuple[int, int], None] = {}
    left_out: defaultdict[str, list[str]] = defaultdict(list)
    for record, paper in listed:
        for reference in record.references:
            if len(found[reference]) != 1:
                left_out["several papers" if found[reference] else "no paper in the project"].append(reference)
            elif paper.pk in found[reference]:
                left_out["the citing paper itself"].append(reference)
            else:
                pairs[paper.pk, min(found[reference])] = None
    for target, references in left_out.items():
        examples = ", ".join(shorten(each, 60) for each in list(dict.fromkeys(references))[:3])
        warnings.append(f"left out {count_of(len(references), 'reference')} to {target}, such as {examples}.")
    for ids in batches({citing for citing, _ in pairs}):
        for pair in Citation.objects.filter(citing__in=ids).values_list("citing", "cited"):
            pairs.pop(pair, None)
    return list(pairs)


def _reference_names(reference: str) -> list[ReferenceName]:
    names = [("key", reference), ("doi", find_doi(reference)), ("arxiv_id", find_arxiv_id(reference))]
    return [name for name in names if name[1]]


def _find_stored(project: Project, names: set[ReferenceName]) -> dict[ReferenceName, set[int]]:
    found: defaultdict[ReferenceName, set[int]] = defaultdict(set)
    for keys in batches(value for kind, value in names if kind == "key"):
        by_alias = {alias_name("key", key): key for key in keys}
        aliases = Alias.objects.filter(name__in=by_alias).values_list("name", "paper", "paper__project")
        for alias, paper_id, project_id in aliases:
            if project_id == project.pk:
                found["key", by_alias[alias]].add(paper_id)
    for identifier in ("doi", "arxiv_id"):
        for values in batches(value for kind, value in names if kind == identifier):
            for value, pk in project.papers.filter(**{f"{identifier}__in": values}).values_list(identifier, "pk"):
                found[identifier, value].add(pk)
    return found


def uploads_folder(project_id: int) -> Path:
    return settings.DATA_DIR / "uploads" / str(project_id)


def pdf_path(project_id: int, digest: str) -> Path:
    return uploads_folder(project_id) / "pdfs" / digest


def imported_picture_path(project_id: int, box: Box) -> Path:
    return uploads_folder(project_id) / "pictures" / box.file_name


def picture_path(digest: str, page: int) -> Path:
    return settings.DATA_DIR / "cache" / "pages" / f"{digest}-{page}.png"
