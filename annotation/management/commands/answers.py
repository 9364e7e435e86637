from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from annotation.campaigns.answers import describe_answers, list_answers
from annotation.work import withdrawal
from ideagene.db.transactions import batches
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.management.corrections import add_correction_options, make_correction
from ideagene.projects.creation import get_project
from ideagene.projects.membership import get_past_or_present_member


class Command(ProductCommand):
    help = "List one person's answers in a campaign, withdraw them or restore them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("name", metavar="NAME", help="a member, who may since have been removed")
        parser.add_argument(
            "--campaign", type=int, required=True, metavar="ID", help="the number in the campaign's address"
        )
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--withdraw", action="store_true", help="stop counting the answers; needs --reason")
        action.add_argument("--restore", action="store_true", help="count withdrawn answers again")
        parser.add_argument("--item", type=int, action="append", metavar="ID", help="only this item; may repeat")
        add_correction_options(parser)

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        member = get_past_or_present_member(project, options["name"])
        if not (campaign := project.campaigns.filter(pk=options["campaign"]).first()):
            raise Refusal(f"{project} has no campaign {options['campaign']}.")
        if options["withdraw"] or options["restore"]:
            correct = withdrawal.withdraw_answers if options["withdraw"] else withdrawal.restore_answers
            return make_correction(options, project, correct, campaign=campaign, member=member, items=options["item"])
        if options["item"] or options["reason"] or options["preview"]:
            raise Refusal("--item, --reason and --preview go with --withdraw or --restore.")
        pages = batches(list_answers(campaign, member).only("campaign"))
        rows = [row for page in pages for row in describe_answers(page, campaign, None)]
        lines = [f"{row.item}\t{row.title}\t{row.labels}{' (withdrawn)' * row.is_withdrawn}" for row in rows]
        return Outcome({"answers": [*map(asdict, rows)]}, "\n".join(lines) or f"{member} has answered nothing here.")
