"""A draft's ranking and reading as slow reports, since each compares it with the whole library.

They quote the draft, so whatever deletes some of it calls `edits.forget_results`.
"""

from typing import Any

from ideagene.errors import Outdated
from ideagene.jobs.reports import Progress, ReportState, SlowReport, has_at_most, stamp_project
from ideagene.models import Member
from ideation.models import PaperDraft
from ideation.paper_drafts.edits import RANKING_REPORT, READING_REPORT
from ideation.paper_drafts.parents import Ranking
from ideation.paper_drafts.placement import place_draft
from ideation.paper_drafts.reading.report import DraftReading, report_on_draft

# In a library of at most this many papers, both are computed within the request.
FEW_PAPERS = 500


def _draft(author: Member, draft_id: int) -> PaperDraft:
    if draft := author.paper_drafts.filter(pk=draft_id).first():
        return draft
    raise Outdated("This draft has been deleted meanwhile.")


def _rank(author: Member, _progress: Progress, *, draft_id: int) -> Ranking:
    return place_draft(_draft(author, draft_id))


def _report(author: Member, _progress: Progress, *, draft_id: int, run_id: int) -> DraftReading | None:
    return report_on_draft(_draft(author, draft_id))


def _stamp_library(author: Member, *, draft_id: int) -> object:
    """Choosing a parent changes no ranking."""
    own = author.paper_drafts.filter(pk=draft_id).values_list("title", "text", "references", "sections", "paper_id")
    return stamp_project(author, without="answer.stored"), author.project.papers.count(), list(own)


def _stamp_gold(author: Member, *, draft_id: int, run_id: int) -> object:
    own = author.paper_drafts.filter(pk=draft_id).values_list("updated_at", "paper_id", "reading")
    return stamp_project(author), list(own)


def _has_few_papers(author: Member, **_arguments: object) -> bool:
    return has_at_most(author.project.papers.all(), FEW_PAPERS)


RANKING = SlowReport(RANKING_REPORT, "Rank a draft's parents", _rank, _stamp_library, _has_few_papers)
READING = SlowReport(READING_REPORT, "Compare a reading with the library", _report, _stamp_gold, _has_few_papers)


def reading_state(draft: PaperDraft) -> ReportState[Any]:
    if draft.run is None or draft.run.unfinished_jobs().exists():
        return ReportState(report_on_draft(draft), is_current=True)
    return READING.state_for(draft.author, draft_id=draft.pk, run_id=draft.run.pk)


def current_reading(draft: PaperDraft) -> DraftReading | None:
    if draft.run is None or draft.run.unfinished_jobs().exists():
        return report_on_draft(draft)
    return READING.current_for(draft.author, draft_id=draft.pk, run_id=draft.run.pk)
