"""Putting items into a project as an exam."""

import hashlib
import json
from collections.abc import Sequence

from django.db import transaction

from exam.files import checked
from exam.models.items import Basis, Exam, Instance
from exam.tasks import Item
from ideagene.errors import Refusal
from ideagene.models import Event, Member, Project
from ideagene.text import clean_line, shorten

MAX_ITEMS = 20_000
_LONGEST_TOPIC = 200
_OWN_COLUMNS = ("instance_id", "task_type", "prompt", "gold_answer")


def store_exam(*, project: Project, name: str, items: Sequence[Item], by: Member | None) -> Exam:
    """All of the items or none. If the project has an exam of just these items, that one is returned."""
    ordered = _checked(items)
    fingerprint = _digest(json.dumps(ordered, sort_keys=True))
    with transaction.atomic():
        exam, is_new = Exam.objects.get_or_create(
            project=project, fingerprint=fingerprint, defaults={"name": _free_name(project, name)}
        )
        if is_new:
            rows = Instance.objects.bulk_create((_row(exam, item) for item in ordered), batch_size=500)
            bases = (Basis(instance=row, topic=topic) for row in rows for topic in _topics(row))
            Basis.objects.bulk_create(bases, batch_size=500)
            Event.record(project.pk, by, "exam.stored", exam=exam.pk, items=len(rows))
    return exam


def check_count(items: int) -> None:
    if not 0 < items <= MAX_ITEMS:
        raise Refusal(f"An exam holds from 1 to {MAX_ITEMS:,} items, and this one has {items:,}.")


def _checked(items: Sequence[Item]) -> list[Item]:
    check_count(len(items))
    by_id: dict[str, Item] = {}
    for number, entry in enumerate(items, 1):
        try:
            item = checked(entry)
        except Refusal as refusal:
            raise Refusal(f"Item {number}: {refusal}") from None
        if by_id.setdefault(item["instance_id"], item) != item:
            raise Refusal(f"Two items have the instance_id {item['instance_id']}.")
    return sorted(by_id.values(), key=lambda item: (item["task_type"], item["instance_id"]))


def _free_name(project: Project, name: str) -> str:
    wanted = shorten(clean_line(name), 100) or "Exam"
    taken = set(project.exams.values_list("name", flat=True))
    names = [wanted, *(f"{wanted} ({number})" for number in range(2, len(taken) + 2))]
    return next(each for each in names if each not in taken)


def _row(exam: Exam, item: Item) -> Instance:
    return Instance(
        exam=exam,
        key=item["instance_id"],
        task_type=item["task_type"],
        prompt=item["prompt"],
        gold_answer=item["gold_answer"],
        extra={key: value for key, value in item.items() if key not in _OWN_COLUMNS},
        topic="exam:" + _digest(f"{exam.project_id} {item['prompt']}")[:32],
    )


def _topics(row: Instance) -> list[str]:
    metadata = row.extra.get("metadata")
    topics = metadata.get("topics") if isinstance(metadata, dict) else None
    listed = topics if isinstance(topics, list) else []
    return sorted({topic for topic in listed if isinstance(topic, str) and len(topic) <= _LONGEST_TOPIC})


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
