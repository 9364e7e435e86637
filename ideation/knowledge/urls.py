from django.urls import path

from ideation.knowledge import api, views

urlpatterns = [
    path("p/<slug:slug>/entities/", views.entities, name="entities"),
    path("api/v1/projects/<slug:slug>/entities/", api.entities, name="api-entities"),
    path("api/v1/projects/<slug:slug>/entities/neighbours/", api.neighbours, name="api-neighbours"),
    path("api/v1/projects/<slug:slug>/entities/naming/", api.entity_naming, name="api-entity-naming"),
]
