import re

from annotation.campaigns.lifecycle import set_status
from annotation.campaigns.pilots import open_pilot
from ideagene.jobs.queue import enqueue
from ideagene.jobs.worker import run_due
from ideagene.projects.creation import create_project
from ideagene.projects.membership import invite
from tests.support import samples
from tests.support.commands import printed
from tests.support.drafting import add_papers
from tests.support.lab import answer, rule, signed_in


def home(member):
    return signed_in(member).get(member.project.get_absolute_url()).text


def next_step(member):
    """The button while no campaign runs, or else the first thing that waits."""
    found = re.search(
        r'(?:Next step.*?class="button primary"|Waiting for you</h2>\s*<ul.*?<a)[^>]*>(.*?)<', home(member)
    )
    return found and found[1]


def close(campaign):
    set_status(campaign=campaign, status="closed", by=None)


def test_the_home_page_names_each_next_step_up_to_a_release(lab, tmp_path):
    steps = [next_step(lab.lead)]
    for action in (
        lambda: add_papers(lab.project),
        lambda: lab.ingest(samples.lineage(steps=1)),
        lab.campaign,
        lambda: answer(lab.project.campaigns.get(), lab.ann),
        lambda: answer(lab.project.campaigns.get(), lab.bob, dynamics="speciation"),
        lambda: rule(lab.project.campaigns.get(), lab.judge),
        lambda: printed("release", "lab", "--out", tmp_path / "gold"),
        lambda: close(lab.project.campaigns.get()),
    ):
        action()
        steps.append(next_step(lab.lead))

    opening = ["Import", "Open a genome campaign", "Open a diff campaign"]
    assert steps == [*opening, None, None, None, "Release the gold", "Extend or close it", "See the campaigns"]
    assert "Next step" not in home(lab.ann)


def test_a_team_needs_a_third_person_and_the_lead_hears_who_has_not_come(lab):
    project = create_project(name="Other", by=lab.lead.user)
    lead = project.members.get()
    add_papers(project)
    invite(project=project, name="one", roles=["annotator"])
    invite(project=project, name="two", roles=["annotator", "adjudicator"])
    assert next_step(lead) == "Invite"

    invite(project=project, name="three", roles=["adjudicator"])

    assert next_step(lead) == "Open a genome campaign"
    assert "Not yet signed in: one, three, two." in home(lead)


def test_the_lead_hears_of_a_failed_job(lab):
    assert "failed" not in home(lab.lead)

    enqueue(project=lab.project, task="import", title="Gone", files=[{"name": "gone", "digest": "0"}])
    run_due()

    assert "1 job failed" in home(lab.lead)


def test_a_campaign_that_was_closed_unanswered_leaves_nothing_to_release(lab):
    close(lab.campaign())

    assert next_step(lab.lead) == "Open a diff campaign"


def test_a_campaign_says_what_it_needs_from_the_lead(lab):
    campaign = lab.campaign(overlap=4)
    assert next_step(lab.lead) == "Add annotators"

    set_status(campaign=campaign, status="paused", by=None)
    assert next_step(lab.lead) == "Resume or close it"


def test_a_curator_is_told_what_the_library_lacks(lab):
    curator = lab.member("cur", "curator")
    assert "no steps yet" not in home(curator) and "Full texts are missing" not in home(curator)

    lab.ingest(samples.lineage(edges=[]))
    lab.project.lineages.get().steps.all().delete()

    assert "Lineage alpha has no steps yet" in home(curator) and "Full texts are missing" in home(curator)


def test_a_closed_pilot_leads_to_its_discussion(lab):
    lab.ingest(samples.lineage(steps=1))
    pilot = open_pilot(project=lab.project, kind="diff")
    assert "Discuss the answers" not in signed_in(lab.lead).get(pilot.get_absolute_url()).text

    close(pilot)

    assert "Discuss the answers" in signed_in(lab.lead).get(pilot.get_absolute_url()).text
