from django.urls import path

from annotation.routing import api, views

urlpatterns = [
    path("campaigns/<int:campaign_id>/workload/", views.workload, name="campaign-workload"),
    path("p/<slug:slug>/domains/", views.domains, name="domains"),
    path("people/<int:member_id>/domains/", views.member_domains, name="member-domains"),
    path("api/v1/campaigns/<int:campaign_id>/workload/", api.workload, name="api-workload"),
    path("api/v1/projects/<slug:slug>/domains/", api.domains, name="api-domains"),
]
