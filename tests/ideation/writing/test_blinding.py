"""An idea can repeat the labels that its writer was given, so whoever reads it counts as having seen them."""

import pytest
from django.urls import reverse

from annotation.campaigns.lifecycle import open_campaign
from arena.models import Proposal
from genomes.models import Step
from ideation.writing.arena_entries import enter_arena
from ideation.writing.sources import ancestry_of
from tests.support.ideas import finished_idea
from tests.support.lab import lease, with_token
from tests.support.limitations import gene_of, limitations_in_gold


@pytest.fixture
def idea(lab):
    limitations_in_gold(lab)
    idea = finished_idea(lab.project, gene_of("Beta").genome.paper, variant="lineage")
    idea.sources["lineage"] = ancestry_of(idea.paper, lab.project.lineages.get())
    idea.save()
    return idea


def steps_seen(member):
    seen = Step.objects.filter(topic__in=member.sightings.values("topic"))
    return sorted(seen.values_list("target__paper__title", flat=True))


@pytest.mark.parametrize("kind", ["rating", "battle"])
def test_being_given_the_idea_marks_the_steps_of_its_ancestry(lab, idea, kind):
    finished_idea(lab.project, idea.paper)
    enter_arena(project=lab.project)
    judge = lab.member("fresh", "annotator")

    assert lease(open_campaign(project=lab.project, kind=kind, annotators=[judge, lab.cat]), judge)

    assert steps_seen(judge) == ["Beta"]


def test_reading_it_as_a_proposal_marks_the_steps_from_its_limitation_too(lab, idea):
    idea.sources["limitation"] = {"gene": gene_of("Beta").pk, "content": "Slow", "lineage": "One"}
    idea.save()
    enter_arena(project=lab.project)
    reader = lab.member("reader", "viewer")

    with_token(reader).get(reverse("api-proposal", args=[Proposal.objects.get().pk]))

    assert steps_seen(reader) == ["Beta", "Gamma"]


def test_an_idea_that_was_written_without_the_lineage_marks_no_step(lab, idea):
    plain = finished_idea(lab.project, gene_of("Gamma").genome.paper)
    judge = lab.member("fresh", "annotator")

    ratings = open_campaign(project=lab.project, kind="rating", groups=[plain.paper_id], annotators=[judge, lab.cat])

    assert lease(ratings, judge)

    assert steps_seen(judge) == []
