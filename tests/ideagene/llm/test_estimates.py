import html
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from django.apps import apps
from django.core.cache import cache
from django.db import connection, transaction
from django.urls import reverse

from genomes.extraction.runs import Choice, start_drafting
from ideagene.errors import Refusal
from ideagene.jobs.worker import run_due
from ideagene.llm import estimates
from ideagene.llm.estimates import estimate_start
from ideagene.models import ModelRun
from ideation.entities.builds import start_naming
from tests.processes.every_run import EVERY_TASK, Scene
from tests.support.commands import as_json, printed
from tests.support.drafting import add_full_text, add_papers, draft
from tests.support.lab import lease, signed_in, submit, with_token
from tests.support.model_server import says
from tests.support.pes import name_judges
from tests.support.prices import set_prices


@pytest.fixture(autouse=True)
def whole_sample(monkeypatch):
    monkeypatch.setattr(estimates, "SAMPLE_SECONDS", 3600)


@pytest.fixture
def scene(db, model_server, monkeypatch):
    monkeypatch.setenv("IDEAGENE_LLM_CONTEXT", "32000")
    # Other threads could not see the rows of a test.
    monkeypatch.setenv("IDEAGENE_LLM_CONCURRENCY", "1")
    set_prices(monkeypatch)
    return Scene()


def stored():
    """Every row, but for what signing in writes."""
    ours = [each for each in apps.get_models() if each._meta.model_name not in ("session", "user", "apitoken")]
    return {each: list(each._base_manager.order_by("pk").values_list()) for each in ours}


def estimate_drafts(lab, **options):
    [estimate] = estimate_start(lambda: start_drafting(project=lab.project, **options))["estimates"]
    return estimate


def test_every_task_is_estimated_without_a_call_or_a_row(scene, model_server):
    before = stored()
    found = {
        name: estimate_start(lambda task=task: task.start(scene, ["default"]))["estimates"][0]
        for name, task in EVERY_TASK.items()
    }

    assert (stored(), model_server.requests) == (before, [])
    for task in EVERY_TASK.values():
        task.start(scene, ["default"])
    run_due()
    for run in ModelRun.objects.all():
        estimate = found[run.task]
        assert (run.task, estimate["units"], estimate["calls"]) == (run.task, run.units.count(), run.calls)
        # The mock's ideas are one word long, and so are not like simulated ones.
        assert run.task == "write idea" or 0.5 < estimate["prompt_tokens"] * 4 / run.question_bytes < 2, run.task


def test_every_form_route_and_command_gives_an_estimate_and_starts_nothing(scene, model_server):
    slug, paper, key = scene.project.slug, scene.papers[0].pk, "problem.feasibility"
    start, ideas = {"model": "default", "budget": 500_000}, {"variants": ["full"], "rounds": 1}
    forms = {
        reverse("drafts", args=[slug]): {**start, "without_genes": "all"},
        reverse("drafts", args=[slug]) + "?kind=diffs": start,
        reverse("exam-systems", args=[scene.exam.pk]): {f"run-{name}": value for name, value in start.items()},
        reverse("arena-pes", args=[slug]): {**start, "models": ["default"]},
        reverse("arena-battles", args=[slug]): {**start, "only_judged": "all", "limit": 5},
        reverse("arena-generate", args=[slug]): {**start, "settings": ["question"], "seed": 1},
        reverse("entities", args=[slug]): {**start, "action": "name"},
        reverse("ideas-start", args=[slug]): {
            **start,
            **ideas,
            "papers": paper,
            "pauses": "yes",
            "searches_services": "yes",
        },
        reverse("rubrics", args=[slug]): {**start, "criteria": [key]},
        reverse("rubric", args=[slug, key]) + "?version=1": {**start, "action": "try"},
    }
    routes = {
        **{reverse(f"api-{name}-runs", args=[slug]): {} for name in ("draft", "pes", "battle", "generation")},
        reverse("api-sittings", args=[scene.exam.pk]): {},
        reverse("api-entity-naming", args=[slug]): {},
        reverse("api-ideas", args=[slug]): {"papers": [str(paper)]},
        reverse("api-rubrics", args=[slug]): {"criteria": [key]},
        reverse("api-rubric-trial", args=[slug, key]): {"version": 1},
    }
    commands = [[name, slug] for name in ("extract", "pes", "judge", "generate")]
    commands += [["exam", "run", slug], ["ideate", slug, paper]]
    browser, program = signed_in(scene.lead), with_token(scene.lead)
    program.get(reverse("api-rubrics", args=[slug]))
    before = stored()

    for address, fields in forms.items():
        assert '"estimate": "1"' in browser.get(address).text, address
        shown = browser.post(address, {**fields, "estimate": 1}, headers={"HX-Request": "true"}).text
        assert "<b>Estimate</b> for tiny" in shown, (address, shown)
        assert "at most 500.00 EUR" in shown
    for address, body in routes.items():
        reply = program.post(address, {**body, "estimate": True}, content_type="application/json")
        assert (reply.status_code, reply.json()["cost"]["currency"]) == (200, "EUR"), address
    for command in commands:
        assert as_json(*command, "--estimate")["tokens"] > 0, command
    assert (stored(), model_server.requests) == (before, [])


