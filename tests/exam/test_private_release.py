"""A private test split, in a project that has every kind of thing that could tell a test label."""

import io
import json
import re
import zipfile

import pytest
from django.urls import reverse

from annotation.campaigns import lifecycle
from annotation.diffs.controls import add_controls
from annotation.discussion.casebook import save_case
from annotation.kinds import get_kind
from annotation.releases.comparison import compare_releases
from annotation.work import adjudication
from annotation.work.answering import submit_answer
from annotation.work.withdrawal import withdraw_answers
from exam.building.builds import BuildOptions, build_exam, store_build
from exam.digests import make_instance_id, prompt_digest
from exam.files import read_questions
from exam.scoring.marking import gold_reply
from exam.solving.calibration import review_key
from genomes.papers.topics import papers_in
from ideagene.errors import Refusal
from ideagene.jobs.worker import run_due
from tests.support import exams, samples
from tests.support.arena import lineage_question, propose
from tests.support.commands import as_json, printed
from tests.support.genomes import audit
from tests.support.gold import agree
from tests.support.lab import answer, item_of, lease, rule, signed_in, with_token
from tests.support.releases import add_settled, distinct_papers, files_in, last_warnings, lines_of

PLANTED = """answer quote ruling exclusion reopening lesson withdrawal conflict control genome solver proposal vote
reply imported-prompt imported-metadata built-metadata"""


def secret(name):
    return f"SECRET-{name}"


def secrets_in(folder):
    return {found.decode() for content in files_in(folder).values() for found in re.findall(rb"SECRET-[\w-]+", content)}


class Study:
    """The lineage `held` is reserved for test by an exam. The lineage `open` comes later, and goes to train."""

    def __init__(self, lab, folder):
        self.lab, self.public, self.private = lab, folder / "public", folder / "private"
        self.question = lineage_question(lab, "held", steps=4, papers=distinct_papers("held", 5))
        options = BuildOptions(types=["T3-06", "T2-01"], include_imported=True, split="test", shares="0/0/100")
        self.exam = store_build(lab.project, build_exam(lab.project, options), by=None).exam
        self.campaign = self.label_steps()
        add_settled(lab, samples.lineage("open", 2, domain="elsewhere"))

    def label_steps(self):
        lab, campaign = self.lab, self.lab.campaign()
        said = {"dynamics": "speciation", "rationale": secret("answer"), "unlisted": {"niche": secret("quote")}}
        self.agreed = agree(lab, campaign, **said)
        for ruling in ({"rationale": secret("ruling")}, {"exclude": secret("exclusion")}, None):
            answer(campaign, lab.ann, rationale=secret("answer" if ruling else "conflict"))
            item = item_of(answer(campaign, lab.bob, driver="niche"))
            if ruling:
                rule(campaign, lab.judge, **ruling)
                save_case(item=item, lesson=secret("lesson"), by=lab.judge)
        return campaign

    def add_the_rest(self):
        lab, project = self.lab, self.lab.project
        adjudication.reopen(item=self.agreed, reason=secret("reopening"), by=lab.lead)
        while adjudication.next_hearing(campaign=self.campaign, member=lab.judge):
            rule(self.campaign, lab.judge)
        controlled = lab.campaign()
        answer(controlled, lab.cat)
        withdraw_answers(campaign=controlled, member=lab.cat, reason=secret("withdrawal"), by=lab.lead)
        assert add_controls(campaign=controlled, same_niche=0, unrelated=1, by=lab.lead)["unrelated"]
        held = set(self.question.lineage.nodes.values_list("paper", flat=True))
        while work := lease(controlled, lab.ann):
            agree(lab, controlled, rationale=secret("control") if held & {*papers_in(work.item.topic)} else "Open.")
        for system in ("north", "south"):
            propose(self.question, system, f"# {system[::-1]}\n\n{secret('proposal')}")
        self.everyone_says("battle", self.question, lambda item: {"winner": "left", "rationale": secret("vote")})
        solved = {"unsure": secret("solver")}
        self.everyone_says("exam", self.exam, lambda item: solved)
        kept = {"rationale": secret("genome")}
        self.everyone_says("genome", self.question.lineage, lambda item: audit(item, *["keep"] * 4, **kept))
        first = self.exam.instances.first()
        first.extra["metadata"]["note"] = secret("built-metadata")
        first.save()
        prompt = secret("imported-prompt") + "\nDynamics = [Mutation|Speciation]"
        foreign = exams.item("T3-06", prompt=prompt) | {"metadata": secret("imported-metadata")}
        exams.exam_of(project, foreign)
        exams.upload(self.exam, "A model", {first.key: secret("reply")})

    def everyone_says(self, kind, group, raw):
        campaign = lifecycle.open_campaign(project=self.lab.project, kind=kind, groups=[group.pk], overlap=2)
        for member in (self.lab.ann, self.lab.bob):
            while work := lease(campaign, member):
                submit_answer(assignment=work, raw=raw(get_kind(campaign).payload(work.item)))

    def release(self):
        folders = "--out", self.public, "--private-test", self.private
        return as_json("release", "lab", "--split", "100/0/0", "--atlas", *folders)


