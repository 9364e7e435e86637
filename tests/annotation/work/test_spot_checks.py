import json
from io import BytesIO

import pytest
from django.db import connection
from django.db.models import Q
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.campaigns import lifecycle
from annotation.campaigns.export import write_export
from annotation.campaigns.items import item_history
from annotation.campaigns.pilots import open_pilot
from annotation.campaigns.progress import campaign_warnings, item_counts
from annotation.campaigns.spot_checks import measure_spot_checks, report_for
from annotation.discussion.casebook import save_case
from annotation.flags.sending import flag_item
from annotation.kinds import get_kind
from annotation.models import Conflict
from annotation.participants import annotators_of
from annotation.reports.effort import hours_rows, measure_effort
from annotation.routing import change_plan, set_domains
from annotation.training.checks import check_accuracy
from annotation.training.setup import set_training
from annotation.work import adjudication, leasing
from annotation.work.answering import DraftWrite, NotCounted, save_answer_draft, save_ruling_draft, submit_answer
from annotation.work.spot_checks import checkable_by
from annotation.work.timing import record_stint
from annotation.work.withdrawal import restore_answers, withdraw_answers
from genomes.models import Diff, Sighting
from ideagene.errors import Forbidden, Invalid, Outdated
from ideagene.models import Member
from tests.support import carrying, samples
from tests.support.commands import as_json
from tests.support.corrections import take_back_last
from tests.support.custom_questions import LEAP, RULED
from tests.support.genomes import audit, drafted, paper_with_text
from tests.support.lab import answer, answer_to, expire, item_of, lease, rule, signed_in, submit, with_token


@pytest.fixture
def campaign(lab):
    """Its one item is agreed, and is in the sample."""
    campaign = lab.campaign(steps=1, spot_check_share=100)
    answer(campaign, lab.ann, rationale="First view.", confidence=4)
    answer(campaign, lab.bob)
    return campaign


@pytest.fixture
def disputed(lab, campaign):
    answer(campaign, lab.cat, driver="niche", rationale="Second look.")
    return campaign


def counts(campaign, group="overall"):
    """Checked, overturned, awaiting a checker, awaiting a ruling."""
    found = measure_spot_checks(campaign)[group]
    return found["checked"], found["overturned"], found["awaiting_checker"], found["awaiting_ruling"]


def home_of(lab):
    return signed_in(lab.lead).get(lab.project.get_absolute_url()).text


def set_status(lab, campaign, status):
    with_token(lab.lead).post(f"/api/v1/campaigns/{campaign.pk}/status/", {"status": status}, "application/json")
    campaign.refresh_from_db()


def set_share(lab, campaign, share):
    reply = with_token(lab.lead).post(
        f"/api/v1/campaigns/{campaign.pk}/settings/", {"spot_check_share": share}, "application/json"
    )
    campaign.refresh_from_db()
    return reply


def sample_of(campaign):
    return set(campaign.live_items().filter(is_sampled=True).values_list("subject", flat=True))


def test_a_matching_check_leaves_the_item_and_its_agreement_alone(lab, campaign):
    before = campaign.items.get().gold, item_counts(campaign), Diff.objects.get(gold_of__isnull=False).pk
    assert counts(campaign) == (0, 0, 1, 0)
    assert lease(campaign, lab.ann) is lease(campaign, lab.bob) is None

    answer(campaign, lab.cat, ecology="adjacent")

    assert (campaign.items.get().gold, item_counts(campaign), Diff.objects.get(gold_of__isnull=False).pk) == before
    assert counts(campaign) == counts(campaign, "agreed") == (1, 0, 0, 0)
    assert lease(campaign, lab.member("dan", "annotator")) is None
    assert as_json("agreement", "--campaign", str(campaign.pk))["fields"]["ecology"]["percent_agreement"] == 1


def test_the_gold_stands_until_a_ruling_overturns_it(lab, disputed):
    assert disputed.items.get().state == "agreed"
    assert counts(disputed) == (0, 0, 0, 1)

    ruling = rule(disputed, lab.judge, driver="niche")

    item = disputed.items.get()
    assert (item.state, item.gold["driver"], item.gold_diff.diff.driver) == ("adjudicated", "niche", "niche")
    assert (item.gold["answers"], "carried_over" in item.gold) == (2, False)
    assert (counts(disputed, "agreed"), counts(disputed, "adjudicated")) == ((1, 1, 0, 0), (0, 0, 0, 0))
    again = adjudication.rule_on(conflict=ruling.conflict, adjudicator=lab.judge, raw=ruling.data)
    assert again == ruling
    assert signed_in(lab.judge).get(ruling.conflict.get_absolute_url()).status_code == 200