def test_an_estimate_is_the_same_outside_a_transaction_where_sqlite_copies_tables(committing_db, scene):
    def estimate_all():
        return [estimate_start(lambda task=task: task.start(scene, ["default"])) for task in EVERY_TASK.values()]

    def counts(found):
        return [(each["units"], each["calls"]) for estimate in found for each in estimate["estimates"]]

    before = stored()
    with transaction.atomic():
        inside = estimate_all()

    assert counts(estimate_all()) == counts(inside)
    assert stored() == before


def test_an_annotator_submits_in_the_middle_of_an_estimate(committing_db, lab, model_server):
    assignment = lease(lab.campaign(), lab.ann)

    def annotate():
        try:
            submit(assignment)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:

        def start():
            start_drafting(project=lab.project)
            pool.submit(annotate).result()

        assert estimate_start(start)["tokens"] > 0
    assert (assignment.answers.count(), ModelRun.objects.count()) == (1, 0)


def test_a_start_follows_an_estimate_that_broke_down(committing_db, lab, model_server):
    add_papers(lab.project)

    def start():
        start_drafting(project=lab.project)
        raise MemoryError

    with pytest.raises(MemoryError):
        estimate_start(start)
    run = start_drafting(project=lab.project)
    connection.close()
    assert list(ModelRun.objects.all()) == [run]


def test_an_estimate_of_ideas_asks_no_service_and_builds_no_entity_store(scene, monkeypatch):
    def ask(*_):
        raise AssertionError

    monkeypatch.setattr("ideation.entities.neighbours._fetch_references", ask)
    monkeypatch.setattr("ideation.entities.project_stores.build_contents", ask)
    assert as_json("ideate", scene.project.slug, scene.papers[0].pk, "--estimate")["estimates"][0]["calls"] >= 18


def test_an_estimate_follows_the_choice_of_papers(lab, model_server):
    short, long, _ = add_papers(lab.project, 3)
    add_full_text(long, {f"Part {n}": " ".join(f"Step {n}.{m} of it works." for m in range(300)) for n in range(4)})
    one, other = (estimate_drafts(lab, choice=Choice(papers=[paper.pk])) for paper in (short, long))

    assert (one["units"], one["calls"], one["basis"], one["cost"]) == (1, 3, "questions", None)
    assert other["tokens"] > 5 * one["tokens"]
    assert estimate_drafts(lab, choice=Choice(limit=2))["units"] == 2


