import sys
import threading
import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from ideagene import server
from ideagene.demo import ensure_demo, first_page
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, ProductCommand


class Command(ProductCommand):
    help = "Run a sample project on this machine, in a database of its own."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port", type=int, default=server.DEFAULT_PORT, help="the port to listen on (default: %(default)s)"
        )

    def run(self, **options: Any) -> None:
        if not settings.DEMO:
            raise Refusal("Start the demo as `ideagene demo`, which gives it a database of its own.")
        ensure_demo()
        self.has_first_page = bool(first_page())
        server.serve(host=server.LOOPBACK, port=options["port"], on_ready=self.announce)

    def announce(self) -> None:
        url = server.site_origin() + "/"
        gain = "" if self.has_first_page else ", with the sample atlas that it lacks"
        self.show(Outcome({"url": url}, f"The demo is at {url}\nTo start it afresh{gain}, delete {settings.DATA_DIR}"))
        if sys.stdout.isatty() and not self.as_json:
            threading.Thread(target=_open_in_window, args=[url], daemon=True).start()


def _open_in_window(url: str) -> None:
    """A text browser would take over the terminal, so only a windowed one is started."""
    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        return
    if type(browser) not in (webbrowser.GenericBrowser, webbrowser.Elinks):
        browser.open(url)
