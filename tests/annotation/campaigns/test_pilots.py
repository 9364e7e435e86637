import zipfile
from itertools import combinations

import pytest
from django.urls import reverse

from annotation.campaigns import lifecycle
from annotation.campaigns.pilots import AnswerSplit, forecasts, open_pilot
from annotation.kinds import get_kind
from annotation.models import Campaign, Comment
from annotation.releases import builder
from annotation.training.setup import add_known_items
from annotation.work.answering import submit_answer
from genomes.models import Diff, GoldGenome
from ideagene.errors import Invalid
from tests.support import samples
from tests.support.editor import page, send
from tests.support.genomes import audit, drafted, paper_with_text
from tests.support.lab import answer, lease, rule, signed_in, with_token


def close(campaign):
    return lifecycle.set_status(campaign=campaign, status=Campaign.Status.CLOSED, by=None)


@pytest.fixture
def pilot(lab):
    """Of three items, all agree on the first, `cat` differs on the second, and only two answer the third."""
    lab.ingest(samples.lineage(steps=5))
    form = {"name": "Try-out", "size": 3, "groups": [lab.project.lineages.get().pk]}
    signed_in(lab.lead).post(reverse("pilot-new", args=[lab.project.slug, "diff"]), form)
    pilot = Campaign.objects.get()
    for _ in range(3):
        answer(pilot, lab.ann, rationale="CANARY-ann")
    for _ in range(3):
        answer(pilot, lab.bob)
    # The most advanced item comes first, and all three are alike in that.
    answer(pilot, lab.cat)
    answer(pilot, lab.cat, driver="niche")
    return pilot


def test_a_later_campaign_leaves_the_pilots_items_out_and_marks_those_who_saw_how_they_ended(lab, pilot):
    api = with_token(lab.lead)
    api.post(f"/api/v1/campaigns/{pilot.pk}/status/", {"status": "closed"}, "application/json")
    page(signed_in(lab.ann), "pilot", pilot)

    opened = api.post("/api/v1/projects/lab/campaigns/", {"kind": "diff"}, "application/json").json()

    assert opened["items"] == 2
    assert any(warning.startswith("Left out: 3 items that a pilot had") for warning in opened["warnings"])
    campaign = Campaign.objects.get(pk=opened["id"])
    assert lifecycle.extend(campaign=campaign, groups=[lab.project.lineages.get().pk], by=None) == 3
    assert sum(answer(campaign, lab.ann).saw_earlier_label for _ in range(5)) == 3


def test_closing_opens_the_answers_to_those_who_took_part(lab, pilot):
    first, second, _ = pilot.items.order_by("position")
    url, cat = reverse("pilot-item", args=[second.pk]), signed_in(lab.cat)
    assert cat.get(url).status_code == cat.post(url, {"text": "Early."}).status_code == 403
    assert second.title not in page(cat, "pilot", pilot).text

    close(pilot)

    assert list(pilot.items.order_by("position").values_list("state", flat=True)) == ["agreed", "conflict", "agreed"]
    assert "Discuss the answers" in cat.get(lab.project.get_absolute_url()).text
    assert url in page(cat, "pilot", pilot).text
    for _ in range(2):
        shown = cat.post(url, {"text": "<b>Why not the niche?</b>"}, follow=True)
    assert Comment.objects.count() == 1
    assert "&lt;b&gt;Why not" in shown.text
    assert "CANARY-ann" in shown.text
    assert [entry.title for entry in shown.context["history"]] == ["ann", "bob", "cat"]
    assert [name for name, _, differs in shown.context["table"] if differs] == ["Driver"]
    assert cat.post(url, {"text": " "}).status_code == 400
    assert signed_in(lab.member("dan", "annotator")).get(url).status_code == 403
    assert "Discuss the answers" in signed_in(lab.judge).get(lab.project.get_absolute_url()).text
    unnamed = page(signed_in(lab.judge), "pilot-item", second)
    assert {entry.title for entry in unnamed.context["history"]} == {"An annotator"}
    assert "Unnamed 1" in unnamed.text

    assert len(shown.context["legend"]) == 2
    lifecycle.open_campaign(project=lab.project, kind="genome")
    assert cat.get(url).context["legend"] == []

    campaign = lab.campaign()
    lifecycle.extend(campaign=campaign, groups=[lab.project.lineages.get().pk], by=None)
    assert cat.get(reverse("pilot-item", args=[first.pk])).status_code == 403
    given = {answer(campaign, lab.cat).assignment.item.topic for _ in range(4)}
    assert lease(campaign, lab.cat) is None
    assert second.topic not in given


def test_a_pilots_rulings_teach_and_are_never_published_or_released(lab, pilot):
    close(pilot)
    ruled = rule(pilot, lab.judge, rationale="CANARY-ruling").conflict.item
    assert "CANARY-ruling" in page(signed_in(lab.ann), "pilot-item", ruled).text
    campaign = lab.campaign()
    answer(campaign, lab.ann, rationale="Real work.")
    answer(campaign, lab.bob)
    add_known_items(campaign=campaign, item_ids=[ruled.pk], purpose="practice", by=lab.lead)

    assert answer(campaign, lab.member("dan", "annotator"), rationale="CANARY-dan").assignment.trial.source == ruled
    assert Diff.objects.exclude(gold_of=None).count() == 1
    release = builder.build_release(project=lab.project)
    with zipfile.ZipFile(release.archive) as archive:
        content = b"".join(archive.read(name) for name in archive.namelist())
    assert release.manifest["gold"] == 1
    assert b"Real work." in content
    assert [word for word in (b"CANARY", b"Try-out") if word in content] == []


