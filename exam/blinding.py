"""Who may see an item's key, the replies to it and a build's report. Every exam page reads through here."""

import json

from django.db.models import Exists, OuterRef, QuerySet

from annotation.blinding import visible_to
from annotation.models import Item as CampaignItem
from annotation.models import Release
from annotation.models.releases import derived_from, rows_of
from exam.models import Basis, Build, Exam, Instance
from genomes.blinding import may_see_labels
from genomes.models import Sighting
from ideagene.db.conditions import written_out
from ideagene.errors import Forbidden
from ideagene.models import Member

WHY_HIDDEN = "you could still be asked it, or asked about a step that it is built on"
RELEASED_ITEMS = "exam/items.jsonl"


def visible_instances(member: Member, *, with_removed: bool = False) -> QuerySet[Instance]:
    allowed = Basis.objects.filter(may_see_labels(member), pk=OuterRef("pk"))
    hidden = Basis.objects.filter(~Exists(allowed), instance=OuterRef("pk"))
    instances = Instance.with_removed if with_removed else Instance.objects
    return instances.filter(visible_to(member), ~Exists(hidden), exam__project=member.project_id)


def bases(project_id: int) -> list[tuple[QuerySet[Basis], str]]:
    """The rows that have to follow a merge of papers, with the column of their topic."""
    return [(Basis.objects.filter(instance__exam__project=project_id), "topic")]


def instances_of(exam: Exam, viewer: Member | None) -> QuerySet[Instance]:
    """The exam's items that the viewer may see. The server's operator is no viewer, and gets them all."""
    return (visible_instances(viewer) if viewer else Instance.objects).filter(exam=exam).order_by("pk")


def require_visible(member: Member, instance: Instance) -> None:
    if not visible_instances(member).filter(pk=instance.pk).exists():
        raise Forbidden(f"This item is hidden from you, because {WHY_HIDDEN}.")


def record_seen(member: Member, instances: QuerySet[Instance]) -> None:
    """Call this wherever a key or a reply is shown. The member is never given those items afterwards."""
    Sighting.record_all(member, instances, Sighting.Of.ANSWERS)
    _record_seen_steps(member, instances)


def _record_seen_steps(member: Member, instances: QuerySet[Instance]) -> None:
    Sighting.record_all(member, Basis.objects.filter(instance__in=instances.values("pk")), Sighting.Of.LABEL)


def reveal_exam(exam: Exam, member: Member) -> QuerySet[Instance]:
    """Give all items for a file with keys or replies, or refuse: a partial file would pass for the whole."""
    instances = _require_all_visible(exam, member)
    record_seen(member, instances)
    return instances


def reveal_prompts(exam: Exam, member: Member) -> QuerySet[Instance]:
    """Give all live items for a file of prompts. A prompt holds no key, but may tell a step's labels."""
    instances = _require_all_visible(exam, member).filter(is_retired=False)
    _record_seen_steps(member, instances)
    return instances


def _require_all_visible(exam: Exam, member: Member) -> QuerySet[Instance]:
    """Refuse unless the member may see every item. An item that the exam gains after this check is left out."""
    checked = written_out(instances_of(exam, member).values_list("pk", flat=True))
    if exam.instances.exclude(pk__in=checked).exists():
        raise Forbidden(f"This file would hold an item that is hidden from you, because {WHY_HIDDEN}.")
    return instances_of(exam, None).filter(pk__in=checked)


def reveal_release(member: Member, release: Release) -> None:
    """Refuse a release that holds an item which is hidden from the member, or record what they will see of it."""

    def read() -> bytes:
        return json.dumps([(row["id"], row["has_key"]) for row in rows_of(release, RELEASED_ITEMS)]).encode()

    if rows := json.loads(derived_from([release], RELEASED_ITEMS, read)):
        instances = Instance.with_removed.filter(pk__in=written_out(pk for pk, _ in rows))
        if visible_instances(member, with_removed=True).filter(pk__in=instances).count() < instances.count():
            raise Forbidden(f"This release holds an exam item that is hidden from you, because {WHY_HIDDEN}.")
        _record_seen_steps(member, instances)
        record_seen(member, Instance.with_removed.filter(pk__in=written_out(pk for pk, has_key in rows if has_key)))


def live_instances(exam: Exam, viewer: Member | None) -> list[Instance]:
    """The items that the viewer may see, less the retired ones."""
    return list(instances_of(exam, viewer).filter(is_retired=False))


def is_blind(member: Member) -> bool:
    """Whether the member is blind to any item of a diff or genome campaign."""
    labelled = CampaignItem.with_trials.filter(
        campaign__project=member.project_id, campaign__kind__in=["diff", "genome"]
    )
    return labelled.exclude(visible_to(member)).exists()


def visible_builds(member: Member) -> QuerySet[Build]:
    """A report's skipped types tell labels, so a member who is blind to any gets only their own builds."""
    builds = Build.objects.filter(project=member.project_id).select_related("exam").order_by("-pk")
    return builds.filter(made_by=member) if is_blind(member) else builds


def require_visible_build(member: Member, made: Build) -> None:
    if not visible_builds(member).filter(pk=made.pk).exists():
        raise Forbidden("This build's report is hidden from you, because it tells labels that you are blind to.")
