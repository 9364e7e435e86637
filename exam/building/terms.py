"""The terms that a build would mask, and an admin's choices to keep one in sight or to add one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypedDict

from django.db import transaction

from exam.auditing.name_leaks import is_covered, suspected_names
from exam.blinding import is_blind
from exam.building.gold import GoldData, load_gold, unverified_sources
from exam.building.masking import term_pattern
from exam.models import TermChoice
from genomes.models import Sighting
from ideagene.errors import Invalid
from ideagene.jobs.reports import Progress, SlowReport, has_at_most
from ideagene.models import Event, Member, Project
from ideagene.text import clean_line, name_key, shorten, words_key

MAX_TERM = 200
# In a project of at most this many papers, the terms are listed within the request.
FEW_PAPERS = 200
AROUND_A_TERM = 90
Status = Literal["suspected", "added", "kept", "masked"]
# In the order of the list.
STATUSES: dict[Status, str] = {
    "suspected": "Not masked, but suspected",
    "added": "Added",
    "kept": "Kept in sight",
    "masked": "Masked",
}
_STATUS_OF: dict[str, Status] = {TermChoice.Decision.KEEP: "kept", TermChoice.Decision.MASK: "added"}
_ACTIONS = {"keep": "term.kept", "mask": "term.added", "reset": "term.taken_back"}


class TermRow(TypedDict):
    term: str
    status: Status
    # The number of passages that have it.
    passages: int
    example: str
    # The id by which the log names the choice.
    choice: int | None


@dataclass(frozen=True)
class Passage:
    text: str
    # The topic that blinding goes by, or empty if whoever sees the passage learns no label.
    topic: str = ""
    is_heading: bool = False


@dataclass
class Term:
    spelling: str
    status: Status
    # The number of passages that have it, and one of them.
    passages: int = 0
    example: Passage = Passage("")
    # The id of the admin's choice about it, and their name, which is empty for the server's operator.
    choice: int | None = None
    chosen_by: str = ""

    @property
    def excerpt(self) -> tuple[str, str, str]:
        """The example's words before the term, the term, and those after it."""
        text = self.example.text
        found = term_pattern([self.spelling]).search(text)
        start, end = found.span() if found else (0, 0)
        return shorten(text[:start][::-1], AROUND_A_TERM)[::-1], text[start:end], shorten(text[end:], AROUND_A_TERM)


def list_terms(project: Project, *, include_imported: bool, include_single: bool, by: Member | None) -> list[Term]:
    """List the terms in the passages that a build of `by` could show, with the names that the audit suspects there."""
    material = load_gold(project, unverified=unverified_sources(include_imported), include_single=include_single, by=by)
    passages, masker = _passages(material), material.masker
    choices = project.term_choices.filter(decision__in=_STATUS_OF).select_related("by__user")
    terms = {
        choice.key: Term(choice.term, _STATUS_OF[choice.decision], choice=choice.pk, chosen_by=str(choice.by or ""))
        for choice in choices
    }
    kept = [term.spelling for term in terms.values() if term.status == "kept"]
    chosen = term_pattern([term.spelling for term in terms.values()])
    found: defaultdict[str, dict[Passage, None]] = defaultdict(dict)
    for passage in passages:
        text, is_heading = passage.text, passage.is_heading
        masked = [text[start:end] for start, end, _ in masker.find(text, is_heading=is_heading)]
        left = [
            name for name in suspected_names(masker.mask(text, is_heading=is_heading)) if not is_covered(name, kept)
        ]
        for spelling in [*masked, *chosen.findall(text), *left]:
            key = name_key(spelling)
            terms.setdefault(key, Term(spelling, "masked" if spelling in masked else "suspected"))
            found[key][passage] = None
    for key, term in terms.items():
        term.passages = len(found[key])
        term.example = min(found[key], key=lambda passage: bool(passage.topic), default=term.example)
    listed = list(terms.values())
    if by and is_blind(by):
        # Another admin may have taken the term from a gene that is hidden from this one.
        own = {choice.pk for choice in choices if choice.by_id == by.pk}
        listed = [term for term in listed if term.passages or term.choice in own]
    return sorted(listed, key=lambda term: (list(STATUSES).index(term.status), -term.passages, term.spelling))


def _list_for(admin: Member, _progress: Progress, **scope: bool) -> list[Term]:
    return list_terms(admin.project, by=admin, **scope)


def _has_few_papers(admin: Member, **_arguments: object) -> bool:
    return has_at_most(admin.project.papers.all(), FEW_PAPERS)


TERMS = SlowReport("masked terms", "List the masked terms", _list_for, is_quick=_has_few_papers)


def _passages(material: GoldData) -> list[Passage]:
    def each() -> Iterator[Passage]:
        for line in material.lines:
            yield from (Passage(gene.content, work.topic) for work in line.versions for gene in work.genes)
            yield from (Passage(text) for edge in line.edges for text in edge.passages)
        yield from (Passage(line.title, is_heading=True) for line in material.listed)

    return list(dict.fromkeys(each()))


def record_sightings(terms: Iterable[Term], viewer: Member) -> None:
    """Record that the viewer has seen the genes that serve as the terms' examples."""
    Sighting.record(viewer, {term.example.topic for term in terms} - {""}, Sighting.Of.LABEL)


def serialize_terms(terms: Iterable[Term]) -> list[TermRow]:
    """The caller records the sightings of a member who gets these rows."""
    return [
        {
            "term": term.spelling,
            "status": term.status,
            "passages": term.passages,
            "example": "".join(term.excerpt),
            "choice": term.choice,
        }
        for term in terms
    ]


@transaction.atomic
def choose_terms(*, project: Project, terms: Iterable[str], decision: str, by: Member | None) -> int:
    """Keep the terms in sight, mask them, or take the choice about them back. Returns how many changed."""
    changed = 0
    for key, term in {name_key(term): clean_line(term) for term in terms}.items():
        if not words_key(term) or len(term) > MAX_TERM:
            raise Invalid({"terms": [f"A term needs a letter or a digit, and has at most {MAX_TERM} characters."]})
        earlier = project.term_choices.filter(key=key).values_list("decision", flat=True).first()
        if decision != (earlier or TermChoice.Decision.RESET):
            values = {"term": term, "decision": decision, "by": by}
            choice, _ = project.term_choices.update_or_create(key=key, defaults=values)
            # The log has the id alone, since the term may be a word of a gene that its reader is blind to.
            Event.record(project.pk, by, _ACTIONS[decision], choice=choice.pk)
            changed += 1
    return changed
