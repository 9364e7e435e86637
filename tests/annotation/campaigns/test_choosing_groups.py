"""Choosing among more lineages than a page has boxes for."""

import re

import pytest
from django.urls import reverse

from tests.support import samples
from tests.support.lab import signed_in

CAMPAIGN = {"name": "Chosen", "overlap": 2, "lease_minutes": 60, "must_match": "dynamics"}


@pytest.fixture
def ids(lab, monkeypatch):
    monkeypatch.setattr("ideagene.forms.MOST_LISTED", 2)
    lab.ingest(*(samples.lineage(key, steps=1) for key in ("ash", "birch", "cedar")))
    lab.project.lineages.filter(key="birch").update(title="Bíg <b>birch")
    return dict(lab.project.lineages.values_list("key", "pk"))


def test_all_are_ticked_in_one_field_and_those_left_make_the_campaign(lab, ids):
    lead, url = signed_in(lab.lead), reverse("campaign-new", args=[lab.project.slug, "diff"])

    [ticked] = re.findall(r'name="groups" value="([^"]*)"', lead.get(url).text)
    refused = lead.post(url, CAMPAIGN | {"groups": f"{ids['ash']} {max(ids.values()) + 1}"})
    lead.post(url, CAMPAIGN | {"groups": f"{ids['ash']} {ids['cedar']}"})

    assert set(map(int, ticked.split())) == set(ids.values())
    assert "is not one of the available choices" in refused.text
    assert set(lab.project.campaigns.get().items.values_list("group", flat=True)) == {ids["ash"], ids["cedar"]}


def test_a_search_ignores_case_and_accents_and_tells_of_ticks_that_are_gone(lab, ids):
    url, gone = reverse("campaign-new-groups", args=[lab.project.slug, "diff"]), max(ids.values()) + 1

    found = signed_in(lab.lead).post(url, {"q": "BIRCH big", "ticked": f"{ids['ash']} {gone}"}).json()

    assert (found["ids"], found["gone"]) == ([ids["birch"]], [gone])
    assert "Bíg &lt;b&gt;birch" in found["html"]


def test_extending_marks_the_lineages_that_are_included(lab, ids):
    lead, campaign = signed_in(lab.lead), lab.campaign(groups=[ids["ash"]])
    [url] = re.findall(r'data-chooser="([^"]*)"', lead.get(reverse("campaign-extend", args=[campaign.pk])).text)

    assert lead.post(url, {"q": "included"}).json()["ids"] == [ids["ash"]]
