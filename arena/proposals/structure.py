"""What a proposal says of itself, in the shapes that IG-Bench's scorer reads, and the text that readers are shown."""

import json
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ideagene.text import clean_text

_LINEAGE_KEYS = ("lineage_connection", "evolution_rationale", "lineage_positioning")
_KNOWN_KEYS = {
    *("idea", "idea_title", "idea_description", "research_idea", "technical_plan", "evaluation_plan", "idea_genome"),
    *_LINEAGE_KEYS,
}
_TITLE_KEYS = ("idea_title", "title", "name")
_THINKING = re.compile(r"<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", re.DOTALL | re.IGNORECASE)
_WRAPPED = re.compile(r"(`{3,})(?:markdown|md|json|text)?[ \t]*\n(.*)\n\1", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"```\w*")
_BULLET = re.compile(r"[-*+] +\**([A-Za-z][\w /-]{0,60})\**:\**(.*)")
_MAX_TRIES = 50
_MAX_DEPTH = 8


@dataclass(frozen=True)
class Structure:
    # Whether it is JSON of a known shape. Markdown may fill the fields too.
    is_json: bool = False
    title: str = ""
    problem: str = ""
    mechanism: str = ""
    inherited: tuple[str, ...] = ()
    novel: tuple[str, ...] = ()
    limitation: str = ""
    contribution: str = ""
    claimed_parents: tuple[str, ...] = ()
    strategy: str = ""
    justification: str = ""
    risk: str = ""


def read_structure(content: str) -> Structure:
    body = _body(content)
    found = _find_object(body)
    whole = found[0] if found else _bullet_sections(body)
    lineage = _part(whole, *_LINEAGE_KEYS)
    if genome := _part(whole, "idea_genome"):
        problem, mechanism = genome.get("problem_niche"), genome.get("core_mechanism")
        inherited, novel = genome.get("inherited_genes"), genome.get("mutated_or_novel_genes")
        limitation, contribution = genome.get("addressed_limitation"), genome.get("expected_contribution")
    else:
        plan = _part(whole, "technical_plan", "idea_profile")
        problem = _first(plan, "target_problem", "problem_niche", "problem")
        mechanism = _first(plan, "core_method", "core_mechanism", "method")
        inherited = _first(lineage, "reused_parts", "inherited_components", "source_ideas")
        novel = _first(plan, "new_or_changed_parts", "novel_parts")
        novel = novel or _first(lineage, "changed_parts", "changed_components")
        limitation = _first(plan, "limitation_addressed", "addressed_limitation")
        contribution = _first(plan, "expected_result", "expected_contribution")
    return Structure(
        is_json=found is not None,
        title=_words(_first(whole, *_TITLE_KEYS) or _first(_part(whole, "idea", "research_idea"), *_TITLE_KEYS)),
        problem=_words(problem),
        mechanism=_words(mechanism),
        inherited=_items(inherited),
        novel=_items(novel),
        limitation=_words(limitation),
        contribution=_words(contribution),
        claimed_parents=_items(_first(lineage, "source_ideas", "parent_or_source_ideas", "parents")),
        strategy=_words(_first(lineage, "dynamics_type", "evolution_strategy", "connection_summary")),
        justification=_words(_first(lineage, "why_plausible", "why_next_step")),
        risk=_words(lineage.get("lineage_risk")),
    )


def readable_text(content: str) -> str:
    """Markdown without the model's thinking. JSON is set out under headings, and the words around it stay."""
    body = _body(content)
    if (found := _find_object(body, any_whole=True)) is None:
        return body
    whole, start, end = found
    title_key = next((key for key in _TITLE_KEYS if isinstance(whole.get(key), str)), None)
    parts = [f"# {whole.pop(title_key)}"] if title_key else []
    parts += [f"## {_label(key)}\n\n{_set_out(value, 0)}" for key, value in whole.items() if _words(value)]
    around = [_FENCE.sub("", side).strip() for side in (body[:start], body[end:])]
    return clean_text("\n\n".join([around[0], *parts, around[1]]))


def _body(content: str) -> str:
    # Some servers leave out the opening tag.
    body = _THINKING.sub("", content).rpartition("</think>")[2].strip()
    wrapped = _WRAPPED.fullmatch(body)
    return wrapped[2].strip() if wrapped else body


def _find_object(body: str, *, any_whole: bool = False) -> tuple[dict[str, Any], int, int] | None:
    decoder = json.JSONDecoder(strict=False)
    for opening in islice(re.finditer(r'\{\s*+"', body), _MAX_TRIES):
        try:
            value, end = decoder.raw_decode(body, opening.start())
        except (ValueError, RecursionError):
            continue
        if _KNOWN_KEYS & value.keys() or (any_whole and end - opening.start() == len(body)):
            return value, opening.start(), end
    return None


def _bullet_sections(body: str) -> dict[str, Any]:
    """`## Idea Genome` and the like, each with bullets of the form `- Core mechanism: …`."""
    sections: dict[str, Any] = {}
    section: dict[str, str] = {}
    key = ""
    for line in body.splitlines():
        if line.startswith("#"):
            section, key = sections.setdefault(_key(line), {}), ""
        elif bullet := _BULLET.match(line):
            key = _key(bullet[1])
            section[key] = bullet[2].strip()
        elif key and line[:1].isspace():
            section[key] += "\n" + line.strip().lstrip("-*+ ")
    return sections


def _key(label: str) -> str:
    return "_".join(re.findall("[a-z]+", label.lower().replace("/", " or "))).replace("problem_or_", "problem_")


def _first(values: dict[str, Any], *keys: str) -> Any:
    return next((values[key] for key in keys if values.get(key)), None)


def _part(values: dict[str, Any], *keys: str) -> dict[str, Any]:
    return next((values[key] for key in keys if values.get(key) and isinstance(values[key], dict)), {})


def _words(value: Any, depth: int = 0) -> str:
    if isinstance(value, dict | list):
        entries = () if depth > _MAX_DEPTH else value.values() if isinstance(value, dict) else value
        return "; ".join(filter(None, (_words(entry, depth + 1) for entry in entries)))
    return "" if value is None else clean_text(str(value))


def _items(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[;\n]", _words(value)))))


def _label(key: str) -> str:
    return " ".join(key.replace("_", " ").split()).capitalize()


def _set_out(value: Any, depth: int) -> str:
    if depth < 2 and isinstance(value, dict):
        filled = ((key, entry) for key, entry in value.items() if _words(entry))
        return "\n\n".join(f"**{_label(key)}.**{_gap(entry)}{_set_out(entry, depth + 1)}" for key, entry in filled)
    if isinstance(value, list):
        return "\n".join(f"- {' '.join(words.split())}" for words in map(_words, value) if words)
    return _words(value)


def _gap(value: Any) -> str:
    return "\n\n" if isinstance(value, dict | list) else " "
