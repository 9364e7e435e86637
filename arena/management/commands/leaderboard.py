from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from arena.battles.votes import DIMENSIONS
from arena.leaderboard.ballots import Ballot
from arena.leaderboard.selection import DOUBTS, FILTERS, MODELS, PEOPLE, BoardInput, VoteFilter, load_whole_input
from arena.leaderboard.vote_files import read_ballots
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand
from ideagene.projects.creation import get_project
from ideagene.text import count_of

ROWS_PRINTED = {"wins": 10, "partings": 10}


class Command(ProductCommand):
    help = "Rank systems by Bradley-Terry Elo, from a file of battles or a project's votes."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", nargs="?", type=Path, metavar="FILE", help="CSV, XLSX or JSON with left, right and winner")
        add("--project", metavar="PROJECT", help="a project, instead of a file")
        add("--bootstrap", action="store_true", help="also give intervals from 1,000 resamples")
        add("--out", type=Path, metavar="DIR", help="also write the tables and votes as CSV, and the charts as SVG")
        add = parser.add_argument_group("which votes").add_argument
        add("--judges", choices=[PEOPLE, MODELS], type=str.lower, help="whose board (default: people, if any voted)")
        for name in FILTERS:
            add(f"--{name}", metavar="NAME", help=f"only the votes with this {name}")
        add("--dimension", choices=DIMENSIONS, type=str.lower, help="rank by this verdict instead of the overall one")
        add("--without", action="append", choices=list(DOUBTS), help="leave out such votes; may repeat")

    def handle(self, *args: Any, **options: Any) -> None:
        if (options["file"] is None) == (options["project"] is None):
            raise Refusal("Give either a file of battles or --project PROJECT.")
        self.needs_database = options["file"] is None
        super().handle(*args, **options)

    def run(self, **options: Any) -> Outcome:
        from arena.leaderboard.boards import build_board
        from arena.leaderboard.tables import export_files, report_tables

        warnings: list[str] = []
        if self.needs_database:
            loaded = load_whole_input(get_project(options["project"]))
        else:
            ballots, warnings = _read_file(options["file"])
            loaded = BoardInput(ballots, {})
        choice = VoteFilter(**{field.name: options[field.name] for field in fields(VoteFilter) if options[field.name]})
        board = build_board(
            loaded.ballots, choice, loaded.scores, with_bootstrap=options["bootstrap"], set_aside=loaded.set_aside
        )
        warnings += board.warnings
        if folder := options["out"]:
            folder.mkdir(parents=True, exist_ok=True)
            for name, content in export_files(board):
                (folder / name).write_bytes(content)
            self.progress(f"Wrote the tables, charts and votes to {folder}.")
        lines = [f"Warning: {warning}" for warning in warnings]
        for line in lines if self.as_json else []:
            self.progress(line)
        data = board.as_data()
        if board.standings:
            head = f"{count_of(data['battles'], 'vote')} on {count_of(len(data['systems']), 'system')}. {board.method}"
        else:
            head = "No vote meets these filters." if loaded.ballots else "There are no votes yet."
        texts = [table.as_text(ROWS_PRINTED.get(table.key)) for table in report_tables(board)]
        return Outcome(
            {**data, "warnings": warnings}, "\n\n".join(["\n".join([head, *board.selection.notes]), *texts, *lines])
        )


def _read_file(path: Path) -> tuple[list[Ballot], list[str]]:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give a table of battles. A release has one in arena/votes.csv.")
    with path.open("rb") as file:
        return read_ballots(file, path.name)
