"""Importing questions and proposals, from three kinds of input.

- JSON or JSON Lines, with one object for each question or proposal
- one proposal in Markdown, whose front matter names its question and system
- IG-Bench's layout, `ideas/<question>/<system>_<setting>.json`, as a folder or a zip file
"""

import json
import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from django.db import transaction

from arena.blinding import show_texts
from arena.models import Proposal, Question, Setting, System, fingerprint_of
from arena.proposals import questions, submissions
from arena.proposals.fields import read_stated_fields
from arena.proposals.import_hooks import ImportRecorder, inherit_sightings
from arena.proposals.self_naming import passage_naming
from genomes.importing.differences import Difference
from genomes.importing.readers import MAX_TITLE, Unreadable, check_size, code_of, fields_of, line_of, quoted, text_of
from genomes.importing.records import OtherRecords, Reading
from genomes.models import Import
from genomes.papers.import_lock import import_lock
from ideagene.corrections.making import PendingCorrection
from ideagene.errors import Refusal
from ideagene.files.archives import Archive, DamagedArchive, is_hidden, open_archive
from ideagene.files.json import looks_like_json, read_json
from ideagene.files.text import decode, is_binary
from ideagene.models import Member, Project, Source
from ideagene.text import clean_line, clean_text, count_of, name_key, shorten

MARKDOWN_FORMAT = "a proposal in Markdown"
FOLDER_FORMAT = "IG-Bench ideas"
MAX_RECORDS = 10_000
MAX_PROPOSAL_BYTES = 2_000_000
# Each setting by its own name, and by the names in IG-Bench's older files.
SETTING_NAMES = {
    **dict.fromkeys(["question", "frontier", "naive", "direct"], Setting.QUESTION.value),
    **dict.fromkeys(["library", "shuffle", "paperlibrary"], Setting.LIBRARY.value),
    **dict.fromkeys(["lineage", "evolve", "evaluator"], Setting.LINEAGE.value),
}
# `prompt` is last: in a file of prompts that comes back with its answers, it is the whole prompt.
QUESTION_KEYS = ("question_id", "trace_id", "task_id", "prompt_id", "question", "task", "prompt")
SYSTEM_KEYS = ("system", "participant", "model", "author")
_CONTENT_KEYS = ("text", "content", "proposal", "response", "output")
_QUESTION_FIELD = re.compile(rb'"\s*(?:question|trace|task|prompt)[ _-]?(?:id)?\s*"\s*:', re.IGNORECASE)
_SNIFFED_BYTES = 1_000_000
_TITLE_WIDTH = 120
_ANSWERED = "Proposals have answered the stored text, so it stays. If the new one asks the same, edit it on its page."
_GONE = "is skipped: this text was withdrawn or replaced, or its system or question was removed."
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{0,5000}?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_OPENS_WITH_DASHES = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*-\0?-\0?-")
_SUFFIXES = {".json", ".md", ".markdown", ".txt"}
# These folders of IG-Bench have the same layout, but hold scores.
_SCORE_FOLDERS = {"pes_eval", "dynamics_eval", "scores"}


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

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.question, self.system, self.setting, self.content)


