"""The arena's part in an import: recording what a file brought, and removing that when the import is undone."""

from collections.abc import Collection, Mapping

from django.db.models import Exists, OuterRef

from arena.models import Commission, Proposal, Question, System
from arena.proposals.questions import comes_from_lineage
from genomes.importing.history import record_import
from genomes.importing.hooks import EDITED, PendingUndo
from genomes.models import Import, Lineage, Sighting
from ideagene.corrections import rows
from ideagene.db.transactions import batches
from ideagene.models import Member, Project

_WORDING = ("title", "text", "domain")


class ImportRecorder:
    """Looks at the project before a file is stored, and again afterwards, in one transaction."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.questions = {question.pk: question for question in Question.with_removed.filter(project=project)}
        self.systems = set(System.with_removed.filter(project=project).values_list("pk", flat=True))
        self.proposals = Proposal.objects.filter(question__project=project)
        self.was_withdrawn = dict(self.proposals.values_list("pk", "is_withdrawn"))

    def record(
        self,
        name: str,
        by: Member | None,
        keys: Collection[str],
        texts: Collection[tuple[str, str]],
        fingerprints: list[str],
    ) -> Import:
        """`keys` are those of the file's questions, and `texts` has each proposal's question key and content."""
        stored = list(self.proposals.select_related("question", "system"))
        new = [each for each in stored if each.pk not in self.was_withdrawn]
        held = new + [each for each in stored if (each.question.key, each.content) in texts]
        questions = {each for each in self.project.questions.all() if each.key in keys}
        questions |= {each.question for each in held}
        systems = {each.system for each in held}
        added = [*new, *(each for each in questions if each.pk not in self.questions)]
        added += [each for each in systems if each.pk not in self.systems]
        worded = [
            [each.pk, column, getattr(old, column), getattr(each, column)]
            for each in questions
            if (old := self.questions.get(each.pk)) and old.text != each.text
            for column in _WORDING
        ]
        replaced = [each.pk for each in stored if each.is_withdrawn and self.was_withdrawn.get(each.pk) is False]
        changed = {
            Question._meta.label: worded,
            Proposal._meta.label: [[pk, "is_withdrawn", False, True] for pk in replaced],
        }
        contents = [*held, *questions, *systems]
        return record_import(
            project=self.project,
            name=name,
            by=by,
            fingerprints=fingerprints,
            contents=contents,
            added=added,
            changed=changed,
        )


def inherit_sightings(project_id: int, questions: Mapping[str, Question]) -> None:
    """A removed question that is imported again has a new id. Whoever knew its authors before still does."""
    removed = Question.with_removed.filter(project=project_id, is_removed=True).values("pk", "key")
    former = [old for old in [*rows.deleted(project_id, Question), *removed] if old["key"] in questions]
    new_topics = {Question(pk=old["pk"]).topic: questions[old["key"]].topic for old in former}
    for topics in batches(new_topics):
        seen = Sighting.objects.filter(topic__in=topics)
        twins = [Sighting(member_id=each.member_id, topic=new_topics[each.topic], of=each.of) for each in seen]
        Sighting.objects.bulk_create(twins, ignore_conflicts=True)


def undo(pending: PendingUndo) -> None:
    """A file's name can name a system, so neither a proposal's id nor its system is listed beside it."""
    titles = dict(Question.with_removed.filter(project=pending.project).values_list("pk", "title"))
    pending.hold((Question, pk, EDITED) for pk in pending.edited("question", "question.changed"))
    for action in ("proposal.replaced", "proposal.moved"):
        pending.hold((Proposal, pk, EDITED) for pk in pending.edited("proposal", action))
    pending.remove(
        Proposal, pending.added(Proposal), describe=lambda row: (None, f"A proposal for {titles[row.question_id]}")
    )
    _restore_replaced(pending)
    pending.remove(System, pending.added(System), parts=[System.authors.through], describe=None)
    pending.remove(Question, pending.added(Question), parts=[Commission])
    pending.put_back(Question, pending.changed(Question))
    questions = Question.with_removed.filter(project=pending.project).select_related("lineage")
    for question in questions.annotate(is_answered=Exists(Proposal.objects.filter(question=OuterRef("pk")))):
        if question.lineage and (question.is_answered or not comes_from_lineage(question)):
            pending.hold([(Lineage, question.lineage.pk, "a question of the arena rests on it")])


def _restore_replaced(pending: PendingUndo) -> None:
    """A proposal that gave way to one of the file's comes back, if its place is free again."""
    for change in reversed(pending.changed(Proposal)):
        for old in Proposal.objects.filter(pk=change[0], is_removed=False):
            place = {"question": old.question_id, "system": old.system_id, "setting": old.setting}
            if not Proposal.objects.filter(**place, pk__gt=old.pk).exists() and old.is_withdrawn:
                back = len(pending.put_back(Proposal, [change]))
                pending.correction.count("proposals_back", back, "earlier text comes back", "earlier texts come back")
