"""The entities that a writer is offered for some papers."""

import random
from collections import Counter
from collections.abc import Sequence

from genomes.models import Paper
from genomes.similarity.texts import text_to_compare
from ideagene.models import Project
from ideation.knowledge.neighbours import Neighbour, abstracts_of
from ideation.knowledge.sources import knowledge_of
from ideation.knowledge.store import Suggestion


def suggest(
    project: Project, papers: Sequence[Paper | Neighbour], top: int = 30, include_known: bool = False
) -> list[Suggestion]:
    """The best first. It may have to build the store, so call it in a job or a command."""
    knowledge = knowledge_of(project)
    abstracts = abstracts_of(each.pk for each in papers if isinstance(each, Paper))
    query: Counter[int] = Counter()
    known: set[int] = set()
    for each in papers:
        if isinstance(each, Paper):
            paper, text = each, text_to_compare(each.title, abstracts.get(each.pk))
        else:
            paper, text = each.paper, text_to_compare(each.record.title, each.record.abstract)
        in_text = knowledge.finder.find(text)
        query += (knowledge.entities_of(paper) if paper else None) or in_text
        known |= in_text.keys()
    return knowledge.store.suggest(query, top, () if include_known else known | query.keys())


def random_entities(project: Project, n: int, seed: int) -> list[str]:
    """The control: names drawn evenly from the whole store."""
    names = sorted(knowledge_of(project).store.names)
    return random.Random(seed).sample(names, min(n, len(names)))
