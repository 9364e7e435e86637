"""The only way to read steps' labels, so that blinding is in the query and not in a template."""

from collections.abc import Callable

from django.db.models import F, Q, QuerySet

from genomes.models import Diff, Lineage, Sighting, Step
from ideagene.models import Member
from ideagene.registry import Registry

# Each gives the condition under which a member may see the labels on a row with a `topic`.
SIGHT_RULES: Registry[Callable[[Member], Q]] = Registry()


def steps_in_sight(member: Member) -> QuerySet[Step]:
    steps = Step.objects.filter(lineage__in=Lineage.objects.filter(project=member.project_id))
    return steps.filter(*(rule(member) for rule in SIGHT_RULES))


def show_diffs(member: Member, **step_filter: object) -> list[Diff]:
    """The labels that the member may see, newest gold first. Seeing them is recorded."""
    steps = steps_in_sight(member).filter(**step_filter)
    diffs = Diff.objects.filter(step__in=steps).select_related("step")
    shown = list(diffs.order_by(F("gold_of").desc(nulls_last=True), "-pk"))
    Sighting.record(member, (diff.step.topic for diff in shown), Sighting.Of.LABEL)
    return shown
