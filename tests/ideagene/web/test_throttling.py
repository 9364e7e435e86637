import time

import pytest
from django.core.cache import cache
from django.urls import resolve
from rest_framework.throttling import SimpleRateThrottle

from ideagene.errors import TooOften
from ideagene.projects.creation import create_project
from ideagene.web.throttling import throttle
from tests.support import samples
from tests.support.lab import signed_in, with_token
from tests.support.routes import PARAMETER, routes

LIMITED_WHEN_POSTED = """
    api-members-remind api-roster member-links member-roster members-remind api-paper-texts api-texts-fetch
    text-attach texts-fetch api-draft-comparisons draft-comparisons
    api-audit api-battle-runs api-draft-runs api-entities api-entity-naming api-exam-builds api-exam-replies api-exams
    api-ideas api-imports api-neighbours api-open-campaign api-paper-lookup api-pes-runs api-releases api-rubrics
    api-sittings arena-battles arena-generate arena-pes audit campaign-new drafts entities exam-build exam-systems exams
    ideas-start lineage-gather paper-lookup releases rubrics upload
    api-paper-drafts paper-draft-edit paper-drafts api-paper-draft-reading paper-draft-reading
    api-limitation-idea idea-from-limitation
"""
ALWAYS_LIMITED = """
    api-campaign-export api-duplicates api-exam api-exam-audit api-exam-questions api-leaderboard api-leaderboard-file
    api-pes api-rating-report api-release-compare api-release-download arena-board arena-board-file arena-prompts
    campaign-export exam exam-findings exam-questions ratings release-compare release-download
    api-pay api-payments pay pay-download pay-mark api-audited-drafts
    api-atlas-crossed api-atlas-longest api-atlas-open api-atlas-search atlas
    api-exam-readiness api-masked-terms exam-terms
    api-release-manuscript api-release-private api-release-private-manuscript
    release-manuscript release-private release-private-manuscript
    api-paper-draft-parents paper-draft
"""


@pytest.fixture
def two_a_minute(settings):
    settings.COSTLY_CALLS_A_MINUTE = 2
    cache.clear()


def test_a_costly_route_is_limited_for_each_person_until_the_minute_is_over(lab, two_a_minute, monkeypatch):
    campaign, other = lab.campaign(), lab.member("other", "admin")
    for client, path in ((with_token(lab.lead), "/api/v1"), (signed_in(lab.lead), "")):
        responses = [client.get(f"{path}/campaigns/{campaign.pk}/export/") for _ in range(3)]

        assert [each.status_code for each in responses] == [200, 200, 429]
        assert f"Try again in {responses[-1]['Retry-After']} s" in responses[-1].text
    assert signed_in(other).get(f"/campaigns/{campaign.pk}/export/").status_code == 200
    monkeypatch.setattr(SimpleRateThrottle, "timer", lambda self: time.time() + 60)
    assert signed_in(lab.lead).get(f"/campaigns/{campaign.pk}/export/").status_code == 200


def test_a_caller_is_remembered_among_many_others(rf, two_a_minute):
    request = rf.get("/")
    request.resolver_match = resolve("/campaigns/1/export/")
    for user_id in [1, 1, *range(2, 1000)]:
        throttle(request, user_id)
    with pytest.raises(TooOften):
        throttle(request, 1)


def test_work_and_polling_are_never_limited(lab, two_a_minute):
    campaign, ann, lead = lab.campaign(steps=4), with_token(lab.ann), signed_in(lab.lead)

    for _ in range(4):
        offer = ann.post(f"/api/v1/campaigns/{campaign.pk}/next/").json()
        body = samples.answer_for(offer["item"])
        stored = ann.post(f"/api/v1/assignments/{offer['id']}/answer/", body, content_type="application/json")
        assert (stored.status_code, lead.get("/p/lab/releases/").status_code) == (200, 200)


def test_a_route_that_starts_a_job_limits_posts_and_can_still_be_read(lab, two_a_minute):
    lead = signed_in(lab.lead)

    assert [lead.post("/p/lab/audit/").status_code == 429 for _ in range(3)] == [False, False, True]
    assert lead.get("/p/lab/audit/").status_code == 200


def test_estimates_have_their_own_allowance_only_where_one_is_made(lab, two_a_minute):
    lead = signed_in(lab.lead)

    def refused(path, body):
        posts = (lead.post(path, body, content_type="application/x-www-form-urlencoded") for _ in range(3))
        return [each.status_code == 429 for each in posts]

    assert refused("/p/lab/drafts/", "estimate=1") == refused("/p/lab/drafts/", "budget=0") == [False, False, True]
    for path in ("/p/lab/audit/", "/p/lab/entities/"):
        assert refused(path, "action=fetch&estimate=1") == [False, False, True]
        assert refused(path, "action=fetch") == [True] * 3


def test_someone_who_may_not_use_a_costly_route_never_meets_its_limit(lab, two_a_minute):
    campaign, stranger = lab.campaign(), lab.member("stranger", "admin")
    stranger.project = create_project(name="Elsewhere")
    stranger.save()

    for member, status in ((stranger, 404), (lab.ann, 403)):
        for client, path in ((with_token(member), "/api/v1"), (signed_in(member), "")):
            assert {client.get(f"{path}/campaigns/{campaign.pk}/export/").status_code for _ in range(3)} == {status}


def test_the_costly_routes_are_marked_and_no_others():
    views = {route.name: resolve("/" + PARAMETER.sub("1", route.pattern)).func for route in routes()}
    marked = {name: view.costly_methods for name, view in views.items() if hasattr(view, "costly_methods")}

    posted = dict.fromkeys(LIMITED_WHEN_POSTED.split(), ("POST",)) | {"api-paper-draft": ("PATCH",)}
    assert marked == posted | dict.fromkeys(ALWAYS_LIMITED.split(), ("GET", "HEAD", "POST"))
