"""Screening a pile of papers: deciding, undoing, counting and exporting."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypedDict

from django.db import transaction
from django.db.models import Count, Min, Q

from genomes.candidates.piles import Entry, Pile
from genomes.models import Screening
from ideagene.corrections import rows
from ideagene.corrections.making import correcting, lock_for_correction
from ideagene.db.conditions import written_out
from ideagene.errors import Invalid, Outdated
from ideagene.models import Event, Member, Project
from ideagene.text import clean_line, name_key

Decision = Screening.Decision
MAX_REASON = 200
USUAL_REASONS = ["Off topic", "Survey or review", "Duplicate", "Not a research paper"]


def offered_reasons(project: Project) -> list[str]:
    """The usual reasons, then those in use, in the order of their first use, so that each keeps its key."""
    used = project.screenings.exclude(reason="").values("reason")
    used = used.annotate(first=Min("pk"), standing=Count("pk", filter=Q(is_current=True))).filter(standing__gt=0)
    return list(dict.fromkeys([*USUAL_REASONS, *used.order_by("first").values_list("reason", flat=True)]))


def _clean_reason(reason: str, known: Iterable[str], field: str = "reason") -> str:
    """A reason that differs from a known one only in its case is that one, so that they are counted together."""
    if not (reason := clean_line(reason)):
        raise Invalid({field: ["Give a reason for excluding the paper."]})
    if len(reason) > MAX_REASON:
        raise Invalid({field: [f"The reason has {len(reason):,} characters, and the limit is {MAX_REASON}."]})
    return next((each for each in known if name_key(each) == name_key(reason)), reason)


def _get_entry(pile: Pile, entry_id: int) -> Entry:
    if entry := next((each for each in pile.entries() if each.id == entry_id), None):
        return entry
    raise Outdated("That paper is not among those to screen. It may have been merged, archived or put in a lineage.")


def screen(
    *, pile: Pile, entry_id: int, decision: str, reason: str = "", replaces: str | None = None, by: Member | None
) -> Entry:
    """Decide on a paper. Call it outside a transaction.

    `replaces` is the decision that the caller saw. With it, nobody overrules a colleague without knowing.
    """
    if decision not in Decision.values:
        raise Invalid({"decision": [f"A decision is one of: {', '.join(Decision.values)}."]})
    if decision == Decision.EXCLUDE:
        reason = _clean_reason(reason, offered_reasons(pile.project))
    elif reason:
        raise Invalid({"reason": ["Only an exclusion has a reason."]})
    pile.prepare(entry_id, decision, by)
    with transaction.atomic():
        lock_for_correction(pile.project.pk)
        entry, subject = _get_entry(pile, entry_id), pile.subject(entry_id)
        if (entry.decision, entry.reason) == (decision, reason):
            return entry
        if replaces not in (None, entry.decision):
            raise Outdated("Someone has decided on this paper meanwhile. Reload the page to see how.")
        pile.carry_out(entry.id, decision, by)
        _log(pile, by, "screening.decided", Entry(entry_id, decision, reason))
        history = pile.screenings().filter(**subject)
        # Undoing must not bring back a decision that was cleared, or that has lost its effect.
        if Decision.UNDECIDED in (entry.decision, decision):
            history.delete()
        if decision == Decision.UNDECIDED:
            return Entry(entry_id)
        history.update(is_current=False)
        made = Screening.objects.create(project=pile.project, decision=decision, reason=reason, by=by, **subject)
    return Entry(entry_id, decision, reason, made.pk)


def _log(pile: Pile, by: Member | None, action: str, entry: Entry) -> None:
    about: dict[str, object] = (
        {"lineage": pile.lineage.pk, "candidate": entry.id} if pile.lineage else {"paper": entry.id}
    )
    about |= {"reason": entry.reason} if entry.reason else {}
    Event.record(pile.project.pk, by, action, decision=entry.decision, **about)


def last_decided(pile: Pile, entries: Iterable[Entry], by: Member | None) -> Entry | None:
    """The entry with the member's latest decision among those that stand."""
    standing = {entry.screening: entry for entry in entries}
    own = pile.screenings().filter(by=by, is_current=True).order_by("-pk").values_list("pk", flat=True)
    return next((standing[pk] for pk in own if pk in standing), None)


