"""Every route, walked by people who must learn nothing from it. What could leak is in `support/canaries.py`."""

import difflib
import re

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import get_resolver, path, re_path

from ideagene.accounts.tokens import issue_token
from tests.support.canaries import CANARY, LABELS, Scene
from tests.support.lab import Lab, item_of, signed_in, submit
from tests.support.routes import Route, routes, walk

pytestmark = pytest.mark.django_db

WORDS = ["canary", *LABELS]
# Times, and random or hashed strings: form tokens, link secrets, checksums.
VOLATILE = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.+]+|[\w-]{40,}|\b[0-9a-f]{16,}\b")
# Their purpose is to end a person's blindness, at a price. `test_rules.py` tests that.
UNBLINDING = {"item-final"}
PARTS = ["core", "arena", "exam", "ideation"]
# Each walk takes minutes, so the two databases share them.
ROLES = [
    pytest.param(["annotator"], marks=pytest.mark.laptop_only),
    pytest.param(["annotator", "adjudicator", "admin"], marks=pytest.mark.server_only),
]
PUBLIC = {"healthz", "sign-in", "link", "switch-role", "api-schema", "api-reference"}


def client_of(member):
    return signed_in(member, headers={"Authorization": f"Token {issue_token(user=member.user, name='walk')}"})


def walk_as(member, project, **options):
    return list(walk(client_of(member), project, words=WORDS, follow=lambda r: r.name not in UNBLINDING, **options))


def canaries_in(visits):
    return {canary: visit.request for visit in visits for canary in CANARY.findall(visit.text)}


def in_each_scene(roles, look):
    """What `look` finds in scenes that have the same ids, and differ only in what the others said."""
    for label in LABELS:
        with transaction.atomic():
            if connection.vendor == "postgresql":
                connection.cursor().execute("SELECT setval(oid, 100000) FROM pg_class WHERE relkind = 'S'")
            found = look(Scene(*roles, label=label))
            transaction.set_rollback(True)
        yield found


def differences(first, second):
    assert [visit.request for visit in first] == [visit.request for visit in second]
    found = {}
    for pair in zip(first, second, strict=True):
        one, other = (f"{visit.status}\n{VOLATILE.sub('', visit.text)}".splitlines() for visit in pair)
        if one != other:
            found[pair[0].request] = list(difflib.unified_diff(one, other, n=0))[2:8]
    return found


def routes_of(part):
    """The routes of one of the apps above the engine, or all the others."""
    return {route.name for route in routes() if (route.app if route.app in PARTS else "core") == part}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("roles", ROLES, ids="+".join)
def test_no_route_tells_a_blind_person_what_others_said(roles, part):
    first, second = in_each_scene(roles, lambda scene: walk_as(scene.viewer, scene.project, only=routes_of(part)))

    assert canaries_in(first + second) == {}
    assert differences(first, second) == {}
    assert [visit.request for visit in first if visit.status >= 500] == []
    if part != "core":
        return
    reached = {visit.route.name for visit in first if visit.status == 200}
    assert reached >= {"assignment", "next-assignment", "api-next", "lineage", "step", "papers"}
    assert any(visit.request.endswith("as fragment") and visit.route.name == "step" for visit in first)
    assert any("?q=" in visit.request for visit in first)
    assert any("?show=" in visit.request for visit in first) == ("admin" in roles)


def test_an_annotators_pages_do_not_tell_whether_the_other_agreed():
    def look(scene):
        own = scene.viewer.assignments.get(state="answered")
        given = submit(own, revises=own.answer_id, dynamics="speciation", **LABELS["speciation"])
        only = {"project", "queue", "assignment", "lineage", "step"}
        return item_of(given).state, walk_as(scene.viewer, scene.project, methods=["GET"], only=only)

    (one, first), (other, second) = in_each_scene(["annotator"], look)

    assert (one, other) == ("agreed", "conflict")
    assert differences(first, second) == {}


@pytest.mark.laptop_only
def test_the_walk_finds_each_canary_for_someone_who_may_see_it():
    scene = Scene("annotator")
    missing = dict(scene.readers)

    for reader in set(missing.values()):
        for visit in walk(client_of(reader), scene.project, methods=["GET"]):
            missing = {canary: who for canary, who in missing.items() if who != reader or canary not in visit.text}
            if reader not in missing.values():
                break

    assert missing == {}


@pytest.mark.laptop_only
def test_the_comparison_notices_a_label_that_comes_without_a_canary():
    first, second = in_each_scene(
        ["annotator"], lambda scene: walk_as(scene.lab.lead, scene.project, only={"lineage"}, methods=["GET"])
    )

    assert canaries_in(first) == {}
    assert len(differences(first, second)) == 2  # The two lineages that have labels.


@pytest.mark.laptop_only
def test_the_walk_looks_inside_archives():
    scene = Scene("annotator")

    assert "CANARY-ruling" in canaries_in(walk_as(scene.lab.lead, scene.project, only={"release-download"}))


@pytest.mark.laptop_only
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


@pytest.mark.laptop_only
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
