"""Every page and API route of the app."""

from django.urls import path

from ideagene.web.throttling import costly, costly_post, costly_unless_polled
from ideation.api import entities as entities_api
from ideation.api import ideas as ideas_api
from ideation.api import paper_drafts as drafts_api
from ideation.api import ratings as ratings_api
from ideation.api import readings as readings_api
from ideation.api import rubrics as rubrics_api
from ideation.views import entities, ideas, paper_drafts, ratings, readings, rubrics

PROJECT_API = "api/v1/projects/<slug:slug>"
DRAFT = "paper-drafts/<int:paper_draft_id>"

urlpatterns = [
    # Ideas
    path("p/<slug:slug>/ideas/", ideas.ideas, name="ideas"),
    path("p/<slug:slug>/ideas/new/", costly_post(ideas.start), name="ideas-start"),
    path("p/<slug:slug>/ideas/arena/", ideas.arena, name="ideas-arena"),
    path("genes/<int:gene_id>/idea/", costly_post(ideas.start_limitation), name="idea-from-limitation"),
    path("ideas/<int:idea_id>/", ideas.idea, name="idea"),
    path("ideas/<int:idea_id>/note/", ideas.note, name="idea-note"),
    path("ideas/<int:idea_id>/continue/", ideas.resume, name="idea-continue"),
    path("ideas/<int:idea_id>/edit/<str:stage>/", ideas.edit, name="idea-edit"),
    path("ideas/<int:idea_id>/markdown/", ideas.markdown, name="idea-markdown"),
    path(f"{PROJECT_API}/ideas/", costly_post(ideas_api.ideas), name="api-ideas"),
    path(f"{PROJECT_API}/ideas/arena/", ideas_api.arena, name="api-ideas-arena"),
    path(f"{PROJECT_API}/idea-runs/", ideas_api.all_runs, name="api-idea-runs"),
    path("api/v1/genes/<int:gene_id>/idea/", costly_post(ideas_api.limitation_idea), name="api-limitation-idea"),
    path("api/v1/ideas/<int:idea_id>/", ideas_api.idea, name="api-idea"),
    path("api/v1/ideas/<int:idea_id>/note/", ideas_api.note, name="api-idea-note"),
    path("api/v1/ideas/<int:idea_id>/edit/", ideas_api.edit, name="api-idea-edit"),
    path("api/v1/ideas/<int:idea_id>/continue/", ideas_api.resume, name="api-idea-continue"),
    path("api/v1/ideas/<int:idea_id>/markdown/", ideas_api.markdown, name="api-idea-markdown"),
    *ideas.RUN_PAGES.urls(),
    *ideas_api.RUN_API.urls(),
    # Drafts of papers
    path("p/<slug:slug>/place/", costly_post(paper_drafts.own_drafts), name="paper-drafts"),
    path(f"{DRAFT}/", costly_unless_polled(paper_drafts.show), name="paper-draft"),
    path(f"{DRAFT}/parents/", paper_drafts.parents, name="paper-draft-parents"),
    path(f"{DRAFT}/edit/", costly_post(paper_drafts.edit), name="paper-draft-edit"),
    path(f"{DRAFT}/text/", paper_drafts.download_text, name="paper-draft-text"),
    path(f"{DRAFT}/delete/", paper_drafts.delete, name="paper-draft-delete"),
    path(f"{DRAFT}/join/", paper_drafts.join, name="paper-draft-join"),
    path(f"{PROJECT_API}/paper-drafts/", costly_post(drafts_api.own_drafts), name="api-paper-drafts"),
    path(f"api/v1/{DRAFT}/", costly(drafts_api.draft, ("PATCH",)), name="api-paper-draft"),
    path(f"api/v1/{DRAFT}/parents/", costly(drafts_api.parents), name="api-paper-draft-parents"),
    path(f"api/v1/{DRAFT}/join/", drafts_api.join, name="api-paper-draft-join"),
    # What a model reads in a draft
    path(f"{DRAFT}/reading/", costly_post(readings.reading), name="paper-draft-reading"),
    path(f"{DRAFT}/reading/cancel/", readings.cancel, name="paper-draft-reading-cancel"),
    path(f"{DRAFT}/reading/discard/", readings.discard, name="paper-draft-reading-discard"),
    path(f"api/v1/{DRAFT}/reading/", costly_post(readings_api.reading), name="api-paper-draft-reading"),
    path(f"api/v1/{DRAFT}/reading/cancel/", readings_api.cancel, name="api-paper-draft-reading-cancel"),
    path(f"{PROJECT_API}/reading-runs/", readings_api.all_runs, name="api-reading-runs"),
    *readings.RUN_PAGES.urls(),
    *readings_api.RUN_API.urls(),
    # Entities
    path("p/<slug:slug>/entities/", costly_post(entities.entities), name="entities"),
    path(f"{PROJECT_API}/entities/", costly_post(entities_api.entities), name="api-entities"),
    path(f"{PROJECT_API}/entities/neighbours/", costly_post(entities_api.neighbours), name="api-neighbours"),
    path(f"{PROJECT_API}/entities/naming/", costly_post(entities_api.entity_naming), name="api-entity-naming"),
    # Ratings
    path("p/<slug:slug>/ratings/", costly_unless_polled(ratings.ratings), name="ratings"),
    path("p/<slug:slug>/ratings/papers/", ratings.rated_papers, name="rated-papers"),
    path(f"{PROJECT_API}/ratings/", ratings_api.ratings, name="api-ratings"),
    path(f"{PROJECT_API}/ratings/report/", costly(ratings_api.report), name="api-rating-report"),
    path(f"{PROJECT_API}/ratings/papers/", ratings_api.papers, name="api-rated-papers"),
    # Rubrics
    path("p/<slug:slug>/rubrics/", costly_post(rubrics.rubrics), name="rubrics"),
    path("p/<slug:slug>/rubrics/<str:criterion>/", rubrics.rubric, name="rubric"),
    path(f"{PROJECT_API}/rubrics/", costly_post(rubrics_api.rubrics), name="api-rubrics"),
    path(f"{PROJECT_API}/rubrics/<str:criterion>/", rubrics_api.rubric, name="api-rubric"),
    path(f"{PROJECT_API}/rubrics/<str:criterion>/activate/", rubrics_api.activate, name="api-rubric-activate"),
    path(f"{PROJECT_API}/rubrics/<str:criterion>/trial/", rubrics_api.trial, name="api-rubric-trial"),
]