@pytest.fixture
def study(lab, tmp_path):
    return Study(lab, tmp_path)


def test_no_public_byte_has_a_planted_label_and_the_private_part_has_them_all_under_the_canary(study):
    study.add_the_rest()

    manifest = study.release()

    public, private = files_in(study.public), files_in(study.private)
    assert secrets_in(study.public) == set()
    # A system's replies are in no release.
    assert secrets_in(study.private) == set(map(secret, PLANTED.split())) - {secret("reply")}
    with zipfile.ZipFile(study.lab.project.releases.get().archive) as bundle:
        assert {name: bundle.read(name) for name in bundle.namelist()} == public
    assert [name for name in public if re.search(b"held paper|Lineage held|follows held", public[name])] == []
    gene = distinct_papers("held", 1)[0]["idea_genome"]["mechanism_genome"].encode()
    assert {name.rpartition("/")[2] for name in public if gene in public[name]} == {"prompts.jsonl"}
    assert not any(b"gold_answer" in content for content in public.values())
    assert len(lines_of(study.public / "diffs.jsonl")) == 2
    assert b"open paper" in public["atlas/index.html"]
    canary = manifest["private_test"]["canary"].encode()
    assert {name for name in public if canary in public[name]} == {"README.md", "manifest.json"}
    assert [name for name in private if b"held paper" in private[name] and canary not in private[name]] == []
    assert [name for name in private if b"SECRET" in private[name] and canary not in private[name]] == []
    for folder in (study.public, study.private):
        assert [each for each in as_json("audit", folder)["findings"] if each["severity"] == "error"] == []
    assert as_json("ingest", "again", study.private)["steps"] == 4
    assert (study.release(), study.lab.project.releases.count()) == (manifest, 1)


def test_other_test_labels_give_the_same_public_files(study):
    lab, first = study.lab, study.release()
    before = files_in(study.public), files_in(study.private)
    adjudication.reopen(item=study.agreed, reason="Look again.", by=lab.lead)
    rule(study.campaign, lab.judge, exclude="Ambiguous after all.")
    rule(study.campaign, lab.judge, dynamics="niche_competition", fates=dict.fromkeys(samples.ROLES[1:], "lost"))
    asked = study.exam.instances.filter(task_type__startswith="T3").first()
    review_key(instance=asked, by=lab.lead, decision="correct", reason="Wrong.", lines={"Dynamics": "Speciation"})

    second = study.release()

    after = files_in(study.public), files_in(study.private)
    public, private = (
        {name for name in {*a, *b} if a.get(name) != b.get(name)} for a, b in zip(before, after, strict=True)
    )
    assert public == {"manifest.json"}
    assert first | {"private_test": None} == second | {"private_test": None}
    assert {"diffs.jsonl", "traces.jsonl", "exclusions.jsonl"} < private
    assert any(name.endswith("instances.json") for name in private)
    releases, viewer = lab.project.releases.order_by("number"), lab.member("viewer", "viewer")
    assert [len(compare_releases(*releases, member)["changes"]) for member in (lab.lead, viewer)] == [2, 0]
    page = signed_in(viewer).get(reverse("release-compare", args=[releases.last().pk]))
    assert "A private test split is left out" in page.text


