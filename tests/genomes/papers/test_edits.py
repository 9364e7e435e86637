import threading
from functools import partial

import pytest
from django.db import connection

from annotation.campaigns import lifecycle
from genomes.importing.records import PaperRecord as Record
from genomes.importing.storage import store_papers
from genomes.models import Evidence, Paper
from genomes.papers.catalog import describe_papers, get_paper, search_papers
from genomes.papers.edits import add_paper, edit_paper
from genomes.papers.import_lock import import_lock
from ideagene.corrections.making import take_back
from ideagene.errors import Invalid, Outdated, Refusal
from tests.support.corrections import all_rows, take_back_last
from tests.support.lab import Lab, answer

LONG = "Learning to rank with deep kernels"


def keep(lab, *records):
    return store_papers(project=lab.project, records=list(records), name="list").papers


@pytest.mark.parametrize("identifiers", [{}, {"doi": "10.1000/a"}, {"arxiv_id": "1706.03762"}])
def test_the_old_file_neither_adds_a_duplicate_nor_undoes_an_edit(lab, identifiers):
    record = Record("Lerning to rank", 2020, venue="Wrong", abstract="Old.", **identifiers)
    [paper] = keep(lab, record)
    edit_paper(paper=paper, by=lab.lead, title=LONG, year=2021, venue="", doi="10.1000/b", arxiv_id="", abstract="New.")
    edited = describe_papers(Paper.objects.all())

    assert keep(lab, record) == [paper]

    assert describe_papers(Paper.objects.all()) == edited
    assert [edited[0][key] for key in ("title", "year", "venue", "abstract")] == [LONG, 2021, None, "New."]
    assert list(search_papers(lab.lead, "kernels")) == [paper]


def test_evidence_keeps_the_text_that_it_points_into(lab):
    lab.ingest()
    paper = lab.project.papers.earliest("pk")
    for abstract in ("First.", "Second."):
        edit_paper(paper=paper, by=lab.lead, abstract=abstract)

    assert paper.best_text().content == "Second."
    assert all(each.text.content[each.start : each.end] == each.quote for each in Evidence.objects.exclude(text=None))
    edit_paper(paper=paper, by=lab.lead, abstract="")
    assert paper.best_text().kind == "summary"
    assert paper.texts.filter(kind="abstract").count() == 2


def test_items_show_the_corrected_name_and_taking_it_back_restores_all(lab):
    campaign = lab.campaign()
    answer(campaign, lab.ann)
    before = all_rows()

    edit_paper(paper=lab.project.papers.earliest("pk"), by=lab.lead, title="Right", short_name="", abstract="New.")

    assert campaign.items.get().title.startswith("Right → ")
    take_back_last(lab.lead)
    assert all_rows() == before


def test_an_earlier_edit_of_another_detail_can_be_taken_back(lab):
    [paper] = keep(lab, Record(LONG, 2020))
    edit_paper(paper=paper, by=lab.lead, venue="Nature")
    edit_paper(paper=paper, by=lab.lead, authors=["Ada"])

    take_back(correction=lab.project.corrections.earliest("pk"), by=lab.lead)

    assert (search_papers(lab.lead, "ada").count(), search_papers(lab.lead, "nature").count()) == (1, 0)


def test_an_abstract_that_an_item_shows_is_not_taken_back(lab):
    [paper] = keep(lab, Record(LONG, 2020, abstract="Old."))
    lifecycle.open_campaign(project=lab.project, kind="genome")
    edit_paper(paper=paper, by=lab.lead, abstract="New.")
    edit = lab.project.corrections.get()
    lifecycle.open_campaign(project=lab.project, kind="genome", name="Again")

    with pytest.raises(Outdated, match="“Again” has since asked"):
        take_back(correction=edit, by=lab.lead)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("title", " ?! ", "needs a title"),
        ("title", "x" * 2_001, "the limit is 2,000"),
        ("year", 20, "from 1400"),
        ("doi", "nonsense", "is no DOI"),
        ("doi", "10.48550/arXiv.1706.03762", "goes under arXiv id"),
        ("arxiv_id", "17", "is no arXiv id"),
    ],
)
def test_a_bad_detail_is_refused_by_name(lab, name, value, message):
    with pytest.raises(Invalid, match=message) as refusal:
        add_paper(project=lab.project, by=lab.lead, **{"title": LONG, name: value})
    assert list(refusal.value.errors) == [name]


def test_an_edit_that_changes_nothing_is_no_correction(lab):
    [paper] = keep(lab, Record(LONG, 2020, doi="10.1000/a"))
    with pytest.raises(Refusal, match="change nothing"):
        edit_paper(paper=paper, by=lab.lead, title=f" {LONG} ", doi="https://doi.org/10.1000/A")


def test_no_paper_is_edited_while_an_import_runs(committing_db):
    lab = Lab()
    [paper] = keep(lab, Record(LONG, 2020))
    started, ended = threading.Event(), threading.Event()

    def run_import():
        with import_lock(lab.project.pk):
            started.set()
            ended.wait(30)
        connection.close()

    thread = threading.Thread(target=run_import)
    thread.start()
    try:
        assert started.wait(30)
        with pytest.raises(Outdated, match="An import is running"):
            edit_paper(paper=paper, by=lab.lead, year=2021)
    finally:
        ended.set()
        thread.join()
    assert edit_paper(paper=paper, by=lab.lead, year=2021).year == 2021


def test_a_number_names_a_paper_by_its_id_or_whole_title_and_never_by_a_part_of_its_details(bench):
    find = partial(get_paper, bench.lab.project.papers.all(), bench.lab.project.pk, where="Lab")
    paper, novel = bench.paper("Tapes", doi="10.1000/987654321"), bench.paper("123456789")
    assert (find(str(paper.pk)), find("123456789")) == (paper, novel)
    with pytest.raises(Refusal, match="has no paper"):
        find("98765432")