def test_a_ruling_that_upholds_the_gold_changes_nothing(lab, disputed):
    gold = disputed.items.get().gold

    rule(disputed, lab.judge, ecology="adjacent")

    assert disputed.items.get().gold == gold
    assert counts(disputed) == (1, 0, 0, 0)
    assert [entry.note for entry in item_history(disputed.items.get(), lab.lead)][2:] == [
        "spot check: upheld, guidelines v1",
        "spot check: upheld",
        "agreed",
    ]


def test_cannot_tell_goes_to_a_ruling_and_an_exclusion_overturns(lab, campaign):
    answer(campaign, lab.cat, unsure="Unclear.")
    rule(campaign, lab.judge, exclude="Ambiguous.")

    assert campaign.items.get().state == "excluded"
    assert counts(campaign) == (1, 1, 0, 0)


def test_the_adjudicator_cannot_tell_which_side_is_the_gold(lab, settings):
    settings.SECRET_KEY = "The order of the sides follows from this."
    campaign, client = lab.campaign(steps=16, spot_check_share=100, overlap=1), with_token(lab.judge)
    for member, said in ((lab.ann, {"confidence": 4}), (lab.cat, {"driver": "niche", "rationale": "Second look."})):
        for _ in range(16):
            answer(campaign, member, **said)
    step = reverse("step", args=[campaign.items.first().subject])
    assert "Because." not in signed_in(lab.judge).get(step).text
    first = set()

    for _ in range(16):
        case = client.post(f"/api/v1/campaigns/{campaign.pk}/next-conflict/").json()
        one, other = case["answers"]
        assert one | {"driver": ""} == other | {"driver": ""}
        assert (case["disputed"], case["earlier_rulings"]) == (["driver"], [])
        first.add(one["driver"])
        client.post(f"/api/v1/conflicts/{case['id']}/ruling/", samples.answer_for(case["item"]), "application/json")

    assert first == {"mechanism", "niche"}
    assert counts(campaign, "single") == (16, 0, 0, 0)
    assert "Because." in signed_in(lab.judge).get(step).text


def test_nobody_rules_on_a_check_of_their_own_answer_or_ruling(lab):
    first, checker = (lab.member(name, "annotator", "adjudicator") for name in ("first", "checker"))
    second = lab.member("second", "adjudicator")
    campaign = lab.campaign(spot_check_share=100)
    answer(campaign, first)
    answer(campaign, lab.bob, driver="niche")
    rule(campaign, lab.judge, driver="limitation")
    answer(campaign, checker)
    lifecycle.set_status(campaign=campaign, status="closed", by=lab.lead)
    conflict = Conflict.objects.get(is_open=True)

    for party in (first, checker, lab.judge):
        assert adjudication.next_hearing(campaign=campaign, member=party) is None
        with pytest.raises(Forbidden, match="someone else must rule"):
            adjudication.rule_on(conflict=conflict, adjudicator=party, raw=answer_to(conflict.item))
    second.delete()
    assert "No third person can rule on 1 check" in signed_in(lab.lead).get(campaign.get_absolute_url()).text

    rule(campaign, lab.member("third", "adjudicator"), driver="limitation")
    assert counts(campaign, "adjudicated") == (1, 0, 0, 0)
    adjudication.reopen(item=campaign.items.get(), reason="Look again.", by=lab.lead)
    assert adjudication.next_hearing(campaign=campaign, member=checker) is None


def test_a_check_waits_until_someone_else_could_rule_on_it(lab):
    campaign = lab.campaign(spot_check_share=100)
    answer(campaign, lab.ann)
    answer(campaign, lab.bob, driver="niche")
    rule(campaign, lab.judge)

    assert lease(campaign, lab.cat) is None and leasing.queue_status(campaign=campaign, member=lab.cat).ready == 0
    report = report_for(campaign, lab.lead)
    assert (report["no_checker"], report["no_third_person"]) == (0, 1)

    assert lease(campaign, lab.member("second", "annotator", "adjudicator")) is None
    assert lease(campaign, lab.cat)


