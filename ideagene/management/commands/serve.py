from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from ideagene import server
from ideagene.accounts.links import issue_link, needs_first_admin
from ideagene.management.base import Outcome, ProductCommand
from ideagene.models import Link


class Command(ProductCommand):
    help = "Run the site."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default=server.LOOPBACK, help="address to listen on (default: loopback)")
        parser.add_argument(
            "--port", type=int, default=server.DEFAULT_PORT, help="the port to listen on (default: %(default)s)"
        )

    def run(self, **options: Any) -> None:
        if options["host"] not in (server.LOOPBACK, "localhost", "::1") and not settings.PUBLIC_ADDRESS:
            self.progress("Other machines are turned away until IDEAGENE_URL names the address that they use.")
        server.serve(host=options["host"], port=options["port"], on_ready=self.announce)

    def announce(self) -> None:
        url = server.site_origin() + reverse("home")
        lines = [f"IdeaGene is serving at {url}", f"Data folder: {settings.DATA_DIR}"]
        setup_url = None
        if needs_first_admin():
            setup_url = server.link_url(issue_link(Link.Purpose.SETUP))
            lines.append(f"Create the first admin (the link works once): {setup_url}")
        if settings.REDIS_URL:
            lines.append("Jobs go to Celery: keep `ideagene worker` running.")
        self.show(Outcome({"url": url, "setup_url": setup_url}, "\n".join(lines)))
