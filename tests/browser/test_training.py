import re

from playwright.sync_api import expect

from tests.annotation.training.conftest import REASON, Course
from tests.support.lab import Lab


def test_a_practice_item_leads_to_its_feedback_and_on_to_real_work(visit):
    course = Course(Lab())
    course.use("practice", course.gold[:1])
    page = visit(course.lab.cat)

    page.get_by_role("button", name="Practise").click()
    expect(page.get_by_text("This is a practice item")).to_be_visible()
    page.get_by_role("button", name="Can't tell").click()
    page.get_by_label("What is missing or unclear?").fill("All of it.")
    page.keyboard.press("Control+Enter")

    expect(page.get_by_text(REASON)).to_be_visible()
    page.get_by_role("button", name="Start the real work").click()
    expect(page).to_have_url(re.compile(r"/assignments/\d+/$"))
    expect(page.get_by_text("This is a practice item")).to_have_count(0)
