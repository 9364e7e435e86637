from argparse import ArgumentParser
from typing import Any

from genomes.models import PaperText
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.projects.creation import project_named
from ideagene.text import count_of


class Command(ProductCommand):
    help = "List a project's papers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)

    def run(self, **options: Any) -> Outcome:
        project = project_named(options["project"])
        texts = PaperText.objects.filter(paper__project=project, kind=PaperText.Kind.ABSTRACT)
        # Newest first, so that a paper's first abstract is the one that stays in the dictionary.
        abstracts = dict(texts.order_by("-pk").values_list("paper", "content"))
        papers = list(project.papers.order_by("pk"))
        rows = [
            {
                "id": paper.pk,
                "title": paper.title,
                "year": paper.year,
                "authors": paper.authors,
                "venue": paper.venue or None,
                "doi": paper.doi or None,
                "arxiv_id": paper.arxiv_id or None,
                "abstract": abstracts.get(paper.pk),
            }
            for paper in papers
        ]
        lines = [f"{paper.year or '':<6}{paper.title}" for paper in papers]
        return Outcome({"papers": rows}, "\n".join([*lines, count_of(len(papers), "paper")]))
