from argparse import ArgumentParser
from typing import Any

from annotation.agreement import measure_campaign
from annotation.kinds import kind_of
from annotation.models import Campaign
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand


class Command(ProductCommand):
    help = "Show how well a campaign's annotators agreed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--campaign", required=True, type=int, metavar="ID")

    def run(self, **options: Any) -> Outcome:
        campaign = Campaign.objects.filter(pk=options["campaign"]).first()
        if campaign is None:
            raise Refusal(f"There is no campaign with the id {options['campaign']}.")
        fields = measure_campaign(campaign).fields
        # The top-level keys are those of the kind's first field, which is its main one.
        main = kind_of(campaign).agreement_fields[0]
        summary = "\n".join(f"{name:<10}{_in_words(figures)}" for name, figures in fields.items())
        return Outcome({"field": main, **fields[main], "fields": fields}, summary)


def _in_words(figures: dict[str, Any]) -> str:
    parts = [f"n = {figures['pairable_items']:,}"]
    if figures["percent_agreement"] is not None:
        parts.append(f"raw {figures['percent_agreement']:.1%}")
    if figures["undefined"]:
        return ", ".join([*parts, f"alpha undefined: {figures['undefined']}"])
    interval = " [{:.2f}, {:.2f}]".format(*figures["alpha_ci"]) if figures["alpha_ci"] else ""
    parts.append(f"alpha {figures['alpha']:.3f}{interval}")
    return ", ".join([*parts, f"Fleiss {figures['fleiss_kappa']:.3f}", f"AC1 {figures['gwet_ac1']:.3f}"])
