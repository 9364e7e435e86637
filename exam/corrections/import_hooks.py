"""An exam's part in an import: its `differences`, what `--update` does with them, and undoing the import."""

from collections.abc import Iterator
from functools import partial

from django.db import transaction

from annotation.models import Item
from exam.corrections.differences import compare_with_earlier
from exam.corrections.replacing import replace_exam
from exam.exams import ImportedItems
from exam.models import Basis, Exam, Instance
from genomes.importing.differences import Difference
from genomes.importing.hooks import EDITED, Hold, PendingUndo
from genomes.importing.records import OtherRecords
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection
from ideagene.models import Member, Project
from ideagene.text import count_of


def compare_file(project: Project, records: OtherRecords, name: str, by: Member | None) -> list[Difference]:
    if not (isinstance(records, ImportedItems) and project.exams.exists()):
        return []
    # A preview stores nothing, so the exam is stored only for as long as it is compared.
    with transaction.atomic():
        found = compare_with_earlier(records.store_exam(project, name, by), by)
        transaction.set_rollback(True)
    if found is None:
        return []
    take = partial(_replace, found.exam, records, name, found.is_partial)
    listed = [(each["field"], each["message"]) for each in found.differences]
    if by and (keys := sum(field == "gold_answer" for field, _ in listed)):
        # A member's import is a job, whose result an admin who is blind to these items can read too.
        listed = [each for each in listed if each[0] != "gold_answer"]
        listed.append(("gold_answer", f"the file has another key for {count_of(keys, 'item')}"))
    listed += [("hidden", found.note)] if found.note else []
    return [Difference(name, found.exam, field, words=words.removesuffix("."), take=take) for field, words in listed]


def _replace(exam: Exam, records: ImportedItems, name: str, is_partial: bool, correction: PendingCorrection) -> None:
    corrected = records.store_exam(correction.project, name, correction.by)
    replace_exam(exam=exam, corrected=corrected, by=correction.by, keeps_missing=is_partial)


def asked_about(project_id: int) -> Iterator[Hold]:
    items = Item.with_trials.filter(campaign__project=project_id, campaign__kind="exam")
    for exam, name in items.values_list("group", "campaign__name").distinct().order_by("campaign__name"):
        yield Exam, exam, f"the campaign “{name}” asks about it"


def undo(pending: PendingUndo) -> None:
    def delete(exams: list[Exam]) -> None:
        rows.delete(pending.correction, Basis.objects.filter(instance__exam__in=exams))
        rows.delete(pending.correction, Instance._base_manager.filter(exam__in=exams))
        rows.delete(pending.correction, exams)

    pending.hold((Exam, pk, EDITED) for pk in pending.edited("exam", "exam.replaced"))
    pending.hold((Exam, pk, "it has replaced another exam") for pk in pending.edited("corrected", "exam.replaced"))
    pending.remove(Exam, pending.added(Exam), parts=[Instance], delete=delete)
