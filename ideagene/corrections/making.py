"""Making a correction, previewing it, and taking it back.

A function that corrects something does its work inside `with correcting(...)`. A preview runs that same function and
rolls its transaction back, so what it says is what would happen."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypedDict

from django.db import IntegrityError, connection, transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.models import Correction, Event, Member, Project, UndoStep
from ideagene.registry import Registry
from ideagene.text import clean_text

MAX_REASON = 2_000

# The functions that `on_take_back` can name. Each is called with the new correction and the stored arguments.
# The names and the arguments are stored, so they must keep working in later releases.
UNDO_STEPS: Registry[Callable[..., None]] = Registry()
# Sent with `project_id` before a correction reads or writes, so that each app takes its locks in its usual order.
correction_started = Signal()


class NoChange(Refusal):
    def __init__(self) -> None:
        super().__init__("That would change nothing.")


class CorrectionReport(TypedDict):
    """What a correction touches. In a preview, `correction` is null."""

    correction: int | None
    summary: str
    effects: list[str]
    counts: dict[str, int]


class PendingCorrection:
    """A correction under way. Only `by` is told its effects, so they must hold nothing that `by` is blind to."""

    def __init__(self, project: Project, by: Member | None) -> None:
        self.project, self.by = project, by
        self.row: Correction | None = None
        # An undo step may leave a foreign key dangling that a later one mends, so keys are checked after them all.
        self.final_checks: list[Callable[[], None]] = []
        self.restored_tables: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._wordings: dict[str, tuple[str, str]] = {}
        self._notes: list[str] = []
        self._deferred: dict[Callable[..., None], list[Any]] = {}

    def count(self, key: str, number: int, one: str, many: str) -> None:
        """Add to an effect, as in `count("answers_kept", 3, "answer stays", "answers stay")`."""
        self._counts[key] += number
        self._wordings[key] = one, many

    def note(self, sentence: str) -> None:
        if sentence not in self._notes:
            self._notes.append(sentence)

    def on_take_back(self, name: str, /, **arguments: Any) -> None:
        """Have a function of `UNDO_STEPS` called if the correction is taken back. The last one added runs first."""
        self.on_take_back_each(name, [arguments])

    def on_take_back_each(self, name: str, calls: Iterable[dict[str, Any]]) -> None:
        """`on_take_back` for each of several sets of arguments."""
        assert name in UNDO_STEPS and self.row
        stored = (json.loads(json.dumps(arguments, default=str)) for arguments in calls)
        UndoStep.objects.bulk_create(UndoStep(correction=self.row, name=name, arguments=each) for each in stored)

    def defer(self, function: Callable[..., None], value: Any) -> None:
        """Have the function called once, after all else, with the correction and every value that it was given."""
        self._deferred.setdefault(function, []).append(value)

    def run_deferred(self) -> None:
        while self._deferred:
            function = next(iter(self._deferred))
            function(self, self._deferred.pop(function))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """For a part that may be refused while the rest goes on. A refusal leaves none of its rows or effects."""
        before = self._counts.copy(), self._notes.copy(), self.final_checks.copy()
        deferred = {function: values.copy() for function, values in self._deferred.items()}
        try:
            with transaction.atomic():
                yield
        except Refusal:
            self._counts, self._notes, self.final_checks = before
            self._deferred = deferred
            raise

    def report(self) -> CorrectionReport:
        assert self.row, "Nothing was done inside `correcting`."
        counted = [f"{number:,} {self._wordings[key][number != 1]}." for key, number in self._counts.items() if number]
        effects = counted + self._notes
        return {"correction": self.row.pk, "summary": self.row.summary, "effects": effects, "counts": {**self._counts}}


_pending: ContextVar[PendingCorrection | None] = ContextVar("pending correction", default=None)


def lock_for_correction(project_id: int) -> None:
    """Take a correction's locks, for a function that reads under them before it knows whether it will correct."""
    Project.objects.select_for_update(no_key=True).get(pk=project_id)
    correction_started.send(Correction, project_id=project_id)


@contextmanager
def _join_or_begin(project: Project, by: Member | None) -> Iterator[PendingCorrection]:
    with transaction.atomic():
        if pending := _pending.get():
            yield pending
            return
        lock_for_correction(project.pk)
        pending = PendingCorrection(project, by)
        token = _pending.set(pending)
        try:
            yield pending
            pending.run_deferred()
        finally:
            _pending.reset(token)
        if not (pending.row and pending.row.undo_steps.exists()):
            raise NoChange


def clean_reason(reason: str) -> str:
    if len(reason := clean_text(reason)) > MAX_REASON:
        raise Invalid({"reason": [f"The reason has {len(reason):,} characters, and the limit is {MAX_REASON:,}."]})
    return reason


@contextmanager
def correcting(
    project: Project,
    by: Member | None,
    action: str,
    summary: str,
    *,
    reason: str = "",
    person: Member | None = None,
    takes_back_id: int | None = None,
    **logged: object,
) -> Iterator[PendingCorrection]:
    """Make a correction, in one transaction. One that is made inside another becomes a part of it.

    `action` and `logged` go to the project's log. `summary` is an order, such as "Rename the exam “A” to “B”".
    """
    reason = clean_reason(reason)
    with _join_or_begin(project, by) as pending:
        about = {"summary": summary, "reason": reason, "person": person, "takes_back_id": takes_back_id}
        pending.row = pending.row or Correction.objects.create(project=project, by=by, action=action, **about)
        Event.record(project.pk, by, action, correction=pending.row.pk, **logged)
        yield pending


def try_correction(
    project: Project, by: Member | None, correct: Callable[[], object], *, keep: Callable[[CorrectionReport], bool]
) -> CorrectionReport:
    """Call a function that makes a correction, and report on it. Unless `keep` approves, nothing has changed."""
    with transaction.atomic():
        with _join_or_begin(project, by) as pending:
            correct()
        if keep(report := pending.report()):
            return report
        transaction.set_rollback(True)
    return report | {"correction": None}


def list_corrections(project: Project) -> QuerySet[Correction]:
    return project.corrections.select_related("by__user", "person__user", "taken_back_by").order_by("-pk")


def take_back(*, correction: Correction, by: Member | None, reason: str = "") -> None:
    """Taking back is a correction itself, and so can be taken back in turn."""
    original, is_redo = correction, False
    while original.takes_back:
        original, is_redo = original.takes_back, not is_redo
    summary = f"{'Redo' if is_redo else 'Take back'} correction {original.pk} ({original.summary})"
    about: dict[str, Any] = {"reason": reason, "person": correction.person, "takes_back_id": correction.pk}
    with _join_or_begin(correction.project, by):
        if later := Correction.objects.filter(takes_back=correction).first():
            raise Outdated(f"This was taken back already, by correction {later.pk}.")
        with correcting(correction.project, by, "correction.taken_back", summary, **about) as pending:
            try:
                for step in correction.undo_steps.order_by("-pk").iterator(20):
                    UNDO_STEPS[step.name](pending, **step.arguments)
                pending.run_deferred()
                # PostgreSQL checks every key at once, so the checks that can name a cause come first.
                for check in pending.final_checks:
                    check()
                connection.check_constraints(sorted(pending.restored_tables))
            except IntegrityError:
                raise Outdated(
                    "This cannot be taken back, because something that it needs is gone, or its name or place has "
                    "been taken since. Take back the later correction first."
                ) from None
