"""The pages and routes of one's own drafts: adding, correcting, choosing parents, privacy, and joining the library."""

import gzip
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from genomes.importing.records import PaperRecord
from genomes.importing.undo import undo_import
from genomes.models import Paper, Reference
from genomes.papers.merge import merge_into
from genomes.papers.removal import archive_papers, delete_papers
from ideagene.corrections.making import take_back, try_correction
from ideagene.models import Correction, Event, Job, Member
from ideagene.projects.corrections import delete_project, set_archived
from ideation.models import PaperDraft
from ideation.paper_drafts.edits import add_draft, edit_draft
from ideation.paper_drafts.files import MAX_CHARACTERS
from ideation.paper_drafts.joining import join_library
from tests.support import samples
from tests.support.lab import Lab, signed_in, with_token
from tests.support.paper_drafts import ABSTRACT, DRAFT, TITLE, small_library
from tests.support.pdfs import paper_pdf
from tests.support.references import store

PAGE, API = "/p/lab/place/", "/api/v1/projects/lab/paper-drafts/"
JSON = {"content_type": "application/json"}


@pytest.fixture
def papers(lab):
    return small_library(lab.project)


@pytest.fixture
def draft(lab, papers):
    return add_draft(author=lab.ann, text=DRAFT)[0]


@pytest.fixture
def leads_draft(lab, papers):
    return add_draft(author=lab.lead, text=DRAFT)[0]


def page_of(draft, part=""):
    return draft.get_absolute_url() + (part and f"{part}/")


def api_of(draft, part=""):
    return f"/api/v1{page_of(draft, part)}"


def section(page, name):
    return re.search(rf'id="{name}".*?</(?:section|li>\s*</?(?:li|ol))', page.text, re.DOTALL)[0]


def take_back_last(lab):
    take_back(correction=Correction.objects.latest("pk"), by=lab.lead)


def test_a_pasted_draft_opens_on_its_parents_and_names_those_that_it_does_not_cite(lab, papers):
    tapes, runs, _ = papers

    page = signed_in(lab.ann).post(PAGE, {"text": DRAFT}, follow=True)

    draft = PaperDraft.objects.get()
    assert (draft.title, draft.author, len(draft.references)) == (TITLE, lab.ann, 3)
    assert re.findall(r'<li class="card" id="parent-(\d+)"', page.text)[:2] == [str(tapes.pk), str(runs.pk)]
    assert "<mark>" in section(page, f"parent-{tapes.pk}")
    assert runs.title in section(page, "uncited") and tapes.title not in section(page, "uncited")
    ranking = with_token(lab.ann).get(api_of(draft, "parents")).json()
    assert [(each["paper"], each["is_cited"]) for each in ranking["parents"][:2]] == [
        (tapes.pk, True),
        (runs.pk, False),
    ]
    assert ranking["uncited"][0]["paper"] == runs.pk


def test_a_parent_links_to_its_lineages_in_the_atlas(lab):
    lab.ingest(
        samples.lineage(papers=[samples.paper("Polyphase merging", 1960), samples.paper("Other", 1970)], edges=[])
    )
    client = signed_in(lab.ann)

    page = client.post(PAGE, {"text": DRAFT}, follow=True)

    address = re.search(r'In the atlas:</span><a href="([^"]+)"', page.text)[1]
    followed = client.get(address)
    assert (followed.status_code, followed.resolver_match.url_name) == (200, "atlas-lineage")


