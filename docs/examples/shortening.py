"""A whole kind of model run, in which a model shortens the papers' titles.

Call `SHORTENING.register()` in your app's `ready()`. A finished job links to the route that the kind names, so put
`*RunPages(SHORTENING, template).urls()` into your `urls.py`, with a template that fills the blocks of `runs/page.html`.
A form shows its estimate by including `runs/estimate.html`, and a page lists the runs by including `runs/list.html`.
"""

from genomes.models import Paper
from ideagene.jobs.worker import Attempt
from ideagene.llm.client import Client
from ideagene.llm.config import get_model
from ideagene.llm.jobs import Store
from ideagene.llm.kinds import RunKind
from ideagene.llm.prompts import Prompt
from ideagene.llm.runs import DEFAULT_BUDGET, start_run
from ideagene.models import Member, ModelRun, ModelUnit, Project

TASK = "shorten title"
PROMPT = Prompt("myapp", "shorten", 1)  # myapp/prompts/shorten.v1.txt


def start_shortening(
    *, project: Project, model: str = "", budget: int = DEFAULT_BUDGET, by: Member | None = None
) -> ModelRun:
    units = [ModelUnit(subject=paper.pk, title=paper.title) for paper in project.papers.all()]
    return start_run(
        project=project, task=TASK, model=get_model(model), prompts=str(PROMPT), units=units, budget=budget, by=by
    )


def shorten(paper_id: int, client: Client, attempt: Attempt) -> Store:
    """Runs outside any transaction, and may run twice."""
    name, _ = client.ask_at_length(PROMPT, title=Paper.objects.get(pk=paper_id).title)

    def store() -> dict[str, int]:
        """Committed together with "done". The run's page adds up the counts."""
        return {"shortened": Paper.objects.filter(pk=paper_id).update(short_name=name[:40])}

    return store


SHORTENING = RunKind("title-run", {TASK: shorten})