def test_a_custom_question_that_a_ruling_leaves_open_does_not_show_the_gold(lab):
    campaign, second = lab.campaign(spot_check_share=100, custom_questions=[LEAP]), lab.member("second", "adjudicator")
    answer(campaign, lab.ann, custom={"leap": "small"})
    answer(campaign, lab.bob, custom={"leap": "medium"}, driver="niche")
    rule(campaign, lab.judge)
    answer(campaign, lab.cat, custom={"leap": "large"}, driver="niche")

    one, other = adjudication.answers_in_dispute(adjudication.next_hearing(campaign=campaign, member=second))

    assert one | {"driver": ""} == other | {"driver": ""}


def test_a_check_looks_like_any_item_and_comes_in_its_place(lab):
    campaign = lab.campaign(steps=3, spot_check_share=100)
    answer(campaign, lab.ann)
    answer(campaign, lab.ann)
    leasing.skip(assignment=lease(campaign, lab.bob))
    answer(campaign, lab.bob)
    client, seen, queue = with_token(lab.cat), [], []

    while (reply := client.post(f"/api/v1/campaigns/{campaign.pk}/next/")).status_code == 200:
        work = reply.json()
        queue.append(leasing.queue_status(campaign=campaign, member=lab.cat).ready)
        page = signed_in(lab.cat).get(reverse("assignment", args=[work["id"]])).text
        assert "spot" not in page.lower() and "Because." not in page
        assert work.keys() == {"id", "expires_at", "item"} and work["item"]["id"] > 10_000
        seen.append(lab.cat.assignments.get(pk=work["id"]).item)
        client.post(f"/api/v1/assignments/{work['id']}/answer/", samples.answer_for(work["item"]), "application/json")

    assert [(item.position, item.is_trial) for item in seen] == [(1, False), (2, True), (3, False)]
    assert queue == [3, 2, 1]


def test_whoever_has_seen_a_label_or_can_see_the_states_is_no_checker(lab, campaign):
    reader, admin = lab.member("reader", "annotator", "adjudicator"), lab.member("admin", "annotator", "admin")
    step = reverse("step", args=[campaign.items.get().subject])
    assert "First view." in signed_in(reader).get(step).text

    assert lease(campaign, reader) is lease(campaign, admin) is None

    holder = lab.member("holder", "annotator", "adjudicator")
    assert lease(campaign, holder)
    assert "First view." not in signed_in(holder).get(step).text


def test_checks_without_a_checker_are_those_that_nobody_is_offered(lab, django_assert_num_queries, monkeypatch):
    lab.ingest(samples.lineage("v", steps=2, domain="Vision"), samples.lineage("l", steps=1, domain="NLP"))
    campaign = lifecycle.open_campaign(project=lab.project, kind="diff", spot_check_share=100)
    for _ in range(3):
        answer(campaign, lab.ann)
        answer(campaign, lab.bob)
    first, second = campaign.items.filter(group=lab.project.lineages.get(key="v").pk)

    def without_checker():
        offered = {
            item for each in annotators_of(campaign) for item in checkable_by(each, campaign, campaign.items.all())
        }
        assert report_for(campaign, lab.lead)["no_checker"] == 3 - len(offered)
        return 3 - len(offered)

    assert without_checker() == 0
    Sighting.record(lab.cat, [first.topic, second.topic], Sighting.Of.LABEL)
    lab.member("admin", "annotator", "admin")
    assert without_checker() == 2
    with CaptureQueriesContext(connection) as queries:
        report_for(campaign, lab.lead)
    for name in ("dan", "eve"):
        Sighting.record(lab.member(name, "annotator"), [first.topic], Sighting.Of.LABEL)
    assert without_checker() == 1
    with django_assert_num_queries(len(queries)):
        report_for(campaign, lab.lead)

    dan, eve = lab.project.members.filter(user__username__in=["dan", "eve"])
    campaign = change_plan(campaign=campaign, by=lab.lead, routes_by_domain=True)
    set_domains(member=dan, domains=["nlp"], by=None)
    assert without_checker() == 1
    with monkeypatch.context() as patch:
        patch.setattr(get_kind(campaign), "barred", lambda member: Q(pk__in=[second.pk] if member == eve else []))
        assert without_checker() == 2
    # The only adjudicator checks nothing, as nobody could rule on a difference.
    Member.objects.update(is_adjudicator=False)
    Member.objects.filter(pk=eve.pk).update(is_adjudicator=True)
    assert without_checker() == 2

    campaign = change_plan(campaign=campaign, by=lab.lead, quota=0)
    assert report_for(campaign, lab.lead)["no_checker"] == 3


