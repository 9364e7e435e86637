import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.proposals.questions import add_question
from arena.proposals.submissions import get_or_create_system
from genomes.models import Diff, Lineage, Node, Paper
from ideagene.corrections import rows
from ideagene.corrections.making import correcting, take_back, try_correction
from ideagene.errors import Outdated, Refusal
from ideagene.models import Correction
from tests.support import exams
from tests.support.commands import as_json
from tests.support.corrections import all_rows, confirm, stamp_in, take_back_last
from tests.support.lab import signed_in, with_token


@pytest.fixture
def lineage(lab):
    lab.ingest()
    return lab.project.lineages.get()


def retitle(lab, title, **options):
    with correcting(lab.project, lab.lead, "lineage.described", f"Call it {title}", **options) as correction:
        changed = rows.update(correction, lab.project.lineages.all(), title=title)
        correction.count("renamed", changed, "lineage is renamed", "lineages are renamed")
    return correction.row


def test_a_preview_says_what_would_happen_and_stores_nothing(lab, lineage):
    before, events = all_rows(), lab.project.events.count()

    report = try_correction(lab.project, lab.lead, lambda: retitle(lab, "New"), keep=lambda _: False)

    effects = {"effects": ["1 lineage is renamed."], "counts": {"renamed": 1}}
    assert report == {"correction": None, "summary": "Call it New", **effects}
    assert (all_rows(), lab.project.events.count(), Correction.objects.count()) == (before, events, 0)


def test_deleted_rows_come_back_whole_and_can_go_again(lab, lineage):
    Paper.objects.filter(nodes__position=0).update(genome=Node.objects.get(position=0).genome)
    before = all_rows()
    with correcting(lab.project, lab.lead, "import.undone", "Delete everything") as correction:
        rows.delete(correction, lineage)
        rows.delete(correction, lab.project.papers.all())
    after = all_rows()
    assert (Diff.objects.count(), Paper.objects.count()) == (0, 0)

    for expected in (before, after, before):
        take_back_last(lab.lead)
        assert all_rows() == expected


def test_more_rows_take_no_more_queries_and_all_come_back(lab):
    def queries_to_delete(number):
        added = Lineage.objects.bulk_create(Lineage(project=lab.project, key=f"{number} {n}") for n in range(number))
        with CaptureQueriesContext(connection) as queries, correcting(lab.project, None, "a.b", "C") as correction:
            rows.update(correction, added, title="Changed")
            rows.delete(correction, added)
        return len(queries)

    assert queries_to_delete(2) == queries_to_delete(600)
    take_back_last(lab.lead)
    assert list(Lineage.objects.values_list("title", flat=True)) == [""] * 600


def test_a_protected_row_is_not_deleted(lab, lineage):
    with pytest.raises(Outdated, match="work rests on it: nodes"), correcting(lab.project, None, "a.b", "C") as pending:
        rows.delete(pending, lab.project.papers.first())


def test_taking_back_never_overwrites_a_later_change(lab, lineage):
    first, second = retitle(lab, "First"), retitle(lab, "Second")
    with pytest.raises(Outdated, match="lineage has been changed"):
        take_back(correction=first, by=lab.lead)

    for correction in (second, first):
        take_back(correction=correction, by=lab.lead)

    assert Lineage.objects.get().title == lineage.title
    with pytest.raises(Outdated, match="taken back already"):
        take_back(correction=first, by=lab.lead)


def test_a_created_row_stays_once_work_rests_on_it(lab, lineage):
    with correcting(lab.project, lab.lead, "lineage.created", "Add a lineage") as correction:
        added = rows.create(correction, Lineage(project=lab.project, key="new"))
    Node.objects.filter(position=0).update(lineage=added)

    with pytest.raises(Outdated, match="later work rests on it: nodes"):
        take_back_last(lab.lead)
    assert Lineage.objects.count() == 2


@pytest.mark.parametrize("obstacle", ["key taken", "paper gone"])
def test_a_row_does_not_come_back_if_it_no_longer_fits(lab, lineage, obstacle):
    with correcting(lab.project, lab.lead, "lineage.deleted", "Delete a lineage") as correction:
        rows.delete(correction, lineage)
    if obstacle == "key taken":
        Lineage.objects.create(project=lab.project, key=lineage.key)
    else:
        Paper.objects.first().delete()
    before = all_rows()

    with pytest.raises(Outdated, match="cannot be taken back"):
        take_back_last(lab.lead)
    assert all_rows() == before


