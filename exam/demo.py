"""The demo's exam, built from simulated gold, and simulated replies and answers: the key, changed now and then."""

import random

from annotation.campaigns.lifecycle import open_campaign
from annotation.work.answering import submit_answer
from annotation.work.leasing import next_assignment
from exam.answer_fields import Slot, Values, slots_of
from exam.building.builds import BuildOptions, build_exam, store_build
from exam.models import Exam, Instance
from exam.scoring.marking import key_of, write_reply
from exam.scoring.replies import Reply, ReplyFile
from exam.scoring.sittings import upload_replies
from exam.solving.kind import ARRANGED, ExamKind, sample_items
from ideagene.models import Project

BUILD_OPTIONS = BuildOptions(name="Sample exam", per_type=2)
# Each system has its chance of getting a line right.
SYSTEMS = {"Simulated strong system": 0.8, "Simulated weak system": 0.55}
ANSWERED = 8
# Both simulated people make the same change to every fourth item, which sends it to review.
CONTESTED_EVERY = 4


def add_exam(project: Project) -> None:
    store_build(project, build_exam(project, BUILD_OPTIONS), by=None)


def add_campaign(project: Project) -> None:
    if (exam := project.exams.order_by("pk").first()) is None:
        return
    add_systems(exam, SYSTEMS)
    campaign = open_campaign(
        project=project, kind=ExamKind.code, name="Sample exam", items=sample_items(exam, 1), overlap=3
    )
    for member in project.members.filter(user__is_simulated=True, is_annotator=True).order_by("pk")[:2]:
        for number in range(ANSWERED):
            if assignment := next_assignment(campaign=campaign, member=member):
                slots = slots_of(Instance.objects.get(pk=assignment.item.subject).as_item())
                is_changed = number % CONTESTED_EVERY == 1
                note = f"Simulated: {'changed from the key on purpose' if is_changed else 'follows the key'}."
                raw = {"lines": with_mistakes(slots, slots[-1:] if is_changed else []), "rationale": note}
                submit_answer(assignment=assignment, raw=raw)


def add_systems(exam: Exam, skills: dict[str, float]) -> None:
    asked = {instance.key: slots_of(instance.as_item()) for instance in exam.instances.order_by("pk")}
    for system, skill in skills.items():
        chance, file = random.Random(system), ReplyFile()
        for key, slots in asked.items():
            values = with_mistakes(slots, [slot for slot in slots if chance.random() > skill])
            file.rows.append(Reply("", key, f"A simulated reply.\n{write_reply(slots, values)}"))
        upload_replies(exam=exam, system=system, file=file)
    exam.sittings.update(is_simulated=True)


def with_mistakes(slots: list[Slot], missed: list[Slot]) -> Values:
    """The key, with a well-formed mistake in each of the missed lines."""
    values = key_of(slots)
    for slot in missed:
        other = next(option for option in slot.options_at(0) if option != slot.gold[0])
        values[slot.name] = slot.gold[::-1] if slot.shape in ARRANGED else (other, *slot.gold[1:])
    return values
