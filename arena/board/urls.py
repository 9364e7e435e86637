from django.urls import path

from arena.board import api, views

urlpatterns = [
    path("p/<slug:slug>/arena/leaderboard/", views.page, name="arena-board"),
    path("p/<slug:slug>/arena/leaderboard/file/", views.of_file, name="arena-board-file"),
    path("api/v1/projects/<slug:slug>/leaderboard/", api.leaderboard, name="api-leaderboard"),
    path("api/v1/projects/<slug:slug>/leaderboard/votes/", api.votes, name="api-leaderboard-votes"),
    path("api/v1/projects/<slug:slug>/leaderboard/file/", api.of_file, name="api-leaderboard-file"),
]
