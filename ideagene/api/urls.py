from django.urls import path

from ideagene.api import jobs, members, projects

urlpatterns = [
    path("projects/", projects.projects, name="api-projects"),
    path("projects/<slug:slug>/", projects.project, name="api-project"),
    path("projects/<slug:slug>/log/", projects.log, name="api-log"),
    path("projects/<slug:slug>/members/", members.members, name="api-members"),
    path("members/<int:member_id>/roles/", members.set_roles, name="api-member-roles"),
    path("members/<int:member_id>/link/", members.new_link, name="api-member-link"),
    path("members/<int:member_id>/remove/", members.remove, name="api-member-remove"),
    path("members/<int:member_id>/deactivate/", members.deactivate, name="api-member-deactivate"),
    path("projects/<slug:slug>/jobs/", jobs.jobs, name="api-jobs"),
    path("jobs/<int:job_id>/", jobs.job, name="api-job"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="api-job-cancel"),
    path("jobs/<int:job_id>/retry/", jobs.retry, name="api-job-retry"),
]