@dataclass
class ArenaImport:
    """A file's records, stored all together or not at all. No warning quotes a text, as the admin may vote."""

    questions: list[QuestionRecord] = field(default_factory=list)
    proposals: list[ProposalRecord] = field(default_factory=list)
    route: str = "arena"
    batch: Import | None = None

    def counts(self) -> dict[str, int]:
        return {"question": len(self.questions), "proposal": len(self.proposals)}

    def store(self, project: Project, name: str, by: Member | None) -> list[str]:
        # The slow part comes before the transaction, which annotators wait for.
        known = submissions.systems_by_name(project)
        passages = [
            passage_naming(record.text, known.get(name_key(record.system)) or System(name=record.system))
            for record in self.proposals
        ]
        with import_lock(project.pk), transaction.atomic():
            questions.sync_lineage_questions(project)
            recorder = ImportRecorder(project)
            warnings = self._store_questions(project)
            new = self._store_proposals(project, name, by, passages, warnings)
            texts = {(record.question, record.content) for record in self.proposals}
            fingerprints = [record.fingerprint for record in self.proposals]
            fingerprints += [repr((each.key, each.title, each.text, each.domain)) for each in self.questions]
            self.batch = recorder.record(name, by, {record.key for record in self.questions}, texts, fingerprints)
        if flagged := sum(bool(proposal.self_naming) for proposal in new):
            warnings.append(f"{count_of(flagged, 'proposal')} may name the system behind it. See the Proposals page.")
        return warnings

    def _store_questions(self, project: Project) -> list[str]:
        warnings = []
        removed = Question.with_removed.filter(project=project, is_removed=True, merged_into=None)
        gone = set(removed.exclude(key__in=project.questions.values("key")).values_list("key", "text"))
        for record in self.questions:
            if (record.key, record.text) in gone:
                warnings.append(f"{record.place} is skipped: this question was removed.")
                continue
            try:
                questions.add_question(
                    project=project, key=record.key, title=record.title, text=record.text, domain=record.domain
                )
            except Refusal as refusal:
                warnings.append(f"{record.place} is not added. {refusal}")
        return warnings

    def _store_proposals(
        self, project: Project, name: str, by: Member | None, passages: list[str], warnings: list[str]
    ) -> list[Proposal]:
        # Importing a file again must not undo what an admin did since.
        stored = Proposal.objects.filter(question__project=project)
        is_gone = dict(stored.order_by("-is_withdrawn").values_list("fingerprint", "is_withdrawn"))
        records = []
        for record, passage in zip(self.proposals, passages, strict=True):
            if record.fingerprint not in is_gone:
                records.append((record, passage))
            elif is_gone[record.fingerprint]:
                warnings.append(f"{record.place} {_GONE}")
        keys = dict.fromkeys(record.question for record, _ in records)
        asked = {key: questions.add_question(project=project, key=key, title="", text="") for key in keys}
        inherit_sightings(project.pk, asked)
        names = dict.fromkeys(record.system for record, _ in records)
        systems = {each: submissions.get_or_create_system(project, each) for each in names}
        if renamed := [each for each, system in systems.items() if name_key(system.name) != name_key(each)]:
            warnings.append(f"Stored under the present name of a renamed or merged system: {', '.join(renamed)}.")
        # `add_proposal` takes the same lock, so that the two take turns.
        list(System.objects.select_for_update(no_key=True).filter(project=project).order_by("pk"))
        new, replaced = [], 0
        first: dict[tuple[int, int, str], ProposalRecord] = {}
        for record, passage in records:
            question, system = asked[record.question], systems[record.system]
            identity = {"question": question, "system": system, "setting": record.setting}
            # Two names or keys in the file can stand for one system or question.
            if (kept := first.setdefault((question.pk, system.pk, record.setting), record)) is not record:
                warnings.append(f"{record.place} is skipped: {kept.place} has the same question, system and setting.")
                continue
            versions = list(Proposal.objects.filter(**identity))
            if same := [version for version in versions if version.content == record.content]:
                if all(version.is_withdrawn for version in same):
                    warnings.append(f"{record.place} {_GONE}")
                continue
            for version in versions:
                if not version.is_withdrawn:
                    submissions.supersede(version, by)
                    replaced += 1
            texts = {"content": record.content, "text": record.text, "self_naming": passage}
            origin = {"source": Source.IMPORT, "source_detail": name, "fingerprint": record.fingerprint}
            new.append(Proposal(**identity, **texts, **origin))
        Proposal.objects.bulk_create(new, batch_size=100)
        if replaced:
            warnings.append(f"{count_of(replaced, 'earlier proposal')} gave way to a new text.")
        return new


def compare_questions(project: Project, imported: OtherRecords, name: str, by: Member | None) -> list[Difference]:
    """Where a file's questions differ from the stored ones with their keys. Of two with one key, the first counts."""
    if not (isinstance(imported, ArenaImport) and imported.questions):
        return []
    records, found = {record.key: record for record in reversed(imported.questions)}, []
    for question in project.questions.exclude(text="").order_by("pk"):
        if not (record := records.get(question.key)):
            continue
        if by and show_texts(by, [question]):
            continue
        wording = {"title": record.title, "text": clean_text(record.text), "domain": record.domain}
        changes = {column: value for column, value in wording.items() if value and value != getattr(question, column)}
        is_answered = "text" in changes and question.proposals.filter(is_removed=False).exists()
        take, obstacle = partial(_reword, question, changes), _ANSWERED if is_answered else ""
        found += [
            Difference(name, question, column, getattr(question, column), value, obstacle=obstacle, take=take)
            for column, value in changes.items()
        ]
    return found


def _reword(question: Question, changes: dict[str, Any], correction: PendingCorrection) -> None:
    questions.reword_question(question=question, by=correction.by, **changes)
    correction.count("questions_updated", 1, "question is updated", "questions are updated")


