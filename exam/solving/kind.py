"""The campaign kind in which people solve a sample of an exam, with its answer and its screen. It shows no key."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypedDict

from django.db.models import Exists, F, OuterRef, Q
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop

from annotation.blinding import yet_to_answer
from annotation.kinds import KINDS, Data, FormData, Label, NewItem, OpinionKind
from annotation.models import Campaign, Item
from annotation.models.work import GIVEN
from annotation.validation import clean_note
from exam.answer_fields import MAX_ENTRIES, Slot, Value, Values, slots_of
from exam.models import Basis, Exam, Instance
from exam.task_types import ALL_DYNAMICS, FATES, LETTERS, TASK_TYPES, Shape, Tells, code_of
from genomes.models import Step
from ideagene.errors import Invalid
from ideagene.models import Member, Project, Role
from ideagene.text import clean_line, shorten

DEFAULT_PER_TYPE = 5
TELL_LABELS = [name for name, task in TASK_TYPES.items() if task.tells & (Tells.FATES | Tells.HINT)]
# In lines of these shapes, the solver arranges numbers instead of choosing options.
ARRANGED = (Shape.ORDER, Shape.GROUP, Shape.SET)
EXCERPT_LENGTH = 170
_IS_GONE = Q(is_retired=True) | Q(is_removed=True) | Q(exam__is_removed=True)
# Two subqueries never compare equal. With this one object for everyone, `barred_among` needs only one query.
_IS_SET_ASIDE = Q(Exists(Instance.with_removed.filter(_IS_GONE, pk=OuterRef("subject"))))
_LABEL = re.compile(r"[ \t]*(?:\[(?:Genome )?([A-Z]?\d{1,2}|[A-H])\]:?|([A-Z]\d{1,2}|[A-H])[.:)])(?:\s+|$)")


class ExamAnswer(TypedDict):
    """Such as `{"lines": {"Driver": ["niche"], "Order": ["2", "1", "3"]}, "rationale": ""}`."""

    lines: dict[str, list[str]]
    rationale: str


class ShownInstance(TypedDict):
    """An exam item's `shown`."""

    task_type: str
    prompt: str
    # The fields of each `AnswerLine`.
    lines: list[dict[str, Any]]


@dataclass(frozen=True)
class AnswerLine:
    """A slot as a solver is shown it, without its key."""

    name: str
    shape: str
    # The options for each entry of the line's value.
    options: list[list[str]]

    @classmethod
    def of(cls, slot: Slot) -> "AnswerLine":
        return cls(slot.name, slot.shape.value, [list(slot.options_at(index)) for index in range(len(slot.gold))])

    @property
    def path(self) -> str:
        return f"lines.{self.name}"

    def written(self, value: Value) -> str:
        return (" / " if self.shape == Shape.PAIR else " → " if self.shape in ARRANGED[:2] else ", ").join(value)


