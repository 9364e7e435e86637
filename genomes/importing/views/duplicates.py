from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from genomes.importing.duplicates import doubtful_pairs, keep_apart
from genomes.importing.uniting import merge_papers
from genomes.models import Genome, Merge, Paper
from ideagene.errors import Outdated, Refusal
from ideagene.models import Member, Role
from ideagene.projects import access
from ideagene.web.requests import page_of, whole_number


@require_http_methods(["GET", "POST"])
def duplicates(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "POST":
        try:
            messages.success(request, _settle(request, admin))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(f"{reverse('duplicates', args=[slug])}?page={whole_number(request.GET.get('page')) or 1}")
    page = page_of(request, doubtful_pairs(admin.project), 20)
    ids = {pk for pair in page for pk in pair[:2]}
    papers = Paper.objects.in_bulk(ids)
    with_genome = set(Genome.objects.filter(paper__in=ids).values_list("paper", flat=True))
    context = {
        "page": page,
        "pairs": [
            (papers[first], papers[second], reason, {first, second} <= with_genome)
            for first, second, reason in page
            if {first, second} <= papers.keys()
        ],
        "with_genome": with_genome,
        "merges": Merge.objects.filter(paper__project=admin.project).select_related("paper").order_by("-pk")[:50],
    }
    return render(request, "genomes/duplicates.html", context)


def _settle(request: HttpRequest, admin: Member) -> str:
    ids = [whole_number(request.POST.get(name)) or 0 for name in ("first", "second")]
    papers = admin.project.papers.in_bulk(ids)
    if len(papers) < 2:
        raise Outdated("One of these papers has already been merged.")
    first, second = (papers[pk] for pk in ids)
    match request.POST.get("keep"):
        case "both":
            keep_apart(first=first, second=second)
            return "They stay two papers."
        case "first":
            return f"Merged into “{merge_papers(first=first, second=second, by=admin).title}”."
        case "second":
            return f"Merged into “{merge_papers(first=second, second=first, by=admin).title}”."
    raise Refusal("Choose whether to merge the papers or to keep them apart.")
