"""The paper chooser, and the forms and routes that take its papers."""

import pytest
from django import forms
from django.http import QueryDict
from django.urls import reverse

from annotation.kinds import get_kind
from annotation.models import Campaign
from genomes.candidates.piles import LibraryPile, LineagePile
from genomes.candidates.screening import screen
from genomes.choosing import list_scopes
from genomes.forms import LineagesField
from genomes.importing.records import PaperRecord
from genomes.lineages.edits import remove_paper
from genomes.models import Genome
from genomes.papers.removal import archive_papers
from ideagene.models import ModelRun
from tests.support import samples
from tests.support.bench import Bench
from tests.support.lab import signed_in, with_token

CAMPAIGN = {"name": "Chosen", "overlap": 2, "lease_minutes": 60, "must_match": "genes"}


@pytest.fixture
def bench(lab):
    """Twelve papers on sorting, of which the first is in a lineage, and one without a text."""
    bench = Bench(lab)
    bench.papers = bench.store([PaperRecord(f"Sorting {n}", 2000, abstract="On tapes.") for n in "abcdefghijkl"])
    bench.bare = bench.paper("Folding")
    bench.ids = [paper.pk for paper in bench.papers]
    bench.add(bench.papers[0])
    return bench


def choices(lab, **asked):
    return signed_in(lab.lead).post(reverse("paper-choices", args=[lab.project.slug]), asked).json()


def ticks(*ids):
    return " ".join(map(str, ids))


def asked_about(campaign):
    return set(get_kind(campaign).papers(campaign).values_list("pk", flat=True))


def test_a_search_gives_one_page_of_papers_and_the_ids_of_all_that_match(lab, bench):
    first, second = choices(lab, q="SORTING"), choices(lab, q="sorting", page=2)

    assert first["ids"] == second["ids"] == bench.ids
    assert [each["html"].count("checkbox") for each in (first, second)] == [10, 2]
    assert "no text" in choices(lab, q="folding")["html"] and "no text" not in first["html"]


def test_each_scope_keeps_the_search_to_its_papers(lab, bench):
    first, second, third, *_ = bench.ids
    screen(pile=LibraryPile(lab.project), entry_id=second, decision="include", by=lab.lead)
    bench.gather()
    candidate = bench.lineage.candidates.filter(paper=third).first()
    pile = LineagePile(bench.lineage)
    entry = next(each for each in pile.entries() if pile.cards([each.id])[each.id].paper == candidate.paper_id)
    screen(pile=pile, entry_id=entry.id, decision="maybe", by=lab.lead)

    for scope, expected in {
        "include": [second],
        "maybe": [third],
        "outside": [bench.bare.pk, *bench.ids[1:]],
        f"lineage-{bench.lineage.pk}": [first],
        f"import-{bench.bare.batch_id}": [bench.bare.pk],
        "ticked": [first, third],
    }.items():
        assert choices(lab, among=scope, ticked=ticks(first, third))["ids"] == expected, scope


def test_a_candidate_that_has_left_its_lineage_is_no_longer_among_the_included(lab, bench):
    bench.gather()
    pile = LineagePile(bench.lineage)
    entry = screen(pile=pile, entry_id=pile.entries()[0].id, decision="include", by=lab.lead)
    paper = pile.cards([entry.id])[entry.id].paper
    assert choices(lab, among="include")["ids"] == [paper]

    remove_paper(lineage=bench.lineage, node_id=bench.lineage.nodes.get(paper=paper).pk, by=lab.lead)

    assert choices(lab, among="include")["ids"] == []


def test_a_ticked_paper_that_has_gone_is_named_and_the_other_ticks_stay(lab, bench):
    archive_papers(project=lab.project, papers=[bench.bare], by=lab.lead)
    ticked = ticks(bench.ids[0], bench.bare.pk)

    refused = signed_in(lab.lead).post(f"/p/{lab.project.slug}/campaigns/new/genome/", CAMPAIGN | {"papers": ticked})

    assert refused.status_code == 400 and "archived" in refused.text and f'value="{ticked}"' in refused.text
    assert choices(lab, ticked=ticked)["gone"] == [bench.bare.pk]


