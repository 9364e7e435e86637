from dataclasses import replace

import pytest

from docs.examples import shortening
from genomes.extraction.runs import start_drafting
from ideagene.forms import StartRunForm
from ideagene.jobs.worker import TASKS, run_due
from ideagene.llm import runs
from ideagene.llm.config import get_model
from ideagene.llm.estimates import estimate_start
from ideagene.llm.kinds import KINDS
from ideagene.llm.progress import describe_run, totals_of
from ideagene.llm.prompts import Prompt
from ideagene.management.runs import RunCommand
from ideagene.models import ModelUnit
from tests.support.drafting import add_papers
from tests.support.model_server import says


def test_the_manuals_kind_of_run_works(lab, model_server, monkeypatch):
    monkeypatch.setattr(TASKS, "_parts", {})
    monkeypatch.setattr(KINDS, "_parts", {})
    monkeypatch.setattr(Prompt, "text", "Shorten this title: $title")
    replace(shortening.SHORTENING, route="draft-run").register()
    add_papers(lab.project, 2)
    model_server.script = [says("Brief"), says("Brief")]

    estimate = estimate_start(lambda: shortening.start_shortening(project=lab.project))
    assert estimate["estimates"][0]["calls"] == 2
    run = shortening.start_shortening(project=lab.project)
    run_due()

    assert (describe_run(run)["state"], totals_of(run)["shortened"]) == ("done", 2)
    assert set(lab.project.papers.values_list("short_name", flat=True)) == {"Brief"}


def test_ctrl_c_cancels_the_runs_that_a_command_started_and_no_other(lab, model_server, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    def start(task):
        units = [ModelUnit(subject=1, title="One")]
        return runs.start_run(project=lab.project, task=task, model=get_model(), prompts="", units=units, alone=False)

    monkeypatch.setattr("ideagene.llm.jobs.work_until_ended", interrupt)
    add_papers(lab.project)
    earlier = start_drafting(project=lab.project)

    with pytest.raises(KeyboardInterrupt), RunCommand().waiting(lab.project) as waited_for:
        waited_for += [earlier, start(earlier.task), start(earlier.task)]

    assert [describe_run(run)["state"] for run in waited_for] == ["running", "stopped", "stopped"]


def test_a_start_form_tells_no_model_from_faulty_settings(settings):
    form = StartRunForm(None)
    assert (form.fault, form.problem.startswith("No model is set.")) == ("", True)

    (settings.DATA_DIR / "models.toml").write_text("[oops")
    form = StartRunForm(None)
    assert form.fault.startswith("models.toml cannot be read")
    assert form.problem == form.fault
