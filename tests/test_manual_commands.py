"""Every `ideagene` command in the manual's shell blocks is run, page by page, on invented files."""

import json
import shlex
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from tests.support import exams, samples
from tests.support.arena import fill
from tests.support.commands import printed
from tests.support.lab import Lab, answer
from tests.support.manual import PAGES, blocks
from tests.support.pdfs import paper_pdf
from tests.support.pes import name_judges
from tests.support.releases import add_settled

pytestmark = pytest.mark.laptop_only

# They run until stopped or need a site of their own, as in tests/processes. Here only their options are read.
ELSEWHERE = {"demo", "serve", "worker", "setup", "restore"}


def commands_in(block):
    lines = (shlex.split(line.removesuffix("&"), comments=True) for line in block.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["ideagene"]]


def run(name, arguments):
    if name in ELSEWHERE:
        load_command_class(get_commands()[name], name).create_parser("ideagene", name).parse_args(arguments)
    else:
        printed(name, *(next(Path().glob(word)) if "/*/" in word else word for word in arguments))


@pytest.fixture
def files(committing_db, tmp_path, monkeypatch, model_server):
    monkeypatch.chdir(tmp_path)
    name_judges(model_server, "local", "large", "a", "b", "c")
    lineage = samples.lineage("attention", steps=3, open_question="What next?", domain="NLP")
    lineage["papers"][0] = samples.paper("Attention is all you need", 1999, arxiv_id="1706.03762")
    for name, content in {
        "lineages/attention.json": exams.json_lines([lineage]),
        "library.bib": b"@article{one, title = {One paper}, year = 2020}",
        **dict.fromkeys(["pdfs/one.pdf", "Zotero/storage/one.pdf"], paper_pdf()),
        "list.csv": b"Title,Heading,Year\nFast R-CNN,Fast R-CNN,2015\n",
        "people.csv": b"name,e-mail,role\nKim,kim@lab.example,annotator\n",
        "draft.md": b"# A draft\n\nWe add to attention.",
        "consent.md": b"Your answers will be published.",
        "answers.jsonl": exams.json_lines([{"question": "attention", "system": "Outsider", "text": "A plan."}]),
        "battles.csv": b"left,right,winner\nA,B,left\nB,A,tie\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def label_everything(project):
    campaign = project.campaigns.get(kind="diff")
    for member in [*project.members.filter(is_annotator=True)[:2]] * 3:
        answer(campaign, member)


WITH_COMMANDS = [page for page, text in PAGES.items() if any(map(commands_in, blocks(text, "sh")))]


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.stem)
def test_the_commands_of_a_page_run_on_a_study_that_is_under_way(files, page):
    lab = Lab("study")
    lab.member("ana", "annotator")
    printed("ingest", "study", "lineages")
    if page.stem != "run-a-campaign":
        lab.campaign()
        label_everything(lab.project)
    fill(lab, settings=["question", "lineage"])
    if page.stem in ("release", "write-genomes"):
        add_settled(lab, *"abcd")
    if page.stem == "write-genomes":
        printed("ingest", "study", "pdfs")

    for block in blocks(PAGES[page], "sh"):
        for name, *arguments in commands_in(block):
            run(name, arguments)
            # The replies must be to the exam that was built.
            items = [
                item for path in files.glob("Questions/*/instances.json") for item in json.loads(path.read_bytes())
            ]
            replies = [{"instance_id": item["instance_id"], "reply": "Mutation"} for item in items]
            (files / "replies.jsonl").write_bytes(exams.json_lines(replies))
