import pytest

from annotation.auditing.project import read_project
from annotation.campaigns.lifecycle import item_warnings
from ideagene.errors import Refusal
from tests.annotation.agreement.test_label_files import agreement
from tests.support.gold import agree, dispute, varied_gold
from tests.support.lab import answer, item_of, rule, signed_in


def outcome(lab, release, *options):
    manifest, files = release(*options)
    gold = [diff["item"] for diff in files["diffs"]]
    if options:
        assert [step.place.item for step in read_project(lab.project).steps if step.place.item] == gold
    return gold, {reason: count for reason, count in manifest["left_out"].items() if count}


def test_a_later_exclusion_withdraws_gold_until_a_still_later_campaign_settles_it(lab, campaign, release):
    agree(lab, campaign)
    dispute(lab, later := lab.campaign())
    rule(later, lab.judge, exclude="Unclear.")
    assert outcome(lab, release) == ([], {"excluded": 1, "withdrawn": 1})

    single = item_of(answer(lab.campaign(overlap=1), lab.cat))
    assert outcome(lab, release, "--include-single") == ([single.pk], {"excluded": 1, "withdrawn": 1})

    last = agree(lab, lab.campaign())
    assert outcome(lab, release) == ([last.pk], {"excluded": 1, "withdrawn": 1, "single": 1})


def test_a_single_answer_only_fills_a_step_without_firmer_gold(lab, release):
    agreed = agree(lab, lab.campaign(steps=2))
    for _ in range(2):
        singles = lab.campaign(overlap=1)
        _, filler = (item_of(answer(singles, lab.cat, driver="niche")) for _ in range(2))

    gold, left_out = outcome(lab, release, "--include-single")

    assert (gold, left_out) == ([agreed.pk, filler.pk], {"open": 1, "firmer_gold": 2, "newer_gold": 1})


def test_the_lead_is_told_that_a_second_campaign_repeats_the_first_and_its_gold_counts_once(lab, campaign):
    agree(lab, campaign)
    client, new = signed_in(lab.lead), "/p/lab/campaigns/new/diff/"
    assert f"{lab.project.lineages.get().title} (in {campaign})" in client.get(new).text
    assert not any("another campaign" in warning for warning in item_warnings(campaign))

    agree(lab, later := lab.campaign())

    assert item_warnings(later)[-1].startswith("Also in another campaign: 1 item.")
    assert "<h2>1 item with gold" in client.get("/p/lab/releases/").text


def test_every_paper_resolves_and_agreement_asks_which_labels_are_meant(lab, release, out):
    campaign = varied_gold(lab)
    agree(lab, lab.campaign())
    manifest, files = release()

    papers, others = ({paper["id"] for paper in files[name]} for name in ("papers", "other_papers"))
    assert others
    assert {genome["paper"] for genome in files["other_genomes"]} - papers == others
    assert sum(split["papers"] for split in manifest["splits"].values()) == len(papers)

    with pytest.raises(Refusal, match=r"is a release\. Give .*labels\.csv with --unit unit --where"):
        agreement(out)
    with pytest.raises(Refusal, match="is a folder"):
        agreement(out / "csv")
    with pytest.raises(Refusal, match=r"the field differs.*--where field=dynamics"):
        agreement(out / "csv/labels.csv")
    with pytest.raises(Refusal, match="Add --unit unit"):
        agreement(out / "csv/labels.csv", "--where", "field=fate")
    assert any(
        f"pool 2 campaigns. Choose one with --where campaign={campaign.pk}" in w
        for w in agreement(out / "answers.jsonl")["warnings"]
    )
    one = agreement(out / "answers.jsonl", "--where", f"campaign={campaign.pk}")
    assert one["warnings"] == []
    for figure in ("alpha", "alpha_ci", "gwet_ac1", "gwet_ac1_ci"):
        assert one[figure] == pytest.approx(manifest["agreement"][0]["fields"]["dynamics"][figure], abs=1e-5)
