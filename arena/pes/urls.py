from django.urls import path

from arena.pes import api, views

urlpatterns = [
    path("p/<slug:slug>/arena/pes/", views.report, name="arena-pes"),
    path("p/<slug:slug>/arena/pes/scores/", views.scores, name="arena-pes-scores"),
    path("arena/pes-runs/<int:model_run_id>/", views.run, name="pes-run"),
    path("arena/pes-runs/<int:model_run_id>/cancel/", views.cancel, name="pes-run-cancel"),
    path("arena/pes-runs/<int:model_run_id>/retry/", views.retry, name="pes-run-retry"),
    path("api/v1/projects/<slug:slug>/pes/", api.figures, name="api-pes"),
    path("api/v1/projects/<slug:slug>/pes/scores/", api.scores, name="api-pes-scores"),
    path("api/v1/proposals/<int:proposal_id>/pes/", api.proposal, name="api-proposal-pes"),
    path("api/v1/projects/<slug:slug>/pes-runs/", api.pes_runs, name="api-pes-runs"),
    path("api/v1/pes-runs/<int:model_run_id>/", api.run, name="api-pes-run"),
    path("api/v1/pes-runs/<int:model_run_id>/cancel/", api.cancel, name="api-pes-run-cancel"),
    path("api/v1/pes-runs/<int:model_run_id>/retry/", api.retry, name="api-pes-run-retry"),
]
