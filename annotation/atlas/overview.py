"""The lists of an atlas's first page, in the reader's language, for the application and the static site alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext, gettext_noop, ngettext

from annotation.atlas import questions
from annotation.atlas.picture.addresses import Addresses
from annotation.atlas.picture.words import paper_name
from annotation.atlas.questions import MechanismThread, OpenLimitation, ThreadStart
from annotation.atlas.records import Atlas, AtlasEvidence, AtlasGene, AtlasLineage, AtlasPaper, AtlasStep, Resolution
from annotation.atlas.search import FoundGene
from annotation.atlas.threads import Link, Threads
from genomes.vocabulary import Origin
from ideagene.language import translated_count, translated_list

# A larger lineage does not fit the first page.
MOST_PAPERS_IN_LEAD = 12
MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class AnswerRow:
    """Give a list of these as `rows` to annotation/atlas/parts/answers.html."""

    gene: AtlasGene
    href: str
    paper: AtlasPaper
    paper_name: str
    # The steps on whose labels the answer rests.
    steps: Sequence[AtlasStep]
    notes: Sequence[str]
    # Why the answer may be wrong or incomplete.
    doubt: str = ""
    # The figure by which the list is ranked.
    figure: str = ""
    evidence: AtlasEvidence | None = None

    @property
    def is_simulated(self) -> bool:
        return any(step.is_simulated for step in self.steps)

    @property
    def is_imported(self) -> bool:
        return not all(step.has_gold for step in self.steps)


@dataclass(frozen=True, slots=True)
class LineageRow:
    """Give a list of these as `rows` to annotation/atlas/parts/lineages.html."""

    lineage: AtlasLineage
    href: str
    years: str
    gold_steps: int
    has_imported: bool
    has_hidden: bool


class Rows:
    """Puts answers into words."""

    def __init__(self, threads: Threads, addresses: Addresses) -> None:
        self.threads, self.atlas, self.addresses = threads, threads.atlas, addresses

    def limitation(self, found: OpenLimitation) -> AnswerRow:
        def notes() -> Iterator[str]:
            for sentence, papers in [
                (gettext("Still in %(papers)s, unlisted."), self._targets(found.unlisted_in)),
                (gettext("Lost in %(papers)s, never addressed."), self._targets(found.lost_in)),
                (gettext("Addressed in %(papers)s, but still there."), self._linked(found.attempts)),
                (gettext("Addressed on another branch, in %(papers)s."), self._linked(found.addressed_elsewhere)),
            ]:
                if papers:
                    yield sentence % {"papers": papers}
            if not (found.unlisted_in or found.lost_in or found.unknown_steps):
                yield gettext("No successor in the atlas.")

        doubt = self._doubt(gettext("May be addressed in %(papers)s (%(why)s)."), found.unknown_steps)
        papers = translated_count(found.papers, "paper")
        figure = gettext("Carried through %(papers)s.") % {"papers": papers} if found.papers > 1 else ""
        return self._row(found.gene, list(notes()), doubt, figure)

    def mechanism(self, found: MechanismThread) -> AnswerRow:
        words = {"years": found.years, "papers": translated_count(len(found.papers), "paper")}
        if found.years:
            figure = ngettext("%(years)s year, %(papers)s.", "%(years)s years, %(papers)s.", found.years)
        else:
            figure = gettext("%(papers)s.")
        last = gettext("Last in %(paper)s.") % {"paper": self._names(found.papers[-1:])}
        return self._row(found.gene, [last], self._may_go_on(found.unknown_steps), figure % words)

    def crossing(self, found: MechanismThread) -> AnswerRow:
        papers = self._targets(found.crossings)
        notes = [gettext("New setting in %(papers)s.") % {"papers": papers}] if papers else []
        figure = ""
        if number := len(found.domains):
            figure = ngettext("%(number)s domain:", "%(number)s domains:", number) % {"number": number}
            notes.insert(0, gettext("%(names)s.") % {"names": translated_list(found.domains)})
        return self._row(found.gene, notes, self._may_go_on(found.unknown_steps), figure)

    def found(self, found: FoundGene) -> AnswerRow:
        return replace(self.origin(found.gene), evidence=found.evidence)

    def origin(self, gene: int) -> AnswerRow:
        starts = questions.origins_of(self.threads, gene)
        unknown = [step for start in starts for step in start.unknown_steps]
        doubt = self._doubt(gettext("May be older than %(papers)s (%(why)s)."), unknown)
        return self._row(gene, [self._arose(start) for start in starts[:MOST_NAMED]], doubt, only_origin=True)

    def onward(self, gene: int) -> AnswerRow:
        """It has only a doubt, if the gene's descent may be longer than is drawn."""
        unknown = questions.unknown_steps_after(self.threads, [gene, *self.threads.descent(gene)])
        return self._row(gene, [], self._may_go_on(unknown))

    def lineage(self, lineage: AtlasLineage) -> LineageRow:
        years = sorted(year for node in lineage.nodes if (year := self.atlas.papers[node.paper].year))
        resolutions = [step.resolution for step in lineage.steps]
        return LineageRow(
            lineage=lineage,
            href=self.addresses.lineage(lineage.id),
            years="–".join(map(str, dict.fromkeys(years[:1] + years[-1:]))),
            gold_steps=sum(step.has_gold for step in lineage.steps),
            has_imported=Resolution.IMPORTED in resolutions,
            has_hidden=Resolution.HIDDEN in resolutions,
        )

    def _row(self, pk: int, notes: list[str], doubt: str, figure: str = "", *, only_origin: bool = False) -> AnswerRow:
        gene = self.atlas.genes[pk]
        paper = self.atlas.papers[gene.paper]
        steps = questions.steps_behind(self.threads, pk, only_origin=only_origin)
        return AnswerRow(gene, self.addresses.gene(pk), paper, paper_name(paper), steps, notes, doubt, figure)

    def _arose(self, start: ThreadStart) -> str:
        if start.origin == Origin.NOVEL:
            sentence = gettext("Arose in %(paper)s.")
        elif start.donor:
            sentence = gettext("Brought into %(paper)s from %(donor)s.")
        elif start.origin:
            sentence = gettext("Brought into %(paper)s from another line of work.")
        else:
            sentence = gettext("First recorded in %(paper)s.")
        return sentence % {"paper": self._names([self.atlas.genes[start.gene].paper]), "donor": start.donor}

    def _may_go_on(self, steps: Sequence[AtlasStep]) -> str:
        return self._doubt(gettext("May go on in %(papers)s (%(why)s)."), steps)

    def _doubt(self, sentence: str, steps: Sequence[AtlasStep]) -> str:
        def cause(step: AtlasStep) -> str:
            nodes = self.atlas.lineages[step.lineage].nodes
            if step.resolution == Resolution.HIDDEN or any(nodes[at].is_hidden for at in [*step.sources, step.target]):
                return gettext("hidden from you")
            return gettext("the label does not say") if step.informs_answers else gettext("no gold yet")

        why = translated_list(dict.fromkeys(map(cause, steps)), gettext(" or "))
        return sentence % {"papers": self._targets(steps), "why": why} if steps else ""

    def _targets(self, steps: Sequence[AtlasStep]) -> str:
        return self._names([self.atlas.target_of(step) for step in steps])

    def _linked(self, links: Sequence[Link]) -> str:
        return self._names([self.atlas.genes[link.target].paper for link in links])

    def _names(self, papers: Sequence[int]) -> str:
        papers = list(dict.fromkeys(papers))
        names = translated_list(paper_name(self.atlas.papers[paper]) for paper in papers[:MOST_NAMED])
        if more := len(papers[MOST_NAMED:]):
            return gettext("%(papers)s and %(number)s more") % {"papers": names, "number": f"{more:,}"}
        return names


