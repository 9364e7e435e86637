from django.urls import path

from exam.building import api, views

urlpatterns = [
    path("p/<slug:slug>/exams/build/", views.start, name="exam-build"),
    path("exam-builds/<int:build_id>/", views.report, name="exam-build-report"),
    path("api/v1/projects/<slug:slug>/exam-builds/", api.listing, name="api-exam-builds"),
    path("api/v1/exam-build-jobs/<int:job_id>/", api.job, name="api-exam-build-job"),
]
