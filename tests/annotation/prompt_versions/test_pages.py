"""The page, the routes and the command for prompt versions."""

import pytest

from annotation.campaigns import lifecycle
from genomes.models import PromptVersion, Sighting, Step
from ideagene.errors import Refusal
from ideagene.jobs.worker import run_due
from ideagene.models import ModelRun
from tests.support.commands import as_json, printed
from tests.support.genomes import paper_with_text
from tests.support.lab import Lab, signed_in, with_token
from tests.support.prompt_versions import gold_item, version_with
from tests.support.releases import add_settled

pytestmark = pytest.mark.django_db

PAGE = "/p/lab/prompt-versions/diffs/"
API = "/api/v1/projects/lab/prompt-versions/diffs/"
JSON = "application/json"


def test_an_admin_makes_a_version_drafts_with_it_and_goes_back(lab, model_server):
    add_settled(lab, "a", "b")
    client, item = signed_in(lab.lead), gold_item(lab, "a paper")
    assert f"{PAGE}0/" in client.get("/p/lab/drafts/?kind=diffs").text

    given = {"instructions": "<b>{{ bold }}</b> $x", "examples": [item.pk], "is_default": "on"}
    page = client.post(f"{PAGE}0/", given, follow=True)

    assert "&lt;b&gt;{{ bold }}&lt;/b&gt; $x" in page.text and "Target: a paper 1" in page.text
    assert page.context["form"].initial["examples"] == [item.pk]
    step = Step.objects.get(lineage__key="b").pk
    assert "Examples sent: 1." in client.get(f"{PAGE}1/", {"subject": step, "model": "default"}).text
    assert client.get("/p/lab/drafts/?kind=diffs").context["form"]["prompt_version"].value() == 1
    client.post(f"{PAGE}0/default/")
    assert not PromptVersion.objects.get().is_default
    started = client.post("/p/lab/drafts/?kind=diffs", {"model": "default", "budget": 99999, "prompt_version": 1})
    run_due()
    assert "Examples sent: 1. Left out for sharing a paper" in client.get(started.url).text


def test_among_much_gold_an_admin_searches_and_the_order_of_the_ticks_counts(lab, monkeypatch):
    monkeypatch.setattr("ideagene.forms.MOST_LISTED", 1)
    monkeypatch.setattr("annotation.prompt_versions.reports.FEW_PAPERS", 0)
    add_settled(lab, "a", "b")
    client, first, second = signed_in(lab.lead), gold_item(lab, "a paper").pk, gold_item(lab, "b paper").pk
    assert client.post(f"{PAGE}examples/").status_code == 409
    run_due()

    found = client.post(f"{PAGE}examples/", {"q": "B paper"}).json()
    client.post(f"{PAGE}0/", {"examples": f"{second} {first}"})

    assert found["ids"] == [second] and f"/items/{second}/" in found["html"]
    assert [example["item"] for example in PromptVersion.objects.get().examples] == [second, first]
    client.get(f"{PAGE}1/")
    run_due()
    assert f'name="examples" value="{second} {first}"' in client.get(f"{PAGE}1/").text


@pytest.mark.parametrize("url", [f"{API}candidates/", "/api/v1/projects/lab/audited-drafts/"])
def test_in_a_large_project_a_job_can_list_the_gold_and_new_gold_is_not_missed(lab, monkeypatch, url):
    monkeypatch.setattr("annotation.prompt_versions.reports.FEW_PAPERS", 0)
    add_settled(lab, "a")
    client = with_token(lab.lead)
    assert (client.get(url, headers={"Prefer": "respond-async"}).status_code, run_due()) == (202, 1)

    add_settled(lab, "b")

    large = client.get(url).json()
    monkeypatch.undo()
    assert large == client.get(url).json()


def test_a_refused_form_keeps_what_was_typed(lab):
    refused = signed_in(lab.lead).post(f"{PAGE}0/", {"instructions": "Keep me.", "examples": [7]})

    assert refused.status_code == 400
    assert "Item 7 can no longer be an example." in refused.text and "Keep me." in refused.text


