"""Defining custom questions, changing them, and taking that back."""

import json

import pytest
from django.urls import reverse

from annotation.campaigns import lifecycle
from annotation.campaigns.custom_questions import add_question, change_question, copy_questions
from annotation.custom_questions.definitions import clean_question
from annotation.models import Campaign
from annotation.work import adjudication
from ideagene.corrections.making import NoChange, take_back, try_correction
from ideagene.errors import Invalid, Outdated, Refusal
from tests.support import samples
from tests.support.commands import as_json
from tests.support.corrections import confirm, take_back_last
from tests.support.custom_questions import LEAP, REUSE, RULED, STATED
from tests.support.lab import answer, signed_in, with_token

pytestmark = pytest.mark.django_db


def stored(campaign):
    return {each["code"]: each for each in Campaign.objects.get(pk=campaign.pk).custom_questions}


def choices(campaign, code):
    return [each["code"] + "*" * each["is_retired"] for each in stored(campaign)[code]["choices"]]


def test_codes_are_made_from_any_wording():
    question = clean_question({"wording": "是否引用？", "choices": ["是", "Über all!", "Uber-all", 4]}, [])
    assert (question.code, list(question.wordings)) == ("q1", ["c1", "uber_all", "c3", "4"])


def test_the_code_of_a_number_is_no_other_number():
    choices = [-2, "−1 (worse)", "0", "+1", "1.5", "2", "3-4", "<5", "≥5"]
    codes = list(clean_question({"wording": "How much?", "type": "scale", "choices": choices}, []).wordings)
    assert codes == ["minus_2", "minus_1_worse", "0", "1", "1_5", "2", "3_4", "under_5", "from_5"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"wording": " "}, "needs a wording"),
        ({"type": "text"}, "one, several, scale"),
        ({"code": "a.b"}, "is no code"),
        ({"code": ["a"]}, "is no code"),
        ({"code": "leap"}, "is taken"),
        ({"wording": "how big a leap?"}, "already asks this"),
        ({"choices": ["Yes"]}, "2 to 9 choices"),
        ({"choices": list("abcdefghij")}, "2 to 9 choices"),
        ({"choices": "Yes, No"}, "a list"),
        ({"choices": ["Yes", "yes"]}, "same wording"),
        ({"choices": ["Yes", None]}, "A choice needs a wording"),
        ({"choices": ["Yes", "Cannot tell"]}, "leave that choice out"),
        ({"choices": ["Yes", {"code": "cannot_tell", "wording": "Hm"}]}, "is taken"),
        ({"choices": ["Yes", {"code": {"a": 1}, "wording": "Hm"}]}, "is no code"),
        ({"must_match": "yes"}, "true or false"),
        ({"required": True}, "“required” is not part of a question"),
    ],
)
def test_a_faulty_definition_is_named_and_opens_no_campaign(lab, change, message):
    with pytest.raises(Invalid, match=f"Custom question 2: .*{message}"):
        lab.campaign(custom_questions=[LEAP, STATED | change])
    assert not Campaign.objects.exists()


def test_only_campaigns_that_settle_have_questions(lab):
    with pytest.raises(Invalid, match="Only a diff or genome campaign"):
        lifecycle.open_campaign(project=lab.project, kind="battle", custom_questions=[STATED])


def test_the_command_reads_questions_from_a_file(lab, tmp_path):
    lab.ingest()
    file = tmp_path / "questions.json"
    file.write_text("{broken")
    with pytest.raises(Refusal, match=r"questions\.json: "):
        as_json("campaign", "Lab", "--kind", "diff", "--custom-questions", file)
    file.write_text(json.dumps([STATED, LEAP]))
    as_json("campaign", "Lab", "--kind", "diff", "--custom-questions", file)
    assert list(stored(Campaign.objects.get())) == ["stated", "leap"]


def test_the_api_opens_adds_changes_and_lists(lab):
    lab.ingest()
    client, options = with_token(lab.lead), {"content_type": "application/json"}
    body = {"kind": "diff", "custom_questions": [STATED]}
    pk = client.post(reverse("api-open-campaign", args=[lab.project.slug]), body, **options).json()["id"]
    url = reverse("api-custom-questions", args=[pk])
    assert client.post(f"{url}?preview=true", REUSE, **options).json()["correction"] is None
    assert client.post(url, LEAP, **options).json()["correction"]
    assert client.patch(f"{url}leap/", {"wording": "How far?"}, **options).status_code == 200
    assert client.patch(f"{url}leap/", {"type": "one"}, **options).status_code == 400
    assert client.patch(f"{url}reuse/", {}, **options).status_code == 404
    listed = client.get(url).json()["custom_questions"]
    assert [(each["code"], each["wording"]) for each in listed] == [("stated", STATED["wording"]), ("leap", "How far?")]


