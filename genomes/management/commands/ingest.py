from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from genomes.importing import ingest
from genomes.importing.choices import parse_choices
from genomes.importing.differences import Comparison
from genomes.importing.encodings import EncodingReport
from genomes.importing.text_matches import describe_match
from genomes.importing.uploads import preview_files
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.management.corrections import add_correction_options
from ideagene.models import Project
from ideagene.projects.creation import get_or_create_project, get_project
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Import files or folders into a project, which is made if it is new."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument(
            "paths", metavar="PATH", nargs="+", type=Path, help="a file or a folder; formats are found from the content"
        )
        parser.add_argument("--update", action="store_true", help="take the file's side where it differs")
        parser.add_argument("--wording-only", action="store_true", help="the changed genes still say the same")
        parser.add_argument("--only-known", action="store_true", help="leave out a full text that matches no paper")
        parser.add_argument("--encoding", metavar="NAME", default="", help="the files' encoding, in place of a guess")
        parser.add_argument(
            "--column", metavar="FIELD=HEADING", action="append", default=[], help="a table's column for a field"
        )
        add_correction_options(parser)

    def run(self, **options: Any) -> Outcome:
        project = cache(lambda: get_or_create_project(options["project"]))
        announce = cache(lambda name: self.progress(f"Reading {name}" if name in names else name))
        choices = parse_choices(options["encoding"], options["column"])
        files = [replace(file, choices=choices) for file in ingest.find_files(options["paths"])]
        names = {file.name for file in files}
        if options["only_known"]:
            files = [replace(file, destination="known") for file in files]
        update = {name: options[name] for name in ("update", "wording_only", "reason")}
        if not options["update"] and any(update.values()):
            raise Refusal("`--wording-only` and `--reason` go with `--update`.")
        if options["preview"]:
            return _preview(get_project(options["project"]), files, options["update"])
        tally = ingest.ingest(files=files, project=project, report=lambda _, name: announce(name), **update)
        summary, counts = ingest.report_import(project(), tally)
        compared, ids = ingest.report_update(tally)
        differences = [each.as_json() for each in tally.differences]
        can_update = not options["update"] and any(not each.obstacle for each in tally.differences)
        lines = [
            *map(describe_match, tally.texts),
            *(_describe_guess(name, encoding) for name, encoding in tally.guessed_encodings.items()),
            *(f"Warning: {warning}" for warning in tally.warnings),
            *(f"{'Updated' if each.is_taken else 'Differs'}: {each.file}: {each}" for each in tally.differences),
            *(tally.update["effects"] if tally.update else []),
            compared + " `--update` takes the file's side." * can_update,
            f"This is import {tally.batch.pk}." if tally.batch else "",
            summary,
        ]
        notes = {"texts": tally.texts, "warnings": tally.warnings, "errors": tally.errors}
        return Outcome(
            {**counts, **ids, "differences": differences, "guessed_encodings": tally.guessed_encodings, **notes},
            "\n".join(filter(None, lines)),
            failure="\n".join(["These files were not imported:", *tally.errors]) if tally.errors else "",
        )


def _preview(project: Project, files: list[ingest.File], update: bool) -> Outcome:
    comparison = Comparison(project, update=update)
    found = preview_files(project, files, lambda *_: None, comparison)
    differences = comparison.differences()
    texts = [text for file in found for text in file.get("texts", ())]
    lines = [
        *(line for file in found for line in _describe_file(file)),
        *map(describe_match, texts),
        *(f"Warning: {text['file']}: {text['warning']}" for text in texts if text["warning"]),
        *(f"Differs: {each.file}: {each}" for each in differences),
        "Nothing was changed.",
    ]
    return Outcome({"files": found, "differences": [each.as_json() for each in differences]}, "\n".join(lines))


def _describe_file(file: dict[str, Any]) -> Iterator[str]:
    yield f"{file['name']}: {file.get('error') or count_of(file['records'], 'record')}"
    if file["table"] and file["table"]["fields"]:
        yield "  Columns: " + ", ".join(f"{field}={heading}" for field, heading in file["table"]["fields"].items())
    if file["encoding"] and file["encoding"]["words"]:
        yield f"  Read as {file['encoding']['name']}: {', '.join(file['encoding']['words'])}"


def _describe_guess(name: str, encoding: EncodingReport) -> str:
    words = f" Check these words: {', '.join(encoding['words'])}." if encoding["words"] else ""
    advice = "If that is wrong, import it again with `--encoding NAME --update`."
    return f"{name} was read as {encoding['name']}, which is a guess.{words} {advice}"
