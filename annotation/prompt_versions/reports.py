"""Prompt versions as a page, a route or a command shows them. `by` is None for a command, which is blind to nothing."""

from datetime import datetime
from typing import NamedTuple, TypedDict

from annotation.models import Item
from annotation.prompt_versions.versions import candidates
from genomes.blinding import may_see_labels, show_genomes
from genomes.extraction import prompt_versions, runs
from genomes.extraction.prompt_versions import CheckedExample, Subject, write_example
from genomes.models import PromptVersion, Sighting
from genomes.models.genes import load_genomes
from genomes.models.prompts import Example
from ideagene.errors import Forbidden, Invalid
from ideagene.jobs.reports import Progress, SlowReport, has_at_most
from ideagene.llm.config import get_model
from ideagene.llm.prompts import estimate_tokens
from ideagene.models import Member, ModelRun, Project

FEW_PAPERS = 2_000


class OfferedExample(NamedTuple):
    item: int
    subject: int
    title: str


class VersionRow(TypedDict):
    kind: str
    number: int
    # What its drafts record.
    prompts: str
    is_default: bool
    instructions: str
    example_count: int
    by: str | None
    created_at: datetime | None


class ShownExample(TypedDict):
    item: int
    subject: int
    title: str
    tokens: int
    withheld_because: str | None
    text: str


class VersionReport(VersionRow):
    examples: list[ShownExample]
    hidden_examples: int
    # By name, each prompt without examples, and with a $name where a paper's or a step's material goes.
    texts: dict[str, str]


class QuestionReport(TypedDict):
    model: str
    question: str
    tokens: int
    examples_sent: int
    examples_barred: int
    examples_too_long: int


class Candidate(TypedDict):
    item: int
    title: str


def has_few_papers(admin: Member, **_arguments: object) -> bool:
    """Whether a request can itself work out which papers are bound for the test split."""
    return has_at_most(admin.project.papers.all(), FEW_PAPERS)


def offer_examples(admin: Member, _progress: Progress | None = None, *, kind: str) -> list[OfferedExample]:
    return [OfferedExample(item.pk, item.subject, item.title) for item in candidates(admin.project, kind, admin)]


OFFERED = SlowReport("prompt examples", "List the gold that can be an example", offer_examples, is_quick=has_few_papers)


def list_candidates(project: Project, kind: str, by: Member | None) -> list[Candidate]:
    if by:
        offered = OFFERED.current_for(by, kind=kind)
        return [{"item": each.item, "title": each.title} for each in offered]
    return [{"item": item.pk, "title": item.title} for item in candidates(project, kind, None)]


def list_versions(project: Project, kind: str) -> list[VersionRow]:
    """The newest first, and the built-in prompts last."""
    versions = list(project.prompt_versions.filter(kind=kind).select_related("by__user").order_by("-number"))
    default = next((each for each in versions if each.is_default), None)
    return [_row(kind, version, is_default=version == default) for version in [*versions, None]]


def _row(kind: str, version: PromptVersion | None, *, is_default: bool) -> VersionRow:
    return {
        "kind": kind,
        "number": version.number if version else 0,
        "prompts": prompt_versions.name_prompts(kind, version),
        "is_default": is_default,
        "instructions": version.instructions if version else "",
        "example_count": len(version.examples) if version else 0,
        "by": str(version.by) if version and version.by else None,
        "created_at": version.created_at if version else None,
    }


def describe_version(project: Project, kind: str, number: int, by: Member | None) -> VersionReport:
    version = prompt_versions.get_version(project, kind, number)
    checked = prompt_versions.check_examples(version) if version else []
    visible = show_examples([each.example for each in checked], by)
    additions = prompt_versions.write_additions(version, []) if version else {}
    return {
        **_row(kind, version, is_default=version == prompt_versions.get_version(project, kind)),
        "examples": [_describe_example(each) for each in checked if each.example in visible],
        "hidden_examples": len(checked) - len(visible),
        "texts": {
            str(prompt): prompt_versions.insert(prompt.text, additions.get(prompt, ""))
            for prompt in prompt_versions.PROMPTS[kind]
        },
    }


def _describe_example(checked: CheckedExample) -> ShownExample:
    example, text = checked.example, write_example(checked.example)
    return {
        "item": example["item"],
        "subject": example["subject"],
        "title": example["title"],
        "tokens": estimate_tokens(text),
        "withheld_because": checked.withheld_because or None,
        "text": text,
    }


def show_examples(examples: list[Example], member: Member | None) -> list[Example]:
    """Those of the examples whose label and genes the member may see. Seeing them is recorded."""
    if member is None or not examples:
        return examples
    items = Item.objects.filter(may_see_labels(member), pk__in=[example["item"] for example in examples])
    topics = dict(items.values_list("pk", "topic"))
    examples = [example for example in examples if example["item"] in topics]
    genomes = show_genomes(member, {pk for example in examples for pk in example["genomes"]})
    shown = [example for example in examples if genomes.keys() >= set(example["genomes"])]
    Sighting.record(member, (topics[example["item"]] for example in shown), Sighting.Of.LABEL)
    return shown


def preview_question(
    project: Project, kind: str, number: int, *, subject: int, model: str = "", by: Member | None
) -> QuestionReport:
    """The first question that the model would get about a paper, or for diffs a step. No model is called."""
    # These load pydantic.
    from genomes.extraction.prompt_preview import find_first_question
    from ideagene.llm.client import Client

    version = prompt_versions.get_version(project, kind, number)
    client, found = Client(get_model(model), ModelRun(project=project)), _load_subject(project, kind, subject, by)
    if version and len(show_examples(version.examples, by)) < len(version.examples):
        raise Forbidden("You are blind to an example of this version, and a question would show it.")
    counts = prompt_versions.use_version(client, version, found)
    prompt, shape, values = find_first_question(client, found)
    question = client.write_question(prompt, shape, **values)
    return {
        "model": client.model.name,
        "question": question,
        "tokens": estimate_tokens(question),
        "examples_sent": counts.get("examples_sent", 0),
        "examples_barred": counts.get("examples_barred", 0),
        "examples_too_long": counts.get("examples_too_long", 0),
    }


def _load_subject(project: Project, kind: str, pk: int, by: Member | None) -> Subject:
    if kind == "genomes":
        paper = project.papers.filter(pk=pk).first()
        if text := paper and paper.best_text():
            return text
        raise Invalid({"subject": [f"{project} has no paper with the id {pk} and a text."]})
    if (step := runs.ready_steps(project).filter(pk=pk).first()) is None:
        raise Invalid({"subject": [f"{project} has no step with the id {pk} and genes on all its papers."]})
    ids = runs.step_genome_ids(step)
    genomes = show_genomes(by, ids) if by else load_genomes(ids)
    if genomes.keys() != set(ids):
        raise Forbidden("This step's genes are hidden from you, because a campaign could still ask you for them.")
    return [genomes[pk] for pk in ids]
