"""A release is written in batches and read from caches. None of that may show in what comes out."""

import json

import pytest
from django.urls import reverse

from annotation.member_names import name_finder
from annotation.models import Release
from annotation.models.releases import derived_from
from annotation.releases import draft
from annotation.releases.builder import start_release
from annotation.releases.draft import Draft, Options, as_json
from genomes.models import Lineage
from ideagene.errors import Refusal
from ideagene.jobs.worker import run_due
from tests.support.gold import varied_gold
from tests.support.lab import signed_in


def test_a_table_of_several_batches_has_each_column_whole_for_croissant(tmp_path, monkeypatch):
    monkeypatch.setattr(draft, "TABLE_BATCH", 2)
    cells = [(1, "0704.0001"), (0, ""), (None, True), (3, 7), (4, "é\n")]

    made = Draft(None, Options(), tmp_path)
    made.write_table("csv/t.csv", {"n": int, "id": str}, ({"n": n, "id": text} for n, text in cells))

    expected = {"id": ["0704.0001", None, "true", "7", "é\n"], "n": [1, 0, None, 3, 4]}
    assert (tmp_path / "croissant/t.json").read_bytes() == f"{json.dumps(expected, ensure_ascii=False)}\n".encode()
    assert made.files["csv/t.csv"]["lines"] == 7


def test_ig_bench_files_are_laid_out_like_the_other_json_files(lab, release, out):
    varied_gold(lab)
    Lineage.objects.update(question='A "question"\t\x1f\x7f\u2028 / \\ 问 😀')

    release()

    contents = [path.read_bytes() for path in (out / "ig-bench").iterdir()]
    assert contents and contents == [as_json(json.loads(content)) for content in contents]


def test_the_job_prepares_the_manuscript_and_a_changed_or_missing_archive_is_noticed(lab):
    varied_gold(lab)
    start_release(by=lab.lead)
    run_due()
    made = Release.objects.get()

    prepared = derived_from([made], "manuscript", lambda: b"made again")
    assert signed_in(lab.lead).get(reverse("release-manuscript", args=[made.pk])).content == prepared
    assert prepared.startswith(b"PK")

    made.archive.write_bytes(b"damaged")
    assert derived_from([made], "manuscript", lambda: b"made again") == b"made again"
    made.archive.unlink()
    with pytest.raises(Refusal, match="missing"):
        derived_from([made], "manuscript", lambda: b"made again")


def test_names_are_found_as_whole_words_in_the_order_of_their_list():
    find = name_finder({"Ann Lee": ["ann lee", "ann", "lee"], "Bo": ["bo van dam"], "王芳": ["王 芳"], "Blank": [""]})

    assert find("问王芳。Bo van Dam and LEE agree.") == ["Ann Lee", "Bo", "王芳"]
    assert find("Anna sleeps, and Bo van") == []
