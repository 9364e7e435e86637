from django.urls import path

from annotation.api import opening, releases, views

urlpatterns = [
    path("projects/<slug:slug>/campaigns/", opening.open_campaign, name="api-open-campaign"),
    path("projects/<slug:slug>/releases/", releases.release_list, name="api-releases"),
    path("releases/<int:release_id>/", releases.release, name="api-release"),
    path("releases/<int:release_id>/download/", releases.download, name="api-release-download"),
    path("releases/<int:release_id>/compare/", releases.compare, name="api-release-compare"),
    path("campaigns/<int:campaign_id>/status/", opening.set_status, name="api-campaign-status"),
    path("campaigns/<int:campaign_id>/controls/", opening.controls, name="api-controls"),
    path("campaigns/<int:campaign_id>/", views.campaign, name="api-campaign"),
    path("campaigns/<int:campaign_id>/agreement/", views.campaign_agreement, name="api-agreement"),
    path("campaigns/<int:campaign_id>/export/", views.export, name="api-campaign-export"),
    path("campaigns/<int:campaign_id>/next/", views.next_assignment, name="api-next"),
    path("assignments/<int:assignment_id>/answer/", views.answer, name="api-answer"),
    path("assignments/<int:assignment_id>/skip/", views.skip, name="api-skip"),
    path("assignments/<int:assignment_id>/flag/", views.flag, name="api-flag"),
    path("campaigns/<int:campaign_id>/next-conflict/", views.next_conflict, name="api-next-conflict"),
    path("conflicts/<int:conflict_id>/ruling/", views.ruling, name="api-ruling"),
]
