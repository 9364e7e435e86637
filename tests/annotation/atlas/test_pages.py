"""The pages, files and API routes of a lineage's threads and of a gene."""

import csv
import io
import re
from functools import partial
from xml.etree import ElementTree

import pytest
from django.urls import reverse

from annotation.campaigns import lifecycle
from annotation.work.answering import submit_answer
from genomes.genes.versions import GeneRecord, add_version, correct_genome, gene_records
from genomes.lineages.edits import create_lineage
from genomes.models import Gene, Step
from ideagene.api.base import paged
from tests.annotation.atlas.test_loading import chain, close, genome_of, settled
from tests.support import samples
from tests.support.gold import agree
from tests.support.lab import answer_to, lease, signed_in, with_token

pytestmark = pytest.mark.django_db


def gene_id(title, key="one", role="mechanism"):
    return genome_of(title, key).genes.get(role=role).pk


def lineage_id(lab, key="one"):
    return lab.project.lineages.get(key=key).pk


def get(member, route, *args):
    return (with_token if route.startswith("api-") else signed_in)(member).get(reverse(route, args=args))


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def seen_by(member):
    """The steps whose labels they were shown, by the titles of their papers."""
    steps = Step.objects.filter(topic__in=member.sightings.values("topic"))
    return {source + target for source, target in steps.values_list("sources__paper__title", "target__paper__title")}


@pytest.fixture
def crossing(lab):
    """A thread runs from A to D through three lineages. Another branch leads from A to X."""
    return settled(lab, chain("one", "A", "B"), chain("two", "B", "C"), chain("three", "C", "D"), chain("x", "A", "X"))


def test_the_page_of_a_gene_has_its_ancestry_and_descent_in_all_lineages(lab, crossing):
    page = get(lab.lead, "atlas-gene", gene_id("B", "two")).text

    assert [title for title in "ABCDX" if f"The mechanism of {title}" in page] == list("ABCD")
    assert "Annotators agreed" in page and "The niche of" not in page
    ways_in = {
        key: f"{reverse('atlas-lineage', args=[lineage_id(lab, key)])}#gene-{gene}"
        for key, gene in [("one", gene_id("B")), ("two", gene_id("B")), ("three", gene_id("C", "two"))]
    }
    assert all(f'href="{address}"' in page.partition("<figure")[0] for address in ways_in.values())


def test_the_api_gives_the_same_thread_for_either_reading_of_a_gene(lab, crossing):
    first, second = (get(lab.lead, "api-atlas-gene", gene_id("B", key)).json() for key in ("one", "two"))

    words = {gene["id"]: gene["content"][-1] for gene in first["genes"]}
    assert first == second
    assert [[words[pk] for pk in first[key]] for key in ("ancestry", "descent")] == [["A"], ["C", "D"]]
    assert first["arose"] == [{"gene": gene_id("A"), "origin": None, "donor": None}]
    assert [(step["resolution"], len(step["fates"])) for step in first["steps"]] == [("agreed", 1)] * 3


def test_a_repair_of_an_ancestor_on_another_branch_is_shown(lab):
    close(lab, settled(lab, chain("one", "A", "B"), chain("two", "B", "C")))
    lab.ingest(chain("x", "A", "X"))
    campaign, repair = lab.campaign(groups=[lineage_id(lab, "x")]), gene_id("X", "x")
    for member in lab.ann, lab.bob:
        held = lease(campaign, member)
        raw = answer_to(held.item, fates={"limitation": "lost"})
        raw["fates"][str(gene_id("A", "x", "limitation"))]["addressed_by"] = [repair]
        submit_answer(assignment=held, raw=raw)

    for route in "atlas-gene", "api-atlas-gene":
        assert "The mechanism of X" in get(lab.lead, route, gene_id("C", "two", "limitation")).text


def test_the_api_and_the_spreadsheet_give_the_same_fates(lab):
    lab.ingest(chain("one", "A", "B", "C"))
    agree(
        lab, lab.campaign(), fates={"limitation": "lost", "niche": "mutated"}, unlisted={"observation": "What B adds."}
    )

    reply = get(lab.lead, "api-atlas-lineage", lineage_id(lab)).json()
    rows = rows_of(get(lab.lead, "atlas-lineage-file", lineage_id(lab), "csv"))

    gold, imported = reply["steps"]
    fates = {(str(each["gene"]), each["fate"], "".join(map(str, each["targets"]))) for each in gold["fates"]}
    assert fates == {
        (row["from_gene"], row["fact"], row["to_gene"]) for row in rows if row["from_gene"] and row["fact"]
    }
    assert sorted(row["fact"] for row in rows if row["fact"]) == [*["inherited"] * 2, "lost", "mutated", *["novel"] * 2]
    assert [row["quote"] for row in rows if row["unlisted"] == "true"] == ["What B adds."]
    assert (imported["resolution"], imported["fates"]) == ("imported", [])
    assert [(row["from_paper"], row["to_paper"]) for row in rows if row["resolution"] == "imported"] == [("B", "C")]
    assert {row["from_content"] for row in rows if not row["step"]} == {f"The {role} of C" for role in samples.ROLES}


