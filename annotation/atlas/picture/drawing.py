"""Drawing a lineage, or one gene's thread through all lineages."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from django.utils.safestring import SafeString, mark_safe

from annotation.atlas.picture import symbols
from annotation.atlas.picture.addresses import Addresses
from annotation.atlas.picture.facts import Fact, facts_of
from annotation.atlas.picture.html_tables import MOST_ELSEWHERE, Table
from annotation.atlas.picture.layout import Layout
from annotation.atlas.picture.svg import Painter
from annotation.atlas.picture.words import fixed_words, paper_name
from annotation.atlas.records import Atlas, AtlasFate, AtlasLineage, AtlasNode, AtlasStep
from annotation.atlas.threads import Threads
from genomes.lineages.graph import parents_first
from ideagene.grouping import group_by_key
from ideagene.language import in_english

# A thread is drawn this far in each direction. Past that, a gene on its edge leads on.
MOST_STOPS = 200


@dataclass
class Picture:
    """Give it as `picture` to picture.html, with table.html or stops.html, in templates/annotation/atlas/parts/."""

    atlas: Atlas
    # A thread is drawn as a lineage of its own, with only its genes.
    lineage: AtlasLineage
    addresses: Addresses
    subtitle: str
    # The gene whose thread this is.
    gene: int | None = None
    # Each gene's first facts in other lineages.
    elsewhere: Mapping[int, Sequence[Fact]] = field(default_factory=dict)
    # The thread has more stops than are drawn.
    is_cut: bool = False

    @cached_property
    def layout(self) -> Layout:
        return self._lay_out()

    @property
    def inline(self) -> SafeString:
        """The SVG for a page. It takes the page's colours, light or dark."""
        return mark_safe(self._painter(self.layout).inline(self.lineage.title))

    @property
    def legend(self) -> list[tuple[SafeString, str]]:
        size = f'width="{symbols.SAMPLE_WIDTH}" height="{symbols.SAMPLE_HEIGHT}"'
        return [
            (mark_safe(sample and f'<svg aria-hidden="true" {size} {symbols.PEN}>{sample}</svg>'), meaning)
            for sample, meaning in self._painter(self.layout).legend()
        ]

    @cached_property
    def table(self) -> Table:
        return Table(self.atlas, self.layout, self.addresses, fixed_words(), self.elsewhere, self.gene)

    def file(self, *, dark: bool = False) -> bytes:
        """An SVG file with its title and legend. Like every download it is in English."""
        readers_words = fixed_words()
        with in_english():
            layout = self.layout if fixed_words() is readers_words else self._lay_out()
            return self._painter(layout).file(self.lineage.title, self.subtitle, dark=dark).encode()

    @property
    def roles(self) -> list[str]:
        return [band.role for band in self.layout.bands]

    def only(self, role: str) -> "Picture":
        """The same papers and steps with the genes of one role, which is about the shape of a slide."""
        genes = {gene for node in self.lineage.nodes for gene in node.genes if self.atlas.genes[gene].role == role}
        nodes = [replace(node, genes=[gene for gene in node.genes if gene in genes]) for node in self.lineage.nodes]
        steps = [_narrow(step, genes, genes) for step in self.lineage.steps]
        steps = [
            replace(step, fates={gene: _addressed_within(fate, genes) for gene, fate in step.fates.items()})
            for step in steps
        ]
        elsewhere = {gene: facts for gene, facts in self.elsewhere.items() if gene in genes}
        return replace(self, lineage=replace(self.lineage, nodes=nodes, steps=steps), elsewhere=elsewhere)

    def part(self, places: Collection[int]) -> "Picture":
        """The nodes at these places with all their steps, and the nodes at the other ends of those."""
        steps = [step for step in self.lineage.steps if any(at in places for at in [*step.sources, step.target])]
        kept = sorted({*places, *(at for step in steps for at in [*step.sources, step.target])})
        number, nodes = {at: new for new, at in enumerate(kept)}, [self.lineage.nodes[at] for at in kept]
        steps = [
            replace(step, sources=[number[at] for at in step.sources], target=number[step.target]) for step in steps
        ]
        genes = {gene for node in nodes for gene in node.genes}
        elsewhere = {gene: facts for gene, facts in self.elsewhere.items() if gene in genes}
        return replace(self, lineage=replace(self.lineage, nodes=nodes, steps=steps), elsewhere=elsewhere)

    def _lay_out(self) -> Layout:
        return Layout(self.atlas, self.lineage, fixed_words(), is_thread=self.gene is not None)

    def _painter(self, layout: Layout) -> Painter:
        return Painter(layout, fixed_words(), self.elsewhere, self.gene, self.is_cut)


