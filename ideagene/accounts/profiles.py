"""What a person says about themselves, and in which projects they want to be named."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from ideagene.accounts.time_zones import zone_names
from ideagene.errors import Invalid
from ideagene.models import Member, User
from ideagene.models.accounts import Language
from ideagene.text import clean_line, shorten

PROFILE_FIELDS = ["language", "time_zone", "field", "career_stage", "credit_name"]


def own_memberships(user: User) -> QuerySet[Member]:
    """The projects that the person has joined. Someone who has left one still has a say about their work in it."""
    joined = user.memberships.joined().filter(project__is_deleted=False)
    return joined.select_related("project").order_by("project")


def credited_slugs(user: User) -> list[str]:
    return list(own_memberships(user).filter(wants_credit=True).values_list("project__slug", flat=True))


def profile_of(user: User) -> dict[str, object]:
    return {name: getattr(user, name) for name in PROFILE_FIELDS} | {"credited_in": credited_slugs(user)}


@transaction.atomic
def change_profile(*, user: User, credited_in: Collection[str] | None = None, **values: str) -> None:
    """Set the given `PROFILE_FIELDS`. `credited_in` has the slugs of all the projects that are to name the person."""
    values = {name: clean_line(value) for name, value in values.items()}
    slugs = set(credited_slugs(user) if credited_in is None else credited_in)
    memberships, errors = own_memberships(user), {}
    if (zone := values.get("time_zone")) and zone not in zone_names():
        errors["time_zone"] = [_("“%(zone)s” is no time zone. Use a name such as Asia/Shanghai.") % {"zone": zone}]
    if unknown := slugs - {member.project.slug for member in memberships}:
        errors["credited_in"] = [_("You are in no project “%(slug)s”.") % {"slug": shorten(min(unknown), 40)}]
    if slugs and not values.get("credit_name", user.credit_name):
        errors["credit_name"] = [_("Give the name that you want to be thanked by, or tick no project.")]
    if errors:
        raise Invalid(errors)
    for name, value in values.items():
        setattr(user, name, value)
    user.save(update_fields=list(values))
    memberships.filter(project__slug__in=slugs).update(wants_credit=True)
    memberships.exclude(project__slug__in=slugs).update(wants_credit=False)


def keep_newcomers_language(user: User) -> None:
    """Mail cannot ask the browser, so the language in which someone joins is kept, unless it is English."""
    if not user.language and (language := get_language()) and language != Language.ENGLISH:
        change_profile(user=user, language=language)
