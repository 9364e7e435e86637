"""A whole kind: people say how clear each paper's title is."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any

from django.http import QueryDict
from django.urls import reverse

from annotation.kinds import Data, NewItem, OpinionKind
from annotation.models import Item
from annotation.validation import clean_note
from ideagene.errors import Invalid
from ideagene.models import Project

CHOICES = ["clear", "vague", "misleading"]


class ClarityKind(OpinionKind):
    code = "clarity"
    title = "Clarity"
    purpose = "People say how clear each paper's title is."
    template = "clarity.html"
    has_script = False
    agreement_fields = ["clarity"]
    groups_title = "Papers"

    def default_guidelines(self) -> str:
        return "A title is **clear** if it tells you what the paper did."

    def groups(self, project: Project) -> list[tuple[int, str]]:
        return [(0, "All papers")]

    def make_items(self, project: Project, groups: Collection[int] | None) -> Iterator[NewItem]:
        for paper in project.papers.order_by("pk"):
            yield NewItem(paper.title, paper.pk, group=0, topic=f"clarity:{paper.pk}", shown={"title": paper.title})

    def subject_url(self, item: Item) -> str:
        return reverse("paper", args=[item.subject])

    def payload(self, item: Item) -> Data:
        return {"id": item.pk, **item.shown}

    def screen(self, item: Item, values: Data, answers: Sequence[Data]) -> dict[str, Any]:
        return {"values": values, "choices": CHOICES}

    def from_form(self, item: Item, form: QueryDict) -> Data:
        return {name: form.get(name, "") for name in ("clarity", "rationale")}

    def clean(self, item: Item, raw: Data) -> Data:
        if raw.get("clarity") not in CHOICES:
            raise Invalid({"clarity": [f"Choose one of: {', '.join(CHOICES)}."]})
        return {"clarity": raw["clarity"], "rationale": clean_note(raw.get("rationale"), "rationale")}

    def labels(self, answer: Data) -> list[tuple[str, str, Hashable]]:
        return [("clarity", "", answer["clarity"])]

    def describe(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        return [("Clarity", [answer.get("clarity", "") for answer in answers])]
