"""The pages that upload and preview files, undo an import, look papers up and settle duplicates. For curators."""

from functools import partial

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from genomes.access import load_import
from genomes.forms import ChoicesForm, LookupForm, UpdateForm
from genomes.importing import history, readers, uploads
from genomes.importing.hooks import UndoResult
from genomes.importing.text_matches import Destination
from genomes.importing.undo import undo_import
from genomes.literature import lookup
from genomes.literature.services import SWITCHED_OFF, lookups_are_on
from genomes.models import Genome, Merge, Paper
from genomes.papers.duplicates import DUPLICATES, still_open
from genomes.papers.merge import decide_duplicate
from ideagene import access
from ideagene.errors import Refusal
from ideagene.forms import CorrectionForm, refusals_shown_in, status_of
from ideagene.models import Job, Role
from ideagene.server import MAX_REQUEST_BYTES
from ideagene.text import whole_number
from ideagene.web.corrections import correction_page
from ideagene.web.http import is_fragment, paginate

MAX_LISTED = 200


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    problem = ""
    if request.method == "POST":
        try:
            destination: Destination = "known" if request.POST.get("only_known") else ""
            files = uploads.save_uploads(request.FILES.getlist("files"), curator.project_id, destination)
            return redirect("import-preview", uploads.start_preview(files=files, by=curator).pk)
        except Refusal as refusal:
            problem = str(refusal)
    context = {
        "problem": problem,
        "formats": readers.format_names(),
        "max_bytes": readers.MAX_FILE_BYTES,
        "max_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "max_total_bytes": MAX_REQUEST_BYTES,
        "page": (page := paginate(request, history.imports_for(curator), 20)),
        "imports": zip(page, history.describe_imports(page), strict=True),
    }
    return render(request, "genomes/upload.html", context, status=400 if problem else 200)


@require_http_methods(["GET", "POST"])
def preview(request: HttpRequest, job_id: int) -> HttpResponse:
    job, curator = access.load(request, Job.objects.filter(task=uploads.PREVIEW_TASK), job_id, Role.CURATOR)
    has_genes = any(each["field"] == "genes" for each in (job.result or {}).get("differences", []))
    data = request.POST if request.method == "POST" else None
    form = UpdateForm(data, has_genes=has_genes)
    files = [
        (found, ChoicesForm(data, number=number, found=found, chosen=job.arguments["files"][number].get("choices", {})))
        for number, found in enumerate((job.result or {}).get("files", []))
    ]
    choices = {number: other for number, (_, each) in enumerate(files) if (other := each.other_choices()) is not None}
    # Whichever button was pressed, nothing is imported in a way that the person has not seen.
    if choices or "again" in request.POST:
        again = uploads.preview_again(
            preview=job, by=curator, choices=choices, destinations=_destinations(request, job)
        )
        if "again" not in request.POST:
            messages.info(request, "Nothing was imported yet. See first what your choices make of the files.")
        return redirect("import-preview", again.pk)
    if form.is_valid():
        options = {"update": request.POST.get("update") == "true", **form.cleaned_data}
        return redirect(
            uploads.confirm_preview(preview=job, by=curator, destinations=_destinations(request, job), **options)
        )
    template = "genomes/upload_preview.html#found" if is_fragment(request) else "genomes/upload_preview.html"
    return render(request, template, {"job": job, "form": form, "files": files}, status=status_of(form))


def _destinations(request: HttpRequest, preview: Job) -> dict[int, Destination]:
    words: dict[str, Destination] = {"new": "new", "none": "none"}
    sent = (request.POST.get(f"paper-{number}", "") for number in range(len(preview.arguments["files"])))
    return {number: chosen for number, value in enumerate(sent) if (chosen := words.get(value) or whole_number(value))}


@require_http_methods(["GET", "POST"])
def undo(request: HttpRequest, import_id: int) -> HttpResponse:
    batch, curator = load_import(request, import_id)
    result = UndoResult()
    return correction_page(
        request,
        curator,
        CorrectionForm(request.POST),
        partial(undo_import, batch=batch, result=result),
        title=f"Undo import {batch.pk}",
        back=reverse("upload", args=[curator.project.slug]),
        template="genomes/undo_import.html",
        batch=batch,
        name=history.name_files(history.describe_imports([batch])[0]["files"]),
        lists=[("What stays", result.kept), ("What is removed", result.removed)],
        most=MAX_LISTED,
    )


@require_http_methods(["GET", "POST"])
def duplicates(request: HttpRequest, slug: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    if request.method == "POST":
        try:
            first, second = (whole_number(request.POST.get(name)) or 0 for name in ("first", "second"))
            done = decide_duplicate(first=first, second=second, keep=request.POST.get("keep", ""), by=curator)
            messages.success(request, done)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(f"{reverse('duplicates', args=[slug])}?page={whole_number(request.GET.get('page')) or 1}")
    state = DUPLICATES.state_for(curator)
    page = paginate(request, still_open(curator.project, state.data or []), 20)
    ids = {pk for pair in page for pk in pair[:2]}
    papers = Paper.objects.in_bulk(ids)
    with_genome = set(Genome.objects.filter(paper__in=ids).values_list("paper", flat=True))
    context = {
        "state": state,
        "page": page,
        "pairs": [
            (papers[first], papers[second], reason)
            for first, second, reason in page
            if {first, second} <= papers.keys()
        ],
        "with_genome": with_genome,
        "merges": Merge.objects.filter(paper__project=curator.project).select_related("paper").order_by("-pk")[:50],
    }
    return render(request, "genomes/duplicates.html", context)


@require_http_methods(["GET", "POST"])
def paper_lookup(request: HttpRequest, slug: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    form = LookupForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect(lookup.start_lookup(text=form.cleaned_data["ids"], by=curator))
    context = {"form": form, "switched_off": "" if lookups_are_on() else SWITCHED_OFF}
    return render(request, "genomes/lookup.html", context, status=status_of(form))
