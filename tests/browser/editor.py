"""Working the editor as a person does."""

from contextlib import contextmanager

from playwright.sync_api import expect


def begin(page, button="Annotate"):
    page.get_by_role("button", name=button, exact=True).click()
    page.wait_for_selector(".cursor")
    return page


def press(page, *keys):
    """Each argument is a named key, such as `Escape`, or a run of lower-case letters and digits."""
    for group in keys:
        for key in group if group.islower() or group.isdigit() else [group]:
            page.keyboard.press(key)


@contextmanager
def next_item(page):
    """Wait until the editor holds another screen."""
    page.evaluate("document.getElementById('editor').dataset.old = ''")
    yield
    page.wait_for_selector("#editor:not([data-old]) .cursor")


def wait_until_saved(page):
    expect(page.locator("#save-state")).to_have_text("saved")


def chosen(page):
    """The values of the radio buttons that are in play, in the screen's order."""
    return page.locator("#answer input[type=radio]:checked:visible").evaluate_all("all => all.map(i => i.value)")
