"""The card's sections about people: their make-up in aggregate, their consent, and thanks to those who asked for it.

Nothing here may let a reader tie a name or a background to a pseudonym, in one release or by comparing several.
Two ways remain. A reader who knows a person may guess their number from the domain or the wording of answers. And
someone who takes their name back just when their answers are withdrawn can be recognised by comparing releases."""

from collections import Counter
from collections.abc import Iterator, Sequence

from django.db.models import Min, TextChoices
from django.utils import translation

from annotation.models import Answer, Consent, Ruling
from annotation.releases.card import escape, format_table, join_words
from annotation.releases.draft import Draft
from annotation.releases.records import contributor_ids
from ideagene.grouping import group_by
from ideagene.models import Member
from ideagene.models.accounts import CareerStage, ResearchField
from ideagene.text import name_key

SMALLEST_GROUP = 5
_TRAITS: dict[str, tuple[str, type[TextChoices]]] = {
    "field": ("Field of research", ResearchField),
    "career_stage": ("Career stage", CareerStage),
}


def write_contributors(draft: Draft, *other_parts: Draft) -> None:
    """A project that holds none of this gets no section."""
    project = draft.project
    members = project.members.select_related("user").in_bulk()
    work = (row for part in (draft, *other_parts) for row in part.rows("answers.jsonl", "rulings.jsonl"))
    present = [members[pk] for pk in contributor_ids(project, work)]
    earlier = {pk for ids in project.releases.values_list("described", flat=True) for pk in ids}
    make_up, names = [], []
    # Simulated people are no crowd for a real person to hide in.
    for is_simulated in (False, True):
        known = [members[pk] for pk in earlier if members[pk].user.is_simulated == is_simulated]
        new = [each for each in present if each.user.is_simulated == is_simulated and each.pk not in earlier]
        # Two releases that differ by one person would show that person's name and background beside their number.
        group, waiting = (known + new, []) if len(new) >= SMALLEST_GROUP else (known, new)
        tables, thanked = list(_tables(group)), [each for each in group if each.wants_credit]
        if tables or thanked:
            draft.described += sorted(each.pk for each in group)
        if tables:
            make_up += [_introduce(group, waiting), *tables]
        names += [each.user.credit_name + " (simulated)" * is_simulated for each in thanked]
    draft.card["Who did the work"] = "\n\n".join(make_up)
    draft.card["Consent"] = _describe_consent(present)
    draft.card["Thanks"] = _thank(names)


def _count(people: Sequence[Member]) -> str:
    """As in "12 people and 1 simulated person"."""
    numbers = sorted(Counter(each.user.is_simulated for each in people).items())
    return join_words([f"{n:,} {'simulated ' * marked}{'person' if n == 1 else 'people'}" for marked, n in numbers])


def _introduce(group: Sequence[Member], waiting: Sequence[Member]) -> str:
    left_out = f" It leaves out {_count(waiting)} who began later, until there are {SMALLEST_GROUP}." if waiting else ""
    return (
        f"This is the make-up of the {_count(group)} whose answers or rulings are in this release or an earlier one, "
        f"by their profiles. Groups of fewer than {SMALLEST_GROUP} are merged.{left_out}"
    )


def _tables(group: Sequence[Member]) -> Iterator[str]:
    for trait, (heading, choices) in _TRAITS.items():
        with translation.override(None):
            stated = Counter(str(choices(code).label) for each in group if (code := getattr(each.user, trait)))
        if rows := merge_small_groups(stated, len(group)):
            yield format_table([heading, "Simulated people" if group[0].user.is_simulated else "People"], rows)


def merge_small_groups(stated: Counter[str], total: int) -> list[tuple[str, int]]:
    """Rows that add up to `total`, each of at least `SMALLEST_GROUP`. There are none if no group is that large."""
    rows = sorted(((name, n) for name, n in stated.items() if n >= SMALLEST_GROUP), key=lambda row: (-row[1], row[0]))
    rest = total - sum(n for _, n in rows)
    if not (rows and rest):
        return rows
    if rest >= SMALLEST_GROUP:
        return [*rows, ("Smaller groups, and not stated", rest)]
    name, n = rows.pop()
    return [*rows, (f"{name}, with fewer than {SMALLEST_GROUP} others", n + rest)]


def _describe_consent(people: Sequence[Member]) -> str:
    consents = group_by(Consent.objects.filter(member__in=people).order_by("pk"), lambda each: each.member_id)
    if not consents:
        return ""
    by_version = group_by(people, lambda each: each.consent_version)
    without = group_by(by_version.pop(0, []), lambda each: each.pk in consents)
    answers = Answer.objects.filter(assignment__member__in=people).values_list("assignment__member")
    rulings = Ruling.objects.filter(adjudicator__in=people).values_list("adjudicator")
    firsts = [*answers.annotate(Min("created_at")), *rulings.annotate(Min("created_at"))]
    early = {pk for pk, at in firsts if pk in consents and at < consents[pk][0].accepted_at}
    groups = {f"Version {version}": group for version, group in sorted(by_version.items())}
    groups |= {"Withdrawn since": without[True], "None": without[False]}
    parts = [
        "The last version of the project's consent text that each annotator and adjudicator of this release accepted.",
        format_table(["Consent", "Who"], [[name, _count(group)] for name, group in groups.items() if group]),
    ]
    if early:
        parts.append(f"{_count([each for each in people if each.pk in early])} began work before accepting a version.")
    return "\n\n".join(parts)


def _thank(names: Sequence[str]) -> str:
    if not names:
        return ""
    listed = "; ".join(map(escape, sorted(names, key=lambda name: (name_key(name), name))))
    return f"We thank everyone who did this work. These asked to be named, and are in alphabetical order: {listed}."
