"""An idea as a Markdown document. Check sight first."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from ideagene.models import Source
from ideagene.text import clean_line
from ideation.criteria import CRITERIA, SCORES
from ideation.models.ideas import STAGES, Idea, IdeaDraft

AUTHORS_NAMED = 6

_MARKUP = re.compile(r"[\\`*_\[\]<>|$]")
# Code is matched so that it stays as it is.
_IN_A_DRAFT = re.compile(r"^```(?s:.*?)(?:^```|\Z)|`[^`\n]*`|^(?P<heading>#{1,2})(?= )|<(?=[A-Za-z/!?])|!(?=\[)", re.M)


def as_markdown(idea: Idea) -> str:
    return "\n\n".join(_blocks(idea)) + "\n"


def _blocks(idea: Idea) -> Iterator[str]:
    yield f"# An idea from “{_plain(idea.paper.title)}”"
    steered = " A person steered it." if idea.is_steered else ""
    unfinished = "" if idea.state == Idea.State.DONE else " It is not finished."
    origin = f"Written by the model {_plain(idea.model_id)}. Variant: {idea.get_variant_display().lower()}."
    yield f"{origin}{steered}{unfinished} The scores are the model's own."
    for stage in STAGES:
        draft = getattr(idea, stage)
        yield f"## {stage.capitalize()}"
        yield from _stage(draft) if draft else ["Not written yet."]
    if not (sources := idea.sources):
        return
    if sources["entities"]:
        yield "## Entities offered to the writer"
        yield ", ".join(_plain(entity["name"]) for entity in sources["entities"])
    if lineage := sources["lineage"]:
        yield f"## Open limitations in the lineage “{_plain(lineage['title'])}”"
        limits = [f"- {_plain(gene['paper'])}: {_plain(gene['content'])}" for gene in lineage["open_limitations"]]
        yield "\n".join(limits) or "None is recorded."
    yield "## References"
    cited = [f"{_cite(sources['core'])} (the core paper)", *map(_cite, sources["references"])]
    yield "\n".join(f"{number}. {line}" for number, line in enumerate(cited, 1))


def _stage(draft: IdeaDraft) -> Iterator[str]:
    text = _IN_A_DRAFT.sub(_nested, draft.text)
    # A fence that is left open would swallow the rest of the document.
    yield f"{text}\n```" if len(re.findall("^```", text, re.M)) % 2 else text
    if draft.source != Source.MODEL:
        yield f"*Edited by {_plain(draft.source_detail)}.*"
    if draft.is_cut_off:
        yield "*The model's reply was cut off.*"
    if scores := draft.scores():
        listed = ", ".join(f"{each.code} {scores.get(each.code, 'missing')}" for each in CRITERIA[draft.stage])
        yield f"*Scores out of {SCORES[-1]}: {listed}.*"
    if check := getattr(draft, "novelty", None):
        yield f"### Work nearest to the {draft.stage}"
        near = [f"- {_cite(paper)}{' **Close to it.**' if paper['is_close'] else ''}" for paper in check.papers]
        yield "\n".join(near) or "None was found."
        yield f"Searched: {_plain(' '.join(check.searched))}"


def _nested(found: re.Match[str]) -> str:
    """A draft's headings go below the stage's, and its HTML and images stay text."""
    if found["heading"]:
        return "###"
    return {"<": "< ", "!": "\\!"}.get(found[0], found[0])


def _cite(paper: dict[str, Any]) -> str:
    authors = paper["authors"]
    names = ", ".join(authors[:AUTHORS_NAMED]) + " et al." * (len(authors) > AUTHORS_NAMED)
    parts = [f"{names} ({paper['year']})" if paper["year"] else names, paper["title"], paper.get("venue")]
    line = " ".join(_plain(part) + "." * (not part.endswith((".", "?", "!"))) for part in parts if part)
    if doi := paper.get("doi"):
        return f"{line} <https://doi.org/{quote(doi)}>"
    return f"{line} <https://arxiv.org/abs/{quote(arxiv_id)}>" if (arxiv_id := paper.get("arxiv_id")) else line


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", clean_line(text))
