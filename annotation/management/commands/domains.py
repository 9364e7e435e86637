from argparse import ArgumentParser
from typing import Any

from annotation.routing import domains_by_member, set_domains
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.projects.creation import get_project
from ideagene.projects.membership import get_member


class Command(ProductCommand):
    help = "Show or set the domains that a member is asked about."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("name", metavar="NAME", help="the name that the member signs in with")
        parser.add_argument("domains", nargs="*", metavar="DOMAIN", help="these replace the member's domains")
        parser.add_argument("--all", action="store_true", help="ask the member about every domain")

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        member = get_member(project, options["name"])
        if options["domains"] and options["all"]:
            raise Refusal("Give either some domains or --all.")
        if options["domains"] or options["all"]:
            set_domains(member=member, domains=options["domains"], by=None)
        names = domains_by_member(project.pk).get(member.pk, [])
        summary = f"{member} is asked about {', '.join(names) or 'every domain'}."
        return Outcome({"name": str(member), "domains": names}, summary)