class ExamKind(OpinionKind):
    code = "exam"
    title = gettext_noop("Exam")
    purpose = f"People solve up to {DEFAULT_PER_TYPE} exam items of each type, to show their difficulty and test keys."
    template = "exam/screen.html"
    agreement_fields = ["dynamics", "driver", "fate"]
    groups_title = "Exams"
    rationale_hint = gettext_noop("Optional. Say so if no option fits, or if two do")

    def groups(self, project: Project) -> list[tuple[int, str]]:
        return list(project.exams.order_by("pk").values_list("pk", "name"))

    def make_items(self, project: Project, groups: Collection[int] | None) -> Iterator[NewItem]:
        exams = project.exams.all() if groups is None else project.exams.filter(pk__in=groups)
        for exam in exams.order_by("pk"):
            yield from sample_items(exam)

    def why_no_items(self, project: Project) -> str:
        return "There is no exam to sit yet. Import one, or build one from the project's gold."

    def subject_url(self, item: Item) -> str:
        if Instance.objects.filter(pk=item.subject, exam__is_removed=False).exists():
            return reverse("exam-item", args=[item.subject])
        return reverse("exams", args=[item.campaign.project.slug])

    results_role = Role.ADMIN

    def results_url(self, campaign: Campaign) -> str:
        items = campaign.items.filter(group__in=campaign.project.exams.values("pk"))
        exam_id = items.order_by("position").values_list("group", flat=True).first()
        return reverse("exam-people", args=[exam_id]) if exam_id else ""

    def payload(self, item: Item) -> Data:
        return {"id": item.pk, **item.shown}

    def screen(self, item: Item, values: Data, answers: Sequence[Data]) -> dict[str, Any]:
        return screen_context(item.shown, values) | {"task": TASK_TYPES[item.shown["task_type"]]}

    def from_form(self, item: Item, form: FormData) -> Data:
        return {"lines": read_form(lines_of(item.shown), form), "rationale": form.get("rationale", "")}

    def clean(self, item: Item, raw: Data) -> ExamAnswer:
        values = clean_lines(lines_of(item.shown), raw.get("lines"))
        lines = {name: list(value) for name, value in values.items()}
        return {"lines": lines, "rationale": clean_note(raw.get("rationale"), "rationale")}

    def labels(self, answer: Data) -> Iterator[Label]:
        """Yield only the labels that mean the same in every item, which letters and positions do not."""
        for name, value in values_in(answer).items():
            for index, entry in enumerate(value):
                if entry in (*ALL_DYNAMICS, *FATES) or name == "Driver":
                    field = "dynamics" if entry in ALL_DYNAMICS else "fate" if entry in FATES else "driver"
                    yield field, f"{name}.{index}", code_of(entry)

    def describe(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        given = list(map(values_in, answers))
        lines = lines_of(item.shown)
        return [(line.name, [line.written(values.get(line.name, ())) for values in given]) for line in lines]

    def set_aside(self) -> Q:
        return _IS_SET_ASIDE

    def spoilers(self, member: Member) -> Q:
        """A built item shows its steps' genes, as a diff does, and some show their labels."""
        unaided = Step.objects.annotate(subject=F("pk")).filter(KINDS["diff"].spoilers(member))
        to_label = Q(instance__task_type__in=TELL_LABELS, topic__in=yet_to_answer(member).values("topic"))
        bases = Basis.objects.filter(to_label | Q(topic__in=unaided.values("topic")))
        return Q(subject__in=bases.filter(instance__exam__project=member.project_id).values("instance"))

    def has_met_label(self, member: Member, item: Item) -> bool:
        """Whoever has labelled a step, or seen its label, may know a key that is built on it."""
        topics = Basis.objects.filter(instance=item.subject).values("topic")
        labelled = member.assignments.filter(item__topic__in=topics, state__in=GIVEN)
        return labelled.exists() or member.sightings.filter(topic__in=topics).exists()


def sample_items(exam: Exam, per_type: int = DEFAULT_PER_TYPE) -> Iterator[NewItem]:
    """Draw in rounds with one item of each type, so that a campaign that stops early is still stratified.

    The draw is repeatable, and a larger sample starts with the smaller one. Of items with one prompt, one is taken.
    """
    by_prompt = {each.topic: each for each in exam.instances.filter(is_retired=False).order_by("-pk")}
    taken: Counter[str] = Counter()
    rounds: list[tuple[int, Instance]] = []
    for instance in sorted(by_prompt.values(), key=lambda each: hashlib.sha256(each.prompt.encode()).digest()):
        taken[instance.task_type] += 1
        if taken[instance.task_type] <= per_type:
            rounds.append((taken[instance.task_type], instance))
    return (_new_item(instance) for _, instance in sorted(rounds, key=lambda entry: entry[0]))


def _new_item(instance: Instance) -> NewItem:
    lines = [asdict(AnswerLine.of(slot)) for slot in slots_of(instance.as_item())]
    shown = ShownInstance(task_type=instance.task_type, prompt=instance.prompt, lines=lines)
    # The title leaves out the instance_id, which an exam's maker may have filled with hints.
    title = f"{TASK_TYPES[instance.task_type].heading}, item {instance.pk}"
    return NewItem(title, instance.pk, instance.exam_id, instance.topic, shown)


def lines_of(shown: ShownInstance) -> list[AnswerLine]:
    return [AnswerLine(**line) for line in shown["lines"]]


def values_in(answer: dict[str, Any]) -> Values:
    return {name: tuple(value) for name, value in answer.get("lines", {}).items()}


def read_form(lines: list[AnswerLine], form: FormData) -> dict[str, list[str]]:
    """Read the posted lines without validating them. A choice that is still to be made is an empty text."""

    def entries(line: AnswerLine) -> list[str]:
        if line.shape in ARRANGED:
            return re.findall("[0-9]{1,3}", form.get(line.path, ""))[:MAX_ENTRIES]
        return [clean_line(form.get(f"{line.path}.{index}", ""))[:40] for index in range(len(line.options))]

    return {line.name: entries(line) for line in lines}


def clean_lines(lines: list[AnswerLine], raw: Any) -> Values:
    """Raises Invalid, with a message for each line that is missing or ill-formed."""
    names = [line.name for line in lines]
    if not isinstance(raw, dict):
        raise Invalid({"lines": [f"`lines` must be an object with the keys {', '.join(names)}."]})
    unknown = [shorten(clean_line(name), 40) for name in raw if name not in names]
    errors = {"lines": [f"There is no line {unknown[0]!r}. Use {', '.join(names)}."]} if unknown else {}
    values: Values = {}
    grouped: set[str] = set()
    for line in lines:
        value = _clean_value(line, raw.get(line.name))
        if value is None:
            errors[line.path] = [_describe_wanted(line)]
        elif line.shape == Shape.GROUP and grouped & set(value):
            errors[line.path] = [gettext("%(name)s has a number that is in another group.") % {"name": line.name}]
        else:
            values[line.name] = value
            grouped |= set(value) if line.shape == Shape.GROUP else set()
    if errors:
        raise Invalid(errors)
    return values


def _clean_value(line: AnswerLine, raw: Any) -> Value | None:
    entries = raw if isinstance(raw, list | tuple) else [raw]
    if len(entries) != len(line.options):
        return None
    spelled = ({option.casefold(): option for option in options} for options in line.options)
    value = [known.get(str(entry).strip().casefold(), "") for known, entry in zip(spelled, entries, strict=True)]
    if not all(value) or (line.shape in ARRANGED and len(set(value)) < len(value)):
        return None
    return tuple(sorted(value, key=int) if line.shape == Shape.SET else value)


def _describe_wanted(line: AnswerLine) -> str:
    size, first, last = len(line.options), line.options[0], line.options[-1]
    if line.shape in ARRANGED:
        return gettext("%(name)s needs %(size)s different numbers from %(first)s to %(last)s.") % {
            "name": line.name,
            "size": size,
            "first": first[0],
            "last": first[-1],
        }
    if line.shape == Shape.PAIR:
        return gettext("%(name)s needs a paper (%(first)s) and a role (%(last)s).") % {
            "name": line.name,
            "first": ", ".join(first),
            "last": ", ".join(last),
        }
    wanted = gettext("%(name)s needs one of: %(values)s.")
    if size > 1:
        wanted = gettext("%(name)s needs %(size)s values, each one of: %(values)s.")
    return wanted % {"name": line.name, "size": size, "values": ", ".join(first)}


def screen_context(shown: ShownInstance, values: dict[str, Any]) -> dict[str, Any]:
    """Give the prompt as a model gets it, and a control for each answer line."""
    passages, given = passages_in(shown["prompt"]), values.get("lines", {})
    rows = [row for line in lines_of(shown) for row in _control_rows(line, given.get(line.name, []), passages)]
    return {"values": values, "prompt": shown["prompt"], "rows": rows}


def passages_in(prompt: str) -> dict[str, str]:
    """Give the start of the passage under each label in the prompt. A label that is used twice is left out."""
    found = []
    lines = prompt.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if match := _LABEL.match(line):
            found.append((match[1] or match[2], shorten((line[match.end() :] or following).strip(), EXCERPT_LENGTH)))
    uses = Counter(label for label, _ in found)
    return {label: text for label, text in found if uses[label] == 1}


def _control_rows(line: AnswerLine, given: list[str], passages: dict[str, str]) -> list[dict[str, Any]]:
    def option(value: str) -> dict[str, str]:
        # Where the prompt gives letters, a position stands for the letter at that place.
        letter = "".join(LETTERS[int(value) - 1 : int(value)]) if value.isdigit() else ""
        about = passages.get(value) or (f"{letter}. {passages[letter]}" if letter in passages else "")
        return {"value": value, "key": value[-1] if value[-1].isdigit() else value[0].lower(), "about": about}

    common = {"line": line, "size": len(line.options), "about": passages.get(line.name, "")}
    if line.shape in ARRANGED:
        options = list(map(option, line.options[0]))
        return [common | {"name": line.path, "label": line.name, "options": options, "placed": ",".join(given)}]
    parts = ["paper", "role"] if line.shape == Shape.PAIR else range(1, len(line.options) + 1)
    return [
        common
        | {
            "name": f"{line.path}.{index}",
            "label": line.name if line.shape == Shape.ONE else f"{line.name} {part}",
            "options": list(map(option, options)),
            "chosen": "".join(given[index : index + 1]),
            "about": "" if index else common["about"],
        }
        for index, (part, options) in enumerate(zip(parts, line.options, strict=True))
    ]
