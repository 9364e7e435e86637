"""The list of rulings, an item's discussion, and the page on which a comment is changed."""

from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from annotation import access, comments
from annotation.discussion import casebook, items, rulings
from annotation.forms.discussion import CaseForm, CommentForm
from annotation.kinds import get_settling_kind, values_differ
from annotation.models import Item
from genomes.blinding import show_genomes
from genomes.genes.sheets import Column
from ideagene.access import member_of
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Member
from ideagene.text import whole_number
from ideagene.web.context_processors import help_url
from ideagene.web.http import paginate


@require_safe
def ruling_list(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_of(request, slug)
    items = rulings.rulings_for(member)
    if campaign_id := whole_number(request.GET.get("unread_in")):
        items = rulings.keep_to_unread(items, campaign_id)
    page = paginate(request, items)
    context = {"page": page, "items": rulings.show_listed(page, member)}
    return render(request, "annotation/discussion/rulings.html", context)


def legend_for(item: Item, member: Member) -> list[Column]:
    """Genomes are blinded separately, since a genome campaign may yet ask this person to write them."""
    legend = get_settling_kind(item.campaign).legend(item)
    visible = show_genomes(member, [column.genome.pk for column in legend])
    return [column for column in legend if column.genome.pk in visible]


@require_http_methods(["GET", "POST"])
def discuss(request: HttpRequest, item_id: int) -> HttpResponse:
    item, member = access.discussed_item_for(request, item_id)
    is_case = "lesson" in request.POST
    form = CommentForm(request.POST if request.method == "POST" and not is_case else None)
    case_form = CaseForm(request.POST if is_case else None)
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect(items.add_comment(item=item, by=member, **form.cleaned_data))
    if case_form.is_valid():
        with refusals_shown_in(case_form):
            case = casebook.save_case(item=item, by=member, **case_form.cleaned_data)
            messages.success(request, _("The case is in the casebook."))
            return redirect(case)
    context = _discussion_context(item, member) | {"form": form, "case_form": case_form}
    status = max(status_of(form), status_of(case_form))
    return render(request, "annotation/discussion/item.html", context, status=status)


def _discussion_context(item: Item, member: Member) -> dict[str, Any]:
    found, kind = items.discussion_of(item, member), get_settling_kind(item.campaign)
    answers = sum(entry.counts for entry in found.entries)
    rows = kind.describe(item, [entry.data for entry in found.entries]) if found.entries else []
    # A pilot compares its answers with each other, and any other page compares them with the ruling.
    compared = answers if item.campaign.is_pilot else len(found.entries)
    table = [(name, values, values_differ(values[:compared])) for name, values in rows]
    is_later = Q(position__gt=item.position) | Q(position=item.position, pk__gt=item.pk)
    later = items.discussable_items(member).filter(is_later, campaign=item.campaign)
    later = later.exclude(state=Item.State.SUPERSEDED).order_by("position", "pk")
    may_edit_cases = casebook.may_edit_cases(member)
    return {
        "item": item,
        "campaign": item.campaign,
        "help_url": help_url(member, "pilot-item" if item.campaign.is_pilot else "rulings"),
        "discussion": found,
        "history": found.entries,
        "table": table,
        "differences": [row for row in table if row[2]],
        "legend": legend_for(item, member),
        "following": later.first(),
        "may_edit_cases": may_edit_cases,
        "case": casebook.case_on(item) if may_edit_cases else None,
    }


@require_http_methods(["GET", "POST"])
def edit_comment(request: HttpRequest, comment_id: int) -> HttpResponse:
    comment = access.own_comment_for(request, comment_id)
    if "retract" in request.POST:
        comments.retract_comment(comment=comment)
        return redirect(comment)
    form = CommentForm(request.POST if request.method == "POST" else None, initial={"text": comment.text})
    if form.is_valid():
        with refusals_shown_in(form):
            comments.edit_comment(comment=comment, **form.cleaned_data)
            return redirect(comment)
    context = {"comment": comment, "form": form}
    return render(request, "annotation/discussion/comment.html", context, status=status_of(form))
