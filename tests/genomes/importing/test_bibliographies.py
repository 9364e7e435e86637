import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from genomes.importing import readers
from genomes.importing.bibliography import tables
from genomes.importing.bibliography.authors import parse_authors
from genomes.importing.bibliography.bibtex import latex_to_text
from genomes.importing.readers import UnknownFormat, read_file
from ideagene.errors import Refusal
from tests.support.services import shared

TITLE, DOI, ABSTRACT = "Kernels: A Study", "10.1000/k_1", "We study kernels at length."
EXPORTS = {
    "BibTeX": rf"""% Saved by me@example.org
        @String{{jml = "J. " # {{ML}}}}
        @ARTICLE{{k1, Title = {{{{Kernels}}: A
          Study}}, AUTHOR = "Sch{{\"o}}lkopf, B. and Smola, A. and others", journal = jml, year = 2001, month = sep,
          doi = {{10.1000/K\_1}}, abstract = {{{ABSTRACT}}},}}""",
    "BibLaTeX": f"""@online(k1, title = {{Kernels}}, subtitle = {{A Study}}, author = {{Schölkopf, B. and Smola, A.}}
        journaltitle = {{J. ML}}, date = {{2001-03-04}}, url = {{https://doi.org/{DOI}}}, abstract = {{{ABSTRACT}}})""",
    "RIS": f"TY  - JOUR\nTI  - {TITLE}\nAU  - Schölkopf, B.\nAU  - Smola, A.\nT2  - J. ML\nPY  - 2001\n"
    f"DO  - {DOI}\nAB  - We study\nkernels at length.\nER  - \n",
    "Mendeley RIS": f"Provider: X\n\nTY  - JOUR\nT1  - {TITLE}\nA1  - Schölkopf, B.\nA1  - Smola, A.\nJF  - J. ML\n"
    f"Y1  - 2001///\nM3  - https://doi.org/{DOI}\nN2  - {ABSTRACT}\nER  -",
    "MEDLINE": f"PMID- 1\nDP  - 2001 Feb\nTI  - Kernels:\n      A Study.\nLID - S1 [pii]\nLID - {DOI} [doi]\n"
    f"AB  - {ABSTRACT}\nFAU - Schölkopf, B.\nAU  - Schölkopf B\nFAU - Smola, A.\nJT  - J. ML\n",
    "EndNote": f"%0 Journal Article\n%T {TITLE}\n%A Schölkopf, B.\n%A Smola, A.\n%J J. ML\n%D 2001\n%R {DOI}\n"
    f"%X {ABSTRACT}\n",
    "Web of Science": f"FN Clarivate\nVR 1.0\nPT J\nAF Schölkopf, B.\n   Smola, A.\nTI Kernels:\n   A Study\nSO J. ML\n"
    f"AB {ABSTRACT}\nPY 2001\nDI {DOI}\nER\n\nEF",
    "CSL-JSON": json.dumps(
        [
            {
                "title": TITLE,
                "author": [{"literal": "Schölkopf, B."}, {"literal": "Smola, A."}],
                "container-title": "J. ML",
                "issued": {"date-parts": [[2001, 3]]},
                "DOI": DOI,
                "abstract": ABSTRACT,
            }
        ]
    ),
    "Semantic Scholar": json.dumps(
        {
            "data": [
                {
                    "title": TITLE,
                    "authors": [{"name": "Schölkopf, B."}, {"name": "Smola, A."}],
                    "journal": {"name": "J. ML"},
                    "year": 2001,
                    "externalIds": {"DOI": DOI},
                    "abstract": ABSTRACT,
                }
            ]
        }
    ),
}
HEADERS = {
    "Zotero": "Title,Author,Publication Title,Publication Year,DOI,Abstract Note",
    "Scopus": "Title;Author full names;Source title;Year;DOI;Abstract",
    "Web of Science table": "TI\tAF\tSO\tPY\tDI\tAB",
    "Web of Science sheet": "Article Title|Author Full Names|Source Title|Publication Year|DOI Link|Abstract",
    "IEEE": "Document Title,Authors,Publication Title,Publication Year,DOI,Abstract",
    "Dimensions": "[About the data]\nTITLE,AUTHORS,SOURCE TITLE,PubYear,DOI,ABSTRACT",
}
for exporter, header in HEADERS.items():
    cells = [TITLE, "Schölkopf, B.; Smola, A.", "J. ML", "2001", DOI, ABSTRACT]
    separator = next(mark for mark in "\t;|," if mark in header)
    EXPORTS[exporter] = header + "\n" + separator.join(f'"{cell}"' for cell in cells)


