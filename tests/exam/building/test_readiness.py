"""What is said to be ready, and what labels are said to unlock, are checked against real builds."""

from django.urls import reverse

from exam.building import readiness
from exam.building.builds import BuildOptions, build_exam
from tests.support import samples
from tests.support.commands import as_json, printed
from tests.support.lab import answer, signed_in, with_token


def assess(lab, by=None, include_imported=False):
    return readiness.assess_readiness(lab.project, include_imported=include_imported, include_single=False, by=by)


def ready(report):
    return {row["task_type"][:5] for row in report["types"] if row["questions"]}


def built(lab, **options):
    return {name[:5] for name in build_exam(lab.project, BuildOptions(per_type=1, **options)).report["task_types"]}


def settle(lab, campaign, steps):
    for member in (lab.ann, lab.bob):
        for dynamics, fates in steps:
            answer(campaign, member, dynamics=dynamics, fates=fates | {"limitation": "lost"})


def test_the_advised_labels_unlock_the_types_that_were_promised(lab):
    words = ("tapes", "rings", "heaps", "queues")
    papers = [samples.paper(word) | {"title": f"What is new in {word}"} for word in words]
    lab.ingest(samples.lineage(steps=3, papers=papers))
    before = assess(lab)
    first, by_code = before["advice"][0], {row["task_type"][:5]: row for row in before["types"]}

    assert (before["ready"], first["kind"], first["detail"]) == (0, "diffs", "Missing for 3 steps.")
    assert first["url"] == reverse("campaign-new", args=["lab", "diff"])
    assert (by_code["T3-15"]["missing"], by_code["T3-15"]["labels"]) == (["diffs"], 3)
    assert by_code["T1-02"]["missing"] == ["genomes"]
    assert by_code["T3-17"]["missing"] == ["diffs", "relations"]
    assert (by_code["T2-01"]["missing"], by_code["T2-01"]["labels"]) == (["lineages"], None)
    assert ready(assess(lab, include_imported=True)) == built(lab, include_imported=True) != set()

    campaign = lab.campaign()
    assert assess(lab)["advice"][0]["url"] == campaign.get_absolute_url()
    settle(lab, campaign, [("mutation", {}), ("speciation", {"mechanism": "lost"}), ("mutation", {})])

    # No annotator found an external gene, which T3-14 asks for.
    assert ready(assess(lab)) == built(lab) == set(first["unlocks"]) - {"T3-14"}


def test_a_lineage_that_gives_distractors_takes_a_label_too(lab):
    for name in ("alpha", "omega"):
        lab.ingest(samples.lineage(name, steps=3))

    parent = next(row for row in assess(lab)["types"] if row["task_type"].startswith("T4-05"))

    # The key rests on two steps of one lineage.
    assert (parent["missing"], parent["labels"]) == (["diffs"], 3)


def test_an_admin_learns_nothing_of_gold_that_they_could_still_be_asked_for(lab):
    both = lab.member("both", "admin", "annotator")
    campaign = lab.campaign(overlap=3)
    settle(lab, campaign, [("mutation", {})])
    before = assess(lab, by=both)
    answer(campaign, lab.cat, fates={"limitation": "lost"})
    lab.campaign()

    assert assess(lab, by=lab.lead)["ready"] > 0
    assert (assess(lab, by=both)["types"], before["is_partial"]) == (before["types"], True)


def test_a_large_project_is_judged_by_its_best_labelled_lineages(lab, monkeypatch):
    lab.ingest(samples.lineage("omega", steps=1))
    settle(lab, lab.campaign(), [("mutation", {})])
    lab.ingest(samples.lineage("alpha", steps=4))
    whole = assess(lab)
    monkeypatch.setattr(readiness, "LINEAGES_TRIED", 1)

    sampled = assess(lab)

    assert (ready(sampled), sampled["is_sampled"], whole["is_sampled"]) == (ready(whole), True, False)


def test_the_page_the_route_and_the_command_agree(lab):
    lab.ingest()
    told = as_json("exam", "readiness", "lab", "--include-imported")
    route = "/api/v1/projects/lab/exam-readiness/"

    assert with_token(lab.lead).get(route, {"include_imported": "true"}).json() == told
    assert with_token(lab.lead).get(route, {"include_imported": "perhaps"}).status_code == 400
    page = signed_in(lab.lead).get(reverse("exam-build-readiness", args=["lab"]), {"include_imported": "true"})
    assert f"Ready for {told['ready']} of 42" in page.text
    assert all(signed_in(lab.lead).get(each["url"]).status_code == 200 for each in told["advice"])
    assert "ready for 0 of 42" in printed("exam", "readiness", "lab")
