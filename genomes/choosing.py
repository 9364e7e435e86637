"""The papers and lineages that the chooser offers: its scopes, its search, and the check of what was ticked."""

from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from genomes.importing import history
from genomes.models import Node, Paper, Screening
from genomes.papers.catalog import search_papers
from ideagene.db.conditions import written_out
from ideagene.errors import Outdated
from ideagene.models import Member, Project
from ideagene.text import find_by_words, shorten, whole_number


def list_scopes(project: Project, most_lineages: int) -> dict[str, list[tuple[str, str]]]:
    """By heading, the code and name of each part of the library to which a search can be kept.

    A few lineages are listed. Among more than `most_lineages`, people find one by its words."""
    lineages = list(project.lineages.order_by("title", "pk").values_list("pk", "title")[: most_lineages + 1])
    listed = [(f"lineage-{pk}", shorten(title, 60)) for pk, title in lineages]
    if len(lineages) > most_lineages:
        listed = [("lineages", "In a lineage whose title has these words")]
    imports = history.name_latest_imports(project)
    screened = [("include", "Included"), ("maybe", "Maybe")] if project.screenings.exists() else []
    return {
        "Screened": screened,
        "Added by an import": [(f"import-{pk}", shorten(name, 60)) for pk, name in imports],
        "In a lineage": [("outside", "In no lineage"), *listed] if lineages else [],
    }


def find_choices(member: Member, query: str, scope: str) -> QuerySet[Paper]:
    if scope == "lineages":
        held = Node.objects.filter(lineage__in=written_out(find_lineages(member.project, query)))
        return search_papers(member, "").filter(pk__in=held.values("paper"))
    papers = search_papers(member, query)
    name, _, number = scope.partition("-")
    pk = whole_number(number) or 0
    nodes = Node.objects.filter(paper=OuterRef("pk"), lineage__in=member.project.lineages.all())
    screened = member.project.screenings.filter(is_current=True, decision=name)
    is_proposed = Q(lineage__candidates__key=F("key"))
    if name == Screening.Decision.INCLUDE:
        # That decision stands only while the paper is in the lineage.
        is_proposed &= Q(lineage__nodes__paper=F("lineage__candidates__paper"))
    candidates = screened.filter(is_proposed).values("lineage__candidates__paper")
    is_screened = Q(pk__in=screened.values("paper")) | Q(pk__in=candidates)
    conditions = {
        Screening.Decision.INCLUDE.value: is_screened,
        Screening.Decision.MAYBE.value: is_screened,
        "outside": ~Q(Exists(nodes)),
        "lineage": Q(Exists(nodes.filter(lineage=pk))),
        "import": Q(batch=pk) | Q(batch__first=pk),
    }
    return papers.filter(conditions.get(name, Q()))


def find_lineages(project: Project, query: str) -> list[int]:
    """The ids of the lineages with every word in their title, domain or key, by title."""
    rows = project.lineages.order_by("title", "pk").values_list("pk", "title", "domain", "key")
    return find_by_words(((pk, " ".join(details)) for pk, *details in rows), query)


def choosable_ids(project: Project) -> set[int]:
    return set(project.papers.filter(is_archived=False).values_list("pk", flat=True))


def require_choosable(project: Project, ids: Collection[int]) -> None:
    if ids and (gone := set(ids) - choosable_ids(project)):
        raise Outdated(f"{project} has no paper with the id {min(gone)}, or it has been archived, merged or deleted.")
