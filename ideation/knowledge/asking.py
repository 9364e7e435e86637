"""Asking a model for the entities in one text. It loads pydantic, so import it late."""

from typing import Any

from pydantic import BaseModel, Field

from ideagene.llm.client import Client
from ideagene.llm.prompts import Prompt
from ideagene.llm.schemas import Line
from ideation.knowledge.names import MAX_WORDS, Finder, key_of
from ideation.writing.fitting import cut


class Entity(BaseModel):
    name: Line = Field(max_length=100)
    aliases: list[Line] = Field(default=[], max_length=3)


class Entities(BaseModel):
    entities: list[Entity] = Field(max_length=30)


def entities_in(text: str, client: Client, prompt: Prompt) -> tuple[list[dict[str, Any]], int]:
    """Those that the text bears out, with their mentions, and the number that it does not."""
    reply = client.ask(prompt, Entities, text=cut(text, client.room(prompt, Entities, text="")))
    kept: dict[object, dict[str, Any]] = {}
    unfounded = 0
    for entity in reply.entities:
        # Counted here: a model's own counts and spellings cannot be trusted.
        spellings = [each for each in (entity.name, *entity.aliases) if 0 < len(key_of(each)) <= MAX_WORDS]
        found = Finder(spellings, [0] * len(spellings)).find(text)
        if borne_out := [spellings[place] for place in sorted(found)]:
            row = {"name": borne_out[0], "aliases": borne_out[1:], "mentions": found.total()}
            kept.setdefault(key_of(borne_out[0]), row)
        else:
            unfounded += 1
    return list(kept.values()), unfounded