def test_a_pdf_is_read_and_leaves_no_file_no_job_and_no_event(lab, settings):
    before = Event.objects.count()

    reply = with_token(lab.ann).post(API, {"file": SimpleUploadedFile("mine.pdf", paper_pdf())})

    assert (reply.status_code, reply.json()["title"]) == (201, "Descent of Ideas in Small Worlds")
    assert (Event.objects.count(), Job.objects.count(), Paper.objects.count()) == (before, 0, 0)
    assert [path for path in settings.DATA_DIR.rglob("*") if path.is_file() and b"%PDF" in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"text": " "}, "Paste a text, or choose a file."),
        ({"text": "What I typed.", "file": b"A file."}, "not both"),
        ({"file": b""}, "mine.md: it is empty."),
        ({"file": gzip.compress(b"An archive.")}, "mine.md: it is not a PDF, Markdown or text."),
        ({"text": "What I typed.", "title": "Long " * 100}, "at most 300 characters"),
        ({"text": "word " * (MAX_CHARACTERS // 4)}, "longer than the limit"),
    ],
    ids=["nothing", "both", "empty file", "archive", "long title", "long text"],
)
def test_a_refused_draft_names_the_cause_and_keeps_what_was_typed(lab, sent, cause):
    def form():
        file = {"file": SimpleUploadedFile("mine.md", sent["file"])} if "file" in sent else {}
        return {"title": "My title"} | sent | file

    page, reply = signed_in(lab.ann).post(PAGE, form()), with_token(lab.ann).post(API, form())

    assert (page.status_code, reply.status_code, PaperDraft.objects.count()) == (400, 400, 0)
    assert cause in page.text and cause in reply.text
    assert form()["title"] in page.text and sent.get("text", "") in page.text


def test_a_draft_stays_text_on_its_pages_and_in_its_download(lab, papers):
    title = '<script>alert(1)</script> "a/b"'
    draft, _ = add_draft(author=lab.ann, title=title, text=f"{ABSTRACT} `</textarea><script>alert(1)</script>`")
    client = signed_in(lab.ann)

    for address in (PAGE, page_of(draft), page_of(draft, "edit")):
        text = client.get(address).text
        assert "&lt;script&gt;alert" in text and "<script>alert" not in text
    download = client.get(page_of(draft, "text"))
    assert (download.text, download["Content-Type"]) == (f"{draft.text}\n", "text/plain; charset=utf-8")
    assert download["Content-Disposition"].startswith("attachment") and "/" not in download["Content-Disposition"]


def test_editing_reads_a_changed_text_again_and_keeps_the_chosen_parents(lab, papers, draft):
    edit_draft(draft=draft, parents=[papers[0].pk])
    client, references, sections = signed_in(lab.ann), draft.references, draft.sections

    def save(**form):
        assert client.post(page_of(draft, "edit"), {"title": draft.title, "text": draft.text} | form).status_code == 302
        draft.refresh_from_db()

    save(title="Renamed", text=draft.text.replace("\n", "\r\n"))
    assert (draft.title, draft.references, draft.sections) == ("Renamed", references, sections)
    save(text=f"A new opening.\n\n{draft.text}")
    assert [draft.text[each["start"] : each["end"]] for each in draft.references] == [e["printed"] for e in references]
    assert [draft.text[each["start"] :].split()[0] for each in draft.sections] == ["Abstract", "Method", "References"]
    save(title="", file=SimpleUploadedFile("new.md", b"# From a file\n\nOther words."))
    assert (draft.title, draft.references, draft.parents()) == ("From a file", [], [papers[0]])


def test_a_list_of_bare_titles_still_ends_at_the_next_section_after_an_edit(lab):
    draft, _ = add_draft(author=lab.ann, text="# Tapes\n## References\n- Merging sorted tapes\n## Budget\nTwo drums")

    edit_draft(draft=draft, text=draft.text.replace("Two", "Three"))

    assert [each["printed"] for each in draft.references] == ["Merging sorted tapes"]


def test_an_edit_keeps_signs_that_markdown_would_read_and_can_add_a_heading(lab):
    draft, _ = add_draft(author=lab.ann, text="# Tapes\n\nTwo drums give `a*b*c` and `&lt;`.")
    edited = draft.text.replace("Two", "Three")

    edit_draft(draft=draft, text=f"{edited}\n\n## Budget\nSmall")

    assert "a*b*c" in edited and draft.text == f"{edited}\n\nBudget\n\nSmall"
    assert [each["title"] for each in draft.sections] == ["Budget"]


@pytest.mark.parametrize(("typed", "title"), [("", "From a file"), ("My own title", "My own title")])
def test_another_file_brings_its_title_unless_the_author_typed_one(lab, typed, title):
    draft, _ = add_draft(author=lab.ann, title=typed, text=DRAFT)
    file = SimpleUploadedFile("new.md", b"# From a file\n\nOther words.")

    signed_in(lab.ann).post(page_of(draft, "edit"), {"title": draft.title, "text": draft.text, "file": file})

    assert PaperDraft.objects.get().title == title


def test_a_tab_that_has_fallen_behind_replaces_the_text_only_when_it_is_saved_again(lab, draft):
    client = signed_in(lab.ann)
    opened = client.get(page_of(draft, "edit"))
    edit_draft(draft=draft, text="From the other tab.")

    def save(page):
        revises = re.search(r'name="revises" value="(\w+)"', page.text)[1]
        return client.post(page_of(draft, "edit"), {"title": TITLE, "text": "From this tab.", "revises": revises})

    refused = save(opened)
    assert "changed in another tab" in refused.text and "From this tab." in refused.text
    assert PaperDraft.objects.get().text == "From the other tab."
    assert (save(refused).status_code, PaperDraft.objects.get().text) == (302, "From this tab.")


def test_a_refused_edit_changes_nothing_and_keeps_what_was_typed(lab, papers, draft):
    form = {"title": "Renamed", "text": "Rewritten.", "file": SimpleUploadedFile("new.md", b"Other words.")}

    page = signed_in(lab.ann).post(page_of(draft, "edit"), form)
    reply = with_token(lab.ann).patch(api_of(draft), {"title": "Renamed", "parents": [2**40]}, **JSON)

    assert (page.status_code, reply.status_code, PaperDraft.objects.get().title) == (400, 400, TITLE)
    assert "Renamed" in page.text and "Rewritten." in page.text


def test_the_api_changes_only_the_keys_that_it_is_given(lab, papers, draft):
    client = with_token(lab.ann)
    chosen = [papers[1].pk, papers[0].pk]

    first = client.patch(api_of(draft), {"parents": chosen}, **JSON).json()
    body = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile("new.txt", b"Other words.")})
    second = client.patch(api_of(draft), body, content_type=MULTIPART_CONTENT).json()

    assert (first["parents"], first["text"]) == (chosen, draft.text)
    assert (second["parents"], second["title"], second["text"]) == (chosen, TITLE, "Other words.")
    assert (client.delete(api_of(draft)).status_code, client.get(API).json()["drafts"]) == (204, [])


