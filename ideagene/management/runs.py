"""What the commands that start a model's run share: their options, waiting, Ctrl+C and the report of failures."""

from argparse import _ActionsContainer
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.db import transaction

from ideagene.db.transactions import rolled_back
from ideagene.errors import Refusal
from ideagene.llm import config, jobs
from ideagene.llm.estimates import Estimate, estimate_runs, total_line
from ideagene.llm.kinds import KINDS
from ideagene.llm.progress import RunDescription, time_left_of, with_progress
from ideagene.llm.runs import CANCELLED, DEFAULT_BUDGET, live_runs, stop_run
from ideagene.management.base import Outcome, ProductCommand
from ideagene.models import ModelRun, Project


def add_model(parser: _ActionsContainer) -> None:
    parser.add_argument("--model", default="", metavar="NAME", help="a model from models.toml")


def add_budget(parser: _ActionsContainer, *, default: int | None = DEFAULT_BUDGET) -> None:
    """A command that can go on with an old run has no default, so that the run keeps its own budget."""
    parser.add_argument("--budget", type=int, default=default, help=f"tokens for a run (default: {DEFAULT_BUDGET})")
    parser.add_argument("--estimate", action="store_true", help="start nothing, and say what the run would take")


class _Estimated(Exception):
    """Ends a command at the point where it would wait for its runs."""

    def __init__(self, estimate: Estimate) -> None:
        self.estimate = estimate


class RunCommand(ProductCommand):
    """A command that waits for its runs, and meanwhile does each of their jobs that no worker takes."""

    does_bulk_work = True
    # Whether to print what each job says that it is doing.
    prints_notes = False
    only_estimates = False

    def dispatch(self, **options: Any) -> Outcome | None:
        self.only_estimates = options.get("estimate", False)
        if not self.only_estimates:
            return self.run(**options)
        try:
            with rolled_back():
                self.run(**options)
        except _Estimated as estimated:
            return Outcome(estimated.estimate, _estimate_text(estimated.estimate))
        raise Refusal("With these options no model is asked, so there is nothing to estimate.")

    @contextmanager
    def waiting(self, project: Project) -> Iterator[list[ModelRun]]:
        """The block starts, retries or finds runs, and adds them to the list. Leaving the block waits for them.

        Ctrl+C cancels the runs that the block started or retried, and leaves those that were already under way.
        """
        runs: list[ModelRun] = []
        # One transaction ensures that no worker sees a run before it is marked as attended.
        with transaction.atomic():
            earlier = list(live_runs(project))
            yield runs
            if self.only_estimates:
                raise _Estimated(estimate_runs(runs))
            for run in runs:
                jobs.mark_attended(run)
        try:
            self._wait_for(runs)
        except KeyboardInterrupt:
            for run in live_runs(project):
                if run in runs and run not in earlier:
                    stop_run(run, CANCELLED)
            raise

    def finish_earlier(self, project: Project, task: str, model: config.Model | None = None) -> None:
        """Wait for the task's runs that have not ended, such as one that a killed command left behind."""
        if self.only_estimates:
            return
        live = live_runs(project).filter(task=task)
        earlier = list(live.filter(model_name=model.name) if model else live)
        for run in earlier:
            self.progress(f"Run {run.pk} has not ended. Finishing it first.")
        self._wait_for(earlier)

    def _wait_for(self, runs: Sequence[ModelRun]) -> None:
        say_once = cache(self.progress)
        said: set[tuple[int, str, bool]] = set()

        def report() -> None:
            for run, progress in with_progress(runs):
                counts = f"{progress.states['done']:,} of {progress.total:,} done, {progress.states['failed']:,} failed"
                run.refresh_from_db()
                left = time_left_of(run, progress)
                # The time left changes at every look, which alone is not worth a line.
                if (news := (run.pk, counts, bool(left and left["silent_seconds"]))) not in said:
                    said.add(news)
                    counts += f", {_cost_text(run)} so far" if run.cost else ""
                    counts += f". {left['text']}" if left else ""
                    self.progress(f"{KINDS[run.task].name_run(run)}: {counts}" if len(runs) > 1 else counts)
                if self.prints_notes:
                    for job in run.unfinished_jobs().exclude(note=""):
                        say_once(f"{job.title}: {job.note}")

        jobs.work_until_ended(*runs, report=report)
        for run in runs:
            if run.cost:
                self.progress(f"Run {run.pk} has cost {_cost_text(run)}.")


def _cost_text(run: ModelRun) -> str:
    return f"an estimated {run.cost}" if run.estimated_calls else str(run.cost)


def _estimate_text(estimate: Estimate) -> str:
    lines = [line for run in estimate["estimates"] for line in (run["summary"], run["explanation"], *run["warnings"])]
    return "\n".join(filter(None, [*lines, total_line(estimate), "Nothing was started."]))


def failure_lines(run: RunDescription) -> list[str]:
    return [f"Failed: {each['title']}: {each['message']}" for each in run["failures"]]


def explain_failure(run: RunDescription, nothing_done: str, *, done_before: int = 0) -> str:
    """Why the command exits with an error: the run stopped early, or did nothing. It is empty if neither is so."""
    if not run["failed"]:
        return ""
    if run["stopped_because"]:
        return f"The run stopped. {run['stopped_because']}"
    return nothing_done if run["done"] == done_before else ""
