"""Searching a project's papers, and listing them for the API and the commands."""

import re
from collections.abc import Collection, Iterable
from typing import TypedDict

from django.db.models import Case, Exists, OuterRef, QuerySet, When
from django.db.models.functions import Length

from genomes.blinding import genome_ids_of, visible_genomes
from genomes.models import Gene, Genome, GenomeWords, Paper, PaperText
from genomes.papers.identifiers import find_arxiv_id, find_doi
from ideagene.db.conditions import written_out
from ideagene.db.search import ids_containing
from ideagene.db.transactions import batches
from ideagene.errors import Outdated, Refusal
from ideagene.models import Member, Project
from ideagene.text import clean_line, fold, whole_number, words_key

MAX_WORDS = 12

MAX_DETAIL_WORDS = 30

_AROUND_WORDS = "\"'“”‘’„«».,;:!?()[]"
# Chinese sets no space after its punctuation.
_BETWEEN_WORDS = re.compile(r"[\s，、。；：！？（）《》「」【】]+")


def search_words(query: str, most: int = MAX_WORDS) -> list[str]:
    """A query's words, without the quotes and stops around them. A lone sign counts only in a query without words."""
    parts = [part.strip(_AROUND_WORDS) for part in _BETWEEN_WORDS.split(clean_line(query))]
    return ([part for part in parts if words_key(part)] or clean_line(query).split())[:most]


def search_papers(member: Member, query: str, *, archived: bool = False) -> QuerySet[Paper]:
    """Papers with every word in their details or in a visible gene or its evidence. Labels are never searched."""
    papers = member.project.papers.filter(is_archived=archived).order_by("title_key", "pk")
    if not (words := [find_doi(word) or find_arxiv_id(word) or word for word in search_words(query)]):
        return papers
    in_details = [ids_containing(Paper, key) if (key := words_key(word)) else set() for word in words]
    in_genes = find_genomes([fold(word) for word in words])
    by_details = set.intersection(*in_details)
    # The conditions of blinding are costly, so they meet only the papers that their genes could still bring in.
    possible = set.intersection(
        *(ids.union(genomes.values()) for ids, genomes in zip(in_details, in_genes, strict=True))
    )
    visible = set(
        visible_genomes(member).filter(paper__in=written_out(possible - by_details)).values_list("pk", flat=True)
    )
    for ids, genomes in zip(in_details, in_genes, strict=True):
        possible &= ids.union(genomes[pk] for pk in genomes.keys() & visible)
    return papers.filter(pk__in=written_out(possible))


def find_genomes(words: Iterable[str]) -> list[dict[int, int]]:
    """For each folded word, the genomes whose genes or evidence have it, with their papers. This is not blinded."""
    found = [ids_containing(GenomeWords, word) for word in words]
    papers = dict(Genome.objects.filter(pk__in=written_out(set().union(*found))).values_list("pk", "paper"))
    return [{pk: papers[pk] for pk in ids if pk in papers} for ids in found]


def search_by_details(project_id: int, query: str) -> QuerySet[Paper]:
    """Papers with every word in their details, the closest title first. Genes are not searched."""
    papers = Paper.objects.filter(project=project_id)
    if doi := find_doi(clean_line(query)):
        return papers.filter(doi=clean_line(doi)).order_by("pk")
    if arxiv_id := find_arxiv_id(query):
        return papers.filter(arxiv_id=arxiv_id).order_by("pk")
    key = words_key(query)
    if words := {words_key(word) for word in search_words(query, MAX_DETAIL_WORDS)} - {""}:
        papers = papers.filter(pk__in=written_out(set.intersection(*(ids_containing(Paper, word) for word in words))))
    closeness = Case(When(title_key__startswith=key, then=0), When(title_key__contains=key, then=1), default=2)
    return papers.order_by(closeness, Length("title_key"), "pk") if key else papers.none()


def get_paper(papers: QuerySet[Paper], project_id: int, name: str, where: str) -> Paper:
    """Find one of `papers` by its id, its whole title, or words that only it has. `where` names them in a refusal."""
    if paper := papers.filter(pk=whole_number(name) or 0).first():
        return paper
    matches = search_by_details(project_id, name).filter(pk__in=papers.values("pk"))
    found = list(matches.filter(title_key=words_key(name))[:6])
    # A wrong id must not find the paper that has those digits in its year or its DOI.
    if not found and whole_number(name) is None:
        found = list(matches[:6])
    if not found:
        raise Refusal(f"{where} has no paper that matches “{clean_line(name)}”.")
    if len(found) > 1:
        listed = "\n".join(f"  {paper.pk}  {paper.title} ({paper.year or 'no year'})" for paper in found)
        raise Refusal(f"“{clean_line(name)}” matches several papers. Give an id, such as:\n{listed}")
    return found[0]


def get_papers(project: Project, ids: Collection[int]) -> list[Paper]:
    if not ids:
        raise Refusal("Choose at least one paper.")
    found = {paper.pk: paper for some in batches(set(ids)) for paper in project.papers.filter(pk__in=some)}
    if missing := set(ids) - found.keys():
        raise Outdated(f"{project} has no paper with the id {min(missing)}. It may have been merged or deleted.")
    return [paper for _, paper in sorted(found.items())]


def genomes_set_aside(paper: Paper) -> list[int]:
    """A paper has one genome of its own, so a merge can leave another unused. These are the ids of such genomes."""
    if not paper.merges.exists():
        return []
    versions = paper.genomes.order_by("version")
    newest = {genome.series: genome.pk for genome in versions.only("first", "paper")}
    unused = versions.filter(pk__in=newest.values()).exclude(pk__in=genome_ids_of(paper))
    return list(unused.filter(Exists(Gene.objects.filter(genome=OuterRef("pk")))).values_list("pk", flat=True))


class PaperData(TypedDict):
    id: int
    title: str
    year: int | None
    authors: list[str]
    venue: str | None
    doi: str | None
    arxiv_id: str | None
    abstract: str | None
    has_full_text: bool
    short_name: str | None
    is_archived: bool


def describe_papers(papers: Iterable[Paper]) -> list[PaperData]:
    rows: list[PaperData] = []
    for some in batches(papers):
        # Newest first, so that a paper's first abstract is the one that stays in the dictionary.
        texts = PaperText.objects.filter(paper__in=some, is_replaced=False).order_by("-pk")
        abstracts = dict(texts.filter(kind=PaperText.Kind.ABSTRACT).values_list("paper", "content"))
        in_full = set(texts.filter(kind=PaperText.Kind.FULL).values_list("paper", flat=True))
        rows += [
            {
                "id": paper.pk,
                "title": paper.title,
                "year": paper.year,
                "authors": paper.authors,
                "venue": paper.venue or None,
                "doi": paper.doi or None,
                "arxiv_id": paper.arxiv_id or None,
                "abstract": abstracts.get(paper.pk),
                "has_full_text": paper.pk in in_full,
                "short_name": paper.short_name or None,
                "is_archived": paper.is_archived,
            }
            for paper in some
        ]
    return rows
