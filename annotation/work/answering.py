"""Storing an annotator's answers and revisions, and the drafts of answers and rulings."""

from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils.translation import gettext, gettext_noop

from annotation import places
from annotation.blinding import has_seen_answers
from annotation.carried import carry, copy_of_conflict, latest_of
from annotation.consent import require_not_withdrawn
from annotation.flags.sending import flag_missing_parent
from annotation.kinds import Data, get_kind
from annotation.models import Answer, Assignment, Conflict, Drafted, Hearing, Item
from annotation.models.spot_checks import spot_check_on
from annotation.models.work import GIVEN
from annotation.participants import require_adjudicator, source_of
from annotation.training.known_items import disclosed_purpose
from annotation.training.qualification import grade_trial
from annotation.validation import clean_answer
from annotation.work import spot_checks
from annotation.work.leasing import (
    end_lease_if_set_aside,
    lock_assignment,
    renew_or_reclaim_lease,
    why_ended,
    why_no_place,
    why_set_aside,
)
from annotation.work.settling import settle
from ideagene.db.prepared import prepared, store
from ideagene.errors import Outdated
from ideagene.models import Event, Member

# The message is the same for adjudication and release.
IN_USE = gettext_noop("Your earlier answer is in use and can no longer be revised.")


class NotCounted(Outdated):
    """The answer was stored, but came too late to count."""


def submit_answer(
    *,
    assignment: Assignment,
    raw: Data,
    revises: int | None = None,
    write: "DraftWrite | None" = None,
    is_discreet: bool = False,
) -> Answer:
    """Store an answer. Sending the same one again changes nothing. A browser tab also sends its `write`.

    A revision of an answer that is in use is kept, but does not count. With `is_discreet` the caller is not told,
    because before a release only a conflict puts an answer in use.
    """
    require_not_withdrawn(assignment.member)
    data = clean_answer(assignment.item, raw, assignment.created_at)
    with transaction.atomic():
        assignment = lock_assignment(assignment)
        if write:
            require_no_newer_draft(assignment, write)
        if assignment.continued_as_id:
            assignment, data, revises = _follow_correction(assignment, data, revises)
        if counted := assignment.answer:
            answer = _revise(assignment, data, revises, is_discreet=is_discreet)
            if is_discreet or answer == assignment.answer or data == counted.data:
                return answer
            obstacle: str | None = gettext(IN_USE)
        else:
            obstacle = _claim_place(assignment)
            answer = _store_answer(assignment, data)
            if obstacle is None:
                _count_answer(assignment, answer)
                return answer
            assignment.draft = assignment.draft if answer.is_unsure else data
            store(assignment)
            if assignment.continued_as_id:
                _pass_draft_on(assignment, write, answer)
    # This is raised outside the transaction, so that the stored answer is committed.
    raise NotCounted(gettext("%(obstacle)s Your answer is kept, but does not count.") % {"obstacle": obstacle})


def _follow_correction(old: Assignment, data: Data, revises: int | None) -> tuple[Assignment, Data, int | None]:
    """An answer from a screen that was open during a correction goes to the corrected item, if it is whole there."""
    latest = lock_assignment(latest_of(old))
    carried = carry(old.item, latest.item, data)
    if carried.asked:
        return old, data, revises
    shown, copied = latest_answer(old), latest_answer(latest)
    if shown and copied and revises == shown.pk and copied.origin_id == (shown.origin_id or shown.pk):
        revises = copied.pk
    return latest, carried.values, revises


def _pass_draft_on(old: Assignment, write: "DraftWrite | None", answer: Answer | None = None) -> None:
    """Work on a screen that was open during a correction goes to the corrected item, unless that has newer work."""
    latest, tab = lock_assignment(latest_of(old)), write.tab if write else ""
    if latest.state not in GIVEN and (not latest.draft_version or latest.draft_tab == tab):
        kind = get_kind(old.campaign)
        latest.replace_draft(kind.carry_answer(old.item, latest.item, old.draft), tab)
        latest.earlier_answer = answer or latest.earlier_answer
        store(latest)
        renew_or_reclaim_lease(latest)


