from django.urls import path

from genomes.importing import views

urlpatterns = [
    path("p/<slug:slug>/import/", views.upload, name="upload"),
]
