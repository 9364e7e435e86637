"""Doing a unit's work with simulated replies, to learn what it would ask. It loads pydantic, so import it late."""

import json
import random
import re
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from ideagene.db.transactions import rolled_back
from ideagene.errors import Refusal
from ideagene.jobs.worker import Attempt
from ideagene.llm import schemas
from ideagene.llm.client import Client
from ideagene.llm.completions import Completion
from ideagene.llm.config import Model
from ideagene.llm.failures import Cause, ModelFailure
from ideagene.llm.jobs import Work
from ideagene.llm.prompts import BYTES_A_TOKEN, estimate_tokens
from ideagene.llm.replies import ProjectReplies
from ideagene.models import Job, ModelReply, ModelRun

# The sizes of a simulated reply's parts, in characters and items. A schema's own limits lower or replace them.
PROSE_LENGTH = 1600
TEXT_LENGTH = 200
LISTED_TEXT_LENGTH = 50
LIST_LENGTH = 3


@dataclass
class DryRun:
    """What a unit's work asked, and was told."""

    calls: int = 0
    question_bytes: int = 0
    reply_tokens: int = 0
    # The most that one call would set aside from the budget.
    largest_call: int = 0
    is_too_long: bool = False


class _DryAttempt(Attempt):
    """It has no job to report to, or to lose."""

    def update(self, **fields: Any) -> None: ...

    def pulse(self) -> None: ...


@dataclass(frozen=True)
class _DryReplies(ProjectReplies):
    """It keeps its changes in memory. On SQLite, a write would copy the table, which can be the largest of all."""

    changed: dict[str, ModelReply | None] = field(default_factory=dict)

    def find(self, digest: str) -> ModelReply | None:
        return self.changed[digest] if digest in self.changed else super().find(digest)

    def keep(self, reply: ModelReply) -> None:
        self.changed[reply.digest] = reply

    def forget(self, digest: str) -> None:
        self.changed[digest] = None


@dataclass
class _DryClient(Client):
    """It uses the cache and checks the context as any client does, and sends nothing."""

    # The copies of a client that some work makes share these.
    seen: DryRun = field(default_factory=DryRun)
    chance: random.Random = field(default_factory=random.Random)

    def _call(
        self,
        text: str,
        shape: type[BaseModel] | None,
        temperature: float,
        cap: int,
        bill: ModelReply,
        system_message: str = "",
        *,
        least_cap: int = 0,
    ) -> Completion:
        writer = _Simulator(self.chance, re.findall(r"\w+", text) or ["simulated"])
        if shape:
            content = json.dumps(writer.value(schemas.strict_schema(shape)), ensure_ascii=False)
        else:
            content = writer.text(PROSE_LENGTH)
        self.seen.calls += 1
        self.seen.question_bytes += len((system_message + text).encode(errors="replace"))
        self.seen.reply_tokens += min(cap, len(content.encode()) // BYTES_A_TOKEN)
        set_aside = estimate_tokens(system_message + text) + (least_cap or cap)
        self.seen.largest_call = max(self.seen.largest_call, set_aside)
        return Completion(
            content, is_cut_off=False, is_refused=False, has_thought=False, prompt_tokens=None, completion_tokens=None
        )


@dataclass(frozen=True)
class _Simulator:
    """Writes replies of a middling size, from the words of the question."""

    chance: random.Random
    words: list[str]

    def text(self, length: int) -> str:
        return " ".join(self.chance.choices(self.words, k=length // 2 + 1))[:length].strip()

    def value(self, schema: schemas.Schema, text_length: int = TEXT_LENGTH) -> Any:
        if "anyOf" in schema:
            return self.value(schema["anyOf"][0])
        if "enum" in schema:
            return self.chance.choice(schema["enum"])
        match schema.get("type"):
            case "object":
                return {name: self.value(part) for name, part in schema.get("properties", {}).items()}
            case "array":
                length = (schema["maxItems"] + 1) // 2 if "maxItems" in schema else LIST_LENGTH
                length = max(length, schema.get("minItems", 0))
                return [self.value(schema["items"], LISTED_TEXT_LENGTH) for _ in range(length)]
            case "string":
                length = schema["maxLength"] // 2 if "maxLength" in schema else text_length
                return self.text(max(length, schema.get("minLength", 0) + 1))
            case "integer" | "number":
                least = int(schema.get("minimum", 1))
                return self.chance.randint(least, int(schema.get("maximum", least + LIST_LENGTH)))
            case "boolean":
                return True
        return None


def dry_run(work: Work, subject: int, run: ModelRun, model: Model, *, seed: int) -> DryRun:
    """Whatever the work writes is rolled back. Its calls go one by one, as no other thread sees its rows."""
    client = _DryClient(
        replace(model, concurrency=1), run, replies=_DryReplies(run.project_id), chance=random.Random(seed)
    )
    with rolled_back():
        try:
            work(subject, client, _DryAttempt(Job(project=run.project, task=run.task, started_by=run.started_by)))
        except Refusal as refusal:
            client.seen.is_too_long = isinstance(refusal, ModelFailure) and refusal.cause == Cause.TOO_LONG
    return client.seen
