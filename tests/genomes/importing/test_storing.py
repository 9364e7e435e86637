from genomes.importing.records import PaperRecord
from genomes.importing.storing import store_papers
from genomes.models import Import, PaperText


def put(lab, *records):
    return store_papers(project=lab.project, records=list(records), name="list")


def test_a_caller_learns_which_paper_each_record_became(lab):
    first, second, again = put(lab, PaperRecord("One", 2020), PaperRecord("Two"), PaperRecord("ONE.", 2020)).papers
    assert first.pk == again.pk != second.pk
    assert put(lab, PaperRecord("Two")).papers == [second]


def test_importing_again_adds_nothing(lab):
    for _ in range(2):
        put(lab, PaperRecord("One", 2020, abstract="First."), PaperRecord("One", 2020, abstract="Second."))
    assert [text.content for text in PaperText.objects.all()] == ["First."]
    assert Import.objects.count() == lab.project.papers.count() == 1
