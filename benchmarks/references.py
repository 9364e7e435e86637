"""How well and how quickly the built-in reader finds the references in PDFs.

python -m benchmarks.references FOLDER... [--write]

The folders hold the PDFs that `LENGTHS` names, GROBID's reading of some as NAME.tei.xml, and JATS articles as *.nxml.

The PDFs are papers in computing and medicine from the test files of s2orc-doc2json, science-parse, CERMINE and
grobid_client_python, and Melodie's paper, whose list is empty. A title is right if it has the same letters and digits.
GROBID's files are a peer's reading, and have errors of their own. "From text alone" is how texts that were stored
without references get theirs. The time is the median of five runs of the reader's whole process. Most entries without
a mention are in one review, whose text has no mark for them.
"""

import argparse
import io
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from xml.etree.ElementTree import Element

import pypdfium2

from benchmarks.parts import manual
from genomes.importing.pdf import child
from genomes.importing.pdf.text import read_document
from genomes.references.entries import ListedReference, read_entry
from genomes.references.lists import find_references
from ideagene.files.xml import parse_xml
from ideagene.text import words_key

# The first two are GROBID's. A model counted the others in what `pdftotext` prints.
LENGTHS = {
    "acl2020-specter": 57,
    "naacl2018-literature-graph": 27,
    "agarwal11": 12,
    "bagnell11": 21,
    "bmc2016-de-marchis": 49,
    "journal1": 79,
    "journal2": 17,
    "journal3": 15,
    "melodie-single-column": 0,
    "mono04": 24,
    "mooney05": 17,
    "proto06": 14,
    "zolotov04": 21,
}
# The JATS articles come without a PDF, so their entries are printed in these styles: a name, and the whole entry.
STYLES = [
    ("{surname} {letters}", "{names}. {title} {journal}. {year};{volume}:{page}."),
    ("{surname}, {initials}", "{names} ({year}). {title} {journal}, {volume}, {page}."),
    ("{surname}, {initials}", "{names} {title} {journal} {volume}, {page} ({year})."),
]
PAGES, RUNS = 20, 5


def key(title: str) -> str:
    return words_key(title).replace(" ", "")


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)}"


def titles_as_grobid(tei: Path, references: list[ListedReference]) -> list[bool]:
    """For each of GROBID's entries, whether one of ours has its title."""
    ours = {key(each["title"]) for each in references} - {""}
    entries = parse_xml(tei.read_bytes()).iterfind(".//{*}listBibl/{*}biblStruct")
    return [key(text_of(entry.find(".//{*}title"))) in ours for entry in entries]


def titles_as_jats(article: Path) -> Iterator[bool]:
    for entry in parse_xml(article.read_bytes()).iter("ref"):
        tags = {"title": "article-title", "journal": "source", "year": "year", "volume": "volume", "page": "fpage"}
        fields = {name: text_of(entry.find(f".//{tag}")) for name, tag in tags.items()}
        if not (title := fields["title"]):
            continue
        fields["title"] += "" if title[-1] in ".?!" else "."
        people = [
            (text_of(name.find("surname")), [each for each in text_of(name.find("given-names")) if each.isupper()])
            for name in entry.iter("name")
        ]
        for name_form, form in STYLES:
            names = ", ".join(
                name_form.format(surname=surname, letters="".join(given), initials=". ".join(given) + ".")
                for surname, given in people
            )
            yield key(read_entry(form.format(names=names, **fields))["title"]) == key(title)


def processor_seconds(pdfs: list[Path]) -> float:
    """The reader's whole process, on the longest PDF with a page from each of several others before it."""
    *others, longest = sorted(map(pypdfium2.PdfDocument, pdfs), key=len)
    joined, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    for document in others[: max(0, PAGES - len(longest))]:
        joined.import_pages(document, [1])
    joined.import_pages(longest)
    assert len(joined) == PAGES, f"The PDFs do not make up {PAGES} pages."
    joined.save(saved)
    times = []
    for _ in range(RUNS):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", child.__name__, "120", "2000000000"]
        subprocess.run(command, input=saved.getvalue(), capture_output=True, check=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return median(times)


def measure(files: dict[str, Path]) -> str:
    pdfs = {name: files[f"{name}.pdf"] for name in LENGTHS}
    texts = {name: read_document(pypdfium2.PdfDocument(path))["text"] for name, path in pdfs.items()}
    columns = []
    for lists in (
        {name: text["references"] for name, text in texts.items()},
        {name: find_references(text["content"]) for name, text in texts.items()},
    ):
        misses = [(abs(len(lists[name]) - length), length) for name, length in LENGTHS.items()]
        with_tei = [name for name in lists if f"{name}.tei.xml" in files]
        titles = [hit for name in with_tei for hit in titles_as_grobid(files[f"{name}.tei.xml"], lists[name])]
        cited = [bool(each["mentions"]) for references in lists.values() for each in references]
        near, exact = [miss <= length / 10 for miss, length in misses], [not miss for miss, _ in misses]
        columns.append([share(hits) for hits in (near, exact, titles, cited)])
    jats = [hit for name, path in files.items() if name.endswith(".nxml") for hit in titles_as_jats(path)]
    names = ["Lists within 10% of their length", "Lists of exactly their length", "Titles as in GROBID's files"]
    rows = [
        *zip([*names, "Entries with a mention"], *columns, ["9 in 10", "", "9 in 10", ""], strict=True),
        ("Titles as in the JATS files", "", share(jats), "9 in 10"),
        (f"Processor time for {PAGES} pages", f"{processor_seconds(list(pdfs.values())):.1f} s", "", "3 s"),
    ]
    head = "| | From the PDF | From text alone | Aim |\n|---|---|---|---|"
    return "\n".join([head, *(f"| {' | '.join(row)} |" for row in rows)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="put the table into docs/measurements.md")
    options = parser.parse_args()
    files = {path.name: path for folder in options.folders for path in folder.iterdir()}
    if missing := [f"{name}.pdf" for name in LENGTHS if f"{name}.pdf" not in files]:
        parser.error(f"the folders lack {', '.join(missing)}")
    manual.show("references", measure(files), write=options.write)


if __name__ == "__main__":
    main()