def test_whoever_has_read_the_case_is_no_checker_and_a_checker_cannot_read_it(lab):
    campaign, dan = lab.campaign(spot_check_share=100), lab.member("dan", "annotator")
    lab.member("second", "adjudicator")
    answer(campaign, lab.ann)
    answer(campaign, lab.bob, driver="niche")
    case = save_case(item=rule(campaign, lab.judge).conflict.item, lesson="A lesson.", by=lab.judge)
    assert signed_in(dan).get(reverse("case", args=[case.pk])).status_code == 200

    assert lease(campaign, dan) is None
    assert lease(campaign, lab.cat)
    assert signed_in(lab.cat).get(reverse("case", args=[case.pk])).status_code == 404


def test_a_checker_who_saw_a_label_meanwhile_leaves_the_check_to_another(lab, campaign):
    held = lease(campaign, lab.cat)
    Sighting.record(lab.cat, [held.item.topic], Sighting.Of.LABEL)
    submit(held)
    assert counts(campaign) == (0, 0, 1, 0)

    answer(campaign, lab.member("dan", "annotator"))

    assert counts(campaign) == (1, 0, 0, 0)


def test_a_check_has_one_place(lab, campaign):
    dan, late = lab.member("dan", "annotator"), lease(campaign, lab.cat)
    assert lease(campaign, dan) is None
    expire(late)
    answer(campaign, dan)

    with pytest.raises(NotCounted):
        submit(late, driver="niche")

    assert counts(campaign) == (1, 0, 0, 0)


def test_a_checker_revises_until_an_adjudicator_takes_the_difference(lab, campaign):
    work = lease(campaign, lab.cat)
    given = submit(work, driver="niche")
    given = submit(work, revises=given.pk)
    assert counts(campaign) == (1, 0, 0, 0)
    given = submit(work, revises=given.pk, driver="limitation")
    assert adjudication.next_hearing(campaign=campaign, member=lab.judge)

    with pytest.raises(NotCounted):
        submit(work, revises=given.pk)

    assert counts(campaign) == (0, 0, 0, 1)


def test_a_flag_from_a_check_is_about_the_item(lab, campaign):
    flag = flag_item(item=lease(campaign, lab.cat).item, note="A typo.", by=lab.cat)

    assert flag.item == campaign.items.get()


def test_a_check_is_work_and_is_exported(lab, disputed):
    work = lab.cat.assignments.get()
    record_stint(work, "clock", 0.001, is_submitted=True)
    rule(disputed, lab.judge)

    effort = {row["name"]: row for row in measure_effort(disputed)}
    assert (effort["cat"]["items"], effort["cat"]["timed_items"], effort["judge"]["rulings"]) == (1, 1, 1)
    paid = {(row[1], row[3], row[4]) for row in hours_rows(disputed)}
    assert paid >= {("cat", "annotation", 1), ("judge", "adjudication", 1)}
    write_export(disputed, file := BytesIO())
    [check] = json.loads(file.getvalue())["spot_checks"]
    assert (check["outcome"], check["answers"][0]["annotator"], len(check["rulings"])) == ("upheld", "cat", 1)


def test_a_withdrawn_check_goes_to_another_or_is_restored(lab, disputed):
    hearing = adjudication.next_hearing(campaign=disputed, member=lab.judge)
    listed = signed_in(lab.lead).get(reverse("answers", args=[disputed.pk, lab.cat.pk])).text
    assert disputed.items.get().get_absolute_url() in listed

    withdraw_answers(campaign=disputed, member=lab.cat, reason="Rushed.", by=lab.lead)
    assert counts(disputed) == (0, 0, 1, 0)
    with pytest.raises(Outdated):
        adjudication.rule_on(conflict=hearing.conflict, adjudicator=lab.judge, raw=answer_to(hearing.conflict.item))
    restore_answers(campaign=disputed, member=lab.cat, by=lab.lead)
    assert counts(disputed) == (0, 0, 0, 1)
    withdraw_answers(campaign=disputed, member=lab.cat, reason="Rushed.", by=lab.lead)
    answer(disputed, lab.member("dan", "annotator"))

    assert counts(disputed) == (1, 0, 0, 0)


