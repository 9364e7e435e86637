"""Pairs of papers that no lineage joins, so that niche competition and isolation really occur in a campaign.

Each pair is a step in a lineage that no page lists. Its item is queued among the real steps of its target's
lineage, so that nothing on an annotator's screen sets it apart. Someone who compares the item with the lineage's page
can still see that its step is not drawn there.
"""

import random
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import QuerySet

from annotation.campaigns import lifecycle
from annotation.diffs.items import new_items
from annotation.models import Campaign
from genomes.models import Gene, Lineage, Node, Step
from genomes.vocabulary import GeneRole
from ideagene.errors import Invalid, Refusal
from ideagene.models import Event, Member
from ideagene.text import words_key

MAX_PAIRS = 500
# At most this many papers are compared on each side, which bounds the work in a large project.
SAMPLE_SIZE = 400
MIN_WORD_LENGTH = 4


@dataclass(frozen=True)
class _Pair:
    source: Node
    target: Node
    likeness: float

    @property
    def papers(self) -> frozenset[int]:
        return frozenset({self.source.paper_id, self.target.paper_id})


def check_controls(kind: str, same_niche: int, unrelated: int) -> None:
    if kind != "diff":
        raise Refusal("Only a diff campaign can have control pairs.")
    for name, number in (("same_niche", same_niche), ("unrelated", unrelated)):
        if not 0 <= number <= MAX_PAIRS:
            raise Invalid({name: [f"The number of control pairs must be from 0 to {MAX_PAIRS} of each sort."]})


def add_controls(*, campaign: Campaign, same_niche: int, unrelated: int, by: Member | None) -> dict[str, int]:
    """Return how many of each were added, which is fewer than asked when the project has no more."""
    check_controls(campaign.kind, same_niche, unrelated)
    pairs = list(_pairs(campaign))
    random.shuffle(pairs)
    related = [pair for pair in pairs if pair.likeness and pair.source.lineage.domain == pair.target.lineage.domain]
    alike = _choose_pairs(sorted(related, key=lambda pair: -pair.likeness), same_niche, set())
    apart = [pair for pair in pairs if pair.source.lineage_id != pair.target.lineage_id]
    apart.sort(key=lambda pair: (pair.source.lineage.domain == pair.target.lineage.domain, pair.likeness))
    unlike = _choose_pairs(apart, unrelated, {pair.papers for pair in alike})
    with transaction.atomic():
        campaign.lock()
        _store(campaign, alike + unlike)
        added = {"same_niche": len(alike), "unrelated": len(unlike)}
        Event.record(campaign.project_id, by, "campaign.controls", campaign=campaign.pk, **added)
    return added


def describe_controls(asked: dict[str, int], added: dict[str, int]) -> list[str]:
    report = [f"Added {added['same_niche']} same-niche and {added['unrelated']} unrelated pairs."]
    return report if added == asked else [*report, "The project's lineages offer no more control pairs."]


def _pairs(campaign: Campaign) -> Iterator[_Pair]:
    """Pair earlier papers of the project with later ones of the campaign, where neither descends from the other."""
    nodes = Node.objects.filter(lineage__in=campaign.project.lineages.all(), genome__genes__role=GeneRole.NICHE)
    nodes = nodes.filter(paper__is_archived=False)
    steps = Step.objects.filter(pk__in=campaign.live_items().values("subject"))
    sources, targets = _sample_niches(nodes), _sample_niches(nodes.filter(steps_in__in=steps))
    relatives = _relatives(campaign, {target.paper_id for target in targets})
    for target, words in targets.items():
        asked = Step.objects.filter(target__paper=target.paper).values_list("sources__paper", flat=True)
        ruled_out = relatives[target.paper_id].union(asked)
        for source, others in sources.items():
            if source.paper_id not in ruled_out and (source.paper.year or 0) <= (target.paper.year or 9999):
                yield _Pair(source, target, len(words & others) / max(1, len(words | others)))


def _sample_niches(among: QuerySet[Node]) -> dict[Node, set[str]]:
    """A random sample of the nodes, each with the words of its niche genes."""
    ids = list(set(among.values_list("pk", flat=True)))
    ids = random.sample(ids, min(SAMPLE_SIZE, len(ids)))
    nodes = list(Node.objects.filter(pk__in=ids).select_related("paper", "lineage").defer("lineage__extra"))
    words: defaultdict[int, set[str]] = defaultdict(set)
    niches = Gene.objects.filter(genome__in=[node.genome_id for node in nodes], role=GeneRole.NICHE)
    for genome, content in niches.values_list("genome", "content"):
        words[genome] |= {word for word in words_key(content).split() if len(word) >= MIN_WORD_LENGTH}
    return {node: words[node.genome_id] for node in nodes}


def _relatives(campaign: Campaign, papers: set[int]) -> dict[int, set[int]]:
    """Each paper with its ancestors and descendants, over all lineages of the project."""
    import networkx as nx

    steps = Step.objects.filter(lineage__in=campaign.project.lineages.all(), sources__isnull=False)
    graph = nx.DiGraph(list(steps.values_list("sources__paper", "target__paper")))
    graph.add_nodes_from(papers)
    return {paper: {paper} | nx.ancestors(graph, paper) | nx.descendants(graph, paper) for paper in papers}


def _choose_pairs(ranked: list[_Pair], wanted: int, taken: set[frozenset[int]]) -> list[_Pair]:
    """The best pairs, using no paper twice until every other has had its turn."""
    chosen: list[_Pair] = []
    while len(chosen) < wanted:
        used: set[int] = set()
        for pair in ranked:
            if len(chosen) < wanted and pair.papers not in taken and used.isdisjoint(pair.papers):
                chosen.append(pair)
                taken.add(pair.papers)
                used |= pair.papers
        if not used:
            break
    return chosen


def _store(campaign: Campaign, pairs: list[_Pair]) -> None:
    for pair in pairs:
        lineage = Lineage.objects.create(
            project=campaign.project, key=f"control-{uuid.uuid4().hex}", title="Control pair", is_control=True
        )
        source, target = (
            Node.objects.create(lineage=lineage, paper=node.paper, genome_id=node.genome_id, position=position)
            for position, node in enumerate([pair.source, pair.target])
        )
        step = lineage.steps.create(target=target, topic=Step.topic_of([source.paper_id], target.paper_id))
        step.sources.add(source)
        beside = campaign.items.filter(subject__in=pair.target.steps_in.values("pk")).earliest("position")
        [item] = new_items(Step.objects.filter(pk=step.pk))
        position = beside.position - random.randrange(2)
        lifecycle.add_items(campaign, [replace(item, group=beside.group)], position=position)
