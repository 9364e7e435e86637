"""Starting, doing, cancelling and discarding a reading. Admins see its run, so that says nothing of the draft."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, cast

from django.db import transaction
from django.utils.translation import gettext

from arena.pes.runs import PROMPT as PES_PROMPT
from genomes.extraction.prompts import DIFF_PROMPTS, GENOME_PROMPTS
from genomes.models import Paper
from ideagene.errors import Forbidden, Outdated, Refusal
from ideagene.jobs.worker import Attempt
from ideagene.llm import runs
from ideagene.llm.config import Model, get_model
from ideagene.llm.jobs import Store
from ideagene.llm.kinds import RunKind
from ideagene.llm.replies import PrivateReplies
from ideagene.models import Member, ModelRun, ModelUnit, Project, Role
from ideation.models import PaperDraft
from ideation.paper_drafts.edits import forget_results, lock_draft
from ideation.paper_drafts.files import DraftText
from ideation.paper_drafts.parents import Ranking
from ideation.paper_drafts.placement import place_draft, text_of
from ideation.paper_drafts.reading.library import Library
from ideation.paper_drafts.reading.records import Reading

if TYPE_CHECKING:
    from ideagene.llm.client import Client

TASK = "read a draft"
PROMPTS = f"{GENOME_PROMPTS}, {DIFF_PROMPTS}, {PES_PROMPT}"
# A reading spends the project's tokens, so it needs the role that drafting genomes does.
READER_ROLE = Role.CURATOR
UNWANTED = "Its author no longer wants this reading."


def basis_of(draft: PaperDraft) -> str:
    parents = sorted(paper.pk for paper in draft.parents())
    return hashlib.sha256(json.dumps([draft.title, draft.text, parents]).encode()).hexdigest()


@transaction.atomic
def start_reading(*, draft: PaperDraft, model: str = "", budget: int = runs.DEFAULT_BUDGET) -> ModelRun:
    """Replace the draft's reading with a new one. Questions that have not changed are not paid for again."""
    chosen, locked = get_model(model), lock_draft(draft)
    if locked.run and locked.run.unfinished_jobs().exists():
        raise Outdated(gettext("A model is reading this draft. Wait for it, or cancel it."))
    run = _start_run(draft.project, chosen, budget, [ModelUnit(subject=draft.pk, title="Private")], draft.author)
    reading: Reading = {"basis": basis_of(locked), "replies": locked.reading.get("replies", {})}
    PaperDraft.objects.filter(pk=draft.pk).update(reading=reading, run=run)
    draft.refresh_from_db()
    return run


def cancel_reading(*, draft: PaperDraft) -> None:
    if draft.run is None or not draft.run.unfinished_jobs().exists():
        raise Outdated(gettext("No model is reading this draft."))
    runs.cancel_run(run=draft.run, by=draft.author)


@transaction.atomic
def discard_reading(*, draft: PaperDraft) -> None:
    """Stop the model, and delete all that it said. The run stays, as the record of the tokens spent."""
    stop_reading(lock_draft(draft))
    PaperDraft.objects.filter(pk=draft.pk).update(reading={}, run=None)
    forget_results(draft)


def stop_reading(instance: PaperDraft, **_: object) -> None:
    """It is also called as a draft is deleted."""
    if instance.run and instance.run.unfinished_jobs().exists():
        runs.stop_run(instance.run, runs.CANCELLED)


def _start_run(project: Project, model: Model, budget: int, units: list[ModelUnit], by: Member | None) -> ModelRun:
    return runs.start_run(
        project=project, task=TASK, model=model, prompts=PROMPTS, units=units, budget=budget, by=by, alone=False
    )


def _read_stored_draft(draft_id: int, client: "Client", attempt: Attempt) -> Store:
    from ideation.paper_drafts.reading.stages import Reader

    drafts = PaperDraft.objects.filter(pk=draft_id, run=client.run)
    if (draft := drafts.filter(author__in=Member.objects.active()).first()) is None:
        raise Refusal(UNWANTED)
    # An admin can retry the job, and the author has agreed to send only the text as it was.
    if draft.reading["basis"] != basis_of(draft):
        raise Refusal("The draft or its parents have changed since this reading was asked for.")
    reading: Reading = {"basis": draft.reading["basis"], "replies": draft.reading["replies"]}

    def save() -> None:
        if not drafts.update(reading=reading):
            raise Refusal(UNWANTED)

    client.keep_private(replies := PrivateReplies(reading["replies"], save))
    text, ranking = text_of(draft), place_draft(draft)
    library = Library(draft.project, draft.author)
    Reader(client, library, text, draft.parents(), ranking, reading, partial(attempt.report, 0, 0), save).read()
    replies.forget_unused()
    save()
    return lambda: {}


def read_without_storing(
    *,
    project: Project,
    draft: DraftText,
    parents: Sequence[Paper],
    ranking: Ranking,
    model: str,
    budget: int,
    note: Callable[[str], None],
) -> tuple[Reading, ModelRun]:
    """For a command. A job would need the text in the database, so the model is asked here, by a run without units."""
    from ideagene.llm.client import Client
    from ideation.paper_drafts.reading.stages import Reader

    chosen, reading = get_model(model), cast(Reading, {})
    run = _start_run(project, chosen, budget, [], None)
    client = Client(chosen, run)
    client.keep_private(PrivateReplies())
    with suppress(Refusal):
        Reader(client, Library(project, None), draft, parents, ranking, reading, note).read()
    run.refresh_from_db()
    return reading, run


class ReadingKind(RunKind):
    def retry(self, run: ModelRun, *, budget: int | None = None, by: Member | None = None) -> None:
        if run.stopped_because == runs.CANCELLED:
            raise Forbidden("This reading was cancelled. Only the draft's author can send it to a model again.")
        super().retry(run, budget=budget, by=by)


READING = ReadingKind("reading-run", {TASK: _read_stored_draft}, alone=False)
