from django.urls import path

from arena.battles import api, views

urlpatterns = [
    path("p/<slug:slug>/arena/battles/", views.battles, name="arena-battles"),
    path("battles/<int:battle_id>/", views.battle, name="battle"),
    path("battle-runs/<int:model_run_id>/", views.steer_run, name="battle-run"),
    path("lineages/<int:lineage_id>/outline/", views.outline, name="lineage-outline"),
    path("api/v1/projects/<slug:slug>/battle-runs/", api.start, name="api-battle-runs"),
    path("api/v1/battle-runs/<int:model_run_id>/", api.run, name="api-battle-run"),
]
