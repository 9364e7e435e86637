"""The atlas of a project that is large enough for a job to rank its lists."""

import pytest
from django.db.models import Q

from annotation.atlas import ranking
from annotation.atlas.loading import load_visible
from annotation.atlas.search import find_genes, search_genes
from genomes.genes.versions import GeneRecord, add_version
from genomes.models import Genome
from ideagene.jobs.worker import run_due
from ideagene.models.jobs import REPORT_TASK
from tests.annotation.atlas.test_overview import answers, api, page
from tests.support import samples
from tests.support.gold import agree
from tests.support.lab import signed_in
from tests.support.limitations import limitations_in_gold

pytestmark = pytest.mark.django_db


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(ranking, "MOST_NODES_AT_ONCE", 0)
    monkeypatch.setattr(ranking, "MOST_PAPERS_AT_ONCE", 0)


def rank():
    return run_due(Q(task=REPORT_TASK))


def test_a_job_gives_the_lists_that_a_page_would_work_out(lab, request):
    limitations_in_gold(lab)
    at_once = answers(page(lab.lead, list="limitations")), api(lab.lead, "longest")
    request.getfixturevalue("large")

    waiting = page(lab.lead)
    assert "being worked out" in waiting.text and rank() == 1
    assert signed_in(lab.lead).get(waiting.request["PATH_INFO"], headers={"HX-Request": "true"})["HX-Refresh"]
    assert (answers(page(lab.lead, list="limitations")), api(lab.lead, "longest")) == at_once
    assert page(lab.lead).context["picture"] and rank() == 0


def test_a_job_searches_for_a_word_that_many_papers_have(lab, request):
    limitations_in_gold(lab)
    at_once = answers(page(lab.lead, q="mechanism"))
    request.getfixturevalue("large")

    assert "No gene that you may see" in page(lab.lead, q="absent").text and rank() == 0
    assert "takes a moment" in page(lab.lead, q="mechanism").text and rank() == 1
    assert answers(page(lab.lead, q="mechanism")) == at_once != {}


def test_old_lists_say_so_and_keep_no_answer_that_has_ceased_to_hold(lab, large):
    lab.ingest(samples.lineage("one", steps=1))
    campaign = lab.campaign()
    before = {each["gene"]["content"] for each in api(lab.lead, "open")["limitations"]}
    agree(lab, campaign)

    old = page(lab.lead, list="limitations")

    assert "being brought up to date" in old.text
    assert before - answers(old).keys() == {"The limitation of one paper 0"}
    assert rank() == 1 and "being brought up to date" not in page(lab.lead).text


def test_gold_that_a_reader_is_blind_to_does_not_outdate_their_lists(lab, large):
    lab.ingest(samples.lineage("one", steps=1))
    campaign = lab.campaign()
    api(lab.cat, "open")
    agree(lab, campaign)

    assert "being brought up to date" not in page(lab.cat).text and rank() == 0


@pytest.mark.both_setups
def test_the_index_narrows_a_search_and_loses_nothing(lab):
    lab.ingest(samples.lineage("one"), samples.lineage("two"))
    genes = [GeneRecord("mechanism", "Über-net++ 注意力", "With GPUs", labels=[("table", "S2")])]
    add_version(of=Genome.objects.get(paper__title="two paper 1"), genes=genes, source="person")

    for query in ["uber-NET++", "注意 gpus", "table s2 net", "two paper 2", "mechanism of", "+"]:
        assert find_genes(lab.lead, query) == search_genes(load_visible(lab.lead), query) != [], query
