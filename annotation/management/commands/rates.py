from argparse import ArgumentParser
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from annotation.models import Rate
from annotation.pay import rates
from annotation.pay.payments import warn_of_changed_months
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.models import Project
from ideagene.projects.creation import get_project
from ideagene.projects.membership import get_past_or_present_member


class Command(ProductCommand):
    help = "List the project's rates of pay, set one or remove one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--set", nargs=2, metavar=("AMOUNT", "CURRENCY"), help="set a rate; needs --per and --from")
        action.add_argument("--remove", type=int, metavar="ID", help="remove this rate")
        parser.add_argument("--per", choices=Rate.Unit.values, help="what the amount pays for")
        parser.add_argument(
            "--from", metavar="YYYY-MM-DD", help="the rate's first day; a like rate that starts on this day is replaced"
        )
        parser.add_argument("--work", default="", help="a kind, adjudication or training; by default, any")
        parser.add_argument("--person", metavar="NAME", help="whose rate it is (default: everyone's)")

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        if options["set"]:
            _set_rate(project, options)
        elif any(options[name] for name in ("per", "from", "work", "person")):
            raise Refusal("--per, --from, --work and --person go with --set.")
        elif options["remove"] is not None:
            if not (rate := project.rates.filter(pk=options["remove"]).first()):
                raise Refusal(f"{project} has no rate {options['remove']}.")
            rates.remove_rate(rate=rate, by=None)
        if (options["set"] or options["remove"]) and (warning := warn_of_changed_months(project)):
            self.progress(warning)
        rows = [*map(rates.describe_rate, rates.list_rates(project))]
        lines = [
            f"{row['id']}\t{row['person'] or 'everyone'}\t{row['work'] or 'any work'}\t"
            f"{row['amount']} {row['currency']} per {row['unit']}\tfrom {row['valid_from']}"
            for row in rows
        ]
        return Outcome({"rates": rows}, "\n".join(lines) or f"{project} has no rates.")


def _set_rate(project: Project, options: dict[str, Any]) -> None:
    if not (options["per"] and options["from"]):
        raise Refusal("--set needs --per and --from.")
    amount, currency = options["set"]
    try:
        values = {"amount": Decimal(amount), "currency": currency, "unit": options["per"]}
        day = date.fromisoformat(options["from"])
    except InvalidOperation:
        raise Refusal(f"The amount {amount!r} is no number. Write it as in 22.50.") from None
    except ValueError:
        raise Refusal(f"--from takes a day such as 2030-03-01, and not {options['from']!r}.") from None
    member = None if options["person"] is None else get_past_or_present_member(project, options["person"])
    scope = {"member": member, "work": options["work"], "valid_from": day}
    rates.save_rate(rate=project.rates.filter(**scope).first() or Rate(project=project, **scope), by=None, **values)
