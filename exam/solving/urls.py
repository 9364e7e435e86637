from django.urls import path

from exam.solving import api, views

urlpatterns = [
    path("exams/<int:exam_id>/people/", views.people, name="exam-people"),
    path("exams/<int:exam_id>/people/report/", views.people_part, name="exam-people-part"),
    path("exams/<int:exam_id>/items/", views.items, name="exam-items"),
    path("exams/items/<int:instance_id>/", views.item, name="exam-item"),
    path("api/v1/exams/<int:exam_id>/calibration/", api.calibration, name="api-exam-calibration"),
    path("api/v1/exams/<int:exam_id>/items/", api.items, name="api-exam-items"),
    path("api/v1/exam-items/<int:instance_id>/", api.item, name="api-exam-item"),
    path("api/v1/exam-items/<int:instance_id>/review/", api.review, name="api-exam-review"),
]
