"""Every route, walked by people who must learn nothing from it. What could leak is in `support/canaries.py`."""

import difflib
import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, path, re_path

from annotation.announcements import announce
from annotation.work.adjudication import next_hearing
from annotation.work.answering import submit_answer
from ideagene.accounts.resets import ask_for_reset
from ideagene.accounts.users import issue_token
from ideagene.jobs.reports import REPORTS
from ideagene.models import Mail
from ideagene.projects.digests import queue_digests
from ideagene.projects.membership import invite
from ideagene.projects.reminders import remind
from tests.support.canaries import CANARY, LABELS, Scene
from tests.support.editor import form_for, page, send
from tests.support.genomes import gene
from tests.support.lab import Lab, answer, item_of, lease, signed_in, submit
from tests.support.mail import give_addresses
from tests.support.routes import PARAMETER, Route, routes, walk

# `test_roles.py` sends every route to PostgreSQL, at a fraction of the cost.
pytestmark = [pytest.mark.django_db, pytest.mark.laptop_only]

WORDS = ["canary", *LABELS]
# Times, and random or hashed strings: form tokens, link secrets, checksums.
VOLATILE = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.+]+|[\w-]{40,}|\b[0-9a-f]{16,}\b")
# Their purpose is to end a person's blindness, at a price. `test_rules.py` tests that.
UNBLINDING = {"item-final"}
ATLAS_ROUTES = "atlas-{}", "atlas-{}-file", "api-atlas-{}"
AUTHORS = re.compile(r"\b(ann|bob|viewer)\b")
PUBLIC = {"script-catalog", "set-language", "healthz", "sign-in", "link", "switch-role", "api-schema", "api-reference"}
PUBLIC |= {"manual", "manual-file"}
PUBLIC |= {"forgotten-password", "mail-off", "provider-sign-in", "provider-callback"}


def client_of(member):
    return signed_in(member, headers={"Authorization": f"Token {issue_token(user=member.user, name='walk')}"})


def walk_as(member, project, **options):
    return list(walk(client_of(member), project, words=WORDS, follow=lambda r: r.name not in UNBLINDING, **options))


def canaries_in(visits):
    return {canary: visit.request for visit in visits for canary in CANARY.findall(visit.text)}


def found_in(look, *roles, **options):
    """What `look` finds in a scene, which is then undone. SQLite gives the next scene the same ids."""
    with transaction.atomic():
        found = look(Scene(*roles, **options))
        transaction.set_rollback(True)
    return found


def in_each_scene(roles, look):
    """In two scenes that differ only in what the others said."""
    return [found_in(look, *roles, label=label) for label in LABELS]


def under_each_authorship(look):
    """In two scenes that differ only in who gave which answer."""
    return [found_in(look, "annotator", swap_authors=swap) for swap in (False, True)]


def authors_named_beside_answers(visits):
    return {visit.request for visit in visits if CANARY.search(visit.text) and AUTHORS.search(visit.text)}


def differences(first, second):
    assert [visit.request for visit in first] == [visit.request for visit in second]
    found = {}
    for pair in zip(first, second, strict=True):
        one, other = (f"{visit.status}\n{VOLATILE.sub('', visit.text)}".splitlines() for visit in pair)
        if one != other:
            found[pair[0].request] = list(difflib.unified_diff(one, other, n=0))[2:8]
    return found


@pytest.mark.slow
@pytest.mark.parametrize("roles", [["annotator", "adjudicator", "admin"], ["annotator", "curator"]], ids="+".join)
def test_no_route_tells_a_blind_person_what_others_said(roles):
    """A viewer who annotates sees less than the first, and a plain annotator less than the second.

    The second walks only the workers' routes. On a curator's own they see less than the first, and `test_roles.py`
    shows that the rest refuse them.
    """
    from tests.test_roles import names_open_to

    only = None if "admin" in roles else names_open_to("annotator") | names_open_to("adjudicator")
    first, second = in_each_scene(roles, lambda scene: walk_as(scene.viewer, scene.project, only=only))

    assert canaries_in(first + second) == {}
    assert differences(first, second) == {}
    assert [visit.request for visit in first if visit.status >= 500] == []
    reached = {visit.route.name for visit in first if visit.status == 200}
    assert reached >= {"assignment", "next-assignment", "api-next", "lineage", "step", "papers", "feedback"}
    assert reached >= {name.format(thing) for name in ATLAS_ROUTES for thing in ("lineage", "gene")}
    assert reached >= {"paper-drafts", "paper-draft", "paper-draft-parents", "api-paper-draft-parents"}
    assert reached >= {"paper-draft-reading", "api-paper-draft-reading"}
    assert any(visit.request.endswith("as fragment") and visit.route.name == "step" for visit in first)
    assert any("?q=" in visit.request for visit in first)
    assert any("?show=" in visit.request for visit in first if visit.route.name == "items") == ("admin" in roles)


