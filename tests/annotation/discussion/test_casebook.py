import json
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import translation

from annotation.blinding import require_releases_visible
from annotation.campaigns import lifecycle
from annotation.campaigns.pilots import open_pilot
from annotation.campaigns.progress import stranded_items
from annotation.discussion.casebook import cases_for, cases_to_review, save_case, search_cases
from annotation.discussion.rulings import answers_after_feedback
from annotation.kinds import get_kind
from annotation.models import Campaign, Case
from annotation.releases import builder
from annotation.releases.warnings import find_warnings
from annotation.training.setup import add_known_items
from annotation.work import adjudication
from annotation.work.answering import submit_answer
from annotation.work.withdrawal import withdraw_answers
from ideagene.errors import Forbidden
from ideagene.language import translated
from tests.support import samples
from tests.support.carrying import remove_gene, reword
from tests.support.flags import call
from tests.support.genomes import audit, drafted, paper_with_text
from tests.support.lab import answer, lease, rule, signed_in
from tests.support.news import news

LESSON = "A new <b>setting</b> outweighs a fix."


@pytest.fixture
def case(lab, ruled):
    form = {"lesson": LESSON, "ruling_id": ruled.conflicts.get().ruling.pk}
    assert signed_in(lab.judge).post(f"/items/{ruled.pk}/discussion/", form).status_code == 302
    return Case.objects.get()


def lessons(member, query=""):
    return [row["lesson"] for row in call(member, f"projects/lab/casebook/{query}")["cases"]]


def is_hidden(case, member):
    return lessons(member) == [] and signed_in(member).get(case.get_absolute_url()).status_code == 404


def doubts(member):
    return [each.doubt for each in cases_to_review(cases_for(member), member)]


def close(campaign):
    lifecycle.set_status(campaign=campaign, status=Campaign.Status.CLOSED, by=None)


def dispute(lab, campaign):
    answer(campaign, lab.ann)
    answer(campaign, lab.bob, driver="niche")
    return rule(campaign, lab.judge, driver="niche").conflict.item


def test_a_case_is_found_by_its_lesson_reason_label_and_papers_and_from_the_guidelines(lab, case):
    title = case.item.title.split()[0]
    for words in ("SETTING", "tapes", "niche fix", title):
        assert lessons(lab.cat, f"?q={words}") == [LESSON], words
    assert lessons(lab.cat, "?q=niche absent") == lessons(lab.cat, "?kind=genome") == []

    route = call(lab.cat, "projects/lab/guidelines/diff/")["casebook"]
    assert call(lab.cat, route.removeprefix("/api/v1/"))["cases"][0]["ruling"]["driver"] == "niche"
    cat = signed_in(lab.cat)
    assert "/p/lab/casebook/?kind=diff" in cat.get(f"/guidelines/{case.ruling.guideline_id}/").text
    text = cat.get(case.get_absolute_url()).text
    assert "&lt;b&gt;setting" in text and "Driver" in text and "view." not in text


def test_a_case_is_hidden_from_whoever_could_be_given_it_and_its_readers_never_are(lab, case):
    dan = lab.member("dan", "annotator")
    assert lessons(lab.cat) == [LESSON]

    again = lab.campaign()

    assert is_hidden(case, dan) and not is_hidden(case, lab.cat)
    assert lease(again, lab.cat) is None
    assert not answer(again, dan).saw_earlier_label
    assert is_hidden(case, dan)
    close(again)
    assert lessons(dan) == [LESSON]


def test_a_case_is_hidden_while_it_could_be_a_known_item_or_tell_of_genes_to_write(lab, case):
    lab.ingest(samples.lineage("other"))
    training = lab.campaign(groups=[lab.project.lineages.get(key="other").pk])
    add_known_items(campaign=training, item_ids=[case.item_id], purpose="qualification", by=lab.lead)
    assert is_hidden(case, lab.cat)
    answer(training, lab.cat)
    assert lessons(lab.cat) == [LESSON]

    genomes = lifecycle.open_campaign(project=lab.project, kind="genome")
    genomes.items.update(is_assisted=False)

    assert is_hidden(case, lab.cat)


def test_a_campaign_that_holds_its_rulings_back_holds_its_cases_back(lab, case):
    call(lab.lead, f"campaigns/{case.item.campaign_id}/settings/", {"shows_rulings": False})

    assert is_hidden(case, lab.ann) and is_hidden(case, lab.cat) and not is_hidden(case, lab.judge)


