import io
import json
from collections import Counter

import pytest
from django.core.management import call_command
from django.db import IntegrityError, transaction
from django.urls import reverse

from annotation.campaigns import lifecycle, progress
from annotation.work.answering import submit_answer
from arena import blinding
from arena.battles import kind, pairs
from arena.battles.votes import load_votes
from arena.models import Battle, Proposal
from arena.proposals.submissions import set_authors, withdraw_proposal
from genomes.models import Sighting
from ideagene.errors import Invalid, Refusal
from tests.arena.battles.conftest import open_battles, systems_of, vote
from tests.support.arena import fill, lineage_question, propose, question
from tests.support.lab import lease, signed_in, with_token


@pytest.mark.parametrize(
    ("raw", "faulty"),
    [
        ({}, {"winner"}),
        ({"winner": "both", "variation": 1}, {"winner", "variation"}),
        ({"winner": ["left"], "selection": {}}, {"winner", "selection"}),
        ({"winner": "tie", "reason": "x", "rationale": 3}, {"reason", "rationale"}),
    ],
)
def test_each_fault_of_an_answer_is_named(raw, faulty):
    with pytest.raises(Invalid) as refusal:
        kind.clean_answer(raw)

    assert set(refusal.value.errors) == faulty


def test_an_answer_has_one_stored_form():
    raw = {"winner": " Left", "heredity": None, "variation": "", "selection": "TIE"}

    assert kind.clean_answer(raw) == {"winner": "left", "selection": "tie", "rationale": ""}


def test_the_command_pairs_live_proposals_of_one_question_and_setting(lab, monkeypatch):
    with pytest.raises(Refusal, match="two proposals"):
        open_battles(lab)
    proposals = fill(lab, questions=2, systems="abc", settings=("question", "library"))
    withdraw_proposal(proposal=proposals[0], by=None)

    call_command("campaign", lab.project.slug, "--kind", "battle", "--json", stdout=(out := io.StringIO()))

    opened = json.loads(out.getvalue())
    assert opened["items"] == 10
    assert any("Nobody has to judge all" in warning for warning in opened["warnings"])
    for battle in Battle.objects.all():
        assert (battle.left.question, battle.left.setting) == (battle.right.question, battle.right.setting)
    with pytest.raises(IntegrityError), transaction.atomic():
        Battle.objects.create(left=battle.right, right=battle.left)
    monkeypatch.setattr(pairs, "MAX_BATTLES", 9)
    with pytest.raises(Refusal, match="10 pairs, and the limit is 9"):
        open_battles(lab)


def test_neither_side_nor_order_tells_a_system(lab):
    fill(lab, questions=20, systems=["CANARY-SYS", *"abcdefghij"])
    campaign = open_battles(lab)
    sides = {pk: names for pk, *names in Battle.objects.values_list("pk", "left__system__name", "right__system__name")}
    in_order = [sides[pk] for pk in campaign.items.order_by("pk").values_list("subject", flat=True)]

    # Of 200 draws. Either bound is five standard deviations out.
    assert 65 <= Counter(names.index("CANARY-SYS") for names in in_order if "CANARY-SYS" in names)[0] <= 135
    places = [number % 55 for number, names in enumerate(in_order) if "CANARY-SYS" in names]
    assert 22 < sum(places) / 200 < 32


def test_a_judge_meets_no_system_and_votes_once(lab):
    asked = question(lab, criterion="Which is cheaper?")
    propose(asked, "CANARY-SYS", "# Gates\n\n<script>x</script> $a^2$")
    propose(asked, "CANARY-TWO", "# Masks")
    campaign, api, site = open_battles(lab, overlap=2), with_token(lab.ann), signed_in(lab.ann)

    leased = api.post(reverse("api-next", args=[campaign.pk]))
    work = leased.json()
    screen = site.get(reverse("assignment", args=[work["id"]])).text
    url = reverse("api-answer", args=[work["id"]])
    replies = [api.post(url, {"winner": w}, content_type="application/json") for w in ("x", "left", "left", "right")]

    assert "CANARY" not in leased.text + screen + site.get(reverse("queue", args=[campaign.pk])).text
    assert set(work["item"]) == {"id", "question", "setting", "left", "right"}
    assert "# Masks" in (work["item"]["left"], work["item"]["right"])
    assert "Which is cheaper?" in screen
    assert "<math" in screen
    assert "<script>x" not in screen
    assert [reply.status_code for reply in replies] == [400, 200, 200, 409]
    assert [each.winner for each in load_votes(lab.project.questions.all())] == ["left"]
    assert lease(campaign, lab.ann) is None
    vote(campaign, lab.bob)
    assert lease(campaign, lab.cat) is None
    assert progress.item_counts(campaign)["collected"] == 1


def test_a_draft_comes_back_on_the_screen(lab, duel):
    site, work = signed_in(lab.ann), lease(duel, lab.ann)
    form = {"winner": "right", "heredity": "", "variation": "tie", "selection": "?", "rationale": "So far", "tab": "a"}

    site.post(reverse("assignment-draft", args=[work.pk]), form | {"count": 1})

    screen = site.get(work.get_absolute_url())
    assert screen.context["values"] == {"winner": "right", "variation": "tie", "rationale": "So far"}
    assert 'name="variation" value="tie" data-key="t" checked' in screen.text


