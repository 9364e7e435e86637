import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.campaigns import lifecycle
from annotation.models import Item
from arena.models import Question
from genomes.genes.versions import GeneRecord, correct_genome
from genomes.lineages import edits
from genomes.models import Diff, Lineage, Paper, Step
from genomes.papers.edits import details_of, edit_paper
from ideagene.jobs.worker import run_due
from ideagene.models import Correction, Job
from tests.support import samples
from tests.support.commands import as_json
from tests.support.corrections import all_rows, take_back_last
from tests.support.lab import answer, signed_in, with_token
from tests.support.pdfs import paper_pdf

OLD = {
    "title": "Sorting on four tapes",
    "year": 2001,
    "authors": ["Ada Example"],
    "venue": "Tapes",
    "doi": "10.1000/a",
    "arxiv_id": "2001.00001",
    "abstract": "We sort.",
}
MENDED = {
    "title": "Sorting on Four Tapes",
    "year": 2002,
    "authors": ["Ada Exämple", "Bo Sample"],
    "venue": "Reels",
    "doi": "10.1000/b",
    "arxiv_id": "2001.00002",
    "abstract": "We sort well.",
}
TYPO = OLD | {"title": "Sortnig on four tapes"}


def fields(result):
    return [each["field"] for each in result["differences"]]


def stored(field):
    return details_of(Paper.objects.get())[field]


@pytest.mark.parametrize("field", MENDED)
def test_a_difference_is_reported_taken_with_update_and_can_be_taken_back(lab, run, field):
    run([OLD])
    corrected = [OLD | {field: MENDED[field]}]
    [found] = run(corrected)["differences"]
    assert (found["field"], found["stored"], found["in_file"]) == (field, OLD[field], MENDED[field])
    assert (stored(field), found["is_taken"]) == (OLD[field], False)

    result = run(corrected, "--update")

    assert (stored(field), result["differences"][0]["is_taken"]) == (MENDED[field], True)
    assert (result["correction"], result["warnings"]) == (Correction.objects.get().pk, [])
    assert fields(run(corrected, "--update")) == []
    take_back_last(lab.lead)
    assert (stored(field), fields(run(corrected))) == (OLD[field], [field])


def test_gaps_guesses_and_another_formats_habits_are_no_differences(run):
    run([OLD, {"title": "Descent of ideas in small worlds", "year": 2020, "abstract": "Another."}])
    other = {"title": OLD["title"], "doi": OLD["doi"], "authors": ["Example, Ada"], "abstract": "We\nsort."}
    assert fields(run([other], "--update")) == fields(run(paper_pdf(), "--update")) == []


def test_a_mended_title_is_a_second_paper_unless_the_file_is_an_update(lab, run):
    run([TYPO])
    apart = run([OLD])
    assert (apart["papers"], fields(apart)) == (2, ["title"])
    assert "second paper" in apart["differences"][0]["message"]
    as_json("imports", lab.project.slug, "--undo", apart["import"])
    assert (run([OLD], "--update")["papers"], stored("title")) == (1, OLD["title"])
    assert (fields(run([TYPO])), Paper.objects.count()) == (["title"], 1)


@pytest.mark.parametrize(
    ("old", "new", "papers"),
    [
        ({"key": "a", "title": TYPO["title"]}, [{"key": "a", "title": OLD["title"]}], 1),
        (OLD | {"doi": "", "arxiv_id": ""}, [OLD | {"doi": "", "arxiv_id": "", "year": 2010}], 1),
        ({"title": TYPO["title"]}, [{"title": OLD["title"]}], 2),
        ({"title": "The yearly tape report", "year": 2001}, [{"title": "The yearly tape report", "year": 2002}], 2),
        ({"key": "a", "title": OLD["title"]}, [{"key": "a", "title": "Merging runs in pairs"}], 2),
        (OLD, [OLD | {"title": "Merging runs in pairs"}], 2),
        (OLD, [OLD | {"title": "Sorting on four tapes II"}], 2),
        (OLD, [OLD | {"title": "Erratum: Sorting on four tapes"}], 2),
        (TYPO, [OLD, TYPO], 2),
    ],
)
def test_an_update_takes_a_record_for_a_stored_paper_only_where_that_is_clear(run, old, new, papers):
    run([old])
    assert run(new, "--update")["papers"] == papers


def test_records_that_disagree_with_each_other_change_nothing(run):
    both = [OLD, OLD | {"venue": "Reels"}]
    assert fields(run(both)) == fields(run(both, "--update")) == []
    [found] = run([OLD, OLD | {"venue": "Spools"}], "--update")["differences"]
    assert (stored("venue"), found["is_taken"], "disagree" in found["message"]) == ("Tapes", False, True)


def test_a_value_that_cannot_be_kept_does_not_stop_the_others(run):
    run(samples.lineage())
    edges = [samples.edge(0, 1), samples.edge(0, 2), samples.edge([0, 1], 2)]
    corrected = changed(venue="Reels", title="Alpha Paper 1") | {"edges": edges}
    result = run(corrected, "--update")
    assert {bool(each["paper"]): each["is_taken"] for each in result["differences"]} == {True: True, False: False}
    left = run(corrected, "--update")["differences"]
    assert ({"share a parent" in each["message"] for each in left}, Correction.objects.count()) == ({True}, 1)


