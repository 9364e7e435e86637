import json
from dataclasses import replace

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotation.agreement import reports
from annotation.campaigns import lifecycle, progress
from annotation.guidelines import current_guideline
from annotation.kinds import get_kind
from annotation.models import Answer, Campaign, Guideline, Item
from annotation.releases import builder
from annotation.work import adjudication
from annotation.work.answering import NotCounted
from genomes.genes.versions import add_version, gene_records
from genomes.models import Diff, Lineage, Step
from ideagene.errors import Invalid, Refusal
from ideagene.projects.membership import deactivate, remove, set_roles
from tests.support import samples
from tests.support.editor import form_for, page, send
from tests.support.flags import call
from tests.support.lab import answer, item_of, lease, signed_in, submit


def test_the_form_opens_a_campaign_with_its_choices(lab):
    lab.ingest(samples.lineage("a"), samples.lineage("b", steps=3))
    client, url = signed_in(lab.lead), reverse("campaign-new", args=[lab.project.slug, "diff"])
    form = {"name": "Round 1", "groups": [Lineage.objects.get(key="b").pk], "overlap": 3, "lease_minutes": 5}
    form |= {"must_match": ["ecology"], "annotators": [lab.ann.pk, lab.bob.pk]}

    assert "needs at least 3 annotators" in client.post(url, form).text
    assert not Campaign.objects.exists()
    response = client.post(url, form | {"overlap": 2})

    campaign = Campaign.objects.get()
    assert response.url == campaign.get_absolute_url()
    assert (campaign.status, campaign.lease_minutes, campaign.must_match) == ("open", 5, ["ecology"])
    assert (campaign.items.count(), campaign.annotators.count()) == (3, 2)


def test_settings_out_of_range_are_refused_by_name(lab):
    for name, values in {
        "overlap": [0, lifecycle.MAX_OVERLAP + 1],
        "lease_minutes": [0, lifecycle.MAX_LEASE_MINUTES + 1],
        "must_match": [[], ["colour"]],
        "name": ["x" * 101],
        "annotators": [[lab.ann], [lab.ann, lab.judge]],
    }.items():
        for value in values:
            with pytest.raises(Invalid) as refusal:
                lab.campaign(**{name: value})
            assert list(refusal.value.errors) == [name]

    assert not Campaign.objects.exists()


def test_the_command_opens_a_campaign_over_everything_or_over_named_lineages(lab, capsys):
    def run(*more):
        call_command("campaign", "Lab", "--kind", "diff", "--json", *more)
        return json.loads(capsys.readouterr().out)

    with pytest.raises(Refusal, match="Import lineages first"):
        run()
    lab.ingest(samples.lineage("a"), samples.lineage("b", steps=3))

    assert run()["items"] == 5
    chosen = run("--lineage", "b", "--overlap", "1", "--annotator", "ANN")
    assert (chosen["items"], Campaign.objects.get(pk=chosen["id"]).annotators.get()) == (3, lab.ann)
    for option in ("--lineage", "--annotator"):
        with pytest.raises(Refusal, match="'nobody'"):
            run(option, "nobody")


def test_a_pause_hands_out_nothing_new_and_lets_people_finish(lab):
    campaign, lead = lab.campaign(steps=2), signed_in(lab.lead)
    held = lease(campaign, lab.ann)

    send(lead, "campaign-status", campaign, {"status": "paused"})

    assert lease(campaign, lab.bob) is None
    assert "paused" in page(signed_in(lab.bob), "queue", campaign).text
    submit(held)
    send(lead, "campaign-status", campaign, {"status": "open"})
    assert lease(campaign, lab.bob).item == held.item


def test_closing_is_for_good_and_keeps_an_answer_that_was_under_way(lab, campaign):
    lead, held = signed_in(lab.lead), lease(campaign, lab.ann)
    assert send(lead, "campaign-status", campaign, {"status": "shut"}).status_code == 400

    send(lead, "campaign-status", campaign, {"status": "closed"})

    with pytest.raises(NotCounted, match="closed"):
        submit(held)
    assert (Answer.objects.count(), progress.item_counts(campaign)["answers"]) == (1, 0)
    assert send(lead, "campaign-status", campaign, {"status": "open"}).status_code == 409
    assert send(lead, "item-requeue", held.item).status_code == 409


def test_extending_adds_only_what_is_missing_after_what_is_there(lab, campaign):
    lab.ingest(samples.lineage("later", steps=2))
    form = {"groups": list(Lineage.objects.values_list("pk", flat=True))}

    for _ in range(2):
        assert send(signed_in(lab.lead), "campaign-extend", campaign, form).status_code == 302

    assert list(campaign.items.order_by("pk").values_list("position", flat=True)) == [1, 2, 3]


def test_the_settings_page_changes_name_and_lease(lab, campaign):
    send(signed_in(lab.lead), "campaign-settings", campaign, {"name": "Renamed", "lease_minutes": 7})

    assert list(Campaign.objects.values_list("name", "lease_minutes")) == [("Renamed", 7)]


