"""Who reads a ruling and when, and what they then may say and do."""

import pytest
from django.utils import timezone

from annotation.agreement.reports import request_report
from annotation.campaigns import lifecycle
from annotation.discussion.rulings import answers_after_feedback, news_of_rulings
from annotation.models import Campaign, Comment
from annotation.training.setup import add_known_items, set_training
from annotation.work import adjudication
from annotation.work.withdrawal import withdraw_answers
from ideagene.errors import Outdated
from ideagene.jobs.worker import run_due
from tests.support import samples
from tests.support.carrying import add_gene, reword
from tests.support.editor import page
from tests.support.flags import call
from tests.support.lab import answer, item_of, lease, rule, signed_in, submit
from tests.support.news import news, told_at_once


def listed(member):
    return [row["item"] for row in call(member, "projects/lab/rulings/")["rulings"]]


def read(member, item, status=200):
    return call(member, f"items/{item.pk}/discussion/", status=status)


def say(member, item, text):
    return call(member, f"items/{item.pk}/discussion/", {"text": text}, 201)["id"]


def close(campaign):
    lifecycle.set_status(campaign=campaign, status=Campaign.Status.CLOSED, by=None)


def test_an_annotator_reads_the_ruling_beside_their_own_answer_alone(lab, ruled):
    assert news(lab.ann) == [f"1 ruling on an answer of yours in {ruled.campaign} is ready to read."]
    assert "unread" in signed_in(lab.ann).get("/p/lab/rulings/").text

    shown = page(signed_in(lab.ann), "pilot-item", ruled)

    assert "The tapes drive it." in shown.text and "Ann&#x27;s view." in shown.text and "Bob" not in shown.text
    assert [name for name, _, differs in shown.context["table"] if differs] == ["Driver"]
    assert "settle-conflicts.html#let-annotators-learn" in page(signed_in(lab.lead), "pilot-item", ruled).text
    assert news(lab.ann) == news(lab.cat) == listed(lab.cat) == []
    read(lab.cat, ruled, 403)


def test_the_news_of_rulings_opens_as_many_as_it_counts(lab):
    def rule_on_next():
        answer(campaign, lab.ann)
        answer(campaign, lab.bob, driver="niche")
        return rule(campaign, lab.judge, driver="niche").conflict.item

    campaign = lab.campaign(steps=2)
    first, second = rule_on_next(), rule_on_next()
    read(lab.ann, first)

    [line] = news_of_rulings(lab.ann, campaign.created_at)

    assert line.text.startswith("1 ruling")
    assert signed_in(lab.ann).get(line.url).context["items"] == [second]
    read(lab.ann, second)
    assert signed_in(lab.ann).get(line.url).context["items"] == [second, first]


def test_nothing_tells_an_agreed_item_from_one_that_an_adjudicator_holds(lab):
    campaign = lab.campaign(steps=2)
    agreed, disputed = (item_of(answer(campaign, lab.ann)) for _ in range(2))
    answer(campaign, lab.bob)
    answer(campaign, lab.bob, driver="niche")
    adjudication.next_hearing(campaign=campaign, member=lab.judge)

    assert read(lab.ann, agreed, 403) == read(lab.ann, disputed, 403)
    assert listed(lab.ann) == news(lab.ann) == []


def test_whoever_has_read_a_ruling_neither_revises_nor_gets_the_topic_again(lab, ruled):
    own = lab.ann.assignments.get()
    read(lab.ann, ruled)

    with pytest.raises(Outdated, match="seen other answers"):
        submit(own, revises=own.answer_id, driver="niche")
    assert lease(lab.campaign(), lab.ann) is None


def test_knowing_that_a_ruling_exists_marks_a_later_answer(lab, ruled):
    listed(lab.ann)
    again = lab.campaign()

    assert (answer(again, lab.ann).saw_earlier_label, answer(again, lab.bob).saw_earlier_label) == (True, False)


def test_another_campaign_on_the_topic_hides_the_ruling_until_the_answer_there_stands(lab, ruled):
    other = lab.campaign()
    steps = [
        lambda: None,
        lambda: answer(other, lab.ann),
        lambda: answer(other, lab.cat, driver="niche"),
        lambda: adjudication.next_hearing(campaign=other, member=lab.judge),
    ]
    for step in steps:
        step()
        assert listed(lab.ann) == news(lab.ann) == []
        read(lab.ann, ruled, 403)
    # The adjudicator's own earlier ruling would sway the one that is due.
    assert listed(lab.judge) == []

    rule(other, lab.judge)

    assert len(listed(lab.ann)) == len(listed(lab.judge)) == 2


def test_a_hidden_check_on_the_topic_hides_the_ruling_and_gets_none_itself(lab, ruled):
    close(ruled.campaign)
    lab.ingest(samples.lineage("other", steps=4))
    checked = lab.campaign(groups=[lab.project.lineages.get(key="other").pk])
    add_known_items(campaign=checked, item_ids=[ruled.pk], purpose="check", by=lab.lead)
    set_training(campaign=checked, check_rate=50, by=lab.lead)
    assert sum(answer(checked, lab.cat).assignment.item.is_trial for _ in range(5)) == 1
    real = lab.campaign(groups=[ruled.group])
    answer(real, lab.cat)
    answer(real, lab.ann, driver="niche")
    item = rule(real, lab.judge).conflict.item

    assert listed(lab.cat) == []
    close(checked)
    assert listed(lab.cat) == [item.pk]


