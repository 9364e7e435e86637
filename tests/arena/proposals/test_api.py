import json

import pytest

from ideagene.jobs.worker import run_due
from tests.support.arena import fill, lineage_question, question
from tests.support.lab import with_token


@pytest.fixture
def call(lab):
    """Calls a route as the admin, and gives the body once the status is as expected."""
    client = with_token(lab.lead)

    def send(method, path, status=200, **body):
        response = client.generic(method, f"/api/v1/{path}", json.dumps(body), "application/json")
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    return send


def test_questions_are_added_changed_and_removed(lab, call):
    own = lineage_question(lab)

    added = call("POST", "projects/lab/questions/", 201, title="Gates", text="How?", lineage="alpha")

    assert (added["key"], added["settings"]) == ("gates", ["question", "library", "lineage"])
    assert "lineage" in call("POST", "projects/lab/questions/", 400, title="X", text="How?", lineage="nope")
    assert "already has the key" in call("POST", "projects/lab/questions/", 400, title="Gates", text="Why?")["detail"]
    assert call("PATCH", f"questions/{added['id']}/", text="Why?")["text"] == "Why?"
    call("PATCH", f"questions/{own.pk}/", 409, text="Why?")
    call("DELETE", f"questions/{added['id']}/", 204)
    assert [each["key"] for each in call("GET", "projects/lab/questions/")["questions"]] == ["alpha"]


def test_a_page_has_as_many_prompts_as_in_the_first_release(lab, call):
    for number in range(101):
        question(lab, f"q{number}")

    assert len(call("GET", "projects/lab/prompts/?settings=question")["prompts"]) == 100


def test_an_outside_system_fetches_a_prompt_and_hands_in_its_proposal(lab, call):
    lineage_question(lab)
    assert call("GET", "projects/lab/prompts/")["count"] == 3
    [asked] = call("GET", "projects/lab/prompts/?questions=alpha&settings=library&seed=4")["prompts"]
    assert (asked["setting"], asked["seed"]) == ("library", 4)
    call("GET", "projects/lab/prompts/?settings=oracle", 400)
    body = {"question": "alpha", "setting": "library", "system": "north", "text": "I am Claude."}

    added = call("POST", "projects/lab/proposals/", 201, **body)

    assert call("POST", "projects/lab/proposals/", 201, **body) == added
    assert call("GET", f"proposals/{added['id']}/")["self_naming"] == "I am Claude."
    assert not call("POST", f"proposals/{added['id']}/clear/")["is_flagged"]
    edited = call("POST", f"proposals/{added['id']}/replace/", 201, text="A plan.")
    assert call("POST", f"proposals/{edited['id']}/withdraw/")["is_withdrawn"]
    call("POST", f"proposals/{added['id']}/restore/")
    listed = call("GET", "projects/lab/proposals/?system=north")["proposals"]
    assert [each["is_withdrawn"] for each in listed] == [False, True]
    assert call("GET", "projects/lab/proposals/?setting=question")["count"] == 0


def test_a_systems_authors_are_members(lab, call):
    system = fill(lab)[0].system

    assert "authors" in call("POST", f"systems/{system.pk}/authors/", 400, authors=["ann", "nobody"])
    call("POST", f"systems/{system.pk}/authors/", authors=["Bob", "ann"])

    assert [each["authors"] for each in call("GET", "projects/lab/systems/")["systems"]] == [["ann", "bob"], []]


def test_an_annotator_gets_no_proposal_and_changes_nothing(lab):
    proposal, client = fill(lab)[0], with_token(lab.ann)

    assert [client.get(f"/api/v1/projects/lab/{name}/").json()["count"] for name in ("proposals", "systems")] == [0, 0]
    refused = [
        client.get(f"/api/v1/proposals/{proposal.pk}/"),
        client.get("/api/v1/projects/lab/prompts/"),
        client.delete(f"/api/v1/questions/{proposal.question_id}/"),
        *(client.post(f"/api/v1/projects/lab/{name}/") for name in ("questions", "proposals", "generation-runs")),
    ]
    assert {response.status_code for response in refused} == {403}


def test_a_run_that_spent_its_budget_goes_on_with_a_larger_one(lab, call, model_server):
    lineage_question(lab)
    call("POST", "projects/lab/generation-runs/", 400, setting="library")
    run = call("POST", "projects/lab/generation-runs/", 202, settings=["library"], system="north", budget=10)["id"]
    run_due()
    assert call("GET", f"generation-runs/{run}/")["causes"] == {"budget": 1}
    call("POST", f"generation-runs/{run}/cancel/", 409)

    call("POST", f"generation-runs/{run}/retry/", 202, budget=100_000)
    run_due()

    assert call("GET", "projects/lab/generation-runs/")["runs"] == [{"id": run, "model": "tiny", "state": "done"}]
    assert [each["system"] for each in call("GET", "projects/lab/proposals/")["proposals"]] == ["north"]