def test_editors_alone_change_remove_and_put_back_a_case(lab, case):
    judge, url = signed_in(lab.judge), case.get_absolute_url()
    call(lab.ann, f"items/{case.item_id}/case/", {"lesson": "Mine."}, 403)
    call(lab.ann, f"cases/{case.pk}/remove/", {}, 403)
    assert judge.post(url, {"lesson": " "}).status_code == 400

    judge.post(url, {"lesson": "Shorter."})
    assert lessons(lab.cat) == ["Shorter."]
    judge.post(url, {"remove": ""})
    assert is_hidden(case, lab.cat) and "Shorter." in judge.get(url).text
    assert call(lab.lead, f"items/{case.item_id}/case/", {"lesson": "Back."}) == {"id": case.pk}
    assert lessons(lab.cat) == ["Back."]


def test_a_reopened_case_is_withheld_until_it_is_confirmed_for_the_new_ruling(lab, case):
    adjudication.reopen(item=case.item, reason="Doubted.", by=lab.lead)
    assert is_hidden(case, lab.cat) and doubts(lab.lead) == ["Its ruling no longer stands."]
    call(lab.lead, f"items/{case.item_id}/case/", {"lesson": "Early."}, 409)
    assert "The casebook withholds" not in signed_in(lab.lead).get("/p/lab/").text

    new = rule(case.item.campaign, lab.judge, rationale="The limitation after all.")

    assert is_hidden(case, lab.cat) and doubts(lab.judge) == ["The item has been ruled on again."]
    assert "The casebook withholds 1 case" in signed_in(lab.lead).get("/p/lab/").text
    judge, url = signed_in(lab.judge), case.get_absolute_url()
    stale = judge.post(url, {"lesson": "Typed.", "ruling_id": case.ruling_id})
    assert stale.status_code == 400 and "Typed." in stale.text
    judge.post(url, {"lesson": "Typed.", "ruling_id": new.pk})
    assert [each.reason for each in search_cases(cases_for(lab.cat))] == ["The limitation after all."]


def test_a_case_outlasts_a_rewording_but_not_a_change_of_substance_until_that_is_taken_back(lab, case):
    reword(lab, 0, wording_only=True)
    assert len(search_cases(cases_for(lab.lead))) == 1

    remove_gene(lab, 0, "limitation")
    assert search_cases(cases_for(lab.lead)) == [] and len(doubts(lab.lead)) == 1

    call(lab.lead, f"corrections/{lab.project.corrections.latest('pk').pk}/take-back/", {})
    assert len(search_cases(cases_for(lab.lead))) == 1


def test_a_case_that_a_later_campaign_contradicts_is_withheld(lab, case):
    later = lab.campaign()
    answer(later, lab.ann)
    answer(later, lab.bob)

    assert search_cases(cases_for(lab.cat)) == [] and doubts(lab.lead) == [
        "A later campaign has settled it differently."
    ]


def test_a_case_is_found_by_its_label_in_the_readers_language(lab, case):
    with translation.override("zh-hans"):
        label = translated(case.ruling.data["dynamics"])

        assert not label.isascii() and len(search_cases(cases_for(lab.cat), words=label)) == 1


def test_a_search_makes_as_many_queries_for_many_cases_as_for_one(lab):
    campaign, counts = lab.campaign(steps=4), set()
    for _ in range(4):
        save_case(item=dispute(lab, campaign), lesson="One more.", by=lab.judge)
        with CaptureQueriesContext(connection) as queries:
            found = search_cases(cases_for(lab.cat), words="more")
        counts.add(len(queries))

    assert (len(found), len(counts)) == (4, 1)


def test_a_release_warns_of_a_name_in_a_lesson(lab):
    lab.ingest(*(samples.lineage(f"line {n}", steps=1) for n in range(2)))
    piloted = lab.project.lineages.order_by("pk")[0].pk
    pilot = open_pilot(project=lab.project, kind="diff", groups=[piloted], annotators=[lab.ann, lab.bob])
    save_case(item=dispute(lab, pilot), lesson="Mind the niche.\nBob did.", by=lab.judge)
    close(pilot)

    release = builder.store_release(builder.build_release(project=lab.project), by=lab.lead)

    named = [text for text in find_warnings(release) if "casebook.jsonl, line 1" in text]
    assert len(named) == 1 and "“bob”" in named[0]