def test_replies_to_the_public_prompts_are_scored_with_the_private_folder_and_in_the_project(study, tmp_path):
    study.release()
    [prompts], [keys] = study.public.glob("exam/*/test/prompts.jsonl"), study.private.glob("exam/*/test")
    right = {item["prompt"]: gold_reply(item) for item in read_questions(keys).items}
    rows = [row | {"reply": right[row["prompt"]]} for row in lines_of(prompts)]
    rows[0]["reply"] = "No idea."
    (replies := tmp_path / "replies.jsonl").write_bytes(exams.json_lines(rows))

    scored, stored = as_json("exam", "score", keys, replies), as_json("exam", "run", "lab", "--replies", replies)

    assert [row["correct"] for row in scored["results"]] == [False] + [True] * (study.exam.instances.count() - 1)
    assert stored["accuracy"] == scored["accuracy"]
    with pytest.raises(Refusal, match="prompts without their keys"):
        printed("exam", "score", prompts.parent, replies)


def test_the_ids_and_the_order_of_the_public_prompts_follow_from_the_prompts_alone(lab, tmp_path):
    add_settled(lab, *"abcde")
    printed("exam", "build", "lab", "--out", tmp_path, "--type", "T3-06", "--split", "test", "--shares", "0/0/100")
    printed("release", "lab", "--out", tmp_path / "public", "--private-test", tmp_path / "private")

    rows = lines_of(next(tmp_path.glob("public/exam/*/test/prompts.jsonl")))

    prompts = enumerate(sorted((row["prompt"] for row in rows), key=prompt_digest), 1)
    assert len(rows) == 5
    assert [row["instance_id"] for row in rows] == [make_instance_id("T3-06_dynamics_mech", *each) for each in prompts]


def test_a_test_prompt_that_states_fates_is_private(lab, tmp_path):
    add_settled(lab, *"abc")
    types, public, private = ("--type", "T3-03", "--type", "T3-06"), tmp_path / "public", tmp_path / "private"
    printed("exam", "build", "lab", "--out", public / "built", *types, "--split", "test", "--shares", "0/0/100")

    said = printed("release", "lab", "--out", public, "--private-test", private)

    def stating_fates(folder):
        return {name for name, content in files_in(folder).items() if re.search(rb"(KEPT|CHANGED) \(", content)}

    assert stating_fates(public) == {"built/T3-03_driver_dynamics/instances.json"}
    assert "not from this release: built/T3-03_driver_dynamics/instances.json" in said
    assert stating_fates(private)
    assert "state the fates of genes: 3 test items" in (public / "README.md").read_text()
    assert len(lines_of(next(public.glob("exam/*/test/prompts.jsonl")))) == 3


def test_the_page_and_the_api_give_a_second_download_to_admins_alone(study):
    lab = study.lab
    lead, api, url = signed_in(lab.lead), with_token(lab.lead), reverse("releases", args=["lab"])
    lead.post(url, {"private_test": "on", "split": "100/0/0"})
    run_due()
    assert 'name="private_test" checked' in lead.get(url).text
    for body in ({"private_test": True, "split": "100/0/0"}, {}):
        api.post("/api/v1/projects/lab/releases/", json.dumps(body), content_type="application/json")
        run_due()

    private, whole = api.get("/api/v1/projects/lab/releases/").json()["releases"]

    def has_secret(reply):
        return b"SECRET" in zipfile.ZipFile(io.BytesIO(reply.getvalue())).read("answers.jsonl")

    page = reverse("release-private", args=[private["id"]])
    replies = api.get(private["download"]), api.get(private["private_download"]), lead.get(page)
    assert list(map(has_secret, replies)) == [False, True, True]
    assert page in lead.get(url).text
    viewer = lab.member("viewer", "viewer")
    assert signed_in(viewer).get(page).status_code == 403
    listed, _ = with_token(viewer).get("/api/v1/projects/lab/releases/").json()["releases"]
    detail = with_token(viewer).get(reverse("api-release", args=[private["id"]])).json()
    assert (listed["private_download"], detail["private_download"]) == (None, None)
    assert (whole["private_download"], lead.get(reverse("release-private", args=[whole["id"]])).status_code) == (
        None,
        404,
    )
    assert "makes the labels of 5 test papers public" in last_warnings(lab)


