"""Real Chromium. Most tests meet a server in this process, so that they can set the scene through the ORM."""

import os
import threading

import pytest
from django.core.wsgi import get_wsgi_application
from django.db import connection
from playwright.sync_api import expect, sync_playwright
from waitress.server import create_server

from ideagene.interpreter import with_large_stack
from tests.support import services
from tests.support.lab import signed_in

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    executable = services.chromium()
    # Playwright keeps an event loop in this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-quic", "--disable-lcd-text"])
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """Opens pages in separate profiles. A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []

    def open_page(base_url, **options):
        contexts.append(browser.new_context(base_url=base_url, viewport={"width": 1280, "height": 800}, **options))
        contexts[-1].on("weberror", lambda error: faults.append(str(error.error)))
        contexts[-1].on(
            "console",
            lambda line: "Content Security" in line.text and faults.append((line.page.url, line.location, line.text)),
        )
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def server_url(committing_db):
    django = get_wsgi_application()

    @with_large_stack
    def application(environ, start_response):
        response = django(environ, start_response)
        try:
            return list(response)
        finally:
            response.close()
            connection.close()

    server = create_server(application, host="127.0.0.1", port=0, threads=3)
    threading.Thread(target=server.run, daemon=True).start()
    yield f"http://127.0.0.1:{server.effective_port}"
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))


@pytest.fixture
def visit(server_url, new_page, settings):
    """Opens a page as a member who is signed in."""

    def as_member(member, path=None, **options):
        page = new_page(server_url, **options)
        session = signed_in(member).cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": server_url}])
        page.goto(path or member.project.get_absolute_url())
        return page

    return as_member