@pytest.mark.parametrize("is_a_check", [True, False])
def test_a_late_answer_cannot_take_a_withdrawn_place_after_a_final_ruling(lab, is_a_check):
    campaign, dan = lab.campaign(spot_check_share=100), lab.member("dan", "annotator")
    for member in (lab.ann, lab.bob)[: 1 + is_a_check]:
        answer(campaign, member)
    expire(late := lease(campaign, dan))
    answer(campaign, lab.cat, driver="niche")
    rule(campaign, lab.judge, exclude="Ambiguous.")
    withdraw_answers(campaign=campaign, member=lab.cat, reason="Rushed.", by=lab.lead)

    with pytest.raises(NotCounted):
        submit(late)


def test_an_unfinished_check_is_compared_with_the_gold_that_follows_a_withdrawal(lab, disputed):
    for member in (lab.ann, lab.bob):
        withdraw_answers(campaign=disputed, member=member, reason="Rushed.", by=lab.lead)
    assert adjudication.next_hearing(campaign=disputed, member=lab.judge) is None

    for name in ("dan", "eve"):
        answer(disputed, lab.member(name, "annotator"), driver="niche")

    assert counts(disputed) == (1, 0, 0, 0)


def test_a_checker_who_takes_a_freed_place_does_not_check_their_own_gold(lab, disputed):
    withdraw_answers(campaign=disputed, member=lab.bob, reason="Rushed.", by=lab.lead)

    assert item_of(answer(disputed, lab.cat)).state == "agreed"

    assert counts(disputed) == (0, 0, 1, 0)


def test_a_check_follows_a_correction_of_wording(lab, disputed):
    hearing = adjudication.next_hearing(campaign=disputed, member=lab.judge)
    save_ruling_draft(hearing=hearing, write=DraftWrite({"rationale": "Half done."}, 0, "tab", 1))

    carrying.reword(lab, 0, wording_only=True)

    assert counts(disputed) == (0, 0, 0, 1)
    resumed = adjudication.next_hearing(campaign=disputed, member=lab.judge)
    assert (resumed, resumed.draft) == (hearing, {"rationale": "Half done."})
    rule(disputed, lab.judge, driver="niche")

    item = disputed.live_items().get()
    assert item.gold["fates"].keys() == answer_to(item)["fates"].keys()
    assert (item.gold["driver"], counts(disputed)) == ("niche", (1, 1, 0, 0))
    assert signed_in(lab.lead).get(item.get_absolute_url()).status_code == 200


def test_an_answered_check_comes_back_when_a_correction_is_taken_back(lab, disputed):
    hearing = adjudication.next_hearing(campaign=disputed, member=lab.judge)
    save_ruling_draft(hearing=hearing, write=DraftWrite({"rationale": "Half done."}, 0, "tab", 1))
    carrying.add_gene(lab, 0)
    assert counts(disputed) == (0, 0, 0, 0)
    assert adjudication.next_hearing(campaign=disputed, member=lab.judge) is None

    take_back_last(lab.lead)

    assert counts(disputed) == (0, 0, 0, 1)
    assert adjudication.next_hearing(campaign=disputed, member=lab.judge).draft["rationale"] == "Half done."


def test_a_difference_stays_when_the_answers_are_whole_after_a_correction(lab):
    campaign = lab.campaign(spot_check_share=100, fate_roles=["niche", "mechanism"])
    for member, driver in ((lab.ann, "mechanism"), (lab.bob, "mechanism"), (lab.cat, "niche")):
        answer(campaign, member, driver=driver)

    carrying.add_gene(lab, 0)

    assert counts(campaign) == (0, 0, 0, 1)


def test_a_checker_is_asked_only_what_a_correction_touches(lab, disputed):
    assert carrying.add_gene(lab, 0)["counts"]["answers_asked_again"] == 3
    assert leasing.queue_status(campaign=disputed, member=lab.cat).ready == 1

    for member in (lab.cat, lab.ann, lab.bob):
        carrying.complete(disputed, member)

    assert counts(disputed) == (0, 0, 0, 1)
    rule(disputed, lab.judge, driver="niche")
    item = disputed.live_items().get()
    assert item.gold["fates"].keys() == answer_to(item)["fates"].keys()
    assert (counts(disputed), item_counts(disputed)["answers"]) == ((1, 1, 0, 0), 2)
    assert {row["name"]: row["items"] for row in measure_effort(disputed)}["cat"] == 1


