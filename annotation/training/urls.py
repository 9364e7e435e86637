from django.urls import path

from annotation.training.views import api, lessons, pilots

urlpatterns = [
    path("p/<slug:slug>/pilots/new/<slug:kind>/", pilots.new, name="pilot-new"),
    path("campaigns/<int:campaign_id>/pilot/", pilots.pilot, name="pilot"),
    path("items/<int:item_id>/discussion/", pilots.discuss, name="pilot-item"),
    path("campaigns/<int:campaign_id>/training/", lessons.training, name="training"),
    path("campaigns/<int:campaign_id>/training/choose/", lessons.choose, name="training-choose"),
    path("campaigns/<int:campaign_id>/training/remove/", lessons.remove, name="training-remove"),
    path("campaigns/<int:campaign_id>/training/people/", lessons.decide, name="training-decide"),
    path("assignments/<int:assignment_id>/feedback/", lessons.feedback, name="feedback"),
    path("api/v1/projects/<slug:slug>/pilots/", api.open_pilot, name="api-open-pilot"),
    path("api/v1/campaigns/<int:campaign_id>/forecast/", api.pilot_forecast, name="api-forecast"),
    path("api/v1/campaigns/<int:campaign_id>/training/", api.training, name="api-training"),
    path("api/v1/campaigns/<int:campaign_id>/training/people/", api.decide, name="api-training-decide"),
]