@transaction.atomic
def undo(*, pile: Pile, screening_id: int, by: Member | None) -> Entry:
    """Take a decision away, so that the one before it on that paper stands again. The log keeps both."""
    lock_for_correction(pile.project.pk)
    entry = next((each for each in pile.entries() if each.screening == screening_id), None)
    if entry is None:
        raise Outdated("That decision has been undone or changed already.")
    history = pile.screenings().filter(**pile.subject(entry.id)).order_by("pk")
    earlier = history.exclude(pk=screening_id).last()
    history.filter(pk=screening_id).delete()
    restored = Entry(entry.id, earlier.decision, earlier.reason, earlier.pk) if earlier else Entry(entry.id)
    pile.carry_out(entry.id, restored.decision, by)
    history.filter(pk=restored.screening or 0).update(is_current=True)
    _log(pile, by, "screening.undone", restored)
    return restored


def rename_reason(*, project: Project, old: str, new: str, by: Member | None, reason: str = "") -> None:
    """Reword a reason for exclusion throughout the project. Giving it another's words joins the two."""
    new = _clean_reason(new, (each for each in offered_reasons(project) if each != old), "new")
    summary = f"Reword the reason for exclusion “{old}” as “{new}”"
    with correcting(project, by, "screening.reworded", summary, reason=reason) as correction:
        given = project.screenings.filter(decision=Decision.EXCLUDE, reason=old)
        correction.count("decisions", given.filter(is_current=True).count(), "decision changes", "decisions change")
        rows.update(correction, given, reason=new)


def select_entries(
    pile: Pile, entries: Iterable[Entry], decision: str = "", reason: str = "", query: str = ""
) -> list[Entry]:
    """An empty value chooses all."""
    if decision not in ("", *Decision.values):
        raise Invalid({"decision": [f"A decision is one of: {', '.join(Decision.values)}."]})
    found = pile.search(query) if query.strip() else None
    return [
        entry
        for entry in entries
        if decision in ("", entry.decision) and reason in ("", entry.reason) and (found is None or entry.id in found)
    ]


class ScreeningCounts(TypedDict):
    decisions: dict[str, int]
    # The most frequent first.
    reasons: dict[str, int]


def count_entries(entries: Sequence[Entry]) -> ScreeningCounts:
    decided = Counter(entry.decision for entry in entries)
    reasons = Counter(entry.reason for entry in entries if entry.reason)
    return {"decisions": {code: decided[code] for code in Decision.values}, "reasons": dict(reasons.most_common())}


class ScreenedPaper(TypedDict):
    id: int
    paper: int | None
    title: str
    year: int | None
    doi: str | None
    arxiv_id: str | None
    decision: Screening.Decision
    reason: str | None
    screening: int | None
    by: str | None
    decided_at: str | None


def describe_entries(pile: Pile, entries: Sequence[Entry]) -> list[ScreenedPaper]:
    cards = pile.cards([entry.id for entry in entries])
    ids = written_out(entry.screening for entry in entries if entry.screening)
    made = Screening.objects.select_related("by__user").filter(pk__in=ids).in_bulk()
    described: list[ScreenedPaper] = []
    for entry in (each for each in entries if each.id in cards):
        card, row = cards[entry.id], made.get(entry.screening)
        described.append(
            {
                "id": entry.id,
                "paper": card.paper,
                "title": card.title,
                "year": card.year,
                "doi": card.doi or None,
                "arxiv_id": card.arxiv_id or None,
                "decision": Decision(entry.decision),
                "reason": entry.reason or None,
                "screening": entry.screening,
                "by": str(row.by) if row and row.by else None,
                "decided_at": row.created_at.isoformat() if row else None,
            }
        )
    return described