def why_final(assignment: Assignment) -> str | None:
    """Why no revision of a counted answer is taken. None of the causes depends on what others answered."""
    if reason := why_ended(assignment):
        return reason
    if disclosed_purpose(assignment):
        return gettext("You have had feedback on this item, so your answer stands.")
    seen = Item.objects.filter(has_seen_answers(assignment.member), pk=assignment.item_id)
    if _is_in_use(assignment) and seen.exists():
        return gettext("You have seen other answers to this item, so yours stands.")
    return None


def _is_in_use(assignment: Assignment) -> bool:
    return assignment.is_final or assignment.item.is_frozen


def latest_answer(assignment: Assignment) -> Answer | None:
    """What the annotator last sent, whether or not it counts. It is None until one of their answers has counted."""
    return _latest_answer(assignment).first() if assignment.state in GIVEN else None


def late_revisions() -> QuerySet[Answer]:
    """Each annotator's last revision, where it came too late to count and differs from the answer that does."""
    later = Answer.objects.filter(assignment=OuterRef("assignment"), revision__gt=OuterRef("revision"))
    late = Answer.objects.filter(~Exists(later), revision__gt=F("assignment__answer__revision"))
    # A first answer is never one. Told so, the database passes over nearly all.
    return late.filter(revision__gt=1).exclude(data=F("assignment__answer__data"))


def why_not_counted(assignment: Assignment) -> str | None:
    """Why an answer sent now would not count."""
    if assignment.continued_as_id:
        latest = latest_of(assignment)
        if not get_kind(assignment.campaign).list_changes(assignment.item, latest.item):
            return why_not_counted(latest)
    if assignment.answer_id:
        return why_final(assignment)
    return why_set_aside(assignment) if assignment.place else why_no_place(assignment)


def _claim_place(assignment: Assignment) -> str | None:
    """Make sure that the assignment holds a place, or say why it cannot. An overdue lease may still hold its own."""
    end_lease_if_set_aside(assignment)
    if assignment.place is None:
        places.end_overdue_leases(assignment.campaign)
        if obstacle := why_no_place(assignment):
            return obstacle
        places.take_place(assignment)
    return None


def _revise(assignment: Assignment, data: Data, revises: int | None, *, is_discreet: bool) -> Answer:
    """Everything that the annotator can observe here follows from their latest answer, counted or not."""
    counted, latest = assignment.answer, latest_answer(assignment)
    assert counted and latest
    if data == latest.data and (latest == counted or _is_in_use(assignment)):
        if assignment.draft and revises == latest.pk and not latest.is_unsure:
            assignment.replace_draft({})
            store(assignment)
        return latest
    if data == counted.data and revises != latest.pk and not is_discreet:
        return counted
    if obstacle := why_final(assignment):
        raise Outdated(obstacle)
    if revises != latest.pk:
        raise Outdated(
            gettext(
                "You have already given a different answer to this item (answer %(pk)s), and this one does not say "
                "that it revises it."
            )
            % {"pk": latest.pk}
        )
    answer = _store_answer(assignment, data)
    if _is_in_use(assignment):
        _clear_draft(assignment, answer)
    else:
        _count_answer(assignment, answer)
    return answer


def _store_answer(assignment: Assignment, data: Data) -> Answer:
    member = assignment.member
    last = _latest_answer(assignment).first() if assignment.has_answers else None
    if last and last.data == data:
        return last
    answer = Answer(
        assignment=assignment,
        revision=last.revision + 1 if last else 1,
        data=data,
        guideline_id=assignment.guideline_id,
        source=source_of(member),
        suggestion_shown=assignment.item.is_assisted,
        saw_earlier_label=assignment.has_seen_label or _met_label_in_work(member, assignment.item),
    )
    store(answer)
    Event.record(member.project_id, member, "answer.stored", item=assignment.item_id, answer=answer.pk)
    flag_missing_parent(item=assignment.item, data=data, earlier=last.data if last else {}, by=member)
    return answer


