"""The demo's questions and proposals. A language model wrote them."""

import json
import tomllib
from importlib import resources

from arena.models.proposals import Setting
from arena.proposals.questions import questions_keyed
from arena.proposals.storing import add_proposal, system_named
from ideagene.models import Project, Source

ORIGIN = "a sample, written by a language model"


def add_proposals(project: Project) -> None:
    sample = tomllib.loads((resources.files("arena.proposals") / "sample.toml").read_text(encoding="utf-8"))
    for entry in sample["questions"]:
        project.lineages.filter(key=entry["lineage"]).update(question=entry["text"])
        [question] = questions_keyed(project, [entry["lineage"]])
        for name, content in entry["proposals"].items():
            if isinstance(content, dict):
                # TOML would put the plan wherever the file has it.
                content["evaluation_plan"] = content.pop("evaluation_plan")
            add_proposal(
                question=question,
                system=system_named(project, f"{name} (sample)"),
                setting=Setting.LINEAGE,
                content=content if isinstance(content, str) else json.dumps(content, indent=1),
                source=Source.MODEL,
                source_detail=ORIGIN,
            )
