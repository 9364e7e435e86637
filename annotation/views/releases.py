from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotation import releases
from annotation.models import Item, Release
from annotation.models.campaigns import WITH_GOLD
from ideagene.models import Role
from ideagene.projects import access
from ideagene.web.requests import page_of


@require_http_methods(["GET", "POST"])
def release_list(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "POST":
        return redirect(releases.start_release(by=admin, include_single="include_single" in request.POST))
    page = page_of(request, admin.project.releases.select_related("by__user").order_by("-number"))
    gold = Item.objects.filter(campaign__project=admin.project, campaign__is_pilot=False, state__in=WITH_GOLD)
    context = {
        "page": page,
        "releases": [(release, _left_out(release)) for release in page],
        "gold": gold.count(),
        "singles": gold.filter(state=Item.State.AGREED, overlap=1).count(),
    }
    return render(request, "annotation/releases.html", context)


def _left_out(release: Release) -> list[tuple[int, str]]:
    reasons = release.manifest["left_out_reasons"]
    return [(count, reasons[code]) for code, count in sorted(release.manifest["left_out"].items()) if count]


@require_safe
def download(request: HttpRequest, release_id: int) -> FileResponse:
    release, admin = access.load(request, Release.objects.all(), release_id, Role.ADMIN)
    name = f"{admin.project.slug}-release-{release.number}.zip"
    return FileResponse(releases.archive_for(release, admin).open("rb"), as_attachment=True, filename=name)
