from html.parser import HTMLParser

from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotation.guidelines import changes_between, current_guideline, publish_guideline
from annotation.models import Guideline
from annotation.work import adjudication
from tests.support.editor import HTMX, page
from tests.support.flags import call
from tests.support.lab import answer, lease, signed_in, submit

NOTICE = "The guidelines have changed since version"
UNSAFE = """# <script>one()</script>

<img src=x onerror=two()> <iframe src="/"></iframe> <style>p{}</style>

[a](javascript:three()) [b](JaVaScRiPt&#58;four()) <vbscript:five> [c](data:text/html,six) ![d](/seven.png)

[e](/fine "x\\" onclick=\\"eight()") **bold**

```"><script>nine()</script>
```
"""


def publish(lab, more, note=""):
    current = current_guideline(lab.project.pk, "diff")
    text = f"{current.text}\n\n{more}"
    return publish_guideline(kind="diff", text=text, note=note, after_version=current.version, by=lab.lead)


def shown(old, new):
    marks = {"same": "{}", "added": "[+{}]", "removed": "[-{}]"}
    changes = changes_between(old, new)
    return [(c.section, " ".join(marks[run.what].format(run.text) for run in c.runs)) for c in changes]


def test_changes_are_shown_by_word_under_their_heading_and_rewrapping_is_none():
    old = "# Roles\nA niche is the\nsetting of a work.\n\n## Fates\n- kept\n- lost for good\n\nGone soon."
    new = "# Roles\n\nA niche is the setting\nof a work.\n\n## Fates\n- kept\n- lost for now\n\nQuite another thing."

    assert shown(old, new) == [
        ("Fates", "- lost for [-good] [+now]"),
        ("Fates", "[-Gone soon.]"),
        ("Fates", "[+Quite another thing.]"),
    ]


@given(*[st.lists(st.sampled_from(["a", "b", "c", "-", "#", "\n", "\n\n"]), max_size=30).map(" ".join)] * 2)
def test_the_changes_account_for_every_word(old, new):
    runs = [run for change in changes_between(old, new) for run in change.runs]
    added, removed = (
        [w for run in runs if run.what == what for w in run.text.split()] for what in ("added", "removed")
    )

    assert sorted(old.split() + added) == sorted(new.split() + removed)


def test_texts_at_the_size_limit_are_compared_by_whole_passages():
    items = [f"- {number}" for number in range(20_000)]

    assert shown("\n".join(items), "\n".join([*items[1:], "- end"])) == [("", "[-- 0]"), ("", "[+- end]")]
    assert len(changes_between("a b " * 50_000, "b a c " * 30_000)) == 2


def test_the_notice_stays_until_a_person_has_looked_and_covers_every_version_since(lab):
    campaign = lab.campaign(steps=5)
    ann = signed_in(lab.ann)
    held = lease(campaign, lab.ann)
    publish(lab, "First addition.", "On hybrids.")
    third = publish(lab, "Second addition.")

    def screen(member):
        return page(signed_in(member), "assignment", lease(campaign, member)).text

    assert NOTICE not in screen(lab.ann)
    submit(held)
    assert f"{NOTICE} 1" in screen(lab.ann)
    answer(campaign, lab.ann)
    assert f"{NOTICE} 1" in screen(lab.ann)
    assert NOTICE not in screen(lab.bob)

    text = ann.post(reverse("guideline-look", args=[third.pk]) + "?since=1", headers=HTMX).text

    assert all(part in text for part in ("On hybrids.", "First addition.</ins>", "Second addition.</ins>"))
    assert NOTICE not in screen(lab.ann)
    publish(lab, "Third addition.")
    answer(campaign, lab.ann)
    assert f"{NOTICE} 3" in screen(lab.ann)


def test_adjudicators_get_the_notice_too(lab):
    campaign = lab.campaign(steps=2)
    for member, driver in 2 * [(lab.ann, "mechanism"), (lab.bob, "niche")]:
        answer(campaign, member, driver=driver)
    adjudication.skip_conflict(hearing=adjudication.next_hearing(campaign=campaign, member=lab.judge))
    publish(lab, "More.")

    hearing = adjudication.next_hearing(campaign=campaign, member=lab.judge)

    assert NOTICE in page(signed_in(lab.judge), "conflict", hearing.conflict).text


def test_a_preview_shows_the_text_and_its_changes_and_publishes_nothing(lab):
    lead, url = signed_in(lab.lead), reverse("guideline-edit", args=[lab.project.slug, "diff"])
    form = {
        "text": current_guideline(lab.project.pk, "diff").text + "\n\nBe **brief**.",
        "after_version": 1,
        "note": "Why.",
    }

    text = lead.post(url, form | {"preview": ""}).text

    assert all(part in text for part in ("<strong>brief</strong>", "Be **brief**.</ins>", "Be **brief**.</textarea>"))
    assert Guideline.objects.count() == 1
    assert "What changed since version 1" in lead.post(url, form, follow=True).text
    assert Guideline.objects.get(version=2).note == "Why."


def markup_in(html):
    """The tags, the names of their attributes, and where their links lead."""
    found = set()

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.update([tag, *(name for name, _ in attributes), dict(attributes).get("href")])

    Reader().feed(html)
    return found - {None}


def test_markup_in_guidelines_and_notes_stays_text_wherever_it_is_shown(lab):
    lead, edit = signed_in(lab.lead), reverse("guideline-edit", args=[lab.project.slug, "diff"])
    form = {"text": UNSAFE, "note": UNSAFE, "after_version": 1}
    preview = lead.post(edit, form | {"preview": ""}).text
    url = lead.post(edit, form).url
    shown_in = [lead.get(url, headers=HTMX).text, *(text.split("<main")[1] for text in (preview, lead.get(url).text))]

    for html in shown_in:
        markup = markup_in(html)
        assert markup >= {"strong", "/fine", "ins", "del"}
        assert not markup & {"script", "img", "iframe", "style", "src", "onerror", "onclick"}
        assert not [link for link in markup if ":" in link]
        assert "&lt;script&gt;one()" in html


def test_the_api_cleans_and_limits_guidelines_as_the_page_does(lab):
    def post(status, **body):
        return call(lab.lead, "projects/lab/guidelines/diff/", {"after_version": 1} | body, status)

    assert "200,000" in str(post(400, text="x" * 200_001))
    assert "2,000" in str(post(400, text="Read both.", note="x" * 2_001))
    assert "empty" in str(post(400, text="\u200b"))
    assert post(200, text="Read\r\nboth.\u202e")["text"] == "Read\nboth."
