from django.urls import path

from arena.board import api, views

urlpatterns = [
    path("p/<slug:slug>/arena/leaderboard/", views.page, name="arena-board"),
    path("p/<slug:slug>/arena/leaderboard/file/", views.of_file, name="arena-board-file"),
    path("api/v1/projects/<slug:slug>/leaderboard/", api.leaderboard, name="api-leaderboard"),
]