def read_records(content: bytes, name: str) -> Reading | None:
    if not looks_like_json(content) or not _QUESTION_FIELD.search(content[:_SNIFFED_BYTES].replace(b"\0", b"")):
        return None
    file = read_json(content)
    entries = [inner for place, entry in file.entries() for inner in _unwrap(place, entry)]
    objects = [fields_of(entry) for _, entry in entries if isinstance(entry, dict)]
    fitting = [fields for fields in objects if fields.keys() & QUESTION_KEYS and fields.keys() & _CONTENT_KEYS]
    if len(fitting) * 2 < max(len(objects), 1):
        return None
    check_count(len(entries))
    are_proposals = any(fields.keys() & {*SYSTEM_KEYS, "setting"} or "text" not in fields for fields in fitting)
    load, warnings = ArenaImport(), [f"{fault} The line is skipped." for fault in file.faults]
    for place, entry in entries:
        try:
            if are_proposals:
                load.proposals.append(read_proposal(place, fields_of(entry)))
            else:
                load.questions.append(_read_question(place, fields_of(entry)))
        except Unreadable as cause:
            warnings.append(f"{place} is skipped: {cause}.")
    return make_reading(load, warnings, "Proposals" if are_proposals else "Questions")


def check_count(count: int) -> None:
    if count > MAX_RECORDS:
        raise Refusal(f"it has {count:,} records, and the limit is {MAX_RECORDS:,} proposals a file. Split it.")


def make_reading(load: ArenaImport, warnings: list[str], format_name: str) -> Reading:
    """Keep the first of two proposals for one question, system and setting, so that a second import changes nothing."""
    first: dict[tuple[str, str, str], ProposalRecord] = {}
    for record in load.proposals:
        kept = first.setdefault((record.question, name_key(record.system), record.setting), record)
        if kept.content != record.content:
            warnings.append(f"{record.place} is skipped: {kept.place} has the same question, system and setting.")
    load.proposals = list(first.values())
    return Reading(warnings=warnings, format=format_name, cargo=load)


def clean_record(place: str, *, question: Any, system: Any, setting: Any, content: Any) -> ProposalRecord:
    if isinstance(content, dict):
        content = json.dumps(content, ensure_ascii=False)
    content = clean_text(text_of(content, "text", submissions.MAX_LENGTH))
    if not (name := line_of(system, "system", submissions.MAX_NAME)):
        raise Unreadable("it names no system")
    if (code := code_of(line_of(setting, "setting", 100)).replace("_", "") or Setting.QUESTION) not in SETTING_NAMES:
        raise Unreadable(f"its setting is {quoted(setting)}, and not one of {', '.join(Setting.values)}")
    try:
        key, text = _question_key(question), submissions.clean_proposal(content)
    except Refusal:
        raise Unreadable("it has no text") from None
    return ProposalRecord(place, key, name, SETTING_NAMES[code], content, text)