def test_a_checker_at_work_keeps_their_draft_through_a_correction(lab, campaign):
    save_answer_draft(assignment=lease(campaign, lab.cat), write=DraftWrite({"rationale": "Half done."}, 0, "tab", 1))

    carrying.add_gene(lab, 0)

    work = lease(campaign, lab.cat)
    assert (work.draft["rationale"], work.item.shown) == ("Half done.", campaign.live_items().get().shown)


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [({"driver": "niche"}, (1, 1, 0, 0)), ({"exclude": "Ambiguous."}, (1, 1, 0, 0)), ({}, (0, 0, 0, 1))],
)
def test_reopening_does_not_turn_a_difference_into_a_match(lab, disputed, ruling, expected):
    adjudication.reopen(item=disputed.items.get(), reason="The checker is right.", by=lab.lead)

    rule(disputed, lab.judge, **ruling)

    assert counts(disputed) == expected


def test_an_overturned_check_stays_in_the_figure_after_a_correction(lab, disputed):
    rule(disputed, lab.judge, driver="niche")

    carrying.add_gene(lab, 0)

    assert counts(disputed) == (1, 1, 0, 0)
    assert signed_in(lab.lead).get(disputed.live_items().get().get_absolute_url()).status_code == 200


def test_a_match_from_before_a_correction_is_never_disputed_on_the_old_genes(lab, campaign):
    given = answer(campaign, lab.cat)
    carrying.add_gene(lab, 0)
    for member in (lab.ann, lab.bob):
        carrying.complete(campaign, member)
    with pytest.raises(NotCounted):
        submit(given.assignment, revises=given.pk, driver="niche")
    assert counts(campaign) == (1, 0, 0, 0)

    withdraw_answers(campaign=campaign, member=lab.cat, reason="Rushed.", by=lab.lead)

    assert lease(campaign, lab.member("dan", "annotator")).item.shown == campaign.live_items().get().shown


def test_requeueing_ends_an_unanswered_check_and_keeps_the_item_in_the_sample(lab, campaign):
    held = lease(campaign, lab.cat)

    made = lifecycle.requeue_item(item=campaign.items.get(), by=lab.lead)

    with pytest.raises(NotCounted, match="replaced"):
        submit(held)
    assert made.is_sampled and lease(campaign, lab.cat).item == made


def test_a_genome_audit_is_checked_by_someone_who_has_not_seen_its_gold(lab):
    paper, reader = paper_with_text(lab.project), lab.member("reader", "annotator", "adjudicator")
    drafted(paper)
    campaign = lifecycle.open_campaign(project=lab.project, kind="genome", assisted_share=100, spot_check_share=100)

    def verdicts(item, second):
        return audit(get_kind(campaign).payload(item), "keep", second, "reject", rationale="Because.")

    for member in (lab.ann, lab.bob):
        submit_answer(assignment=(work := lease(campaign, member)), raw=verdicts(work.item, "keep"))
    signed_in(reader).get(paper.get_absolute_url())
    assert lease(campaign, reader) is None
    submit_answer(assignment=(work := lease(campaign, lab.cat)), raw=verdicts(work.item, "reject"))
    conflict = adjudication.next_hearing(campaign=campaign, member=lab.judge).conflict
    assert "This is a spot check" in signed_in(lab.judge).get(conflict.get_absolute_url()).text
    adjudication.rule_on(conflict=conflict, adjudicator=lab.judge, raw=verdicts(conflict.item, "reject"))

    paper.refresh_from_db()
    assert (paper.genome.genes.count(), counts(campaign)) == (1, (1, 1, 0, 0))


def test_a_custom_question_that_must_match_is_checked_too(lab):
    campaign = lab.campaign(spot_check_share=100, custom_questions=[RULED])
    for member, stated in ((lab.ann, "yes"), (lab.bob, "yes"), (lab.cat, "no")):
        answer(campaign, member, custom={"stated": stated})

    with pytest.raises(Invalid):
        rule(campaign, lab.judge)
    rule(campaign, lab.judge, custom={"stated": "no"})

    assert (campaign.items.get().gold["custom"], counts(campaign)) == ({"stated": "no"}, (1, 1, 0, 0))