def test_a_genome_campaign_opens_and_is_extended_over_the_ticked_papers_alone(lab, bench):
    client, (first, second, third, *_) = signed_in(lab.lead), bench.ids
    form = CAMPAIGN | {"groups": [0], "papers": ticks(first, second, bench.bare.pk)}

    opened = client.post(f"/p/{lab.project.slug}/campaigns/new/genome/", form, follow=True)

    campaign = Campaign.objects.get()
    assert asked_about(campaign) == {first, second} and "Left out: 1 of the chosen" in opened.text
    assert sorted(campaign.items.values_list("group", flat=True)) == [0, bench.lineage.pk]
    assert Genome.objects.count() == 2
    client.post(reverse("campaign-extend", args=[campaign.pk]), {"papers": ticks(second, third)})
    assert asked_about(campaign) == {first, second, third} and campaign.items.count() == 3


def test_a_pilot_draws_from_the_ticked_papers(lab, bench):
    form = {"name": "Pilot", "size": 5, "papers": ticks(*bench.ids[3:5])}

    signed_in(lab.lead).post(reverse("pilot-new", args=[lab.project.slug, "genome"]), form)

    assert asked_about(Campaign.objects.get()) == set(bench.ids[3:5])


def test_a_script_names_papers_for_a_genome_campaign_and_for_no_other(lab, bench):
    def opened(kind, papers):
        url = reverse("api-open-campaign", args=[lab.project.slug])
        return with_token(lab.lead).post(url, {"kind": kind, "papers": papers}, content_type="application/json")

    assert opened("genome", bench.ids[:3]).json()["items"] == 3
    assert "single papers" in opened("diff", bench.ids[:3]).text
    assert "nothing to ask about the chosen" in opened("genome", [bench.bare.pk]).text
    assert "no paper with the id" in opened("genome", [10**30]).text


def test_a_curator_drafts_the_ticked_papers_alone(lab, bench, model_server):
    form = {"model": "default", "budget": 1000, "without_genes": "all", "lineages": [bench.lineage.pk]}

    client = signed_in(lab.member("cora", "curator"))
    client.post(reverse("drafts", args=[lab.project.slug]), form | {"papers": ticks(*bench.ids[4:6])})

    assert sorted(ModelRun.objects.get().units.values_list("subject", flat=True)) == bench.ids[4:6]


def test_among_many_lineages_people_search_and_tick(lab, monkeypatch):
    monkeypatch.setattr("ideagene.forms.MOST_LISTED", 1)
    lab.ingest(samples.lineage("one"), samples.lineage("twö"))
    one, two = (lab.project.lineages.get(title=f"Lineage {key}").pk for key in ("one", "twö"))
    url = reverse("lineage-choices", args=[lab.project.slug])
    form = type("Form", (forms.Form,), {"lineages": LineagesField(lab.project)})

    found = signed_in(lab.lead).post(url, {"q": "TWO testing", "ticked": ticks(one, one + two)}).json()

    assert (found["ids"], found["gone"]) == ([two], [one + two]) and "Lineage twö" in found["html"]
    assert url in str(form()["lineages"]) and "Lineage one" not in str(form()["lineages"])
    assert form(QueryDict(f"lineages={one}+{two}")).is_valid()
    assert "has no lineage" in str(form(QueryDict(f"lineages={one + two}")).errors)


def test_among_many_lineages_the_papers_of_any_are_found_by_its_words(lab):
    lab.ingest(samples.lineage("first", subfield="Old work"), samples.lineage("second"))
    papers = lab.project.lineages.get(key="first").nodes.values_list("paper", flat=True)

    few, many = (dict(list_scopes(lab.project, most)["In a lineage"]) for most in (2, 1))

    assert "Old work" in few.values() and list(many) == ["outside", "lineages"]
    assert set(choices(lab, among="lineages", q="old WORK")["ids"]) == set(papers)
