import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotation.campaigns.lifecycle import add_items
from annotation.diffs.controls import add_controls
from annotation.diffs.items import sheet_of
from annotation.kinds import get_kind
from genomes.importing.ingest import count_contents, find_files, ingest
from genomes.models import Diff, Step
from tests.support import samples
from tests.support.lab import answer, answer_to, item_of, lease, rule, signed_in, submit, with_token
from tests.support.services import shared


def test_control_pairs_on_real_lineages_are_unjoined_and_unlisted(lab):
    ingest(files=find_files([shared("data/lineages")]), project=lambda: lab.project)
    campaign = lab.campaign()
    real = set(Step.objects.values_list("topic", flat=True))

    assert add_controls(campaign=campaign, same_niche=6, unrelated=4, by=lab.lead) == {"same_niche": 6, "unrelated": 4}

    same_domain = []
    for item in campaign.items.exclude(topic__in=real):
        source, target = (column.genome for column in sheet_of(item).columns)
        homes = [genome.nodes.get(lineage__is_control=False).lineage for genome in (source, target)]
        assert source.paper.year <= target.paper.year
        assert item.group == homes[1].pk
        same_domain.append(homes[0].domain == homes[1].domain)
    assert sorted(same_domain) == [False] * 4 + [True] * 6
    assert count_contents(lab.project) == {"papers": 135, "lineages": 20, "steps": 119}
    assert "Control pair" not in signed_in(lab.ann).get("/p/lab/lineages/").text


@pytest.mark.both_setups
def test_items_that_share_a_position_come_to_everyone_in_one_order_and_none_is_passed_over(lab):
    lab.ingest(samples.lineage("a", steps=4))
    campaign = lab.campaign()
    campaign.items.update(position=1)
    ids = sorted(campaign.items.values_list("pk", flat=True))

    for pk in ids:
        answers = answer(campaign, lab.ann), answer(campaign, lab.bob, driver="niche")
        assert [item_of(each).pk for each in answers] == [pk, pk]
    assert [rule(campaign, lab.judge).conflict.item_id for _ in ids] == ids
    pages = [signed_in(lab.ann).get(reverse("pilot-item", args=[pk])) for pk in ids]
    assert [page.context["following"].pk for page in pages[:-1]] == ids[1:]


def test_a_step_that_was_unlinked_while_items_were_being_made_gets_no_item(lab):
    campaign = lab.campaign()
    lab.ingest(samples.lineage("beta", steps=2))
    made = list(get_kind(campaign).make_items(lab.project, None))
    Step.objects.latest("pk").delete()

    assert add_items(campaign, made) == 1


def test_an_adjudicator_sees_the_imported_label_only_once_the_item_is_settled(lab):
    campaign = lab.campaign()
    answer(campaign, lab.ann)
    answer(campaign, lab.bob, driver="niche")
    judge, url = signed_in(lab.judge), f"/steps/{Step.objects.get().pk}/"
    assert "As imported." not in judge.get(url).text

    rule(campaign, lab.judge)

    assert "As imported." in judge.get(url).text


def test_a_chain_offers_no_pair_because_each_paper_descends_from_the_last(lab):
    campaign = lab.campaign(steps=3)

    reply = signed_in(lab.lead).post(
        f"/campaigns/{campaign.pk}/controls/", {"same_niche": 2, "unrelated": 2}, follow=True
    )

    assert "offer no more" in reply.text
    assert campaign.items.count() == 3


def test_a_control_pair_is_answered_and_released_like_any_step(lab, tmp_path):
    lab.ingest(samples.lineage("alpha", 1), samples.lineage("beta", 1))
    campaign = lab.campaign()
    reply = with_token(lab.lead).post(
        f"/api/v1/campaigns/{campaign.pk}/controls/", {"unrelated": 1}, "application/json"
    )
    assert reply.json() == {"same_niche": 0, "unrelated": 1}
    control = campaign.items.latest("pk")
    for member in (lab.ann, lab.bob):
        while assignment := lease(campaign, member):
            assert "ontrol pair" not in signed_in(member).get(assignment.get_absolute_url()).text
            submit(assignment, dynamics="isolation" if assignment.item == control else "mutation")

    call_command("release", "lab", "--out", tmp_path)

    diffs, traces = (
        [json.loads(line) for line in (tmp_path / name).read_text().splitlines()]
        for name in ("diffs.jsonl", "traces.jsonl")
    )
    assert sorted(diff["dynamics"] for diff in diffs) == ["isolation", "mutation", "mutation"]
    assert len(traces) == 2
    assert signed_in(lab.lead).get(control.get_absolute_url()).status_code == 200


@pytest.mark.parametrize("share", [None, 100])
def test_a_drafted_diff_shows_only_on_assisted_items_and_fills_in_nothing(lab, share):
    item = lab.campaign().items.get()
    draft = answer_to(item, rationale="MODEL REASON")
    Diff.objects.create(
        step_id=item.subject, genome_ids=item.shown["genomes"], dynamics="speciation", detail=draft, source="model"
    )
    campaign = lab.campaign(assisted_share=share)

    page = signed_in(lab.ann).get(lease(campaign, lab.ann).get_absolute_url()).text
    offer = with_token(lab.ann).post(f"/api/v1/campaigns/{campaign.pk}/next/").text

    assert ["MODEL REASON" in page, "Model: speciation" in page, "MODEL REASON" in offer] == [bool(share)] * 3
    assert page.count(" checked") == page.count("data-single-keys checked")
    assert answer(campaign, lab.ann).suggestion_shown == bool(share)
