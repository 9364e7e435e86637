"""Finding the project's paper for each reference, and the references to given papers.

No match is stored but a curator's own. Each is worked out from the papers as they are now, in a fixed number of
queries for a list, so it follows every import, edit, merge and undo.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import F, QuerySet

from genomes.models import Alias, Paper, Reference, ReferenceMatch
from genomes.papers.matching import IDENTIFIERS
from genomes.references.entries import ListedReference
from genomes.references.keys import KEY_LETTERS, PLACE, author_keys, letters_of, reference_keys, title_parts
from genomes.references.likeness import Likeness, Work, compare, compare_titles, years_apart
from ideagene.db.transactions import batches
from ideagene.grouping import group_by, group_by_key

# What reports a citation that was found in this way, beside the names of files and services.
LIST_OF_REFERENCES = "list of references"

# The name of one of a reference's indexed columns, and a value of it.
Key = tuple[str, str]
_COLUMNS = (*IDENTIFIERS, "first_key", "last_key")


class Link(NamedTuple):
    """A reference with the paper that it names."""

    reference: Reference
    cited: Paper


def match_references(project_id: int, references: Sequence[Reference]) -> dict[int, Paper]:
    """By a reference's id, the paper that it names. Archived papers count too."""
    if not references:
        return {}
    decided = _decisions(references)
    papers = list(_papers_near(project_id, references))
    places = group_by_key(_places(papers) if any(not each.title for each in references) else ())
    works = [Work(paper, places[paper.pk]) for paper in papers]
    by_key = group_by_key((key, work) for work in works for key in _keys_of_paper(work.row))
    found = {}
    for reference in references:
        if chosen := [decision.paper for decision in decided[reference.pk] if decision.is_right]:
            found[reference.pk] = chosen[-1]
            continue
        barred = {reference.citing_id, *(decision.paper_id for decision in decided[reference.pk])}
        near = {work for key in _keys_of(reference) for work in by_key.get(key, ()) if work.row.pk not in barred}
        if near and (paper := _choose(Work(reference), near)):
            found[reference.pk] = paper
    for reference in _rivals([each for each in references if each.pk in found and not decided[each.pk]], found):
        del found[reference.pk]
    # A merge can make a curator's match point at the citing paper itself.
    return {each.pk: found[each.pk] for each in references if each.pk in found and found[each.pk].pk != each.citing_id}


def match_entries(project_id: int, entries: Sequence[ListedReference]) -> list[Paper | None]:
    """The paper that each entry names, in a list that is not stored."""
    # No stored paper has the id 0, so no curator's decision applies.
    references = [
        Reference(pk=place, citing_id=0, **entry, **reference_keys(entry["title"], entry["authors"], entry["year"]))
        for place, entry in enumerate(entries, 1)
    ]
    found = match_references(project_id, references)
    return [found.get(reference.pk) for reference in references]


def links_from(project_id: int, papers: Collection[int]) -> list[Link]:
    """The matched references in the lists of these papers."""
    references = [each for ids in batches(papers) for each in Reference.current().filter(citing__in=ids)]
    return _links(project_id, references)


def links_to(project_id: int, papers: Collection[Paper], among: QuerySet[Reference] | None = None) -> list[Link]:
    """The references that name these papers."""
    among = Reference.current() if among is None else among
    ids = {paper.pk for paper in papers}
    wanted = group_by_key({key for paper in papers for key in _keys_of_paper(paper)})
    wanted["matches__paper"] = list(map(str, ids))
    found: dict[int, Reference] = {}
    # One query for each column, since a database that is given them together may use no index. For the same reason,
    # the other projects' references are left out only afterwards.
    for column, values in wanted.items():
        for some in batches(values):
            rows = among.filter(**{f"{column}__in": some}).annotate(project_id=F("citing__project")).order_by()
            found |= {row.pk: row for row in rows if row.project_id == project_id}
    return [link for link in _links(project_id, [found[pk] for pk in sorted(found)]) if link.cited.pk in ids]


class PapersFromReferences:
    """The papers that have only a reference's details so far. An import's record finds one as that reference would."""

    def __init__(self, project_id: int) -> None:
        named = ReferenceMatch.objects.filter(is_right=True).values("paper")
        entries = []
        for paper in Paper.objects.filter(project=project_id, is_guessed=True, pk__in=named):
            details = {name: getattr(paper, name) for name in ("title", "year", "authors", *IDENTIFIERS)}
            entries.append((Work(Reference(**details, **reference_keys(paper.title, [], None))), paper))
        self._by_key = group_by_key((key, pair) for pair in entries for key in _keys_of(pair[0].row))

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def find(self, record: Paper) -> Paper | None:
        """`record` is unsaved. An identifier that was guessed from a PDF may be one that it only cites."""
        work = Work(record)
        near = dict(pair for key in _keys_of_paper(record) for pair in self._by_key.get(key, ()))
        fitting = [
            paper
            for entry, paper in near.items()
            if compare(entry, work) and (not record.is_guessed or compare_titles(entry, work))
        ]
        return fitting[0] if len(fitting) == 1 else None