@pytest.mark.slow
def test_no_route_tells_an_adjudicator_who_gave_an_answer():
    def look(scene):
        """The judge holds a conflict of each kind that has conflicts, besides the reopened one."""
        judge = scene.lab.judge
        genomes = scene.project.campaigns.get(kind="genome")
        raw = {"added": [gene("niche", "sorting on tapes")], "contribution_type": "method"}
        submit_answer(assignment=lease(genomes, scene.viewer), raw=raw)
        for campaign in (scene.campaign, genomes):
            assert next_hearing(campaign=campaign, member=judge)
        return walk_as(judge, scene.project)

    first, second = under_each_authorship(look)

    assert authors_named_beside_answers(first + second) == set()
    assert differences(first, second) == {}
    assert [visit.request for visit in first if visit.status >= 500] == []
    for route, answers in {
        "conflict": {"CANARY-7", "CANARY-added-gene", "CANARY-gold", "CANARY-twin-answer"},
        "api-next-conflict": {"CANARY-7", "CANARY-added-gene"},
        "pilot-item": {"CANARY-pilot-answer"},
    }.items():
        assert answers <= canaries_in(visit for visit in first if visit.route.name == route).keys(), route


@pytest.mark.slow
def test_no_report_that_a_job_computes_for_a_route_tells_a_blind_person_what_others_said(monkeypatch):
    """The schema says which routes those are. Their 202 is compared too."""
    for report in REPORTS:
        monkeypatch.setitem(vars(report), "is_quick", lambda member, **arguments: False)
    paths = Client().get("/api/v1/schema/", {"format": "json"}).json()["paths"]
    promised = {each for each, methods in paths.items() if "respond-async" in str(methods)}
    names = {route.name for route in routes() if "/" + PARAMETER.sub(r"{\2}", route.pattern) in promised}

    def look(scene):
        client = client_of(scene.viewer)
        client.defaults["HTTP_PREFER"] = "respond-async"
        return list(walk(client, scene.project, words=WORDS, methods=["GET"], only=names))

    first, second = in_each_scene(["annotator", "adjudicator", "admin"], look)

    assert canaries_in(first + second) == {}
    assert differences(first, second) == {}
    waited = {visit.route.name for visit in first if visit.status == 200 and "Retry-After" in visit.text}
    # A blind person is refused the scene's releases.
    assert names - waited == {"api-release-compare"}


def test_the_comparison_notices_who_gave_an_answer():
    """An admin who cannot rule is told."""
    first, second = under_each_authorship(lambda scene: walk_as(scene.lab.lead, scene.project, only={"item"}))

    named = authors_named_beside_answers(first)
    assert named and named <= differences(first, second).keys()


def test_an_annotators_pages_do_not_tell_whether_the_other_agreed():
    def look(scene):
        own = scene.viewer.assignments.get(campaign=scene.campaign, state="answered")
        given = submit(own, revises=own.answer_id, dynamics="speciation", **LABELS["speciation"])
        only = {"project", "queue", "assignment", "lineage", "step"}
        return item_of(given).state, walk_as(scene.viewer, scene.project, methods=["GET"], only=only)

    (one, first), (other, second) = in_each_scene(["annotator"], look)

    assert (one, other) == ("agreed", "conflict")
    assert differences(first, second) == {}


def test_an_annotator_cannot_tell_that_an_adjudicator_has_taken_their_item():
    def look(other_said):
        with transaction.atomic():
            lab = Lab()
            campaign = lab.campaign()
            own = answer(campaign, lab.ann).assignment
            answer(campaign, lab.bob, **other_said)
            is_taken = bool(next_hearing(campaign=campaign, member=lab.judge))
            client, seen = signed_in(lab.ann), []

            def post(route, form):
                reply = send(client, route, own, form)
                seen.append((reply.status_code, reply.headers.get("HX-Redirect"), reply.text))
                seen.extend(page(client, *shown).text for shown in [("assignment", own), ("queue", campaign)])
                return re.search(r'name="revises" value="(\d+)"', seen[-2])[1]

            revision = form_for(own.item, ecology="adjacent", rationale="On reflection.")
            first = post("assignment-draft", revision)
            second = post("assignment-answer", revision | {"revises": first})
            assert "On reflection." in seen[-2]
            # The same again, then the first answer from a tab that fell behind, then a further revision.
            post("assignment-answer", revision | {"revises": first})
            post("assignment-answer", form_for(own.item))
            post("assignment-answer", {"unsure": "No idea.", "revises": second})
            assert "cannot tell" in seen[-1]
            counted = lab.ann.assignments.get().answer.revision
            transaction.set_rollback(True)
        return is_taken, counted, [VOLATILE.sub("", str(each)) for each in seen]

    agreed, taken = look({}), look({"driver": "niche", "rationale": "Another view."})

    assert (agreed[:2], taken[:2]) == ((False, 3), (True, 1))
    assert agreed[2] == taken[2]


