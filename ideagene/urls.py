"""This app's pages and API routes, and the root of every other app's."""

from django.contrib.auth.views import LogoutView
from django.urls import include, path
from drf_spectacular.views import SpectacularSwaggerSplitView

from ideagene.api import corrections as corrections_api
from ideagene.api import jobs as jobs_api
from ideagene.api import profiles as profiles_api
from ideagene.api import projects as projects_api
from ideagene.api import roster as roster_api
from ideagene.api.schema_view import SchemaView
from ideagene.views import (
    accounts,
    corrections,
    identities,
    jobs,
    language,
    mail,
    manual,
    members,
    profiles,
    projects,
    roster,
    site,
)
from ideagene.web.throttling import costly_post

_api = [
    path("profile/", profiles_api.profile, name="api-profile"),
    path("projects/", projects_api.projects, name="api-projects"),
    path("projects/<slug:slug>/", projects_api.project, name="api-project"),
    path("projects/<slug:slug>/rename/", projects_api.rename, name="api-project-rename"),
    path("projects/<slug:slug>/archive/", projects_api.archive, name="api-project-archive"),
    path("projects/<slug:slug>/delete/", projects_api.delete, name="api-project-delete"),
    path("projects/<slug:slug>/log/", projects_api.log, name="api-log"),
    path("projects/<slug:slug>/members/", projects_api.members, name="api-members"),
    path("members/<int:member_id>/roles/", projects_api.set_roles, name="api-member-roles"),
    path("projects/<slug:slug>/roster/", costly_post(roster_api.roster), name="api-roster"),
    path("projects/<slug:slug>/remind/", costly_post(roster_api.remind_silent), name="api-members-remind"),
    path("members/<int:member_id>/remind/", roster_api.remind, name="api-member-remind"),
    path("members/<int:member_id>/email/", projects_api.set_address, name="api-member-email"),
    path("members/<int:member_id>/link/", projects_api.new_link, name="api-member-link"),
    path("members/<int:member_id>/remove/", projects_api.remove, name="api-member-remove"),
    path("members/<int:member_id>/deactivate/", projects_api.deactivate, name="api-member-deactivate"),
    path("projects/<slug:slug>/corrections/", corrections_api.corrections, name="api-corrections"),
    path("corrections/<int:correction_id>/take-back/", corrections_api.take_back, name="api-correction-take-back"),
    path("projects/<slug:slug>/jobs/", jobs_api.jobs, name="api-jobs"),
    path("jobs/<int:job_id>/", jobs_api.job, name="api-job"),
    path("jobs/<int:job_id>/cancel/", jobs_api.cancel, name="api-job-cancel"),
    path("jobs/<int:job_id>/retry/", jobs_api.retry, name="api-job-retry"),
]

urlpatterns = [
    # Routes are tried in order, so those that annotators wait for come first.
    path("", include("annotation.urls")),
    path("", projects.home, name="home"),
    path("healthz", site.healthz, name="healthz"),
    path("manual/", manual.manual_file, name="manual"),
    path("manual/<path:file_name>", manual.manual_file, name="manual-file"),
    path("demo/role/", site.switch_role, name="switch-role"),
    path("language/", language.set_language, name="set-language"),
    path("language/catalog.js", language.script_catalog, name="script-catalog"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-in/provider/", identities.sign_in, name="provider-sign-in"),
    path("sign-in/<slug:provider>/callback/", identities.callback, name="provider-callback"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("link/<slug:secret>/", accounts.follow_link, name="link"),
    path("account/", accounts.account, name="account"),
    path("account/profile/", profiles.profile, name="profile"),
    path("sign-in/forgotten/", mail.forgotten_password, name="forgotten-password"),
    path("account/mail/off/<slug:secret>/", mail.switch_off, name="mail-off"),
    path("account/mail/", mail.own_mail, name="account-mail"),
    path("account/identities/connect/", identities.connect, name="identity-connect"),
    path("account/identities/<int:identity_id>/disconnect/", identities.disconnect, name="identity-disconnect"),
    path("account/password/", accounts.change_password, name="change-password"),
    path("account/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("p/<slug:slug>/", projects.project, name="project"),
    path("p/<slug:slug>/settings/", projects.rename, name="project-settings"),
    path("p/<slug:slug>/archive/", projects.archive, name="project-archive"),
    path("p/<slug:slug>/delete/", projects.delete, name="project-delete"),
    path("p/<slug:slug>/people/", members.members, name="members"),
    path("p/<slug:slug>/people/roster/", costly_post(roster.roster), name="member-roster"),
    path("p/<slug:slug>/people/links/", costly_post(roster.links), name="member-links"),
    path("p/<slug:slug>/people/remind/", costly_post(members.remind_many), name="members-remind"),
    path("people/<int:member_id>/", members.edit, name="member-edit"),
    path("people/<int:member_id>/remind/", members.remind, name="member-remind"),
    path("people/<int:member_id>/roles/", members.set_roles, name="member-roles"),
    path("people/<int:member_id>/link/", members.new_link, name="member-link"),
    path("people/<int:member_id>/remove/", members.remove, name="member-remove"),
    path("people/<int:member_id>/deactivate/", members.deactivate, name="member-deactivate"),
    path("p/<slug:slug>/jobs/", jobs.jobs, name="jobs"),
    path("jobs/<int:job_id>/", jobs.job, name="job"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="job-cancel"),
    path("jobs/<int:job_id>/retry/", jobs.retry, name="job-retry"),
    path("p/<slug:slug>/corrections/", corrections.corrections, name="corrections"),
    path("corrections/<int:correction_id>/", corrections.take_back, name="correction"),
    path("p/<slug:slug>/log/", projects.log, name="log"),
    path("api/v1/", include(_api)),
    path("", include("genomes.urls")),
    path("", include("arena.urls")),
    path("", include("exam.urls")),
    path("", include("ideation.urls")),
    path("api/v1/schema/", SchemaView.as_view(), name="api-schema"),
    path(
        "api/v1/docs/",
        SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="ideagene/api_reference.html"),
        name="api-reference",
    ),
]

handler400 = site.bad_request
handler404 = site.not_found
handler500 = site.server_error
