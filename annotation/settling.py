"""Comparing an item's answers, and keeping its state and gold in step with them."""

from collections.abc import Sequence
from typing import Any

from annotation.kinds import Data, Fields, Kind, kind_of
from annotation.models import Answer, Conflict, Item, Ruling
from ideagene.models import Source


def counted_answers(item: Item) -> list[Answer]:
    """For the engine. A page may show them only after `blinding.require_sight`."""
    return list(
        Answer.objects.filter(pk__in=item.assignments.values("answer"))
        .select_related("guideline")
        .defer("guideline__text")
        .order_by("pk")
    )


def compare(kind: Kind, answers: Sequence[Data]) -> tuple[Fields, dict[str, list[Any]]]:
    """The fields on which all answers match, and the others with each answer's value."""
    split = [{} if "unsure" in answer else kind.split(answer) for answer in answers]
    values = {path: [fields.get(path) for fields in split] for path in sorted({p for f in split for p in f})}
    differing = {path: given for path, given in values.items() if any(value != given[0] for value in given)}
    return {path: given[0] for path, given in values.items() if path not in differing}, differing


def disputed_paths(item: Item, answers: Sequence[Data]) -> list[str]:
    """Every field on which the answers differ, whether or not it had to match."""
    kind = kind_of(item.campaign)
    if all("unsure" in answer for answer in answers):
        return sorted(kind.must_match(item, item.campaign.must_match))
    return list(compare(kind, answers)[1])


def settle(item: Item) -> None:
    """Decide an item that has all its answers. The caller holds the campaign's lock."""
    answers = counted_answers(item)
    if len(answers) < item.overlap:
        return
    kind = kind_of(item.campaign)
    agreed, differing = compare(kind, [answer.data for answer in answers])
    if any(a.is_unsure for a in answers) or kind.must_match(item, item.campaign.must_match) & differing.keys():
        if item.state != Item.State.CONFLICT:
            open_conflict(item)
        return
    unresolved = {path: _distinct(values) for path, values in differing.items()}
    labels = kind.join(agreed | dict.fromkeys(differing))
    rationale = "\n\n".join(sorted({answer.data["rationale"] for answer in answers} - {""}))
    resolution = "agreed" if len(answers) > 1 else "single"
    gold = {"resolution": resolution, **labels, "rationale": rationale, "unresolved": unresolved}
    move(item, Item.State.AGREED, gold | _provenance(answers))


def settle_by(ruling: Ruling, item: Item) -> None:
    if ruling.excludes:
        move(item, Item.State.EXCLUDED)
        return
    kind = kind_of(item.campaign)
    labels = kind.join(kind.split(ruling.data))
    gold = {"resolution": "adjudicated", **labels, "rationale": ruling.data["rationale"], "unresolved": {}}
    move(item, Item.State.ADJUDICATED, gold | _provenance(counted_answers(item), ruling))


def open_conflict(item: Item, reopened_because: str = "") -> None:
    move(item, Item.State.CONFLICT)
    Conflict.objects.create(item=item, reopened_because=reopened_because)


def move(item: Item, state: Item.State, gold: Data | None = None) -> None:
    if item.state == Item.State.CONFLICT:
        item.conflicts.filter(is_open=True).update(is_open=False)
    gold_changes = item.gold != gold
    item.state, item.gold, item.queue_rank = state, gold, None
    item.save(update_fields=["state", "gold", "queue_rank"])
    if gold_changes:
        kind_of(item.campaign).publish(item)


def _distinct(values: list[Any]) -> list[Any]:
    """Sorted, so that the order tells nothing of who answered first."""
    return sorted({repr(value): value for value in values}.values(), key=repr)


def _provenance(answers: Sequence[Answer], ruling: Ruling | None = None) -> Data:
    reasons = sorted(answer.data.get("unsure") or answer.data["rationale"] for answer in answers)
    rationales = [{"by": "annotator", "text": reason} for reason in reasons if reason]
    judgments: list[Answer | Ruling] = [*answers]
    if ruling:
        judgments.append(ruling)
        rationales.append({"by": "adjudicator", "text": ruling.data["rationale"]})
    is_simulated = any(judgment.source == Source.SIMULATION for judgment in judgments)
    return {
        "rationales": rationales,
        "source": (Source.SIMULATION if is_simulated else Source.PERSON).value,
        "answers": len(answers),
        "guideline_versions": sorted({judgment.guideline.version for judgment in judgments}),
        "suggestion_shown": any(answer.suggestion_shown for answer in answers),
        "saw_earlier_label": any(answer.saw_earlier_label for answer in answers),
    }
