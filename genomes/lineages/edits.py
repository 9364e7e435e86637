"""Changes to a lineage. It stays acyclic with parents before children, and every change is a correction.

The limits here do not hold for a change that comes from a file, whose reader has checked its own."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Case, OuterRef, QuerySet, Subquery, When
from django.utils.text import slugify

from genomes.genes.versions import genome_for_lineage
from genomes.lineages.changes import delete_gold_diffs, watch_steps
from genomes.lineages.graph import Dag
from genomes.lineages.outline import Outline
from genomes.models import Candidate, Genome, Lineage, Node, Paper, Screening, Step
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection, correcting, lock_for_correction
from ideagene.db.conditions import written_out
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.models import Event, Member, Project
from ideagene.text import clean_line, clean_text

MAX_PAPERS = 300
MAX_SOURCES = 8
MAX_LENGTHS = {"title": 300, "domain": 100, "question": 5000}


def lock_lineage(lineage: Lineage) -> Outline:
    """Lock the lineage for this transaction. Without the lock, two links could each close half of a cycle."""
    lock_for_correction(lineage.project_id)
    if not Lineage._base_manager.select_for_update(no_key=True).filter(pk=lineage.pk).values_list("pk").first():
        raise Outdated("This lineage was deleted.")
    return Outline(lineage)


@contextmanager
def _editing(
    lineage: Lineage, by: Member | None, action: str, summary: str, reason: str = "", **logged: Any
) -> Iterator[PendingCorrection]:
    with correcting(
        lineage.project, by, f"lineage.{action}", summary, reason=reason, lineage=lineage.pk, **logged
    ) as correction:
        watch_steps(correction, lineage.pk)
        yield correction


def _clean_details(details: dict[str, str], *, from_file: bool = False) -> dict[str, str]:
    cleaned = {name: (clean_text if name == "question" else clean_line)(text) for name, text in details.items()}
    for name, text in cleaned.items():
        if len(text) > MAX_LENGTHS[name] and not from_file:
            raise Invalid({name: [f"A lineage's {name} can have at most {MAX_LENGTHS[name]:,} characters."]})
    if cleaned.get("title") == "":
        raise Invalid({"title": ["A lineage needs a title."]})
    return cleaned


@transaction.atomic
def create_lineage(*, project: Project, by: Member | None, title: str, domain: str = "", question: str = "") -> Lineage:
    details = _clean_details({"title": title, "domain": domain, "question": question})
    stem = slugify(details["title"])[:60].strip("-") or "lineage"
    for number in count(1):
        try:
            with transaction.atomic():
                key = stem if number == 1 else f"{stem}-{number}"
                lineage = Lineage.objects.create(project=project, key=key, **details)
            break
        except IntegrityError:
            continue
    Event.record(project.pk, by, "lineage.created", lineage=lineage.pk)
    return lineage


@transaction.atomic
def update_lineage(
    *, lineage: Lineage, by: Member | None, reason: str = "", from_file: bool = False, **details: Any
) -> None:
    """Change any of the title, domain and question. The key stays, since scripts and releases name it."""
    lock_lineage(lineage)
    cleaned = _clean_details(details, from_file=from_file)
    if not Lineage._base_manager.filter(pk=lineage.pk, **cleaned).exists():
        with _editing(lineage, by, "described", f"Change the details of “{lineage}”", reason) as correction:
            rows.update(correction, lineage, **cleaned)
    vars(lineage).update(cleaned)


@transaction.atomic
def delete_lineage(*, lineage: Lineage, by: Member | None, reason: str = "") -> None:
    outline = lock_lineage(lineage)
    with _editing(lineage, by, "deleted", f"Delete the lineage “{lineage}”", reason, title=lineage.title) as correction:
        _delete_steps(correction, outline.steps)
        _keep_genomes(lineage.nodes.all())
        rows.delete(correction, lineage)


@transaction.atomic
def add_paper(
    *, lineage: Lineage, paper: Paper, by: Member | None, reason: str = "", genome: Genome | None = None
) -> Node:
    """Add the paper at the place that its year gives, by default with its own genome. One that is there stays."""
    outline = lock_lineage(lineage)
    if paper.project_id != lineage.project_id:
        raise Refusal("That paper is not in this project.")
    if node := outline.node_of(paper.pk):
        return node
    require_room(outline)
    if Paper.objects.filter(pk=paper.pk, is_archived=True).exists():
        raise Outdated(f"“{paper}” is archived. Unarchive it first.")
    with _editing(lineage, by, "paper_added", f"Add “{paper}” to “{lineage}”", reason, paper=paper.pk) as correction:
        node = _insert_node(correction, outline, paper, genome or genome_for_lineage(paper))
        _renumber(correction, outline.nodes)
    return node


@transaction.atomic
def add_papers_from_file(*, lineage: Lineage, genomes: Sequence[Genome], by: Member | None) -> None:
    """`add_paper` for the paper of each genome. The lineage is read and renumbered once."""
    outline = lock_lineage(lineage)
    with _editing(lineage, by, "papers_added", f"Add papers to “{lineage}”") as correction:
        for genome in genomes:
            if not outline.node_of(genome.paper_id):
                _insert_node(correction, outline, genome.paper, genome)
        _renumber(correction, outline.nodes)


def _insert_node(correction: PendingCorrection, outline: Outline, paper: Paper, genome: Genome) -> Node:
    later = (n for n in outline.nodes if paper.year and n.paper.year and n.paper.year > paper.year)
    place = next(map(outline.nodes.index, later), len(outline.nodes))
    node = rows.create(correction, Node(lineage=outline.lineage, paper=paper, genome=genome, position=place))
    outline.nodes.insert(place, node)
    return node


def require_room(outline: Outline) -> None:
    if len(outline.nodes) >= MAX_PAPERS:
        raise Refusal(f"A lineage can have at most {MAX_PAPERS} papers. Start another for this branch.")


@transaction.atomic
def remove_paper(*, lineage: Lineage, node_id: int, by: Member | None, reason: str = "") -> None:
    """Remove a node with its steps, but a hybrid step keeps its other sources. The paper stays in the project."""
    outline = lock_lineage(lineage)
    node = outline.node(node_id)
    summary = f"Remove “{node.paper}” from “{lineage}”"
    with _editing(lineage, by, "paper_removed", summary, reason, paper=node.paper_id) as correction:
        _delete_steps(correction, outline.steps_into(node))
        for step in [step for step in outline.steps if node in outline.sources(step)]:
            _remove_source(correction, outline, step, node)
        _keep_genomes(lineage.nodes.filter(pk=node.pk))
        screened = Screening.keys_in(lineage, Screening.Decision.EXCLUDE, Screening.Decision.INCLUDE)
        proposed = lineage.candidates.filter(seed=node.paper).exclude(state=Candidate.State.REJECTED)
        rows.delete(correction, proposed.exclude(key__in=screened))
        outline.nodes.remove(node)
        rows.delete(correction, node)
        _renumber(correction, outline.nodes)


def _keep_genomes(nodes: QuerySet[Node]) -> None:
    """Give each node's genome to its paper, if that has none. Otherwise an imported genome would go with its node."""
    first = nodes.filter(paper=OuterRef("pk")).order_by("position", "pk").values("genome")[:1]
    Paper._base_manager.filter(pk__in=nodes.values("paper"), genome=None).update(genome=Subquery(first))


