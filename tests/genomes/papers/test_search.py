import random
import shutil
from pathlib import Path

import pytest
from django.db import connection

from genomes.genes.versions import GeneRecord, add_version, store_genes
from genomes.models import Genome, Paper
from genomes.papers.catalog import search_by_details, search_papers
from genomes.papers.matching import search_key
from ideagene.db import search
from ideagene.db.setup import prepare
from ideagene.text import words_key

FOUND_BY_OWN_WORDS = """
import json
from genomes.models import Evidence, Gene, GenomeWords, Paper
from ideagene.db.search import ids_containing
from ideagene.text import fold
def finds(model, rows):
    words = [(pk, max(fold(text).split(), key=len)) for pk, text in rows.order_by("pk")[:20]]
    return list({pk in ids_containing(model, word) for pk, word in words})
print(json.dumps([
    finds(Paper, Paper.objects.values_list("pk", "title_key")),
    finds(GenomeWords, Gene.objects.values_list("genome", "content")),
    finds(GenomeWords, Evidence.objects.exclude(quote="").values_list("gene__genome", "quote")),
]))
"""


def add_paper(lab, title, *genes):
    paper = Paper.objects.create(project=lab.project, title=title, title_key=title, search_key=words_key(title))
    paper.genome = Genome.objects.create(paper=paper, source="import")
    paper.save()
    store_genes([(paper.genome, [GeneRecord("mechanism", gene) for gene in genes])])
    return paper


def with_key(text):
    return set(Paper.objects.filter(pk__in=search.ids_containing(Paper, text)))


@pytest.mark.both_setups
def test_parts_of_words_chinese_accents_and_punctuation_are_found(lab):
    paper = add_paper(
        lab, "Schrödinger's zyx R-CNN in C++ 图神经网络", "Über 95% of a_b, by 注意力机制", 'Say "né" → \\q'
    )
    add_paper(lab, "Another zyx", "An R and a CNN in C, 950 of acb")
    for query in ["ÖDING", "r-cnn", "C++", "图", "神经", "络", "神经网络", "uber", "95%", "a_b", "制"]:
        assert list(search_papers(lab.lead, f"zyx {query}")) == [paper], query
    for query in ['"né"', "→", "\\q", "网络 意力"]:
        assert list(search_papers(lab.lead, query)) == [paper], query
    for query in ["经神", "zyx OR 无", "zyq*", "'zyx':* | 图!x", 'text:"zyx', "NEAR(zyx)"]:
        assert paper not in search_papers(lab.lead, query), query
    assert list(search_by_details(lab.project.pk, "神经 r-cnn")) == [paper]


def test_a_pasted_title_link_or_quotation_finds_its_paper(lab):
    title = "Zyx & wvu – a “naïve” 图像识别：综述"
    paper = add_paper(lab, title, "Attend within a gliding window")
    paper.doi, paper.arxiv_id = "10.1234/zyx(1)", "2001.00001"
    paper.search_key = search_key(paper)
    paper.save()
    links = ["https://doi.org/10.1234/zyx(1)", "doi:10.1234/zyx%281%29", "arXiv:2001.00001v2"]
    for query in [title, "综述，图像", '"gliding window"', "(gliding), zyx?", *links]:
        assert list(search_papers(lab.lead, query)) == [paper], query
    assert list(search_by_details(lab.project.pk, "综述，图像")) == [paper]
    assert not search_papers(lab.lead, "https://doi.org/10.1234/other")


@pytest.mark.both_setups
def test_the_index_finds_just_what_reading_every_row_finds(lab):
    draw = random.Random(0)

    def text(length):
        return "".join(draw.choices("ab é图𠀀'\"\\:*&%_", k=length))

    papers = Paper.objects.bulk_create(Paper(project=lab.project, search_key=text(size)) for size in range(40))
    papers.append(Paper.objects.create(project=lab.project, search_key=text(90_000)))
    for paper in papers[:10]:
        paper.search_key = text(20)
    Paper.objects.bulk_update(papers[:10], ["search_key"])
    papers.pop(20).delete()
    wanted = [text(draw.randint(1, 4)) for _ in range(80)] + [paper.search_key[-n:] for paper in papers for n in (1, 9)]
    for each in wanted:
        assert with_key(each) & set(papers) == {paper for paper in papers if each in paper.search_key}, each


def test_only_the_version_in_use_is_found(lab):
    paper = add_paper(lab, "A paper", "The zyxold wording")
    add_version(of=paper.genome, genes=[GeneRecord("mechanism", "The zyxnew wording")], source="import")
    assert (list(search_papers(lab.lead, "zyxold")), list(search_papers(lab.lead, "zyxnew"))) == ([], [paper])


@pytest.mark.parametrize("text", ["needle", "图"])
@pytest.mark.both_setups
def test_a_search_reads_the_index(lab, text):
    def explained(execute, sql, *rest):
        execute(f"{connection.ops.explain_prefix} {sql}", *rest)
        plans.append(str(rest[-1]["cursor"].fetchall()))
        return execute(sql, *rest)

    # The plan follows the statistics, which earlier tests and autovacuum may have left at no rows.
    Paper.objects.bulk_create(Paper(project=lab.project, search_key=f"hay {number}") for number in range(300))
    connection.cursor().execute("ANALYZE genomes_paper")
    plans = []
    with connection.execute_wrapper(explained):
        search.ids_containing(Paper, text)
    assert "genomes_paper_search" in plans[0], plans


def test_set_up_makes_a_missing_index_from_the_rows_that_are_there(committing_db, lab):
    search.remove()
    paper = add_paper(lab, "Written zyx meanwhile")
    assert "genomes_paper_search" not in connection.introspection.table_names()
    prepare.__wrapped__()
    assert with_key("zyx") == {paper}


@pytest.mark.parametrize("way", [pytest.param("folder", marks=pytest.mark.laptop_only), "backup"])
def test_the_genes_and_papers_of_an_earlier_release_are_found(site, tmp_path, way):
    release = Path(__file__).parents[2] / "upgrades" / "0.1.0"
    if way == "folder":
        shutil.unpack_archive(release / "data.tar.xz", tmp_path / "data")
    else:
        site.json("restore", release / "backup.zip")

    assert site.python(FOUND_BY_OWN_WORDS) == [[True], [True], [True]]