@pytest.mark.parametrize("exporter", EXPORTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_exporter_and_encoding_gives_the_same_paper(read, exporter, encoding):
    reading = read(EXPORTS[exporter].replace("\n", "\r\n").encode(encoding))
    [paper] = reading.papers
    assert (paper.title, paper.year, paper.venue, paper.doi, paper.abstract) == (TITLE, 2001, "J. ML", DOI, ABSTRACT)
    assert (paper.authors, reading.warnings) == (["Schölkopf, B.", "Smola, A."], [])


@pytest.mark.parametrize(
    ("encoding", "title", "author"),
    [
        ("cp1250", "Wykrywanie obiektów w obrazach", "Łucja Wiśniewska"),
        ("mac_roman", "Réseaux de neurones à mémoire", "Hervé Jégou"),
        ("gb18030", "基于深度学习的目标检测", "王小明"),
    ],
)
def test_another_code_page_is_read_rather_than_garbled(read, encoding, title, author):
    [paper] = read(f"title;authors;year\r\n{title};{author};2020\r\n".encode(encoding)).papers
    assert (paper.title, paper.authors) == (title, [author])


@pytest.mark.parametrize(
    ("name", "records", "abstracts"),
    [
        ("bibliography/zotero.bib", 10, 9),
        ("bibliography/dblp.bib", 32, 0),
        ("bibliography/googlescholar.bib", 26, 0),
        ("bibliography/zotero.ris", 10, 8),
        ("bibliography/scopus.ris", 10, 10),
        ("bibliography/pubmed.ris", 50, 49),
        ("bibliography/zotero.csv", 10, 8),
        ("bibliography/scopus.csv", 10, 10),
        ("bibliography/pubmed.csv", 10, 0),
        ("bibliography/embase.xlsx", 10, 8),
        ("papers/abstracts.jsonl", 12, 12),
        ("papers/citation-graph.jsonl", 729, 715),
    ],
)
def test_real_exports_give_all_their_records(name, records, abstracts):
    reading = read_file(shared(f"data/{name}"), "file")
    assert (reading.records, sum(bool(paper.abstract) for paper in reading.papers)) == (records, abstracts)
    assert reading.warnings == []


@pytest.mark.parametrize("separator", ["\u00a0\u00a0-\u00a0", "  – ", " - "])
def test_ris_that_passed_through_a_word_processor_is_read(read, separator):
    assert read(EXPORTS["RIS"].replace("  - ", separator)).papers == read(EXPORTS["RIS"]).papers


def test_joined_files_with_byte_order_marks_give_both_records(read):
    assert read(2 * EXPORTS["RIS"].encode("utf-8-sig")).records == 2


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (
            "@misc{a, title={Open {brace}, year=1\n@misc{b, title={Good}}",
            "the entry on line 1 is skipped: its title opens",
        ),
        ("@misc{a, title={Good}}\n@misc{b, year=2000}", "the entry on line 2 is skipped: it has no title"),
        ("TY  - JOUR\nTI  - Good\nER  - \nTY  - JOUR\nTI  - Cu", "the record on line 4 is skipped: the file ends"),
        ("title,year\nGood,2000\n,2001", "row 3 is skipped: it has no title"),
        ("title,year\nGood,soon", "row 2 is kept without a year: its year is “soon”"),
        ('{"title": "Good"}\n{"title": "Bad}\n', "line 2, column 11 is not valid JSON"),
        ('{"title": "Good"}\n{"title": {"a": 1}}\n', "line 2 is skipped: its title is an object"),
    ],
)
def test_a_bad_record_is_named_and_costs_no_other(read, content, warning):
    reading = read(content)
    assert [paper.title for paper in reading.papers] == ["Good"]
    assert [each[: len(warning)] for each in reading.warnings] == [warning]


