from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.pay.payments import pay_month
from annotation.pay.statements import Statement, describe_statement, read_month, statement_table, statements_of
from ideagene.errors import Refusal
from ideagene.files.csv import write_csv
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.projects.creation import get_project
from ideagene.projects.membership import get_past_or_present_member
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Show what people have earned by month, or record that a month was paid."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--month", metavar="YYYY-MM", help="only this month")
        parser.add_argument("--person", metavar="NAME", help="only this person")
        parser.add_argument("--paid", action="store_true", help="record what is due as paid; needs --month")
        parser.add_argument("--out", type=Path, metavar="FILE", help="write the totals as CSV")
        parser.add_argument("--lines", action="store_true", help="with --out: a row for each line of a statement")

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        month = None if options["month"] is None else read_month(options["month"])
        member = None if options["person"] is None else get_past_or_present_member(project, options["person"])
        if options["lines"] and not options["out"]:
            raise Refusal("--lines goes with --out.")
        if options["paid"]:
            if month is None:
                raise Refusal("--paid needs --month.")
            made = pay_month(project=project, month=month, people=[member] if member else None, by=None)
            self.progress(f"Recorded {count_of(len(made), 'payment')}.")
        found = statements_of(project, member=member, month=month)
        if options["out"]:
            options["out"].write_bytes(write_csv(*statement_table(found, by_line=options["lines"])))
        summary = "\n".join(line for each in found for line in _in_words(each)) or "No work is recorded."
        return Outcome({"statements": [*map(describe_statement, found)]}, summary)


def _in_words(statement: Statement) -> list[str]:
    lines = []
    for total in statement.totals:
        untimed = f", {total['items_without_time']:,} without a time" if total["items_without_time"] else ""
        work = f"{count_of(total['items'], 'item')}, {total['hours']} h{untimed}"
        money = "earned {earned}, paid {paid}, due {due} {currency}".format(**total) if total["currency"] else "no rate"
        mark = " (simulated)" * statement.member.user.is_simulated
        lines.append(f"{statement.month:%Y-%m}\t{statement.member}{mark}\t{work}\t{money}")
    return lines
