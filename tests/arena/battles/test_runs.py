import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotation.campaigns.lifecycle import open_campaign
from arena.battles.runs import start_judging
from arena.battles.votes import load_votes
from arena.models import System
from ideagene.errors import Outdated, Refusal
from ideagene.jobs.worker import run_due
from ideagene.llm.progress import describe_run
from tests.arena.battles.conftest import open_battles, vote
from tests.support.arena import fill, lineage_question, propose, question
from tests.support.lab import Lab, signed_in, with_token
from tests.support.model_server import REFUSAL, says


def verdict(winner):
    return says({"reasons": "Because.", "heredity": "a", "variation": "Tie", "selection": winner, "winner": winner})


def prefers_gates(request):
    return verdict("a" if request.text.index("Gates") < request.text.index("Masks") else "B")


def judged(lab, **options):
    run = start_judging(project=lab.project, **options)
    run_due()
    run.refresh_from_db()
    return describe_run(run)


def model_votes(lab):
    return [each for each in load_votes(lab.project.questions.all()) if each.is_model]


def test_two_orders_make_one_vote_and_the_model_reads_no_name_or_label(lab, model_server):
    asked = lineage_question(lab)
    propose(asked, "CANARY-gates", "Gates.")
    propose(asked, "CANARY-masks", "Masks.")
    System.objects.filter(name="CANARY-gates").update(model_id="tiny")
    model_server.act = prefers_gates

    assert judged(lab)["done"] == 1

    (found,) = model_votes(lab)
    assert getattr(found, found.winner) == "CANARY-gates"
    assert (found.orders, found.selection) == ((found.winner, found.winner), found.winner)
    assert (found.heredity, found.variation, found.judge, found.judges_own) == ("tie", "tie", "tiny", True)
    first, second = (request.text for request in model_server.requests)
    assert "mechanism: " in first
    assert not any(word in (first + second).lower() for word in ("canary", "mutation"))
    with pytest.raises(Outdated, match="No pair is left"):
        judged(lab)


def test_a_model_that_picks_whichever_comes_first_ties(lab, model_server):
    asked = question(lab, criterion="Which is cheaper?")
    for system in ("north", "south"):
        propose(asked, system)

    judged(lab)

    assert [(each.winner, each.orders, each.judges_own) for each in model_votes(lab)] == [
        ("tie", ("left", "right"), False)
    ]
    assert "Which is cheaper?" in model_server.requests[0].text


def test_a_failed_order_leaves_no_vote_and_a_retry_pays_for_it_alone(lab, model_server):
    fill(lab)
    model_server.script = [verdict("a"), says("The first."), verdict("both")]
    site = signed_in(lab.lead)

    run = judged(lab)

    assert (run["failed"], run["causes"], model_votes(lab)) == (1, {"invalid": 1}, [])
    assert "0 of 1" in site.get(reverse("arena-battles", args=[lab.project.slug])).text
    refused = site.post(reverse("battle-run-retry", args=[run["id"]]), {"budget": "x"})
    assert (refused.status_code, "Invalid reply" in refused.text) == (400, True)
    site.post(reverse("battle-run-retry", args=[run["id"]]), {"budget": 50_000})
    run_due()
    assert (len(model_votes(lab)), len(model_server.requests)) == (1, 4)


def test_proposals_are_never_cut_to_fit(lab, model_server):
    asked = question(lab)
    propose(asked, "north", "Long. " * 3000)
    propose(asked, "south")

    run = judged(lab)

    assert (run["causes"], model_server.requests) == ({"too_long": 1}, [])
    assert "two proposals do not fit" in run["failures"][0]["message"]


def test_pairs_that_people_judged_come_first(lab, model_server):
    fill(lab, systems="abcde")
    campaign = open_battles(lab, overlap=1)
    by_people = {vote(campaign, lab.ann).subject for _ in range(3)}
    form = {"model": "default", "only_judged": "all", "limit": 2, "budget": 50_000}
    site, page = signed_in(lab.lead), reverse("arena-battles", args=[lab.project.slug])

    assert "from 1 to" in site.post(page, form | {"limit": 0}).text
    run_page = site.post(page, form).url
    assert "hx-trigger" in site.get(run_page).text
    run_due()

    assert "hx-trigger" not in site.get(run_page, headers={"HX-Request": "true"}).text
    assert judged(lab, only_judged=True)["total"] == 1
    assert {each.pair for each in model_votes(lab)} == by_people
    assert judged(lab)["total"] == 7
    assert signed_in(lab.ann).post(page, form).status_code == 403


def test_the_api_starts_cancels_and_retries_a_run(lab, model_server):
    api, url = with_token(lab.lead), reverse("api-battle-runs", args=[lab.project.slug])

    def post(url, **body):
        return api.post(url, body, content_type="application/json")

    assert "two proposals" in post(url).text
    fill(lab)
    assert [post(url, **body).status_code for body in ({"limt": 1}, {"model": "x"}, {}, {})] == [400, 400, 202, 409]
    (listed,) = api.get(url).json()["runs"]
    run = reverse("api-battle-run", args=[listed["id"]])
    assert post(f"{run}cancel/").json()["state"] == "stopped"
    assert post(f"{run}retry/").json()["state"] == "running"
    signed_in(lab.lead).post(reverse("battle-run-cancel", args=[listed["id"]]))
    assert post(f"{run}retry/", budget=60_000).json()["budget"] == 60_000
    run_due()
    assert api.get(run).json()["done"] == 1


def test_the_command_waits_and_fails_when_nothing_was_judged(committing_db, model_server):
    lab = Lab()
    fill(lab)
    model_server.script = [REFUSAL]

    with pytest.raises(Refusal, match="No battle could be judged"):
        call_command("judge", lab.project.slug, stdout=io.StringIO(), stderr=io.StringIO())
    call_command("judge", lab.project.slug, "--json", stdout=(out := io.StringIO()), stderr=io.StringIO())

    assert json.loads(out.getvalue())["done"] == len(model_votes(lab)) == 1


def test_a_models_reason_is_withheld_from_an_admin_who_is_blind_to_the_genes_that_it_read(lab, model_server):
    asked = lineage_question(lab)
    propose(asked, "north"), propose(asked, "south")
    model_server.act = lambda _: verdict("a")
    judged(lab)
    blind = lab.member("blind", "admin", "annotator")
    open_campaign(project=lab.project, kind="genome", annotators=[blind, lab.cat])
    [battle] = [each.pair for each in model_votes(lab)]

    def reads_reason(admin):
        page = signed_in(admin).get(reverse("battle", args=[battle])).text
        [found] = with_token(admin).get(reverse("api-battle", args=[battle])).json()["votes"]
        return "Because." in page, "Because." in found["reason"]

    assert (reads_reason(lab.lead), reads_reason(blind)) == ((True, True), (False, False))


def test_a_model_judges_its_own_system_under_a_gateways_name_too(lab, model_server):
    fill(lab, systems=["Maker/Tiny", "south"])

    judged(lab)

    assert [each.judges_own for each in model_votes(lab)] == [True]