def test_the_routes(lab, model_server):
    add_settled(lab, "a", "b")
    client, step = with_token(lab.lead), Step.objects.get(lineage__key="b").pk
    item = client.get(f"{API}candidates/").json()["items"][0]["item"]

    made = client.post(API, {"instructions": "Be brief.", "examples": [item]}, JSON)

    assert (made.status_code, made.json()["examples"][0]["item"]) == (201, item)
    assert made.json() == client.get(f"{API}1/").json()
    assert client.post(f"{API}1/default/").status_code == 204
    assert [(row["number"], row["is_default"]) for row in client.get(API).json()["versions"]] == [(1, True), (0, False)]
    assert "Be brief." in client.post(f"{API}1/question/", {"subject": step}, JSON).json()["question"]
    assert "no step with the id 0" in client.post(f"{API}1/question/", {"subject": 0}, JSON).text
    started = client.post("/api/v1/projects/lab/draft-runs/", {"kind": "diffs", "prompt_version": 0}, JSON)
    assert started.json()["prompt_version"] == 0
    assert {client.get(path).status_code for path in (f"{API}2/", API.replace("diffs", "other"))} == {404}


def test_another_projects_gold_is_no_example(lab):
    other = Lab("Other", "2")
    add_settled(other, "a")

    refused = with_token(lab.lead).post(API, {"examples": [gold_item(other, "a paper").pk]}, JSON)

    assert refused.status_code == 400


def test_the_command(lab, model_server, tmp_path):
    add_settled(lab, "a", "b")
    (tmp_path / "rules.txt").write_text("简短些。$5\r\n", encoding="utf-16")
    item = as_json("instruct", "lab", "--diffs", "--candidates")["items"][0]["item"]

    made = as_json("instruct", "lab", "--diffs", "--instructions", tmp_path / "rules.txt", "--example", item)

    assert (made["number"], made["instructions"], made["is_default"]) == (1, "简短些。$5", False)
    assert printed("instruct", "lab", "--diffs", "--default", 1).startswith("1\tdefault\t1 example\t简短些")
    assert "Target: a paper 1" in printed("instruct", "lab", "--diffs", "--show", 1)
    step = Step.objects.get(lineage__key="b").pk
    assert "Target: b paper 1" in printed("instruct", "lab", "--diffs", "--show", 1, "--subject", step)
    for faulty in (["--subject", step], ["--example", item, "--default", 1], ["--show", 1]):
        with pytest.raises(Refusal):
            printed("instruct", "lab", *faulty)


def test_extract_takes_a_version(committing_db, lab, model_server):
    paper_with_text(lab.project)
    version_with(lab, kind="genomes", instructions="Be brief.", is_default=False)

    assert "With version 1 of the prompts." in printed("extract", "lab", "--prompt-version", 1)
    assert ModelRun.objects.get().prompts.endswith(", project.v1")


def test_seeing_an_example_is_recorded(lab):
    add_settled(lab, "a")
    version_with(lab, "a paper")

    signed_in(lab.lead).get(f"{PAGE}1/")

    assert list(Sighting.objects.values_list("member", "topic")) == [(lab.lead.pk, gold_item(lab, "a paper").topic)]


@pytest.mark.parametrize("kind", ["diff", "genome"])
def test_an_admin_who_could_be_asked_about_an_example_or_its_genes_does_not_see_it(lab, model_server, kind):
    add_settled(lab, "a", "b")
    version_with(lab, "a paper", "b paper")
    groups = [lab.project.lineages.get(key="a").pk]
    lifecycle.open_campaign(project=lab.project, kind=kind, groups=groups)
    both = lab.member("both", "admin", "annotator")
    client, steps = with_token(both), dict(Step.objects.values_list("lineage__key", "pk"))

    shown = client.get(f"{API}1/").json()

    assert ([each["title"][0] for each in shown["examples"]], shown["hidden_examples"]) == (["b"], 1)
    assert "Target: a paper" not in signed_in(both).get(f"{PAGE}1/", {"subject": steps["b"], "model": "default"}).text
    assert client.post(f"{API}1/question/", {"subject": steps["b"]}, JSON).status_code == 403
    built_in = client.post(f"{API}0/question/", {"subject": steps["a"]}, JSON)
    assert built_in.status_code == (403 if kind == "genome" else 200)
    copied = client.post(API, {"examples": [gold_item(lab, "a paper").pk]}, JSON)
    assert copied.status_code == (400 if kind == "diff" else 201) and "Target: a paper" not in copied.text
