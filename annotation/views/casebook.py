"""The casebook's page, its drawer on the labelling screen, and the page of one case."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from annotation import access
from annotation.discussion import casebook
from annotation.forms.discussion import CaseForm
from annotation.kinds import get_kind
from annotation.views.discussion import legend_for
from ideagene.access import member_of
from ideagene.forms import refusals_shown_in, status_of
from ideagene.text import clean_line
from ideagene.web.editor import mark_for_editor
from ideagene.web.http import is_fragment, paginate

CASES_ON_A_PAGE = 10


@require_safe
def case_list(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_of(request, slug)
    kind, words = clean_line(request.GET.get("kind", "")), request.GET.get("q", "")
    cases = casebook.cases_for(member, kind)
    page = paginate(request, casebook.search_cases(cases, words), CASES_ON_A_PAGE)
    context: dict[str, object] = {
        "page": page,
        "cases": casebook.show_lessons(page, member),
        "kind": kind,
        "words": words,
    }
    if is_fragment(request):
        own = member.rulings.filter(origin=None, conflict__item__is_trial=False)
        context["last_ruling"] = own.select_related("conflict").order_by("pk").last()
        return mark_for_editor(render(request, "annotation/casebook/found.html", context))
    context["to_review"] = casebook.cases_to_review(casebook.cases_for(member) if kind else cases, member)
    return render(request, "annotation/casebook/list.html", context)


@require_http_methods(["GET", "POST"])
def case(request: HttpRequest, case_id: int) -> HttpResponse:
    found, member = access.case_for(request, case_id)
    item = found.case.item
    if is_fragment(request):
        return mark_for_editor(render(request, "annotation/casebook/ruling.html", {"found": found, "in_drawer": True}))
    if "remove" in request.POST:
        casebook.remove_case(case=found.case, by=member)
        return redirect(found.case)
    form = CaseForm(request.POST if request.method == "POST" else None, initial={"lesson": found.case.lesson})
    if form.is_valid():
        with refusals_shown_in(form):
            saved = casebook.save_case(item=item, by=member, **form.cleaned_data)
            messages.success(request, _("The case is in the casebook."))
            return redirect(saved)
    has_labels = found.ruling and not found.ruling.excludes
    context = {
        "found": found,
        "item": item,
        "labels": get_kind(item.campaign).describe(item, [found.ruling.data]) if found.ruling and has_labels else [],
        "legend": legend_for(item, member),
        "case_form": form if casebook.may_edit_cases(member) else None,
    }
    return render(request, "annotation/casebook/case.html", context, status=status_of(form))