def test_the_api_gives_a_long_lineage_in_pages_that_have_each_step_once(lab, monkeypatch):
    lab.ingest(chain("one", "A", "B", "C"))
    campaign = lab.campaign()
    agree(lab, campaign)
    agree(lab, campaign)
    whole = get(lab.lead, "api-atlas-lineage", lineage_id(lab)).json()
    monkeypatch.setattr("annotation.api.atlas.paged", partial(paged, size=2))

    first = get(lab.lead, "api-atlas-lineage", lineage_id(lab)).json()
    last = with_token(lab.lead).get(first["next"]).json()

    assert [first[key] + last[key] for key in ("nodes", "steps")] == [whole["nodes"], whole["steps"]]
    assert ([paper["title"] for paper in last["papers"]], last["count"], last["next"]) == (["B", "C"], 3, None)
    assert {fate["gene"] for fate in last["steps"][0]["fates"]} <= {gene["id"] for gene in last["genes"]}


def test_the_lineage_and_its_papers_lead_to_the_atlas(lab, crossing):
    one, two = lineage_id(lab), lineage_id(lab, "two")

    assert reverse("atlas-lineage", args=[one]) in get(lab.ann, "lineage", one).text
    assert reverse("atlas-gene", args=[gene_id("B")]) in get(lab.ann, "paper", genome_of("B").paper_id).text
    assert reverse("atlas-lineage", args=[two]) in get(lab.ann, "atlas-lineage", one).text


@pytest.mark.parametrize(
    ("route", "ending", "steps"),
    [
        ("atlas-lineage", [], {"AB", "BC", "AX"}),
        ("api-atlas-lineage", [], {"AB"}),
        ("atlas-lineage-file", ["svg"], {"AB", "BC", "AX"}),
        ("atlas-lineage-file", ["csv"], {"AB"}),
        ("atlas-lineage-file", ["pdf"], set()),
        ("atlas-gene", [], {"AB", "BC", "CD"}),
        ("api-atlas-gene", [], {"AB", "BC", "CD"}),
        ("atlas-gene-file", ["csv"], {"AB", "BC", "CD"}),
    ],
)
def test_the_labels_that_are_shown_are_recorded(lab, crossing, route, ending, steps):
    viewer = lab.member("viewer", "viewer")

    reply = get(viewer, route, gene_id("B") if "gene" in route else lineage_id(lab), *ending)

    assert (reply.status_code, seen_by(viewer)) == (200 if steps else 404, steps)


def test_a_thread_stops_at_a_step_that_the_reader_is_blind_to(lab, crossing):
    close(lab, crossing)
    lab.campaign(groups=[lineage_id(lab, "two")])

    reply = get(lab.cat, "api-atlas-gene", gene_id("A")).json()
    page = get(lab.cat, "atlas-gene", gene_id("A")).text

    assert sorted(gene["content"][-1] for gene in reply["genes"]) == list("ABX")
    assert [step["resolution"] for step in reply["steps"]] == ["agreed", "hidden", "agreed"]
    assert "May go on in C (hidden from you)." in page
    assert "of C" not in page and "of D" not in page
    assert seen_by(lab.cat) == {"AB", "AX"}


def test_a_gene_under_a_blind_audit_is_refused(lab):
    lab.ingest(chain("one", "A", "B"))
    lifecycle.open_campaign(project=lab.project, kind="genome", assisted_share=0)

    for route, *ending in [("atlas-gene",), ("api-atlas-gene",), ("atlas-gene-file", "csv")]:
        reply = get(lab.ann, route, gene_id("A"), *ending)
        assert reply.status_code == 403 and "could still ask you" in reply.text
    page = get(lab.ann, "atlas-lineage", lineage_id(lab)).text
    assert "genes are hidden from you" in page and "of A" not in page