def test_no_mail_tells_anyone_what_was_said(postbox):
    """Not even a person who may read it on a page, since mail leaves the site."""

    def look(scene):
        postbox.take()
        people = list(scene.project.members.select_related("user").order_by("pk"))
        give_addresses(*people)
        announce(text=f"CANARY-announced {scene.label}", by=scene.lab.lead)
        queue_digests()
        remind(members=people, by=scene.lab.lead)
        invite(project=scene.project, name="dan", roles=["annotator"], email="dan@lab.example", by=scene.lab.lead)
        ask_for_reset("viewer")
        mails = postbox.take()
        assert set(Mail.objects.exclude(sent_at=None).values_list("kind", flat=True)) == set(Mail.Kind)
        return [(mail["To"], mail["Subject"], VOLATILE.sub("", mail.text)) for mail in mails]

    first, second = in_each_scene(["annotator", "adjudicator", "admin"], look)

    assert first == second
    assert CANARY.findall(str(first)) == []
    assert [label for label in LABELS if label.replace("_", " ") in str(first).lower().replace("_", " ")] == []


@pytest.mark.slow
def test_the_walk_finds_each_canary_for_someone_who_may_see_it():
    scene = Scene("annotator")
    missing = dict(scene.readers)

    for reader in set(missing.values()):
        for visit in walk(client_of(reader), scene.project, methods=["GET"]):
            missing = {canary: who for canary, who in missing.items() if who != reader or canary not in visit.text}
            if reader not in missing.values():
                break

    assert missing == {}


def test_the_comparison_notices_a_label_that_comes_without_a_canary():
    first, second = in_each_scene(
        ["annotator"], lambda scene: walk_as(scene.lab.lead, scene.project, only={"lineage"}, methods=["GET"])
    )

    assert canaries_in(first) == {}
    assert len(differences(first, second)) == 3  # The three lineages that have labels.


def test_each_route_of_the_atlas_has_something_that_could_leak():
    only = {name.format(thing) for name in ATLAS_ROUTES for thing in ("lineage", "gene")}
    scene = Scene("annotator")

    visits = walk_as(scene.lab.lead, scene.project, only=only, methods=["GET"])

    for canary in "CANARY-gold", "CANARY-written-gene":
        assert {visit.route.name for visit in visits if canary in visit.text} == only


def test_the_walk_looks_inside_archives():
    scene = Scene("annotator")

    released = canaries_in(walk_as(scene.lab.lead, scene.project, only={"release-download"}))

    assert "CANARY-ruling" in released
    assert [canary for canary in released if "paper-draft" in canary] == []


@pytest.mark.slow
def test_a_non_member_gets_404_from_every_route_of_a_project():
    scene = Scene("annotator")
    stranger = Lab("Other", "2").member("stranger", "annotator", "adjudicator", "admin")
    client = client_of(stranger)
    own = [f"/{part}/{member.pk}/" for member in stranger.project.members.all() for part in ("people", "members")]
    own += [f"/tokens/{token.pk}/" for token in stranger.user.tokens.all()]

    visits = [visit for visit in walk(client, scene.project) if not any(part in visit.request for part in own)]

    sealed = [visit for visit in visits if visit.route.parameters and visit.route.name not in PUBLIC]
    assert {visit.request: visit.status for visit in sealed if visit.status not in (404, 405)} == {}
    assert {visit.route for visit in sealed if visit.status == 404} == {visit.route for visit in sealed}
    assert canaries_in(visits) == {}
    assert [visit.request for visit in visits if f"/p/{scene.project.slug}/" in visit.text] == []


@pytest.mark.slow
def test_an_anonymous_visitor_is_sent_to_sign_in_by_every_route_but_the_public_ones():
    scene = Scene("annotator")

    visits = list(walk(Client(), scene.project, follow=lambda route: False))

    def is_turned_away(visit):
        if visit.route.is_api or visit.request.endswith("as fragment"):
            return visit.status == 401
        return visit.status == 302 and "/sign-in/" in visit.text

    assert [visit.request for visit in visits if visit.route.name not in PUBLIC and not is_turned_away(visit)] == []
    assert canaries_in(visits) == {}


@pytest.mark.parametrize("pattern", ["x/<int:unknown_id>/", "x/<str:name>/", "x/<anything>/", "x/<int:flag_id>/"])
def test_a_parameter_that_cannot_be_filled_fails_the_walk(lab, pattern):
    with pytest.raises(LookupError, match="Nothing fills"):
        Route("new", pattern).paths(lab.project)


def test_a_new_route_is_walked_or_else_refused():
    def urls(*patterns):
        return get_resolver(patterns)

    assert list(routes(urls(path("new/", print, name="new")))) == [Route("new", "new/")]
    with pytest.raises(LookupError, match="regular expression"):
        list(routes(urls(re_path("^new/$", print))))