def test_bibtex_keeps_repeats_and_follows_definitions(read):
    papers = read(
        r"""@preamble{"\newcommand{\ours}{\textsc{Net}}"}
        @comment{jabref-meta: x}
        @inproceedings{a, title={\ours{} at 50% \& more}, title={Second}, crossref={P}, author={{Food and Drug} and X}}
        @misc{a, title={Same key}, eprint={1506.02640v5}, archivePrefix={arXiv}}
        @misc{title={No key}, journal={arXiv preprint arXiv:1810.04805}}
        @proceedings{p, title={The Meeting}, year=1999}"""
    ).papers
    assert [paper.title for paper in papers] == ["Net at 50% & more", "Same key", "No key", "The Meeting"]
    assert (papers[0].year, papers[0].venue, papers[0].authors) == (1999, "The Meeting", ["Food and Drug", "X"])
    assert [paper.arxiv_id for paper in papers[1:3]] == ["1506.02640", "1810.04805"]


def test_strings_that_double_are_stopped(read):
    doubling = "\n".join(f"@string{{s{n + 1} = s{n} # s{n}}}" for n in range(60))
    reading = read(f'@string{{s0 = "xxxx"}}\n{doubling}\n@misc{{a, title={{Good}}}}')
    assert "longer than the limit" in reading.warnings[0]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (
            r"Mart{\'{\i}}nez Kj{\ae}rgaard \v{C}ern\'y Erd\H os \L{}ukasz Fran\c cois",
            "Martínez Kjærgaard Černý Erdős Łukasz François",
        ),
        (r"\emph{In vivo} {\bf use} of \LaTeX{} --- 1--2", "In vivo use of LaTeX — 1–2"),
        (r"$\alpha$-helix and $k$-NN", "α-helix and k-NN"),
        (r"From $5 to $10, \$3", "From $5 to $10, $3"),
        (r"\method beats \url{http://a.org/~b--c}", "method beats http://a.org/~b--c"),
    ],
)
def test_latex_becomes_plain_text(latex, text):
    assert latex_to_text(latex, {}) == text


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Griffin DK, O'Connor R.", ["Griffin DK", "O'Connor R"]),
        ("Yang Z., McNamara M.E.", ["Yang Z.", "McNamara M.E."]),
        ("Smith, J., Doe, A. B., & Roe, C.", ["Smith, J.", "Doe, A. B.", "Roe, C."]),
        ("Smith, Jane Ann", ["Smith, Jane Ann"]),
        ("Jane Smith, Al Doe and Cy Roe", ["Jane Smith", "Al Doe", "Cy Roe"]),
        ("Wilson, Lauren N. (58975547800); Doe, A.", ["Wilson, Lauren N.", "Doe, A."]),
        ("['Jane Smith', \"Al O'Doe\"]", ["Jane Smith", "Al O'Doe"]),
        ([{"given": "Jane", "family": "Smith"}, None], ["Jane Smith"]),
    ],
)
def test_authors_are_split_however_they_are_listed(written, names):
    assert parse_authors(written) == names


@pytest.mark.parametrize(
    "content",
    [
        "# Title\nNotes on the files.\n",
        "| File | Title |\n|---|---|\n| a.pdf | A paper |\n",
        "item,label\n1,a\n",
        '{"sentences": ["No title."]}',
        b"\x89PNG\r\n\x1a\n\x00\x00\xff\xc3",
        " \n",
    ],
)
def test_other_files_are_not_taken_for_papers(read, content):
    with pytest.raises(UnknownFormat):
        read(content)


PIECES = [*'{}"@,=#\\$%[]:;\n\t\x00', "ER  - ", "TY  - ", "PMID- ", "null", "\ud800", "title", "9" * 30]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(list(EXPORTS.values())),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(PIECES))),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, text, changes):
    for place, length, piece in changes:
        start = int(place * len(text))
        text = text[:start] + piece + text[start + length :]
    with suppress(Refusal):
        assert all(paper.title and "\x00" not in paper.abstract for paper in read(text.encode(errors="replace")).papers)


def test_limits_are_stated(read, monkeypatch):
    monkeypatch.setattr(readers, "MAX_RECORDS", 1)
    with pytest.raises(Refusal, match="the limit is 1 a file"):
        read(2 * EXPORTS["RIS"])
    monkeypatch.setattr(readers, "MAX_FILE_BYTES", 10**6)
    with pytest.raises(Refusal, match="it has 2 MB, and the limit is 1 MB"):
        read(b"x" * 2_000_000)


def test_a_table_without_keys_keeps_the_references_that_are_identifiers():
    reading = tables.read(b"title,references\nTapes,10.1000/drums; arXiv:1406.4729; 34\n", "list.csv")
    assert reading.papers[0].references == ["10.1000/drums", "arXiv:1406.4729"]
