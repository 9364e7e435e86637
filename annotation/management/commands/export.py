from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.campaigns.export import write_export
from annotation.models import Campaign
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand
from ideagene.models import Event
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Write a campaign's items with all answers, rulings and gold as JSON Lines."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--campaign", type=int, required=True, metavar="ID", help="the number in the campaign's address"
        )
        parser.add_argument(
            "--out", type=Path, required=True, metavar="FILE", help="the file to write, which must not exist yet"
        )

    def run(self, **options: Any) -> Outcome:
        campaign = Campaign.objects.filter(pk=options["campaign"]).first()
        if campaign is None:
            raise Refusal(f"There is no campaign {options['campaign']}.")
        out: Path = options["out"]
        with out.open("xb") as file:
            try:
                items = write_export(campaign, file)
                file.flush()
            except BaseException:
                out.unlink()
                raise
        Event.record(campaign.project_id, None, "campaign.exported", campaign=campaign.pk)
        return Outcome({"items": items, "file": str(out)}, f"Wrote {count_of(items, 'item')} to {out}.")
