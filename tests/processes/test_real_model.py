"""Extraction and an exam against llama.cpp. Its model is too small to be any good: this shows that the parts fit.

`.ci/run` fetches llama.cpp and SmolLM2-135M-Instruct. To run these tests without it, set TEST_LLAMA_SERVER to the
`llama-server` program and TEST_MODEL_FILE to a GGUF file.
"""

import json
import os
import re
import subprocess

import httpx
import pytest

from exam.building.builds import write_folder
from exam.harness.task_file import NAME
from genomes.importing.records import PaperRecord
from genomes.importing.storage import store_papers
from genomes.models import Evidence, Genome
from ideagene.models import ModelReply
from tests.support.commands import as_json
from tests.support.drafting import draft
from tests.support.exams import exam_of, item
from tests.support.harness import accuracy_in, replies_of, run_inspect
from tests.support.services import shared
from tests.support.site import eventually


@pytest.fixture
def real_model(tmp_path, monkeypatch):
    program, weights = os.environ.get("TEST_LLAMA_SERVER"), os.environ.get("TEST_MODEL_FILE")
    if not (program and weights):
        pytest.skip("needs llama.cpp and a model: set TEST_LLAMA_SERVER and TEST_MODEL_FILE, or use .ci/run")
    log = tmp_path / "llama.log"
    options = ["--host", "127.0.0.1", "--port", "0", "--ctx-size", "4096", "--parallel", "1", "--threads", "1"]
    # conda-forge's build has no half-precision instructions, and is much slower without these.
    options += ["--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]
    with log.open("w") as output:
        server = subprocess.Popen([program, "--model", weights, *options], stdout=output, stderr=output)

    def address():
        assert server.poll() is None, log.read_text(errors="replace")
        found = re.search(r"listening on (http://127\.0\.0\.1:\d+)", log.read_text(errors="replace"))
        return found and httpx.get(f"{found[1]}/health", trust_env=False).status_code == 200 and found[1]

    try:
        monkeypatch.setenv("IDEAGENE_LLM_BASE_URL", f"{eventually(address)}/v1")
        monkeypatch.setenv("IDEAGENE_LLM_MODEL", "SmolLM2-135M-Instruct")
        yield
    finally:
        server.kill()
        server.wait()


@pytest.mark.slow
@pytest.mark.laptop_only
def test_two_landmark_abstracts_are_drafted_by_a_real_model(committing_db, lab, real_model):
    rows = [json.loads(line) for line in shared("data/papers/abstracts.jsonl").read_text().splitlines()]
    shortest = sorted(rows, key=lambda row: len(row["abstract"]))[:2]
    records = [PaperRecord(row["title"], row["year"], abstract=row["abstract"]) for row in shortest]
    store_papers(project=lab.project, records=records, name="abstracts.jsonl")

    outcome = draft(lab.project)

    assert (outcome["done"], outcome["failures"], outcome["estimated_calls"]) == (2, [], 0)
    assert {"propose.v1", "check.v1", "contribution.v1"} <= set(ModelReply.objects.values_list("prompt", flat=True))
    assert all(genome.contribution_type and genome.genes.exists() for genome in Genome.objects.all())
    assert outcome["genes"] - outcome["ungrounded"] == Evidence.objects.values("gene").distinct().count()
    for evidence in Evidence.objects.all():
        assert any(evidence.quote in row["abstract"] for row in shortest)
    assert (draft(lab.project)["calls"], Genome.objects.count()) == (0, 2)


@pytest.mark.slow
@pytest.mark.laptop_only
def test_a_real_model_sits_an_exam_here_and_in_inspect(committing_db, lab, real_model, tmp_path):
    asked = "Which label comes next? Reply with the line `Label = {}`."
    items = [item("T3-11", label, asked.format(label), label=label) for label in "AB"]
    exam_of(lab.project, *items)
    (folder := tmp_path / "Questions").mkdir()
    write_folder(folder, items)

    ours = as_json("exam", "run", "lab", "--max-tokens", "8")
    log = run_inspect(tmp_path, os.environ["IDEAGENE_LLM_BASE_URL"], f"Questions/{NAME}", "--max-tokens", "8")[
        "Questions"
    ]

    path = replies_of(tmp_path, "Questions")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert (ours["items"], ours["max_tokens"]) == (2, 8)
    assert [(bool(row["reply"]), row["max_tokens"], row["completion_tokens"] <= 8) for row in rows] == [
        (True, 8, True)
    ] * 2
    # The server counts the same tokens, so it was sent the same messages.
    assert sum(row["prompt_tokens"] for row in rows) == ours["prompt_tokens"]
    assert accuracy_in(log) == as_json("exam", "score", folder, path)["accuracy"]
