"""Ideas with invented texts."""

from ideation.criteria import CRITERIA
from ideation.models.ideas import STAGES, DraftReview, Idea, IdeaDraft
from tests.support.drafting import add_papers


def finished_idea(project, paper=None, *, variant="full", texts=None, score=3, feedback="Say more.", **fields):
    """Made without a model. `score` may be a function of stage and criterion, where None is a failed review."""
    paper = paper or add_papers(project, name="Core")[0]
    core = {"id": paper.pk, "title": paper.title, "year": paper.year, "authors": [], "abstract": "An abstract."}
    sources = {"core": core, "references": [], "entities": [], "lineage": None, "remarks": []}
    idea = Idea.objects.create(
        project=project, paper=paper, variant=variant, sources=sources, **{"model_id": "tiny"} | fields
    )
    draft = None
    for stage in STAGES:
        text = (texts or {}).get(stage, f"The {stage} that follows from {paper.title}.")
        draft = IdeaDraft.objects.create(
            idea=idea, stage=stage, builds_on=draft, round=1, text=text, source="model", source_detail=idea.model_id
        )
        scores = {each.code: score(stage, each.code) if callable(score) else score for each in CRITERIA[stage]}
        DraftReview.objects.bulk_create(
            DraftReview(draft=draft, criterion=name, score=value, feedback=feedback, cause="" if value else "invalid")
            for name, value in scores.items()
        )
        setattr(idea, stage, draft)
    idea.state, idea.endings = Idea.State.DONE, dict.fromkeys(STAGES, "rounds")
    idea.save()
    return idea
