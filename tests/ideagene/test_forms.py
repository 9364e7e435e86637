"""A page that has been open for a while does not undo what was saved meanwhile."""

import re
from html import unescape

from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from annotation.forms.campaigns import EditSettingsForm
from genomes.forms import PaperForm
from tests.support.lab import signed_in


def shown_in(html):
    return unescape(re.search(r'name="shown" value="([^"]*)"', html)[1])


def test_a_field_that_both_changed_is_refused_once(lab):
    client, url, user = signed_in(lab.lead), reverse("profile"), lab.lead.user
    shown = shown_in(client.get(url).text)
    client.post(url, {"shown": shown, "credit_name": "Theirs", "time_zone": "Asia/Tokyo"})

    refused = client.post(url, {"shown": shown, "credit_name": "Mine"})

    user.refresh_from_db()
    assert "Someone changed this meanwhile" in refused.text and user.credit_name == "Theirs"
    assert 'value="Mine"' in refused.text and 'value="Asia/Tokyo" selected' in refused.text
    client.post(url, {"shown": shown_in(refused.text), "credit_name": "Mine", "time_zone": "Asia/Tokyo"})
    user.refresh_from_db()
    assert user.credit_name == "Mine"


def test_ticks_that_were_left_alone_take_the_newer_values(lab):
    annotator = lab.member("chosen", "annotator")
    old = {"name": "Old", "lease_minutes": 60, "shows_rulings": True, "annotators": []}
    shown = shown_in(EditSettingsForm(None, lab.project, initial=old).shown_input())
    sent = QueryDict(urlencode({"shown": shown, "name": "Mine", "lease_minutes": 60, "shows_rulings": "on"}))

    form = EditSettingsForm(sent, lab.project, initial=old | {"shows_rulings": False, "annotators": [annotator]})

    assert form.is_valid()
    saved = form.cleaned_data
    assert (saved["name"], saved["shows_rulings"], list(saved["annotators"])) == ("Mine", False, [annotator])


def test_a_browsers_line_ends_are_no_change():
    old = {"title": "Old", "authors": "Ann\nBen", "year": 2015}
    shown = shown_in(PaperForm(initial=old).shown_input())
    sent = QueryDict(urlencode({"shown": shown, "title": "Mine", "authors": "Ann\r\nBen", "year": 2015}))

    form = PaperForm(sent, initial=old | {"authors": "Ann", "year": None})

    assert form.is_valid()
    assert [form.cleaned_data[name] for name in ("title", "authors", "year")] == ["Mine", ["Ann"], None]