def test_any_paper_of_the_library_can_be_found_chosen_and_removed(lab, papers, draft):
    client, address, far = signed_in(lab.ann), page_of(draft, "parents"), papers[2]

    assert f"Choose {far.title}" in client.get(address, {"q": "finches"}).text
    for paper in (far, papers[0], far):
        page = client.post(address, {"add": paper.pk}, follow=True)
    assert PaperDraft.objects.get().parents() == [far, papers[0]]
    assert far.title in section(page, "chosen")
    assert "No other paper" in client.get(address, {"q": "finches"}).text
    client.post(address, {"remove": far.pk})
    assert PaperDraft.objects.get().parents() == [papers[0]]


def test_a_paper_of_another_project_an_archived_one_and_a_ninth_cannot_be_chosen(lab, papers, draft):
    foreign = small_library(Lab("Other", "2").project)[0]
    archive_papers(project=lab.project, papers=papers[:1], by=lab.lead)
    nine = [paper.pk for paper in store(lab.project, *(PaperRecord(f"Paper {n}", 2000) for n in range(9)))]

    for ids, cause in ((foreign.pk, "has no paper"), (papers[0].pk, "has no paper"), (nine, "at most 8 parents")):
        assert cause in signed_in(lab.ann).post(page_of(draft, "parents"), {"add": ids}, follow=True).text
    assert PaperDraft.objects.get().parent_ids == []


