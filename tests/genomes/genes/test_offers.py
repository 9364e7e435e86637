import pytest

from annotation.campaigns import lifecycle
from genomes.genes.offers import move_to_newer_text, offer_for, use_draft
from genomes.genes.quotes import QuoteFinder
from genomes.genes.versions import GeneRecord, add_draft, correct_genome, gene_records, genome_for_lineage
from genomes.lineages import edits
from genomes.models import Node, Paper, PaperText
from genomes.papers.edits import edit_paper
from ideagene.errors import Outdated
from tests.support import samples
from tests.support.commands import as_json
from tests.support.corrections import confirm, take_back_last
from tests.support.genomes import TEXT, drafted, paper_with_text, span
from tests.support.lab import answer, signed_in, with_token

JSON = "application/json"
FULL = "Tape sorting\nAbstract\nWe study SORT-\nING on  tapes. It needs ﬁve tapes. Merging runs in pairs is quick."


def written(lab, title="Tape sorting"):
    """A paper whose genome a person wrote from its abstract."""
    paper = paper_with_text(lab.project, title)
    quotes = {"niche": "We study sorting on tapes.", "claim": "Speed doubles."}
    genes = [GeneRecord(role, f"My {role}", spans=[tuple(span(quote).values())]) for role, quote in quotes.items()]
    return correct_genome(genome=genome_for_lineage(paper), genes=genes, by=lab.lead)


def add_pdf(paper):
    return PaperText.objects.create(paper=paper, kind="full", source="import", content=FULL)


def current(genome):
    return Paper.objects.get(pk=genome.paper_id).genome


def quotes(genome):
    return {gene.content: [each.quote for each in gene.evidence.all()] for gene in current(genome).genes.all()}


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("We study sorting on tapes.", "We study SORT-\nING on  tapes."),
        ("needs five", "needs ﬁve"),
        ("Speed doubles.", None),
        ("tapes", None),
        ("…", None),
    ],
)
def test_a_quote_is_found_whatever_its_spacing_unless_it_could_stand_anywhere(quote, found):
    place = QuoteFinder(PaperText(content=FULL)).find(quote)
    assert (place and FULL[slice(*place)]) == found


def test_a_later_pdf_is_offered_and_the_preview_names_the_genes_that_lose_evidence(lab):
    genome, client = written(lab), signed_in(lab.lead)
    address, before = f"/genomes/{genome.pk}/newer-text/", quotes(genome)
    pages = [genome.paper.get_absolute_url(), f"/genomes/{genome.pk}/edit/"]
    assert not any(address in client.get(page).text for page in pages)
    full = add_pdf(genome.paper)
    assert all(address in client.get(page).text for page in pages)
    assert address not in signed_in(lab.ann).get(pages[0]).text

    preview, after = confirm(client, address)

    assert "The claim “My claim” loses all its evidence." in preview.text and "My niche" not in preview.text
    assert quotes(genome) == {"My niche": ["We study SORT-\nING on  tapes."], "My claim": []}
    assert (current(genome).text, "newer-text" in after.text) == (full, False)
    take_back_last(lab.lead)
    assert quotes(genome) == before


def test_a_corrected_abstract_is_offered_even_if_no_quote_moves(lab):
    genome = written(lab)
    with pytest.raises(Outdated, match="no newer text"):
        move_to_newer_text(genome=genome, by=lab.lead)
    edit_paper(paper=genome.paper, abstract=f"{TEXT} More.", by=lab.lead)
    assert move_to_newer_text(genome=genome, by=lab.lead).text.content.endswith("More.")


def test_a_draft_that_is_moved_stays_a_models(lab):
    draft = drafted(paper_with_text(lab.project))
    add_pdf(draft.paper)
    moved = move_to_newer_text(genome=draft, by=lab.lead)
    assert (moved.source, moved.source_detail, moved.author) == ("model", draft.source_detail, None)
    assert moved.genes.last().doubts == draft.genes.last().doubts != {}


