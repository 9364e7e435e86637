"""The pages, the routes and the command."""

import pytest
from django.urls import reverse

from annotation.draft_comparisons.runs import start_comparison
from annotation.models import ComparedDraft, DraftComparison
from annotation.prompt_versions.versions import add_version
from genomes.models import Sighting
from ideagene.errors import Refusal
from ideagene.jobs.worker import run_due
from ideagene.models import ModelRun
from tests.support.commands import as_json, printed
from tests.support.comparisons import compared, gold_diffs
from tests.support.lab import answer, signed_in, with_token

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("server")]


def test_a_lead_goes_from_drafts_to_a_report_and_on_to_the_whole_run(lab):
    gold_diffs(lab, ["mutation", "speciation"])
    add_version(project=lab.project, kind="diffs", instructions="<b>Brief</b>")
    client, drafts = signed_in(lab.lead), reverse("drafts", args=[lab.project.slug])
    start = reverse("draft-comparisons", args=[lab.project.slug]) + "?kind=diffs"
    assert start in client.get(drafts, {"kind": "diffs"}).text
    assert "v1: &lt;b&gt;Brief" in client.get(start).text
    form = {"models": ["a", "b"], "prompt_versions": [1], "size": 50, "seed": 0, "budget": 100_000}
    estimate = client.post(start, form | {"estimate": 1}).text
    assert "a v1: 2 to do" in estimate and "b v1: 2 to do" in estimate

    url = client.post(start, form).url

    assert "still drafting" in client.get(url).text
    assert "is still drafting diffs" in client.post(start, form).text
    run_due()
    page = client.get(url).text
    assert "too small to tell: 2 items" in page and "css/charts" in page
    assert f"{drafts}?kind=diffs&amp;model=b&amp;version=1" in page
    chosen = client.get(drafts, {"kind": "diffs", "model": "b", "version": 1}).context["form"]
    assert (chosen["model"].value(), chosen["prompt_version"].value()) == ("b", "1")
    assert '"b v1",1,2,0.5,' in client.get(url, {"exhibit": "dynamics"}).text
    assert "a v1, b v1" in client.get(start).text


def test_a_large_project_gets_scores_and_forms_from_a_job_and_labels_are_seen_only_then(lab, monkeypatch):
    monkeypatch.setattr("annotation.prompt_versions.reports.FEW_PAPERS", 0)
    gold_diffs(lab, ["mutation", "speciation"])
    client, slug = signed_in(lab.lead), lab.project.slug
    pages = {
        compared(lab, "a", "b").get_absolute_url(): "too small to tell: 2 items",
        reverse("draft-comparisons", args=[slug]) + "?kind=diffs": "drawn from 2 items",
        reverse("prompt-version", args=[slug, "diffs", 0]): 'name="examples"',
    }
    Sighting.objects.all().delete()

    for url, text in pages.items():
        assert "Computing…" in (page := client.get(url).text) and text not in page
    run_due()
    assert not lab.lead.sightings.exists()
    assert all(text in client.get(url).text for url, text in pages.items())
    assert lab.lead.sightings.count() == 2

    # Old scores stay in sight, but a form waits, since the job's result would replace what was typed into it.
    add_version(project=lab.project, kind="diffs", instructions="Be brief.")
    assert [text in client.get(url).text for url, text in pages.items()] == [True, False, False]


def test_removing_stops_the_runs_and_deletes_the_drafts(lab, server):
    gold_diffs(lab, ["mutation"])
    client, done = signed_in(lab.lead), compared(lab, "a")
    waiting = start_comparison(project=lab.project, kind="diffs", models=["b"])

    for comparison in (done, waiting):
        assert client.post(reverse("draft-comparison-remove", args=[comparison.pk])).status_code == 302
    run_due()

    assert (ComparedDraft.objects.count(), len(server.requests)) == (0, 1)
    assert client.get(done.get_absolute_url()).status_code == 404
    retry = reverse("comparison-run-retry", args=[waiting.runs.get().pk])
    assert "Its comparison was removed. Start a new one." in client.post(retry, {"budget": 9000}).text


def test_cancelling_stops_every_run(lab, server):
    gold_diffs(lab, ["mutation"])
    comparison = start_comparison(project=lab.project, kind="diffs", models=["a", "b"])

    page = signed_in(lab.lead).post(reverse("draft-comparison-cancel", args=[comparison.pk]), follow=True).text
    run_due()

    assert ("no run has answered an item" in page, server.requests) == (True, [])


