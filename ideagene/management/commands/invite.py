from argparse import ArgumentParser
from typing import Any

from ideagene.accounts.users import issue_token
from ideagene.mail.outbox import delivery_of, send_now
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.management.mail import describe_link
from ideagene.models import Role
from ideagene.projects.creation import get_project
from ideagene.projects.membership import invite
from ideagene.server import link_url


class Command(ProductCommand):
    help = "Add a person to a project and print their single-use link, which is also mailed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("name", metavar="NAME", help="the name that they sign in with")
        parser.add_argument(
            "--role",
            action="append",
            required=True,
            type=str.lower,
            choices=Role.values,
            help="what they may do; may repeat",
        )
        parser.add_argument(
            "--email",
            default="",
            metavar="ADDRESS",
            help="where mail to them goes; it also corrects a member's address",
        )
        parser.add_argument("--token", action="store_true", help="also make an API token, which works at once")

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        invitation = invite(project=project, name=options["name"], roles=options["role"], email=options["email"])
        member = invitation.member
        url = link_url(invitation.secret)
        token = issue_token(user=member.user, name="From the invitation") if options["token"] else None
        send_now([invitation.mail])
        mail = delivery_of(invitation.mail)
        summary = f"{member} is {' and '.join(member.roles)} in {project}.\n{describe_link(url, mail)}"
        person = {"name": str(member), "email": member.known_address, "roles": member.roles}
        return Outcome(
            {**person, "url": url, "token": token, "mail": mail},
            f"{summary}\nAPI token: {token}" if token else summary,
        )
