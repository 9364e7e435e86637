"""The gold on which drafts are compared: how it stands now, what its makers saw, and a seeded sample of it."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from annotation.kinds import Data
from annotation.models import Assignment, Item, Ruling
from annotation.models.work import GIVEN
from annotation.prompt_versions.examples import with_genomes
from annotation.prompt_versions.versions import candidates
from genomes.models import Diff, Genome, PaperText
from genomes.models.genes import TOPIC_PREFIX
from genomes.papers.topics import papers_in
from ideagene.db.transactions import batches
from ideagene.grouping import group_by_key
from ideagene.models import Member, Project, Source


@dataclass(frozen=True)
class Gold:
    item: Item
    label: Data
    # The gold genome, or the genomes of a step with the target last.
    genomes: list[Genome]
    # The text that a genome's annotators read.
    text: PaperText | None
    # The models whose draft its makers saw, or may have seen, each as `model_key` gives it.
    models_seen: frozenset[str]

    @property
    def is_simulated(self) -> bool:
        return bool(self.label["source"] == Source.SIMULATION)


def model_key(name: str) -> str:
    """From a model's id, or a draft's `source_detail`. Prompt versions and a provider's prefix make no other model."""
    return name.partition(" (")[0].rpartition("/")[2].casefold()


def usable_items(project: Project, kind: str, by: Member | None, subjects: Collection[int] = ()) -> list[Item]:
    """The current gold that is not in the test split and that `by` may see, as for a prompt's examples.

    With `subjects`, only theirs is loaded.
    """
    ids = [item.pk for item in candidates(project, kind, by) if not subjects or item.subject in subjects]
    items = Item.objects.select_related("campaign").defer("suggestion")
    return [item for some in batches(ids) for item in items.filter(pk__in=some)]


def load_gold(items: Sequence[Item]) -> list[Gold]:
    seen = _models_seen(items)
    texts = PaperText.objects.in_bulk([item.shown["text"] for item in items if item.shown.get("text")])
    return [
        Gold(item, item.gold or {}, genomes, texts.get(item.shown.get("text")), seen[item.pk])
        for item, genomes in with_genomes(items).items()
    ]


def _models_seen(items: Sequence[Item]) -> dict[int, frozenset[str]]:
    """By item. Where the record does not say whose draft was seen, it may have been any that is stored.

    A draft that an adjudicator saw in the library does not count, since a `Sighting` has no time.
    """
    seen = {}
    for some in batches(items, 200):
        earlier = Item.objects.defer("gold", "suggestion").in_bulk({pk for item in some for pk in item.earlier})
        drafts, met_before = _stored_drafts(some), _suggestions_met_before(some)
        for item in some:
            assisted = [each for each in [item, *map(earlier.get, item.earlier)] if each and each.is_assisted]
            names = {each.suggested_by for each in assisted}.union(met_before[item.pk])
            if (item.gold or {}).get("saw_earlier_label"):
                names.update(name for _, name in drafts[item.topic])
            elif "" in names:
                # A genome that a person corrected, or an earlier audit settled, still shows much of its first draft.
                names.update(name for series, name in drafts[item.topic] if series in (None, item.subject))
            seen[item.pk] = frozenset(map(model_key, names - {""}))
    return seen


def _suggestions_met_before(items: Sequence[Item]) -> dict[int, list[str]]:
    """By item: whose drafts its annotators or its adjudicator had on an earlier item of the same topic."""
    assisted = Assignment.objects.filter(item__topic__in={item.topic for item in items}, item__is_assisted=True)
    rows = assisted.values_list("item__topic", "member", "item", "item__suggested_by")
    met = group_by_key(((topic, member), (pk, name)) for topic, member, pk, name in rows)
    answers = Assignment.objects.filter(item__in=items, state__in=GIVEN).values_list("item", "item__topic", "member")
    rulings = Ruling.objects.filter(conflict__item__in=items)
    makers = [*answers, *rulings.values_list("conflict__item", "conflict__item__topic", "adjudicator")]
    return group_by_key((pk, name) for pk, topic, member in makers for other, name in met[topic, member] if other < pk)


def _stored_drafts(items: Sequence[Item]) -> dict[str, list[tuple[int | None, str]]]:
    """By topic: each draft's `source_detail`, after its series if it is a genome."""
    topics = {item.topic for item in items}
    diffs = Diff.objects.filter(source=Source.MODEL, step__topic__in=topics).values_list("step__topic", "source_detail")
    papers = [papers_in(topic)[0] for topic in topics if topic.startswith(TOPIC_PREFIX)]
    found: list[tuple[str, tuple[int | None, str]]] = [(topic, (None, name)) for topic, name in diffs]
    for genome in Genome.objects.filter(source=Source.MODEL, paper__in=papers):
        found.append((genome.topic, (genome.series, genome.source_detail)))
    return group_by_key(found)


def draw_sample(items: Sequence[Item], *, models: Collection[str], size: int, seed: int) -> list[Data]:
    """Entries for `DraftComparison.sample`. Gold that would be shown apart is taken only when the rest runs out."""
    seen, keys = _models_seen(items), set(map(model_key, models))

    def turn(item: Item) -> tuple[bool, bool, bytes]:
        order = hashlib.sha256(f"{seed}:{item.topic}".encode()).digest() + str(item.subject).encode()
        return (item.gold or {})["source"] == Source.SIMULATION, not keys.isdisjoint(seen[item.pk]), order

    # A step or a paper that stands in two lineages is one piece of evidence.
    by_topic: dict[str, Item] = {}
    for item in sorted(items, key=turn):
        by_topic.setdefault(item.topic, item)
    return [
        {"subject": item.subject} | {key: item.shown[key] for key in ("text", "genomes") if key in item.shown}
        for item in list(by_topic.values())[:size]
    ]


class AuditedDrafts(TypedDict):
    """The verdicts of those who audited a model's stored drafts. `missed` counts the genes that they added."""

    drafted_by: str
    is_simulated: bool
    genomes: int
    kept: int
    edited: int
    rejected: int
    missed: int


def find_audited(items: Iterable[Item]) -> dict[Item, str]:
    """The gold genomes whose audit showed a model's draft as it was made, each with that model and its prompts."""
    found: dict[Item, str] = {}
    for some in batches(item for item in items if item.is_assisted and item.gold):
        shown = Genome.objects.filter(pk__in=[item.shown["genome"] for item in some], source=Source.MODEL)
        drafters = dict(shown.values_list("pk", "source_detail"))
        found |= {item: drafters[item.shown["genome"]] for item in some if item.shown["genome"] in drafters}
    return found


def count_verdicts(items: Iterable[Item]) -> list[AuditedDrafts]:
    """By model and prompts. Counts of few genomes give their gold away, so the caller records them as labels seen."""
    audited = find_audited(items)
    counts: dict[tuple[bool, str], Counter[str]] = {}
    for item, drafter in audited.items():
        gold = item.gold or {}
        tally = counts.setdefault((gold["source"] == Source.SIMULATION, drafter), Counter())
        tally.update(entry["verdict"] for entry in gold["genes"].values())
        tally.update(genomes=1, added=len(gold["added"]))
    return [
        AuditedDrafts(
            drafted_by=name,
            is_simulated=is_simulated,
            genomes=tally["genomes"],
            kept=tally["keep"],
            edited=tally["edit"],
            rejected=tally["reject"],
            missed=tally["added"],
        )
        for (is_simulated, name), tally in sorted(counts.items())
    ]