def _first_value(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def _unwrap(place: str, entry: Any) -> list[tuple[str, Any]]:
    fields = fields_of(entry) if isinstance(entry, dict) and not place else {}
    for name in ("proposals", "questions", "tasks", "data", "results", "items", "records"):
        if isinstance(fields.get(name), list):
            return [(f"{name}[{index}]", each) for index, each in enumerate(fields[name])]
    return [(place or "its object", entry)]


def _question_key(value: Any) -> str:
    if not (key := line_of(value, "question's key", questions.MAX_KEY)):
        raise Unreadable("it names no question")
    return key


def read_proposal(place: str, fields: dict[str, Any]) -> ProposalRecord:
    return clean_record(
        place,
        question=_first_value(fields, QUESTION_KEYS),
        system=_first_value(fields, SYSTEM_KEYS),
        setting=fields.get("setting"),
        content=_first_value(fields, _CONTENT_KEYS),
    )


def _read_question(place: str, fields: dict[str, Any]) -> QuestionRecord:
    if not (text := text_of(fields.get("text"), "text", questions.MAX_LENGTH)):
        raise Unreadable("it has no text")
    title = line_of(fields.get("title"), "title", MAX_TITLE) or shorten(text.split("\n")[0].strip("#* "), _TITLE_WIDTH)
    # The writers were given this idea, so the judges need it too.
    if idea := text_of(fields.get("idea"), "idea", questions.MAX_LENGTH):
        text += f"\n\n## The idea to start from\n\n{idea}"
    domain = line_of(fields.get("domain"), "domain", MAX_TITLE)
    return QuestionRecord(place, _question_key(_first_value(fields, QUESTION_KEYS)), title, text, domain)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The front matter's fields, and the rest. Front matter that names no question or system is part of the text."""
    text = re.sub("\r\n?", "\n", text)
    if head := _FRONT_MATTER.match(text):
        pairs = (line.partition(":") for line in head[1].split("\n"))
        fields = fields_of({name: value.strip().strip("\"'") for name, colon, value in pairs if colon})
        if fields.keys() & {*QUESTION_KEYS, *SYSTEM_KEYS}:
            return fields, text[head.end() :]
    return {}, text


def read_markdown(content: bytes, name: str) -> Reading | None:
    if not _OPENS_WITH_DASHES.match(content[:1000]) or is_binary(content):
        return None
    fields, body = split_front_matter(decode(content))
    if not fields.keys() & QUESTION_KEYS:
        return None
    try:
        return make_reading(ArenaImport(proposals=[read_proposal("it", fields | {"text": body})]), [], "Proposal")
    except Unreadable as cause:
        raise Refusal(f"{cause}.") from None


def is_ideas_folder(path: Path) -> bool:
    """A folder that also holds other things does not count, because those would be passed over."""
    try:
        if not path.is_dir():
            with open_archive(path) as archive:
                return any(map(_is_proposal_name, archive.filter(_is_input).entries))
        files = filter(_is_input, ("/".join(file.parts[-3:]) for file in path.resolve().glob("*/*")))
        if path.resolve().name.lower() == "ideas":
            return any(map(_is_proposal_name, files))
        if any(child.is_file() and not child.name.startswith(".") for child in path.iterdir()):
            return False
        return _is_proposal_name(next(files, "")) and all(map(_is_proposal_name, files))
    except (DamagedArchive, OSError):
        return False


def read_ideas_folder(path: Path) -> Reading:
    load, warnings = ArenaImport(), []
    try:
        with open_archive(path, "*/*") as whole:
            archive = whole.filter(_is_input)
            check_count(len(archive.entries))
            check_size(archive.size)
            for name in archive.entries:
                place = clean_line("/".join(name.split("/")[-2:]))
                try:
                    load.proposals.append(_read_entry(place, archive, name))
                except DamagedArchive:
                    raise
                except (Unreadable, Refusal) as cause:
                    warnings.append(f"{place} is skipped: {str(cause).removesuffix('.')}.")
    except (DamagedArchive, OSError):
        raise Refusal("it cannot be read: it is damaged or encrypted, or a file in it cannot be opened.") from None
    return make_reading(load, warnings, FOLDER_FORMAT)


def _is_input(name: str) -> bool:
    return not is_hidden(name) and _SCORE_FOLDERS.isdisjoint(name.split("/"))


def _is_proposal_name(name: str) -> bool:
    path = PurePosixPath(name)
    system, _, setting = path.stem.rpartition("_")
    is_named = bool(system) and setting.lower() in SETTING_NAMES
    return is_named and path.suffix.lower() in _SUFFIXES and len(path.parts) > 1


def _read_entry(place: str, archive: Archive, name: str) -> ProposalRecord:
    if not _is_proposal_name(name):
        raise Unreadable("it is not named QUESTION/SYSTEM_SETTING.json")
    path = PurePosixPath(name)
    content = read_content(archive.read(name, MAX_PROPOSAL_BYTES + 1), path.name)
    system, _, setting = path.stem.rpartition("_")
    return clean_record(place, question=path.parent.name, system=system, setting=setting, content=content)


def read_content(raw: bytes, name: str) -> str:
    """The proposal in one file. A refusal's message is worded to follow the file's name."""
    if len(raw) > MAX_PROPOSAL_BYTES:
        raise Refusal(f"it is larger than {MAX_PROPOSAL_BYTES // 10**6} MB, which is the limit for one proposal.")
    if is_binary(raw) or raw.startswith(b"%PDF"):
        raise Refusal("it is not text. Save it as Markdown or plain text.")
    if not name.lower().endswith(".json"):
        return split_front_matter(decode(raw))[1]
    values = [value for _, value in read_json(raw).values]
    if len(values) != 1 or not isinstance(values[0], dict):
        raise Refusal("it must hold one JSON object.")
    fields = fields_of(values[0])
    if "content" not in fields and not read_stated_fields(json.dumps(values[0])).is_json:
        raise Refusal("it has no `content`.")
    content = fields.get("content", values[0])
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False) if content else ""