def test_a_lead_adds_rewords_and_copies_on_the_pages(lab):
    campaign, client = lab.campaign(), signed_in(lab.lead)
    settings = {"is_optional": "False", "must_match": "True"}
    new = {"wording": "<b>Bold?</b>", "type": "scale", "choices": "[low] Timid\r\n\r\nVery bold", **settings}
    preview, listed = confirm(client, reverse("campaign-custom-question-new", args=[campaign.pk]), **new)
    assert "its choices have low, very_bold" in preview.text
    assert "&lt;b&gt;Bold?" in listed.text and "<b>Bold" not in listed.text + preview.text

    url = reverse("campaign-custom-question", args=[campaign.pk, "bboldb"])
    assert "[low] Timid\n[very_bold] Very bold" in client.get(url).text
    confirm(client, url, wording="Bold?", choices="[low] Shy\nFair\nVery bold", is_retired="False", **settings)
    assert choices(campaign, "bboldb") == ["low", "fair", "very_bold"]

    later = lab.campaign()
    confirm(client, reverse("campaign-custom-questions-copy", args=[later.pk]), source=campaign.pk)
    assert stored(later)["bboldb"]["choices"] == stored(campaign)["bboldb"]["choices"]


def test_a_copied_question_whose_code_is_taken_gets_another(lab):
    pilot, campaign = (
        lab.campaign(custom_questions=[{"wording": wording, "choices": ["是", "否"]}]) for wording in ("新吗", "难吗")
    )
    copy_questions(campaign=campaign, source=pilot, by=lab.lead)
    assert {code: each["wording"] for code, each in stored(campaign).items()} == {"q1": "难吗", "q2": "新吗"}


def test_a_question_that_nobody_answered_is_removed_and_comes_back_in_its_place(lab):
    campaign = lab.campaign(custom_questions=[STATED, LEAP])
    change_question(campaign=campaign, code="stated", is_retired=True, by=lab.lead)
    assert list(stored(campaign)) == ["leap"]
    take_back_last(lab.lead)
    assert list(stored(campaign)) == ["stated", "leap"]


def test_taking_back_retires_what_has_been_answered(lab):
    campaign = lab.campaign()
    add_question(campaign=campaign, by=lab.lead, **LEAP)
    change_question(campaign=campaign, code="leap", choices=["Tiny", "Small", "Medium", "Large"], by=lab.lead)
    added, widened = lab.project.corrections.order_by("pk")
    answer(campaign, lab.ann, custom={"leap": "tiny"})
    with pytest.raises(Outdated, match="has changed since"):
        take_back(correction=added, by=lab.lead)

    take_back(correction=widened, by=lab.lead)
    assert choices(campaign, "leap") == ["tiny*", "small", "medium", "large"]
    take_back(correction=added, by=lab.lead)
    assert stored(campaign)["leap"]["is_retired"]
    take_back_last(lab.lead)
    assert not stored(campaign)["leap"]["is_retired"]


def test_an_answered_scale_keeps_its_order_and_its_points(lab):
    campaign = lab.campaign(custom_questions=[LEAP])
    answer(campaign, lab.ann, custom={"leap": "small"})
    with pytest.raises(Invalid, match="keep their order"):
        change_question(campaign=campaign, code="leap", choices=["Large", "Medium", "Small"], by=lab.lead)
    change_question(campaign=campaign, code="leap", choices=["Small", "Large", "Huge"], by=lab.lead)
    assert choices(campaign, "leap") == ["small", "medium*", "large", "huge"]
    with pytest.raises(NoChange):
        change_question(campaign=campaign, code="leap", choices=["Small", "Large", "Huge"], by=lab.lead)


def test_a_closed_campaign_takes_no_new_question(lab):
    campaign = lifecycle.set_status(campaign=lab.campaign(), status=Campaign.Status.CLOSED, by=lab.lead)
    with pytest.raises(Outdated, match="nobody could answer"):
        add_question(campaign=campaign, by=lab.lead, **LEAP)


def three_items(lab, question):
    """The answers differ on the first two."""
    campaign = lab.campaign(steps=3, custom_questions=[question])
    for member, values in {lab.ann: ["yes"] * 3, lab.bob: ["no", "no", "yes"]}.items():
        for value in values:
            answer(campaign, member, custom={"stated": value})
    return campaign


def states(campaign):
    return list(campaign.items.order_by("position").values_list("state", flat=True))


def changed(admin, campaign, **changes):
    def correct():
        change_question(campaign=campaign, code="stated", by=admin, **changes)

    return try_correction(admin.project, admin, correct, keep=lambda _: True)


def test_asking_for_adjudication_later_settles_the_items_again(lab):
    campaign = three_items(lab, STATED)
    assert changed(lab.lead, campaign, must_match=True)["counts"]["items_in_conflict"] == 2
    assert states(campaign) == ["conflict", "conflict", "agreed"]
    take_back_last(lab.lead)
    assert states(campaign) == ["agreed"] * 3


def test_retiring_ends_the_conflicts_that_no_adjudicator_has_taken(lab):
    campaign = three_items(lab, RULED)
    adjudication.next_hearing(campaign=campaign, member=lab.judge)
    counts = changed(lab.lead, campaign, is_retired=True)["counts"]
    assert (counts["items_agreed"], counts["items_kept"]) == (1, 1)
    assert states(campaign) == ["conflict", "agreed", "agreed"]


def test_a_blind_admin_does_not_learn_whether_their_answer_differs(lab):
    admin = lab.member("both", "admin", "annotator")
    lab.ingest(samples.lineage(steps=1))
    campaign = lab.campaign(custom_questions=[STATED])
    answer(campaign, lab.ann, custom={"stated": "yes"})
    answer(campaign, admin, custom={"stated": "no"})
    report = changed(admin, campaign, must_match=True)
    assert states(campaign) == ["conflict"] and not any(report["counts"].values())
    assert "blind to" in report["effects"][-1]
