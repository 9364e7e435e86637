import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from exam.files import read_questions
from exam.models import ExamReply
from exam.scoring import reports, sittings
from exam.scoring.marking import gold_reply
from ideagene.errors import Refusal
from ideagene.jobs.worker import run_due
from tests.support.arena import lineage_question, propose
from tests.support.commands import as_json, printed
from tests.support.exams import KEYS, exam_of, item, json_lines, upload
from tests.support.lab import signed_in, with_token
from tests.support.model_server import error, says
from tests.support.pes import judged
from tests.support.services import shared

FIVE = [item("T3-06", number) for number in range(5)]
REPLIES = [says("Dynamics = Speciation"), says("Dynamics = Mutation"), says("Hm."), says("So", "length"), error(400)]


def answering(server, replies):
    server.act = lambda request: replies[[each["prompt"] for each in FIVE].index(request.text)]


def test_a_model_gets_nothing_of_an_item_but_its_prompt_and_a_failed_call_is_retried_without_paying_twice(
    lab, model_server
):
    exam = exam_of(lab.project, *[each | {"metadata": {"hint": "Speciation"}} for each in FIVE])
    answering(model_server, REPLIES)

    sitting = sittings.start_sitting(exam=exam)
    run_due()

    told = reports.describe_sitting(sitting, None)
    assert not any("Speciation" in json.dumps(each.body) for each in model_server.requests)
    assert (set(told["outcomes"].values()), told["accuracy"]) == ({1}, 1 / 4)
    assert set(ExamReply.objects.values_list("prompt_tokens", "completion_tokens")) == {(100, 20)}
    answering(model_server, [REPLIES[0]] * 5)
    model_server.requests.clear()
    sittings.retry(sitting=sitting)
    run_due()
    assert [each.text for each in model_server.requests] == [FIVE[4]["prompt"]]
    assert reports.describe_sitting(sitting, None)["accuracy"] == 2 / 5


def test_a_run_that_its_budget_stops_has_no_service_failure(lab, model_server):
    sitting = sittings.start_sitting(exam=exam_of(lab.project, *FIVE), max_tokens=1000, system_message="", budget=1300)
    run_due()

    outcomes = reports.describe_sitting(sitting, None)["outcomes"]
    assert 0 < len(model_server.requests) == sum(outcomes.values()) < 5
    assert outcomes["service_failure"] == 0


def test_the_command_fails_while_a_reply_is_missing_and_a_second_call_goes_on(committing_db, lab, model_server):
    exam_of(lab.project, *FIVE)
    answering(model_server, REPLIES)
    with pytest.raises(Refusal, match="No reply yet to 1 item"):
        printed("exam", "run", "lab")
    answering(model_server, [REPLIES[0]] * 5)

    told = as_json("exam", "run", "lab")

    assert (told["items"], told["task_types"], told["skipped"]) == (5, {FIVE[0]["task_type"]: 5}, {})
    assert told["accuracy"] == 2 / 5


def test_the_first_uploaded_reply_stands_unless_its_call_failed(lab):
    exam = exam_of(lab.project, *FIVE)
    upload(exam, "Outsider", {"T3-06_0": "Mutation", "T3-06_1": {"reply": "", "error": "timeout"}})

    sitting, warnings = upload(exam, "outsider", {"T3-06_0": "Speciation", "T3-06_1": "Speciation"})

    assert list(sitting.replies.order_by("instance").values_list("text", flat=True)) == ["Mutation", "Speciation"]
    assert "had already given another reply" in warnings[-1]


def test_a_sitting_without_a_marked_reply_shows_no_accuracy(lab):
    sitting, _ = upload(exam_of(lab.project, *FIVE), "Outsider", {"T3-06_0": {"reply": "", "error": "timeout"}})
    page = signed_in(lab.lead).get(sitting.get_absolute_url()).text
    assert ("No reply has been marked yet" in page, "undefined" in page) == (True, False)