def test_earlier_runs_give_the_tokens_and_prices_the_cost(lab, model_server, monkeypatch):
    add_papers(lab.project, 2)
    model_server.act = lambda _: says({"entities": []}, usage={"prompt_tokens": 300, "completion_tokens": 5000})
    start_naming(by=lab.lead)
    run_due()
    add_papers(lab.project, 10, name="Later")
    set_prices(monkeypatch, "1", "2")
    [estimate] = estimate_start(lambda: start_naming(by=lab.lead, budget=26_500))["estimates"]

    assert (estimate["basis"], estimate["prompt_tokens"], estimate["completion_tokens"]) == (
        "earlier_runs",
        3000,
        50_000,
    )
    assert (estimate["cost"]["amount"], estimate["highest_cost"]["amount"]) == ("0.103", "0.053")
    assert estimate["warnings"] == ["The budget will not be enough: the run would stop after about 5 of 10."]


def test_earlier_runs_on_short_texts_do_not_stand_for_long_ones(lab, model_server):
    add_papers(lab.project)
    earlier = draft(lab.project)
    [long] = add_papers(lab.project, name="Long")
    add_full_text(long, {f"Part {n}": " ".join(f"Step {n}.{m} of it works." for m in range(300)) for n in range(4)})
    estimate = estimate_drafts(lab)

    assert (estimate["units"], estimate["done_before"], estimate["basis"]) == (1, 1, "earlier_runs")
    assert estimate["tokens"] > 4 * earlier["tokens"]


def test_cached_replies_cost_nothing(lab, model_server):
    add_papers(lab.project)
    start_naming(by=lab.lead)
    run_due()
    lab.project.named_entities.all().delete()

    assert estimate_start(lambda: start_naming(by=lab.lead))["tokens"] == 0


def test_the_budget_is_weighed(lab, model_server):
    add_papers(lab.project, 5)
    tokens = estimate_drafts(lab)["tokens"]

    assert estimate_drafts(lab)["warnings"] == []
    assert "may not be enough" in estimate_drafts(lab, budget=tokens + 1)["warnings"][0]
    assert "a single call sets aside" in estimate_drafts(lab, budget=500)["warnings"][0]


def test_a_panel_is_summed_and_too_long_a_question_is_foreseen(scene, model_server, settings):
    name_judges(model_server, "one", "two")
    judges = settings.DATA_DIR / "models.toml"
    judges.write_text(
        judges.read_text().replace("context", 'input_price = 1\noutput_price = 1\ncurrency = "EUR"\ncontext')
    )
    estimate = as_json("pes", scene.project.slug, "--model", "one", "--model", "two", "--estimate")

    assert len(estimate["estimates"]) == 2
    assert Decimal(estimate["cost"]["amount"]) * 1_000_000 == estimate["tokens"] > estimate["estimates"][0]["tokens"]

    name_judges(model_server, "one", context=2048)
    scene.exam.instances.update(prompt="A long question. " * 1000)
    text = printed("exam", "run", scene.project.slug, "--model", "one", "--estimate")
    assert "bound to fail: 2 of the 2 tried" in text


def test_what_would_refuse_the_start_is_said_in_place_of_an_estimate(lab, model_server, tmp_path):
    address, browser = reverse("drafts", args=[lab.project.slug]), signed_in(lab.lead)
    fields = {"estimate": 1, "model": "default", "without_genes": "all"}

    assert "Budget, in tokens: This field is required." in browser.post(address, fields).text
    assert "None of the chosen papers has a text" in html.unescape(browser.post(address, fields | {"budget": 9}).text)
    with pytest.raises(Refusal, match="nothing to estimate"):
        printed("pes", lab.project.slug, "--report-only", "--estimate", "--out", tmp_path / "report")
    assert not (tmp_path / "report").exists()


def test_estimates_do_not_use_up_the_rate_of_starts(lab, model_server, settings):
    settings.COSTLY_CALLS_A_MINUTE = 1
    cache.clear()
    add_papers(lab.project)
    address, browser = reverse("drafts", args=[lab.project.slug]), signed_in(lab.lead)
    fields = "model=default&without_genes=all&budget=9000"
    statuses = [
        browser.post(address, body, content_type="application/x-www-form-urlencoded").status_code
        for body in (f"{fields}&estimate=1", f"{fields}&estimate=1", fields)
    ]

    assert statuses == [200, 429, 302]
