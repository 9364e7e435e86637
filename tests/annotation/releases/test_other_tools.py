"""Hugging Face `datasets` and `mlcroissant` read a release. They run in a process of their own, offline."""

import json
import os
import subprocess
import sys

from tests.support.gold import varied_gold

SCRIPT = """
import json, sys
import datasets, mlcroissant

folder = sys.argv[1]
found = {
    name: {split: rows.to_list() for split, rows in datasets.load_dataset(folder, name).items()}
    for name in ("diffs", "genomes")
}
dataset = mlcroissant.Dataset(folder + "/croissant.json")
found["errors"] = sorted(dataset.metadata.issues.errors)
found["records"] = {each.uuid: len(list(dataset.records(each.uuid))) for each in dataset.metadata.record_sets}
found["dynamics"] = [row["diffs/dynamics"].decode() for row in dataset.records("diffs")]
print(json.dumps(found))
"""


def test_datasets_loads_the_splits_and_croissant_is_valid_and_yields_the_tables(lab, release, out, tmp_path):
    varied_gold(lab)
    manifest, files = release("--name", 'v1: "a" #b')
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    caches = {"HF_HOME": str(tmp_path / "hf"), "CROISSANT_CACHE": str(tmp_path / "croissant")}

    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, str(out)], env=os.environ | offline | caches, capture_output=True, text=True
    )

    assert run.returncode == 0, run.stderr
    found = json.loads(run.stdout)
    for name in ("diffs", "genomes"):
        assert list(found[name]) == ["train", "dev", "test"]
        for split, rows in found[name].items():
            written = (out / "splits" / f"{name}-{split}.jsonl").read_bytes().splitlines()
            assert rows == list(map(json.loads, written))
    assert found["errors"] == []
    assert found["dynamics"] == [diff["dynamics"] for diff in files["diffs"]]
    tables = {name[4:-4]: entry["lines"] - 1 for name, entry in manifest["files"].items() if name.endswith(".csv")}
    assert found["records"] == tables
