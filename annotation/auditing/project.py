"""Reading a project into a corpus. Nothing here is blinded: `reports` decides who sees a finding."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from annotation.auditing import corpus
from annotation.auditing.corpus import (
    DRAFTED,
    GOLD,
    IMPORTED,
    Corpus,
    JsonObject,
    Node,
    Place,
    object_of,
    objects_in,
    paper_place,
    quote_title,
    step_name,
)
from annotation.auditing.findings import Finding, audit_corpus
from annotation.auditing.shelved import ShelvedGenome, ShelvedStep
from annotation.campaigns.gold import current_gold
from annotation.models import Item
from annotation.models.campaigns import WITH_GOLD
from genomes import models
from genomes.blinding import genomes_in_use
from genomes.genes.rows import genome_rows
from genomes.models import Genome
from genomes.models.diffs import load_details
from ideagene.db.transactions import batches, snapshot
from ideagene.files.shelf import Shelf
from ideagene.grouping import group_by_key
from ideagene.models import Project, Source


def audit_gold(project: Project, items: QuerySet[Item], *, serious_only: bool = False) -> list[Finding]:
    """Audit these gold items, with their genomes, papers and lineages. The same data gives the same list."""
    reader = _ProjectReader(project)
    reader.read_gold(items)
    return audit_corpus(reader.finish(), serious_only=serious_only)


def read_project(project: Project) -> Corpus:
    """Read the current gold, and then every paper, genome in use, and imported or drafted label."""
    reader = _ProjectReader(project)
    with snapshot():
        reader.read_gold(current_gold(project, include_single=True))
        reader.read_rest()
        return reader.finish()


class _ProjectReader:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.corpus = Corpus()
        self.lineages: dict[int, corpus.Lineage] = {}
        self.shelf = Shelf()
        # By genome: the node that all gold steps share.
        self.nodes: dict[int, Node] = {}

    def finish(self) -> Corpus:
        self.corpus.papers = dict(sorted(self.corpus.papers.items(), key=lambda entry: entry[1].place.paper or 0))
        pairs = models.Distinction.objects.filter(first__project=self.project).values_list("first", "second")
        self.corpus.kept_apart = {frozenset(pair) for pair in pairs}
        return self.corpus

    def read_gold(self, items: QuerySet[Item]) -> None:
        gold = Item.objects.filter(pk__in=items.values("pk"), campaign__project=self.project, state__in=WITH_GOLD)
        gold = gold.defer("suggestion").order_by("campaign_id", "position", "pk")
        for audited in batches(gold.filter(campaign__kind="genome").iterator(), 200):
            self.read_gold_genomes(audited)
        diffs = gold.filter(campaign__kind="diff").values_list("pk", "subject", "topic", "shown", "gold", named=True)
        for some in batches(diffs.iterator(), 200):
            self.read_gold_diffs(some)

    def read_gold_genomes(self, items: list[Item]) -> None:
        drafts = models.Genome._base_manager.prefetch_related("genes").in_bulk([i.shown["genome"] for i in items])
        texts = models.PaperText._base_manager.only("content").in_bulk([i.shown["text"] for i in items])
        self.add_papers({draft.paper_id for draft in drafts.values()})
        for item in items:
            draft, text, gold = drafts[item.shown["genome"]], texts.get(item.shown["text"]), object_of(item.gold)
            place = replace(self.genome_place(draft.paper_id, "The gold genome"), is_final=True, item=item.pk)
            verdicts = sorted(object_of(gold.get("genes")).items(), key=lambda entry: (len(entry[0]), entry[0]))
            kept = [object_of(entry) for _, entry in verdicts if object_of(entry).get("verdict") != "reject"]
            if not (genes := kept + objects_in(gold.get("added"))):
                self.corpus.note("schema", place, "it has no gene.")
            for key in sorted(dict(verdicts).keys() - {str(gene.pk) for gene in draft.genes.all()}):
                self.corpus.note("dangling_link", place, f"it has a verdict on gene id {key}, which was not drafted.")
            content = text.content if text else ""
            genome = corpus.Genome(place, draft.paper_id, genes, content, gold.get("contribution_type"))
            self.corpus.genomes["item", item.pk] = ShelvedGenome(self.shelf, genome)

    def read_gold_diffs(self, items: list[Any]) -> None:
        lineages = dict(models.Step.objects.filter(pk__in=[i.subject for i in items]).values_list("pk", "lineage"))
        self.add_lineages(set(lineages.values()))
        self.add_genomes({pk: item for item in reversed(items) for pk in item.shown["genomes"]})
        for item in items:
            nodes = [self.nodes.get(pk) or Node(None, pk) for pk in item.shown["genomes"]]
            self.add_step(lineages[item.subject], nodes, GOLD, object_of(item.gold), item.topic, item.pk)

    def read_rest(self) -> None:
        for ids in batches(self.project.papers.order_by("pk").values_list("pk", flat=True)):
            self.add_papers(ids)
        self.add_genomes(dict.fromkeys(genomes_in_use(self.project.pk).values_list("pk", flat=True)))
        for ids in batches(self.project.lineages.order_by("pk").values_list("pk", flat=True), 200):
            self.add_lineages(ids)
            self.read_other_labels(ids)

    def read_other_labels(self, lineage_ids: list[int]) -> None:
        nodes = {}
        rows = models.Node.objects.filter(lineage__in=lineage_ids).order_by("position", "pk")
        for pk, lineage, paper, genome, position in rows.values_list("pk", "lineage", "paper", "genome", "position"):
            nodes[pk] = Node(paper, genome, position)
            self.lineages[lineage].nodes.append(nodes[pk])
        links = models.Step.sources.through.objects.filter(step__lineage__in=lineage_ids).order_by("node__position")
        sources = group_by_key((step, nodes[source]) for step, source in links.values_list("step", "node"))
        diffs = models.Diff.objects.filter(step__lineage__in=lineage_ids, gold_of=None).order_by("pk")
        newest = {(diff.step_id, DRAFTED if diff.source == Source.MODEL else IMPORTED): diff for diff in diffs}
        load_details(newest.values())
        self.add_genomes(dict.fromkeys(pk for diff in newest.values() for pk in diff.genome_ids))
        steps = models.Step.objects.filter(lineage__in=lineage_ids).order_by("lineage_id", "target__position", "pk")
        for pk, lineage, target, topic in steps.values_list("pk", "lineage", "target", "topic"):
            ends = [*sources[pk], nodes[target]]
            if (pk, IMPORTED) not in newest:
                self.add_step(lineage, ends, IMPORTED, {}, topic)
            for basis in (IMPORTED, DRAFTED):
                if diff := newest.get((pk, basis)):
                    shown = [replace(end, genome=genome) for end, genome in zip(ends, diff.genome_ids, strict=True)]
                    self.add_step(lineage, shown, basis, diff.detail | {"dynamics": diff.dynamics or None}, topic)

    def add_step(
        self, lineage_id: int, nodes: list[Node], basis: str, label: JsonObject, topic: str, item: int | None = None
    ) -> None:
        name = step_name(self.corpus, nodes[:-1], nodes[-1]) + (f" ({basis})" if label else "")
        lineage = self.lineages[lineage_id]
        self.corpus.steps.append(
            ShelvedStep(self.shelf, lineage, nodes, basis, label, name=name, item=item, topics=(topic,))
        )

    def add_lineages(self, ids: Collection[int]) -> None:
        rows = models.Lineage._base_manager.filter(pk__in=[pk for pk in ids if pk not in self.lineages])
        for pk, key, is_control in rows.order_by("pk").values_list("pk", "key", "is_control"):
            # A control pair's lineage has no page.
            self.lineages[pk] = corpus.Lineage(Place(key, f"Lineage {key}", lineage=None if is_control else pk))
            self.corpus.lineages.append(self.lineages[pk])

    def add_genomes(self, shown_by: dict[int, Item | None]) -> None:
        """`shown_by` maps each genome's id to the gold item that rests on it, if any."""
        for ids in batches(sorted(pk for pk in shown_by if pk not in self.corpus.genomes), 200):
            rows = list(genome_rows(ids))
            self.add_papers({row.paper for row in rows})
            for row in rows:
                place = self.genome_place(row.paper, f"Genome {row.pk}", shown_by[row.pk])
                text = row.text.content if row.text else ""
                genome = corpus.Genome(place, row.paper, row.genes, text, row.contribution_type)
                self.corpus.genomes[row.pk] = ShelvedGenome(self.shelf, genome)
                self.nodes[row.pk] = Node(row.paper, row.pk)

    def add_papers(self, ids: Iterable[int]) -> None:
        rows = models.Paper._base_manager.filter(pk__in=[pk for pk in ids if pk not in self.corpus.papers])
        for pk, title, year, doi, arxiv_id in rows.values_list("pk", "title", "year", "doi", "arxiv_id"):
            self.corpus.papers[pk] = corpus.Paper(paper_place(pk, title), title, year, doi, arxiv_id)

    def genome_place(self, paper: int, which: str, gold: Item | None = None) -> Place:
        """`gold` is the item that rests on the genome."""
        own, name = self.corpus.papers[paper].place, f"{which} of {quote_title(self.corpus, paper)}"
        topics = (Genome.topic_of(paper), *([gold.topic] if gold else []))
        return Place(own.id, name, is_final=bool(gold), item=gold.pk if gold else None, paper=paper, topics=topics)
