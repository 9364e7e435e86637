from django.urls import include, path

urlpatterns = [
    path("", include("arena.proposals.urls")),
    path("", include("arena.pes.urls")),
    path("", include("arena.battles.urls")),
    path("", include("arena.board.urls")),
]
