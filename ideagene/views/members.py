"""The People page: inviting someone, and changing, reminding or removing a member."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST

from ideagene import access
from ideagene.accounts import links
from ideagene.accounts.users import may_manage_account
from ideagene.forms import AddressForm, InviteForm, RolesForm, refusals_shown_in, status_of
from ideagene.mail.outbox import deliveries_to_show, delivery_of
from ideagene.models import Member, Role
from ideagene.projects import membership, reminders
from ideagene.projects.people_list import list_people
from ideagene.text import whole_number
from ideagene.web.http import link_address
from ideagene.web.secrets import redirect_with_secret, secret_to_show

# What an admin is told of a reminder, by what happened.
REMINDED = {
    "mailed": (messages.SUCCESS, "A mail goes to {}."),
    "on_home": (messages.SUCCESS, "The reminder shows on the Home of {}. No mail goes to them."),
    "too_soon": (messages.INFO, "Already reminded in the last 12 hours: {}."),
    "without_work": (messages.INFO, "No work waits for {}."),
    "out_of_reach": (messages.WARNING, "Not yet signed in, and not reached by mail: {}. Hand each a new link."),
}


@require_http_methods(["GET", "POST"])
def members(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_in(form):
            if question := _ask_first(request, admin, **form.cleaned_data):
                return question
            invitation = membership.invite(project=admin.project, by=admin, **form.cleaned_data)
            return _show_link(request, admin, invitation.secret)
    people = list_people(admin.project, show=request.GET.get("show", ""), search=request.GET.get("q", ""))
    context: dict[str, object] = {"form": form, "people": people}
    if secret := secret_to_show(request):
        with suppress(links.DeadLink):
            link = links.find_link(secret)
            context |= {
                "link": link,
                "link_url": link_address(request, secret),
                "link_is_local": settings.PUBLIC_ADDRESS is None,
                "link_sets_password": links.sets_password(link),
                "link_mail": delivery_of(link.mails.order_by("pk").last()),
            }
    return render(request, "ideagene/projects/members.html", context, status=status_of(form))


def _ask_first(
    request: HttpRequest, admin: Member, name: str, roles: Collection[str], email: str = ""
) -> HttpResponse | None:
    """The page that says which existing account would get access, unless the admin has just confirmed that."""
    known = membership.find_known_account(name=name, roles=roles, email=email, by=admin)
    if known is None or request.POST.get("confirmed") == str(known.account.pk):
        return None
    context = vars(known) | {"roles": roles, "email": email}
    return render(request, "ideagene/projects/confirm_invitation.html", context)


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, member_id: int) -> HttpResponse:
    """One person's page. Its own form changes their address."""
    person, admin = access.load_member(request, member_id)
    form = AddressForm(request.POST if "email" in request.POST else None, initial={"email": person.known_address})
    if form.is_valid():
        with refusals_shown_in(form):
            mail = membership.set_member_address(member=person, by=admin, **form.cleaned_data)
            message = f"The address of {person} is saved." + (" Their invitation goes to it." if mail else "")
            return _redirect_after_change(request, admin, message)
    context = {
        "person": person,
        "form": form,
        "roles": Role.choices,
        "roles_form": RolesForm(initial={"roles": person.roles}),
        "may_manage": person.status != Member.Status.ASKED and may_manage_account(admin.user, person.user),
        "delivery": deliveries_to_show(admin.project).get(person.pk),
    }
    return render(request, "ideagene/projects/member.html", context, status=status_of(form))


@require_POST
def remind(request: HttpRequest, member_id: int) -> HttpResponse:
    person, admin = access.load_member(request, member_id)
    return _remind(request, admin, [person])


@require_POST
def remind_many(request: HttpRequest, slug: str) -> HttpResponse:
    """Remind the people whose ids are posted as `member`, or else all who are silent."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if ids := [whole_number(each) or 0 for each in request.POST.getlist("member")]:
        return _remind(request, admin, admin.project.members.filter(pk__in=ids).order_by("user__key"))
    return _remind(request, admin, reminders.silent_members(admin))


def _remind(request: HttpRequest, admin: Member, people: Iterable[Member]) -> HttpResponse:
    """Go back to the page that `next` names, or else to Home."""
    reminded: Mapping[str, Any] = reminders.remind(members=people, by=admin)
    for outcome, (level, message) in REMINDED.items():
        if names := reminded[outcome]:
            more = f" and {len(names) - 8} more" if len(names) > 9 else ""
            messages.add_message(request, level, message.format(", ".join(names[:8] if more else names) + more))
    if not any(reminded.values()):
        messages.info(request, "Nobody is silent.")
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else admin.project)


def _show_link(request: HttpRequest, admin: Member, secret: str) -> HttpResponse:
    return redirect_with_secret(request, reverse("members", args=[admin.project.slug]), secret)


def _redirect_after_change(request: HttpRequest, admin: Member, message: str) -> HttpResponse:
    messages.success(request, message)
    still_admin = Member.objects.active().filter(pk=admin.pk, is_admin=True).exists()
    return redirect("members", admin.project.slug) if still_admin else redirect("home")


@require_POST
def set_roles(request: HttpRequest, member_id: int) -> HttpResponse:
    person, admin = access.load_member(request, member_id)
    form = RolesForm(request.POST, initial={"roles": person.roles})
    if form.has_error("roles", "outdated"):
        messages.error(request, "Someone changed the roles meanwhile. Check them, then save again.")
        return redirect("member-edit", person.pk)
    membership.set_roles(member=person, roles=form["roles"].data, by=admin)
    return _redirect_after_change(request, admin, f"{person} is now {' and '.join(person.roles)}.")


@require_POST
def new_link(request: HttpRequest, member_id: int) -> HttpResponse:
    person, admin = access.load_member(request, member_id)
    question = _ask_first(request, admin, str(person), person.roles)
    return question or _show_link(request, admin, membership.new_link(member=person, by=admin))


@require_POST
def remove(request: HttpRequest, member_id: int) -> HttpResponse:
    person, admin = access.load_member(request, member_id)
    membership.remove(member=person, by=admin)
    return _redirect_after_change(request, admin, f"{person} is removed. Their work stays.")


@require_POST
def deactivate(request: HttpRequest, member_id: int) -> HttpResponse:
    person, admin = access.load_member(request, member_id)
    membership.deactivate(member=person, by=admin)
    return _redirect_after_change(request, admin, f"The account of {person} is deactivated. Their work stays.")
