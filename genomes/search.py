from django.db.models import Exists, OuterRef, Q, QuerySet

from genomes.models import Gene, Node, Paper
from ideagene.models import Project
from ideagene.text import clean_line, words_key

MAX_WORDS = 12


def search_papers(project: Project, query: str) -> QuerySet[Paper]:
    """Papers with every word in their details or in a current gene. Labels are never searched."""
    papers = project.papers.order_by("title_key", "pk")
    genomes = Node.objects.filter(paper=OuterRef(OuterRef("pk")), lineage__in=project.lineages.all())
    for word in clean_line(query).split()[:MAX_WORDS]:
        found = Q(Exists(Gene.objects.filter(genome__in=genomes.values("genome"), content__icontains=word)))
        if key := words_key(word):
            found |= Q(search_key__contains=key)
        papers = papers.filter(found)
    return papers
