import pytest
from django.urls import reverse

from annotation import blinding
from annotation.campaigns import lifecycle
from annotation.models import Item, Release
from annotation.releases import builder
from annotation.work import adjudication
from ideagene.errors import Forbidden, Outdated, Refusal
from ideagene.jobs.worker import run_due
from ideagene.models import Job, StoredReport
from tests.support.gold import agree, dispute
from tests.support.lab import answer, lease, rule, signed_in, submit, with_token


def make(lab, **choices):
    return builder.store_release(builder.build_release(project=lab.project, **choices), by=None)


@pytest.fixture
def faulty(lab, campaign):
    """Gold that links to a gene which does not exist."""
    item = agree(lab, campaign)
    next(iter(item.gold["fates"].values()))["targets"] = [987654]
    item.save()
    return item


def test_an_error_blocks_a_release_and_freezes_nothing_until_it_is_waived(lab, faulty, release, out):
    with pytest.raises(Refusal, match=r"(?s)--waive REASON.*dangling_link.*987654"):
        release()
    with pytest.raises(Refusal, match="needs a reason"):
        release("--waive", " ")
    assert not Release.objects.exists()
    assert not Item.objects.filter(is_frozen=True).exists()

    manifest, files = release("--waive", "Known <fault>.")

    assert (manifest["audit"]["waiver"], files["audit"][0]["item"]) == ("Known <fault>.", faulty.pk)
    assert r"with this reason: Known \<fault\>." in (out / "README.md").read_text(encoding="utf-8")
    with pytest.raises(Refusal, match="audit found"):
        release()


def test_the_page_and_the_api_waive_too_and_a_jobs_error_quotes_no_finding(lab, faulty):
    lead, api = signed_in(lab.lead), with_token(lab.lead)
    page, route = (reverse(name, args=[lab.project.slug]) for name in ("releases", "api-releases"))
    lead.post(page)
    run_due()
    assert "audit found" in Job.objects.get().error
    assert "987654" not in Job.objects.get().error
    refused = lead.post(page, {"split": "half", "waive": "Typed with care."})
    assert (refused.status_code, "Typed with care." in refused.text) == (400, True)
    assert api.post(route, {"seed": -1}, "application/json").json().keys() == {"seed"}

    lead.post(page, {"name": "v1", "waive": "From the page."})
    job = api.post(route, {"name": "v2", "waive": "From the API."}, "application/json").json()
    run_due()

    assert "waived: From the page." in lead.get(page).text
    made = api.get(reverse("api-release", args=[api.get(job["url"]).json()["result"]["release"]])).json()
    assert (made["name"], made["manifest"]["audit"]["waiver"]) == ("v2", "From the API.")
    assert api.get(made["download"]).getvalue() == Release.objects.get(pk=made["id"]).archive.read_bytes()
    assert {row["name"] for row in api.get(route).json()["releases"]} == {"v1", "v2"}


def test_warnings_block_nothing_and_are_on_the_card(lab, campaign):
    agree(lab, campaign, dynamics="hybridization")

    made = make(lab, waive="Not needed.")

    assert (made.manifest["audit"]["errors"], made.manifest["audit"]["waiver"]) == (0, None)
    assert "<td>warning</td>" in signed_in(lab.lead).get(reverse("release", args=[made.pk])).text


def test_a_name_belongs_to_one_content_for_good(lab):
    campaign = lab.campaign(steps=2)
    agree(lab, campaign)
    first = make(lab, name="v1")
    assert make(lab, name="v1") == first
    with pytest.raises(Refusal, match=r"already named .* the options or the version of IdeaGene"):
        make(lab, name="v1", seed=1)
    later = agree(lab, campaign)

    with pytest.raises(Refusal, match="already named “v1”"):
        make(lab, name=" V1")

    assert not Item.objects.get(pk=later.pk).is_frozen


def test_released_answers_cannot_be_revised_and_their_reader_is_never_asked(lab, campaign):
    both = lab.member("both", "admin", "annotator")
    own = answer(campaign, both)
    answer(campaign, lab.bob, driver="niche")
    made = make(lab)
    with pytest.raises(Outdated):
        submit(own.assignment, revises=own.pk, driver="niche")

    blinding.archive_for(made, both)

    assert lease(lab.campaign(), both) is None


def test_an_admin_who_could_be_asked_for_a_papers_genes_sees_nothing_of_a_release(lab, campaign):
    agree(lab, campaign)
    make(lab)
    made, both = make(lab, name="Second"), lab.member("both", "admin", "annotator")
    lifecycle.open_campaign(project=lab.project, kind="genome")

    with pytest.raises(Forbidden, match="2 items"):
        blinding.archive_for(made, both)
    for route in ("release", "release-compare", "api-release", "api-release-download", "api-release-compare"):
        sign_in = with_token if route.startswith("api") else signed_in
        codes = [sign_in(each).get(reverse(route, args=[made.pk])).status_code for each in (both, lab.ann, lab.lead)]
        assert codes == [403, 403, 200], route


def test_two_releases_are_compared_by_subject(lab):
    campaign = lab.campaign(steps=4)
    _, changed, removed = (agree(lab, campaign) for _ in range(3))
    make(lab, name="v1")
    for item, ruling in ((changed, {"fates": {"mechanism": "mutated"}}), (removed, {"exclude": "Vague."})):
        adjudication.reopen(item=item, reason="Doubtful.", by=lab.lead)
        rule(campaign, lab.judge, **ruling)
    added = dispute(lab, campaign)
    rule(campaign, lab.judge)
    second = make(lab, name="v2")

    found = with_token(lab.lead).get(reverse("api-release-compare", args=[second.pk])).json()

    assert found["counts"] == {"added": 1, "removed": 1, "changed": 1, "unchanged": 1}
    assert [change["item"] for change in found["changes"]] == [changed.pk, removed.pk, added.pk]
    assert found["changes"][0]["fields"] == [
        {"name": "Fate of mechanism “The mechanism of alpha paper 1”", "old": "inherited", "new": "mutated"},
        {"name": "Resolution", "old": "agreed", "new": "adjudicated"},
    ]
    lead, url = signed_in(lab.lead), reverse("release-compare", args=[second.pk])
    assert "1 added, 1 removed, 1 changed, 1 unchanged" in lead.get(url, {"with": 1}).text
    StoredReport.objects.all().delete()
    assert "Computing" in lead.get(url).text
    run_due()
    assert "1 added, 1 removed, 1 changed, 1 unchanged" in lead.get(url).text
    assert [lead.get(url, {"with": bad}).status_code for bad in ("7", "x", "9" * 30)] == [400] * 3
