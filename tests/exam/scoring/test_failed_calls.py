import pytest
from django.urls import reverse

from exam.corrections.asking_again import ask_again
from exam.models import ExamReply, Sitting
from exam.scoring import reports, sittings
from ideagene.errors import Outdated
from ideagene.jobs.worker import run_due
from ideagene.llm.runs import cancel_run
from ideagene.models import Event, Job
from tests.support import providers
from tests.support.commands import as_json, printed
from tests.support.corrections import confirm, take_back_last
from tests.support.exams import exam_of, item, upload
from tests.support.lab import signed_in, with_token
from tests.support.model_server import says

ITEMS = [item("T3-01", number) for number in range(6)]
RIGHT, WRONG = "Driver = mechanism\nDynamics = Adaptive Radiation", "Driver = niche\nDynamics = Mutation"


@pytest.fixture
def exam(lab):
    return exam_of(lab.project, *ITEMS)


def sit(exam, server, replies, **options):
    server.act = lambda request: replies[[each["prompt"] for each in ITEMS].index(request.text)]
    sitting = sittings.start_sitting(exam=exam, **options)
    run_due()
    return sitting


def report_on(sitting):
    return reports.describe_sitting(Sitting.objects.get(pk=sitting.pk), None)


def outcomes(sitting):
    return {name: number for name, number in report_on(sitting)["outcomes"].items() if number}


@pytest.fixture
def old_sitting(exam, model_server):
    """As release 0.1.0 left it. It stored the text before a failure, and no conditions."""
    replies = [says(RIGHT), says(WRONG), says(WRONG), says(""), says("Driver = mechanism\nDyna"), says("", "length")]
    sitting = sit(exam, model_server, replies)
    ExamReply.objects.update(is_checked=False, max_tokens=None)
    Sitting.objects.update(max_tokens=None, system_message=None)
    model_server.requests.clear()
    model_server.act = lambda request: says(RIGHT)
    return Sitting.objects.get(pk=sitting.pk)


def test_a_failure_inside_a_200_is_not_marked_and_neither_moderation_nor_a_passing_limit_stops_the_run(
    exam, model_server
):
    model_server.script = [providers.PASSING_LIMIT] * 3
    failures = [says(WRONG, "error"), says(WRONG, "content_filter"), providers.MODERATED]

    sitting = sit(exam, model_server, [*failures, *[says(RIGHT)] * 3])

    run = report_on(sitting)["run"]
    assert (outcomes(sitting), ExamReply.objects.count()) == ({"right": 3, "service_failure": 3}, 3)
    assert (run["stopped_because"], run["causes"]) == (None, {"server": 1, "refused": 2})
    assert run["completion_tokens"] == 20 * (4 + 1 + 3)


def test_an_uploaded_failure_is_not_marked_and_gives_way_to_a_reply(exam):
    ends = ["insufficient_system_resource", "content_filter", "stop"]
    rows = {f"T3-01_{n}": {"reply": WRONG, "finish_reason": reason} for n, reason in enumerate(ends)}
    sitting, _ = upload(exam, "Theirs", rows)
    assert outcomes(sitting) == {"wrong": 1, "service_failure": 2}

    upload(exam, "Theirs", dict.fromkeys(rows, RIGHT))

    assert outcomes(sitting) == {"right": 2, "wrong": 1}


def test_a_score_that_hidden_thinking_cut_off_says_so_and_the_thinking_is_counted(lab, exam, model_server):
    sitting = sit(exam, model_server, [says("", "length", providers.usage(100, 0, 600))] * 6, max_tokens=500)

    assert (report_on(sitting)["completion_tokens"], report_on(sitting)["run"]["completion_tokens"]) == (3000, 3000)
    shown = [signed_in(lab.lead).get(each.get_absolute_url()).text for each in (sitting, exam)]
    for text in [*shown, printed("exam", "run", "lab")]:
        assert "6 of 6 replies ran out of tokens" in text


def test_an_answer_in_thinking_that_the_template_opened_is_not_marked(exam, model_server):
    sitting = sit(exam, model_server, [says(f"{RIGHT}\n</think>\n{WRONG}"), *[says(f"{RIGHT}\nBut", "length")] * 5])

    assert outcomes(sitting) == {"wrong": 1, "out_of_tokens": 5}


