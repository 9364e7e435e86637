import hashlib
import json
import re
from dataclasses import replace
from typing import Literal

import pytest
from pydantic import create_model

from ideagene.health import model_checks
from ideagene.llm import chat, transport
from ideagene.llm.client import Client
from ideagene.llm.complaints import Response, classify_failure
from ideagene.llm.config import Model, get_model
from ideagene.llm.failures import Cause, ModelFailure
from ideagene.llm.schemas import InvalidReply, parse
from ideagene.llm.thinking import without_thinking
from ideagene.models import ModelReply
from tests.ideagene.llm.test_client import PROMPT, Colour, ask, failure, new_run
from tests.support import providers
from tests.support.model_server import Reply, error, says
from tests.support.providers import CASES, RED, usage
from tests.support.services import ROOT

MANUAL = (ROOT / "docs" / "reference" / "models.md").read_text(encoding="utf-8")
ENTRIES = {found[1]: found[0] for found in re.finditer(r"^\[models\.(\w+)\]\n(?:\w.*\n)+", MANUAL, re.M)}


@pytest.fixture
def run(db, model_server, monkeypatch):
    monkeypatch.setattr(transport, "pause", lambda seconds, pulse: None)
    return new_run()


def caps(server):
    return [request.body["max_tokens"] for request in server.requests]


def prose(run, thing="a rose"):
    return Client(get_model(), run).ask_at_length(PROMPT, thing=thing)


def test_the_manual_has_an_entry_for_each_provider_and_says_which_were_run():
    ran = {case.provider for case in CASES if case.origin == providers.RAN}

    assert ENTRIES.keys() == {case.provider for case in CASES if case.cause is None}
    assert set(re.findall(r"`(\w+)`", re.search(r"Only (.*) have really been run", MANUAL)[1])) == ran


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.provider}: {case.name}")
def test_the_manuals_entry_meets_its_providers_reply(run, model_server, settings, monkeypatch, case):
    (settings.DATA_DIR / "models.toml").write_text(ENTRIES[case.provider])
    for variable in re.findall(r'api_key_env = "(\w+)"', ENTRIES[case.provider]):
        monkeypatch.setenv(variable, "sk-test")
    model = replace(get_model(case.provider), base_url=model_server.url)
    client = Client(model, run)

    if case.cause is None:
        model_server.script = [case.reply]
        assert client.ask(PROMPT, Colour, thing="a rose").colour == "red"
    else:
        model_server.act = lambda request: case.reply
        with pytest.raises(ModelFailure) as raised:
            client.ask(PROMPT, Colour, thing="a rose")
        assert (raised.value.cause, "CANARY" in str(raised.value)) == (case.cause, False)
        assert not ModelReply.objects.exists()
        if case.cause != Cause.CUT_OFF:
            assert len(model_server.requests) == transport.TRIES.get(case.cause, 1)
    assert json.loads(model.extra_body or "{}").items() <= model_server.requests[-1].body.items()


def test_the_words_of_spent_credit_are_a_passing_limit_at_dashscope_alone():
    response = Response(429, {}, error(429, message=providers.OVER_QUOTA, **providers.NO_CREDIT).body, "")
    urls = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "https://api.openai.com/v1"

    assert [classify_failure(Model("a", "b", url), response).cause for url in urls] == [Cause.RATE_LIMIT, Cause.QUOTA]


def test_a_complaint_that_quotes_the_question_stops_no_run(run, model_server):
    model_server.act = lambda request: error(400, message="Bad input: Insufficient balance of the training classes")

    assert failure(run).cause == Cause.REJECTED


def test_the_pauses_after_a_rate_limit_outlast_a_minute(run, model_server, monkeypatch):
    pauses = []
    monkeypatch.setattr(transport, "FIRST_PAUSE_SECONDS", 0.5)
    monkeypatch.setattr(transport, "pause", lambda seconds, pulse: pauses.append(seconds))
    model_server.act = lambda request: providers.PASSING_LIMIT if sum(pauses) < 63 else None

    assert ask(run).colour == "red"


def test_a_failure_inside_a_200_is_paid_for_and_tried_again(run, model_server):
    model_server.script = [says("It is", "error"), says("It is bl", "error", usage=None), says("Red.")]
    client = Client(get_model(), run)

    assert client.ask_at_length(PROMPT, thing="a rose") == ("Red.", False)

    run.refresh_from_db()
    assert (run.calls, run.estimated_calls, run.completion_tokens, run.held_tokens) == (3, 1, 20 + 3 + 20, 0)
    assert (client.tokens, ModelReply.objects.get().content) == (run.tokens, '"Red."')


def test_a_failure_inside_a_200_is_not_explained_by_its_status(run, model_server):
    model_server.act = lambda request: says("It is", "error")

    assert "a failure inside its reply" in str(failure(run))


