"""Making a project's mentions from each origin."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from genomes.importing.folders import uploads
from genomes.importing.merging import alias_name
from genomes.models import Alias, Paper
from genomes.similarity.texts import text_to_compare
from genomes.similarity.vectors import digest_of
from ideagene.errors import Refusal
from ideation.knowledge.files import read_knowledge
from ideation.knowledge.names import Key, aliases_from, definitions_in, key_of, usual_spelling
from ideation.knowledge.neighbours import abstracts_of
from ideation.knowledge.phrases import key_phrases
from ideation.knowledge.store import Mentions
from ideation.models.knowledge import EntitySource, NamedEntities

# How a paper's key in an imported file may spell its corpus id.
ID_PREFIXES = ("", "CorpusId:", "CorpusID:")


@dataclass
class Built:
    mentions: Mentions
    # By the id of a project's paper: its id among the mentions.
    matches: dict[int, str]
    aliases: dict[Key, Key] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def file_of(project_id: int, digest: str) -> Path:
    return uploads(project_id) / "knowledge" / digest


def texts_of(project_id: int) -> dict[int, str]:
    titles = dict(Paper.objects.filter(project=project_id).order_by("pk").values_list("pk", "title"))
    abstracts = abstracts_of(titles)
    return {pk: text_to_compare(title, abstracts.get(pk)) for pk, title in titles.items()}


def build(source: EntitySource) -> Built:
    if source.origin == EntitySource.Origin.FILE:
        built = _from_file(source)
    else:
        texts = texts_of(source.project_id)
        if source.origin == EntitySource.Origin.MODEL:
            rows, aliases = _from_model(source.project_id, texts)
        else:
            phrases, aliases = key_phrases(list(texts.values()))
            rows = dict(zip(texts, phrases, strict=True))
        built = Built(Mentions.of((str(pk), row) for pk, row in rows.items()), {pk: str(pk) for pk in rows}, aliases)
    if source.merges or source.ignored:
        _correct(built, source)
    return built


def _from_file(source: EntitySource) -> Built:
    try:
        mentions, warnings = read_knowledge(file_of(source.project_id, source.file))
    except Refusal as refusal:
        raise Refusal(f"{source.file_name}: {refusal}") from None
    # Keys are stored as digests, so the file's ids are looked for among them.
    papers = dict(Alias.objects.filter(paper__project=source.project_id).values_list("name", "paper"))
    found = ((papers.get(alias_name("key", prefix + each)), each) for each in mentions.ids for prefix in ID_PREFIXES)
    return Built(mentions, {paper: each for paper, each in found if paper}, warnings=warnings)


def _from_model(project_id: int, texts: dict[int, str]) -> tuple[dict[int, dict[str, int]], dict[Key, Key]]:
    stored = dict(NamedEntities.objects.filter(project=project_id).order_by("pk").values_list("digest", "entities"))
    named = {pk: stored[digest] for pk, text in texts.items() if (digest := digest_of(text)) in stored}
    entities: list[dict[str, Any]] = [entity for some in named.values() for entity in some]
    pairs = [(alias, entity["name"]) for entity in entities for alias in entity["aliases"]]
    aliases = aliases_from([*pairs, *(pair for text in texts.values() for pair in definitions_in(text))])

    def merged(name: str) -> Key:
        return aliases.get(key := key_of(name), key)

    spellings: defaultdict[Key, Counter[str]] = defaultdict(Counter)
    for entity in entities:
        spellings[merged(entity["name"])][entity["name"]] += 1
    names = {key: usual_spelling(counted) for key, counted in spellings.items()}
    rows = {pk: _summed((names[merged(e["name"])], e["mentions"]) for e in some) for pk, some in named.items()}
    # An entity goes by its commonest spelling, which may be the acronym. Every other spelling leads there.
    usual = {key: key_of(name) for key, name in names.items()}
    return rows, usual | {short: usual[full] for short, full in aliases.items() if full in usual}


def _summed(mentions: Iterable[tuple[str, int]]) -> dict[str, int]:
    row: Counter[str] = Counter()
    for name, count in mentions:
        row[name] += count
    return row


def _correct(built: Built, source: EntitySource) -> None:
    old = built.mentions
    merged = {key_of(spelling): group[0] for group in source.merges for spelling in group}
    ignored = set(map(key_of, source.ignored))
    names = [merged.get(key_of(name), name) for name in old.names]
    names = ["" if key_of(name) in ignored else name for name in names]
    ends, cells = old.ends.tolist(), list(zip(old.columns.tolist(), old.counts.tolist(), strict=True))
    rows = (_summed((names[e], n) for e, n in cells[start:end] if names[e]) for start, end in pairwise(ends))
    built.mentions = Mentions.of(zip(old.ids, rows, strict=True))
    keys = {key: key_of(name) for key, name in merged.items()}
    built.aliases = {short: keys.get(full, full) for short, full in built.aliases.items()} | keys
