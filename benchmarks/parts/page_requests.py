"""Which requests the benchmark of pages makes of a route: by whom, on which rows, and with which queries."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

from django.apps import apps
from django.db.models import Count, F, Max, QuerySet
from django.db.models.functions import Length

from annotation.kinds import KINDS
from annotation.models import Assignment, Campaign, Comment, Conflict, Flag, Item
from exam.models import Exam, Sitting
from genomes.models import Gene, Genome, Import, Lineage, Paper, PaperText, Reference, Step
from ideagene.models import ApiToken, Job, Member, ModelRun, Project
from tests.support.routes import FILLERS, PARAMETER, QUERIES, Route

# The first member with just these roles. Of the annotators, that is the one with the most work.
ROLES = {
    "admin who annotates": ["admin", "annotator"],
    "admin": ["admin"],
    "annotator": ["annotator"],
    "adjudicator": ["adjudicator"],
    "curator": ["curator"],
    "viewer": ["viewer"],
}
# A view that reads one of these keys is asked again with each value.
SEARCHES = ["sparse attention graph model", "注意力", "model"]
VARIED = {key: values for key, values in QUERIES.items() if key in ("show", "list", "exhibit", "only", "role")}
VARIED |= {"q": SEARCHES, "page": ["2"]}
# The queries without which a route refuses. The study has one release, so that is compared with itself.
NEEDED = {"release-compare": {"with": 1}, "api-release-compare": {"with": 1}, "lineage-change": {"action": "delete"}}

# Values by a label that is the same at every size.
Choices = dict[str, Any]


def members(project: Project) -> dict[str, Member]:
    people = list(project.members.select_related("user").order_by("pk"))
    return {name: next(each for each in people if sorted(each.roles) == roles) for name, roles in ROLES.items()}


def query_for(route: Route, project: Project) -> dict[str, Any]:
    return NEEDED.get(route.name) or route.required(project)


def last_by(rows: QuerySet[Any], *fields: str) -> Choices:
    """The last row for each value of the fields."""
    found = rows.values_list(*fields).annotate(Max("pk")).order_by(*fields)
    return {" ".join(map(str, values)): pk for *values, pk in found}


def one(rows: QuerySet[Any], *order: Any) -> Choices:
    pk = rows.order_by(*order, "pk").values_list("pk", flat=True).first()
    return {"": pk} if pk else {}


def with_most(rows: QuerySet[Any], relation: str) -> Choices:
    return one(rows.annotate(most=Count(relation)), "-most")


def named(**choices: Choices) -> Choices:
    return {name: value for name, each in choices.items() for value in each.values()}


def _settled_step() -> QuerySet[Step]:
    return Step.objects.filter(pk__in=Item.objects.filter(campaign__name="First diffs").values("subject"))


def _limitations() -> QuerySet[Gene]:
    return Gene.objects.filter(role="limitation")


# By parameter: the heaviest rows, and one of each sort where a page differs by sort.
SHARED: dict[str, Callable[[], Choices]] = {
    "campaign_id": lambda: last_by(Campaign.objects.all(), "name"),
    "item_id": lambda: (
        last_by(Item.objects.filter(state__in=["adjudicated", "collected"]), "campaign__name")
        | named(conflict=one(Item.objects.filter(state="conflict")))
    ),
    "member_id": lambda: with_most(Member.objects.all(), "assignments"),
    "lineage_id": lambda: named(
        longest=with_most(Lineage.objects.all(), "nodes"),
        settled=with_most(Lineage.objects.filter(pk__in=_settled_step().values("lineage")), "nodes"),
    ),
    "step_id": lambda: named(longest=one(Step.objects.filter(lineage__key="longest")), settled=one(_settled_step())),
    "gene_id": lambda: named(
        longest=one(_limitations().filter(genome__nodes__lineage__key="longest")),
        settled=one(_limitations().filter(genome__nodes__in=_settled_step().values("target")), "-pk"),
    ),
    "paper_id": lambda: named(
        longest=one(Paper.objects.filter(nodes__lineage__key="longest")),
        citing=one(Paper.objects.filter(pk__in=Reference.objects.values("citing")), "-pk"),
        pdf=one(Paper.objects.filter(pk__in=PaperText.objects.exclude(file="").values("paper"))),
    ),
    "text_id": lambda: named(
        longest=one(PaperText.objects.filter(kind="full"), Length("content").desc()),
        pdf=one(PaperText.objects.exclude(file="")),
    ),
    "genome_id": lambda: (
        last_by(Genome.objects.all(), "source")
        | named(
            drafted=one(Genome.objects.filter(paper__genome=F("pk"), source="import", paper__genomes__source="model"))
        )
    ),
    "job_id": lambda: last_by(Job.objects.filter(task__regex="import|preview|build|release"), "task"),
    "model_run_id": lambda: last_by(ModelRun.objects.all(), "task"),
    "exam_id": lambda: with_most(Exam.objects.all(), "instances"),
    "sitting_id": lambda: named(
        uploaded=one(Sitting.objects.filter(run=None)), run=one(Sitting.objects.exclude(run=None))
    ),
    "import_id": lambda: one(Import.objects.all()),
    "token_id": lambda: one(ApiToken.objects.all()),
    "cited_id": lambda: one(Paper.objects.all()),
    "question_code": lambda: {"": "clarity"},
    "kind": lambda: {name: name for name in KINDS.names()},
}
OWN: dict[str, Callable[[Member], Choices]] = {
    "assignment_id": lambda member: (
        last_by(Assignment.objects.filter(member=member, campaign__status="open"), "campaign__kind", "state")
        | named(practice=one(member.assignments.filter(trial__purpose="practice")))
    ),
    "conflict_id": lambda member: last_by(
        Conflict.objects.filter(hearings__member=member, is_open=True), "item__campaign__kind"
    ),
    "flag_id": lambda member: one(Flag.objects.filter(author=member), "-pk") or one(Flag.objects.all()),
    "comment_id": lambda member: one(Comment.objects.filter(author=member)),
    "identity_id": lambda member: {
        "": member.user.identities.get_or_create(issuer="https://login.example", subject=str(member.pk))[0].pk
    },
    "paper_draft_id": lambda member: one(member.paper_drafts.all()),
}


def source_of(converter: str, name: str) -> Callable[[Member], Choices]:
    """What fills a parameter. A `thing_id` that is not listed above takes the last row of the model `Thing`."""
    if name in OWN:
        return OWN[name]
    if name in SHARED:
        return lambda member: _shared(name)
    if name in FILLERS:
        return lambda member: {"" if name == "slug" else str(each): each for each in FILLERS[name](member.project)}
    models = [each for each in apps.get_models() if each._meta.model_name == name.removesuffix("_id").replace("_", "")]
    if converter == "int" and models:
        return lambda member: one(models[0]._default_manager.all(), "-pk")
    raise LookupError(f"Nothing fills <{name}>. Add it to SHARED in {__name__}.")


@cache
def _shared(name: str) -> Choices:
    return SHARED[name]()


@cache
def _choices(converter: str, name: str, member: Member) -> Choices:
    return source_of(converter, name)(member)


def paths(route: Route, member: Member) -> Iterator[tuple[str, str]]:
    """Each path with its label."""
    choices = [_choices(*parameter, member).items() for parameter in PARAMETER.findall(route.pattern)]
    for chosen in product(*choices):
        path = PARAMETER.sub("{}", route.pattern).format(*(value for _, value in chosen))
        yield ", ".join(label for label, _ in chosen if label), f"/{path}"
