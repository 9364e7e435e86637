"""Correcting systems, questions and proposals. In the contest, two people and a model have judged six battles."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.campaigns import lifecycle
from arena import blinding
from arena.battles.votes import load_votes
from arena.leaderboard.selection import load_whole_input
from arena.models import Proposal, System
from arena.proposals import imports, moves, questions, submissions, systems
from arena.proposals.self_naming import anonymise
from ideagene.corrections.making import take_back, try_correction
from ideagene.errors import Forbidden, Invalid, Outdated, Refusal
from ideagene.models import Correction
from tests.arena.battles.conftest import open_battles, vote
from tests.arena.leaderboard.conftest import contest  # noqa: F401
from tests.support.arena import fill, lineage_question, propose, question, released
from tests.support.commands import as_json
from tests.support.corrections import all_rows, confirm, take_back_last
from tests.support.exams import json_lines
from tests.support.lab import lease, signed_in, with_token

judged = pytest.mark.usefixtures("contest")


def system(name):
    return System.objects.get(name=name)


def proposal(name, key="q0"):
    return Proposal.objects.get(system__name=name, question__key=key, is_withdrawn=False)


def asked(lab, key):
    return lab.project.questions.get(key=key)


def counts_of(lab, correct, by=None, **given):
    by = by or lab.lead
    report = try_correction(lab.project, by, lambda: correct(by=by, **given), keep=lambda _: True)
    return {key: number for key, number in report["counts"].items() if number}


def board(lab):
    found = load_whole_input(lab.project)
    return len(found.ballots), found.set_aside, {name for each in found.ballots for name in (each.left, each.right)}


def ingest(lab, *rows):
    rows = [dict(zip(("question", "system", "text"), row, strict=True)) for row in rows]
    return imports.read_records(json_lines(rows), "file.jsonl").cargo.store(lab.project, "file.jsonl", None)


CORRECTIONS = {
    "rename": lambda lab: (systems.rename_system, {"system": system("east"), "name": "ann"}),
    "merge": lambda lab: (systems.merge_systems, {"system": system("east"), "into": system("south")}),
    "remove": lambda lab: (systems.remove_system, {"system": system("east")}),
    "merge question": lambda lab: (moves.merge_questions, {"question": asked(lab, "q0"), "into": asked(lab, "q1")}),
    "remove question": lambda lab: (questions.remove_question, {"question": asked(lab, "q0")}),
    "edit question": lambda lab: (questions.reword_question, {"question": asked(lab, "q0"), "domain": "Art"}),
    "withdraw": lambda lab: (submissions.withdraw_proposal, {"proposal": proposal("east")}),
    "move": lambda lab: (moves.move_proposal, {"proposal": proposal("east"), "setting": "library"}),
}


@judged
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("rename", {"authors_added": 1, "votes_kept": 12, "scores_kept": 2}),
        ("merge", {"proposals_withdrawn": 2, "votes_set_aside": 6, "votes_marked": 6, "scores_set_aside": 2}),
        ("remove", {"proposals_withdrawn": 2, "votes_set_aside": 12, "scores_set_aside": 2}),
        ("merge question", {"proposals_withdrawn": 3, "votes_marked": 9, "scores_set_aside": 3}),
        ("remove question", {"proposals_withdrawn": 3, "votes_set_aside": 9, "scores_set_aside": 3}),
        ("edit question", {"votes_kept": 9, "scores_kept": 3}),
        ("withdraw", {"proposals_withdrawn": 1, "votes_marked": 6, "scores_set_aside": 1}),
        ("move", {"votes_set_aside": 6, "scores_kept": 1}),
    ],
)
def test_a_correction_counts_what_it_touches_and_is_taken_back_whole(lab, name, expected):
    before, (correct, given) = all_rows(), CORRECTIONS[name](lab)

    assert counts_of(lab, correct, **given) == expected

    after, set_aside = all_rows(), expected.get("votes_set_aside", 0)
    assert board(lab)[:2] == (18 - set_aside, set_aside)
    back = counts_of(lab, take_back, correction=Correction.objects.get())
    assert back.get("votes_restored", 0) == set_aside + expected.get("votes_marked", 0)
    assert all_rows() == before
    take_back_last(lab.lead)
    assert all_rows() == after
    assert not any(word in each.summary for each in Correction.objects.all() for word in ("east", "south", "ann"))


@judged
def test_a_removed_system_is_counted_in_the_reports_and_the_release_and_its_name_is_free(lab, tmp_path):
    systems.remove_system(system=system("east"), by=lab.lead)

    manifest, text = released(lab, tmp_path)

    counts = [manifest["arena"][f"{name}_set_aside"] for name in ("proposals", "votes", "scores")]
    assert (counts, '"east"' in text) == ([2, 12, 2], False)
    assert "on no board: 12 votes" in signed_in(lab.lead).get("/p/lab/arena/leaderboard/").text
    assert "Set aside by corrections: 2 scores" in signed_in(lab.lead).get("/p/lab/arena/pes/").text
    propose(asked(lab, "q0"), "East")
    with pytest.raises(Outdated, match="has that name now"):
        take_back_last(lab.lead)


def test_previewing_a_removal_takes_no_more_queries_for_more_proposals(lab):
    def count_queries(*keys):
        for key in keys:
            propose(question(lab, key), "north")
        with CaptureQueriesContext(connection) as queries:
            counts_of(lab, systems.remove_system, system=system("north"))
        return len(queries)

    assert count_queries("q0") == count_queries("q1", "q2")


def test_two_halves_of_a_system_join_their_votes_and_authors(lab):
    for key, name in ("q0", "north"), ("q1", "nrth"):
        propose(one := question(lab, key), name)
        propose(one, "south")
    submissions.set_authors(system=system("nrth"), authors=[lab.bob], by=None)
    campaign = open_battles(lab, overlap=2)
    for member in (lab.ann, lab.ann, lab.bob):
        vote(campaign, member)

    systems.merge_systems(system=system("nrth"), into=system("north"), by=lab.lead)

    assert board(lab) == (3, 0, {"north", "south"})
    assert [each.judge for each in load_votes(lab.project.questions.all()) if each.judges_own] == [lab.bob.pk]


def test_a_system_is_never_judged_or_requeued_against_itself(lab):
    fill(lab)
    campaign = open_battles(lab)
    lease(campaign, lab.ann)

    systems.merge_systems(system=system("north"), into=system("south"), by=lab.lead)

    assert (lease(campaign, lab.ann), lifecycle.outdated_items(campaign)) == (None, [])


def test_a_new_name_is_searched_for_and_the_old_one_stays_hidden_from_judges(lab):
    one = question(lab)
    named = propose(one, "OldBot", "A plan by NewBot.")
    cleared = propose(one, "OldBot", "As Claude, I cite NewBot.", setting="library")
    submissions.clear_flag(proposal=cleared, by=None)

    assert counts_of(lab, systems.rename_system, system=named.system, name="NewBot") == {"proposals_flagged": 1}

    later = propose(one, "NewBot", "OldBot suggests gates.", setting="lineage")
    assert anonymise(later) == "[withheld] suggests gates."
    assert list(Proposal.objects.filter(self_naming="")) == [cleared]


def test_a_name_is_taken_only_by_a_system_that_wrote_something(lab):
    fill(lab)
    submissions.get_or_create_system(lab.project, "west")
    for name, cause in ("SOUTH", "merge them"), (" ", "needs a name"), ("north", "change nothing"):
        with pytest.raises(Refusal, match=cause):
            systems.rename_system(system=system("north"), name=name, by=None)

    systems.rename_system(system=system("north"), name="west", by=None)

    assert (proposal("west").system.former_names, System.objects.count()) == (["north"], 2)


FILE = [(key, name, f"Plan {key} {number}.") for key in ("q0", "q1") for number, name in enumerate(["east", "south"])]


@pytest.mark.parametrize("name", [*sorted(CORRECTIONS.keys() - {"edit question"}), "swap", "move question"])
def test_importing_the_file_again_undoes_no_correction(lab, name):
    ingest(lab, *FILE)
    if name == "swap":
        for old, new in ("east", "spare"), ("south", "east"), ("spare", "south"):
            systems.rename_system(system=system(old), name=new, by=None)
    elif name == "move question":
        moves.move_proposal(proposal=proposal("east"), question=question(lab), by=None)
    else:
        correct, given = CORRECTIONS[name](lab)
        correct(by=None, **given)
    before = all_rows()

    ingest(lab, *FILE)

    assert all_rows() == before


def test_new_texts_under_an_old_name_or_key_go_where_the_old_ones_went(lab):
    ingest(lab, *FILE)
    systems.rename_system(system=system("east"), name="west", by=None)
    systems.rename_system(system=system("south"), name="north", keeps_old_names=False, by=None)
    moves.merge_questions(question=asked(lab, "q0"), into=asked(lab, "q1"), by=None)

    warnings = ingest(lab, ("q0", "East", "New."), ("q1", "west", "Twice."), ("q1", "south", "Another's."))

    assert [proposal(name, "q1").text for name in ("west", "south", "north")] == ["New.", "Another's.", "Plan q1 1."]
    assert ("merged system: East" in warnings[0], "same question, system" in warnings[1]) == (True, True)


@judged
def test_votes_follow_once_both_proposals_are_in_the_new_setting(lab):
    moves.move_proposal(proposal=proposal("east"), setting="library", by=None)

    counts = counts_of(lab, moves.move_proposal, proposal=proposal("north"), setting="library")

    assert counts == {"votes_restored": 3, "votes_set_aside": 3, "scores_kept": 1}
    assert [each.setting for each in load_votes(lab.project.questions.filter(key="q0"))] == ["library"] * 3


@judged
def test_for_another_question_a_proposal_starts_afresh_and_that_can_be_taken_back_after_votes(lab):
    old, displaced = proposal("east"), proposal("east", "q1")
    blinding.record_authors_seen(lab.cat, [old.question_id])

    new = moves.move_proposal(proposal=old, question=displaced.question, by=None)

    assert (proposal("east", "q1"), new.text, board(lab)[1]) == (new, old.text, 6)
    assert lab.cat.sightings.filter(topic=new.question.topic).exists()
    campaign = open_battles(lab, groups=[new.question_id], overlap=1)
    for _ in range(2):
        vote(campaign, lab.ann)
    assert counts_of(lab, take_back, correction=Correction.objects.get())["votes_set_aside"] == 2
    assert (proposal("east"), proposal("east", "q1"), board(lab)[:2]) == (old, displaced, (18, 2))


def test_merged_questions_pool_their_votes_and_part_again_after_new_pairs(lab):
    first, second = question(lab, "q0"), lineage_question(lab)
    for one, names in (first, "ab"), (second, "cd"):
        for name in names:
            propose(one, name)
    campaign = open_battles(lab, overlap=1)
    for _ in range(2):
        vote(campaign, lab.ann)

    moves.merge_questions(question=second, into=first, by=None)

    assert list(questions.questions_of(lab.project)) == [first]
    assert len(load_votes(lab.project.questions.all())) == 2
    assert lifecycle.extend(campaign=campaign, groups=[first.pk], by=None) == 4
    vote(campaign, lab.ann)
    take_back_last(lab.lead)
    assert (board(lab)[:2], lease(campaign, lab.ann)) == ((2, 1), None)


def test_a_merge_that_would_mix_unlike_questions_is_refused(lab):
    one = question(lab)
    others = {"another criterion": question(lab, "a", criterion="Clarity"), "no text": question(lab, "b", text="")}
    for cause, other in (others | {"another question": one}).items():
        with pytest.raises(Invalid, match=cause):
            moves.merge_questions(question=one, into=other, by=None)


def test_a_system_does_not_come_back_to_a_removed_question(lab):
    fill(lab)
    systems.remove_system(system=system("north"), by=None)
    questions.remove_question(question=asked(lab, "q0"), by=None)

    with pytest.raises(Outdated, match="without its system or question"):
        take_back(correction=Correction.objects.earliest("pk"), by=None)


@pytest.fixture
def voter(lab):
    """An admin who could still vote on q0, for which north wrote and east did not. They may see q1."""
    admin = lab.member("voter", "admin", "annotator")
    for key, names in ("q0", ["north", "south"]), ("q1", ["north", "east", "south"]):
        for name in names:
            propose(question(lab, key), name)
    vote(open_battles(lab, groups=[asked(lab, "q0").pk], overlap=2), lab.ann)
    return admin


def test_a_blind_admins_preview_is_the_same_whoever_wrote_what_is_hidden(lab, voter):
    api = with_token(voter)

    def effects(name):
        report = api.delete(f"/api/v1/systems/{system(name).pk}/?preview=true").json()
        return [each.replace(name, "") for each in report["effects"]], report["counts"]

    assert effects("north") == effects("east")
    assert not voter.sightings.exists()
    api.delete(f"/api/v1/systems/{system('north').pk}/")
    assert voter.sightings.get().topic == asked(lab, "q0").topic


@pytest.mark.parametrize("way", ["merge", "move"])
def test_what_goes_to_a_hidden_question_is_hidden_in_its_old_place_too(lab, voter, tmp_path, way):
    submissions.withdraw_proposal(proposal=proposal("north"), by=None)
    submissions.withdraw_proposal(proposal=proposal("south"), by=None)
    released(lab, tmp_path)
    old, releases = proposal("east", "q1"), list(lab.project.releases.all())
    assert blinding.check_releases(voter, releases)

    if way == "merge":
        moves.merge_questions(question=old.question, into=asked(lab, "q0"), by=lab.lead)
    else:
        moves.move_proposal(proposal=old, question=asked(lab, "q0"), by=lab.lead)

    assert signed_in(voter).get(old.get_absolute_url()).status_code == 403
    with pytest.raises(Forbidden):
        blinding.check_releases(voter, releases)


@judged
def test_each_page_previews_and_then_corrects(lab):
    client, east, q0, q1 = signed_in(lab.lead), system("east"), asked(lab, "q0"), asked(lab, "q1")
    moved = proposal("north")
    for route, row, fields, seen in [
        ("system-rename", east, {"name": "<b>West"}, "&lt;b&gt;West"),
        ("proposal-withdraw", moved, {}, "This proposal is withdrawn"),
        ("proposal-restore", moved, {}, "6 votes count again"),
        ("proposal-move", moved, {"question": q0.pk, "setting": "library"}, "6 votes are set aside"),
        ("proposal-edit", moved, {"content": "Mended."}, "<p>Mended.</p>"),
        ("system-merge", east, {"into": system("south").pk}, "becomes a part of"),
        ("system-remove", system("north"), {}, "leaves the arena"),
        ("question-merge", q0, {"into": q1.pk}, "Its proposals go to"),
        ("question-remove", q1, {}, "There is no question yet"),
    ]:
        url = reverse(route, args=[row.pk])
        assert url in client.get(row.get_absolute_url()).text
        assert seen in confirm(client, url, **fields)[1].text, route
    assert Correction.objects.count() == 9


@judged
def test_the_api_and_the_command_preview_and_correct(lab):
    api, east, q0, q1 = with_token(lab.lead), system("east"), asked(lab, "q0"), asked(lab, "q1")
    moved = proposal("north").pk
    for method, path, body, options in [
        ("patch", f"systems/{east.pk}", {"name": "west"}, ["--rename-system", "East", "west"]),
        ("post", f"proposals/{moved}/move", {"setting": "library"}, ["--move", moved, "q0", "library"]),
        ("post", f"proposals/{moved}/withdraw", {}, ["--withdraw", moved]),
        ("post", f"systems/{east.pk}/merge", {"into": system("south").pk}, ["--merge-system", "west", "south"]),
        ("delete", f"systems/{system('north').pk}", {}, ["--remove-system", "north"]),
        ("post", f"questions/{q0.pk}/merge", {"into": q1.pk}, ["--merge-question", "q0", "q1"]),
        ("delete", f"questions/{q1.pk}", {}, ["--remove-question", "q1"]),
    ]:
        before, send = all_rows(), getattr(api, method)
        preview = send(f"/api/v1/{path}/?preview=true", body, content_type="application/json").json()
        assert preview["effects"] == as_json("proposals", "lab", *options, "--preview")["effects"]
        assert all_rows() == before
        assert send(f"/api/v1/{path}/", body | {"reason": "A slip."}, content_type="application/json").status_code < 300
    assert [each.reason for each in Correction.objects.all()] == ["A slip."] * 7
    with pytest.raises(Refusal, match="It has: south"):
        as_json("proposals", "lab", "--remove-system", "nope")


def test_sending_a_questions_wording_twice_is_no_error(lab):
    one = question(lab)

    reply = with_token(lab.lead).patch(
        f"/api/v1/questions/{one.pk}/", {"text": one.text}, content_type="application/json"
    )

    assert (reply.status_code, reply.json()["text"], reply.json()["correction"]) == (200, one.text, None)
