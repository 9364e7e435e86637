"""A run as the command and the API tell of it: counts and causes, never a gene or a label."""

from typing import Any

from genomes.extraction.starting import KINDS
from ideagene.llm.progress import totals_of
from ideagene.llm.reporting import describe_run
from ideagene.models import ModelRun

COUNTS = ["unchanged", "genes", "ungrounded", "doubted", "surplus"]


def describe(run: ModelRun) -> dict[str, Any]:
    totals = totals_of(run)
    return describe_run(run) | {"kind": KINDS[run.task]} | {name: totals[name] for name in COUNTS}
