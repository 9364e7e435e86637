from playwright.sync_api import expect

from ideagene.jobs.worker import run_due
from tests.support.drafting import add_papers
from tests.support.model_server import REFUSAL
from tests.support.releases import add_settled


def test_an_admin_starts_a_run_watches_it_and_retries_what_failed(visit, lab, model_server):
    add_papers(lab.project, 4)
    model_server.act = lambda request: REFUSAL if "Paper 1" in request.text else None
    page = visit(lab.lead)
    page.get_by_role("link", name="Library").click()
    page.get_by_role("link", name="Drafts").click()
    # A click could miss, since the estimate moves the button when it comes.
    page.get_by_role("button", name="Draft genomes").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("running")
    run_due()
    expect(page.get_by_role("row", name="Refused by the model 1")).to_be_visible()

    model_server.act = lambda request: None
    page.get_by_role("button", name="Retry the 1 not done").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    run_due()
    expect(page.get_by_role("heading", level=1)).to_contain_text("done")


def test_an_admin_ticks_examples_in_a_list_that_a_job_has_made(visit, lab, monkeypatch):
    monkeypatch.setattr("ideagene.forms.MOST_LISTED", 1)
    monkeypatch.setattr("annotation.prompt_versions.reports.FEW_PAPERS", 0)
    add_settled(lab, "a", "b")
    page = visit(lab.lead, "/p/lab/prompt-versions/diffs/0/")
    run_due()

    page.get_by_role("checkbox", name="b paper").check()
    page.get_by_role("button", name="Save as a new version").click()

    expect(page.get_by_text("Saved as version 1.")).to_be_visible()
    assert [example["title"][:7] for example in lab.project.prompt_versions.get().examples] == ["b paper"]
