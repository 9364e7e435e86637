from functools import partial

from django.apps import AppConfig
from django.db.models.signals import pre_delete
from django.utils.translation import gettext_lazy as _

HELP_SECTIONS = {
    "how-to/generate-ideas.md#write-ideas": "idea*",
    "how-to/generate-ideas.md#choose-the-entities": "entities",
    "how-to/generate-ideas.md#have-people-rate-them": "ratings rated-papers",
    "how-to/generate-ideas.md#improve-the-rubrics": "rubric*",
    "how-to/place-a-draft.md#find-its-parents": "paper-draft*",
    "how-to/place-a-draft.md#ask-a-model-to-read-it": "paper-draft-reading* reading-run*",
    "how-to/place-a-draft.md#change-or-remove-it": "paper-draft-edit paper-draft-delete paper-draft-join",
}


class IdeationConfig(AppConfig):
    name = "ideation"

    def ready(self) -> None:
        from annotation.atlas.limitations import LIMITATION_ACTIONS, LimitationAction
        from annotation.kinds import KINDS
        from arena.blinding import paper_proposals_read
        from genomes.papers.hooks import PAPER_HOOKS, PaperHooks
        from ideagene.demo import LATE_PARTS
        from ideagene.jobs.worker import NETWORK_TASKS, TASKS
        from ideagene.models import Role
        from ideagene.projects.pages import PAGE_PARTS, READERS_OF_RESULTS, WORKERS, PageParts, Place, Tab
        from ideation import blinding, demo, papers
        from ideation.entities import builds, neighbours
        from ideation.models import PaperDraft
        from ideation.paper_drafts import edits, results
        from ideation.paper_drafts.reading.runs import READING, stop_reading
        from ideation.rating.kind import RatingKind
        from ideation.rating.results import RATINGS
        from ideation.rubrics import induction
        from ideation.tasks import build_entity_store, fetch_neighbours
        from ideation.writing import rounds

        KINDS.add(RatingKind.code, RatingKind())

        paper_proposals_read.connect(blinding.record_ancestry_seen)
        PAPER_HOOKS.add("ideation", PaperHooks(refresh=papers.refresh_rating_items, merge=papers.merge_learnt_papers))

        for report in RATINGS, results.RANKING, results.READING:
            report.register()
        pre_delete.connect(edits.forget_results, sender=PaperDraft)
        TASKS.add(builds.BUILD_TASK, build_entity_store)
        TASKS.add(neighbours.FETCH_TASK, fetch_neighbours)
        NETWORK_TASKS.add(neighbours.FETCH_TASK)
        builds.NAMING.register()
        rounds.WRITING.register()
        induction.INDUCING.register()
        READING.register()
        pre_delete.connect(stop_reading, sender=PaperDraft)

        LIMITATION_ACTIONS.add("idea", LimitationAction(_("Start an idea"), "idea-from-limitation"))

        tab = partial(Tab, role=READERS_OF_RESULTS, place=Place.BENCHMARK)
        tabs = {
            "paper-drafts": Tab(
                _("Place a draft"), 35, (*WORKERS, Role.CURATOR), place=Place.LIBRARY, pages="paper-draft* reading-run*"
            ),
            "ideas": tab(_("Ideas"), 70, begins_group=True, pages="idea*"),
            "entities": tab(_("Entities"), 71),
            "ratings": tab("Ratings", 72, role=Role.VIEWER, pages="rated-papers"),
            "rubrics": tab("Rubrics", 73, role=Role.ADMIN, pages="rubric"),
        }
        PAGE_PARTS.add("ideation", PageParts(help_sections=HELP_SECTIONS, tabs=tabs))

        LATE_PARTS.add("ideas", demo.add_ideas)
        LATE_PARTS.add("ratings", demo.add_ratings)
