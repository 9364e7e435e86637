from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from genomes.importing import readers
from genomes.importing.uploads import start_import
from ideagene.errors import Refusal
from ideagene.models import Role
from ideagene.projects import access


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    problem = ""
    if request.method == "POST":
        try:
            return redirect(start_import(files=request.FILES.getlist("files"), by=admin))
        except Refusal as refusal:
            problem = str(refusal)
    context = {
        "problem": problem,
        "formats": readers.READERS.names(),
        "max_bytes": readers.MAX_FILE_BYTES,
        "imports": admin.project.imports.filter(is_published=True).select_related("by__user").order_by("-pk")[:20],
    }
    return render(request, "genomes/upload.html", context, status=400 if problem else 200)
