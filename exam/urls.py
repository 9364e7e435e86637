"""Every page and API route of the app."""

from django.urls import path

from exam.api import building as building_api
from exam.api import calibration as calibration_api
from exam.api import corrections as corrections_api
from exam.api import exams as exams_api
from exam.api import sittings as sittings_api
from exam.views import building, calibration, corrections, exams, sittings
from ideagene.web.throttling import costly, costly_post, costly_unless_polled

urlpatterns = [
    path("p/<slug:slug>/exams/", costly_post(exams.exams), name="exams"),
    path("p/<slug:slug>/exams/build/", costly_post(exams.new_build), name="exam-build"),
    path("p/<slug:slug>/exams/build/types/", building.readiness, name="exam-build-readiness"),
    path("p/<slug:slug>/exams/terms/", costly_unless_polled(building.masked_terms), name="exam-terms"),
    path("p/<slug:slug>/exams/audit/", exams.latest_audit, name="exam-audit"),
    path("exam-builds/<int:build_id>/", exams.build_detail, name="exam-build-report"),
    path("exams/<int:exam_id>/", costly_unless_polled(exams.report), name="exam"),
    path("exams/<int:exam_id>/rename/", corrections.rename, name="exam-rename"),
    path("exams/<int:exam_id>/replace/", corrections.replace, name="exam-replace"),
    path("exams/<int:exam_id>/remove/", corrections.remove, name="exam-remove"),
    path("exams/<int:exam_id>/report/", exams.report_table, name="exam-report-part"),
    path("exams/<int:exam_id>/questions/", costly(exams.questions), name="exam-questions"),
    path("exams/<int:exam_id>/prompts/", exams.prompts, name="exam-prompts"),
    path("exams/<int:exam_id>/audit/", costly_unless_polled(exams.audit), name="exam-findings"),
    path("exams/<int:exam_id>/systems/", costly_post(sittings.systems), name="exam-systems"),
    path("exams/sittings/<int:sitting_id>/replies/", sittings.replies, name="sitting-replies"),
    path("exams/sittings/<int:sitting_id>/withdraw/", sittings.withdraw, name="sitting-withdraw"),
    path("exams/sittings/<int:sitting_id>/rename/", corrections.rename_sitting, name="sitting-rename"),
    path("exams/sittings/<int:sitting_id>/ask-again/", corrections.ask_sitting_again, name="sitting-ask-again"),
    *sittings.RUN_PAGES.urls("exams/sittings/<int:sitting_id>/"),
    path("exams/<int:exam_id>/people/", calibration.people, name="exam-people"),
    path("exams/<int:exam_id>/people/report/", calibration.people_table, name="exam-people-part"),
    path("exams/<int:exam_id>/items/", calibration.items, name="exam-items"),
    path("exams/items/<int:instance_id>/", calibration.item, name="exam-item"),
    path("api/v1/projects/<slug:slug>/exams/", costly_post(exams_api.exams), name="api-exams"),
    path("api/v1/projects/<slug:slug>/exam-builds/", costly_post(exams_api.exam_builds), name="api-exam-builds"),
    path("api/v1/projects/<slug:slug>/exam-readiness/", costly(building_api.readiness), name="api-exam-readiness"),
    path("api/v1/projects/<slug:slug>/masked-terms/", costly(building_api.masked_terms), name="api-masked-terms"),
    path("api/v1/exam-build-jobs/<int:job_id>/", exams_api.build_status, name="api-exam-build-job"),
    path("api/v1/exams/<int:exam_id>/", costly(exams_api.report), name="api-exam"),
    path("api/v1/exams/<int:exam_id>/replace/", corrections_api.replace, name="api-exam-replace"),
    path("api/v1/exams/<int:exam_id>/questions/", costly(exams_api.questions), name="api-exam-questions"),
    path("api/v1/exams/<int:exam_id>/prompts/", exams_api.prompts, name="api-exam-prompts"),
    path("api/v1/exams/<int:exam_id>/audit/", costly(exams_api.audit), name="api-exam-audit"),
    path("api/v1/exams/<int:exam_id>/sittings/", costly_post(sittings_api.exam_sittings), name="api-sittings"),
    path("api/v1/exams/<int:exam_id>/replies/", costly_post(sittings_api.upload), name="api-exam-replies"),
    path("api/v1/sittings/<int:sitting_id>/replies/", sittings_api.replies, name="api-sitting-replies"),
    path("api/v1/sittings/<int:sitting_id>/withdraw/", sittings_api.withdraw, name="api-sitting-withdraw"),
    path("api/v1/sittings/<int:sitting_id>/rename/", corrections_api.rename_sitting, name="api-sitting-rename"),
    path(
        "api/v1/sittings/<int:sitting_id>/ask-again/", corrections_api.ask_sitting_again, name="api-sitting-ask-again"
    ),
    *sittings_api.RUN_API.urls("api/v1/sittings/<int:sitting_id>/"),
    path("api/v1/exams/<int:exam_id>/calibration/", calibration_api.calibration, name="api-exam-calibration"),
    path("api/v1/exams/<int:exam_id>/items/", calibration_api.items, name="api-exam-items"),
    path("api/v1/exam-items/<int:instance_id>/", calibration_api.item, name="api-exam-item"),
    path("api/v1/exam-items/<int:instance_id>/review/", calibration_api.review, name="api-exam-review"),
]
