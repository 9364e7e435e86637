"""The pages for model drafts. They show counts only: a curator may also annotate, and must stay blind."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from genomes.extraction import runs
from genomes.extraction.prompt_versions import describe_examples, get_version, number_in
from genomes.extraction.runs import DRAFTING
from genomes.forms import StartDraftingForm
from ideagene import access
from ideagene.forms import status_of
from ideagene.models import ModelRun, Project, Role
from ideagene.views.runs import RunPages, run_list_context, start_or_estimate


@require_http_methods(["GET", "HEAD", "POST"])
def drafts(request: HttpRequest, slug: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    kind = "diffs" if request.GET.get("kind") == "diffs" else "genomes"
    counts = _counts(curator.project, kind)
    form = StartDraftingForm(request.POST if request.method == "POST" else None, curator.project, kind, counts)
    # A comparison's rows lead here with their choice.
    chosen = {"model": request.GET.get("model"), "prompt_version": request.GET.get("version")}
    form.initial = {name: value for name, value in chosen.items() if value}

    def start() -> ModelRun:
        given: Any = {name: form.cleaned_data.get(name) for name in ("model", "budget", "prompt_version")}
        return runs.start_drafting(project=curator.project, kind=kind, choice=form.choice(), by=curator, **given)

    if response := start_or_estimate(request, form, start, then=lambda run: redirect(DRAFTING.url(run))):
        return response
    context = run_list_context(request, DRAFTING, curator.project) | {
        "kind": kind,
        "form": form,
        "counts": counts,
        "default_version": get_version(curator.project, kind),
        "demo_folder": settings.DATA_DIR if settings.DEMO else None,
    }
    return render(request, "genomes/extraction/drafts.html", context, status=status_of(form))


def _counts(project: Project, kind: str) -> dict[str, int]:
    if kind == "diffs":
        return {"steps": runs.ready_steps(project).count()}
    with_text = runs.papers_with_text(project.papers.all()).count()
    without_genes = runs.papers_with_text(runs.chosen_papers(project, runs.Choice(without_genes=True))).count()
    without_text = runs.count_without_text(project, runs.Choice())
    return {"with_text": with_text, "without_genes": without_genes, "without_text": without_text}


class DraftPages(RunPages):
    def extra_context(self, context: dict[str, Any]) -> dict[str, Any]:
        run = context["run"]
        examples = describe_examples(context["totals"])
        return {"kind": runs.KINDS[run.task], "prompt_version": number_in(run.prompts), "examples_remark": examples}


RUN_PAGES = DraftPages(DRAFTING, "genomes/extraction/run.html", shows_tokens=True)
