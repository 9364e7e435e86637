"""The queues and editor screens of annotators and adjudicators."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Case, Count, Max, OuterRef, Q, QuerySet, Subquery, When
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotation import access, carried
from annotation.consent import ConsentNeeded
from annotation.guidelines import last_known_version
from annotation.kinds import Data, FormData, get_kind, get_settling_kind
from annotation.models import Answer, Assignment, Campaign, Drafted, Hearing, Item
from annotation.models.training import IS_LESSON
from annotation.participants import require_annotator
from annotation.training.known_items import disclosed_purpose
from annotation.training.qualification import NotAdmitted
from annotation.views.consent import consent_address
from annotation.views.flags import latest_flags
from annotation.work import adjudication, answering, leasing, spot_checks
from annotation.work.answering import DraftWrite
from annotation.work.timing import Work, record_stint
from genomes.vocabulary import GeneRole
from ideagene.db.prepared import prepared
from ideagene.models import Member, Role
from ideagene.text import whole_number
from ideagene.web.editor import frame_template, go_to, mark_for_editor, shows_problems, storage_key
from ideagene.web.http import paginate


def render_editor(
    request: HttpRequest, template: str, work: Drafted, item: Item, values: Data, answers: Sequence[Data], **more: Any
) -> HttpResponse:
    kind = get_kind(work.campaign)
    context = {
        "work": work,
        "item": item,
        "campaign": work.campaign,
        "kind": kind,
        "script": kind.code if kind.has_script else "",
        "frame": frame_template(request),
        "known_version": last_known_version(work),
        "contradictions": kind.contradictions(item, values),
        "gene_roles": tuple(GeneRole.choices),
        "storage_key": storage_key(template, work.pk, work.created_at),
        **kind.screen(item, values, answers),
        **more,
    }
    return mark_for_editor(render(request, template, context))


def read_draft(request: HttpRequest, item: Item) -> DraftWrite:
    return DraftWrite(
        values=get_kind(item.campaign).from_form(item, request.POST),
        seen_version=whole_number(request.POST.get("draft_version")) or 0,
        tab="".join(filter(str.isalnum, request.POST.get("tab", "")))[:40],
        count=whole_number(request.POST.get("count")) or 0,
    )


def _read_submission(request: HttpRequest, work: Work, item: Item, reason_key: str) -> tuple[Data, DraftWrite | None]:
    """The posted answer or ruling with its tab's write, or the reason for giving none. The time is recorded."""
    record_time(work, request.POST)
    if reason_key in request.POST:
        return {reason_key: request.POST[reason_key]}, None
    write = read_draft(request, item)
    return write.values, write


def draft_saved_response(work: Drafted, item: Item, obstacle: str | None) -> HttpResponse:
    contradictions = get_kind(item.campaign).contradictions(item, work.draft)
    reply = {"version": work.draft_version, "contradictions": contradictions, "obstacle": obstacle}
    return mark_for_editor(JsonResponse(reply), "saved")


def record_time(work: Work, form: FormData, *, is_submitted: bool = True) -> None:
    """Store the form's active time. A missing or garbled time is ignored, so that it never costs an answer."""
    clock = "".join(filter(str.isalnum, form.get("clock", "")))[:40]
    milliseconds = whole_number(form.get("active_ms"))
    if not clock or milliseconds is None:
        return
    # A report from the background can arrive after a later one.
    if is_submitted or not work.stints.filter(clock=clock, seconds__gte=milliseconds / 1000).exists():
        record_stint(work, clock, milliseconds / 1000, is_submitted=is_submitted)


@prepared
def _done_and_previous(campaign_id: int, member_id: int, before: int, lessons: list[int]) -> QuerySet[Assignment, Any]:
    own = Assignment.objects.filter(campaign=campaign_id, member=member_id, continued_as=None)
    own = own.alias(is_lesson=Case(When(IS_LESSON, then=1), default=0)).filter(is_lesson__in=lessons)
    done, previous = Count("pk", filter=Q(state=Assignment.State.ANSWERED)), Max("pk", filter=Q(pk__lt=before))
    return own.values("member").annotate(done=done, previous=previous).values_list("done", "previous")


def _progress(assignment: Assignment, *, is_lesson: bool) -> dict[str, Any]:
    """The number of answers so far, and the previous assignment. Lessons are counted apart from real work."""
    lessons = [int(is_lesson)] if assignment.campaign.has_training else [0, 1]
    found = _done_and_previous(assignment.campaign_id, assignment.member_id, assignment.pk, lessons)
    done, previous = found.first() or (0, None)
    return {"done": done, "previous": previous}