@dataclass(frozen=True)
class AtlasQuestion:
    """Its texts are shown through `translated`."""

    title: str
    if_empty: str
    answer: Callable[[Threads], Sequence[Any]]
    row: Callable[[Rows, Any], AnswerRow]


QUESTIONS = {
    "limitations": AtlasQuestion(
        gettext_noop("Open limitations"),
        gettext_noop("No limitation is known to be open."),
        questions.open_limitations,
        Rows.limitation,
    ),
    "longest": AtlasQuestion(
        gettext_noop("Mechanisms that lasted longest"),
        gettext_noop("No mechanism is known to have been passed on."),
        questions.longest_mechanisms,
        Rows.mechanism,
    ),
    "crossed": AtlasQuestion(
        gettext_noop("Mechanisms that crossed domains"),
        gettext_noop("No mechanism is known to have moved to another domain or setting."),
        questions.cross_domain_mechanisms,
        Rows.crossing,
    ),
}


def answer_questions(threads: Threads) -> dict[str, Sequence[Any]]:
    """The answers to all `QUESTIONS`. Two of them follow the same mechanisms, which is done once here."""
    longest = questions.longest_mechanisms(threads)
    crossed = questions.that_crossed(longest)
    return {"limitations": questions.open_limitations(threads), "longest": longest, "crossed": crossed}


def lineages_by_title(atlas: Atlas) -> list[AtlasLineage]:
    return sorted(atlas.lineages.values(), key=lambda lineage: (lineage.title.casefold(), lineage.id))


def genes_passed_on(lineage: AtlasLineage) -> int:
    return sum(bool(fate.targets) for step in lineage.steps if step.is_descent for fate in step.fates.values())


def richest_lineage(atlas: Atlas) -> AtlasLineage | None:
    """The lineage that passes on the most genes, if possible among those that fit the first page."""

    def richness(lineage: AtlasLineage) -> tuple[bool, bool, int, int, int]:
        links = genes_passed_on(lineage)
        labels = sum(step.has_label for step in lineage.steps)
        return links > 0, len(lineage.nodes) <= MOST_PAPERS_IN_LEAD, links, labels, len(lineage.steps)

    return max(atlas.lineages.values(), key=richness, default=None)
