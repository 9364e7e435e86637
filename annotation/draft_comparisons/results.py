"""The slow reports behind the pages of comparisons. Each has to work out which papers are bound for the test split."""

from annotation.draft_comparisons import runs
from annotation.draft_comparisons.figures import ComparisonReport
from annotation.draft_comparisons.gold import AuditedDrafts, count_verdicts, find_audited, usable_items
from annotation.draft_comparisons.reports import measure_comparison, outline_comparisons
from annotation.models import DraftComparison
from annotation.prompt_versions.reports import has_few_papers
from ideagene.jobs.reports import Progress, SlowReport
from ideagene.models import Member


def _count_gold(admin: Member, _progress: Progress, kind: str) -> tuple[int, list[AuditedDrafts], set[str]]:
    """How many items a sample is drawn from, the verdicts on their drafts, and the topics that those tell of."""
    items = usable_items(admin.project, kind, admin)
    audited = find_audited(items) if kind == "genomes" else {}
    return (
        sum(runs.can_be_drafted(item, kind) for item in items),
        count_verdicts(audited),
        {item.topic for item in audited},
    )


def _score(admin: Member, _progress: Progress, comparison_id: int) -> tuple[ComparisonReport, set[str]]:
    return measure_comparison(DraftComparison.objects.get(pk=comparison_id), admin)


def _is_quick_to_score(admin: Member, comparison_id: int) -> bool:
    """A comparison that is still running has no scores, and its page follows the runs."""
    outlines = outline_comparisons(runs.list_comparisons().filter(pk=comparison_id))
    return any(outline["is_running"] for outline in outlines) or has_few_papers(admin)


GOLD_TO_DRAW = SlowReport("gold to draw", "Count the gold to compare on", _count_gold, is_quick=has_few_papers)
SCORES = SlowReport("draft comparison", "Score a comparison's drafts", _score, is_quick=_is_quick_to_score)
