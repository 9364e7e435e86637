"""Agreement, from blind answers alone. A job computes a campaign's report, and pages read the stored one."""

from annotation.agreement.measuring import measure_campaign
from annotation.agreement.reports import (
    TASK,
    ask_for_report,
    awaited_report,
    compute_report,
    is_current,
    last_job,
    stored_report,
)

__all__ = [
    "TASK",
    "ask_for_report",
    "awaited_report",
    "compute_report",
    "is_current",
    "last_job",
    "measure_campaign",
    "stored_report",
]