def test_a_spot_check_is_no_hidden_check_in_a_campaign_with_training(lab, campaign):
    set_training(campaign=campaign, check_rate=10, by=lab.lead)
    campaign.refresh_from_db()
    assert leasing.queue_status(campaign=campaign, member=lab.cat).ready == 1
    expire(work := lease(campaign, lab.cat))
    assert lease(campaign, lab.ann) is None

    assert signed_in(lab.cat).get(work.get_absolute_url()).status_code == 200
    assert signed_in(lab.cat).get(reverse("feedback", args=[work.pk])).status_code == 404
    submit(work)

    assert (counts(campaign), check_accuracy(campaign)) == ((1, 0, 0, 0), {})


def test_a_lead_starts_changes_and_stops_the_sample(lab, settings):
    settings.SECRET_KEY = "The sample follows from this."
    campaign = lab.campaign(steps=100)
    assert with_token(lab.lead).get(f"/api/v1/campaigns/{campaign.pk}/").json()["spot_checks"] is None
    samples_by_share = []

    for share in (30, 70, 0, 30):
        assert set_share(lab, campaign, share).json()["spot_check_share"] == share
        samples_by_share.append(sample_of(campaign))

    small, large, none, again = samples_by_share
    assert none == set() and small == again and small < large
    assert 8 < len(small) < 52 and 48 < len(large) < 92
    assert "0 to 100" in set_share(lab, campaign, 101).text


def test_stopping_hands_out_no_more_and_keeps_what_is_begun(lab):
    campaign = lab.campaign(steps=2)
    for member in (lab.ann, lab.ann, lab.bob, lab.bob):
        answer(campaign, member)
    settings = reverse("campaign-settings", args=[campaign.pk])
    signed_in(lab.lead).post(settings, {"name": "Diffs", "lease_minutes": 60, "spot_check_share": 100})
    held = lease(campaign, lab.cat)

    set_share(lab, campaign, 0)
    submit(held)

    assert lease(campaign, lab.cat) is None
    figure = with_token(lab.lead).get(f"/api/v1/campaigns/{campaign.pk}/").json()["spot_checks"]["overall"]
    assert (figure["checked"], figure["awaiting_checker"], figure["share"]) == (1, 0, 0)
    assert figure["ci"] == pytest.approx([0, 0.975])


def test_a_skipped_check_widens_the_interval_even_after_stopping(lab):
    campaign = lab.campaign(steps=2, spot_check_share=100)
    for member in (lab.ann, lab.ann, lab.bob, lab.bob, lab.cat):
        answer(campaign, member)
    leasing.skip(assignment=lease(campaign, lab.cat))

    set_share(lab, campaign, 0)

    assert counts(campaign) == (1, 0, 1, 0)
    # The upper end is that of 1 in 2.
    assert measure_spot_checks(campaign)["overall"]["ci"] == pytest.approx([0, 0.975**0.5])


def test_home_tells_of_unfinished_checks_and_of_released_gold_that_is_overturned(lab, disputed, tmp_path):
    as_json("release", "Lab", "--out", str(tmp_path / "out"))
    home, lead = lab.project.get_absolute_url(), signed_in(lab.lead)
    assert "It has 1 spot check to finish." in lead.get(home).text

    rule(disputed, lab.judge, driver="niche")

    assert "All answers are in." in lead.get(home).text


def test_home_does_not_wait_for_checks_that_nobody_can_take(lab, tmp_path):
    campaign = lab.campaign(spot_check_share=100, annotators=[lab.ann, lab.bob])
    answer(campaign, lab.ann)
    answer(campaign, lab.bob)
    as_json("release", "Lab", "--out", str(tmp_path / "out"))

    assert "1 spot check that nobody on the team can finish" in home_of(lab) and "Extend or close it" in home_of(lab)
    campaign.annotators.add(lab.cat)
    assert "It has 1 spot check to finish." in home_of(lab)


def test_home_waits_for_a_check_outside_the_sample_only_while_someone_holds_it(lab, campaign, tmp_path):
    as_json("release", "Lab", "--out", str(tmp_path / "out"))
    held = lease(campaign, lab.cat)
    set_share(lab, campaign, 0)

    assert "It has 1 spot check to finish." in home_of(lab)
    set_status(lab, campaign, "paused")
    assert "It is paused, with 1 spot check to finish." in home_of(lab)
    set_status(lab, campaign, "open")
    leasing.skip(assignment=held)
    assert "Extend or close it" in home_of(lab)


