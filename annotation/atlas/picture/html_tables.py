"""The facts of a picture as a page shows them: in its tables, and as a gene's stops."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from django.utils.safestring import SafeString, mark_safe

from annotation.atlas.picture.addresses import Addresses
from annotation.atlas.picture.facts import Fact, facts_of
from annotation.atlas.picture.layout import Arc, Layout
from annotation.atlas.picture.words import ADDRESSED, UNLISTED, Words, how_settled, paper_name, split_title, step_name
from annotation.atlas.records import Atlas, AtlasGene, AtlasPaper, AtlasStep
from genomes.vocabulary import Origin
from ideagene.text import shorten

# A much-cited paper can be in hundreds of lineages. The gene's own page has them all.
MOST_ELSEWHERE = 6


@dataclass(frozen=True, slots=True)
class Anchor:
    text: str
    href: str

    @property
    def html(self) -> SafeString:
        return mark_safe(f'<a href="{escape(self.href)}">{escape(self.text)}</a>' if self.href else escape(self.text))


@dataclass(frozen=True, slots=True)
class Entry:
    """A fact as one gene's row tells it."""

    kind: str
    label: str
    # How the label was settled, which leads to the step.
    step: Anchor
    # The paper or gene at the other end.
    other: Anchor | None = None
    wording: str = ""
    note: str = ""
    quote: str = ""
    # The lineage, if it is not the one in the picture.
    lineage: str = ""

    @property
    def html(self) -> SafeString:
        """A template would take five times as long, and a site has hundreds of thousands of these."""
        parts = [f'<span class="tag {escape(self.kind)}">{escape(self.label)}</span>']
        if self.other:
            parts.append(self.other.html)
        for start, text, end in (
            ('<span class="wording">', self.wording, "</span>"),
            ("<i>", self.note, "</i>"),
            ("<q>", self.quote, "</q>"),
            ('<b class="elsewhere">↗ ', self.lineage, "</b>"),
        ):
            if text:
                parts.append(f"{start}{escape(text)}{end}")
        return mark_safe(f"<li>{' '.join(parts)} <small>{self.step.html}</small></li>")


@dataclass(slots=True)
class GeneRow:
    gene: AtlasGene
    # A lineage can hold a paper twice. Its genes then have one row each, under its first column.
    key: str
    role: str
    href: str
    is_driver: bool = False
    is_chosen: bool = False
    before: list[Entry] = field(default_factory=list)
    after: list[Entry] = field(default_factory=list)
    has_more: bool = False

    @property
    def before_html(self) -> SafeString:
        return _as_list(self.before)

    @property
    def after_html(self) -> SafeString:
        return _as_list(self.after)


@dataclass(frozen=True, slots=True)
class PaperRows:
    paper: AtlasPaper
    key: str
    year: str
    name: str
    # What the title says besides the name.
    title: str
    href: str
    is_hidden: bool
    genes: list[GeneRow]


@dataclass(frozen=True, slots=True)
class StepRow:
    step: AtlasStep
    key: str
    sources: list[Anchor]
    target: Anchor
    name: str
    driver: str
    driver_gene: Anchor | None
    ecology: str
    settled: Anchor
    lineage: Anchor | None