def test_the_published_items_are_imported_once_and_come_back_unchanged(lab):
    for _ in range(2):
        printed("ingest", "lab", shared("data/exam"))

    exam = lab.project.exams.get()
    given = read_questions(shared("data/exam")).items
    assert len(given) == sum(len(json.loads(path.read_bytes())) for path in shared("data/exam").glob("*/*.json"))
    with zipfile.ZipFile(io.BytesIO(signed_in(lab.lead).get(f"/exams/{exam.pk}/questions/").getvalue())) as archive:
        *names, last = archive.namelist()
        back = [each for name in names for each in json.loads(archive.read(name))]
    assert last == "Questions/inspect_task.py"
    assert {each["instance_id"]: each for each in back} == {each["instance_id"]: each for each in given}


def test_the_report_sets_systems_beside_the_floors_and_draws_a_radar(lab):
    exam = exam_of(lab.project)
    upload(exam, "<b>Perfect</b>", {f"{code}_1": gold_reply(item(code)) for code in KEYS})
    upload(exam, "Silent", {f"{code}_1": "" for code in KEYS})

    page = signed_in(lab.lead).get(exam.get_absolute_url()).text
    told = with_token(lab.lead).get(f"/api/v1/exams/{exam.pk}/").json()

    assert [(each["name"], each["accuracy"]) for each in told["systems"]] == [("<b>Perfect</b>", 1), ("Silent", 0)]
    assert told["systems"][0]["accuracy_ci"][0] < 1
    assert "<b>Perfect" not in page
    for words in ("Random guessing", "Best constant reply", "Best shortcut", "<svg", "Failed fields"):
        assert words in page


def test_exam_accuracy_is_set_beside_heredity_for_systems_that_have_both(lab):
    exam, asked = exam_of(lab.project, *FIVE), lineage_question(lab)
    for right, name in enumerate(["north", "south", "west"]):
        upload(exam, name.upper(), {f"T3-06_{n}": "Speciation" if n < right else "Mutation" for n in range(5)})
        judged(propose(asked, name), *[20 + 10 * right] * 3)

    told = reports.build_report(exam, lab.lead)["heredity"]

    assert [(each["name"], each["heredity"]) for each in told["systems"]] == [
        ("WEST", 40),
        ("SOUTH", 30),
        ("NORTH", 20),
    ]
    assert told["spearman"] == pytest.approx(1)


def test_a_page_has_as_many_prompts_as_in_the_first_release(lab):
    exam = exam_of(lab.project, *(item("T3-06", number) for number in range(201)))

    assert len(with_token(lab.lead).get(f"/api/v1/exams/{exam.pk}/prompts/").json()["prompts"]) == 200


def test_an_exam_and_replies_go_in_through_the_pages_and_the_api(lab):
    page, api = signed_in(lab.lead), with_token(lab.lead)
    items = json.dumps(FIVE).encode()
    replies = json_lines([{"instance_id": "T3-06_0", "reply": "Speciation"}])

    page.post(reverse("exams", args=["lab"]), {"uploads": SimpleUploadedFile("instances.json", items), "name": "Mine"})
    exam = lab.project.exams.get(name="Mine")
    sent = api.post(f"/api/v1/exams/{exam.pk}/replies/", {"system": "A", "file": SimpleUploadedFile("a", replies)})
    refused = page.post(reverse("exams", args=["lab"]), {"uploads": SimpleUploadedFile("notes.json", b"{}")})

    assert sent.status_code < 300
    assert api.get(f"/api/v1/sittings/{exam.sittings.get().pk}/").json()["accuracy"] == 1
    assert set(api.get(f"/api/v1/exams/{exam.pk}/prompts/").json()["prompts"][0]) == {
        "instance_id",
        "prompt",
        "prompt_digest",
    }
    assert refused.status_code == 400
    assert "notes.json" in refused.text
