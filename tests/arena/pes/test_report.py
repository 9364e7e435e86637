import pytest

from arena.models import Proposal
from arena.pes.report import build_report, describe_report
from arena.pes.tables import judgments_csv, report_tables
from arena.proposals.submissions import withdraw_proposal
from ideagene.demo import ensure_demo
from tests.support.arena import fill, lineage_question, propose, question, structured
from tests.support.pes import judged


def told(**options):
    return describe_report(build_report(Proposal.objects.all(), **options))


def test_gains_pair_one_systems_proposals_and_heatmaps_split_them(lab):
    first, second = lineage_question(lab, "alpha", domain="vision"), lineage_question(lab, "beta", domain="speech")
    for asked, points in [
        (first, {"question": 40, "library": 50, "lineage": 70}),
        (second, {"question": 10, "lineage": 20}),
    ]:
        for setting, given in points.items():
            content = structured(f"{asked.key} paper 2") if setting == "lineage" else "Nothing akin, in a sentence."
            judged(propose(asked, "north", content, setting), given, given, given)

    found = told()

    assert [(gain["value"], gain["n"]) for gain in found["gains"].values()] == [(10, 1), (20, 1), (20, 2)]
    assert found["systems"][0]["pes"]["value"] == (25 + 50 + 45) / 3
    assert [(cell["domain"], cell["n"]) for cell in found["by_domain"]] == [("speech", 2), ("vision", 3)]
    cells = {(cell["setting"], cell["dynamics"]): cell["value"] for cell in found["by_dynamics"]}
    assert (len(cells), cells["question", "out_of_lineage"]) == (3, 25)
    assert found["alpha"]["pes"]["value"] == 1
    keys = [table.key for table in report_tables(build_report(Proposal.objects.all()))]
    assert keys == ["systems", "settings", "gains", "dynamics", "domains", "caps", "agreement", "judges"]


def test_what_cannot_be_compared_is_left_out_and_named(lab):
    asked = lineage_question(lab)
    judged(propose(asked, "north"), 50, 50, 50)
    judged(propose(asked, "south"), 90)
    judged(propose(question(lab), "east"), 70, 70, 70)
    withdraw_proposal(proposal=judged(propose(asked, "west"), 99, 99, 99), by=None)

    def names(**options):
        return [system["name"] for system in told(**options)["systems"]]

    assert (names(), names(incomplete=True), names(alone=True)) == (["north"], ["south", "north"], ["east"])
    assert told()["cautions"] == ["Left out, as a judge is missing: 1 proposal (two for 1, three for 1)."]


def test_a_model_that_judges_its_own_proposal_is_marked(lab):
    judged(propose(question(lab), "maker/One"), 90, 50, 40)

    found = told()

    assert "Judged by its own model: maker/One." in found["cautions"]
    assert (found["systems"][0]["pes"]["value"], found["systems"][0]["without_own_judge"]["value"]) == (60, 45)


def test_the_report_takes_as_many_queries_for_any_number_of_proposals(lab, django_assert_num_queries):
    for proposal in fill(lab, questions=3):
        judged(proposal, 50, 60, 70)

    with django_assert_num_queries(5):
        told()


@pytest.mark.laptop_only
def test_the_demos_scores_are_marked_as_simulated_in_every_file(db):
    ensure_demo()

    found = build_report(Proposal.objects.all())

    assert len(found.counted) == Proposal.objects.count()
    assert found.cautions[0].startswith("Simulated")
    for table in report_tables(found):
        assert b"Simulated scores." in table.as_csv()
        assert not table.chart or b"(simulated)" in table.chart.file()
    header, *rows = judgments_csv(Proposal.objects.all()).decode().lower().replace('"', "").splitlines()
    assert {line.rpartition(",")[2] for line in [header, *rows]} == {"simulated", "true"}