def test_nobody_is_given_their_own_system_a_withdrawn_proposal_or_a_pair_again(lab):
    own, gone, *_ = fill(lab, systems="abcd")
    set_authors(system=own.system, authors=[lab.ann], by=None)
    first, second = open_battles(lab, overlap=2), open_battles(lab, overlap=2)
    withdraw_proposal(proposal=gone, by=None)

    assert set(systems_of(vote(first, lab.ann))) == {"c", "d"}
    assert lease(first, lab.ann) is lease(second, lab.ann) is None
    assert any("another campaign: 1 pair" in warning for warning in lifecycle.item_warnings(second))
    assert len({vote(second, lab.bob).pk for _ in range(3)}) == 3
    assert lease(second, lab.bob) is None


def test_a_person_who_held_a_pair_in_two_campaigns_has_one_vote(lab, duel):
    for work in [lease(duel, lab.ann), lease(open_battles(lab), lab.ann)]:
        submit_answer(assignment=work, raw={"winner": "tie"})

    assert len(load_votes(lab.project.questions.all())) == 1


def test_a_replaced_proposal_is_requeued_once_however_the_campaign_was_extended(lab, duel):
    asked = lab.project.questions.get()
    vote(duel, lab.ann)
    propose(asked, "north", "Second version")
    lifecycle.extend(campaign=duel, groups=[asked.pk], by=None)
    assert lifecycle.outdated_items(duel) == []
    latest = propose(asked, "north", "Third version")

    (new,) = lifecycle.requeue(campaign=duel, item_ids=lifecycle.outdated_items(duel), by=None)

    assert latest.pk in new.shown.values()
    assert lifecycle.outdated_items(duel) == []
    assert lease(duel, lab.ann).item == new
    assert [each.is_withdrawn for each in load_votes(lab.project.questions.all())] == [True]


def test_what_could_sway_a_vote_is_told_beforehand_and_marked_on_it(lab, django_assert_num_queries):
    asked = question(lab, domain="Vision")
    propose(asked, "claude-3", "As Claude, I propose gates.")
    other = propose(asked, "south", "Masks.")
    blinding.record_authors_seen(lab.ann, [asked.pk])
    campaign = open_battles(lab, overlap=3)

    warnings = " ".join(lifecycle.item_warnings(campaign))
    item = vote(campaign, lab.ann, "right", heredity="tie", rationale="Plainer.")
    vote(campaign, lab.bob)
    submit_answer(assignment=lease(campaign, lab.cat), raw={"unsure": "Garbled."})
    set_authors(system=other.system, authors=[lab.bob], by=None)

    assert "1 proposal names its own system" in warnings
    assert "ann has seen who wrote the proposals for 1 question" in warnings
    with django_assert_num_queries(5):
        ann, bob = load_votes(lab.project.questions.all())
    assert (ann.saw_authors, ann.judges_own, bob.saw_authors, bob.judges_own) == (True, False, False, True)
    assert (ann.left, ann.right) == systems_of(item)
    assert (ann.winner, ann.heredity, ann.variation, ann.reason) == ("right", "tie", None, "Plainer.")
    assert (ann.names_itself, ann.domain, ann.source, ann.judge) == (True, "Vision", "person", lab.ann.pk)
    assert ann.left_length == len(Proposal.objects.get(pk=ann.left_proposal).text)


@pytest.mark.parametrize(("route", "client_of"), [("battle", signed_in), ("api-battle", with_token)])
def test_a_battles_systems_are_named_only_to_an_admin_who_is_not_blind(lab, duel, route, client_of):
    url = reverse(route, args=[vote(duel, lab.ann, rationale="Plainer.").subject])
    both = lab.member("both", "admin", "annotator")

    seen, hidden = (client_of(member).get(url).text for member in (lab.lead, both))

    assert [word in seen for word in ("north", "Plainer.")] == [True, True]
    assert [word in hidden for word in ("north", "Plainer.")] == [False, False]
    assert list(Sighting.objects.values_list("member", flat=True)) == [lab.lead.pk]
    assert client_of(lab.bob).get(url).status_code == 403


def test_a_long_lineage_is_shown_in_parts_of_which_each_fetches_the_next(lab, monkeypatch):
    monkeypatch.setattr("arena.views.battles.PAPERS_A_PART", 2)
    url = reverse("lineage-outline", args=[lineage_question(lab).lineage_id])

    first, last = (signed_in(lab.lead).get(url, {"page": number}).text for number in (1, 2))

    assert [(text.count("<h3>"), text.count("Mutation")) for text in (first, last)] == [(2, 1), (1, 1)]
    assert f'hx-get="{url}?page=2"' in first and "hx-get" not in last and 'start="3"' in last


def test_the_lineage_shows_a_judge_its_genes_and_no_label_that_they_may_be_asked_for(lab):
    url = reverse("lineage-outline", args=[lineage_question(lab).lineage_id])

    judge, lead = (signed_in(member).get(url).text for member in (lab.ann, lab.lead))

    assert 'class="role mechanism"' in judge
    assert ("Mutation" in judge, "Mutation" in lead) == (False, True)
