"""A draft's five reviewers, asked at once."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from typing import TYPE_CHECKING

from django.db import connection

from ideagene.llm.failures import SERVER_TROUBLE, STOPS_RUN, ModelFailure
from ideation.criteria import CRITERIA
from ideation.models.ideas import DraftReview, IdeaDraft
from ideation.rubrics.versions import active_rubric
from ideation.writing.briefing import background_of, nearest_work

if TYPE_CHECKING:
    from ideagene.llm.client import Client

# By stage: the reviewer who is shown the novelty check.
JUDGES_NOVELTY = {"problem": "originality", "method": "innovativeness"}

# A review, the reason if it has no score, and its cost in tokens.
Result = tuple[DraftReview, ModelFailure | None, int]


def unasked(draft: IdeaDraft) -> list[str]:
    have = {review.criterion for review in draft.reviews.all()}
    return [criterion.code for criterion in CRITERIA[draft.stage] if criterion.code not in have]


def review_draft(client: "Client", draft: IdeaDraft) -> None:
    """A review that fails is stored as missing. If the cause is not the reviewer's, it is left to be asked again."""
    from ideation.writing.reviewing import review

    background, project = background_of(draft), draft.idea.project
    rubrics = {code: active_rubric(project, draft.stage, code) for code in unasked(draft)}
    judge = JUDGES_NOVELTY.get(draft.stage)
    nearest = {judge: nearest_work(draft.novelty.papers)} if judge else {}

    def ask(code: str) -> Result:
        own, (rubric, version) = replace(client, tokens=0), rubrics[code]
        row = DraftReview(draft=draft, criterion=code, rubric_version=version)
        told = {"rubric": rubric, "text": draft.text, "background": background, "nearest": nearest.get(code, "")}
        try:
            verdict = review(own, stage=draft.stage, criterion=code, **told)
        except ModelFailure as failure:
            row.cause = failure.cause
            return row, failure, own.tokens
        row.score, row.feedback = verdict.score, verdict.feedback
        return row, None, own.tokens

    failed = []
    for row, failure, tokens in _each(ask, list(rubrics), threads=client.model.concurrency):
        client.tokens += tokens
        if failure:
            failed.append((row, failure))
        else:
            DraftReview.objects.bulk_create([row], ignore_conflicts=True)
    is_server_down = sum(failure.cause in SERVER_TROUBLE for _, failure in failed) == len(CRITERIA[draft.stage])
    for _, failure in failed:
        if is_server_down or failure.cause in STOPS_RUN:
            raise failure
    DraftReview.objects.bulk_create([row for row, _ in failed], ignore_conflicts=True)


def _each(ask: Callable[[str], Result], codes: list[str], *, threads: int) -> Iterator[Result]:
    if threads == 1:
        yield from map(ask, codes)
        return

    def in_thread(code: str) -> Result:
        try:
            return ask(code)
        finally:
            connection.close()

    with ThreadPoolExecutor(threads, "reviewer") as pool:
        yield from (future.result() for future in as_completed([pool.submit(in_thread, code) for code in codes]))
