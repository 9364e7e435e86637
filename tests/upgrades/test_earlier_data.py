"""Data that an earlier commit wrote: invented, with a password and a token that open nothing else."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.processes.visitor import Visitor
from tests.support.lab import PASSWORD
from tests.support.samples import answer_for

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.zip"))


def manifest_of(backup):
    with zipfile.ZipFile(backup) as archive:
        return json.loads(archive.read("manifest.json"))


def rows_in(backup, table, columns):
    stored = manifest_of(backup)["tables"][table]["columns"]
    with zipfile.ZipFile(backup) as archive:
        rows = [json.loads(line) for line in archive.read(f"tables/{table}.jsonl").splitlines()]
    return {tuple(canonical(row[stored.index(column)] for column in columns)) for row in rows}


def canonical(row):
    """PostgreSQL orders and spaces a JSON column in its own way."""
    for value in row:
        try:
            yield json.dumps(json.loads(value), sort_keys=True)
        except (TypeError, ValueError):
            yield str(value)


def changed_tables(old, new):
    """The tables that have lost or changed a row, in the columns that both backups have."""
    now = manifest_of(new)["tables"]
    for table, was in manifest_of(old)["tables"].items():
        columns = [column for column in was["columns"] if column in now[table]["columns"]]
        if lost := rows_in(old, table, columns) - rows_in(new, table, columns):
            yield table, min(lost)


def test_there_is_data_to_open():
    assert RELEASES


@pytest.mark.parametrize("way", [pytest.param("folder", marks=pytest.mark.laptop_only), "backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_it_opens_whole_and_work_goes_on(site, tmp_path, release, way):
    with zipfile.ZipFile(release / "backup.zip") as backup:
        archives = [backup.read(name) for name in backup.namelist() if "releases/" in name]
    if way == "folder":
        shutil.unpack_archive(release / "data.tar.xz", tmp_path / "data")
    else:
        site.json("restore", release / "backup.zip")

    site.json("backup", tmp_path / "now.zip")

    assert dict(changed_tables(release / "backup.zip", tmp_path / "now.zip")) == {}
    site.serve(worker=False)
    with site.api((release / "token.txt").read_text().strip()) as api, Visitor(site.url) as cat:
        gold = api.get("releases/1/download/").content
        assert gold in archives
        for campaign in api.get("projects/lab/campaigns/").json()["campaigns"]:
            assert api.get(f"campaigns/{campaign['id']}/export/").status_code == 200
        cat.get("/")
        assert "Your work" in cat.submit("/sign-in/", username="cat", password=PASSWORD).text
    with site.api(site.json("invite", "sample-project", "new", "--role", "annotator", "--token")["token"]) as api:
        campaign = site.json("campaign", "sample-project", "--kind", "diff")["id"]
        offer = api.post(f"campaigns/{campaign}/next/").json()
        assert api.post(f"assignments/{offer['id']}/answer/", json=answer_for(offer["item"])).status_code == 200
    (tmp_path / "gold.zip").write_bytes(gold)
    with zipfile.ZipFile(tmp_path / "gold.zip") as archive:
        steps = len(archive.read("diffs.jsonl").splitlines())
    assert site.json("ingest", "again", tmp_path / "gold.zip")["steps"] == steps > 0
