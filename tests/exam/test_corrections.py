"""Replacing, renaming and removing exams, and the names of sittings."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.work.answering import submit_answer
from arena.proposals.systems import rename_system
from exam.corrections import edits
from exam.corrections.differences import compare_with_earlier
from exam.corrections.replacing import replace_exam
from exam.models import Exam
from exam.scoring import reports, sittings
from exam.solving.calibration import open_calibration, review_key, standings_of
from ideagene.corrections.making import try_correction
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.jobs.worker import run_due
from ideagene.models import Job
from tests.support.arena import lineage_question, propose, released
from tests.support.commands import as_json
from tests.support.corrections import all_rows, confirm, take_back_last
from tests.support.exams import exam_of, item, upload
from tests.support.lab import lease, signed_in, with_token
from tests.support.model_server import NO_CREDIT, says
from tests.support.pes import judged, name_judges

FOUR = [item("T3-06", number) for number in range(4)]
# The first is as it was, the second has a corrected key, the third a new prompt, and the fourth gives way to another.
CORRECTED = [FOUR[0], item("T3-06", 1, dynamics="Mutation"), item("T3-06", 2, prompt="Rewritten."), item("T3-06", 9)]


@pytest.fixture
def exam(lab):
    """A model and a person say Mutation to each of four items, whose keys say Speciation."""
    exam = exam_of(lab.project, *FOUR)
    upload(exam, "A model", {each["instance_id"]: "Dynamics = Mutation" for each in FOUR})
    campaign = open_calibration(exam=exam, overlap=1, by=lab.lead)
    for _ in FOUR:
        submit_answer(assignment=lease(campaign, lab.ann), raw={"lines": {"Dynamics": "Mutation"}})
    return exam


def replace(lab, exam, *items, by=None, **options):
    corrected, by = exam_of(lab.project, *items), by or lab.lead
    return try_correction(
        lab.project, by, lambda: replace_exam(exam=exam, corrected=corrected, by=by, **options), keep=lambda _: True
    )


def marks(exam):
    return {each.instance.key[-1]: (each.people, each.models) for each in standings_of(exam, exam.instances.all())}


def test_work_follows_an_unchanged_prompt_and_the_rest_is_set_aside_and_counted(lab, exam, tmp_path):
    before = marks(exam)

    counts = replace(lab, exam, *CORRECTED)["counts"]

    assert marks(exam) == {"0": ([False], [False]), "1": ([True], [True]), "2": ([], []), "9": ([], [])}
    for work in ("replies", "answers"):
        assert [counts[f"{work}_{fate}"] for fate in ("kept", "marked_afresh", "set_aside")] == [2, 1, 2]
    assert reports.build_report(exam, None)["set_aside"] == {"replies": 2, "answers": 2}
    assert '<td class="end">2</td>' in signed_in(lab.lead).get(f"/exams/{exam.pk}/systems/").text
    manifest, _ = released(lab, tmp_path)
    assert (manifest["answers"], manifest["left_out"]["set_aside_answers"]) == (2, 2)
    assert [exam_of(lab.project, *CORRECTED)] == list(Exam.objects.all()) == [exam]
    upload(exam, "A model", {"T3-06_9": "Dynamics = Mutation"})
    take_back_last(lab.lead)
    assert (marks(exam), Exam.objects.count()) == (before, 2)


def test_items_that_swap_their_ids_keep_their_work(lab, exam):
    swapped = [FOUR[0] | {"instance_id": "T3-06_1"}, item("T3-06", 1, dynamics="Mutation") | {"instance_id": "T3-06_0"}]

    replace(lab, exam, *swapped, keeps_missing=True)

    assert [marks(exam)[key][1] for key in "0123"] == [[True], [False], [False], [False]]
    take_back_last(lab.lead)
    assert exam.instances.get(key="T3-06_0").prompt == FOUR[0]["prompt"]


def test_a_key_with_another_line_rereads_replies_and_sets_peoples_answers_aside(lab):
    whole = item("T3-01")
    exam = exam_of(lab.project, whole | {"gold_answer": {"driver": "mechanism"}})
    upload(exam, "A model", {"T3-01_1": "Driver = mechanism\nDynamics = Adaptive Radiation"})
    campaign = open_calibration(exam=exam, by=lab.lead)
    submit_answer(assignment=lease(campaign, lab.ann), raw={"lines": {"Driver": "mechanism"}})
    lease(campaign, lab.bob)

    replace(lab, exam, whole)

    assert (marks(exam), lease(campaign, lab.bob)) == ({"1": ([], [True])}, None)


def test_a_file_that_knows_nothing_of_a_review_does_not_undo_it(lab, exam):
    first, last = exam.instances.first(), exam.instances.last()
    review_key(instance=first, by=lab.lead, decision="correct", reason="Wrong.", lines={"Dynamics": "Mutation"})
    review_key(instance=last, by=lab.lead, decision="retire", reason="Vague.")

    counts = replace(lab, exam, *CORRECTED[:2], FOUR[2])["counts"]

    assert (marks(exam)["0"][1], counts["reviewed_keys_kept"], counts["items_set_aside"]) == ([True], 1, 0)


def test_a_retry_asks_a_model_only_for_the_new_items(lab, model_server):
    model_server.act = lambda request: says("Dynamics = Speciation")
    exam = exam_of(lab.project, *FOUR)
    sitting = sittings.start_sitting(exam=exam)
    with pytest.raises(Outdated, match="Wait for its run"):
        replace(lab, exam, *CORRECTED)
    run_due()
    replace(lab, exam, *CORRECTED)

    sittings.retry(sitting=sitting)
    run_due()

    told = reports.describe_sitting(sitting, None)
    assert (len(model_server.requests), told["unanswered"], told["accuracy"]) == (6, 0, 3 / 4)
    take_back_last(lab.lead)
    assert reports.describe_sitting(sitting, None)["accuracy"] == 1


def test_a_blind_admin_cannot_try_keys_by_importing_guesses(lab):
    admin, exam = lab.member("solver", "admin", "annotator"), exam_of(lab.project, *FOUR)
    open_calibration(exam=exam, by=lab.lead)

    def told(guess):
        corrected = exam_of(lab.project, item("T3-06", 0, dynamics=guess), *FOUR[1:], item("T3-11"))
        url = f"/api/v1/exams/{exam.pk}/replace/?preview=true"
        report = with_token(admin).post(url, {"corrected": corrected.pk}, content_type="application/json").json()
        found = compare_with_earlier(corrected, admin)
        return found.differences, found.note, report["counts"], report["effects"][:-1]

    right = told("Speciation")
    assert right == told("Mutation")
    assert ([each["field"] for each in right[0]], "4 items" in right[1]) == (["added"], True)


def test_an_import_on_the_page_reports_the_differences_and_offers_to_replace(lab, exam):
    client, file = signed_in(lab.lead), SimpleUploadedFile("mended.json", json.dumps(CORRECTED).encode())

    page = client.post("/p/lab/exams/", {"uploads": [file]}, follow=True)

    corrected, url = page.context["exam"], reverse("exam-replace", args=[exam.pk])
    assert ("T3-06_1: its key differs." in page.text, f"{url}?corrected={corrected.pk}#" in page.text) == (True, True)
    assert "2 replies follow" in client.get(url, {"corrected": corrected.pk}).text
    assert "Set aside when its items were replaced: 2 replies" in confirm(client, url, corrected=corrected.pk)[1].text
    assert compare_with_earlier(exam_of(lab.project, item("T3-11")), None) is None


def test_a_removed_exam_is_asked_no_more_and_comes_back_whole(lab, exam):
    campaign, client = open_calibration(exam=exam, by=lab.lead), signed_in(lab.lead)
    held, sitting, before = lease(campaign, lab.bob), exam.sittings.get(), all_rows()

    preview, _ = confirm(client, reverse("exam-remove", args=[exam.pk]))

    assert "4 answers by people are set aside" in preview.text
    pages = (exam, sitting, campaign, held.item)
    assert [client.get(each.get_absolute_url()).status_code for each in pages] == [404, 404, 200, 200]
    take_back_last(lab.lead)
    assert all_rows()["exam.Exam"] == before["exam.Exam"]
    take_back_last(lab.lead)
    assert lease(campaign, lab.bob) is None
    assert exam_of(lab.project, *FOUR) != exam


def test_a_sitting_is_joined_to_the_arena_through_either_rename(lab, exam):
    writer = judged(propose(lineage_question(lab), "north"), 60, 60, 60).system
    assert reports.build_report(exam, None)["heredity"] is None

    confirm(signed_in(lab.lead), reverse("sitting-rename", args=[exam.sittings.get().pk]), name="North")
    rename_system(system=writer, name="Polar", by=None)

    assert [each["name"] for each in reports.build_report(exam, None)["heredity"]["systems"]] == ["North"]


def test_a_name_that_is_taken_is_refused(lab, exam):
    other, _ = upload(exam, "Other", {"T3-06_0": "Mutation"})
    with pytest.raises(Invalid, match="has sat this exam too"):
        edits.rename_sitting(sitting=other, name="a MODEL", by=None)
    with pytest.raises(Invalid, match="Another exam"):
        edits.rename_exam(exam=exam_of(lab.project, *CORRECTED), name="test exam", by=None)


@pytest.mark.parametrize("way", ["model", "upload", "rename"])
def test_a_failed_run_leaves_its_name_to_the_next_attempt(lab, exam, model_server, way):
    name_judges(model_server, "wrong", "right")
    model_server.act = lambda request: NO_CREDIT
    sittings.start_sitting(exam=exam, model="wrong", system="Ours")
    with pytest.raises(Outdated, match="has sat this exam"):
        sittings.start_sitting(exam=exam, model="right", system="Ours")
    run_due()

    if way == "model":
        sittings.start_sitting(exam=exam, model="right", system="Ours")
    elif way == "upload":
        upload(exam, "Ours", {"T3-06_0": "Mutation"})
    else:
        edits.rename_sitting(sitting=sittings.sitting_named(exam, "A model"), name="Ours", by=None)

    assert exam.sittings.get(is_withdrawn=True).run.model_id == "wrong"
    assert not sittings.sitting_named(exam, "Ours").is_withdrawn


def test_the_api_and_the_command_preview_and_correct(lab, exam):
    api, file = with_token(lab.lead), SimpleUploadedFile("mended.json", json.dumps(CORRECTED).encode())
    imported = api.post("/api/v1/projects/lab/exams/", {"files": file}).json()
    assert (imported["corrects"], [each["field"] for each in imported["differences"]]) == (
        exam.pk,
        ["gold_answer", "prompt", "missing", "added"],
    )
    for method, path, body, words in [
        ("post", f"exams/{exam.pk}/replace", {"corrected": imported["id"]}, ["replace", "lab", exam.pk, "mended"]),
        ("patch", f"exams/{exam.pk}", {"name": "Final"}, ["rename", "lab", "test exam", "Final"]),
        (
            "post",
            f"sittings/{exam.sittings.get().pk}/rename",
            {"name": "B"},
            ["rename", "lab", "Final", "B", "--system", "a model"],
        ),
        ("delete", f"exams/{exam.pk}", {}, ["remove", "lab", "Final"]),
    ]:
        before, send = all_rows(), getattr(api, method)
        preview = send(f"/api/v1/{path}/?preview=true", body, content_type="application/json").json()
        assert (preview, all_rows()) == (as_json("exam", *words, "--preview"), before)
        assert send(f"/api/v1/{path}/", body, content_type="application/json").json()["correction"]
    with pytest.raises(Refusal, match="no exam yet"):
        as_json("exam", "remove", "lab", "Final")


def test_ingest_reports_a_corrected_exam_and_an_update_replaces_it(lab, exam, tmp_path):
    (file := tmp_path / "mended.json").write_text(json.dumps(CORRECTED))
    before, unmended = all_rows(), marks(exam)
    previewed = as_json("ingest", "lab", file, "--preview")["differences"]
    assert all_rows() == before

    told = as_json("ingest", "lab", file)["differences"]

    assert (told, told[0]["message"]) == (previewed, "The exam “Test exam”: T3-06_1: its key differs.")
    assert marks(exam) == unmended
    updated = as_json("ingest", "lab", file, "--update")
    assert [each["is_taken"] for each in updated["differences"]] == [True] * 4
    assert (list(Exam.objects.all()), marks(exam)["1"]) == ([exam], ([True], [True]))
    assert as_json("ingest", "lab", file, "--update")["differences"] == []
    as_json("imports", "lab", "--undo", updated["import"])
    assert marks(exam) == unmended


def test_an_update_from_a_part_of_an_exam_keeps_the_rest(lab, exam, tmp_path):
    (file := tmp_path / "part.json").write_text(json.dumps([CORRECTED[1]]))

    as_json("ingest", "lab", file, "--update")

    assert [marks(exam)[key][1] for key in "0123"] == [[False], [True], [False], [False]]


@pytest.mark.parametrize("option", ["preview", "update"])
def test_an_imports_job_names_no_item_whose_key_differs_since_a_blind_admin_can_read_it(lab, exam, option):
    file = SimpleUploadedFile("corrected.json", json.dumps(CORRECTED).encode())
    job = with_token(lab.lead).post("/api/v1/projects/lab/imports/", {"files": file, option: "true"}).json()["id"]
    run_due()

    told = " ".join(each["message"] for each in Job.objects.get(pk=job).result["differences"])

    assert "T3-06_1" not in told
    assert "another key for 1 item" in told
    assert "T3-06_2: its prompt differs" in told
