from functools import partial

import pytest
from django.db import IntegrityError, transaction
from django.db.models import ProtectedError
from django.urls import reverse

from annotation.campaigns import progress
from ideagene.accounts import links
from ideagene.errors import Outdated, Refusal
from ideagene.models import Event, Member, Project, User
from ideagene.projects import membership
from ideagene.projects.creation import create_project, get_project
from tests.support.lab import Lab, answer, lease, signed_in
from tests.support.threads import at_once


def act(admin, route, member, **data):
    return signed_in(admin).post(reverse(route, args=[member.pk]), data, follow=True)


def invite(lab, **data):
    return signed_in(lab.lead).post(reverse("members", args=[lab.project.slug]), data, follow=True)


def roles_of(member):
    return Member.objects.get(pk=member.pk).roles


def test_the_people_page_invites_with_several_roles_and_shows_the_link(lab, client):
    page = invite(lab, name="  Dee\0  Dee ", roles=["annotator", "adjudicator"])
    assert page.context["link_url"] in page.text
    assert "annotator and adjudicator" in client.get(page.context["link_url"]).text
    assert lab.project.members.get(user__username="Dee Dee").roles == ["annotator", "adjudicator"]


@pytest.mark.parametrize(
    "data",
    [
        {"name": "dee"},
        {"name": "dee", "roles": "king"},
        {"name": "\u200b"},
        {"name": "d" * 81, "roles": "admin"},
    ],
)
def test_a_faulty_invitation_stores_nothing(lab, data):
    assert invite(lab, **data).status_code == 400
    assert User.objects.count() == 5


def test_inviting_a_member_again_adds_to_their_roles(lab):
    invite(lab, name="Ann", roles="adjudicator", confirmed=lab.ann.user_id)
    assert roles_of(lab.ann) == ["annotator", "adjudicator"]


def test_the_page_asks_before_it_gives_another_projects_account_access(lab):
    other = Lab("Elsewhere", "2")
    Member.objects.create(project=other.project, user=lab.lead.user, is_admin=True)

    asked = invite(lab, name="ANN2", roles="admin").text

    assert all(words in asked for words in ("ann2", "in Elsewhere", "<strong>admin</strong> of Lab at once"))
    assert not lab.project.members.filter(user=other.ann.user).exists()
    invite(lab, name="ann2", roles="admin", confirmed=other.ann.user_id)
    assert lab.project.members.active().get(user=other.ann.user).roles == ["admin"]


def test_the_question_names_no_project_that_the_admin_does_not_run(lab):
    Lab("Elsewhere", "2")
    asked = invite(lab, name="ann2", roles="annotator").text
    assert ("Elsewhere" in asked, "once they have opened the link" in asked) == (False, True)


def test_inviting_a_removed_person_again_asks_first(lab):
    membership.remove(member=lab.ann, by=lab.lead)
    assert "was removed from this project" in act(lab.lead, "member-link", lab.ann).text
    assert Member.objects.get(pk=lab.ann.pk).status == "removed"


def test_a_reload_shows_the_same_link_and_only_to_whoever_made_it(lab):
    client, other = signed_in(lab.lead), lab.member("other", "admin")
    made = client.post("/p/lab/people/", {"name": "Dee", "roles": "annotator"})
    first, second = (client.get(made.url).context["link_url"] for _ in range(2))
    assert first == second
    assert signed_in(other).get(first).status_code == 200

    client.force_login(other.user, backend="django.contrib.auth.backends.ModelBackend")
    assert first not in client.get(made.url).text


def test_roles_are_replaced_and_take_effect_at_once(lab):
    ann, people = signed_in(lab.ann), reverse("members", args=[lab.project.slug])
    assert ann.get(people).status_code == 403
    act(lab.lead, "member-roles", lab.ann, roles=["admin"])
    assert ann.get(people).status_code == 200
    assert act(lab.lead, "member-roles", lab.ann).status_code == 400
    assert roles_of(lab.ann) == ["admin"]


@pytest.mark.parametrize("route", ["member-roles", "member-remove", "member-deactivate"])
def test_the_last_admin_stays_until_another_has_come(lab, route):
    invite(lab, name="absent", roles="admin")
    assert "only admin" in act(lab.lead, route, lab.lead, roles="annotator").text
    admins = Member.objects.active().filter(is_admin=True)
    assert lab.lead in admins.all()
    act(lab.lead, "member-roles", lab.ann, roles="admin")
    assert act(lab.lead, route, lab.lead, roles="annotator").status_code == 200
    assert lab.lead not in admins.all()