def test_extra_body_keys_are_a_condition_that_the_first_reply_fixes(lab, exam, model_server, monkeypatch):
    sitting = sit(exam, model_server, [providers.invalid("parameter.enable_thinking must be set to false")] * 6)
    assert "Set `extra_body = { enable_thinking = false }`" in report_on(sitting)["run"]["stopped_because"]

    monkeypatch.setenv("IDEAGENE_LLM_EXTRA_BODY", '{"enable_thinking": false}')
    model_server.script, model_server.act = [providers.MODERATED], lambda request: says(RIGHT)
    sittings.retry(sitting=sitting)
    run_due()
    assert report_on(sitting)["extra_body"] == {"enable_thinking": False}
    assert "enable_thinking" in signed_in(lab.lead).get(exam.get_absolute_url()).text

    monkeypatch.delenv("IDEAGENE_LLM_EXTRA_BODY")
    sittings.retry(sitting=sitting)
    run_due()
    assert "Set it back" in report_on(sitting)["run"]["stopped_because"]
    assert ExamReply.objects.count() == 5


def test_the_page_counts_first_and_asks_only_where_no_whole_answer_stands(lab, old_sitting, model_server):
    lead, url = signed_in(lab.lead), reverse("sitting-ask-again", args=[old_sitting.pk])
    assert url in lead.get(old_sitting.get_absolute_url()).text
    assert "3 replies without a whole answer" in lead.get(url).text
    assert not old_sitting.run.unfinished_jobs().exists()

    confirm(lead, url)
    run_due()

    assert {each.text for each in model_server.requests} == {each["prompt"] for each in ITEMS[3:]}
    assert {(len(each.body["messages"]), each.body["max_tokens"]) for each in model_server.requests} == {(1, 1024)}
    assert (outcomes(old_sitting), report_on(old_sitting)["asked_again"]) == ({"right": 4, "wrong": 2}, 3)
    earlier = {row["instance_id"][-1]: row["earlier_reply"] for row in reports.reply_rows(old_sitting, lab.lead)}
    assert earlier == {"0": None, "1": None, "2": None, "3": "", "4": "Driver = mechanism\nDyna", "5": ""}
    assert Event.objects.filter(action="sitting.asked_again").count() == 1
    page = lead.get(old_sitting.get_absolute_url()).text
    assert ("may have failed: 3 items" in page, url in page) == (True, False)
    with pytest.raises(Outdated):
        take_back_last(lab.lead)


def test_a_page_that_waited_for_a_second_run_marks_its_replies(lab, old_sitting, model_server, monkeypatch):
    monkeypatch.setattr("exam.results.FEW_ITEMS", 0)
    lead, url = signed_in(lab.lead), old_sitting.get_absolute_url()
    lead.get(url)
    run_due()
    confirm(lead, reverse("sitting-ask-again", args=[old_sitting.pk]))
    run_due()

    assert "Computing" in lead.get(url, headers={"HX-Request": "true", "HX-Trigger": "report"}).text
    run_due()
    assert "Right 4" in lead.get(url, headers={"HX-Request": "true"}).text


def test_the_route_previews_and_the_new_reply_is_final(lab, old_sitting, model_server):
    api, url = with_token(lab.lead), reverse("api-sitting-ask-again", args=[old_sitting.pk])
    model_server.act, jobs = lambda request: says("I cannot tell."), Job.objects.count()

    assert api.post(f"{url}?preview=true", {}, "application/json").json()["counts"]["replies_asked_again"] == 3
    assert Job.objects.count() == jobs
    assert api.post(url, {}, "application/json").json()["correction"]
    run_due()

    assert outcomes(old_sitting)["no_answer"] == 3
    assert api.post(url, {}, "application/json").status_code == 409


def test_a_cancelled_or_failed_asking_takes_no_reply_out_of_the_score(lab, old_sitting, model_server):
    before = outcomes(old_sitting)
    ask_again(sitting=old_sitting, by=lab.lead)
    cancel_run(run=old_sitting.run)
    assert outcomes(old_sitting) == before

    model_server.act = lambda request: providers.MODERATED
    sittings.retry(sitting=old_sitting)
    run_due()

    assert (outcomes(old_sitting), len(model_server.requests)) == (before, 3)


def test_a_reply_that_met_a_recorded_limit_or_was_uploaded_is_not_asked_for_again(exam, model_server):
    sat = sit(exam, model_server, [says("So", "length")] * 6)
    uploaded, _ = upload(exam, "Theirs", {"T3-01_0": ""})
    ExamReply.objects.update(is_checked=False)

    for sitting in sat, uploaded:
        with pytest.raises(Outdated, match="in doubt"):
            ask_again(sitting=sitting, by=None)


def test_the_command_counts_or_asks_and_waits(committing_db, old_sitting, model_server):
    command = "exam", "ask-again", "lab", "Test exam", "tiny"

    assert (as_json(*command, "--preview")["counts"]["replies_asked_again"], model_server.requests) == (3, [])
    assert "Done, as correction" in printed(*command)
    assert outcomes(old_sitting) == {"right": 4, "wrong": 2}
