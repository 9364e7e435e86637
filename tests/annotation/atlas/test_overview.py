"""The atlas's first page, its lists and its search, on pages and through the API."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.atlas.records import Atlas, AtlasEvidence, AtlasGene
from annotation.atlas.search import search_genes
from annotation.campaigns.lifecycle import open_campaign
from genomes.models import Step
from genomes.papers.catalog import search_papers
from tests.support import samples
from tests.support.commands import as_json
from tests.support.genomes import drafted, paper_with_text
from tests.support.gold import agree
from tests.support.lab import Lab, signed_in, with_token
from tests.support.limitations import ask_again, gene_of, limitations_in_gold

pytestmark = pytest.mark.django_db


def page(member, **query):
    response = signed_in(member).get(reverse("atlas", args=[member.project.slug]), query)
    assert response.status_code == 200
    return response


def api(member, route, **query):
    return with_token(member).get(reverse(f"api-atlas-{route}", args=[member.project.slug]), query).json()


def answers(response):
    rows = response.context["rows"]
    return {row.gene.content: (" ".join([row.figure, *row.notes]).strip(), row.doubt) for row in rows}


def buttons(response):
    return [int(gene) for gene in re.findall(r'action="/genes/(\d+)/(?:question|idea)/"', response.text)]


def test_an_empty_atlas_says_how_to_begin(lab):
    assert "Import papers or lineages" in page(lab.lead).text
    assert "admin imports them" in page(lab.ann, list="lineages").text
    assert "No limitation is known" in page(lab.lead, list="limitations").text


def test_the_first_page_leads_with_the_lineage_that_has_threads(lab):
    limitations_in_gold(lab)
    lab.ingest(samples.lineage("longer", steps=5))

    first = page(lab.lead)

    assert first.context["picture"].lineage.title == "Lineage one"
    assert [answer["count"] for answer in first.context["answers"]] == [8, 1, 0]
    assert "See all 8" in first.text and "No step has gold" not in first.text


def test_each_answer_says_what_it_rests_on(lab):
    limitations_in_gold(lab)
    lab.ingest(samples.lineage("more", steps=1, papers=[samples.paper("Gamma", 2003), samples.paper("Delta", 2004)]))

    assert answers(page(lab.lead, list="limitations")) == {
        "The limitation of Delta": ("No successor in the atlas.", ""),
        "The limitation of Beta": ("Lost in Gamma, never addressed.", ""),
        "The limitation of Gamma": ("", "May be addressed in Delta (no gold yet)."),
    }
    assert answers(page(lab.lead, list="longest")) == {
        "The mechanism of Alpha": (
            "2 years, 3 papers. Last in Gamma.",
            "May go on in Delta (no gold yet).",
        )
    }
    assert answers(page(lab.lead, q="GAMMA mechanism")) == {"The mechanism of Gamma": ("First recorded in Alpha.", "")}


def test_a_crossing_names_its_domains_and_its_step(lab):
    for key, titles in ("speech", "AB"), ("vision", "BC"):
        lab.ingest(samples.lineage(key, 1, domain=key, papers=[samples.paper(title) for title in titles]))
    campaign = lab.campaign()
    for _ in range(2):
        agree(lab, campaign, dynamics="adaptive_radiation")

    assert answers(page(lab.lead, list="crossed")) == {
        "The mechanism of A": ("2 domains: speech, vision. New setting in B, C.", "")
    }
    assert [each["domains"] for each in api(lab.lead, "crossed")["mechanisms"]] == [["speech", "vision"]]


def test_the_api_gives_the_same_answers(lab):
    limitations_in_gold(lab)
    last = Step.objects.get(target__paper__title="Gamma")

    found = [(each["paper"]["title"], each["lost_in"]) for each in api(lab.lead, "open")["limitations"]]
    assert found == [("Gamma", []), ("Beta", [last.pk])]
    assert [(each["years"], len(each["papers"])) for each in api(lab.lead, "longest")["mechanisms"]] == [(2, 3)]
    assert api(lab.lead, "crossed")["count"] == api(lab.lead, "search")["count"] == 0
    (gene,) = api(lab.lead, "search", q="limitation beta")["genes"]
    assert gene["arose"] == [{"gene": gene_of("Beta").pk, "origin": "novel", "donor": None}]


def test_a_blind_person_cannot_tell_an_addressed_limitation_from_an_open_one(lab):
    limitations_in_gold(lab)
    blind = ask_again(lab)

    listed = page(blind, list="limitations")

    assert answers(listed) == {
        "The limitation of Gamma": ("No successor in the atlas.", ""),
        "The limitation of Beta": ("", "May be addressed in Gamma (hidden from you)."),
        "The limitation of Alpha": ("", "May be addressed in Beta (hidden from you)."),
    }
    assert buttons(listed) == [gene_of("Gamma").pk] * 2
    assert not blind.sightings.exists()


def test_an_answer_that_stops_at_a_paper_under_a_blind_audit_says_that_it_is_hidden(lab):
    limitations_in_gold(lab)
    blind = lab.member("blind", "admin", "annotator")
    lab.ingest(samples.lineage("more", steps=1, papers=[samples.paper("Gamma", 2003), samples.paper("Delta", 2004)]))
    groups = [lab.project.lineages.get(key="more").pk]
    open_campaign(project=lab.project, kind="genome", groups=groups, assisted_share=0, annotators=[blind, lab.cat])

    assert answers(page(blind, list="limitations")) == {
        "The limitation of Beta": ("", "May be addressed in Gamma (hidden from you).")
    }


def test_only_an_admin_has_buttons_and_only_beside_open_limitations(lab):
    limitations_in_gold(lab)

    assert buttons(page(lab.lead, list="limitations")) == [gene_of("Gamma").pk] * 2 + [gene_of("Beta").pk] * 2
    # A search tells only where a gene arose, and records no more.
    assert buttons(page(lab.lead, q="limitation")) == []
    for title, offered in ("Alpha", False), ("Beta", True):
        own_page = signed_in(lab.lead).get(reverse("atlas-gene", args=[gene_of(title).pk]))
        assert bool(buttons(own_page)) == ("This limitation is open." in own_page.text) == offered
    assert buttons(page(lab.member("reader", "viewer", "curator"), list="limitations")) == []


@pytest.mark.parametrize("read", [page, lambda member, **query: api(member, "search", **query)])
def test_only_the_steps_behind_what_is_shown_are_recorded(lab, read):
    limitations_in_gold(lab)
    reader = lab.member("reader", "viewer")

    read(reader, q="limitation beta")

    assert [each.topic for each in reader.sightings.all()] == [Step.objects.get(target__paper__title="Beta").topic]


def test_an_annotator_who_looks_around_before_any_campaign_is_shown_no_imported_label(lab):
    lab.ingest(samples.lineage())
    reader = lab.member("reader", "admin", "annotator")

    assert page(reader).context["picture"] is None and page(lab.lead).context["picture"]
    assert answers(page(reader, list="limitations")) and answers(page(reader, q="mechanism"))
    assert api(reader, "open")["count"] and api(reader, "search", q="mechanism")["count"]
    assert signed_in(reader).get(reverse("atlas-gene", args=[gene_of("alpha paper 1").pk])).status_code == 200
    assert not reader.sightings.exists()


def test_an_imported_release_has_threads_and_answers_that_are_marked(lab, tmp_path):
    lab.project.is_demo = True
    lab.project.save()
    for member in lab.ann, lab.bob:
        member.user.is_simulated = True
        member.user.save()
    limitations_in_gold(lab)
    as_json("release", lab.project.slug, "--out", tmp_path / "release")
    other = Lab("Other", "2")
    as_json("ingest", other.project.slug, tmp_path / "release")

    for query in {"list": "limitations"}, {"list": "longest"}, {"q": "gamma mechanism"}:
        ours, theirs = (page(each.lead, **query) for each in (lab, other))
        assert answers(ours) == answers(theirs) != {}
        assert ["imported, not verified" in each.text for each in (ours, theirs)] == [False, True]
    first = [api(each.lead, "longest")["mechanisms"][0] for each in (lab, other)]
    assert [(each["imported"], each["simulated"]) for each in first] == [(False, True), (True, True)]
    assert other.lead.sightings.count() == 2
    assert "no thread is drawn" not in page(other.lead).text
    assert not answers(page(other.ann, list="longest"))


def test_long_lists_are_paged_and_cost_no_more_queries(lab):
    def queries():
        client, url = signed_in(lab.lead), reverse("atlas", args=[lab.project.slug])
        client.get(url)
        with CaptureQueriesContext(connection) as made:
            client.get(url)
        return len(made)

    limitations_in_gold(lab)
    few = queries()
    lab.ingest(*(samples.lineage(f"more {number}", steps=1) for number in range(55)))

    assert queries() == few
    assert len(page(lab.lead).context["lineages"]) == 10
    for name, total in ("lineages", 56), ("limitations", 112):
        assert len(page(lab.lead, list=name, page=99).context["rows"]) == total % 50


def test_search_ranks_the_phrase_first_and_shows_the_evidence_that_matched():
    quote = AtlasEvidence("As Schölkopf shows, kernels do.")
    genes = [
        AtlasGene(1, 1, "claim", "A trick", evidence=[AtlasEvidence(label="Table 2"), quote]),
        AtlasGene(2, 1, "claim", "A trick", constraints="With a kernel"),
        AtlasGene(3, 1, "claim", "The Kernel trick, 100% (核方法)"),
    ]
    atlas = Atlas({}, {}, {gene.id: gene for gene in genes})

    def found(query):
        return [(each.gene, each.evidence) for each in search_genes(atlas, query)]

    assert found("kernel  TRICK") == found("“kernel trick”") == [(3, None), (2, None), (1, quote)]
    assert found("scholkopf") == [(1, quote)]
    assert found("%") == found("核方") == found("方法，trick") == [(3, None)]
    assert found(" \0") == found("kernel absent") == []


def test_the_search_for_papers_reads_evidence_and_leads_to_the_genes(lab):
    paper = paper_with_text(lab.project)
    drafted(paper)

    assert list(search_papers(lab.lead, "pairs")) == [paper]
    assert not search_papers(lab.lead, "halves")
    listed = signed_in(lab.lead).get(reverse("papers", args=[lab.project.slug]), {"q": "a&b"})
    assert reverse("atlas", args=[lab.project.slug]) + "?q=a%26b" in listed.text
