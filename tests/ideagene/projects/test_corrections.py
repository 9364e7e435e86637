import pytest

from ideagene.accounts import links
from ideagene.errors import Refusal
from ideagene.models import Project
from ideagene.projects import membership
from ideagene.projects.corrections import delete_project
from ideagene.projects.creation import create_project, get_project
from tests.support.corrections import all_rows, confirm, take_back_last
from tests.support.lab import Lab, answer, lease, signed_in, with_token


def test_a_renamed_project_keeps_its_address_and_is_warned_of_a_taken_name(lab):
    create_project(name="Optics")

    preview, done = confirm(signed_in(lab.lead), "/p/lab/settings/", name=" OPTICS ")

    assert "already called “OPTICS”" in preview.text
    assert "<h1>OPTICS" in done.text
    take_back_last(lab.lead)
    assert get_project("lab").name == "Lab"


def test_creating_a_project_under_a_taken_name_asks_first(lab):
    client = signed_in(lab.lead)
    assert "already called" in client.post("/", {"name": "lab"}).text
    assert Project.objects.count() == 1
    assert client.post("/", {"name": "lab", "confirmed": "lab"}).url == "/p/lab-2/"


def test_archiving_pauses_campaigns_and_taking_it_back_resumes_them(lab):
    campaign, client = lab.campaign(), signed_in(lab.lead)

    preview, _ = confirm(client, "/p/lab/archive/")

    assert "1 campaign is paused" in preview.text
    assert lease(campaign, lab.ann) is None
    assert [each.project for each in client.get("/").context["archived"]] == [lab.project]
    take_back_last(lab.lead)
    assert lease(campaign, lab.ann)


def test_a_project_with_an_answer_is_not_deleted(lab):
    answer(lab.campaign(), lab.ann)
    refused = with_token(lab.lead).post("/api/v1/projects/lab/delete/", {}, content_type="application/json")
    assert (refused.status_code, "Archive it instead" in refused.text) == (409, True)


def test_deleting_a_project_gives_it_no_hold_on_someone_who_was_only_invited(lab):
    other = Lab("Other", "2")
    invitation = membership.invite(project=lab.project, name="ann2", roles=["annotator"], by=lab.lead)

    delete_project(project=lab.project, by=lab.lead)

    assert links.issue_reset(user=other.ann.user, by=other.lead.user)
    with pytest.raises(links.DeadLink):
        links.find_link(invitation.secret)


def test_a_deleted_project_is_gone_for_everyone_until_whoever_deleted_it_restores_it(lab):
    lab.campaign()
    client, other = signed_in(lab.lead), signed_in(lab.member("other", "admin"))
    before = {model: rows for model, rows in all_rows().items() if model != "ideagene.User"}

    _, home = confirm(client, "/p/lab/delete/")

    url = home.context["deletions"].get().get_absolute_url()
    slug = Project.objects.get().slug
    assert [each.get(path).status_code for each in (client, other) for path in ("/p/lab/", f"/p/{slug}/")] == [404] * 4
    assert other.get(url).status_code == 404
    with pytest.raises(Refusal, match="no project"):
        get_project("Lab")
    confirm(client, url)
    assert before.items() <= all_rows().items()


def test_after_deleting_a_project_its_admin_can_start_afresh_with_the_same_name_and_people(lab):
    membership.invite(project=lab.project, name="Dee", roles=["annotator"], by=lab.lead)
    delete_project(project=lab.project, by=lab.lead)

    fresh = create_project(name="Lab", by=lab.lead.user)
    invitation = membership.invite(project=fresh, name="Dee", roles=["annotator"], by=fresh.members.get())

    assert fresh.slug == "lab"
    assert links.sets_password(links.find_link(invitation.secret))
    with pytest.raises(Refusal, match="name or place has been taken"):
        take_back_last(lab.lead)


def test_the_api_renames_archives_and_unarchives(lab):
    api = with_token(lab.lead)

    def call(action, **body):
        assert api.post(f"/api/v1/projects/lab/{action}/", body, content_type="application/json").status_code == 200
        told = api.get("/api/v1/projects/lab/").json()
        return told["name"], told["is_archived"]

    assert call("rename", name="Optics") == ("Optics", False)
    assert call("archive") == ("Optics", True)
    assert call("archive", is_archived=False) == ("Optics", False)


def test_taking_back_a_restoration_is_a_deletion_like_any_other(lab):
    campaign = lab.campaign()
    delete_project(project=lab.project, by=lab.lead)
    take_back_last(lab.lead)
    newcomer = lab.member("dee", "annotator")

    take_back_last(lab.lead)
    assert not lab.project.members.exclude(status="removed").exists()

    take_back_last(lab.lead)
    answer(campaign, newcomer)
    with pytest.raises(Refusal, match="Archive it instead"):
        take_back_last(lab.lead)
