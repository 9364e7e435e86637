import json

import pytest
from django.core.management import call_command

from genomes.genes.sheets import lay_out_text
from genomes.models import Genome, PaperText
from ideagene.errors import Refusal
from tests.support import samples
from tests.support.genomes import TEXT, drafted, gene, paper_with_text
from tests.support.lab import signed_in, with_token


def post(member, paper, body):
    return with_token(member).post(f"/api/v1/papers/{paper.pk}/genomes/", body, "application/json")


def test_a_genome_written_through_the_api_reads_back_and_old_versions_stay(lab):
    paper = paper_with_text(lab.project)
    by_quote = {
        "role": "mechanism",
        "content": "Blocks",
        "evidence": [{"quote": "attention"}, {"kind": "table", "label": "2"}],
    }

    first = post(lab.lead, paper, {"genes": [by_quote], "contribution_type": "system"}).json()
    second = post(lab.lead, paper, first | {"genes": [*first["genes"], gene("claim", "Speed")]}).json()

    span, label = first["genes"][0]["evidence"]
    assert (TEXT[span["start"] : span["end"]], label) == ("attention", {"kind": "table", "label": "2"})
    assert (second["version"], second["contribution_type"], len(second["genes"])) == (2, "system", 2)
    assert Genome.objects.get(pk=first["id"]).genes.count() == 1
    assert post(lab.lead, paper, first | {"genes": [gene("niche", "tapes")]}).status_code == 409
    assert post(lab.ann, paper, second).status_code == 403
    [read] = with_token(lab.ann).get(f"/api/v1/papers/{paper.pk}/genomes/").json()["genomes"]
    assert read == {key: second[key] for key in second.keys() - {"correction", "summary", "effects", "counts"}}


def test_a_paper_in_two_lineages_has_each_genome_edited_alone(lab):
    shared = samples.paper("Shared")
    lab.ingest(*(samples.lineage(key, papers=[shared, samples.paper(key)], edges=[samples.edge(0, 1)]) for key in "ab"))
    paper = lab.project.papers.get(title="Shared")
    body = {"genes": [{"role": "niche", "content": "Rewritten"}]}
    assert "several genomes" in post(lab.lead, paper, body).json()["id"][0]

    post(lab.lead, paper, body | {"id": paper.nodes.get(lineage__key="b").genome_id})

    assert [node.genome.genes.count() for node in paper.nodes.order_by("lineage__key")] == [4, 1]
    assert signed_in(lab.ann).get(paper.get_absolute_url()).text.count("no evidence") == 5


def test_a_new_draft_replaces_a_draft_but_never_a_persons_genome(lab):
    paper = paper_with_text(lab.project)
    drafted(paper)
    again = drafted(paper)
    paper.refresh_from_db()
    assert (paper.genome, again.version) == (again, 2)
    own = post(lab.lead, paper, {"genes": [gene("claim", "Speed")]}).json()

    drafted(paper)

    paper.refresh_from_db()
    assert paper.genome_id == own["id"]


def test_the_command_sets_a_genome_from_a_file_and_names_a_fault(lab, tmp_path, capsys):
    paper = paper_with_text(lab.project)
    path = samples.write_json(
        tmp_path / "genome.json", {"genes": [gene("Claim", "Speed doubles", "\x1b[32mFast\x1b[0m")]}
    )
    call_command("genome", "lab", paper.pk, "--set", path, "--json")
    [saved] = json.loads(capsys.readouterr().out)["genomes"][0]["genes"]
    assert (saved["role"], saved["content"], saved["evidence"][0]["quote"]) == ("claim", "Fast", "Speed doubles")

    samples.write_json(path, {"genes": [{"role": "claim"}]})
    with pytest.raises(Refusal, match="Gene 1 needs its content"):
        call_command("genome", "lab", paper.pk, "--set", path)


@pytest.mark.parametrize(
    ("query", "found"),
    [("SCHOLKOPF tape", True), ("draft merging", True), ("2001", True), ("%", False), ("\x00x_y", False)],
)
def test_search_finds_details_and_genes_whatever_the_case(lab, query, found):
    paper = paper_with_text(lab.project, "Schölkopf on tapes 2001")
    drafted(paper)

    assert (paper.get_absolute_url() in signed_in(lab.ann).get("/p/lab/papers/", {"q": query}).text) == found


@pytest.mark.parametrize("steps", [2, 70])
def test_the_paper_list_takes_the_same_queries_for_any_size(lab, django_assert_num_queries, steps):
    lab.ingest(samples.lineage(steps=steps))
    client = signed_in(lab.ann)

    with django_assert_num_queries(11):
        assert f"{steps + 1} papers" in client.get("/p/lab/papers/?q=mechanism").text


def test_a_text_is_laid_out_in_pieces_that_add_up_to_it():
    sections = [{"start": 0, "end": 20, "title": "1 Intro"}]
    text = PaperText(
        content="1 Intro\n🚀 one. Table 1: x", pages=[0, 10], sections=sections, captions=[{"start": 15, "end": 25}]
    )

    assert [(piece["text"], piece["style"], piece["page"]) for piece in lay_out_text(text)] == [
        ("1 Intro", "title", 1),
        ("\n🚀 ", "", None),
        ("one. ", "", 2),
        ("Table 1: x", "caption", None),
    ]
