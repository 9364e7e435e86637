"""An exam's results as slow reports, since each marks every reply afresh and tries the shortcuts."""

from dataclasses import dataclass

from annotation.reports.stamps import stamp_work
from exam import blinding
from exam.models import Exam, ExamReply, Instance, Sitting
from exam.scoring import reports
from exam.scoring.marking import Result
from exam.solving import calibration
from exam.solving.kind import ExamKind
from ideagene.jobs.reports import Progress, SlowReport, has_at_most
from ideagene.models import Member

# A project with at most this many exam items has its results computed within the request.
FEW_ITEMS = 100


@dataclass(frozen=True)
class ReplyLine:
    instance: int
    result: Result
    error: str
    prompt_tokens: int | None
    completion_tokens: int | None


@dataclass(frozen=True)
class SittingResults:
    figures: reports.SittingReport
    replies: list[ReplyLine]


@dataclass(frozen=True)
class PeopleResults:
    summary: calibration.Calibration
    items: list[calibration.StandingRow]
    hidden: int


def _exam(exam_id: int) -> Exam:
    """The exam may have been removed while the job waited."""
    return Exam._base_manager.get(pk=exam_id)


def _of_systems(viewer: Member, _progress: Progress, *, exam_id: int) -> reports.ExamReport:
    return reports.build_report(_exam(exam_id), viewer)


def _of_sitting(viewer: Member, _progress: Progress, *, sitting_id: int) -> SittingResults:
    sitting = Sitting.objects.get(pk=sitting_id)
    instances = blinding.live_instances(sitting.exam, viewer)
    marked, lines = reports.mark_all([sitting], instances), []
    for each in marked:
        tokens = (each.reply.prompt_tokens, each.reply.completion_tokens) if each.reply else (None, None)
        lines.append(ReplyLine(each.instance.pk, each.result, each.error, *tokens))
    return SittingResults(reports.summarise_sitting(sitting, marked, len(instances)), lines)


def _of_people(viewer: Member, _progress: Progress, *, exam_id: int) -> PeopleResults:
    exam = _exam(exam_id)
    standings = calibration.visible_standings(exam, viewer)
    rows = [each.as_data() for each in standings]
    return PeopleResults(calibration.summarise_calibration(standings), rows, exam.instances.count() - len(rows))


def _stamp(viewer: Member, **_arguments: int) -> object:
    sittings = Sitting.objects.filter(exam__project=viewer.project_id).order_by("pk")
    replies = ExamReply.objects.filter(sitting__in=sittings).count()
    return stamp_work(viewer, ExamKind.code), list(sittings.values_list()), replies


def _has_few_items(viewer: Member, **_arguments: object) -> bool:
    return has_at_most(Instance.objects.filter(exam__project=viewer.project_id, exam__is_removed=False), FEW_ITEMS)


SYSTEMS = SlowReport("exam report", "Mark an exam's replies", _of_systems, _stamp, _has_few_items)
SITTING = SlowReport("sitting report", "Mark a system's replies", _of_sitting, _stamp, _has_few_items)
PEOPLE = SlowReport("exam calibration", "Mark people's answers to an exam", _of_people, _stamp, _has_few_items)