def test_a_release_has_the_cases_that_hold_and_none_from_the_test_split(lab):
    lab.ingest(*(samples.lineage(f"line {n}", steps=1) for n in range(4)))
    piloted, *rest = lab.project.lineages.order_by("pk").values_list("pk", flat=True)
    pilot = open_pilot(project=lab.project, kind="diff", groups=[piloted], annotators=[lab.ann, lab.bob])
    campaign = lab.campaign(groups=rest)
    for each in (pilot, campaign, campaign, campaign):
        item = dispute(lab, each)
        save_case(item=item, lesson=f"Lesson of item {item.pk}.", by=lab.judge)
    close(pilot)

    release = builder.store_release(builder.build_release(project=lab.project), by=lab.lead)

    with zipfile.ZipFile(release.archive) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    tested = json.loads(files["splits/diffs-test.jsonl"])["item"]
    cases = [json.loads(line) for line in files["guidelines/casebook.jsonl"].splitlines()]
    assert [row["from_pilot"] for row in cases] == [True, False, False]
    assert not any(f"Lesson of item {tested}." in text for text in files.values())
    assert "The casebook leaves out 1 case from the test split." in files["README.md"]
    close(campaign)
    lab.campaign(groups=[piloted])
    with pytest.raises(Forbidden):
        require_releases_visible(lab.member("both", "admin", "annotator"), release)


@pytest.mark.parametrize("excludes", [False, True])
def test_a_genomes_ruling_or_exclusion_is_discussed_and_becomes_a_case(lab, excludes):
    drafted(paper_with_text(lab.project))
    campaign = lifecycle.open_campaign(project=lab.project, kind="genome", assisted_share=100)
    for member, last in ((lab.ann, "keep"), (lab.bob, "reject")):
        held = lease(campaign, member)
        raw = audit(get_kind(campaign).payload(held.item), "keep", "keep", last)
        submit_answer(assignment=held, raw=raw)
    conflict = adjudication.next_hearing(campaign=campaign, member=lab.judge).conflict
    ruling = {"exclude": "No claim."} if excludes else raw | {"rationale": "No claim."}
    adjudication.rule_on(conflict=conflict, adjudicator=lab.judge, raw=ruling)

    case = save_case(item=held.item, lesson="A hope is none.", by=lab.judge)

    for url in (f"/items/{held.item_id}/discussion/", case.get_absolute_url()):
        text = signed_in(lab.ann).get(url).text
        assert "No claim." in text and ("xcluded" if excludes else "Gene 3") in text, url


def test_looking_through_the_casebook_leaves_a_cases_item_to_the_reader_and_marks_their_answer(lab, case):
    campaign = case.item.campaign
    for headers in ({}, {"HX-Request": "true"}):
        listed = signed_in(lab.cat).get("/p/lab/casebook/", headers=headers).text
        assert "outweighs a fix" in listed and "The tapes drive it." not in listed and case.item.title not in listed

    withdraw_answers(campaign=campaign, member=lab.bob, reason="Rushed.", by=lab.lead)

    assert stranded_items(campaign) == []
    assert answer(campaign, lab.cat).saw_earlier_label
    assert [each.member for each in answers_after_feedback(campaign)] == [lab.cat]


def test_the_ruling_on_ones_own_answer_stays_unread_until_its_case_is_opened(lab, case):
    ann = signed_in(lab.ann)
    ann.get("/p/lab/casebook/")
    assert len(news(lab.ann)) == 1

    assert "The tapes drive it." in ann.get(case.get_absolute_url(), headers={"HX-Request": "true"}).text

    assert news(lab.ann) == [] and lease(lab.campaign(), lab.ann) is None


def test_a_test_answer_is_marked_if_its_author_had_read_the_case(lab, case):
    signed_in(lab.cat).get(case.get_absolute_url())
    lab.ingest(samples.lineage("other"))
    training = lab.campaign(groups=[lab.project.lineages.get(key="other").pk])
    add_known_items(campaign=training, item_ids=[case.item_id], purpose="qualification", by=lab.lead)

    given = answer(training, lab.cat)

    assert given.assignment.item.is_trial and given.saw_earlier_label
