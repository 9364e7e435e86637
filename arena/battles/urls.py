from django.urls import path

from arena.battles import api, views

urlpatterns = [
    path("p/<slug:slug>/arena/battles/", views.battles, name="arena-battles"),
    path("battles/<int:battle_id>/", views.battle, name="battle"),
    path("battle-runs/<int:model_run_id>/", views.run, name="battle-run"),
    path("lineages/<int:lineage_id>/outline/", views.outline, name="lineage-outline"),
    path("api/v1/battles/<int:battle_id>/", api.battle, name="api-battle"),
    path("api/v1/projects/<slug:slug>/battle-runs/", api.battle_runs, name="api-battle-runs"),
    path("api/v1/battle-runs/<int:model_run_id>/", api.run, name="api-battle-run"),
    path("api/v1/battle-runs/<int:model_run_id>/cancel/", api.cancel, name="api-battle-run-cancel"),
    path("api/v1/battle-runs/<int:model_run_id>/retry/", api.retry, name="api-battle-run-retry"),
]