def test_the_forecast_counts_pairs_and_is_shown_when_opening_a_campaign(lab, pilot):
    lead = signed_in(lab.lead)
    assert with_token(lab.lead).get(reverse("api-forecast", args=[pilot.pk])).status_code == 409
    close(pilot)

    two, three = forecasts(pilot)

    assert (two.items, two.share, three.items, three.share) == (3, pytest.approx(2 / 9), 2, 0.5)
    assert 0 < two.low < two.share < two.high < 1
    assert with_token(lab.lead).get(reverse("api-forecast", args=[pilot.pk])).json()["forecasts"][1]["share"] == 0.5
    assert "<strong>22</strong>" in page(lead, "pilot", pilot).text
    url = reverse("campaign-new", args=[lab.project.slug, "diff"])
    assert "<strong>22</strong>" in lead.get(url).text
    lab.ingest(samples.lineage("beta", steps=5))
    form = {"name": "Main", "groups": [lab.project.lineages.get(key="beta").pk], "overlap": 2, "lease_minutes": 5}
    assert "about 1 of 5 items" in lead.post(url, form | {"must_match": "driver"}, follow=True).text
    assert "about 0 of 5 items" in lead.post(url, form | {"must_match": "dynamics"}, follow=True).text


@pytest.mark.parametrize("overlap", [1, 2, 3, 4])
def test_the_conflict_share_is_that_of_all_subsets(overlap):
    answers = ["a", "a", "a", "b", "b", "c", None]
    subsets = list(combinations(answers, overlap))
    conflicts = sum(None in subset or len(set(subset)) > 1 for subset in subsets)

    assert AnswerSplit(7, [3, 2, 1]).conflict_share(overlap) == pytest.approx(conflicts / len(subsets))


def test_a_genome_pilot_leaves_the_genome_alone(lab):
    drafted(paper_with_text(lab.project))
    with pytest.raises(Invalid, match="2 to 50"):
        open_pilot(project=lab.project, kind="genome", annotators=[lab.ann])
    url = reverse("api-open-pilot", args=[lab.project.slug])
    assert with_token(lab.lead).post(url, {"kind": "genome"}, content_type="application/json").json()["items"] == 1
    pilot = Campaign.objects.get()
    pilot.items.update(is_assisted=True)
    for member in (lab.ann, lab.bob):
        held = lease(pilot, member)
        submit_answer(assignment=held, raw=audit(get_kind(pilot).payload(held.item), "keep", "keep", "reject"))
    send(signed_in(lab.lead), "campaign-status", pilot, {"status": "closed"})

    assert pilot.items.get().state == "agreed"
    assert not GoldGenome.objects.exists()
    assert "Gene 3, drafted" in page(signed_in(lab.ann), "pilot-item", held.item).text
    assert forecasts(pilot)[0].share == 0


def test_the_forecast_counts_matching_answers_that_need_a_ruling_all_the_same(lab):
    drafted(paper_with_text(lab.project))
    pilot = open_pilot(project=lab.project, kind="genome", annotators=[lab.ann, lab.bob])
    pilot.items.update(is_assisted=True)
    for member in (lab.ann, lab.bob):
        held = lease(pilot, member)
        # The third gene has no evidence.
        submit_answer(assignment=held, raw=audit(get_kind(pilot).payload(held.item), "keep", "keep", "keep"))

    assert (pilot.items.get().state, forecasts(pilot)[0].share) == ("conflict", 1)


def test_a_pilot_that_opens_beside_a_running_campaign_takes_other_items_and_can_be_discussed(lab):
    lab.ingest(samples.lineage("running", steps=12), samples.lineage("free", steps=2))
    running = lab.campaign(groups=[lab.project.lineages.get(key="running").pk])
    lease(running, lab.ann)

    pilot = open_pilot(project=lab.project, kind="diff", size=2, annotators=[lab.ann, lab.bob])
    for member in (lab.ann, lab.bob) * 2:
        answer(pilot, member)
    close(pilot)

    for item in pilot.items.all():
        assert signed_in(lab.ann).post(reverse("pilot-item", args=[item.pk]), {"text": "Clear."}).status_code == 302


def test_a_campaign_on_the_pilots_items_hides_them_only_from_those_whom_it_could_ask(lab, pilot):
    close(pilot)
    first, second, _ = (reverse("pilot-item", args=[item.pk]) for item in pilot.items.order_by("position"))
    ann, cat = signed_in(lab.ann), signed_in(lab.cat)
    ann.get(first)

    campaign = lab.campaign(annotators=[lab.ann, lab.bob])
    lifecycle.extend(campaign=campaign, groups=[lab.project.lineages.get().pk], by=None)

    assert [client.get(url).status_code for client in (ann, cat) for url in (first, second)] == [200, 403, 200, 200]
