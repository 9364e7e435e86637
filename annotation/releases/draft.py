"""A release while it is being written: its options, its files, and the registry of other apps' sections."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypedDict

from django.db.models import Q, QuerySet
from pydantic_core import from_json

from annotation.auditing.corpus import Corpus
from annotation.campaigns.gold import current_gold
from annotation.kinds import Data
from annotation.models import Campaign, Item, Release
from annotation.releases import selection
from annotation.releases.croissant_tables import CroissantTable, croissant_file
from annotation.releases.paper_splits import PaperSplits
from annotation.releases.shares import DEFAULT_SPLIT, SHARES_NEEDED, read_shares, shares_by_split
from ideagene.db.conditions import written_out
from ideagene.db.transactions import batches
from ideagene.errors import Invalid
from ideagene.files.archives import Archive
from ideagene.files.csv import write_csv, write_csv_columns
from ideagene.models import Project
from ideagene.registry import Registry
from ideagene.text import clean_line

MAX_LENGTHS = {"name": 100, "license": 200, "waive": 2_000}
MAX_SEED = 2**31 - 1
CANARY = "canary"
TABLE_BATCH = 1_000
_BLOCK = 1 << 18
# Keys are sorted because PostgreSQL does not keep the order in which they were stored.
_encode_row = json.JSONEncoder(ensure_ascii=False, sort_keys=True, check_circular=False).encode


@dataclass
class Options:
    """What an admin chooses for a release, on the page, through the API or with the command."""

    name: str = ""
    license: str = ""
    # The reason for releasing despite the audit's errors.
    waive: str = ""
    include_single: bool = False
    include_full_text: bool = False
    split: str = DEFAULT_SPLIT
    seed: int = 0
    omit_pictures: bool = False
    # Deal all papers afresh, whatever earlier releases said.
    new_splits: bool = False
    # Keep all that rests on a paper of the test split in a second archive.
    private_test: bool = False
    # Add the atlas of the public gold, as a static site.
    atlas: bool = False

    def __post_init__(self) -> None:
        errors = {}
        for name, limit in MAX_LENGTHS.items():
            setattr(self, name, clean_line(getattr(self, name)))
            if len(getattr(self, name)) > limit:
                errors[name] = [f"`{name}` may have {limit:,} characters at most."]
        self.split = read_shares(self.split.strip() or DEFAULT_SPLIT)
        if not self.split:
            errors["split"] = [SHARES_NEEDED]
        if not 0 <= self.seed <= MAX_SEED:
            errors["seed"] = [f"The seed must be from 0 to {MAX_SEED}."]
        if errors:
            raise Invalid(errors)

    @property
    def shares(self) -> dict[str, int]:
        return shares_by_split(self.split)


class FileEntry(TypedDict):
    lines: int
    sha256: str


@dataclass
class Draft:
    """A release in a scratch folder. Sections write its files, and add to its manifest and its card.

    With a private test split there are two drafts, and every section runs on each. They differ in what `holds` says.
    """

    project: Project
    options: Options
    folder: Path
    # Pages show the manifest's counts to any admin, so it must hold no label. The card may.
    manifest: Data = field(default_factory=dict)
    files: dict[str, FileEntry] = field(default_factory=dict)
    # The card's parts in Markdown, by heading.
    card: dict[str, str] = field(default_factory=dict)
    # What each file or folder holds, for the card.
    contents: dict[str, str] = field(default_factory=dict)
    # For Croissant: each CSV file's columns with their types.
    tables: dict[str, Mapping[str, type]] = field(default_factory=dict)
    # For Hugging Face, by configuration: the schema of a row, and each split's file.
    configurations: dict[str, tuple[Data, dict[str, str]]] = field(default_factory=dict)
    # Whether any evidence is a box. Only then do the schemas and the splits have the keys of one.
    has_boxes: bool = False
    # For `Release.described`.
    described: list[int] = field(default_factory=list)
    splits: PaperSplits = field(default_factory=PaperSplits)
    part: Literal["whole", "public", "private"] = "whole"
    # The private part's mark, which goes into every row that it writes.
    canary: str = ""

    @property
    def title(self) -> str:
        return " ".join(filter(None, [self.project.name, self.options.name, "(private part)" * bool(self.canary)]))

    def holds(self, topic: str) -> bool:
        """Whether anything on this topic may be written here. Each topic is in exactly one part."""
        return self.part == "whole" or self.splits.may_tell_test(topic) == (self.part == "private")

    def within(self, lookup: str = "pk") -> Q:
        """`holds` as a condition for items, or for rows that have an item at `lookup`."""
        if self.part == "whole":
            return Q()
        is_private = Q((f"{lookup}__in", written_out(self.private_items)))
        return is_private if self.part == "private" else ~is_private

    @cached_property
    def private_items(self) -> list[int]:
        items = Item.objects.filter(campaign__project=self.project).values_list("pk", "topic")
        return [pk for pk, topic in items.iterator() if self.splits.may_tell_test(topic)]

    @property
    def gold(self) -> QuerySet[Item]:
        return current_gold(self.project, self.options.include_single).filter(self.within(), is_released=True)

    def answered_in(self, campaign: Campaign) -> QuerySet[Item]:
        return selection.answered_items(campaign, self.options.include_single).filter(self.within(), is_released=True)

    @property
    def is_simulated(self) -> bool:
        """Whether anything in the release is simulated. Rows without a source, such as papers, carry this mark."""
        return bool(self.manifest["simulated"] or self.manifest["simulated_answers"])

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        with self._create(name) as file:
            file.writelines(chunks)
        self._list(name)

    def write_rows(self, name: str, rows: Iterable[Data]) -> None:
        self.write(name, map(self._line, rows))

    def write_rows_apart(self, names: Sequence[str], rows: Iterable[tuple[str, Data]]) -> None:
        """Write each row to the file that it names. A file that gets none is not made."""
        with ExitStack() as stack:
            files = {}
            for name, row in rows:
                if name not in files:
                    files[name] = stack.enter_context(self._create(name))
                files[name].write(self._line(row))
        for name in sorted(files, key=names.index):
            self._list(name)

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, [as_json(self.marked(value))])

    def write_table(self, name: str, columns: Mapping[str, type], rows: Iterable[Data]) -> None:
        """Write a table as CSV, and again for Croissant."""
        columns = {**columns, CANARY: str} if self.canary else columns
        croissant = CroissantTable(columns)

        def chunks() -> Iterator[bytes]:
            yield write_csv(list(columns), [])
            for some in batches(map(self.marked, rows) if self.canary else rows, TABLE_BATCH):
                cells = [list(map(itemgetter(column), some)) for column in columns]
                croissant.add(cells)
                yield write_csv_columns(cells)

        self.write(name, chunks())
        self.write(croissant_file(name), croissant.chunks())
        self.tables[name] = columns

    def _line(self, row: Data) -> bytes:
        return f"{_encode_row(self.marked(row) if self.canary else row)}\n".encode()

    def _create(self, name: str) -> BinaryIO:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return (self.folder / name).open("xb", buffering=_BLOCK)

    def _list(self, name: str) -> None:
        digest, lines = hashlib.sha256(), 0
        with (self.folder / name).open("rb") as file:
            while block := file.read(_BLOCK):
                digest.update(block)
                lines += block.count(b"\n")
        self.files[name] = {"lines": lines, "sha256": digest.hexdigest()}

    def marked(self, value: Any) -> Any:
        """An object, or each object in a list, with the canary if this is the private part."""
        if self.canary and isinstance(value, list):
            return list(map(self.marked, value))
        return {CANARY: self.canary} | value if self.canary and isinstance(value, dict) else value

    def rows(self, *names: str) -> Iterator[Data]:
        """Read back what an earlier section wrote, so that all forms of a release say the same."""
        for name in names:
            with (self.folder / name).open("rb", buffering=_BLOCK) as file:
                yield from map(from_json, file)

    def by_id(self, name: str, keys: Sequence[str]) -> dict[int, Data]:
        return {row["id"]: {key: row[key] for key in keys} for row in self.rows(name)}


def as_json(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


@dataclass(frozen=True)
class Section:
    """A section that does more than write files."""

    write: Callable[[Draft], None]
    # For the releases page: what it would add, in a few words such as "72 proposals", or "" if nothing.
    describe: Callable[[Project], str]
    # For the admin who is about to publish the release.
    warn: Callable[[Release], Iterable[str]] = lambda release: ()
    # For `audit`: reads its files, from a release of that name, into the corpus.
    read: Callable[[Archive, str, Corpus], None] = lambda archive, name, corpus: None

    def __call__(self, draft: Draft) -> None:
        self.write(draft)


# Other apps' sections. They run after annotation's own, inside the same snapshot of the database.
# None may read the clock, write a person's name, or write anything on a topic that the draft does not hold.
SECTIONS: Registry[Callable[[Draft], None]] = Registry()


def full_sections() -> list[Section]:
    return [section for section in SECTIONS if isinstance(section, Section)]


def describe_sections(project: Project) -> list[str]:
    return [words for section in full_sections() if (words := section.describe(project))]
