"""The pages that make, list, show, compare and download releases."""

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotation import access, blinding
from annotation.campaigns.gold import IS_SINGLE
from annotation.forms.releases import ReleaseForm
from annotation.kinds import KINDS
from annotation.models import Item, Release
from annotation.models.campaigns import WITH_GOLD
from annotation.models.releases import lines_of
from annotation.releases import archives, builder, card, comparison
from annotation.releases.draft import describe_sections
from annotation.web import archive_response, manuscript_response, private_archive_response, private_manuscript_response
from ideagene.access import member_of
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Role
from ideagene.web.http import paginate

_CHECKBOXES = ("include_single", "include_full_text", "omit_pictures", "private_test", "atlas")


@require_http_methods(["GET", "POST"])
def release_list(request: HttpRequest, slug: str) -> HttpResponse:
    admin = member_of(request, slug, Role.VIEWER)
    form = ReleaseForm(request.POST if request.method == "POST" else None)
    checkboxes = {name: name in request.POST for name in _CHECKBOXES}
    if request.method == "GET" and (last := admin.project.releases.order_by("number").last()):
        # A test split that was private must not become public by an oversight.
        checkboxes["private_test"] = "private_test" in last.manifest
        form.initial = {key: value for key, value in last.manifest["options"].items() if key in ("split", "seed")}
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect(builder.start_release(by=admin, **form.cleaned_data, **checkboxes))
    page = paginate(request, admin.project.releases.select_related("by__user").order_by("-number"))
    gold = Item.objects.filter(campaign__project=admin.project, campaign__is_pilot=False, state__in=WITH_GOLD)
    gold = gold.filter(is_archived=False)
    context = {
        "form": form,
        "page": page,
        "releases": [(release, _left_out(release)) for release in page],
        # What several campaigns have settled is released once.
        "gold": gold.values("campaign__kind", "subject").distinct().count(),
        "outdated": len(KINDS["diff"].outdated(gold.filter(blinding.visible_to(admin), campaign__kind="diff"))),
        "holdings": describe_sections(admin.project),
        "singles": gold.filter(IS_SINGLE).count(),
        **checkboxes,
    }
    return render(request, "annotation/releases/list.html", context, status=status_of(form))


def _left_out(release: Release) -> list[tuple[int, str]]:
    reasons = release.manifest["left_out_reasons"]
    return [(count, reasons[code]) for code, count in sorted(release.manifest["left_out"].items()) if count]


@require_safe
def release_card(request: HttpRequest, release_id: int) -> HttpResponse:
    release, admin = access.release_for(request, release_id)
    blinding.require_releases_visible(admin, release)
    text = card.without_front_matter(b"".join(lines_of(release, archives.CARD)).decode())
    # The page has its own top heading.
    text = text.partition("\n\n")[2]
    return render(request, "annotation/releases/card.html", {"release": release, "card": text})


@require_safe
def compare(request: HttpRequest, release_id: int) -> HttpResponse:
    release, admin = access.release_for(request, release_id)
    other = access.compared_with(request, release)
    old, new = sorted([release, other], key=lambda each: each.number)
    state = comparison.request_comparison(old, new, admin)
    others = admin.project.releases.exclude(pk=release.pk).order_by("-number")
    context = {"release": release, "other": other, "old": old, "new": new, "others": others, "state": state}
    if state.data:
        context |= {**state.data, "page": paginate(request, state.data["changes"])}
    return render(request, "annotation/releases/comparison.html", context)


@require_safe
def download(request: HttpRequest, release_id: int) -> FileResponse:
    return archive_response(*access.release_for(request, release_id))


@require_safe
def download_private(request: HttpRequest, release_id: int) -> FileResponse:
    return private_archive_response(*access.release_for(request, release_id, Role.ADMIN))


@require_safe
def manuscript(request: HttpRequest, release_id: int) -> HttpResponse:
    return manuscript_response(*access.release_for(request, release_id))


@require_safe
def private_manuscript(request: HttpRequest, release_id: int) -> HttpResponse:
    return private_manuscript_response(*access.release_for(request, release_id, Role.ADMIN))