def test_two_admins_cannot_remove_each_other_at_once(committing_db):
    lab = Lab()
    second = lab.member("second", "admin")

    def remove(member, by):
        try:
            membership.remove(member=member, by=by)
        except Refusal:
            return "refused"
        return "removed"

    outcomes = at_once([partial(remove, lab.lead, second), partial(remove, second, lab.lead)])
    assert sorted(outcomes) == ["refused", "removed"]
    assert Member.objects.active().filter(is_admin=True).count() == 1


def test_a_change_of_roles_does_not_undo_a_removal_that_it_missed(lab):
    stale = Member.objects.get(pk=lab.ann.pk)
    membership.remove(member=lab.ann, by=lab.lead)
    with pytest.raises(Outdated, match="no longer in"):
        membership.set_roles(member=stale, roles=["admin"], by=lab.lead)
    assert lab.ann not in Member.objects.active()


def test_removal_and_deactivation_keep_the_work_and_free_the_lease(lab):
    campaign, ann = lab.campaign(steps=2, overlap=1), signed_in(lab.ann)
    answer(campaign, lab.ann)
    held = lease(campaign, lab.ann)
    assert lease(campaign, lab.bob) is None
    act(lab.lead, "member-remove", lab.ann)
    assert ann.get(lab.project.get_absolute_url()).status_code == 404
    assert lease(campaign, lab.bob).item == held.item
    assert "deactivated" in act(lab.lead, "member-deactivate", lab.ann).text
    assert progress.item_counts(campaign)["answers"] == 1
    for row in (lab.ann, lab.ann.user):
        with pytest.raises(ProtectedError):
            row.delete()


def test_a_removed_member_comes_back_with_the_new_roles_only(lab):
    act(lab.lead, "member-remove", lab.judge)
    invite(lab, name="judge", roles="annotator", confirmed=lab.judge.user_id)
    assert Member.objects.active().get(pk=lab.judge.pk).roles == ["annotator"]


def test_withdrawing_an_invitation_to_an_outsider_leaves_no_tie(lab):
    outsider = Lab("Other", "2").ann.user
    invite(lab, name=outsider.username, roles="annotator", confirmed=outsider.pk)
    act(lab.lead, "member-remove", lab.project.members.get(user=outsider))
    assert not lab.project.members.filter(user=outsider).exists()


def test_a_project_that_only_invited_someone_learns_nothing_of_their_reset_and_can_withdraw(lab):
    outsider = Lab("Other", "2").ann.user
    asked = membership.invite(project=lab.project, name=outsider.username, roles=["annotator"], by=lab.lead).member

    links.set_password(link=links.find_link(links.issue_reset(user=outsider, by=None)), password="a new long secret")

    assert [event.project.name for event in Event.objects.filter(action="password.set")] == ["Other"]
    asked.expertise.create(domain="Optics")
    membership.remove(member=asked, by=lab.lead)
    assert not lab.project.members.filter(user=outsider).exists()


def test_an_invitation_that_has_come_to_set_the_password_also_lets_its_holder_in(lab, client):
    other = Lab("Other", "2")
    membership.invite(project=other.project, name="dee", roles=["annotator"], by=other.lead)
    invitation = membership.invite(project=lab.project, name="dee", roles=["annotator"], by=lab.lead)
    other.member("lead", "admin")

    passwords = dict.fromkeys(["password", "again"], "a new long secret")
    page = client.post(reverse("link", args=[invitation.secret]), passwords, follow=True)

    assert (page.status_code, page.context["member"]) == (200, invitation.member)


def test_events_can_be_neither_changed_nor_deleted(lab):
    for change in (partial(Event.objects.update, action="other"), Event.objects.all().delete):
        with pytest.raises(IntegrityError, match="ideagene_event"), transaction.atomic():
            change()


def test_only_an_admin_creates_a_project_and_is_its_only_member(lab):
    assert "Only an admin" in signed_in(lab.ann).post(reverse("home"), {"name": "Mine"}).text
    signed_in(lab.lead).post(reverse("home"), {"name": "Mine"})
    assert [(m.user, m.roles) for m in Project.objects.get(name="Mine").members.all()] == [(lab.lead.user, ["admin"])]


def test_home_leads_an_annotator_straight_to_their_only_project(lab):
    assert signed_in(lab.ann).get(reverse("home")).url == lab.project.get_absolute_url()


def test_any_name_gives_a_project_an_address_of_its_own(db):
    slugs = [create_project(name=name).slug for name in ("思想", "???", "My Lab", "my lab")]
    assert slugs == ["project", "project-2", "my-lab", "my-lab-2"]
    assert get_project("思想").slug == "project"
    with pytest.raises(Refusal, match="Use one of: my-lab, my-lab-2"):
        get_project("MY LAB")
