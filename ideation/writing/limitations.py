"""Ideas that start from the atlas's open limitations."""

from django.db import transaction

from annotation.atlas.limitations import ChosenLimitation
from ideagene.errors import Forbidden, Refusal
from ideagene.llm.config import get_model
from ideagene.models import Member
from ideation.blinding import require_visible_ancestry, visible_ideas
from ideation.entities.neighbours import abstracts_of
from ideation.models import Idea, Variant
from ideation.writing.runs import start_writing
from ideation.writing.sources import ancestry_of, core_sources


@transaction.atomic
def start_from_limitation(*, limitation: ChosenLimitation, by: Member) -> tuple[Idea, bool]:
    """The limitation's idea, and whether it is new.

    Nobody was shown an estimate or asked about services, so it waits after each stage and asks no service.
    """
    project, paper, lineage = by.project, limitation.paper, limitation.lineage
    project.lock()
    for idea in paper.ideas.filter(is_steered=True).order_by("pk"):
        if idea.limitation and idea.limitation["gene"] in limitation.same_genes:
            return idea, False
    writer = get_model()
    if not abstracts_of([paper.pk]):
        raise Refusal(f"“{paper.title}” has no abstract or text to write from. Add one on the paper's page.")
    if not (ancestry := ancestry_of(paper, lineage)):
        raise Refusal(f"The lineage “{lineage}” has no genes for “{paper.title}” any more.")
    try:
        require_visible_ancestry(by, ancestry)
    except Forbidden:
        raise Forbidden("The writer is given genes and labels that a campaign could still ask you for.") from None
    # A person chose its subject, so it counts as steered: it does not show what its variant does alone.
    idea = Idea(project=project, paper=paper, variant=Variant.LINEAGE, lineage=lineage, is_steered=True)
    idea.pauses, idea.searches_services = True, False
    idea.sources = core_sources(paper)
    idea.sources["limitation"] = {"gene": limitation.gene, "content": limitation.content, "lineage": lineage.title}
    idea.sources["is_partial"] = True
    start_writing(project=project, ideas=[idea], writer=writer, by=by)
    if not visible_ideas(by).filter(pk=idea.pk).exists():
        raise Forbidden("Ideas from this paper are hidden from you, because you could still vote on them.")
    return idea, True
