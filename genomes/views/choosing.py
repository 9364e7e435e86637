"""The lists inside the choosers of papers and of lineages."""

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

from genomes.choosing import choosable_ids, find_choices, find_lineages
from genomes.models import Paper, PaperText
from ideagene import access
from ideagene.models import Role
from ideagene.web.choosers import chooser_response


@require_http_methods(["GET", "POST"])
def paper_choices(request: HttpRequest, slug: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    has_text = Exists(PaperText.objects.filter(paper=OuterRef("pk"), is_replaced=False))
    return chooser_response(
        request,
        find=lambda words, scope: find_choices(curator, words, scope).values_list("pk", flat=True),
        load=lambda ids: Paper.objects.filter(pk__in=ids).annotate(has_text=has_text).order_by("title_key", "pk"),
        choosable=lambda: choosable_ids(curator.project),
        no_match="No paper matches.",
    )


@require_http_methods(["GET", "POST"])
def lineage_choices(request: HttpRequest, slug: str) -> HttpResponse:
    project = access.member_of(request, slug, Role.CURATOR).project
    return chooser_response(
        request,
        find=lambda words, _scope: find_lineages(project, words),
        load=lambda ids: project.lineages.filter(pk__in=ids).order_by("title", "pk"),
        choosable=lambda: set(project.lineages.values_list("pk", flat=True)),
        no_match="No lineage matches.",
    )