def test_chosen_parents_follow_each_correction_of_the_library_and_its_take_back(lab, papers, draft):
    tapes, runs, far = papers
    edit_draft(draft=draft, parents=[tapes.pk, runs.pk])
    corrections = [
        (lambda: merge_into(paper=tapes, into=far, by=lab.lead), [far, runs]),
        (lambda: merge_into(paper=tapes, into=runs, by=lab.lead), [runs]),
        (lambda: archive_papers(project=lab.project, papers=[tapes], by=lab.lead), [runs]),
        (lambda: delete_papers(project=lab.project, papers=[runs], by=lab.lead), [tapes]),
        (lambda: undo_import(batch=tapes.batch, by=lab.lead), []),
    ]

    for correct, expected in corrections:
        correct()
        assert draft.parents() == expected
        assert signed_in(lab.ann).get(page_of(draft)).status_code == 200
        take_back_last(lab)
        assert draft.parents() == [tapes, runs]


def test_no_correction_of_the_library_tells_that_a_draft_names_its_papers(lab, papers):
    def previews():
        corrections = [
            lambda: merge_into(paper=papers[0], into=papers[1], by=lab.lead),
            lambda: delete_papers(project=lab.project, papers=papers, by=lab.lead),
            lambda: undo_import(batch=papers[0].batch, by=lab.lead),
        ]
        return [try_correction(lab.project, lab.lead, each, keep=lambda _: False) for each in corrections]

    without = previews()
    edit_draft(draft=add_draft(author=lab.ann, text=DRAFT)[0], parents=[paper.pk for paper in papers])

    assert previews() == without


def test_to_anyone_else_a_draft_is_as_missing_as_one_that_never_was(lab, draft):
    everything = lab.member("boss", "admin", "annotator", "adjudicator", "curator")
    missing = PaperDraft(pk=draft.pk + 1)

    for member in (everything, lab.member("guest", "viewer")):
        for client, address_of, parts, methods in (
            (signed_in(member), page_of, ["", "parents", "edit", "text", "delete", "join"], ["GET", "POST"]),
            (with_token(member), api_of, ["", "parents", "join"], ["GET", "POST", "PATCH", "DELETE"]),
        ):
            for part in parts:
                for method in methods:
                    statuses = {client.generic(method, address_of(each, part)).status_code for each in (draft, missing)}
                    assert statuses in ({404}, {405}), (method, part)
        assert TITLE not in signed_in(member).get(PAGE).text
        assert with_token(member).get(API).json()["count"] == 0


def test_a_viewer_cannot_place_a_draft(lab):
    viewer = lab.member("guest", "viewer")

    assert signed_in(viewer).post(PAGE, {"text": DRAFT}).status_code == 403
    assert with_token(viewer).post(API, {"text": DRAFT}, **JSON).status_code == 403
    assert PAGE not in signed_in(viewer).get("/p/lab/papers/").text
    assert PAGE in signed_in(lab.ann).get("/p/lab/papers/").text


@pytest.mark.parametrize(
    ("change", "status"), [({"status": "removed"}, 404), ({"is_annotator": False, "is_viewer": True}, 403)]
)
def test_an_author_who_has_left_or_only_views_can_still_download_and_delete(lab, draft, change, status):
    Member.objects.filter(pk=lab.ann.pk).update(**change)
    client = signed_in(lab.ann)

    assert {client.get(page_of(draft, part)).status_code for part in ("", "parents", "edit")} == {status}
    assert with_token(lab.ann).get(api_of(draft, "parents")).status_code == status
    assert PAGE in client.get("/account/profile/").text
    assert page_of(draft, "delete") in client.get(PAGE).text
    assert TITLE in client.get(page_of(draft, "text")).text
    assert client.post(page_of(draft, "delete"), follow=True).status_code == 200
    assert not PaperDraft.objects.exists()


def test_drafts_stay_open_in_an_archived_project_and_come_back_with_a_deleted_one(lab, draft):
    client = signed_in(lab.ann)

    set_archived(project=lab.project, is_archived=True, by=lab.lead)
    assert client.get(page_of(draft)).status_code == 200
    delete_project(project=lab.project, by=lab.lead)
    assert {client.get(page_of(draft, part)).status_code for part in ("", "text")} == {404}
    take_back_last(lab)
    assert client.get(page_of(draft)).status_code == 200


