"""An item as the checks see it."""

from exam.auditing.prompts import Entry, layout_of
from exam.slots import slots_of
from exam.tasks import Item


class Subject:
    def __init__(self, item: Item) -> None:
        self.item = item
        self.id: str = item["instance_id"]
        self.prompt: str = item["prompt"]
        self.slots = slots_of(item)
        self.layout = layout_of(self.prompt)
        choices, metadata = item.get("choices"), item.get("metadata")
        listed = choices.items() if isinstance(choices, dict) else []
        self.choices = [Entry(mark, [str(text or "")]) for mark, text in listed]
        self.metadata = metadata if isinstance(metadata, dict) else {}
