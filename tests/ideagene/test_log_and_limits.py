from collections import defaultdict, deque

import pytest

from ideagene.web import limits
from tests.support import samples
from tests.support.lab import answer, item_of, rule, signed_in, with_token
from tests.support.routes import routes


def actions(member, **query):
    return [each["action"] for each in with_token(member).get("/api/v1/projects/lab/log/", query).json()["events"]]


def test_the_log_says_who_did_what_and_links_to_it(lab):
    campaign = lab.campaign()
    answer(campaign, lab.ann)
    item = item_of(answer(campaign, lab.bob, dynamics="speciation"))
    rule(campaign, lab.judge)

    page = signed_in(lab.lead).get("/p/lab/log/", {"person": "JUDGE"}).text

    assert actions(lab.lead)[:3] == ["ruling.stored", "answer.stored", "answer.stored"]
    assert actions(lab.lead, about="file") == ["file.imported"]
    assert f'<a href="/items/{item.pk}/">item {item.pk}</a>' in page
    assert "Answer: stored" not in page


def test_it_does_not_tell_an_admin_who_annotates_about_items_that_they_could_still_answer(lab):
    both = lab.member("both", "admin", "annotator")
    first = lab.campaign()
    answer(first, lab.ann)
    answer(first, lab.bob, dynamics="speciation")
    rule(first, lab.judge)
    assert "ruling.stored" in actions(both)

    lab.campaign()

    assert actions(both) == [each for each in actions(lab.lead) if each not in ("ruling.stored", "answer.stored")]


@pytest.fixture
def two_a_minute(settings, monkeypatch):
    settings.COSTLY_CALLS_A_MINUTE = 2
    monkeypatch.setattr(limits, "_calls", defaultdict(deque))


def test_a_costly_route_is_limited_for_each_person_until_the_minute_is_over(lab, two_a_minute, monkeypatch):
    campaign, other = lab.campaign(), lab.member("other", "admin")
    for client, path in ((with_token(lab.lead), "/api/v1"), (signed_in(lab.lead), "")):
        responses = [client.get(f"{path}/campaigns/{campaign.pk}/export/") for _ in range(3)]

        assert [each.status_code for each in responses] == [200, 200, 429]
        assert f"Try again in {responses[-1]['Retry-After']} s" in responses[-1].text
    assert signed_in(other).get(f"/campaigns/{campaign.pk}/export/").status_code == 200
    monkeypatch.setattr(limits, "WINDOW_SECONDS", 0)
    assert signed_in(lab.lead).get(f"/campaigns/{campaign.pk}/export/").status_code == 200


def test_work_and_polling_are_never_limited(lab, two_a_minute):
    campaign, ann, lead = lab.campaign(steps=4), with_token(lab.ann), signed_in(lab.lead)

    for _ in range(4):
        offer = ann.post(f"/api/v1/campaigns/{campaign.pk}/next/").json()
        body = samples.answer_for(offer["item"])
        stored = ann.post(f"/api/v1/assignments/{offer['id']}/answer/", body, content_type="application/json")
        assert (stored.status_code, lead.get("/p/lab/releases/").status_code) == (200, 200)


def test_every_limit_names_a_route():
    assert set(limits.COSTLY.names()) - {route.name for route in routes()} == set()