def test_a_correction_that_changes_nothing_is_refused(lab, lineage):
    with pytest.raises(Refusal, match="change nothing"):
        retitle(lab, lineage.title)
    assert not Correction.objects.exists()


def test_a_correction_inside_another_is_taken_back_with_it(lab, lineage):
    before = all_rows()
    with correcting(lab.project, lab.lead, "flag.accepted", "Accept"):
        retitle(lab, "First")
        retitle(lab, "Second")
    assert [str(each) for each in Correction.objects.all()] == ["Accept"]

    take_back_last(lab.lead)
    assert all_rows() == before


def test_taking_back_in_turn_always_names_the_first_correction(lab, lineage):
    first = retitle(lab, "New")
    for _ in range(3):
        take_back_last(lab.lead)
    assert [each.summary for each in Correction.objects.order_by("pk")[1:]] == [
        f"{verb} correction {first.pk} (Call it New)" for verb in ("Take back", "Redo", "Take back")
    ]


def test_the_page_previews_then_takes_back_and_offers_to_take_that_back(lab, lineage):
    correction, client = retitle(lab, "<b>New", reason="<i>A typo"), signed_in(lab.lead)
    listed = client.get("/p/lab/corrections/").text
    assert ("&lt;b&gt;New" in listed, "&lt;i&gt;A typo" in listed) == (True, True)
    url = correction.get_absolute_url()
    assert "1 lineage is put back." in client.get(url).text
    assert client.get(url, {"confirmed": stamp_in(client.get(url))}).status_code == 200
    assert "Not done yet" in client.post(url, {"confirmed": "an earlier preview"}).text
    assert "Not done yet" not in client.post(url).text
    assert Lineage.objects.get().title == "<b>New"

    _, done = confirm(client, url)

    assert Lineage.objects.get().title == lineage.title
    assert f'{Correction.objects.latest("pk").get_absolute_url()}">Take it back' in done.text
    assert "It was taken back" in client.get(url).text


def test_the_api_and_the_command_list_preview_and_take_back(lab, lineage):
    correction, api = retitle(lab, "New"), with_token(lab.lead)

    def post(query):
        return api.post(f"/api/v1/corrections/{correction.pk}/take-back/{query}", {}, content_type="application/json")

    assert (post("?preview=true").json()["correction"], post("?preview=yes").status_code) == (None, 400)
    assert as_json("corrections", "lab", "--take-back", correction.pk, "--preview")["correction"] is None
    assert Lineage.objects.get().title == "New"
    reversal = post("").json()["correction"]
    assert (Lineage.objects.get().title, post("").status_code) == (lineage.title, 409)
    listed = api.get("/api/v1/projects/lab/corrections/").json()["corrections"]
    assert [(each["id"], each["is_taken_back"]) for each in listed] == [(reversal, False), (correction.pk, True)]
    assert as_json("corrections", "lab", "--take-back", reversal)["counts"] == {"lineages_put_back": 1}
    assert Lineage.objects.get().title == "New"
    assert len(as_json("corrections", "lab")["corrections"]) == 3


@pytest.mark.parametrize("place", ["query", "body"])
@pytest.mark.parametrize("kind", ["papers", "lineages", "questions", "systems", "exams"])
def test_a_deletion_takes_its_reason_from_the_query_or_the_body(lab, kind, place):
    lab.ingest()
    question = add_question(project=lab.project, key="q", title="Q", text="What next?")
    subjects = {
        "papers": lab.project.papers.first(),
        "lineages": lab.project.lineages.get(),
        "questions": question,
        "systems": get_or_create_system(lab.project, "north"),
        "exams": exams.exam_of(lab.project, exams.item("T3-06")),
    }
    query, body = ("?reason=Stray.", "") if place == "query" else ("", {"reason": "Stray."})

    with_token(lab.lead).delete(f"/api/v1/{kind}/{subjects[kind].pk}/{query}", body, content_type="application/json")

    assert lab.project.corrections.get().reason == "Stray."