def test_undoing_the_import_takes_its_update_back_unless_it_was_edited_since(lab, run):
    run([OLD])
    as_json("imports", lab.project.slug, "--undo", run([OLD | {"year": 2002}], "--update")["import"])
    assert stored("year") == 2001
    second = run([OLD | {"year": 2003}, {"title": "New"}], "--update")
    edit_paper(paper=Paper.objects.get(year=2003), year=2004, by=lab.lead)
    result = as_json("imports", lab.project.slug, "--undo", second["import"])
    assert (stored("year"), [each["kind"] for each in result["kept"]]) == (2004, ["correction"])


def upload(content):
    return {"files": SimpleUploadedFile("file", json.dumps(content).encode())}


@pytest.mark.parametrize(("choice", "titles"), [("true", [OLD["title"]]), ("", [TYPO["title"], OLD["title"]])])
def test_the_preview_shows_the_differences_and_offers_the_files_side(lab, run, choice, titles):
    run([TYPO])
    client = signed_in(lab.lead)
    preview = client.post(f"/p/{lab.project.slug}/import/", upload([OLD])).url
    run_due()
    page = client.get(preview).text
    assert "the title is “Sortnig on four tapes”" in page and "Import and take the file's side" in page
    assert client.post(preview, {"update": choice, "reason": "x" * 3000}).status_code in (400, 422)
    job = client.post(preview, {"update": choice, "reason": "A typo."}).url
    run_due()
    assert list(Paper.objects.order_by("pk").values_list("title", flat=True)) == titles
    assert ("Take the update back" in client.get(job).text) == bool(choice)
    assert list(Correction.objects.values_list("by", "reason")) == [(lab.lead.pk, "A typo.")] * bool(choice)


def test_the_api_previews_and_updates(lab, run):
    run([OLD])

    def post(**options):
        return with_token(lab.lead).post(
            f"/api/v1/projects/{lab.project.slug}/imports/", upload([OLD | {"year": 2002}]) | options
        )

    assert post(update="perhaps").status_code == 400
    for options, year in [({"preview": "true", "update": "true"}, 2001), ({"update": "true"}, 2002)]:
        job = post(**options).json()["id"]
        run_due()
        assert (fields(Job.objects.get(pk=job).result), stored("year")) == (["year"], year)


def outline():
    """All that a file says of the one lineage."""
    lineage = Lineage.objects.get()
    nodes = {
        node.paper.title: (node.genome.text.content, list(node.genome.genes.values_list("role", "content")))
        for node in lineage.nodes.all()
    }
    steps = {
        (tuple(node.paper.title for node in step.nodes()), *step.diffs.filter(source="import").values_list("dynamics"))
        for step in Step.objects.all()
    }
    return lineage.title, nodes, steps


def changed(position=1, **changes):
    lineage = samples.lineage()
    lineage["papers"][position] |= changes
    return lineage


def with_gene(content):
    return changed(idea_genome=samples.lineage()["papers"][1]["idea_genome"] | {"mechanism_genome": content})


ONWARD = samples.edge(1, 2)
CORRECTED = {
    "genes": with_gene("SECRET gene"),
    "summary": changed(key_contribution="SECRET summary"),
    "labels": samples.lineage(edges=[samples.edge(0, 1, "Speciation", evolution_focus="SECRET why"), ONWARD]),
    "edges reversed": samples.lineage(edges=[samples.edge(1, 0), ONWARD]),
    "edges hybrid": samples.lineage(edges=[samples.edge(0, 1), samples.edge([0, 1], 2, "Hybridization")]),
    "papers added": samples.lineage(steps=3),
    "papers removed": samples.lineage(steps=1),
    "title of a paper": changed(title="alpha papre 1"),
    "title of the lineage": samples.lineage(subfield="Renamed"),
}


@pytest.mark.parametrize("case", CORRECTED)
def test_an_updated_lineage_equals_one_that_was_right_at_once(lab, run, case):
    direct = run(CORRECTED[case])
    wanted = outline()
    as_json("imports", lab.project.slug, "--undo", direct["import"])
    run(samples.lineage())
    before = outline()
    answer(lab.campaign(), lab.ann)

    result = run(CORRECTED[case], "--update")

    assert outline() == wanted != before
    assert case.split()[0] in fields(result)
    assert "SECRET" not in str(result) and "peciation" not in str(result)
    again = run(CORRECTED[case])
    assert (again["lineages"], again["import"], again["differences"]) == (1, result["import"], [])
    take_back_last(lab.lead)
    assert outline() == before
    assert fields(run(CORRECTED[case], "--update"))
    assert outline() == wanted