@transaction.atomic
def link(*, lineage: Lineage, source_ids: Collection[int], target_id: int, by: Member | None, reason: str = "") -> Step:
    """Make one step from all the sources. It replaces steps to the target from only some of them."""
    outline = lock_lineage(lineage)
    sources, target = {outline.node(each) for each in source_ids}, outline.node(target_id)
    if not 0 < len(sources) <= MAX_SOURCES:
        raise Refusal(f"Choose 1 to {MAX_SOURCES} papers for the step to come from.")
    _require_distinct_papers(sources, target)
    for source in sources:
        if path := outline.path(target, source):
            chain = " → ".join(f"“{node.paper}”" for node in path)
            raise Refusal(f"That would make a cycle: the lineage already leads {chain}.")
    overlapping = [step for step in outline.steps_into(target) if sources & set(outline.sources(step))]
    for step in overlapping:
        if sources == set(outline.sources(step)):
            return step
        if not sources > set(outline.sources(step)):
            raise Refusal(f"The hybrid step {outline.name(step)} has such a link already. Unlink it there first.")
    parents = " + ".join(f"“{node.paper}”" for node in outline.nodes if node in sources)
    summary = f"Link {parents} → “{target.paper}” in “{lineage}”"
    with _editing(lineage, by, "linked", summary, reason, topic=_topic(sources, target)) as correction:
        _delete_steps(correction, overlapping)
        step = _create_step(correction, sources, target)
        outline = Outline(lineage)
        _renumber(correction, outline.parents_first(outline.nodes))
    return step


def _require_distinct_papers(sources: Collection[Node], target: Node) -> None:
    if len({node.paper_id for node in [*sources, target]}) <= len(sources):
        raise Refusal("A paper cannot descend from itself, or be a step's source twice.")


@transaction.atomic
def set_steps_from_file(*, lineage: Lineage, edges: Sequence[tuple[frozenset[int], int]], by: Member | None) -> None:
    """Leave the lineage with just these steps, each given by the ids of its sources and its target."""
    outline, graph, wanted = lock_lineage(lineage), Dag(), dict.fromkeys(edges)
    stored = {step: (frozenset(node.pk for node in outline.sources(step)), step.target_id) for step in outline.steps}
    gone, missing = [step for step, edge in stored.items() if edge not in wanted], wanted.keys() - stored.values()
    if not (gone or missing):
        return
    links = Counter((source, target) for sources, target in wanted for source in sources)
    if any(links[source, target] > 1 for sources, target in missing for source in sources):
        raise Refusal("The file has two steps into one paper that share a parent. Make them one step.")
    with _editing(lineage, by, "steps_set", f"Change the steps of “{lineage}”") as correction:
        _delete_steps(correction, gone)
        for source_ids, target_id in wanted:
            sources, target = [outline.node(each) for each in source_ids], outline.node(target_id)
            if (source_ids, target_id) in missing:
                _require_distinct_papers(sources, target)
                _create_step(correction, sources, target)
            if not graph.join(source_ids, target_id):
                raise Refusal(f"The file's step into “{target.paper}” would make a cycle.")
        outline = Outline(lineage)
        _renumber(correction, outline.parents_first(outline.nodes))