def test_an_admin_who_could_revise_an_answer_gets_no_score_and_draws_no_such_item(lab):
    admin = lab.member("both", "admin", "annotator")
    campaign = lab.campaign(steps=2)
    for member in (admin, lab.ann, lab.ann, lab.bob):
        answer(campaign, member)
    comparison, client = compared(lab, "a"), with_token(admin)

    report = client.get(f"/api/v1/draft-comparisons/{comparison.pk}/").json()

    assert (report["size"], report["is_withheld"], report["groups"], report["left_out"]) == (2, True, [], None)
    pages = signed_in(admin)
    assert pages.get(comparison.get_absolute_url(), {"exhibit": "dynamics"}).status_code == 404
    assert "alpha paper" not in pages.get(reverse("comparison-run", args=[comparison.runs.get().pk])).text
    assert not admin.sightings.filter(of=Sighting.Of.LABEL).exists()
    own = compared(lab, "a", by=admin)
    assert client.get(f"/api/v1/draft-comparisons/{own.pk}/").json()["groups"][0]["items"] == 1
    assert admin.sightings.filter(of=Sighting.Of.LABEL).count() == 1


def test_the_api_starts_lists_and_removes(lab):
    gold_diffs(lab, ["mutation"])
    client, url = with_token(lab.lead), f"/api/v1/projects/{lab.project.slug}/draft-comparisons/"
    estimate = client.post(url, {"kind": "diffs", "estimate": True}, content_type="application/json").json()
    assert ([run["units"] for run in estimate["estimates"]], DraftComparison.objects.count()) == ([1], 0)

    started = client.post(url, {"kind": "diffs", "models": ["a", "b", "a"]}, content_type="application/json")

    assert (started.status_code, started.json()["is_running"]) == (202, True)
    run_due()
    assert [(row["names"], row["is_running"]) for row in client.get(url).json()["comparisons"]] == [
        (["a v0", "b v0"], False)
    ]
    assert client.get(f"/api/v1/comparison-runs/{started.json()['runs'][0]['run']}/").json()["done"] == 1
    assert client.delete(f"/api/v1/draft-comparisons/{started.json()['id']}/").status_code == 204
    assert client.get(url).json()["count"] == 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"kind": "genomes"}, "There are no gold genomes with a text"),
        ({"models": ["a", "unknown"]}, "unknown"),
        ({"prompt_versions": [0, 3]}, "has no version 3"),
        ({"prompt_versions": [10**30]}, "has no version"),
        ({"models": ["a", "b"], "prompt_versions": [0, 1, 2, 3, 4]}, "That makes 10 runs"),
        ({"size": 0}, "A sample has 1 to 500 items"),
        ({"seed": -1}, "The seed must be from 0"),
        ({"budget": 0}, "The budget must be from 1"),
    ],
)
def test_a_bad_start_names_its_cause_and_stores_nothing(lab, body, cause):
    gold_diffs(lab, ["mutation"])
    url = f"/api/v1/projects/{lab.project.slug}/draft-comparisons/"

    reply = with_token(lab.lead).post(url, {"kind": "diffs"} | body, content_type="application/json")

    assert (reply.status_code, cause in reply.text) == (400, True)
    assert not (DraftComparison.objects.exists() or ModelRun.objects.exists())


@pytest.mark.django_db(transaction=True)
def test_the_command_waits_goes_on_after_a_spent_budget_and_removes(committing_db, lab):
    gold_diffs(lab, ["mutation"])
    slug = lab.project.slug

    with pytest.raises(Refusal, match="Some items have no answer"):
        printed("compare", slug, "--diffs", "--model", "a", "--model", "b", "--budget", 10)
    (row,) = as_json("compare", slug, "--list")["comparisons"]
    report = printed("compare", slug, "--retry", row["id"], "--budget", 100_000)

    assert report.startswith(f"Comparison {row['id']}. The sample is too small to tell: 1 item could")
    assert f"ideagene extract {slug} --diffs --model b --prompt-version 0" in report
    assert printed("compare", slug, "--show", row["id"]) == report
    with pytest.raises(Refusal, match="do not go with --show"):
        printed("compare", slug, "--show", row["id"], "--model", "a")
    printed("compare", slug, "--remove", row["id"])
    with pytest.raises(Refusal, match="has no comparison"):
        printed("compare", slug, "--show", row["id"])