def test_only_an_author_who_curates_can_add_a_draft_to_the_library(lab, papers, draft):
    assert signed_in(lab.ann).post(page_of(draft, "join"), {"title": TITLE}).status_code == 403
    assert with_token(lab.ann).post(api_of(draft, "join"), {}, **JSON).status_code == 403
    assert page_of(draft, "join") not in signed_in(lab.ann).get(page_of(draft)).text
    assert Paper.objects.count() == len(papers)


def test_a_draft_joins_once_confirmed_with_its_text_and_references_and_without_a_models_reading(
    lab, papers, leads_draft
):
    client, address = signed_in(lab.lead), page_of(leads_draft, "join")
    PaperDraft.objects.update(reading={"genes": [{"role": "claim", "content": "A model's."}]})
    form = client.get(address).context["form"].initial

    preview = client.post(address, form)
    assert PaperDraft.objects.get().paper_id is None and Paper.objects.count() == len(papers)
    client.post(address, form | {"confirmed": preview.context["stamp"]})

    paper, ann = PaperDraft.objects.get().paper(), with_token(lab.ann)
    assert (paper.title, paper.abstracts().get().content) == (TITLE, ABSTRACT)
    assert (paper.best_text().content, paper.genomes.count()) == (leads_draft.text, 0)
    assert ann.get(f"/api/v1/papers/{paper.pk}/texts/").json()["texts"][0]["format"] == "Text"
    cited = [each["paper"] for each in ann.get(f"/api/v1/papers/{paper.pk}/references/").json()["references"]]
    assert papers[0].pk in cited
    assert signed_in(lab.ann).get(f"/texts/{paper.best_text().pk}/").status_code == 200


def test_a_draft_that_has_joined_is_not_its_own_parent_and_cannot_join_twice(lab, leads_draft):
    client = with_token(lab.lead)

    assert client.post(api_of(leads_draft, "join"), {"title": "As published"}, **JSON).status_code == 200

    paper = PaperDraft.objects.get().paper()
    assert paper.pk not in [each["paper"] for each in client.get(api_of(leads_draft, "parents")).json()["parents"]]
    assert client.patch(api_of(leads_draft), {"parents": [paper.pk]}, **JSON).status_code == 400
    again = client.post(api_of(leads_draft, "join"), {}, **JSON)
    assert (again.status_code, "in the library already" in again.text) == (409, True)


def test_an_abstract_joins_as_an_abstract_alone(lab):
    draft, _ = add_draft(author=lab.lead, text=f"{TITLE}\n\n{ABSTRACT}")

    with_token(lab.lead).post(api_of(draft, "join"), {}, **JSON)

    assert list(Paper.objects.get().texts.values_list("kind", "content")) == [("abstract", ABSTRACT)]


def test_joining_names_a_duplicate_and_the_draft_follows_the_merge(lab, papers, leads_draft):
    edit_draft(draft=leads_draft, parents=[papers[0].pk])

    reply = with_token(lab.lead).post(api_of(leads_draft, "join"), {"title": papers[0].title, "year": 1960}, **JSON)

    assert f"may be a duplicate of paper {papers[0].pk}" in " ".join(reply.json()["effects"])
    leads_draft.refresh_from_db()
    merge_into(paper=leads_draft.paper(), into=papers[0], by=lab.lead)
    assert (leads_draft.paper(), leads_draft.parents()) == (papers[0], [])


def test_joining_can_be_taken_back_and_done_again_and_the_paper_outlives_its_draft(lab, papers, leads_draft):
    def join():
        return join_library(draft=leads_draft, by=lab.lead, title=TITLE, with_text=True)

    join()
    take_back_last(lab)
    assert (PaperDraft.objects.get().paper(), Paper.objects.count(), Reference.objects.count()) == (None, 3, 0)
    paper = join()
    signed_in(lab.lead).post(page_of(leads_draft, "delete"))
    assert (PaperDraft.objects.count(), paper.full_texts().count()) == (0, 1)
    take_back_last(lab)
    assert Paper.objects.count() == len(papers)