def _links(project_id: int, references: list[Reference]) -> list[Link]:
    papers = match_references(project_id, references)
    return [Link(reference, papers[reference.pk]) for reference in references if reference.pk in papers]


def _decisions(references: Sequence[Reference]) -> dict[int, list[ReferenceMatch]]:
    """By a reference's id, the last decision on each paper. It holds in every list that prints the entry alike."""
    by_entry: defaultdict[tuple[int, str], dict[int, ReferenceMatch]] = defaultdict(dict)
    for ids in batches({reference.citing_id for reference in references}):
        found = ReferenceMatch.objects.filter(reference__citing__in=ids).select_related("paper", "reference")
        for decision in found.order_by("pk"):
            by_entry[decision.reference.citing_id, decision.reference.printed][decision.paper_id] = decision
    return {each.pk: list(by_entry.get((each.citing_id, each.printed), {}).values()) for each in references}


def _places(papers: Sequence[Paper]) -> Iterator[tuple[int, str]]:
    for some in batches(papers, 900):
        yield from Alias.objects.filter(paper__in=some, name__startswith=PLACE).values_list("paper", "name")


def _keys_of(reference: Reference) -> list[Key]:
    return [(column, value) for column in _COLUMNS if (value := getattr(reference, column))]


def _keys_of_paper(paper: Paper) -> set[Key]:
    """The keys that a reference to the paper may have."""
    letters, main_title = letters_of(paper.title), letters_of(title_parts(paper.title)[0])
    firsts = [letters[:KEY_LETTERS], main_title[:KEY_LETTERS], *author_keys(paper.authors, paper.year)]
    keys = [(kind, getattr(paper, kind)) for kind in IDENTIFIERS] + [("first_key", key) for key in firsts]
    return {(column, value) for column, value in [*keys, ("last_key", letters[-KEY_LETTERS:])] if value}


def _papers_near(project_id: int, references: Sequence[Reference]) -> Iterator[Paper]:
    """All papers that share a key with one of the references, and a few more. This is a quick first sieve."""
    keys = {value for reference in references for _, value in _keys_of(reference)}
    lengths = {len(reference.first_key) for reference in references if reference.last_key}
    # A search key holds the words of a surname apart, so the last of them is some ending of the whole.
    surnames = {reference.first_key.partition(" ")[0] for reference in references if not reference.last_key}
    endings = {name[start:] for name in surnames for start in range(max(1, len(name) - 1))}
    papers, near = Paper.objects.filter(project=project_id), []
    for pk, title, doi, arxiv_id, words in papers.values_list("pk", "title_key", "doi", "arxiv_id", "search_key"):
        letters = title.replace(" ", "")
        own = [doi, arxiv_id, letters[-KEY_LETTERS:], *[letters[:length] for length in lengths]]
        if not keys.isdisjoint(own) or (endings and not endings.isdisjoint(words.removeprefix(title).split()[:6])):
            near.append(pk)
    for ids in batches(near, 900):
        yield from papers.filter(pk__in=ids).defer("search_key", "removed_details", "open_copy")


def _choose(entry: Work[Reference], papers: Iterable[Work[Paper]]) -> Paper | None:
    """The paper that fits best. Of two records of one paper it is the closer one; of two papers it is neither."""
    by_likeness = group_by(papers, lambda paper: compare(entry, paper))
    if not (best := max(by_likeness)):
        return None
    fitting = [paper for paper in by_likeness[best] if paper.letters == entry.letters] or by_likeness[best]
    if best < Likeness.IDENTIFIER and len({paper.letters for paper in fitting}) > 1:
        return None
    return min(fitting, key=lambda paper: (paper.row.is_archived, years_apart(entry, paper), paper.row.pk)).row


def _rivals(references: list[Reference], found: dict[int, Paper]) -> list[Reference]:
    """Where two entries of one list fit a paper by author and source alone, nothing says which of them it is."""
    bare = [each for each in references if not (each.title or each.doi or each.arxiv_id)]
    entries = {(each.citing_id, each.batch_id, found[each.pk].pk, each.printed) for each in bare}
    claims = Counter(entry[:3] for entry in entries)
    return [each for each in bare if claims[each.citing_id, each.batch_id, found[each.pk].pk] > 1]
