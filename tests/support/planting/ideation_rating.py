from ideation.criteria import ALL_CRITERIA
from ideation.rubrics.versions import activate, edit_rubric
from tests.support.ideas import finished_idea
from tests.support.lab import lease
from tests.support.ratings import rate_all, rating_campaign

FILLERS = {"criterion": lambda project: ["problem.clarity"]}
QUERIES = {"subset": ["blind"], "model": [], "exhibit": ["ratings", "variants"], "as": []}


def plant(scene):
    """Another has rated an idea that the viewer holds."""
    score, variant = (2, "core_only") if scene.label == "speciation" else (5, "no_entities")
    paper = scene.project.papers.order_by("pk")[1]
    idea = finished_idea(scene.project, paper, variant=variant, score=score, model_id=scene.canary("rated-model"))
    campaign = rating_campaign(scene.project, groups=[paper.pk], overlap=2)
    rate_all(campaign, scene.lab.ann, lambda idea: score, scene.canary("rating"))
    lease(campaign, scene.viewer)
    rubric = edit_rubric(criterion=ALL_CRITERIA[0], text="Score generously.", by=scene.lab.lead)
    activate(criterion=ALL_CRITERIA[0], version=rubric.version, by=scene.lab.lead)
    tried = {"idea": idea.pk, "draft": idea.problem_id, "paper": paper.pk, "title": scene.canary("rubric-trial")}
    rubric.trials.create(
        model_id="tiny", constant=3, items=[tried | {"people": [score], "rubric": score, "default": 3}]
    )
