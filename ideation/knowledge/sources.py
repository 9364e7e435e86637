"""A project's store. It is built when first needed, and cached until what it was built from changes."""

import json
import uuid
from collections import Counter
from functools import cached_property, lru_cache
from pathlib import Path
from zipfile import BadZipFile

from django.conf import settings
from django.db.models import Count, Max

from genomes.models import Alias, Paper, PaperText
from genomes.similarity.vectors import digest_of
from ideagene.models import Project
from ideation.knowledge.building import Built, build
from ideation.knowledge.names import Finder
from ideation.knowledge.store import Mentions, Store
from ideation.models.knowledge import EntitySource

# Raise it when the same papers would give another store.
FORMAT = 1


class Knowledge:
    def __init__(self, built: Built) -> None:
        self.built, self.store = built, Store(built.mentions)

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.store.names, self.store.totals.tolist(), self.built.aliases.items())

    def entities_of(self, paper: Paper) -> Counter[int]:
        return self.store.entities_of([self.built.matches.get(paper.pk, "")])


def source_of(project: Project) -> EntitySource:
    return EntitySource.objects.filter(project=project).first() or EntitySource(project=project)


def stored_knowledge(project: Project) -> Knowledge | None:
    """The store if it is built and current. A request may call this."""
    return _stored(_path_of(source_of(project)))


def knowledge_of(project: Project) -> Knowledge:
    return knowledge_from(source_of(project))


def knowledge_from(source: EntitySource) -> Knowledge:
    """`source` need not be saved yet."""
    path = _path_of(source)
    if known := _stored(path):
        return known
    built = build(source)
    _write(path, built)
    return Knowledge(built)


def _path_of(source: EntitySource) -> Path:
    project = source.project
    tables = [
        project.papers.all(),
        PaperText.objects.filter(paper__project=project),
        Alias.objects.filter(paper__project=project),
        *([project.named_entities.all()] if source.origin == EntitySource.Origin.MODEL else []),
    ]
    # Rows of these are added and removed, but never rewritten.
    states = [table.aggregate(rows=Count("pk"), last=Max("pk")) for table in tables]
    state = [FORMAT, project.slug, source.origin, source.file, source.merges, source.ignored, states]
    return settings.DATA_DIR / "cache" / "entities" / str(project.pk) / f"{digest_of(json.dumps(state))}.npz"


def _write(path: Path, built: Built) -> None:
    import numpy as np

    mentions = built.mentions
    words = [mentions.ids, mentions.names, list(built.matches.items()), list(built.aliases.items()), built.warnings]
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    with partial.open("wb") as file:
        np.savez(
            file, np.frombuffer(json.dumps(words).encode(), "u1"), mentions.ends, mentions.columns, mentions.counts
        )
    partial.replace(path)
    for older in set(path.parent.glob("*.npz")) - {path}:
        older.unlink(missing_ok=True)


def _stored(path: Path) -> Knowledge | None:
    try:
        return _read(path)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None


@lru_cache(maxsize=2)
def _read(path: Path) -> Knowledge:
    import numpy as np

    with path.open("rb") as file, np.load(file) as stored:
        words, *arrays = stored.values()
    ids, names, matches, aliases, warnings = json.loads(words.tobytes())
    keys = {tuple(short): tuple(full) for short, full in aliases}
    return Knowledge(Built(Mentions(ids, names, *arrays), dict(matches), keys, warnings))