def test_the_lab_is_warned_of_labels_that_were_public_and_of_public_words_about_a_test_paper(study):
    study.release()
    assert "hides labels" not in last_warnings(study.lab)
    assert "people's words" not in last_warnings(study.lab)
    printed("release", "lab", "--split", "100/0/0", "--out", study.public.with_name("whole"))
    campaign = study.lab.campaign(groups=[study.lab.project.lineages.get(key="open").pk])
    agree(study.lab, campaign, rationale="Like Held Paper 1, a speciation.")

    study.release()

    assert "hides labels that were public: those of 5 of its 5 papers, in release 2." in last_warnings(study.lab)
    assert "answers.jsonl, people's words name a paper of the private test split: “held paper 1”" in last_warnings(
        study.lab
    )


def test_the_lab_is_warned_when_a_new_step_makes_private_labels_public(study):
    study.release()
    ends = [distinct_papers("held", 1)[0], samples.lineage("open", 2)["papers"][-1]]
    add_settled(study.lab, samples.lineage("join", 1, papers=ends))

    study.release()

    assert "makes the labels of 3 test papers public, which earlier ones kept private. They" in last_warnings(study.lab)


def test_a_private_folder_that_could_be_published_is_refused(lab, tmp_path):
    public, earlier = tmp_path / "public", tmp_path / "earlier"
    printed("release", "lab", "--out", earlier)
    (tmp_path / "link").symlink_to(earlier)

    for out, private in [
        (public, public),
        (public, public / "keys"),
        (public / "inner", public),
        (earlier, tmp_path / "link/keys"),
    ]:
        with pytest.raises(Refusal, match="must lie apart"):
            printed("release", "lab", "--out", out, "--private-test", private)
    for private in (earlier, earlier / "keys"):
        with pytest.raises(Refusal, match="holds a public release"):
            printed("release", "lab", "--out", public, "--private-test", private)

    assert (lab.project.releases.count(), public.exists()) == (1, False)


def test_a_plain_release_is_refused_the_public_folder_of_a_private_one_and_no_other(study, tmp_path):
    study.release()
    before = files_in(study.public)

    with pytest.raises(Refusal, match="Add --private-test DIR, or choose another folder"):
        printed("release", "lab", "--out", study.public)

    assert (files_in(study.public), study.lab.project.releases.count()) == (before, 1)
    assert "makes the labels of 5 test papers public" in printed("release", "lab", "--out", tmp_path / "whole")


def release_privately(tmp_path, *options):
    printed("exam", "build", "lab", "--out", tmp_path / "built", "--split", "test", "--shares", "0/0/100", *options)
    return printed("release", "lab", "--out", tmp_path / "public", "--private-test", tmp_path / "private")


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        (["--seed", 48213977], None),
        ([], "was built with the default seed"),
        (["--seed", 48213977, "--name", "Test 48213977"], "states its seed in its name"),
    ],
)
def test_a_private_tests_seed_is_in_no_public_file_or_the_lab_is_warned(lab, tmp_path, options, warning):
    add_settled(lab, *"abc")

    said = release_privately(tmp_path, "--type", "T3-06", *options)

    assert warning in said if warning else "seed" not in said.replace(str(tmp_path), "")
    public = files_in(tmp_path / "public")
    assert any(b"48213977" in name.encode() + public[name] for name in public) == ("--name" in options)


@pytest.mark.parametrize("types", [["T3-06", "T3-10"], ["T3-06"], ["T3-03", "T3-10"]])
def test_the_command_and_the_card_name_the_public_prompts_that_give_away_an_order(lab, tmp_path, types):
    add_settled(lab, *"abcde")

    said = release_privately(tmp_path, *(f"--type={code}" for code in types))

    assert len({each.task_type for each in lab.project.exams.get().instances.all()}) == len(types)
    for text in (said, (tmp_path / "public/README.md").read_text("utf-8")):
        found = re.findall("prompts of (.*) show test papers in their order, .* keys of (.*?)[.]", text)
        assert found == [("T3-06", "T3-10")] * (types == ["T3-06", "T3-10"])
