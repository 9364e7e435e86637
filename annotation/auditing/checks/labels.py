"""Checks that labels fit their definitions and each other."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache

from annotation.auditing.corpus import (
    Corpus,
    Fault,
    Place,
    Step,
    code_in_words,
    has_known_papers,
    join_some,
    object_of,
    quote_title,
)
from annotation.diffs import answers
from annotation.diffs.answers import CHOICES
from genomes.genes.sheets import Column, GeneLine, Sheet
from genomes.importing.readers import quoted
from genomes.models import Gene, Genome
from genomes.vocabulary import DESCENT, Dynamics, Origin

# Shares are judged only among at least this many labels.
FEWEST_FOR_SHARES = 20
# The largest share that one label may have, by field. Mechanisms drive most steps in any field of science.
LARGEST_SHARE = {"dynamics": 2 / 3, "driver": 0.9}
SMALLEST_SHARE = 0.05


class _Sheet(Sheet):
    """A step's genes in the form that the diff editor's rules take, built without a database."""

    def __init__(self, columns: list[Column]) -> None:
        *self.sources, self.target = columns
        self.source_lines = [line for column in self.sources for line in column.lines]


def find_contradictions(corpus: Corpus) -> Iterator[Fault]:
    blank = Genome()

    @lru_cache(1_000)
    def column_of(genome: Hashable) -> Column:
        genes = corpus.genomes[genome].genes if genome in corpus.genomes else []
        rows = [Gene(id=gene["id"], role=str(gene.get("role"))) for gene in genes if type(gene.get("id")) is int]
        return Column(blank, [GeneLine(row, f"id {row.pk}") for row in rows])

    for step in corpus.steps:
        label = step.label
        if not (fates := object_of(label.get("fates"))):
            continue
        values = {
            **{name: label.get(name) for name in CHOICES},
            "fates": {gene: {"fate": str(object_of(entry).get("fate"))} for gene, entry in fates.items()},
            "driver_gene": label["driver_gene"] if type(label.get("driver_gene")) is int else None,
            # A lone parent has a check of its own.
            "missing_parent": True,
        }
        for message in answers.find_contradictions(_Sheet([column_of(node.genome) for node in step.nodes]), values):
            yield Fault([step.place], message)


def find_single_parent_hybrids(corpus: Corpus) -> Iterator[Fault]:
    steps_in = Counter((step.lineage, step.basis, step.target) for step in corpus.steps)
    for step in corpus.steps:
        if step.dynamics == Dynamics.HYBRIDIZATION and len({node.paper for node in step.sources}) == 1:
            if missing := step.label.get("missing_parent"):
                rest = f" The label names {quoted(missing)} as missing."
            elif steps_in[step.lineage, step.basis, step.target] > 1:
                rest = " Another step leads to the same paper: if both are its parents, they belong in one step."
            elif Origin.EXTERNAL in object_of(step.label.get("origins")).values():
                rest = " Its second line shows only in external genes."
            else:
                rest = ""
            yield Fault([step.place], f"a hybridization joins two or more lines, but this names a single parent.{rest}")


def find_conflicting_labels(corpus: Corpus) -> Iterator[Fault]:
    by_pair: defaultdict[tuple[str, Hashable, Hashable], list[Step]] = defaultdict(list)
    for step in corpus.steps:
        if step.dynamics and has_known_papers(corpus, step):
            for source in dict.fromkeys(node.paper for node in step.sources):
                by_pair[step.basis, source, step.target.paper].append(step)
    reported = set()
    for (_, source, target), steps in by_pair.items():
        if len(steps) < 2 or tuple(steps) in reported:
            continue
        reported.add(tuple(steps))
        for name, codes in CHOICES.items():
            labelled = [step for step in steps if step.label.get(name) in codes]
            if len({step.label[name] for step in labelled}) > 1:
                # One step for each label comes first, so that a long list still shows the difference.
                examples = {step.label[name]: step for step in reversed(labelled)}.values()
                ordered = dict.fromkeys([labelled[0], *examples, *labelled])
                said = join_some([f"{code_in_words(step.label[name])} in {step.lineage.place.id}" for step in ordered])
                pair = f"{quote_title(corpus, source)} → {quote_title(corpus, target)}"
                which = "the pair" if len(labelled[0].sources) == 1 else pair
                yield Fault([step.place for step in ordered], f"{which} has more than one {name} label: {said}.")


def find_label_imbalance(corpus: Corpus) -> Iterator[Fault]:
    for basis in dict.fromkeys(step.basis for step in corpus.steps):
        place = Place(basis, f"All labels ({basis})")
        given = {name: Counter[str]() for name in LARGEST_SHARE}
        for label in (step.label for step in corpus.steps if step.basis == basis):
            for name, counts in given.items():
                if label.get(name) in CHOICES[name]:
                    counts[label[name]] += 1
        for name, largest in LARGEST_SHARE.items():
            counts = given[name]
            if (total := counts.total()) < FEWEST_FOR_SHARES:
                continue
            for code in CHOICES[name]:
                share = counts[code] / total
                statement = f"{code_in_words(code)} is the {name} of {counts[code]:,} of {total:,} steps ({share:.1%})"
                if share > largest:
                    yield Fault([place], f"{statement}, so always guessing it scores that much.")
                elif code in DESCENT and share < SMALLEST_SHARE:
                    yield Fault([place], f"{statement}, so a score says little about it.")
