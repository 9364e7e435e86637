"""Storing a file's questions and proposals, all together or not at all."""

from dataclasses import dataclass, field

from django.db import transaction

from arena.models.proposals import Proposal, System
from arena.proposals.naming import find_self_naming
from arena.proposals.questions import add_question, ensure_questions
from arena.proposals.storing import system_named, withdraw
from genomes.importing.storing import import_lock
from genomes.models import Import
from ideagene.errors import Refusal
from ideagene.models import Event, Member, Project, Source
from ideagene.text import count_of, name_key


@dataclass(frozen=True)
class QuestionRecord:
    place: str
    key: str
    title: str
    text: str
    domain: str


@dataclass(frozen=True)
class ProposalRecord:
    place: str
    question: str
    system: str
    setting: str
    content: str
    text: str


@dataclass
class Load:
    """No warning quotes a proposal: an admin who also judges reads them."""

    questions: list[QuestionRecord] = field(default_factory=list)
    proposals: list[ProposalRecord] = field(default_factory=list)
    route: str = "arena"

    def counts(self) -> dict[str, int]:
        return {"question": len(self.questions), "proposal": len(self.proposals)}

    def store(self, project: Project, name: str, by: Member | None) -> list[str]:
        # The slow part comes before the transaction, which annotators wait for.
        models = {name_key(system.name): system.model_id for system in project.systems.all()}
        passages = [
            find_self_naming(record.text, name=record.system, model_id=models.get(name_key(record.system), ""))
            for record in self.proposals
        ]
        with import_lock(project.pk), transaction.atomic():
            ensure_questions(project)
            worded = project.questions.exclude(text="")
            before = worded.count()
            warnings = self._store_questions(project)
            new = self._store_proposals(project, name, by, passages, warnings)
            if new or worded.count() > before:
                Import.objects.create(project=project, by=by, file_name=name, is_published=True)
                Event.record(project.pk, by, "file.imported", file=name)
        if flagged := sum(bool(proposal.self_naming) for proposal in new):
            warnings.append(f"{count_of(flagged, 'proposal')} may name the system behind it. See the Arena page.")
        return warnings

    def _store_questions(self, project: Project) -> list[str]:
        warnings = []
        for record in self.questions:
            try:
                add_question(
                    project=project, key=record.key, title=record.title, text=record.text, domain=record.domain
                )
            except Refusal as refusal:
                warnings.append(f"{record.place} is skipped. {refusal}")
        return warnings

    def _store_proposals(
        self, project: Project, name: str, by: Member | None, passages: list[str], warnings: list[str]
    ) -> list[Proposal]:
        keys = dict.fromkeys(record.question for record in self.proposals)
        questions = {key: add_question(project=project, key=key, title="", text="") for key in keys}
        systems = {each: system_named(project, each) for each in dict.fromkeys(r.system for r in self.proposals)}
        # As `add_proposal` does, so that the two take turns.
        list(System.objects.select_for_update(no_key=True).filter(project=project).order_by("pk"))
        new, replaced = [], 0
        for record, passage in zip(self.proposals, passages, strict=True):
            place = {
                "question": questions[record.question],
                "system": systems[record.system],
                "setting": record.setting,
            }
            versions = list(Proposal.objects.filter(**place))
            if same := [version for version in versions if version.content == record.content]:
                # Importing a file again must not undo what an admin did since.
                if all(version.is_withdrawn for version in same):
                    warnings.append(f"{record.place} is skipped: this text was withdrawn or replaced.")
                continue
            for version in versions:
                if not version.is_withdrawn:
                    withdraw(proposal=version, by=by)
                    replaced += 1
            words = {"content": record.content, "text": record.text, "self_naming": passage}
            new.append(Proposal(**place, **words, source=Source.IMPORT, source_detail=name))
        Proposal.objects.bulk_create(new, batch_size=100)
        if replaced:
            warnings.append(f"{count_of(replaced, 'earlier proposal')} gave way to a new text.")
        return new