def test_failures_that_are_paid_for_cannot_pass_the_budget(db, model_server):
    run = new_run(budget=2500)
    model_server.act = lambda request: says("{", "error", usage(100, 1000))

    assert (failure(run).cause, run.tokens) == (Cause.BUDGET, 2200)


@pytest.mark.parametrize(
    ("reply", "written"),
    [
        (says("", "length", usage(100, 0, 1124)), 1024),
        (says('{"col', "length", usage(100, 4, 1124)), 1024),
        (says('{"col', "length", usage(100, 1024)), 1024),
        (says(None, "length", usage=None), 1024),
        (says("First, a rose is", "length", usage(100, 5)), 5),
        (says('Hm.\n</think>\n{"col', "length", usage(100, 9)), 9),
    ],
    ids=["empty, in the total", "in the total", "short for its bill", "empty", "no tag", "closing tag alone"],
)
def test_hidden_thinking_is_counted_and_gets_more_room(run, model_server, reply, written):
    model_server.script = [reply, says(RED, usage=usage(100, 12, 612))]

    assert ask(run).colour == "red"
    assert (caps(model_server), run.completion_tokens) == ([1024, 13_024], written + 512)


@pytest.mark.parametrize("context", [2048, 4096, 16_000])
def test_more_room_stays_within_the_context(run, model_server, monkeypatch, context):
    monkeypatch.setenv("IDEAGENE_LLM_CONTEXT", str(context))
    model_server.act = lambda request: says("", "length", usage(100, request.body["max_tokens"]))

    assert "Thinking counts" in str(failure(run))
    Client(get_model(), run).ask_verbatim("Well?")

    sizes = [len(request.text) // 3 + request.body["max_tokens"] for request in model_server.requests]
    assert len(sizes) == 4
    assert context - 200 < sizes[1] <= context
    assert context - 200 < sizes[3] <= context


@pytest.mark.parametrize(
    ("most", "sent"), [(4096, [1024, 13_024, 6512, 3256]), (1024, [1024, 13_024, 6512, 3256, 2048])]
)
def test_more_room_than_the_server_allows_is_halved(run, model_server, most, sent):
    model_server.script = [says("", "length", reasoning="Hm")]
    model_server.act = lambda request: providers.CAP_TOO_HIGH if request.body["max_tokens"] > most else None

    assert ask(run).colour == "red" if most > 1024 else failure(run).cause == Cause.CUT_OFF
    assert caps(model_server) == sent


def test_a_cap_that_is_too_high_names_its_setting(run, model_server):
    model_server.act = lambda request: providers.CAP_TOO_HIGH

    assert "lower `max_output`" in str(failure(run))


def test_thinking_that_the_template_opened_is_never_taken_for_prose(run, model_server):
    model_server.script = [says("Hm.\n</think>\n\nRed."), says("Hm, the sky", "length"), says("Hm, the sky", "length")]

    assert prose(run) == ("Red.", False)
    with pytest.raises(ModelFailure, match="cut off"):
        prose(run, "the sky")


def test_prose_that_is_cut_off_after_its_thinking_is_kept_as_cut_off(run, model_server):
    model_server.act = lambda request: says("Hm.\n</think>\n\nIt is re", "length")

    assert (prose(run), len(model_server.requests)) == (("It is re", True), 2)


@pytest.mark.parametrize(
    ("content", "left"),
    [
        ("Hm.\n</think>\n\nRed.", "Red."),
        ("Hm.</THINKING>Red.", "Red."),
        ("<thought>Hm.</thought>Red<think>Hm.</think>.", "Red."),
        (" <think>Hm, red", ""),
        ("Red.\n<think>Hm, or", "Red."),
        ("<think> Hm, so red </think> Red.", "Red."),
        ('<think>I end with "</think>" and say "red"</think>Red.', "Red."),
        ("Hm, so red </think>\nRed.", "Red."),
        ("<think>Hm.</think>Say (<think>) first.", "Say (<think>) first."),
    ],
)
def test_thinking_is_left_out_of_prose(content, left):
    assert without_thinking(content) == left


@pytest.mark.parametrize("tag", ["<think>", "<thought>", "</think>", "<think>…</think>", "<think> and </think>"])
@pytest.mark.parametrize("marks", ["{}", '"{}"', "“{}”", "`{}`", "({})", "**{}**"])
def test_prose_that_speaks_of_a_tag_stays_whole(tag, marks):
    prose = f"We wrap reasoning in {marks.format(tag)} tags.\n\nThen we train."

    assert without_thinking(prose) == prose


@pytest.mark.parametrize(
    "content",
    [
        '{"colour": "red"} perhaps?\n</think>\n{"colour": "dark_blue"}',
        '{"colour": "red"}' * 30 + '</think>```json\n{"colour": "dark_blue"}\n```',
        '```json\n{"colour": "dark_blue", "shades": [{"title": "</think>"}]}\n```',
        '{"colour": "red"}\n</think>{"colour": "dark_blue", "shades": [{"title": "</think>"}]}',
    ],
    ids=["draft", "many drafts", "quoted tag", "draft and quoted tag"],
)
def test_an_object_in_the_thinking_is_not_the_reply(content):
    assert parse(content, Colour).colour == "dark_blue"


@pytest.mark.parametrize("content", [f"<think>Say {RED}", f"Say {RED}\n</think>\nI cannot tell."])
def test_thinking_alone_is_no_reply(content):
    with pytest.raises(InvalidReply):
        parse(content, Colour)


def test_extra_body_keys_are_sent_and_keep_a_cache_of_their_own(run, model_server, monkeypatch):
    ask(run)
    released = ["default", "tiny", "colour.v1", model_server.requests[0].text, 0, 0]
    assert ModelReply.objects.get().digest == hashlib.sha256(json.dumps(released).encode()).hexdigest()
    monkeypatch.setenv("IDEAGENE_LLM_EXTRA_BODY", '{"top_k": 5, "temperature": 0.6}')

    ask(run), ask(run)

    assert [(each.body.get("top_k"), each.body["temperature"]) for each in model_server.requests] == [
        (None, 0),
        (5, 0.6),
    ]


def test_an_extra_key_that_the_server_rejects_is_named(run, model_server, monkeypatch):
    monkeypatch.setenv("IDEAGENE_LLM_EXTRA_BODY", '{"seed": 1, "top_k": 5}')
    model_server.act = lambda request: error(400, message="Unrecognized request argument supplied: top_k")

    assert "`top_k` of `extra_body`" in str(failure(run))


def test_of_an_earlier_releases_cache_only_whole_json_is_used(run, model_server):
    model_server.script = [says(RED), says(f"Perhaps {RED}, or"), says("It is bl")]
    ask(run), ask(run, "the sky"), prose(run)
    ModelReply.objects.update(is_checked=False)
    model_server.script = [says({"colour": "dark_blue"}), says("It is blue.")]

    for _ in range(2):
        assert (ask(run).colour, ask(run, "the sky").colour, prose(run)[0]) == ("red", "dark_blue", "It is blue.")
    assert len(model_server.requests) == 5


def formats_tried(server, size, prefix="g"):
    """Ask with a schema that has this many enum values."""
    server.requests.clear()
    shape = create_model("Diff", gene=(Literal[tuple(f"{prefix}{n}" for n in range(size))], ...))
    chat.complete(get_model(), "Well?", shape, cap=9, temperature=0, pulse=lambda: None)
    return [request.body["response_format"]["type"] for request in server.requests]


FALLS_BACK = ["json_schema", "json_schema", "json_object"]


def test_a_fallback_is_remembered_for_its_schema_alone(model_server):
    model_server.act = lambda request: providers.TOO_MANY_ENUMS if '"g1000"' in json.dumps(request.body) else None

    assert formats_tried(model_server, 1001) == formats_tried(model_server, 1002) == FALLS_BACK
    assert formats_tried(model_server, 1001) == ["json_object"]
    assert formats_tried(model_server, 3) == formats_tried(model_server, 1500, "h") == ["json_schema"]


def test_a_server_that_takes_no_schema_is_soon_sent_none_and_memory_is_bounded(model_server, monkeypatch):
    monkeypatch.setattr(chat, "SCHEMAS_REMEMBERED", 4)
    model_server.act = lambda request: providers.NO_SCHEMAS if "json_schema" in str(request.body) else None

    tried = [formats_tried(model_server, size) for size in range(2, 10)]

    assert tried == [FALLS_BACK] * 2 + [["json_object"]] * 6
    assert len(chat._dialects[get_model()].taken) == 4


NOT_FOUND = Reply("404 page not found", 404)
NO_MESSAGES = error(400, message="'messages' is required")


@pytest.mark.parametrize(
    ("listing", "chat_reply", "trouble"),
    [
        (NOT_FOUND, NO_MESSAGES, ""),
        (NOT_FOUND, providers.minimax(2013, "invalid params"), ""),
        (NOT_FOUND, error(500, message="key 'messages' not found"), ""),
        (providers.INVALID_BEARER, NO_MESSAGES, ""),
        (providers.INVALID_BEARER, providers.INVALID_BEARER, "API key"),
        (providers.BAD_GEMINI_KEY, providers.BAD_GEMINI_KEY, "API key"),
        (NOT_FOUND, providers.minimax(1004, "not authorized"), "API key"),
        (NOT_FOUND, NOT_FOUND, "ends in /v1"),
        (Reply("<html>"), Reply("<html>"), "ends in /v1"),
        (NOT_FOUND, Reply("<html>", 502), "keeps failing"),
    ],
)
def test_doctor_needs_no_list_of_models_and_spends_no_token(model_server, listing, chat_reply, trouble):
    model_server.listing, model_server.script = listing, [chat_reply]

    [check] = model_checks()

    assert (check.status, trouble in check.message) == ("warning" if trouble else "ok", True)
    assert [request.body for request in model_server.requests] == [{"model": "tiny", "max_tokens": 1}]
