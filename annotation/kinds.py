"""What the engine needs to know about a kind of question. Everything else is the same for all kinds."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict

from annotation.models import Campaign, Item
from ideagene.models import Project
from ideagene.registry import Registry
from ideagene.stats.scales import Scale

# An answer as JSON. A draft is an answer with parts missing.
Data = dict[str, Any]
# An answer's comparable values by dotted path, such as `fates.11.fate`.
Fields = dict[str, Any]


@dataclass(frozen=True)
class NewItem:
    title: str
    subject: int
    group: int
    topic: str
    shown: Data


class Kind(ABC):
    code: str
    title: str
    # Renders the inside of the form, for annotators and adjudicators alike.
    template: str
    # What a campaign can require to match, by code.
    match_options: dict[str, str]
    default_match: list[str]
    agreement_fields: list[str]
    groups_title: str

    @abstractmethod
    def default_guidelines(self) -> str: ...

    @abstractmethod
    def groups(self, project: Project) -> list[tuple[int, str]]:
        """What an admin can choose to open a campaign over."""

    @abstractmethod
    def make_items(self, project: Project, groups: Collection[int] | None) -> Iterator[NewItem]:
        """In the order in which they are best answered. None means every group."""

    @abstractmethod
    def remake(self, old: Sequence[Item]) -> list[NewItem]:
        """The same questions on today's versions of their subjects."""

    @abstractmethod
    def outdated(self, live: QuerySet[Item]) -> list[int]:
        """The ids of those whose subject has a newer version."""

    @abstractmethod
    def subject_url(self, item: Item) -> str: ...

    @abstractmethod
    def payload(self, item: Item) -> Data:
        """The item for the API."""

    @abstractmethod
    def screen(self, item: Item, values: Data, answers: Sequence[Data]) -> dict[str, Any]:
        """The template's context. `answers` are those in dispute, and are empty for an annotator."""

    @abstractmethod
    def describe(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        """Answers in words, side by side: each row is a field's name and its value in each answer."""

    @abstractmethod
    def from_form(self, item: Item, form: QueryDict) -> Data:
        """Whatever the screen holds so far. It never fails."""

    @abstractmethod
    def clean(self, item: Item, raw: Data) -> Data:
        """The answer in its one stored form. Raises Invalid."""

    @abstractmethod
    def contradictions(self, item: Item, values: Data) -> list[str]:
        """What does not fit together in an answer or a draft. A rationale overrides it."""

    @abstractmethod
    def split(self, answer: Data) -> Fields: ...

    @abstractmethod
    def join(self, values: Fields) -> Data: ...

    @abstractmethod
    def must_match(self, item: Item, options: Collection[str]) -> set[str]:
        """The paths that the campaign's options stand for in this item."""

    @abstractmethod
    def labels(self, answer: Data) -> Iterable[tuple[str, str, Hashable]]:
        """For agreement: the field, the unit within the item, and the label."""

    def scale(self, field: str) -> Scale:
        """The labels that an agreement field can have. By default they are those that occur, in no order."""
        return Scale()

    def domains(self, project: Project) -> dict[int, str]:
        """By item group. A group that is left out has no domain."""
        return {}

    def pair_scores(self, item: Item, answers: Sequence[Data]) -> dict[str, float]:
        """How alike two or more answers are, by the name of each measure. Agreement shows the means over items."""
        return {}

    @abstractmethod
    def publish(self, item: Item) -> None:
        """Make the item's gold, or the lack of it, known outside the campaign."""

    @abstractmethod
    def export(self, gold: Iterable[Item]) -> Iterator[tuple[str, Iterable[Data]]]:
        """A release's files by name, each with its rows. Each is written before the next is asked for."""


KINDS: Registry[Kind] = Registry()


def kind_of(campaign: Campaign) -> Kind:
    return KINDS[campaign.kind]