def test_moving_keeps_answers_and_gold(lab):
    genomes = [written(lab, title) for title in ("Tape sorting", "Reel sorting")]
    lineage = edits.create_lineage(project=lab.project, by=lab.lead, title="Sorting")
    first, second = (edits.add_paper(lineage=lineage, paper=current(each).paper, by=lab.lead) for each in genomes)
    edits.link(lineage=lineage, source_ids=[first.pk], target_id=second.pk, by=lab.lead)
    campaign = lab.campaign()
    for member in (lab.ann, lab.bob):
        answer(campaign, member, rationale="So it is.")
    add_pdf(genomes[0].paper)
    moved = move_to_newer_text(genome=genomes[0], by=lab.lead)
    item = campaign.live_items().get()
    assert (item.state, moved.pk in item.shown["genomes"]) == ("agreed", True)


def test_a_draft_beside_a_written_genome_is_offered_gene_by_gene(lab):
    genome, client = written(lab), signed_in(lab.lead)
    add_pdf(genome.paper)
    draft = drafted(genome.paper)
    address = f"/genomes/{genome.pk}/use-draft/"
    assert all(
        address in client.get(page).text for page in (f"/papers/{genome.paper_id}/", f"/genomes/{genome.pk}/edit/")
    )
    assert "Nothing says so." in client.get(address).text
    assert "Choose at least one" in client.post(address).text
    confirm(client, address, keep=[genome.genes.first().pk], add=[draft.genes.last().pk])
    assert quotes(genome) == {"My niche": ["We study SORT-\nING on  tapes."], "DRAFT invented": []}


def test_a_whole_draft_stays_model_labelled_and_can_be_taken_back(lab):
    genome = written(lab)
    before = quotes(genome)
    drafted(genome.paper)
    used = use_draft(genome=genome, by=lab.lead)
    assert (current(genome), used.source, offer_for(used).draft_id) == (used, "model", None)
    take_back_last(lab.lead)
    assert quotes(genome) == before
    assert offer_for(current(genome)).draft_id


def test_the_api_and_the_command_offer_and_take_both(lab):
    genome, client = written(lab), with_token(lab.lead)
    draft, full = drafted(genome.paper), add_pdf(genome.paper)
    offered = client.get(f"/api/v1/genomes/{genome.pk}/offers/").json()
    assert (offered["text"], offered["draft"]["id"]) == (full.pk, draft.pk)
    assert client.post(f"/api/v1/genomes/{genome.pk}/use-draft/", {"keep": [0]}, JSON).status_code == 400
    assert client.post(f"/api/v1/genomes/{genome.pk}/newer-text/", {}, JSON).json()["counts"]["quotes_lost"] == 1
    assert client.post(f"/api/v1/genomes/{genome.pk}/use-draft/", {}, JSON).status_code == 409
    for option in ("--use-draft", "--newer-text"):
        as_json("genome", lab.project.slug, genome.paper_id, option)
    assert (current(genome).source, current(genome).text) == ("model", full)


def test_an_admin_who_could_be_asked_for_the_genes_is_offered_nothing(lab):
    genome, both = written(lab), lab.member("both", "admin", "annotator")
    drafted(genome.paper)
    add_pdf(genome.paper)
    lifecycle.open_campaign(project=lab.project, kind="genome", assisted_share=0)
    assert "use-draft" not in signed_in(both).get(genome.paper.get_absolute_url()).text
    for route in ("newer-text", "use-draft"):
        assert signed_in(both).get(f"/genomes/{genome.pk}/{route}/").status_code == 403
    assert with_token(both).get(f"/api/v1/genomes/{genome.pk}/offers/").status_code == 403


def test_using_a_genome_in_the_lineages_is_previewed_and_can_be_taken_back_and_redone(lab):
    lab.ingest(samples.lineage(steps=1))
    node = Node.objects.latest("pk")
    imported, text = gene_records(node.genome), node.paper.best_text()
    draft = add_draft(text=text, genes=[GeneRecord("niche", "Drafted")], contribution_type="", source_detail="")
    lead, url = signed_in(lab.lead), f"/genomes/{draft.pk}/use/"

    def in_lineage():
        return Node.objects.get(pk=node.pk).genome

    assert "label stays with the earlier version" in lead.post(url).text
    assert in_lineage() == node.genome
    confirm(lead, url)
    assert gene_records(in_lineage()) == gene_records(draft)

    take_back_last(lab.lead)
    assert (gene_records(in_lineage()), current(draft)) == (imported, draft)
    take_back_last(lab.lead)
    assert (gene_records(in_lineage()), current(draft)) == (gene_records(draft), in_lineage())