class Table:
    def __init__(
        self,
        atlas: Atlas,
        layout: Layout,
        addresses: Addresses,
        words: Words,
        elsewhere: Mapping[int, Sequence[Fact]],
        chosen: int | None,
    ) -> None:
        """`elsewhere` has each gene's facts from other lineages. The table of a thread has a `chosen` gene."""
        self._atlas, self._addresses, self._words, self._is_thread = atlas, addresses, words, chosen is not None
        self._papers = [column.paper for column in layout.columns]
        self._targets = {arc.step.id: arc.target for arc in layout.arcs}
        self._rows: dict[int, GeneRow] = {}
        self.papers = list(self._paper_rows(layout, chosen))
        self.steps = [self._step_row(arc) for arc in sorted(layout.arcs, key=lambda arc: (arc.target, arc.sources))]
        for stop in layout.stops:
            if not stop.is_unlisted:
                row = self._rows[stop.gene.id]
                row.is_driver |= stop.is_driver
                row.before += [self._entry(fact, is_after=False) for fact in stop.origins]
                row.before += [self._entry(line.fact, is_after=False) for line in stop.arriving]
                row.after += [
                    self._entry(fact, is_after=True) for fact in [*(e.fact for e in stop.leaving), *stop.losses]
                ]
        for arc in layout.arcs:
            self._add_silent_step(arc, layout)
        for gene, facts in elsewhere.items():
            self._add_elsewhere(self._rows[gene], facts)

    def _paper_rows(self, layout: Layout, chosen: int | None) -> Iterable[PaperRows]:
        papers: dict[int, PaperRows] = {}
        for column in layout.columns:
            paper = column.paper
            year, href = str(paper.year or self._words["no_year"]), self._addresses.paper(paper.id)
            rows = PaperRows(paper, f"paper-{paper.id}", year, *split_title(paper), href, column.node.is_hidden, [])
            papers.setdefault(paper.id, rows)
        for stop in sorted(layout.stops, key=lambda stop: (stop.column, stop.row.y)):
            if not stop.is_unlisted and (gene := stop.gene).id not in self._rows:
                row = GeneRow(gene, f"gene-{gene.id}", self._words[gene.role], self._addresses.gene(gene.id))
                row.is_chosen = gene.id == chosen
                self._rows[gene.id] = row
                papers[self._papers[stop.column].id].genes.append(row)
        return papers.values()

    def _step_row(self, arc: Arc) -> StepRow:
        step, words = arc.step, self._words
        driver = self._rows.get(step.driver_gene or 0)
        lineage = Anchor(self._atlas.lineages[step.lineage].title, self._in_lineage(step, f"step-{step.id}"))
        return StepRow(
            step,
            f"step-{step.id}",
            [_paper_anchor(self._papers[source]) for source in arc.sources],
            _paper_anchor(self._papers[arc.target]),
            step_name(step, words),
            words.get(step.driver, ""),
            Anchor(shorten(driver.gene.content, 80), f"#{driver.key}") if driver else None,
            words.get(step.ecology, ""),
            Anchor(how_settled(step, words), self._addresses.step(step)),
            lineage if self._is_thread else None,
        )

    def _in_lineage(self, step: AtlasStep, key: str) -> str:
        return f"{self._addresses.lineage(step.lineage)}#{key}"

    def _settled(self, step: AtlasStep) -> Anchor:
        key = f"step-{step.id}"
        return Anchor(
            how_settled(step, self._words), f"#{key}" if step.id in self._targets else self._in_lineage(step, key)
        )

    def _entry(self, fact: Fact, *, is_after: bool, is_elsewhere: bool = False) -> Entry:
        step, words, lineage = fact.step, self._words, self._atlas.lineages[fact.step.lineage]
        other, wording, note, quote = None, "", "", ""
        if (gene := fact.target if is_after else fact.source) is not None:
            href = self._in_lineage(step, f"gene-{gene}") if is_elsewhere else f"#gene-{gene}"
            other = Anchor(paper_name(self._atlas.papers[self._atlas.genes[gene].paper]), href)
            wording = shorten(self._atlas.genes[gene].content, 60)
        elif is_after:
            other = self._successor(step, is_elsewhere=is_elsewhere)
            note = words[UNLISTED] if fact.is_unlisted else ""
        elif fact.kind == Origin.EXTERNAL and (donor := step.donors.get(fact.target or 0)):
            note = words["from"] % {"donor": donor}
        if is_after and fact.kind != ADDRESSED:
            quote = step.fates[fact.source or 0].quote
        label = words.get(f"{'after' if is_after else 'before'}_{fact.kind}") or words[fact.kind]
        return Entry(fact.kind, label, self._settled(step), other, wording, note, quote, lineage.title * is_elsewhere)

    def _successor(self, step: AtlasStep, *, is_elsewhere: bool = False) -> Anchor:
        if not is_elsewhere:
            return _paper_anchor(self._papers[self._targets[step.id]])
        paper = self._atlas.papers[self._atlas.target_of(step)]
        return Anchor(paper_name(paper), self._in_lineage(step, f"paper-{paper.id}"))

    def _add_silent_step(self, arc: Arc, layout: Layout) -> None:
        """Say why a gene has no line in a step that leaves its paper."""
        step = arc.step
        if self._is_thread:
            return
        told = {fact.source for fact in facts_of(step) if fact.kind != ADDRESSED}
        label = self._words["no_descent" if step.dynamics and not step.is_descent else "no_fate"]
        entry = Entry("none", label, self._settled(step), self._successor(step))
        for source in arc.sources:
            for gene in layout.columns[source].node.genes:
                if gene not in told:
                    self._rows[gene].after.append(entry)

    def _add_elsewhere(self, row: GeneRow, facts: Sequence[Fact]) -> None:
        row.has_more = len(facts) > MOST_ELSEWHERE
        for fact in facts[:MOST_ELSEWHERE]:
            is_after = fact.source == row.gene.id
            (row.after if is_after else row.before).append(self._entry(fact, is_after=is_after, is_elsewhere=True))


def _as_list(entries: Sequence[Entry]) -> SafeString:
    return mark_safe(f'<ul class="atlas-facts">{"".join(entry.html for entry in entries)}</ul>' if entries else "")


def _paper_anchor(paper: AtlasPaper) -> Anchor:
    return Anchor(paper_name(paper), f"#paper-{paper.id}")