def _assignment_screen(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    purpose, latest = disclosed_purpose(assignment), answering.latest_answer(assignment)
    return render_editor(
        request,
        "annotation/assignment.html",
        assignment,
        assignment.item,
        assignment.draft or (latest.data if latest else {}),
        [],
        latest=latest,
        purpose=purpose,
        changes=carried.changes_to_show(assignment),
        still_asked=carried.still_asked(assignment),
        self_url=assignment.get_absolute_url(),
        next_url=reverse("next-assignment", args=[assignment.campaign_id]),
        obstacle=answering.why_not_counted(assignment),
        **_progress(assignment, is_lesson=bool(purpose)),
    )


def _go_to_next_assignment(request: HttpRequest, campaign: Campaign, member: Member) -> HttpResponse:
    try:
        assignment = leasing.next_assignment(campaign=campaign, member=member)
    except ConsentNeeded:
        return go_to(request, consent_address(campaign, member, "items"))
    except NotAdmitted:
        # The queue's page explains why.
        assignment = None
    if assignment is None:
        return go_to(request, reverse("queue", args=[campaign.pk]))
    assignment.item.campaign, assignment.member = assignment.campaign, member
    return go_to(request, assignment.get_absolute_url(), lambda: _assignment_screen(request, assignment))


@require_POST
@shows_problems
def next_assignment(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, member = access.campaign_for(request, campaign_id, Role.ANNOTATOR)
    if "skipped" in request.POST:
        leasing.offer_skipped_again(campaign=campaign, member=member)
    return _go_to_next_assignment(request, campaign, member)


@require_safe
def assignment_queue(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, member = access.campaign_for(request, campaign_id, Role.ANNOTATOR)
    require_annotator(campaign, member)
    own = campaign.assignments.filter(member=member, continued_as=None).select_related("item", "answer").order_by("-pk")
    latest = Answer.objects.filter(assignment=OuterRef("pk")).order_by("-revision").values("data")[:1]
    own = own.annotate(purpose=Case(When(IS_LESSON, then="trial__purpose")), latest=Subquery(latest))
    context = {
        "campaign": campaign,
        "queue": leasing.queue_status(campaign=campaign, member=member),
        "page": paginate(request, own),
        **latest_flags(member, campaign=campaign.pk),
    }
    return render(request, "annotation/work/assignment_queue.html", context)


@require_safe
def assignment_editor(request: HttpRequest, assignment_id: int) -> HttpResponse:
    assignment = access.assignment_for(request, assignment_id)
    if assignment.continued_as_id:
        return go_to(request, carried.latest_of(assignment).get_absolute_url())
    return _assignment_screen(request, assignment)


@require_POST
@shows_problems
def save_assignment_draft(request: HttpRequest, assignment_id: int) -> HttpResponse:
    assignment = access.assignment_for(request, assignment_id)
    saved = answering.save_answer_draft(assignment=assignment, write=read_draft(request, assignment.item))
    return draft_saved_response(saved, assignment.item, answering.why_not_counted(saved))


@require_POST
@shows_problems
def submit_assignment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    assignment = access.assignment_for(request, assignment_id)
    raw, write = _read_submission(request, assignment, assignment.item, "unsure")
    revises = whole_number(request.POST.get("revises"))
    answering.submit_answer(assignment=assignment, raw=raw, revises=revises, write=write, is_discreet=True)
    if disclosed_purpose(assignment):
        return go_to(request, reverse("feedback", args=[assignment.pk]))
    return _go_to_next_assignment(request, assignment.campaign, assignment.member)


@require_POST
@shows_problems
def skip_assignment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    assignment = access.assignment_for(request, assignment_id)
    leasing.skip(assignment=assignment)
    return _go_to_next_assignment(request, assignment.campaign, assignment.member)


def _why_closed(hearing: Hearing) -> str | None:
    conflict = carried.copy_of_conflict(hearing.conflict) or hearing.conflict
    return None if conflict.is_open else adjudication.why_closed(conflict)


def _differences(item: Item, judgment: Data, others: Sequence[Data]) -> list[tuple[str, str]]:
    """In words, the labels of a ruling or a revision that any of the other answers does not share."""
    if "exclude" in judgment or "unsure" in judgment:
        return []
    rows = get_kind(item.campaign).describe(item, [judgment, *others])
    return [(name, values[0]) for name, values in rows if len(set(values)) > 1]


def _conflict_screen(request: HttpRequest, hearing: Hearing) -> HttpResponse:
    kind, item = get_settling_kind(hearing.campaign), hearing.conflict.item
    case = adjudication.case_of(hearing)
    answers = case.answers
    revised = [
        (n, late, old) for n, (late, old) in enumerate(zip(case.late_revisions, answers, strict=True), 1) if late
    ]
    return render_editor(
        request,
        "annotation/conflict.html",
        hearing,
        item,
        hearing.draft or carried.first_ruling_draft(item, answers),
        answers,
        conflict=hearing.conflict,
        changes_since_ruling=carried.changes_since_ruling(item),
        why_ruling_needed=kind.why_ruling_needed(item, answers),
        is_spot_check=bool(spot_checks.check_behind(hearing.conflict)),
        reopened_because=case.reopened_because,
        earlier_rulings=[(ruling, _differences(item, ruling, answers)) for ruling in case.earlier_rulings],
        late_revisions=[(number, late, _differences(item, late, [old])) for number, late, old in revised],
        self_url=hearing.conflict.get_absolute_url(),
        next_url=reverse("next-conflict", args=[hearing.campaign_id]),
        # A kind with a script of its own shows the disputed labels on its screen.
        disputing=[(a, [] if kind.has_script or "unsure" in a else kind.describe(item, [a])) for a in answers],
        done=hearing.member.rulings.filter(conflict__item__campaign=hearing.campaign, origin=None).count(),
        obstacle=_why_closed(hearing),
    )


def _go_to_next_conflict(request: HttpRequest, campaign: Campaign, member: Member) -> HttpResponse:
    try:
        hearing = adjudication.next_hearing(campaign=campaign, member=member)
    except ConsentNeeded:
        return go_to(request, consent_address(campaign, member, "conflicts"))
    if hearing is None:
        return go_to(request, reverse("conflicts", args=[campaign.pk]))
    return go_to(request, hearing.conflict.get_absolute_url(), lambda: _conflict_screen(request, hearing))


@require_POST
@shows_problems
def next_conflict(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, member = access.campaign_for(request, campaign_id, Role.ADJUDICATOR)
    if "skipped" in request.POST:
        adjudication.offer_skipped_again(campaign=campaign, member=member)
    return _go_to_next_conflict(request, campaign, member)


@require_safe
def conflict_queue(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, member = access.campaign_for(request, campaign_id, Role.ADJUDICATOR)
    context = {"campaign": campaign, "queue": adjudication.queue_status(campaign=campaign, member=member)}
    return render(request, "annotation/work/conflict_queue.html", context | latest_flags(member, campaign=campaign.pk))


@require_safe
def conflict_editor(request: HttpRequest, conflict_id: int) -> HttpResponse:
    hearing = access.hearing_for(request, conflict_id)
    copied = carried.copy_of_conflict(hearing.conflict)
    if copied and copied.hearings.filter(member=hearing.member).exists():
        return go_to(request, copied.get_absolute_url())
    return _conflict_screen(request, hearing)


@require_POST
@shows_problems
def save_conflict_draft(request: HttpRequest, conflict_id: int) -> HttpResponse:
    hearing = access.hearing_for(request, conflict_id)
    item = hearing.conflict.item
    saved = answering.save_ruling_draft(hearing=hearing, write=read_draft(request, item))
    return draft_saved_response(saved, item, _why_closed(saved))


@require_POST
@shows_problems
def submit_ruling(request: HttpRequest, conflict_id: int) -> HttpResponse:
    hearing = access.hearing_for(request, conflict_id)
    raw, write = _read_submission(request, hearing, hearing.conflict.item, "exclude")
    adjudication.rule_on(conflict=hearing.conflict, adjudicator=hearing.member, raw=raw, write=write)
    return _go_to_next_conflict(request, hearing.campaign, hearing.member)


@require_POST
@shows_problems
def skip_conflict(request: HttpRequest, conflict_id: int) -> HttpResponse:
    hearing = access.hearing_for(request, conflict_id)
    adjudication.skip_conflict(hearing=hearing)
    return _go_to_next_conflict(request, hearing.campaign, hearing.member)


@require_POST
def assignment_time(request: HttpRequest, assignment_id: int) -> HttpResponse:
    assignment = access.assignment_for(request, assignment_id)
    if not assignment.campaign.is_closed:
        record_time(assignment, request.POST, is_submitted=False)
    return HttpResponse(status=204)


@require_POST
def conflict_time(request: HttpRequest, conflict_id: int) -> HttpResponse:
    hearing = access.hearing_for(request, conflict_id)
    if hearing.conflict.is_open:
        record_time(hearing, request.POST, is_submitted=False)
    return HttpResponse(status=204)
