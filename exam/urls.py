from django.urls import include, path

urlpatterns = [
    path("", include("exam.scoring.urls")),
    path("", include("exam.building.urls")),
    path("", include("exam.auditing.urls")),
    path("", include("exam.solving.urls")),
]
