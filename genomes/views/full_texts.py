"""The pages that attach, remove and fetch full texts. All are for curators."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from genomes.importing import readers, uploads
from genomes.literature import fetching
from genomes.literature.services import SWITCHED_OFF, lookups_are_on
from genomes.models import Paper, PaperText
from genomes.papers.full_texts import remove_text
from ideagene import access
from ideagene.errors import Refusal
from ideagene.forms import CorrectionForm
from ideagene.models import Role
from ideagene.web.corrections import correction_page


@require_http_methods(["GET", "POST"])
def attach(request: HttpRequest, paper_id: int) -> HttpResponse:
    """With `fetch`, the text is asked for from the services."""
    paper, curator = access.load(request, Paper.objects.all(), paper_id, Role.CURATOR)
    problem = ""
    if request.method == "POST":
        try:
            if "fetch" in request.POST:
                return redirect(fetching.start_fetch(papers=[paper], by=curator))
            return redirect(uploads.start_attaching(files=request.FILES.getlist("file"), paper=paper, by=curator))
        except Refusal as refusal:
            problem = str(refusal)
    context = {
        "paper": paper,
        "texts": paper.full_texts().defer("content"),
        "problem": problem,
        "max_bytes": readers.MAX_FILE_BYTES,
        "switched_off": "" if lookups_are_on() else SWITCHED_OFF,
    }
    return render(request, "genomes/attach_text.html", context, status=400 if problem else 200)


@require_http_methods(["GET", "POST"])
def remove(request: HttpRequest, text_id: int) -> HttpResponse:
    text, curator = access.load(request, PaperText.objects.all(), text_id, Role.CURATOR, via="paper__project")
    form, correct = CorrectionForm(request.POST), partial(remove_text, text=text)
    return correction_page(request, curator, form, correct, title="Remove a text", back=text.paper.get_absolute_url())


@require_http_methods(["GET", "POST"])
def fetch(request: HttpRequest, slug: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    problem = ""
    if request.method == "POST":
        try:
            return redirect(fetching.start_fetch(by=curator))
        except Refusal as refusal:
            problem = str(refusal)
    context = {
        "lacking": fetching.papers_to_fetch(curator.project).count(),
        "problem": problem,
        "switched_off": "" if lookups_are_on() else SWITCHED_OFF,
    }
    return render(request, "genomes/fetch_texts.html", context, status=400 if problem else 200)