def test_the_address_of_a_gene_outlasts_its_rewording(lab):
    settled(lab, chain("one", "A", "B"))
    old, genome = gene_id("B"), genome_of("B")
    genes = gene_records(genome)
    genes[1].content = "In other words"
    correct_genome(genome=genome, genes=genes, wording_only=True, by=lab.lead)

    reply = get(lab.lead, "api-atlas-gene", old).json()

    assert (reply["id"], reply["ancestry"]) == (gene_id("B"), [gene_id("A")])
    assert reply["genes"][-1]["content"] == "In other words"


def test_a_gene_that_is_not_drawn_is_explained(lab):
    lab.ingest(chain("one", "A", "B"))
    add_version(of=genome_of("B"), genes=[GeneRecord("mechanism", "Drafted")], source="model")
    drafted = Gene.objects.get(content="Drafted").pk

    replies = [get(lab.lead, route, drafted) for route in ("atlas-gene", "api-atlas-gene")]

    assert [(each.status_code, "does not draw" in each.text) for each in replies] == [(200, True), (404, True)]
    assert get(lab.lead, "atlas-gene-file", drafted, "svg").status_code == 404


def test_a_lineage_without_genes_says_so(lab):
    bare = chain("bare", "X", "Y")
    for paper in bare["papers"]:
        del paper["idea_genome"]
    lab.ingest(bare, chain("one", "A", "B"))

    pages = [get(lab.lead, "atlas-lineage", lineage_id(lab, key)).text for key in ("bare", "one")]

    assert ["No gene is drawn" in page for page in pages] == [True, False]


def test_a_lineage_without_papers_has_a_page_and_no_file(lab):
    empty = create_lineage(project=lab.project, title="Empty", by=lab.lead).pk

    assert "no papers yet" in get(lab.lead, "atlas-lineage", empty).text
    assert get(lab.lead, "api-atlas-lineage", empty).json()["nodes"] == []
    assert get(lab.lead, "atlas-lineage-file", empty, "svg").status_code == 404


def test_a_lineage_is_shown_and_downloads_with_one_role_alone(lab, crossing):
    client, address = signed_in(lab.lead), reverse("atlas-lineage-file", args=[lineage_id(lab), "svg"])

    page, stale = (
        client.get(reverse("atlas-lineage", args=[lineage_id(lab)]), {"role": role}).text
        for role in ("niche", "colour")
    )
    file = client.get(address, {"role": "niche"})

    bands = [re.findall(">(NICHE|MECHANISM)<", each) for each in (page, file.text, stale)]
    assert bands == [["NICHE"], ["NICHE"], ["NICHE", "MECHANISM"]]
    assert f"{address}?role=niche" in page and "role=colour" not in stale.partition("<main")[2].partition("</main")[0]
    assert f'<tr id="gene-{gene_id("A")}">' in page
    assert file["Content-Disposition"].endswith('-niche.svg"')
    assert client.get(address, {"role": "colour"}).status_code == 404


def test_users_text_stays_text_in_pages_and_files(lab):
    words = '=1+1 <script>"x"</script> & ../'
    lineage = chain("one", "A", "B", subfield=words)
    lineage["papers"][0]["idea_genome"]["mechanism_genome"] = words
    settled(lab, lineage)

    for route, pk in ("atlas-lineage", lineage_id(lab)), ("atlas-gene", gene_id("A")):
        assert '<script>"x"' not in get(lab.lead, route, pk).text
        light, dark, table = (get(lab.lead, f"{route}-file", pk, ending) for ending in ("svg", "dark.svg", "csv"))
        assert words in "".join(ElementTree.fromstring(light.content).itertext())
        assert light.content != dark.content
        assert light["Content-Disposition"] == 'attachment; filename="11-scriptxscript.svg"'
        assert f"'{words}" in {row["from_content"] for row in rows_of(table)}
        assert get(lab.lead, f"{route}-file", pk, "exe").status_code == 404


def test_a_long_lineage_is_shown_in_parts_and_a_link_finds_its_own(lab, monkeypatch):
    monkeypatch.setattr("annotation.views.atlas.PAPERS_A_PAGE", 3)
    lab.ingest(samples.lineage("long", steps=7))
    lineage = lab.project.lineages.get(key="long")
    papers = [node.paper_id for node in lineage.nodes.all()]

    def drawn(**query):
        picture = signed_in(lab.lead).get(reverse("atlas-lineage", args=[lineage.pk]), query).context["picture"]
        return [node.paper for node in picture.lineage.nodes], len(picture.lineage.steps)

    assert drawn() == drawn(at="nothing") == (papers[:4], 3)
    assert drawn(page=2) == drawn(at=f"paper-{papers[5]}") == (papers[2:7], 4)
