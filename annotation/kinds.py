"""The interface between the engine and a kind of question. Everything else is the same for all kinds.

A new kind subclasses `OpinionKind`, or `Kind` if its answers are to be settled into gold, and writes the nine methods
of `BaseKind`. Every other method has a default."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.datastructures import MultiValueDict
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_noop

from annotation.models import Assignment, Campaign, Item
from genomes.genes.sheets import Column, Passage
from genomes.models import Paper
from genomes.papers.full_texts import has_full_text
from genomes.vocabulary import GeneRole
from ideagene.errors import Invalid
from ideagene.grouping import group_by_key
from ideagene.language import translated
from ideagene.models import Member, Project, Role
from ideagene.registry import Registry
from ideagene.stats.scales import Scale
from ideagene.text import count_of, shorten

# An answer, a ruling or gold as JSON, whose keys only its kind knows. A draft is an answer with parts missing.
Data = dict[str, Any]
# An answer's comparable values by dotted path, such as `fates.11.fate`.
Fields = dict[str, Any]
# One label in an answer: the agreement field, the unit within the item (such as a gene's id, or ""), and the value.
Label = tuple[str, str, Hashable]
# The form that an editor screen posts.
FormData = MultiValueDict[str, str]
NO_ITEMS = Q(pk__in=[])
# What someone is told whose items are all among the kind's `spoilers`.
SPOILERS_WAIT = gettext_noop(
    "The open items show genes that you are yet to write yourself. Do your genome campaign first."
)


class Remark(str):
    """A value in `describe` that is no label, such as a quote. Answers never differ by it."""


@dataclass(frozen=True)
class NewItem:
    """An item before it is stored. `Item` explains the fields that the two share."""

    title: str
    subject: int
    group: int
    topic: str
    shown: Mapping[str, Any]
    # A model's answer. A random share of such items show it, and the rest are done unaided.
    suggestion: Data | None = None
    # The item always shows a draft, because the draft is the thing to be judged.
    shows_draft: bool = False
    # The ids of the items whose gold this one is built on. Adding it freezes their answers.
    uses: Sequence[int] = ()
    is_archived: bool = False
    suggested_by: str = ""


class BaseKind(ABC):
    """What every kind must write."""

    code: str
    title: str
    purpose: str
    # Renders the inside of the form, for annotators and adjudicators alike.
    template: str
    groups_title: str
    agreement_fields: list[str]

    @abstractmethod
    def groups(self, project: Project) -> list[tuple[int, str]]:
        """The id and name of each group of items that an admin can open a campaign over."""

    @abstractmethod
    def make_items(self, project: Project, groups: Collection[int] | None) -> Iterator[NewItem]:
        """The groups' items, in the order in which they are best answered. None means every group."""

    @abstractmethod
    def subject_url(self, item: Item) -> str:
        """The page of the thing that the item asks about."""

    @abstractmethod
    def payload(self, item: Item) -> Mapping[str, Any]:
        """The item as the API gives it."""

    @abstractmethod
    def screen(self, item: Item, values: Data, answers: Sequence[Data]) -> dict[str, Any]:
        """The template's context. An adjudicator gets the `answers` in dispute, of which any may be "cannot tell"."""

    @abstractmethod
    def from_form(self, item: Item, form: FormData) -> Data:
        """Read a draft from the posted form. This never refuses, however incomplete the form is."""

    @abstractmethod
    def clean(self, item: Item, raw: Data) -> Mapping[str, Any]:
        """Validate an answer and return its canonical form, which has a `rationale`. Raises Invalid."""

    @abstractmethod
    def labels(self, answer: Data) -> Iterable[Label]:
        """The labels on which agreement is measured."""

    @abstractmethod
    def describe(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        """Answers in words, side by side: each row is a field's name and its value in each answer."""


class KindDefaults(BaseKind):
    """What any kind may override."""

    # Opening a campaign

    default_overlap = 2
    # The percentage of items that get one more answer than the rest.
    default_extra_share = 0
    # The percentage of items with a suggestion that show it.
    default_assisted_share = 0
    # Whether a campaign can choose the roles whose genes need a fate.
    has_fates = False
    # Whether a campaign can be opened over single papers. The kind then writes `make_items_on`.
    takes_papers = False

    @property
    def a_code(self) -> str:
        """The code with its article, as in "an exam"."""
        return f"{'an' if self.code[0] in 'aeiou' else 'a'} {self.code}"

    def default_guidelines(self) -> str:
        return Path(inspect.getfile(type(self))).with_name("guidelines.md").read_text(encoding="utf-8")

    def translated_guidelines(self, language: str) -> str:
        """The default text in another language, or "". The file's first line says which text it translates."""
        path = Path(inspect.getfile(type(self))).with_name(f"guidelines.{language}.md")
        return path.read_text(encoding="utf-8").partition("\n")[2] if path.exists() else ""

    def groups_in(self, lineages: Collection[int]) -> Collection[int]:
        """The groups that belong to these lineages. For most kinds, a group is a lineage."""
        return lineages

    def make_items_on(self, project: Project, papers: Collection[int]) -> Iterator[NewItem]:
        raise Invalid({"papers": [f"{self.a_code.capitalize()} campaign cannot be opened over single papers."]})

    def choose_items(
        self, project: Project, groups: Collection[int] | None, papers: Collection[int]
    ) -> Iterator[NewItem]:
        """The items on the papers, if there are any, and else those of the groups."""
        return self.make_items_on(project, papers) if papers else self.make_items(project, groups)

    def domains(self, project: Project) -> dict[int, str]:
        """The domain of each group. A group that is left out has none."""
        return {}

    def why_no_items(self, project: Project) -> str:
        return f"There is nothing to ask about yet. Import {self.groups_title.lower()} first."

    def hold(self, items: list[NewItem]) -> list[NewItem]:
        """Return the items whose subjects still exist, and keep those from being deleted during this transaction."""
        return items

    def papers(self, campaign: Campaign) -> QuerySet[Paper]:
        """The papers that the campaign's items show."""
        return Paper.objects.none()

    def warnings(self, campaign: Campaign) -> list[str]:
        """What an admin should know about the items when opening or extending the campaign."""
        thin = self.papers(campaign).filter(~has_full_text())
        return warn_about_papers(
            thin, "only an abstract or a summary", "Evidence is often found only in the body: import their PDFs."
        )

    # Requeueing

    # What has become of the subjects of the `outdated` items. It follows their number, as in "3 items on a …".
    outdated_because = "on a genome that has since been corrected"

    def outdated(self, live: QuerySet[Item]) -> list[int]:
        """The ids of the items whose subject has a newer version."""
        return []

    def remake(self, old: Sequence[Item]) -> list[NewItem]:
        """New items that ask the same about the current versions of their subjects."""
        return [NewItem(item.title, item.subject, item.group, item.topic, item.shown) for item in old]

    # Carrying work over to a corrected item

    def list_changes(self, old: Item, new: Item) -> list[str]:
        """What the new item asks differently, in sentences for someone who answered the old one. Wording is none."""
        return [] if old.shown == new.shown else [gettext("The item has been corrected.")]

    def carry_answer(self, old: Item, new: Item, values: Data) -> Data:
        """An answer, a ruling or a draft in the new item's terms, without the parts that a change touches.

        Whatever `clean` then misses is asked again.
        """
        return {} if self.list_changes(old, new) else values

    # What else a preview of withdrawing answers should say.
    after_withdrawal = ""

    # Who is given which item

    # If only one kind of campaign can hide such things, its code. Leasing then asks for `spoilers` only while a
    # campaign of that kind has open items.
    spoils = ""

    def spoilers(self, member: Member) -> Q:
        """A condition for items that would show the member what another campaign is hiding from them."""
        return NO_ITEMS

    def barred(self, member: Member) -> Q:
        """A condition for items that the member is never given, such as those about their own work."""
        return self.set_aside()

    def barred_among(self, items: QuerySet[Item], people: Sequence[Member]) -> Iterable[tuple[int, Collection[int]]]:
        """`barred` for many people: pairs of an item's id and the ids of some who are barred from it.

        This takes a query for each different condition, so a kind whose bars are personal should do it in fewer.
        """
        for barred, ids in group_by_key((self.barred(person), person.pk) for person in people).items():
            yield from ((pk, ids) for pk in items.filter(barred).values_list("pk", flat=True))

    def set_aside(self) -> Q:
        """A condition for items whose subject was withdrawn or replaced. An override of `barred` must include them.

        Whoever holds one loses it, and a release counts their answers without publishing them.
        """
        return NO_ITEMS

    def why_waiting(self, campaign: Campaign, member: Member) -> str:
        """The message for an empty queue, if `barred` holds items back from the member only for a while."""
        return ""

    def record_lease(self, assignment: Assignment) -> None:
        """Record the sightings of a member who is given this item, if it can show them other items' labels."""

    def has_met_label(self, member: Member, item: Item) -> bool:
        """Whether other work has shown the member a label for this item."""
        return False

    # The screen

    rationale_hint = gettext_noop("Optional")
    has_texts_dialog = False
    # Whether the kind has `js/<code>.js`, `css/<code>.css` and `editor/<code>_keys.html`. Plain choices need none.
    has_script = True

    def contradictions(self, item: Item, values: Data) -> list[str]:
        """Warnings about parts of an answer or a draft that do not fit together. A rationale overrides them."""
        return []

    # Agreement and results

    def describe_in_full(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        """As `describe`, with the text of whatever that names only by a mark. An item's page shows this."""
        return self.describe(item, answers)

    def pictures(self, item: Item, answers: Sequence[Data]) -> list[Passage]:
        """The boxes that the item or its answers cite. An item's page shows them below the answers."""
        return []

    def scale(self, field: str) -> Scale:
        """The labels that an agreement field can have. By default they are those that occur, in no order."""
        return Scale()

    def is_asked(self, field: str) -> bool:
        """Whether new answers still give labels in an agreement field."""
        return True

    def field_title(self, field: str) -> str:
        """An agreement field's name on a page."""
        return capfirst(field.replace("_", " "))

    def label_title(self, field: str, label: str) -> str:
        """A label of that field on a page."""
        return label.replace("_", " ")

    def pair_scores(self, item: Item, answers: Sequence[Data]) -> dict[str, float]:
        """How alike two or more answers are, from 0 to 1, by measure. One of them may be gold or a suggestion."""
        return {}

    def payloads(self, items: Sequence[Item]) -> Iterable[Mapping[str, Any]]:
        """The payloads of several hundred items at once, for an export."""
        return map(self.payload, items)

    # Who may open the page of `results_url`.
    results_role = Role.VIEWER

    def results_url(self, campaign: Campaign) -> str:
        """The page on which the kind's own app shows the campaign's results, if it has one."""
        return ""


class OpinionKind(KindDefaults):
    """A kind whose answers are all kept as they are. It has no conflicts and no gold."""

    is_opinion = True
    match_options: dict[str, str] = {}
    default_match: list[str] = []
    unsure_hint = gettext_noop("This counts as your answer. If the item is only outside your field, skip it instead.")

    def choose(self, campaign: Campaign, member: Member, offered: QuerySet[Item]) -> Item | None:
        """Choose the member's next item, or return None to let the engine choose. The campaign is locked."""
        return None


class Kind(KindDefaults):
    """A kind whose answers are settled: matching ones become gold, and an adjudicator rules on the others.

    The defaults suit an answer that has one key for each agreement field.
    """

    is_opinion = False
    rationale_hint = gettext_noop("Optional, unless your answer goes against a definition")
    unsure_hint = gettext_noop(
        "This counts as your answer and sends the item to an adjudicator. If it is only outside your "
        "field, skip it instead."
    )

    @cached_property
    def match_options(self) -> dict[str, str]:
        """The names of what a campaign can require to match, by code."""
        return {field: field.replace("_", " ").capitalize() for field in self.agreement_fields}

    @cached_property
    def default_match(self) -> list[str]:
        return list(self.match_options)

    def align(self, item: Item, answers: Sequence[Data]) -> list[Fields]:
        """Each answer's fields, under paths that mean the same in all. "Cannot tell" is never passed in."""
        return [{field: answer[field] for field in self.agreement_fields} for answer in answers]

    def must_match(self, item: Item, options: Collection[str]) -> set[str]:
        """The paths of `align` that must be equal for answers to agree, given the chosen `match_options`."""
        return set(options)

    def name_must_match(self, options: Iterable[str]) -> list[str]:
        """The same in words, for the campaign as a whole."""
        return [translated(self.match_options[option]).lower() for option in options]

    def why_ruling_needed(self, item: Item, answers: Sequence[Data]) -> str:
        """Why the answers need an adjudicator even if they match, or "". Any may be "cannot tell"."""
        return ""

    def carried_over(self, item: Item, answers: Sequence[Data]) -> Data:
        """The draft that an adjudicator starts from: only what all answers agree on. Any may be "cannot tell"."""
        return {} if any("unsure" in answer for answer in answers) else compare_fields(self.align(item, answers))[0]

    def gold(self, item: Item, answers: Sequence[Data]) -> Data:
        """The gold of matching answers, or of one ruling. Its `unresolved` lists the differing values by path."""
        agreed, differing = compare_fields(self.align(item, answers))
        return agreed | dict.fromkeys(differing) | {"unresolved": differing}

    def gold_of_ruling(self, item: Item, ruling: Data, answers: Sequence[Data]) -> Data:
        """A ruling is a whole answer, so the `answers` that it settles add nothing. Any may be "cannot tell"."""
        return self.gold(item, [ruling])

    def unsettled(self, item: Item, gold: Data) -> set[str]:
        """The paths of `align` on which the gold says nothing, so that no answer is scored on them."""
        return set(gold["unresolved"])

    def publish(self, item: Item) -> None:
        """Store the item's gold where the rest of the product reads it, or remove gold that was withdrawn."""

    def unpublish(self, item: Item) -> None:
        """Remove what was stored for the item's earlier gold. It comes before `publish`, if there was such gold."""

    def export(self, gold: Iterable[Item]) -> Iterator[tuple[str, Iterable[Data]]]:
        """Yield the name and rows of each of a release's files, which is written at once. `gold` can be read once."""
        rows = ({"item": item.pk, "subject": item.subject, "title": item.title, **(item.gold or {})} for item in gold)
        yield f"{self.code}_gold.jsonl", rows

    def legend(self, item: Item) -> list[Column]:
        """The genomes whose genes `describe` names by their marks, for a pilot's discussion and for feedback."""
        return []

    def domains(self, project: Project) -> dict[int, str]:
        return dict(project.lineages.exclude(domain="").values_list("pk", "domain"))


AnyKind = Kind | OpinionKind
KINDS: Registry[AnyKind] = Registry()
# Each takes a kind and a campaign, and returns the kind with what that campaign adds to it.
EXTENSIONS: Registry[Callable[[AnyKind, Campaign], AnyKind]] = Registry()


def get_kind(campaign: Campaign) -> AnyKind:
    """The kind as this campaign asks it, which is with its custom questions."""
    kind = KINDS[campaign.kind]
    for extend in EXTENSIONS:
        kind = extend(kind, campaign)
    return kind


def get_settling_kind(campaign: Campaign) -> Kind:
    """The kind of a campaign that has conflicts, gold, training or a pilot's discussion."""
    kind = get_kind(campaign)
    assert isinstance(kind, Kind), f"The answers of {kind.a_code} campaign are never settled."
    return kind


def clean_fate_roles(kind: AnyKind, roles: Collection[str] | None) -> list[str] | None:
    """The chosen roles as a campaign stores them: in their usual order, or None for all."""
    if roles is None:
        return None
    if not kind.has_fates:
        raise Invalid({"fate_roles": ["Only a diff campaign asks for fates."]})
    if not roles or not set(roles) <= set(GeneRole.values):
        raise Invalid({"fate_roles": [f"The roles that need a fate are one or more of: {', '.join(GeneRole.values)}."]})
    chosen = [role for role in GeneRole.values if role in roles]
    return None if chosen == GeneRole.values else chosen


def choose_must_match(kind: AnyKind, given: Collection[str] | None, fate_roles: list[str] | None) -> Collection[str]:
    """What was given, or else the kind's default. A fate that nobody has to give cannot have to match."""
    unasked = {f"fate:{role}": role for role in GeneRole.values if fate_roles and role not in fate_roles}
    if given is None:
        return [option for option in kind.default_match if option not in unasked]
    if roles := [role for option, role in unasked.items() if option in given]:
        raise Invalid({"must_match": [f"The fates of {roles[0]} genes cannot have to match, since they need no fate."]})
    return given


def values_differ(values: Iterable[str]) -> bool:
    """Whether the answers differ in one row of `describe`."""
    return len({value for value in values if not isinstance(value, Remark)}) > 1


def field_titles(campaign: Campaign) -> dict[str, str]:
    kind = get_kind(campaign)
    return {field: kind.field_title(field) for field in kind.agreement_fields}


def must_match_names(campaign: Campaign) -> list[str]:
    kind = get_kind(campaign)
    return kind.name_must_match(campaign.must_match) if isinstance(kind, Kind) else []


def warn_about_papers(papers: QuerySet[Paper], what: str, advice: str) -> list[str]:
    """A warning that the papers have `what`, which names the first three. The list is empty if there are none."""
    if not (number := papers.count()):
        return []
    names = "; ".join(shorten(str(paper), 50) for paper in papers.order_by("pk")[:3]) + ("; …" if number > 3 else "")
    return [f"{count_of(number, 'paper')} {'has' if number == 1 else 'have'} {what} ({names}). {advice}"]


def compare_fields(answers: Sequence[Fields]) -> tuple[Fields, dict[str, list[Any]]]:
    """The fields on which all answers match, and the others with their distinct values (None where missing).

    The values are sorted, so that their order does not reveal who answered first.
    """
    agreed, differing = {}, {}
    for path in sorted({path for fields in answers for path in fields}):
        distinct: list[Any] = []
        for fields in answers:
            if fields.get(path) not in distinct:
                distinct.append(fields.get(path))
        if len(distinct) == 1:
            agreed[path] = distinct[0]
        else:
            differing[path] = sorted(distinct, key=repr)
    return agreed, differing