def draw_lineage(atlas: Atlas, lineage_id: int, addresses: Addresses, threads: Threads | None = None) -> Picture:
    """To draw many pictures of one atlas, make its `Threads` once and pass it."""
    lineage, threads = atlas.lineages[lineage_id], threads or Threads(atlas)
    genes = dict.fromkeys(gene for node in lineage.nodes for gene in node.genes)
    elsewhere = {gene: facts for gene in genes if (facts := _facts_elsewhere(gene, lineage_id, threads))}
    return Picture(atlas, lineage, addresses, lineage.domain, elsewhere=elsewhere)


def _facts_elsewhere(gene: int, lineage_id: int, threads: Threads) -> list[Fact]:
    """One more than the table lists, so that it can say that there are more."""
    steps = (step for step in threads.steps_naming[gene] if step.lineage != lineage_id)
    facts = (fact for step in steps for fact in facts_of(step) if gene in (fact.source, fact.target))
    return list(islice(facts, MOST_ELSEWHERE + 1))


def draw_thread(atlas: Atlas, gene: int, addresses: Addresses, threads: Threads | None = None) -> Picture:
    """Draw a gene with its ancestry and descent in all lineages, and the genes that address any of them."""
    threads = threads or Threads(atlas)
    ancestry, descent = threads.ancestry(gene), threads.descent(gene)
    onward = {gene, *descent[:MOST_STOPS]}
    thread = onward | set(ancestry[:MOST_STOPS])
    steps = [_narrow(step, thread, onward) for step in _steps_of(thread, threads)]
    steps = [step for step in steps if any(facts_of(step))]
    facts = [fact for step in steps for fact in facts_of(step)]
    shown = sorted(thread | {fact.target for fact in facts if fact.target is not None})
    genes = group_by_key((atlas.genes[each].paper, each) for each in shown)

    ends = {}
    for step in steps:
        target = atlas.target_of(step)
        ends[step.id] = list(dict.fromkeys(atlas.genes[source].paper for source in step.fates)), target
    edges = [(source, target) for sources, target in ends.values() for source in sources]
    by_year = sorted({*genes, *(target for _, target in edges)}, key=lambda pk: (atlas.papers[pk].year or 0, pk))
    papers = parents_first(by_year, edges)
    number = {paper: at for at, paper in enumerate(papers)}
    steps = [replace(s, sources=[number[p] for p in ends[s.id][0]], target=number[ends[s.id][1]]) for s in steps]

    own, is_cut = atlas.genes[gene], max(len(ancestry), len(descent)) > MOST_STOPS
    nodes = [AtlasNode(paper, genes[paper]) for paper in papers]
    lineages = "; ".join(dict.fromkeys(atlas.lineages[step.lineage].title for step in steps))
    subtitle = " · ".join(filter(None, [paper_name(atlas.papers[own.paper]), lineages]))
    return Picture(atlas, AtlasLineage(0, own.content, "", nodes, steps), addresses, subtitle, gene, is_cut=is_cut)


def _steps_of(genes: Iterable[int], threads: Threads) -> list[AtlasStep]:
    """The steps that leave or reach the genes' papers, in any lineage."""
    papers = {threads.atlas.genes[gene].paper for gene in genes}
    steps = {step.id: step for paper in papers for step in threads.steps_from[paper] + threads.steps_to[paper]}
    return [steps[each] for each in sorted(steps)]


def _narrow(step: AtlasStep, thread: Collection[int], onward: Collection[int]) -> AtlasStep:
    """The step with only what it says about the thread. What an ancestor became on another branch is left out."""
    fates = {}
    for gene, fate in step.fates.items():
        targets = [target for target in fate.targets if target in thread]
        if gene in onward or (gene in thread and targets):
            fates[gene] = replace(fate, targets=targets)
        elif gene in thread and fate.addressed_by:
            fates[gene] = replace(fate, fate="", targets=(), is_unlisted=False)
    return replace(step, fates=fates, origins={gene: code for gene, code in step.origins.items() if gene in thread})


def _addressed_within(fate: AtlasFate, genes: Collection[int]) -> AtlasFate:
    return replace(fate, addressed_by=[gene for gene in fate.addressed_by if gene in genes])
