"""Everything that was said about an item, for an admin."""

from dataclasses import dataclass

from annotation.blinding import require_sight
from annotation.kinds import Data
from annotation.models import Answer, Item, Ruling
from genomes.models import Sighting
from ideagene.models import Member, Source


@dataclass(frozen=True)
class Entry:
    title: str
    note: str
    data: Data
    # Whether it is one of the answers that the item was decided on.
    counts: bool = False

    @property
    def reason(self) -> str:
        return self.data.get("unsure") or self.data.get("exclude") or self.data.get("rationale", "")


def history_of(item: Item, viewer: Member) -> list[Entry]:
    """Answers with their revisions, then rulings, then gold. The viewer will never be given the item after this."""
    require_sight(viewer, item)
    answers = Answer.objects.filter(assignment__item=item).select_related("assignment__member__user", "guideline")
    rulings = Ruling.objects.filter(conflict__item=item).select_related("adjudicator__user").order_by("pk")
    # An adjudicator sees answers unnamed, and any item can be reopened. So one who could rule gets no names.
    is_unnamed = viewer.is_adjudicator and not answers.filter(assignment__member=viewer).exists()
    entries = [_answer(answer, is_unnamed) for answer in answers.order_by("assignment_id", "revision")]
    if is_unnamed:
        entries.sort(key=lambda entry: repr(entry.data))
    entries += [Entry(f"Ruling by {r.adjudicator}", "excluded" if r.excludes else "", r.data) for r in rulings]
    if item.gold:
        entries.append(Entry("Gold", item.gold["resolution"], item.gold))
    if entries:
        Sighting.record(viewer, [item.topic], Sighting.Of.ANSWERS)
    return entries


def _answer(answer: Answer, is_unnamed: bool) -> Entry:
    counts = answer.assignment.answer_id == answer.pk
    notes = {
        f"guidelines v{answer.guideline.version}": True,
        "revised later": not counts and answer.assignment.answer_id is not None,
        "late, not counted": answer.assignment.answer_id is None,
        "simulated": answer.source == Source.SIMULATION,
        "had seen an earlier label": answer.saw_earlier_label,
    }
    title = "An annotator" if is_unnamed else str(answer.assignment.member)
    return Entry(title, ", ".join(note for note, holds in notes.items() if holds), answer.data, counts)
