from django.urls import path

from annotation.people import api, views

urlpatterns = [
    path("campaigns/<int:campaign_id>/people/", views.people, name="campaign-people"),
    path("campaigns/<int:campaign_id>/hours/", views.campaign_hours, name="campaign-hours"),
    path("p/<slug:slug>/hours/", views.project_hours, name="project-hours"),
    path("assignments/<int:assignment_id>/time/", views.assignment_time, name="assignment-time"),
    path("conflicts/<int:conflict_id>/time/", views.conflict_time, name="conflict-time"),
    path("api/v1/campaigns/<int:campaign_id>/people/", api.people, name="api-people"),
    path("api/v1/campaigns/<int:campaign_id>/hours/", api.hours, name="api-hours"),
]
