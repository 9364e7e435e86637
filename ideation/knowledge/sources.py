"""A project's store."""

from collections import Counter
from dataclasses import dataclass

from genomes.models import Paper
from genomes.similarity.texts import text_to_compare
from ideagene.models import Project
from ideation.knowledge.names import Finder
from ideation.knowledge.neighbours import abstracts_of
from ideation.knowledge.phrases import key_phrases
from ideation.knowledge.store import Mentions, Store


@dataclass
class Knowledge:
    store: Store
    finder: Finder

    def entities_of(self, paper: Paper) -> Counter[int]:
        return self.store.entities_of([str(paper.pk)])


def knowledge_of(project: Project) -> Knowledge:
    titles = dict(project.papers.order_by("pk").values_list("pk", "title"))
    abstracts = abstracts_of(titles)
    rows, aliases = key_phrases([text_to_compare(title, abstracts.get(pk)) for pk, title in titles.items()])
    store = Store(Mentions.of(zip(map(str, titles), rows, strict=True)))
    return Knowledge(store, Finder(store.names, store.totals, aliases.items()))
