from django.urls import path

from annotation.auditing import api, views

urlpatterns = [
    path("p/<slug:slug>/audit/", views.audit, name="audit"),
    path("api/v1/projects/<slug:slug>/audit/", api.audit, name="api-audit"),
]