@pytest.mark.parametrize("opening", ["switch", "close"])
def test_a_campaign_can_hold_its_rulings_back_and_they_are_news_once_it_shows_them(lab, ruled, opening):
    path = f"campaigns/{ruled.campaign_id}/settings/"
    assert call(lab.lead, path, {"shows_rulings": False})["shows_rulings"] is False
    assert call(lab.lead, path, {"name": "Renamed"})["shows_rulings"] is False
    assert listed(lab.ann) == news(lab.ann) == []
    read(lab.ann, ruled, 403)
    meanwhile = timezone.now()

    if opening == "close":
        close(ruled.campaign)
    else:
        form = {"name": "Renamed", "lease_minutes": 30, "shows_rulings": "on"}
        signed_in(lab.lead).post(f"/{path}", form)

    assert (listed(lab.ann), len(news(lab.ann, meanwhile))) == ([ruled.pk], 1)


def test_answers_that_follow_a_ruling_are_counted_on_the_agreement_page(lab, ruled):
    lab.ingest(samples.lineage("more", steps=2))
    campaign = ruled.campaign
    lifecycle.extend(campaign=campaign, groups=[lab.project.lineages.get(key="more").pk], by=None)
    answer(campaign, lab.ann)
    read(lab.ann, ruled)
    later = answer(campaign, lab.ann)
    answer(campaign, lab.bob)

    assert [each.answer for each in answers_after_feedback(campaign)] == [later]
    request_report(campaign)
    run_due()
    assert "1 answer came from someone who had read a ruling" in page(signed_in(lab.lead), "agreement", campaign).text


def test_a_discussion_names_annotators_only_to_those_whom_that_cannot_sway(lab, ruled):
    with told_at_once() as told:
        say(lab.ann, ruled, "Ann here. Bob may agree.")
        say(lab.judge, ruled, "See section 2.")
        say(lab.bob, ruled, "I do.")

    def authors(member):
        return [comment["author"] for comment in read(member, ruled)["comments"]]

    assert told == [["judge", "lead"], ["ann", "lead"], ["ann", "judge", "lead"]]
    assert all(any("new comment" in text for text in news(each)) for each in (lab.ann, lab.judge, lab.lead))
    assert (authors(lab.lead), authors(lab.bob)) == (["ann", "judge", "bob"], ["Unnamed 1", "judge", "bob"])
    close(ruled.campaign)
    assert (authors(lab.judge), authors(lab.bob)) == (["Unnamed 1", "judge", "Unnamed 2"], ["ann", "judge", "bob"])
    first = read(lab.judge, ruled)["comments"][0]
    assert (first["text"], first["at"]) == ("[a member] here. [a member] may agree.", None)
    assert {each["author"] for each in read(lab.judge, ruled)["answers"]} == {"An annotator"}


def test_only_its_author_edits_and_retracts_a_comment_and_can_put_it_back(lab, ruled):
    pk, ann = say(lab.ann, ruled, "Frist."), signed_in(lab.ann)

    def seen():
        [comment] = read(lab.lead, ruled)["comments"]
        return comment["text"], comment["is_edited"], comment["is_retracted"]

    call(lab.lead, f"comments/{pk}/retract/", {}, 404)
    call(lab.bob, f"comments/{pk}/", {"text": "Mine."}, 404)
    refused = ann.post(f"/comments/{pk}/", {"text": "x" * 10_001})
    assert refused.status_code == 400 and "x" * 10_001 in refused.text
    call(lab.ann, f"comments/{pk}/", {"text": "First."}, 204)
    assert seen() == ("First.", True, False)
    ann.post(f"/comments/{pk}/", {"retract": ""})
    assert (seen(), news(lab.lead)) == (("", True, True), [])
    assert "First." in ann.get(f"/comments/{pk}/").text
    ann.post(f"/comments/{pk}/", {"text": "First."})
    assert seen() == ("First.", True, False)


@pytest.mark.parametrize("cause", ["reopened", "withdrawn"])
def test_a_ruling_that_falls_is_shown_to_nobody_and_its_readers_keep_the_comments(lab, ruled, cause):
    read(lab.ann, ruled)
    say(lab.ann, ruled, "I doubt it.")

    if cause == "reopened":
        adjudication.reopen(item=ruled, reason="Doubted.", by=lab.lead)
    else:
        withdraw_answers(campaign=ruled.campaign, member=lab.bob, reason="Rushed.", by=lab.lead)

    shown = read(lab.ann, ruled)
    assert (shown["ruling"], shown["answers"], len(shown["comments"])) == (None, [], 1)
    assert "No ruling stands" in page(signed_in(lab.ann), "pilot-item", ruled).text
    for member in (lab.bob, lab.cat, lab.judge):
        read(member, ruled, 403)
    if cause == "withdrawn":
        answer(ruled.campaign, lab.cat, driver="niche")
    rule(ruled.campaign, lab.judge, rationale="Second thoughts.")
    assert any("1 ruling" in text for text in news(lab.ann))
    assert read(lab.ann, ruled)["ruling"]["rationale"] == "Second thoughts."


def test_a_carried_over_ruling_keeps_its_address_and_comments_and_is_no_news(lab, ruled):
    say(lab.ann, ruled, "Why?")
    read(lab.ann, ruled)

    reword(lab, 1, wording_only=True)

    shown = read(lab.ann, ruled)
    assert [shown["item"]] == listed(lab.ann) == [Comment.objects.get().item_id] != [ruled.pk]
    assert (shown["ruling"]["rationale"], news(lab.ann)) == ("The tapes drive it.", [])


def test_someone_who_is_asked_again_after_a_correction_cannot_read_the_earlier_ruling(lab, ruled):
    read(lab.ann, ruled)

    add_gene(lab, 1)

    read(lab.bob, ruled, 403)
    assert lease(ruled.campaign, lab.bob).earlier_answer
    assert lease(ruled.campaign, lab.ann) is None
