import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from genomes.candidates import screening
from genomes.candidates.piles import LibraryPile, LineagePile
from genomes.candidates.ranking import Pool
from genomes.importing.records import PaperRecord
from genomes.importing.undo import undo_import
from genomes.lineages.edits import delete_lineage
from genomes.models import Screening
from genomes.papers.merge import merge_into
from genomes.papers.removal import archive_papers, delete_papers
from ideagene.corrections.making import take_back
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.models import Correction
from tests.genomes.candidates.conftest import OUTSIDER, SCHOLAR
from tests.support.lab import signed_in, with_token


class Desk:
    """A curator at a pile. Papers go by their titles."""

    def __init__(self, pile, by):
        self.pile, self.by = pile, by

    @property
    def rows(self):
        return {row["title"]: row for row in screening.describe_entries(self.pile, self.pile.entries())}

    @property
    def decided(self):
        return {title: row["reason"] or row["decision"] for title, row in self.rows.items() if row["screening"]}

    def screen(self, title, decision, reason="", **more):
        entry_id = self.rows[title]["id"]
        return screening.screen(pile=self.pile, entry_id=entry_id, decision=decision, reason=reason, by=self.by, **more)

    def undo(self):
        last = screening.last_decided(self.pile, self.pile.entries(), self.by)
        screening.undo(pile=self.pile, screening_id=last.screening, by=self.by)


@pytest.fixture
def curator(lab):
    return lab.member("cora", "curator")


@pytest.fixture
def library(bench, curator):
    return Desk(LibraryPile(curator.project), curator)


@pytest.fixture
def line(bench, curator):
    bench.gather()
    return Desk(LineagePile(bench.lineage), curator)


def url(member, route):
    return reverse(route, args=[member.project.slug])


def archived(lab):
    return set(lab.project.papers.filter(is_archived=True).values_list("title", flat=True))


def test_the_library_offers_what_no_lineage_has_and_an_import_only_its_own(library, bench, lab):
    assert list(library.rows) == ["Older", "Newer", "Optimiser", "Unrelated"]
    assert list(Desk(LibraryPile(lab.project, bench.newer.batch), lab.lead).rows) == ["Newer"]


def test_an_excluded_paper_is_offered_nowhere_even_if_it_is_imported_again(library, bench, lab):
    library.screen("Older", "exclude", "Off topic")
    bench.store([PaperRecord("Older", 2013), PaperRecord("Fresh", 2020)])
    bench.gather()

    assert library.decided == {"Older": "Off topic"} and list(library.rows).count("Older") == 1
    assert archived(lab) == {"Older"} and "Older" not in bench.candidates("parent")
    assert not Correction.objects.filter(action__startswith="paper").exists()


def test_undoing_goes_back_through_ones_own_decisions_and_the_log_keeps_all(library, lab):
    library.screen("Older", "maybe")
    library.screen("Older", "exclude", "Duplicate")
    Desk(library.pile, lab.lead).screen("Newer", "include")

    library.undo()
    assert (library.decided, archived(lab)) == ({"Older": "maybe", "Newer": "include"}, set())
    library.undo()
    assert library.decided == {"Newer": "include"}
    logged = lab.project.events.filter(action__startswith="screening.", actor=library.by).order_by("pk")
    assert [(each.action[10:], each.detail["decision"], each.detail.get("reason")) for each in logged] == [
        ("decided", "maybe", None),
        ("decided", "exclude", "Duplicate"),
        ("undone", "maybe", None),
        ("undone", "undecided", None),
    ]


def test_a_request_that_is_sent_twice_decides_once_and_undoes_once(library):
    library.screen("Older", "maybe")
    first, second = (library.screen("Older", "include", replaces="maybe") for _ in range(2))
    screening.undo(pile=library.pile, screening_id=first.screening, by=library.by)

    with pytest.raises(Outdated, match="already"):
        screening.undo(pile=library.pile, screening_id=second.screening, by=library.by)
    assert library.decided == {"Older": "maybe"}


def test_nobody_overrules_a_colleague_without_knowing(library, lab):
    Desk(library.pile, lab.lead).screen("Older", "include")

    with pytest.raises(Outdated, match="meanwhile"):
        library.screen("Older", "exclude", "Off topic", replaces="undecided")