@transaction.atomic
def unlink(*, lineage: Lineage, source_id: int, target_id: int, by: Member | None, reason: str = "") -> None:
    """Remove the link from the source to the target. A hybrid step keeps its other sources."""
    outline = lock_lineage(lineage)
    source, target = outline.node(source_id), outline.node(target_id)
    steps = _steps_between(outline, source, target)
    summary = f"Unlink “{source.paper}” → “{target.paper}” in “{lineage}”"
    with _editing(lineage, by, "unlinked", summary, reason, topic=steps[0].topic, source=source.paper_id) as correction:
        for step in steps:
            _remove_source(correction, outline, step, source)


@transaction.atomic
def reverse(*, lineage: Lineage, source_id: int, target_id: int, by: Member | None, reason: str = "") -> Step:
    """Turn the link from the source to the target around. A hybrid step keeps its other sources."""
    outline = lock_lineage(lineage)
    source, target = outline.node(source_id), outline.node(target_id)
    summary = f"Reverse “{source.paper}” → “{target.paper}” in “{lineage}”"
    with _editing(lineage, by, "reversed", summary, reason, source=source.paper_id) as correction:
        for step in _steps_between(outline, source, target):
            _remove_source(correction, outline, step, source)
        return link(lineage=lineage, source_ids=[target_id], target_id=source_id, by=by)


def _steps_between(outline: Outline, source: Node, target: Node) -> list[Step]:
    if steps := [step for step in outline.steps_into(target) if source in outline.sources(step)]:
        return steps
    raise Outdated(f"No step leads from “{source.paper}” to “{target.paper}”.")


def _remove_source(correction: PendingCorrection, outline: Outline, step: Step, source: Node) -> None:
    """The other sources get a new step, so that no label on the old step passes for a label on the new one."""
    rest = [node for node in outline.sources(step) if node != source]
    _delete_steps(correction, [step])
    target = outline.node(step.target_id)
    # An imported lineage may have a step from just the other sources already.
    if rest and not target.steps_in.filter(topic=_topic(rest, target)).exists():
        _create_step(correction, rest, target)


def _topic(sources: Collection[Node], target: Node) -> str:
    return Step.topic_of((source.paper_id for source in sources), target.paper_id)


def _create_step(correction: PendingCorrection, sources: Collection[Node], target: Node) -> Step:
    step = rows.create(correction, Step(lineage_id=target.lineage_id, target=target, topic=_topic(sources, target)))
    step.sources.set(sources)
    rows.created(correction, Step.sources.through.objects.filter(step=step))
    return step


def _delete_steps(correction: PendingCorrection, steps: Sequence[Step]) -> None:
    doomed = Step.objects.filter(pk__in=written_out(step.pk for step in steps))
    delete_gold_diffs(doomed)
    rows.delete(correction, doomed)


@transaction.atomic
def reorder(*, lineage: Lineage, node_ids: Sequence[int], by: Member | None, reason: str = "") -> None:
    outline = lock_lineage(lineage)
    if sorted(node_ids) != sorted(node.pk for node in outline.nodes):
        raise Outdated("The order must name each paper that the lineage now has, once.")
    for source, target in outline.edges():
        if node_ids.index(source.pk) > node_ids.index(target.pk):
            raise Refusal(f"“{source.paper}” is a parent of “{target.paper}”, so it must come first.")
    if list(node_ids) != [node.pk for node in outline.nodes]:
        with _editing(lineage, by, "reordered", f"Reorder the papers of “{lineage}”", reason) as correction:
            _renumber(correction, [outline.node(each) for each in node_ids])


@transaction.atomic
def move_paper(*, lineage: Lineage, node_id: int, is_up: bool, by: Member | None) -> None:
    outline = lock_lineage(lineage)
    order = [node.pk for node in outline.nodes]
    place = order.index(outline.node(node_id).pk)
    order.insert(max(0, place + (-1 if is_up else 1)), order.pop(place))
    reorder(lineage=lineage, node_ids=order, by=by)


@transaction.atomic
def order_by_year(*, lineage: Lineage, by: Member | None) -> None:
    outline = lock_lineage(lineage)
    dated = sorted(outline.nodes, key=lambda node: (node.paper.year is None, node.paper.year or 0))
    reorder(lineage=lineage, node_ids=[node.pk for node in outline.parents_first(dated)], by=by)


def _renumber(correction: PendingCorrection, nodes: Sequence[Node]) -> None:
    if moved := {node: position for position, node in enumerate(nodes) if node.position != position}:
        rows.update(correction, moved, position=Case(*(When(pk=node.pk, then=moved[node]) for node in moved)))