def test_home_tells_of_disputed_checks_after_closing(lab, disputed):
    set_status(lab, disputed, "closed")
    judge = Member.objects.filter(pk=lab.judge.pk)

    assert "1 disputed spot check awaiting a ruling" in home_of(lab) and "Release the gold" in home_of(lab)
    judge.update(is_adjudicator=False, is_annotator=True)
    assert "No third person can rule on 1 disputed spot check." in home_of(lab)
    judge.update(is_adjudicator=True)
    rule(disputed, lab.judge, driver="niche")
    assert "disputed spot check" not in home_of(lab)


def test_only_the_form_proposes_a_share(lab):
    lab.ingest()
    as_json("campaign", "Lab", "--kind", "diff")
    as_json("campaign", "Lab", "--kind", "diff", "--spot-check-share", "20")
    for body in ({}, {"spot_check_share": 30}):
        with_token(lab.lead).post("/api/v1/projects/lab/campaigns/", {"kind": "diff"} | body, "application/json")

    form = signed_in(lab.lead).get(reverse("campaign-new", args=[lab.project.slug, "diff"])).context["form"]

    assert [each.spot_check_share for each in lab.project.campaigns.order_by("pk")] == [0, 20, 0, 30]
    assert form["spot_check_share"].value() == 10


def test_a_campaign_without_released_gold_refuses_spot_checks(lab):
    lab.ingest()
    with pytest.raises(Invalid, match="a battle campaign makes none"):
        lifecycle.open_campaign(project=lab.project, kind="battle", spot_check_share=10)
    assert "a pilot makes none" in set_share(lab, open_pilot(project=lab.project, kind="diff"), 10).text


def test_a_team_that_is_too_small_is_told_and_can_release(lab, tmp_path):
    campaign = lab.campaign(spot_check_share=100, annotators=[lab.ann, lab.bob])
    assert any("needs an annotator beyond the 2" in warning for warning in campaign_warnings(campaign))
    answer(campaign, lab.ann)
    answer(campaign, lab.bob)

    page = signed_in(lab.lead).get(campaign.get_absolute_url()).text
    manifest = as_json("release", "Lab", "--out", str(tmp_path / "out"))

    assert "Nobody is left to check 1 item" in page and "1 spot check as unfinished" in page
    assert (manifest["gold"], manifest["campaigns"][0]["spot_checks"]["overall"]["awaiting_checker"]) == (1, 1)
    assert "No such check was finished" in (tmp_path / "out" / "README.md").read_text()


def test_a_release_states_the_figure(lab, tmp_path):
    campaign = lab.campaign(steps=4, spot_check_share=100)
    for member in (lab.ann, lab.bob):
        for _ in range(4):
            answer(campaign, member)
    for driver in ("mechanism", "niche", "niche"):
        answer(campaign, lab.cat, driver=driver)
    rule(campaign, lab.judge, driver="niche")

    manifest = as_json("release", "Lab", "--out", str(tmp_path / "out"))

    # The bounds are those of 1 and of 3 in 4: 1 - 0.975^(1/4), and 0.975^(1/4).
    expected = {"checked": 2, "overturned": 1, "share": 0.5, "ci": [0.006309, 0.993691]}
    assert manifest["campaigns"][0]["spot_checks"]["agreed"] == expected | {"awaiting_checker": 1, "awaiting_ruling": 1}
    assert (manifest["gold"], manifest["answers"]) == (4, 8)
    card = (tmp_path / "out" / "README.md").read_text()
    assert "overturned on re-check in 1 of 2 items, 50.0% (0.6% to 99.4%)" in card and "no error rate" in card
    assert "| Agreed | 2 | 1 | 50.0% (0.6% to 99.4%) | 1 | 1 |" in card
    assert [f for f in as_json("audit", str(tmp_path / "out"))["findings"] if f["severity"] == "error"] == []


def test_the_figure_is_withheld_from_a_blind_admin(lab):
    admin, campaign = lab.member("admin", "annotator", "admin"), lab.campaign(spot_check_share=100)
    answer(campaign, admin)
    answer(campaign, lab.bob)

    assert report_for(campaign, admin) is None
    assert report_for(campaign, lab.lead)["overall"]["awaiting_checker"] == 1