@pytest.mark.parametrize(
    ("decision", "reason", "cause"),
    [
        ("exclude", " ", "Give a reason"),
        ("exclude", "x" * 201, "limit"),
        ("maybe", "Why", "Only"),
        ("no", "", "one of"),
    ],
)
def test_a_bad_decision_names_its_cause(library, decision, reason, cause):
    with pytest.raises(Invalid, match=cause):
        library.screen("Older", decision, reason)


def test_reasons_are_counted_whatever_their_case_keep_their_keys_and_can_be_reworded(library, lab):
    for title, reason in {"Older": "Too old", "Newer": "Rong field", "Optimiser": "RONG  field"}.items():
        library.screen(title, "exclude", reason)

    assert screening.count_entries(library.pile.entries()) == {
        "decisions": {"undecided": 1, "maybe": 0, "include": 0, "exclude": 3},
        "reasons": {"Rong field": 2, "Too old": 1},
    }
    assert screening.offered_reasons(lab.project)[4:] == ["Too old", "Rong field"]
    screening.rename_reason(project=lab.project, old="Rong field", new="off topic", by=library.by)
    assert screening.count_entries(library.pile.entries())["reasons"] == {"Off topic": 2, "Too old": 1}
    take_back(correction=Correction.objects.latest("pk"), by=library.by)
    assert library.decided["Newer"] == "Rong field"


def test_a_paper_that_work_rests_on_is_not_archived_by_one_key(library, bench, lab):
    library.screen("Older", "include")
    bench.add(bench.older)

    with pytest.raises(Refusal, match="held by the lineage “Built”"):
        library.screen("Older", "exclude", "Off topic")
    assert (library.decided, archived(lab)) == ({"Older": "include"}, set())


def test_an_excluded_paper_that_is_unarchived_is_screened_afresh(library, bench, lab):
    library.screen("Older", "exclude", "Off topic")
    archive_papers(project=lab.project, papers=[bench.older], is_archived=False, by=lab.lead)
    library.screen("Older", "maybe", replaces="undecided")
    library.undo()

    assert (library.decided, archived(lab)) == ({}, set())


def test_decisions_outlast_merging_deleting_and_undoing_an_import(library, bench, lab):
    library.screen("Older", "include")
    library.screen("Newer", "exclude", "Duplicate")
    library.screen("Optimiser", "maybe")
    before = library.decided

    merge_into(paper=bench.newer, into=bench.older, by=lab.lead)
    delete_papers(project=lab.project, papers=[bench.optimiser], by=lab.lead)
    assert library.decided == {"Older": "include"}
    for correction in list(Correction.objects.order_by("-pk")[:2]):
        take_back(correction=correction, by=lab.lead)
    assert [each["title"] for each in undo_import(batch=bench.optimiser.batch, by=lab.lead).kept] == ["Optimiser"]
    assert library.decided == before


def test_a_candidate_is_screened_once_and_its_exclusion_holds_for_every_later_seed(line, bench, lab):
    line.screen("Older", "exclude", "Off topic")
    line.screen("Optimiser", "maybe")
    bench.add(bench.newer)
    bench.gather()

    assert line.decided == {"Older": "Off topic", "Optimiser": "maybe"} and len(line.pile.entries()) == 2
    assert "Older" not in bench.candidates("parent") and archived(lab) == set()
    assert ">maybe<" in signed_in(line.by).get(bench.url("lineage-edit"), {"show": "parent"}).text
    line.screen("Older", "undecided")
    assert "Older" in bench.candidates("parent")


def test_including_a_candidate_adds_it_unlinked_until_that_is_undone(line, bench):
    line.screen("Older", "include")
    assert (bench.order, bench.steps) == (["Older", "Seed"], set()) and "Older" in bench.candidates("parent")
    line.undo()
    assert (bench.order, line.decided) == (["Seed"], {})

    line.screen("Older", "include")
    bench.decide(bench.candidates("parent")["Older"], "accept")
    with pytest.raises(Refusal, match="has steps"):
        line.undo()
    assert (bench.steps, line.decided) == ({"Older>Seed"}, {"Older": "include"})


def test_a_services_paper_enters_the_project_only_when_it_is_included(line, bench, scholar, lab):
    bench.gather(SCHOLAR)
    line.screen(OUTSIDER, "maybe")
    assert lab.project.papers.count() == 5
    line.screen(OUTSIDER, "include")
    assert OUTSIDER in bench.order and line.decided == {OUTSIDER: "include"}