@prepared
def _latest_answer(assignment: Assignment) -> QuerySet[Answer]:
    return Answer.objects.filter(assignment=assignment).order_by("-revision")[:1]


@prepared
def _assisted_work(member: Member, topic: str) -> QuerySet[Assignment]:
    assisted = Item.with_trials.filter(topic=topic, is_assisted=True)
    return Assignment.objects.filter(member=member, item__in=assisted)[:1]


def _met_label_in_work(member: Member, item: Item) -> bool:
    if item.suggestion and not item.is_assisted and _assisted_work(member, item.topic):
        return True
    return get_kind(item.campaign).has_met_label(member, item)


def _clear_draft(assignment: Assignment, answer: Answer) -> None:
    # After "cannot tell" the draft is kept, in case the annotator comes back to revise.
    assignment.replace_draft(assignment.draft if answer.is_unsure else {})
    store(assignment, "state", "place", "answer", "draft", "draft_version", "draft_tab", "draft_tab_count")


def _count_answer(assignment: Assignment, answer: Answer) -> None:
    if assignment.answer_id is None:
        places.rank_as_answered(assignment.item)
    assignment.state, assignment.answer = Assignment.State.ANSWERED, answer
    _clear_draft(assignment, answer)
    if check := spot_check_on(assignment.item):
        spot_checks.take_answer(check, assignment.member)
    elif assignment.item.is_trial:
        grade_trial(assignment)
    else:
        assignment.campaign.note_change()
        # An item that is still in the queue has a free place, and so lacks an answer.
        if assignment.item.queue_rank is None:
            settle(assignment.item)


class StaleTab(Outdated):
    def __init__(self) -> None:
        super().__init__(
            gettext("This item was changed in another tab. Reload to see that version, or to bring back this one.")
        )


@dataclass(frozen=True)
class DraftWrite:
    """One save of a draft from a browser tab."""

    values: Data
    # The draft's version that the tab last saw, the tab's own name, and how many saves it has sent.
    seen_version: int
    tab: str
    count: int


@transaction.atomic
def save_answer_draft(*, assignment: Assignment, write: DraftWrite) -> Assignment:
    assignment = lock_assignment(assignment)
    _save_draft(assignment, write)
    renew_or_reclaim_lease(assignment)
    if assignment.continued_as_id:
        _pass_draft_on(assignment, write)
    return assignment


@transaction.atomic
def save_ruling_draft(*, hearing: Hearing, write: DraftWrite) -> Hearing:
    campaign = hearing.campaign.lock()
    require_adjudicator(campaign, hearing.member)
    hearing.refresh_from_db()
    hearing.expires_at = campaign.lease_end()
    _save_draft(hearing, write)
    conflict = Conflict.objects.select_related("item").get(pk=hearing.conflict_id)
    if (copied := copy_of_conflict(conflict)) and (later := copied.hearings.filter(member=hearing.member).first()):
        values = get_kind(campaign).carry_answer(conflict.item, copied.item, write.values)
        save_ruling_draft(hearing=later, write=replace(write, values=values))
    return hearing


def require_no_newer_draft(work: Drafted, write: DraftWrite) -> None:
    """Refuse a submit that would clear a draft which another tab saved and this one has never shown.

    The caller holds the campaign's lock, and has read `work` under it.
    """
    if work.draft and work.draft != write.values and _is_stale(work, write):
        raise StaleTab


def _wrote_last(work: Drafted, write: DraftWrite) -> bool:
    return bool(write.tab) and write.tab == work.draft_tab


def _is_stale(work: Drafted, write: DraftWrite) -> bool:
    # A tab that missed the reply to its own last save has an old version number, but is not stale.
    return write.seen_version != work.draft_version and not _wrote_last(work, write)


def _save_draft(work: Drafted, write: DraftWrite) -> None:
    if _is_stale(work, write):
        raise StaleTab
    was_overtaken = _wrote_last(work, write) and write.count <= work.draft_tab_count
    if not was_overtaken:
        work.replace_draft(write.values, write.tab, write.count)
        work.save()
