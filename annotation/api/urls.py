from django.urls import path

from annotation.api import views

urlpatterns = [
    path("campaigns/<int:campaign_id>/", views.campaign, name="api-campaign"),
    path("campaigns/<int:campaign_id>/agreement/", views.campaign_agreement, name="api-agreement"),
    path("campaigns/<int:campaign_id>/next/", views.next_assignment, name="api-next"),
    path("assignments/<int:assignment_id>/answer/", views.answer, name="api-answer"),
    path("assignments/<int:assignment_id>/skip/", views.skip, name="api-skip"),
    path("assignments/<int:assignment_id>/flag/", views.flag, name="api-flag"),
    path("campaigns/<int:campaign_id>/next-conflict/", views.next_conflict, name="api-next-conflict"),
    path("conflicts/<int:conflict_id>/ruling/", views.ruling, name="api-ruling"),
]
