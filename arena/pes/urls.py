from django.urls import path

from arena.pes import api, following, schemas, starting, views
from ideagene.llm.routes import RunRoutes

urlpatterns = [
    path("p/<slug:slug>/arena/pes/", views.report, name="arena-pes"),
    path("p/<slug:slug>/arena/pes/scores/", views.scores, name="arena-pes-scores"),
    path("api/v1/projects/<slug:slug>/pes/", api.figures, name="api-pes"),
    path("api/v1/projects/<slug:slug>/pes/scores/", api.scores, name="api-pes-scores"),
    path("api/v1/proposals/<int:proposal_id>/pes/", api.proposal, name="api-proposal-pes"),
    path("api/v1/projects/<slug:slug>/pes-runs/", api.pes_runs, name="api-pes-runs"),
    *RunRoutes("pes", starting.pes_runs, "arena/pes/run.html", views.run_page, following.describe, schemas.RUN).urls(),
]
