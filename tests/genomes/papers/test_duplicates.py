import pytest
from django.urls import reverse

from genomes.candidates.piles import LibraryPile
from genomes.importing.records import PaperRecord as Record
from genomes.importing.storage import store_papers
from genomes.models import Citation, Merge, Paper
from genomes.papers.duplicates import find_duplicates
from genomes.papers.merge import merge_papers
from ideagene.errors import Outdated
from ideagene.jobs.queue import enqueue
from ideagene.jobs.worker import run_due
from tests.support.lab import signed_in

LONG = "Learning to rank with deep kernels"


def keep(lab, *records):
    return store_papers(project=lab.project, records=list(records), name="list").papers


def settle(lab, first, second, choice):
    form = {"first": first.pk, "second": second.pk, "keep": choice}
    return signed_in(lab.lead).post(f"/p/{lab.project.slug}/duplicates/", form, follow=True).text


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (Record(LONG, 2021), "The same title, but another year"),
        (Record(LONG), "The same title, but one has no year"),
        (Record(LONG, 2020, authors=["Other"], doi="10.1000/b"), "The same title and year, but another DOI"),
        (Record("Something else", 2020, doi="10.1000/a"), "The same DOI under two titles"),
        (Record("Lerning to rank with deep kernels", 2020), "Nearly the same title"),
        (Record(f"{LONG}: a study", 2020), "Nearly the same title"),
        (Record(f"{LONG} II", 2020), None),
        (Record("Learning to parse with deep trees", 2020), None),
    ],
)
def test_papers_that_look_alike_are_listed_with_the_reason(lab, other, reason):
    keep(lab, Record(LONG, 2020, authors=["First"], doi="10.1000/a"), other)
    assert [pair.reason for pair in find_duplicates(lab.project)] == ([reason] if reason else [])


def test_papers_kept_apart_are_not_listed_again(lab):
    assert "No two papers look alike" in settle(lab, *keep(lab, Record(LONG, 2020), Record(LONG, 2021)), "both")
    assert Paper.objects.count() == 2


def test_a_merge_loses_nothing_and_survives_importing_again(lab):
    records = [
        Record(LONG, 2020, doi="10.1000/a", abstract="First.", key="a", references=["c", "b"]),
        Record(LONG, 2021, doi="10.1000/b", venue="Venue", abstract="Second.", key="b", references=["c"]),
        Record("Cited", key="c", references=["b"]),
    ]
    first, second, third = keep(lab, *records)
    Citation.objects.filter(citing=second).update(passages=["As shown."])
    assert "10.1000/b" in settle(lab, first, second, "first")
    assert keep(lab, *records) == [first, first, third]
    first.refresh_from_db()
    assert (first.year, first.doi, first.venue) == (2020, "10.1000/a", "Venue")
    assert [text.content for text in first.texts.order_by("pk")] == ["First.", "Second."]
    citations = Citation.objects.order_by("citing").values_list("citing", "cited", "passages")
    assert list(citations) == [(first.pk, third.pk, ["As shown."]), (third.pk, first.pk, [])]
    assert Merge.objects.get().details["year"] == 2021
    assert "already been merged" in settle(lab, first, second, "first")


def test_the_paper_with_work_on_it_stays(lab):
    lab.ingest()
    judged = lab.project.papers.earliest("pk")
    [twin] = keep(lab, Record(judged.title, 1990))
    assert merge_papers(first=twin, second=judged, by=lab.lead) == judged
    assert judged.genomes.get().genes.count() == 4


def test_no_merge_happens_under_a_running_job(lab):
    first, second = keep(lab, Record(LONG, 2020), Record(LONG, 2021))
    enqueue(project=lab.project, task="import", title="Busy")
    with pytest.raises(Outdated, match="“Busy” has ended"):
        merge_papers(first=first, second=second, by=lab.lead)


@pytest.mark.parametrize("papers", [2, 40])
def test_the_page_takes_as_many_queries_for_many_pairs(lab, django_assert_num_queries, papers):
    keep(lab, *(Record(LONG, 1950 + number) for number in range(papers)))
    client = signed_in(lab.lead)
    with django_assert_num_queries(10):
        assert LONG in client.get(f"/p/{lab.project.slug}/duplicates/").text


def test_a_job_finds_a_large_projects_pairs_and_a_settled_one_goes_at_once(lab, monkeypatch):
    monkeypatch.setattr("genomes.papers.duplicates.MOST_PAPERS_AT_ONCE", 0)
    twins = [Paper.objects.create(project=lab.project, title="Twin", title_key="twin", year=year) for year in (1, 2)]
    client, url = signed_in(lab.lead), reverse("duplicates", args=[lab.project.slug])

    assert "No two papers" not in client.get(url).text and run_due() == 1
    assert "The same title, but another year" in client.get(url).text
    client.post(url, {"first": twins[0].pk, "second": twins[1].pk, "keep": "both"})
    assert "No two papers" in client.get(url).text and run_due() == 0


def test_a_large_projects_pairs_follow_screening(lab, monkeypatch):
    monkeypatch.setattr("genomes.papers.duplicates.MOST_PAPERS_AT_ONCE", 0)
    twins = [Paper.objects.create(project=lab.project, title="Twin", title_key="twin", year=year) for year in (1, 2)]
    client, url = signed_in(lab.lead), reverse("duplicates", args=[lab.project.slug])

    for decision in ("include", "exclude", "include"):
        LibraryPile(lab.project).carry_out(twins[0].pk, decision, lab.lead)
        client.get(url)
        run_due()
        assert ("No two papers" in client.get(url).text) == (decision == "exclude")
