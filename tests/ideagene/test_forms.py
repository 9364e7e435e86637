"""A page that has been open for a while does not undo what was saved meanwhile."""

import re
from datetime import date
from decimal import Decimal
from html import unescape

from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from annotation.campaigns.custom_questions import add_question
from annotation.forms.campaigns import EditSettingsForm
from annotation.models import Rate
from annotation.pay.rates import save_rate
from annotation.routing import change_plan
from genomes.forms import PaperForm
from ideagene.projects.membership import deactivate
from tests.support import samples
from tests.support.arena import propose, question
from tests.support.custom_questions import LEAP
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


def old_page(lab, route, *arguments):
    """Returns a function that sends the form of this page as it is now."""
    client, url = signed_in(lab.lead), reverse(route, args=arguments)
    shown = shown_in(client.get(url).text)

    def send(to=url, **fields):
        return client.post(to, {"shown": shown} | fields)

    return send


def test_the_other_pages_that_edit_several_values_send_their_checksums(lab):
    campaign, proposal = lab.campaign(), propose(question(lab), "north")
    add_question(campaign=campaign, by=lab.lead, **LEAP)
    pay = {"amount": Decimal(20), "unit": Rate.Unit.values[0], "currency": "EUR", "valid_from": date(2020, 1, 1)}
    rate = save_rate(rate=Rate(project=lab.project), by=lab.lead, **pay)
    pages = {
        "question-edit": ([proposal.question_id], "title"),
        "proposal-move": ([proposal.pk], "setting"),
        "system": ([proposal.system_id], "authors"),
        "campaign-custom-question": ([campaign.pk, "leap"], "wording"),
        "pay-rate": ([rate.pk], "amount"),
        "entities": ([lab.project.slug], "ignored"),
    }
    client = signed_in(lab.lead)

    for route, (arguments, field) in pages.items():
        url = reverse(route, args=arguments)
        assert field in QueryDict(shown_in(client.get(url).text)), route
        refused = client.post(url, {"shown": f"{field}=1", field: "1", "action": "build"})
        assert "Someone changed this meanwhile" in refused.text, route


def test_the_lineages_dialog_keeps_a_newer_domain_and_asks_before_it_replaces_a_title(lab):
    lab.ingest(samples.lineage())
    lineage = lab.project.lineages.get()
    mine = {"title": "Mine", "domain": lineage.domain, "question": lineage.question}
    send, to = old_page(lab, "lineage-edit", lineage.pk), reverse("lineage-describe", args=[lineage.pk])
    send(to, **mine | {"title": "Theirs", "domain": "newer"})

    refused = send(to, **mine)

    assert 'value="newer"' in refused.text and lab.project.lineages.get().title == "Theirs"
    send(to, **mine | {"domain": "newer", "shown": shown_in(refused.text)})
    assert lab.project.lineages.values_list("title", "domain").get() == ("Mine", "newer")


def test_an_old_page_does_not_give_back_a_role(lab):
    person = lab.member("second", "admin", "viewer")
    send, to = old_page(lab, "member-edit", person.pk), reverse("member-roles", args=[person.pk])
    send(to, roles=["viewer"])

    for ticked in (["admin", "viewer"], ["admin", "viewer", "curator"]):
        send(to, roles=ticked)
        person.refresh_from_db()
        assert person.roles == ["viewer"]


def test_a_quota_that_the_page_had_no_field_for_stays(lab):
    campaign = lab.campaign()
    send = old_page(lab, "campaign-workload", campaign.pk)
    late = lab.member("late", "annotator")
    change_plan(campaign=campaign, by=lab.lead, quotas={late: 3})

    send(routes_by_domain="False", quota=9)

    campaign.refresh_from_db()
    assert (campaign.quota, campaign.quota_of(late.pk)) == (9, 3)


def test_a_closed_campaigns_page_leaves_the_quota_alone_once_it_is_open_again(lab):
    campaign = lab.campaign()
    change_plan(campaign=campaign, by=lab.lead, quota=9)
    lab.project.campaigns.update(status="closed")
    send = old_page(lab, "campaign-workload", campaign.pk)
    lab.project.campaigns.update(status="open")

    send(routes_by_domain="True")

    assert lab.project.campaigns.values_list("routes_by_domain", "quota").get() == (True, 9)


def test_renaming_a_campaign_keeps_a_chosen_annotator_who_is_deactivated(lab):
    campaign = lab.campaign(annotators=[lab.ann, lab.bob, lab.cat])
    deactivate(member=lab.cat, by=lab.lead)

    old_page(lab, "campaign-settings", campaign.pk)(name="New", lease_minutes=60, annotators=[lab.ann.pk, lab.bob.pk])

    assert (lab.project.campaigns.get().name, campaign.annotators.count()) == ("New", 3)
