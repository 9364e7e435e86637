"""The options that the commands for papers and for references share."""

from argparse import ArgumentParser, _ArgumentGroup
from collections.abc import Iterable
from typing import Any

from ideagene.text import whole_number


def paper_id(text: str) -> int:
    if (number := whole_number(text)) is None:
        raise ValueError(text)
    return number


DETAIL_HELP = {
    "title": "the full title",
    "short_name": "what pictures and lists call it, such as BERT",
    "year": "the year of publication",
    "authors": "the authors, with ; between them",
    "venue": "the journal or conference",
    "doi": "the DOI",
    "arxiv_id": "the arXiv id",
    "abstract": "the abstract",
}


def add_details(parser: ArgumentParser, names: Iterable[str], description: str) -> _ArgumentGroup:
    group = parser.add_argument_group("details", description)
    for name in names:
        group.add_argument(f"--{name.replace('_', '-')}", help=DETAIL_HELP[name])
    return group


def read_details(options: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    details = {name: options[name] for name in names if options[name] is not None}
    if "authors" in details:
        details["authors"] = details["authors"].split(";")
    if "year" in details:
        # What is no number becomes a year that is refused.
        details["year"] = (whole_number(str(details["year"])) or 0) if details["year"] else None
    return details
