from django.urls import path

from genomes.extraction import api, views

urlpatterns = [
    path("p/<slug:slug>/drafts/", views.drafts, name="drafts"),
    path("draft-runs/<int:model_run_id>/", views.run, name="draft-run"),
    path("draft-runs/<int:model_run_id>/cancel/", views.cancel, name="draft-run-cancel"),
    path("draft-runs/<int:model_run_id>/retry/", views.retry, name="draft-run-retry"),
    path("api/v1/projects/<slug:slug>/models/", api.models, name="api-models"),
    path("api/v1/projects/<slug:slug>/draft-runs/", api.draft_runs, name="api-draft-runs"),
    path("api/v1/draft-runs/<int:model_run_id>/", api.run, name="api-draft-run"),
    path("api/v1/draft-runs/<int:model_run_id>/cancel/", api.cancel, name="api-draft-run-cancel"),
    path("api/v1/draft-runs/<int:model_run_id>/retry/", api.retry, name="api-draft-run-retry"),
]