def test_requeueing_after_an_audit_asks_again_on_the_new_version_and_keeps_the_old_answers(lab):
    campaign, lead = lab.campaign(steps=3), signed_in(lab.lead)
    answer(campaign, lab.ann)
    settled = item_of(answer(campaign, lab.bob))
    under_way = lease(campaign, lab.ann)
    genome = Step.objects.get(pk=settled.subject).target.genome
    add_version(of=genome, genes=[replace(g, content="New") for g in gene_records(genome)], source="person")
    assert sorted(lifecycle.outdated_items(campaign)) == [settled.pk, under_way.item_id]

    send(lead, "campaign-requeue", campaign)

    counts = progress.item_counts(campaign)
    assert (counts["open"], counts["superseded"], counts["agreed"], counts["answers"]) == (3, 2, 0, 0)
    assert (Answer.objects.count(), lifecycle.outdated_items(campaign)) == (2, [])
    assert not Diff.objects.exclude(gold_of=None).exists()
    with pytest.raises(NotCounted, match="replaced"):
        submit(under_way)
    again = lease(campaign, lab.ann).item
    assert again.replaces == settled
    assert {gene["content"] for gene in get_kind(campaign).payload(again)["target"]["genes"]} == {"New"}
    assert "See its replacement" in page(lead, "item", settled).text


def test_requeueing_an_item_withdraws_its_conflict_and_works_once(lab, campaign, conflict):
    lead = signed_in(lab.lead)

    assert [send(lead, "item-requeue", conflict.item).status_code for _ in range(2)] == [302, 409]
    assert adjudication.next_hearing(campaign=campaign, member=lab.judge) is None
    assert Item.objects.count() == 2


def test_removing_and_deactivating_an_annotator_keeps_their_work_and_frees_their_lease(lab):
    campaign = lab.campaign(steps=11)
    for number in range(10):
        answer(campaign, lab.ann, driver="niche" if number < 4 else "mechanism")
        answer(campaign, lab.bob, driver="niche" if number < 3 else "mechanism")
    held, _ = lease(campaign, lab.ann), lease(campaign, lab.bob)
    client = signed_in(lab.ann)

    def record():
        return reports.measure_campaign(campaign).fields, builder.build_release(project=lab.project).checksum

    before = record()
    remove(member=lab.ann, by=lab.lead)
    assert client.get(held.get_absolute_url()).status_code == 404
    deactivate(member=lab.ann, by=lab.lead)

    assert record() == before
    assert progress.item_counts(campaign)["answers"] == 20
    assert lease(campaign, lab.cat).item == held.item


def test_new_guidelines_leave_old_labels_open_drafts_and_releases_as_they_were(lab):
    campaign, ann = lab.campaign(steps=3), signed_in(lab.ann)
    old = [answer(campaign, member) for member in (lab.ann, lab.bob)]
    release = builder.store_release(builder.build_release(project=lab.project), by=None)
    archive = release.archive.read_bytes()
    held = lease(campaign, lab.ann)
    send(ann, "assignment-draft", held, form_for(held.item))
    text = current_guideline(lab.project.pk, "diff").text
    assert "Mutation" in text
    edit = reverse("guideline-edit", args=[lab.project.slug, "diff"])

    signed_in(lab.lead).post(edit, {"text": text.replace("Mutation", "Tweak"), "after_version": 1})

    assert "Tweak" not in page(ann, "guideline", held.guideline).text
    assert page(ann, "assignment", held).context["values"]["dynamics"] == "mutation"
    given = [*old, submit(held), answer(campaign, lab.bob)]
    assert [(a.data["dynamics"], a.guideline.version) for a in given] == [("mutation", v) for v in (1, 1, 1, 2)]
    assert item_of(given[-1]).gold["guideline_versions"] == [1, 2]
    assert reports.measure_campaign(campaign).fields["dynamics"]["percent_agreement"] == 1
    builder.store_release(builder.build_release(project=lab.project), by=None)
    assert release.archive.read_bytes() == archive


def test_guidelines_written_on_an_old_version_are_refused_and_the_text_is_kept(lab):
    lead, edit = signed_in(lab.lead), reverse("guideline-edit", args=[lab.project.slug, "diff"])
    lead.post(edit, {"text": "First.", "after_version": 1})

    response = lead.post(edit, {"text": "My long text.", "after_version": 1})

    assert "newer version" in response.text
    assert "My long text." in response.text
    assert Guideline.objects.count() == 2


def test_other_settings_can_change_after_a_chosen_annotator_has_lost_the_role(lab):
    campaign = lab.campaign(annotators=[lab.ann, lab.bob, lab.cat])
    set_roles(member=lab.cat, roles=["viewer"], by=lab.lead)

    reply = call(lab.lead, f"campaigns/{campaign.pk}/settings/", {"name": "Renamed"})

    assert (reply["name"], reply["annotators"]) == ("Renamed", ["ann", "bob", "cat"])
