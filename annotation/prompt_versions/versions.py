"""Making a version of the drafting prompts, and choosing the one that runs take."""

from collections.abc import Sequence

from django.db import transaction

from annotation.models import Item
from annotation.prompt_versions.examples import gold_items, make_examples
from annotation.releases.paper_splits import bound_for_test
from genomes.blinding import may_see_labels
from genomes.extraction.prompt_versions import get_version
from genomes.models import PromptVersion
from genomes.papers.topics import papers_in
from ideagene.corrections.making import lock_for_correction
from ideagene.errors import Invalid
from ideagene.models import Event, Member, Project
from ideagene.text import clean_text

MAX_INSTRUCTIONS = 8_000
MAX_EXAMPLES = 20


def candidates(project: Project, kind: str, by: Member | None) -> list[Item]:
    """The gold items that could be examples. Those that `by` is blind to are left out, since gold tells of answers."""
    items = gold_items(project, kind).defer("gold", "suggestion").order_by("campaign", "position", "pk")
    in_test = bound_for_test(project)
    visible = items.filter(may_see_labels(by)) if by else items
    return [item for item in visible if in_test.isdisjoint(papers_in(item.topic))]


@transaction.atomic
def add_version(
    *,
    project: Project,
    kind: str,
    instructions: str = "",
    examples: Sequence[int] = (),
    is_default: bool = False,
    by: Member | None = None,
) -> PromptVersion:
    """`examples` are the ids of gold items, the most important first. Saving the same again adds no version."""
    instructions, ids = clean_text(instructions), list(dict.fromkeys(examples))
    if len(instructions) > MAX_INSTRUCTIONS:
        message = f"Instructions have at most {MAX_INSTRUCTIONS:,} characters, and these have {len(instructions):,}."
        raise Invalid({"instructions": [message]})
    if len(ids) > MAX_EXAMPLES:
        raise Invalid({"examples": [f"A version has at most {MAX_EXAMPLES} examples, and this one has {len(ids):,}."]})
    if not (instructions or ids):
        raise Invalid({"instructions": ["Give instructions or examples. The built-in prompts are version 0."]})
    lock_for_correction(project.pk)
    made = make_examples(_require_candidates(project, kind, ids, by))
    versions = list(project.prompt_versions.filter(kind=kind))
    version = next((each for each in versions if (each.instructions, each.examples) == (instructions, made)), None)
    if version is None:
        version = project.prompt_versions.create(
            kind=kind, number=len(versions) + 1, instructions=instructions, examples=made, by=by
        )
        Event.record(project.pk, by, "prompts.added", kind=kind, version=version.number)
    if is_default:
        set_default(project=project, kind=kind, number=version.number, by=by)
        version.is_default = True
    return version


def _require_candidates(project: Project, kind: str, ids: list[int], by: Member | None) -> list[Item]:
    if not ids:
        return []
    allowed = {item.pk: item for item in candidates(project, kind, by)}
    if refused := [pk for pk in ids if pk not in allowed]:
        visible = gold_items(project, kind).filter(*([may_see_labels(by)] if by else []))
        gold = set(visible.values_list("pk", flat=True))
        in_test = "a paper of it is in the test split, is reserved for it, or is tied to such a paper by its lineage"
        not_gold = f"it is not among the project's gold {kind}" + " that you may see" * bool(by)
        causes = [f"Item {pk} cannot be an example: {in_test if pk in gold else not_gold}." for pk in refused]
        raise Invalid({"examples": causes})
    return [allowed[pk] for pk in ids]


@transaction.atomic
def set_default(*, project: Project, kind: str, number: int, by: Member | None = None) -> None:
    """Have new runs take this version, or with 0 the built-in prompts. A run under way keeps its own."""
    project.lock()
    if get_version(project, kind, number) != get_version(project, kind):
        project.prompt_versions.filter(kind=kind, is_default=True).update(is_default=False)
        project.prompt_versions.filter(kind=kind, number=number).update(is_default=True)
        Event.record(project.pk, by, "prompts.chosen", kind=kind, version=number)
