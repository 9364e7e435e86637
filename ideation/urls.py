from django.urls import include, path

urlpatterns = [
    path("", include("ideation.knowledge.urls")),
    path("", include("ideation.writing.urls")),
    path("", include("ideation.rating.urls")),
    path("", include("ideation.rubrics.urls")),
]