def test_a_lineages_decisions_go_and_come_back_with_it(line, bench, lab):
    line.screen("Older", "exclude", "Off topic")
    delete_lineage(**bench.own)
    assert not Screening.objects.exists()
    take_back(correction=Correction.objects.latest("pk"), by=lab.lead)
    assert line.decided == {"Older": "Off topic"}


def test_the_page_shows_the_abstract_moves_on_and_lists_by_decision_and_reason(library, bench, curator):
    client, here = signed_in(curator), url(curator, "screening")
    first = client.get(here)
    posted = {"id": bench.older.pk, "reason": "<b>Old</b>", "replaces": "undecided", "following": bench.newer.pk}
    second = client.post(url(curator, "screening-decide"), posted, follow=True)

    assert "Object detection with region proposals." in first.text
    assert (second.context["card"].title, second.context["done"], second.context["size"]) == ("Newer", 1, 4)
    assert "<b>Old" not in second.text
    assert "Screen 3 papers" in client.get(curator.project.get_absolute_url()).text
    for query in ({"decision": "exclude"}, {"decision": "exclude", "reason": "<b>Old</b>"}, {"q": "OLDER"}):
        assert [row["title"] for row in client.get(here, query).context["nearby"]] == ["Older"]
    undone = client.post(url(curator, "screening-undo"), {"screening": Screening.objects.get().pk}, follow=True)
    assert (undone.context["card"].title, undone.context["done"]) == ("Older", 0)


def test_the_page_needs_no_more_queries_for_more_papers(library, bench, curator):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert client.get(url(curator, "screening"), {"decision": "maybe"}).context["entry"]
        return len(made)

    client = signed_in(curator)
    library.screen("Older", "maybe")
    few = queries()
    for paper in bench.store([PaperRecord(f"Paper {name}", 2000) for name in "abcdefghijkl"]):
        library.screen(paper.title, "maybe")

    assert queries() == few


def test_the_export_has_each_paper_with_its_decision_and_who_made_it(line, bench, curator):
    line.screen("Older", "exclude", "Off topic")

    reply = signed_in(curator).get(url(curator, "screening-export"), {"lineage": bench.lineage.pk})

    found = {row["title"]: row for row in csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))}
    assert [found["Older"][name] for name in ("decision", "reason", "by")] == ["exclude", "Off topic", "cora"]
    assert {title: row["decision"] for title, row in found.items() if title != "Older"} == dict.fromkeys(
        ["Newer", "Optimiser"], "undecided"
    )


def test_a_script_lists_decides_counts_and_undoes(line, bench, curator):
    client, pile = with_token(curator), f"?lineage={bench.lineage.pk}"
    here, json = url(curator, "api-screening") + pile, {"content_type": "application/json"}
    first = client.get(here).json()["papers"][0]

    made = client.post(here, {"id": first["id"], "decision": "exclude", "reason": "Off topic"}, **json).json()

    assert [row["title"] for row in client.get(f"{here}&decision=exclude").json()["papers"]] == [first["title"]]
    assert client.get(url(curator, "api-screening-counts") + pile).json()["reasons"] == {"Off topic": 1}
    undone = client.post(url(curator, "api-screening-undo") + pile, {"screening": made["screening"]}, **json)
    assert undone.json() == first
    assert client.get(url(curator, "api-screening"), {"lineage": "x"}).status_code == 409


def test_another_projects_paper_cannot_be_screened(library, bench):
    other = type(bench)(type(bench.lab)("Other", "2")).paper("Theirs")

    with pytest.raises(Outdated, match="not among"):
        screening.screen(pile=library.pile, entry_id=other.pk, decision="maybe", by=library.by)


def test_a_paper_without_an_abstract_is_screened_and_compared_by_its_newest_full_text(bench):
    paper = bench.paper("Tapes")
    for content in ("The wrong file", "The right file"):
        paper.texts.create(kind="full", source="import", content=content)
    assert LibraryPile(bench.lab.project).abstract(paper.pk) == "The right file"
    assert [each.record.abstract for each in Pool(bench.lineage).entries if each.paper == paper] == ["The right file"]