def test_an_update_has_the_limits_of_a_file_and_not_those_of_the_editor(run, monkeypatch):
    monkeypatch.setattr(edits, "MAX_PAPERS", 3)
    monkeypatch.setattr(edits, "MAX_SOURCES", 1)
    title, edges = "x" * (edits.MAX_LENGTHS["title"] + 1), [samples.edge(0, 1), ONWARD, samples.edge([1, 2], 3)]
    run(samples.lineage())

    run(samples.lineage(steps=3, subfield=title, edges=edges), "--update")

    lineage = Lineage.objects.get()
    assert (lineage.title, lineage.nodes.count(), lineage.steps.latest("pk").sources.count()) == (title, 4, 2)


def test_an_update_does_not_read_the_lineage_again_for_each_paper_and_step(run, monkeypatch):
    reads, outline_of = [], edits.Outline
    monkeypatch.setattr(edits, "Outline", lambda lineage: reads.append(lineage) or outline_of(lineage))
    run(samples.lineage())

    run(samples.lineage(steps=12), "--update")

    assert Step.objects.count() == 12 and len(reads) < 10


def test_without_update_a_changed_lineage_is_reported_and_kept_beside(run):
    run(samples.lineage())
    result = run(CORRECTED["genes"])
    assert (result["lineages"], fields(result)) == (2, ["genes"])
    assert run(CORRECTED["genes"], "--update")["differences"][0]["is_taken"]
    assert fields(run(CORRECTED["genes"])) == []


def test_another_lineage_under_the_same_key_never_replaces_it(run):
    run(samples.lineage())
    other = samples.lineage(papers=[samples.paper(title) for title in ("One", "Two", "Three")])
    result = run(other, "--update")
    assert (result["lineages"], result["correction"]) == (2, None)


@pytest.mark.parametrize(("options", "state"), [(["--wording-only"], "agreed"), ([], "open")])
def test_a_mended_gene_keeps_gold_if_it_is_wording_only(lab, run, options, state):
    run(samples.lineage())
    campaign = lab.campaign()
    for member in (lab.ann, lab.ann, lab.bob, lab.bob):
        answer(campaign, member)
    run(with_gene("The mechanism, mended"), "--update", *options)
    assert set(Item.objects.exclude(state="superseded").values_list("state", flat=True)) == {state}
    shown = set(Lineage.objects.get().nodes.values_list("genome", flat=True))
    assert all(set(label.genome_ids) <= shown for label in Diff.objects.filter(source="import"))


@pytest.mark.parametrize("work", ["edit", "command", "audit"])
def test_a_file_does_not_replace_genes_that_people_have_worked_on(lab, run, work):
    run(samples.lineage())
    if work != "audit":
        genome = Lineage.objects.get().nodes.get(position=1).genome
        correct_genome(genome=genome, genes=[GeneRecord("niche", "Mine")], by=lab.lead if work == "edit" else None)
    else:
        lifecycle.open_campaign(project=lab.project, kind="genome")
    genes = outline()[1]
    assert fields(run(CORRECTED["labels"], "--update")) == ["labels"]
    result = run(CORRECTED["genes"], "--update")
    assert {each["field"]: each["is_taken"] for each in result["differences"]} == {"genes": False, "labels": True}
    assert outline()[1] == genes


def test_the_commands_preview_stores_nothing_and_names_the_campaign_that_is_touched(lab, run):
    run(samples.lineage())
    lab.campaign(name="First")
    before = all_rows()
    found = run(with_gene("Mended") | {"edges": [ONWARD]}, "--update", "--preview")
    assert (fields(found), all_rows()) == (["genes", "edges"], before)
    assert all("the campaign “First” asks about it" in each["message"] for each in found["differences"])


def test_steps_that_the_editor_cannot_make_leave_the_lineage_as_it_was(run):
    run(samples.lineage())
    before = outline()
    edges = [samples.edge(0, 1), samples.edge(0, 2), samples.edge([0, 1], 2)]
    result = run(with_gene("Mended") | {"edges": edges}, "--update")
    assert (outline(), result["correction"]) == (before, None)
    assert all("share a parent" in each["message"] for each in result["differences"])


@pytest.mark.parametrize("field", ["title", "text", "domain"])
def test_a_corrected_question_is_reported_and_taken_with_update(lab, run, field):
    question = {"question_id": "q", "title": "Tapes", "text": "What next?", "domain": "storage"}
    assert fields(run([question])) == []
    corrected = [question | {field: "Corrected"}]
    assert (fields(run(corrected)), getattr(Question.objects.get(), field)) == ([field], question[field])

    updated = run(corrected, "--update")

    assert (getattr(Question.objects.get(), field), fields(run(corrected))) == ("Corrected", [])
    as_json("imports", lab.project.slug, "--undo", updated["import"])
    assert getattr(Question.objects.get(), field) == question[field]


def test_an_update_leaves_a_question_whose_text_has_been_answered(run):
    run([{"question_id": "q", "title": "Tapes", "text": "What next?"}])
    run([{"question_id": "q", "system": "north", "text": "A plan."}])

    found = run([{"question_id": "q", "title": "Disks", "text": "Why?"}], "--update")["differences"]

    assert [each["is_taken"] for each in found] == [False, False]
    assert "on its page" in found[0]["message"]
    assert Question.objects.values_list("title", "text").get() == ("Tapes", "What next?")
