"""One question as a family writes it: what is shown, what is asked, and the labels that its key rests on."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from exam.building import wording
from exam.building.material import Basis, Chain, Edge, Gene, Line, Material, Work
from genomes.vocabulary import ContributionType, Driver, Fate

T = TypeVar("T")

LETTERS = "ABCDEFGH"
MOST_GENES_OF_A_ROLE = 3


class Unfit(Exception):
    """The subject lacks something that the question needs."""


def need(value: T | None) -> T:
    if not value:
        raise Unfit
    return value


class Question:
    """`turn` is its number within its type. It alone sets where right options stand, so that places take turns."""

    def __init__(self, material: Material, seed: str, subject: int, turn: int) -> None:
        self.material = material
        self.chance = random.Random(f"{seed}/subject {subject}")
        self._seed, self._turn, self._dealt = seed, turn, 0
        self._lines: list[str] = []
        self._template: list[str] = []
        self._terms: set[str] = set()
        self.gold: dict[str, Any] = {}
        self.choices: dict[str, str] = {}
        # The answers that the data dictates, as (field, value). Questions are chosen so that these are spread evenly.
        self.labels: list[tuple[str, str]] = []
        self.bases: defaultdict[str, set[Basis]] = defaultdict(set)
        self.edges: list[Edge] = []
        self.works: list[Work] = []

    def prompt(self) -> str:
        glossary = [lines for term, lines in wording.GLOSSARY.items() if term in self._terms]
        parts = [self._lines, [wording.MASKS], *glossary, [wording.CLOSING, *self._template]]
        return "\n\n".join("\n".join(lines) for lines in parts)

    def shuffled(self, values: Iterable[T]) -> list[T]:
        mixed = list(values)
        self.chance.shuffle(mixed)
        return mixed

    def some(self, values: Iterable[T], count: int, at_least: int | None = None) -> list[T]:
        chosen = self.shuffled(values)[:count]
        need(len(chosen) >= (count if at_least is None else at_least))
        return chosen

    def place(self, places: int) -> int:
        """Every run of `places` questions uses each place once."""
        self._dealt += 1
        block, within = divmod(self._turn, places)
        return random.Random(f"{self._seed}/deal {self._dealt}/{block}").sample(range(places), places)[within]

    def deal(self, right: T, others: Iterable[T]) -> list[T]:
        dealt = self.shuffled(others)
        dealt.insert(self.place(len(dealt) + 1), right)
        return dealt

    def strangers(self, line: Line, count: int) -> list[Work]:
        """Different papers of the nearest lineages, so none is a parent or a child of any paper in this one."""
        found: dict[int, Work] = {}
        for other in self.material.neighbours(line):
            if len(found) < 2 * count:
                found |= {work.paper: work for work in other.works if work.with_role("mechanism")}
        return self.some(found.values(), count)

    def say(self, *lines: str) -> None:
        """Start a paragraph."""
        self._lines += ["", *lines] if self._lines else lines

    def add(self, line: str) -> None:
        self._lines.append(line)

    def define(self, *terms: str) -> None:
        self._terms.update(terms)

    def text(self, work: Work, gene: Gene) -> str:
        self.works.append(work)
        return f'"{self.material.masker.mask(gene.content)}"'

    def genome(self, heading: str, work: Work, roles: Sequence[str], *, is_labelled: bool = True) -> None:
        """The first of the roles must be there."""
        need(work.with_role(roles[0]))
        genes = [gene for role in roles for gene in work.with_role(role)[:MOST_GENES_OF_A_ROLE]]
        self.say(heading)
        for gene in genes if is_labelled else self.shuffled(genes):
            self.add(f"  {f'{gene.role.capitalize()}:' if is_labelled else '-'} {self.text(work, gene)}")

    def listing(self, heading: str, prefix: str, genes: Iterable[tuple[Work, Gene]]) -> None:
        self.say(heading, *(f"{prefix}{n}. {self.text(*pair)}" for n, pair in enumerate(genes, 1)))

    def options(self, heading: str, texts: Sequence[str]) -> None:
        self.choices = dict(zip(LETTERS, texts, strict=False))
        self.say(heading, *(f"{letter}. {text}" for letter, text in self.choices.items()))

    def rests_on(self, edge: Edge, what: str) -> None:
        self.edges.append(edge)
        self.bases[what].add(edge.basis)

    def rests_on_order(self, chain: Chain) -> None:
        for edge in chain:
            self.rests_on(edge, "order")

    def rests_on_genome(self, work: Work, what: str) -> None:
        self.works.append(work)
        self.bases[what].add(need(work.basis))

    def ask(self, key: str, allowed: Iterable[object], value: Any, *path: str) -> None:
        """`path` is where the value stands in the gold answer."""
        self.ask_for(key, f"[{'|'.join(map(str, allowed))}]", value, *path)

    def ask_for(self, key: str, shape: str, value: Any, *path: str) -> None:
        self._template.append(f"{key} = {shape}")
        inner = self.gold
        for name in path[:-1]:
            inner = inner.setdefault(name, {})
        inner[path[-1]] = value

    def ask_label(self, term: str, key: str, allowed: Iterable[str], value: str, *path: str) -> None:
        self.define(term)
        self.labels.append((term, need(value)))
        self.ask(key, allowed, value, *path)

    def ask_letter(self, place: int, places: int, key: str = "Label", field: str = "label") -> None:
        self.ask(key, LETTERS[:places], LETTERS[place], field)

    def ask_numbers(self, key: str, numbers: list[int], *path: str) -> None:
        self.ask_for(key, f"[{', '.join('#' * len(numbers))}]", numbers, *path)

    def ask_dynamics(self, edge: Edge) -> None:
        self.rests_on(edge, "dynamics")
        name = wording.DYNAMICS.get(edge.dynamics, "")
        self.ask_label("dynamics", "Dynamics", wording.DYNAMICS.values(), name, "dynamics")

    def ask_each_dynamics(self, edges: Sequence[Edge]) -> None:
        names = [need(wording.DYNAMICS.get(edge.dynamics)) for edge in edges]
        for edge in edges:
            self.rests_on(edge, "dynamics")
        self.define("dynamics")
        self.labels += [("step", name) for name in names]
        shape = ", ".join(f"dynamics of step {number}" for number in range(1, len(names) + 1))
        self.ask_for("Dynamics", f"[{shape}]", names, "correct_dynamics")

    def ask_driver(self, edge: Edge) -> None:
        self.rests_on(edge, "driver")
        self.ask_label("driver", "Driver", Driver.values, edge.driver, "driver")

    def ask_fate(self, edge: Edge, key: str, fate: str, *path: str) -> None:
        self.rests_on(edge, "fates")
        self.ask_label("fate", key, map(str.upper, Fate.values), fate.upper(), *path)

    def ask_contribution(self, work: Work, key: str, *path: str) -> None:
        self.rests_on_genome(work, "contribution types")
        self.ask_label("contribution", key, ContributionType.values, work.contribution, *path)
