"""Choosing and scoring a seed's candidates. A score says what to read first; it is no evidence of descent."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Left

from genomes.candidates.citations import PaperFinder, load_link, paper_record
from genomes.importing.records import PaperRecord
from genomes.lineages.outline import is_against_time
from genomes.literature.services import CITATION_SERVICES
from genomes.literature.works import Link
from genomes.models import Candidate, Citation, CitationList, Lineage, Paper, PaperText, Screening
from genomes.models.papers import ABSTRACT_FIRST
from genomes.references.matching import LIST_OF_REFERENCES, links_from, links_to
from genomes.references.passages import Mention, best_sentences, load_mentions
from genomes.references.ranking import describe_mentions
from genomes.similarity import MAX_CHARACTERS, Encoder, MeaningIndex, WordIndex, text_to_compare
from genomes.vocabulary import Kinship
from ideagene.db.transactions import snapshot
from ideagene.text import count_of, words_key

# What each signal adds to a score. Likeness adds 0 to 1, as a share of the seed's best match.
CITATION = 0.6
INFLUENTIAL = 0.3
PER_MENTION = 0.05
PER_NEIGHBOUR = 0.1
# How many neighbours count.
MOST_COUNTED = 3
AGAINST_TIME = -0.5
REJECTED_ELSEWHERE = -0.3

# For each seed and kinship: how many candidates are chosen by likeness alone, and how many are kept in all.
MOST_ALIKE = 20
MOST_KEPT = 120


@dataclass
class Signals:
    """What speaks for and against one paper as a parent, or as a child, of a seed."""

    kinship: Kinship
    seed_year: int | None
    year: int | None
    # The files and services that report a citation in the fitting direction.
    cited_in: list[str] = field(default_factory=list)
    service: str = ""
    passages: list[str] = field(default_factory=list)
    # Where the citing paper's own text mentions the other. They count in place of a service's passages.
    mentions: list[Mention] = field(default_factory=list)
    is_influential: bool = False
    is_mutual: bool = False
    is_rejected_elsewhere: bool = False
    # How many other papers of the lineage the candidate cites or is cited by.
    neighbours: int = 0
    cosine: float = 0
    likeness: float = 0
    shared_terms: list[str] = field(default_factory=list)

    @property
    def is_against_time(self) -> bool:
        years = (self.year, self.seed_year) if self.kinship == Kinship.PARENT else (self.seed_year, self.year)
        return is_against_time(*years)

    @property
    def score(self) -> float:
        return (
            self.likeness
            + CITATION * bool(self.cited_in)
            + INFLUENTIAL * self.is_influential
            + PER_MENTION * (sum(mention.weight for mention in self.mentions) or len(self.passages))
            + PER_NEIGHBOUR * min(self.neighbours, MOST_COUNTED)
            + AGAINST_TIME * self.is_against_time
            + REJECTED_ELSEWHERE * self.is_rejected_elsewhere
        )

    def reasons(self, method: str) -> list[str]:
        reasons = []
        if self.cited_in:
            who = "The seed cites it" if self.kinship == Kinship.PARENT else "It cites the seed"
            where = f" in {count_of(len(self.passages), 'passage')}" if self.passages else ""
            reasons.append(f"{who}{where} ({', '.join(self.cited_in)})")
        if self.mentions:
            reasons.append(describe_mentions(self.mentions))
        if self.is_influential:
            reasons.append("Semantic Scholar rates the citation as influential")
        if self.cosine > 0:
            terms = f": {', '.join(self.shared_terms)}" if self.shared_terms else ""
            reasons.append(f"Similarity {self.cosine:.2f} by {method}{terms}")
        if self.neighbours:
            reasons.append(f"Citations tie it to {count_of(self.neighbours, 'other paper')} of this lineage")
        return reasons

    def cautions(self) -> list[str]:
        wrong_way = "newer" if self.kinship == Kinship.PARENT else "older"
        cautions = {
            f"Against time: it is {wrong_way} than the seed": self.is_against_time,
            "The two cite each other": self.is_mutual,
            "Rejected for another paper of this lineage": self.is_rejected_elsewhere,
        }
        return [caution for caution, holds in cautions.items() if holds]


@dataclass
class Entry:
    """A paper in the pool. `paper` is None for one that only a service knows."""

    record: PaperRecord
    paper: Paper | None = None

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(words_key(self.record.title).encode()).hexdigest()


class Pool:
    """The papers that could be proposed: the project's own, and those that services list for the lineage's papers.

    A `place` is an index into `entries`, and `own` is the seed's place.
    """

    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        papers = list(Paper.objects.filter(project=lineage.project_id).defer("search_key").order_by("pk"))
        abstracts = _abstracts(lineage.project_id)
        self.entries = [Entry(paper_record(paper, abstracts.get(paper.pk, "")), paper) for paper in papers]
        self._place = {paper.pk: place for place, paper in enumerate(papers)}
        # Archived papers stay in the pool, so that a service's record of one is not taken for a new paper.
        self._set_aside = {place for place, paper in enumerate(papers) if paper.is_archived}
        in_lineage = lineage.nodes.values_list("paper", flat=True)
        self._members = {self._place[paper] for paper in in_lineage if paper in self._place}
        # The sources that report each (citing, cited) pair, and the entries that each entry cites or is cited by.
        self._reported_by: defaultdict[tuple[int, int], dict[str, None]] = defaultdict(dict)
        self._neighbours: defaultdict[int, set[int]] = defaultdict(set)
        self._links: dict[tuple[int, int], tuple[str, Link]] = {}
        touching = Citation.objects.filter(Q(citing__in=in_lineage) | Q(cited__in=in_lineage))
        for citing, cited, source in touching.values_list("citing", "cited", "source_detail"):
            if citing in self._place and cited in self._place:
                self._cite(self._place[citing], self._place[cited], source)
        self._mentions: dict[tuple[int, int], list[Mention]] = {}
        self._add_references([papers[place] for place in self._members])
        self._add_listed(PaperFinder(papers), list(in_lineage))
        # What screening has excluded is proposed for no seed, unless it has been put in the lineage since.
        excluded = set(Screening.keys_in(lineage, Screening.Decision.EXCLUDE))
        if excluded:
            self._set_aside |= {n for n, entry in enumerate(self.entries) if entry.key in excluded} - self._members
        self._rejected: defaultdict[str, set[int]] = defaultdict(set)
        for key, seed in lineage.candidates.filter(state=Candidate.State.REJECTED).values_list("key", "seed"):
            self._rejected[key].add(seed)
        self._texts = [text_to_compare(entry.record.title, entry.record.abstract) for entry in self.entries]
        self._words = WordIndex(self._texts)
        self._index: WordIndex | MeaningIndex = self._words

    def _cite(self, citing: int, cited: int, source: str) -> None:
        self._reported_by[citing, cited][source] = None
        self._neighbours[citing].add(cited)
        self._neighbours[cited].add(citing)

    def _add_references(self, members: list[Paper]) -> None:
        project = self.lineage.project_id
        found = [*links_from(project, [paper.pk for paper in members]), *links_to(project, members)]
        links = {link.reference.pk: link for link in found}.values()
        mentions = load_mentions(link.reference for link in links)
        for reference, cited in links:
            if reference.citing_id in self._place and cited.pk in self._place:
                pair = self._place[reference.citing_id], self._place[cited.pk]
                self._cite(*pair, LIST_OF_REFERENCES)
                self._mentions[pair] = max(self._mentions.get(pair, []), mentions[reference.pk], key=len)

    @snapshot()
    def _add_listed(self, finder: PaperFinder, papers: list[int]) -> None:
        outside: dict[str, int] = {}
        for listing in CitationList.objects.filter(paper__in=papers).order_by("pk").iterator(10):
            for link in map(load_link, listing.links):
                if paper := finder.paper_for(link.work.record):
                    place = self._place[paper.pk]
                else:
                    entry = Entry(link.work.record)
                    if (place := outside.setdefault(entry.key, len(self.entries))) == len(self.entries):
                        self.entries.append(entry)
                record = self.entries[place].record
                record.abstract = record.abstract or link.work.record.abstract
                if listing.paper_id in self._place:
                    pair = _citing_and_cited(self._place[listing.paper_id], listing.kinship, place)
                    self._cite(*pair, CITATION_SERVICES[listing.service].name)
                    if link.passages or link.is_influential or pair not in self._links:
                        self._links[pair] = (listing.service, link)

    def use_embeddings(self, model: str, report: Callable[[int, int], None]) -> None:
        self._index = MeaningIndex(self._texts, Encoder(model), settings.DATA_DIR / "vectors", report)

    def candidates(self, seed: Paper) -> Iterator[Candidate]:
        own = self._place[seed.pk]
        cosines = self._index.likeness(own)
        # A second record of the seed is no relative of it.
        others = [int(place) for place in (-cosines).argsort(kind="stable") if not self._is_twin(place, own)]
        best = float(cosines[others[0]]) if others else 0
        method = "words" if self._index is self._words else "meaning"
        for kinship in Kinship:
            kept: dict[str, tuple[int, Signals]] = {}
            scored = [
                (place, self._signals(own, kinship, place, float(cosines[place]), best))
                for place in self._shortlist(own, kinship, others, cosines)
            ]
            for place, signals in sorted(scored, key=lambda each: (-each[1].score, each[0])):
                kept.setdefault(self.entries[place].key, (place, signals))
            room = MOST_KEPT + sum(seed.pk in self._rejected.get(key, ()) for key in kept)
            for place, signals in list(kept.values())[:room]:
                entry = self.entries[place]
                signals.shared_terms = self._words.shared_terms(own, place)
                yield Candidate(
                    lineage=self.lineage,
                    seed=seed,
                    kinship=kinship,
                    key=entry.key,
                    paper=entry.paper,
                    record=asdict(entry.record),
                    service=signals.service,
                    passages=signals.passages,
                    score=signals.score,
                    reasons=signals.reasons(method),
                    cautions=signals.cautions(),
                )

    def _is_twin(self, one: int, other: int) -> bool:
        return self.entries[one].key == self.entries[other].key

    def _shortlist(self, own: int, kinship: Kinship, others: list[int], cosines: Any) -> list[int]:
        """Every citation in the fitting direction, and the most alike of the rest whose year fits."""
        neighbours = self._neighbours[own]
        cited = {place for place in neighbours if _citing_and_cited(own, kinship, place) in self._reported_by}
        seed = self.entries[own]
        alike: list[int] = []
        for place in others:
            if len(alike) == MOST_ALIKE or cosines[place] <= 0:
                break
            entry = self.entries[place]
            is_rejected = seed.paper and seed.paper.pk in self._rejected.get(entry.key, ())
            is_untimely = Signals(kinship, seed.record.year, entry.record.year).is_against_time
            if place not in neighbours and place not in self._set_aside and not is_untimely and not is_rejected:
                alike.append(place)
        return [place for place in cited - self._set_aside if not self._is_twin(place, own)] + alike

    def _signals(self, own: int, kinship: Kinship, place: int, cosine: float, best: float) -> Signals:
        seed, entry = self.entries[own], self.entries[place]
        pair = _citing_and_cited(own, kinship, place)
        service, link = self._links.get(pair, ("", None))
        mentions = self._mentions.get(pair, [])
        sentences = [mention.sentence for mention in best_sentences(mentions)]
        return Signals(
            kinship,
            seed.record.year,
            entry.record.year,
            cited_in=list(self._reported_by.get(pair, ())),
            service=service,
            passages=link.passages if link and link.passages else sentences,
            mentions=mentions,
            is_influential=bool(link and link.is_influential),
            is_mutual=pair in self._reported_by and (pair[1], pair[0]) in self._reported_by,
            is_rejected_elsewhere=bool(self._rejected.get(entry.key, set()) - {seed.paper and seed.paper.pk}),
            neighbours=len(self._neighbours[place] & self._members - {own, place}),
            cosine=cosine,
            likeness=max(0, cosine) / best if best > 0 else 0,
        )


def _citing_and_cited(seed: int, kinship: str, relative: int) -> tuple[int, int]:
    return (seed, relative) if kinship == Kinship.PARENT else (relative, seed)


def _abstracts(project_id: int) -> dict[int, str]:
    """Each paper's abstract, else the start of its full text, else its summary. Genes are never compared."""
    texts = PaperText.objects.filter(paper__project=project_id, is_replaced=False).order_by(*ABSTRACT_FIRST)
    # Of a paper's texts, the last stays in the dictionary.
    return dict(texts.reverse().values_list("paper", Left("content", MAX_CHARACTERS)))
