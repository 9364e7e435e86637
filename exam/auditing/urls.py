from django.urls import path

from exam.auditing import api, views

urlpatterns = [
    path("p/<slug:slug>/exams/audit/", views.latest, name="exam-audit"),
    path("exams/<int:exam_id>/audit/", views.findings, name="exam-findings"),
    path("api/v1/exams/<int:exam_id>/audit/", api.findings, name="api-exam-audit"),
]
