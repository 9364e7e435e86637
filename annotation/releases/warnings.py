"""Warnings for the admin who is about to publish a release. They can name people, so none goes into the release."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from annotation.auditing.corpus import join_some
from annotation.consent import who_withdrew
from annotation.kinds import KINDS
from annotation.member_names import name_finder, spelling_key, spellings_by_name
from annotation.models import Item, Release
from annotation.models.releases import CASEBOOK_FILE, lines_of, rows_of
from annotation.releases.archives import MANIFEST
from annotation.releases.contributors import SMALLEST_GROUP
from annotation.releases.draft import full_sections
from annotation.releases.paper_splits import OTHER_SPLITS_FILE, PAPER_SPLITS_FILE, History
from annotation.releases.pictures import boxes_in
from annotation.releases.prompt_versions import PROMPT_VERSIONS_FILE
from annotation.releases.records import contributor_ids
from genomes.papers.topics import merged_ids, papers_in
from ideagene.models import Project, Source
from ideagene.text import count_of

# The action under which the log has each site of the `atlas` command, with its papers.
ATLAS_PUBLISHED = "atlas.published"
# By file: the keys that hold people's own words. The gold and the tables only repeat these.
_FREE_TEXT_KEYS = {
    "answers.jsonl": ["answer"],
    "rulings.jsonl": ["ruling", "reopened_because"],
    "lineages.jsonl": ["title", "question"],
    "genomes.jsonl": ["genes"],
    "other_genomes.jsonl": ["genes"],
    "custom_questions.jsonl": ["wording", "choices"],
    CASEBOOK_FILE: ["lesson", "ruling"],
    PROMPT_VERSIONS_FILE: ["instructions"],
}
# These hold codes, or the papers' own words.
_IGNORED_KEYS = {"dynamics", "driver", "ecology", "fate", "origins", "verdict", "role", "contribution_type", "evidence"}
_IGNORED_KEYS |= {"custom"}


def find_warnings(release: Release) -> list[str]:
    of_whole = _warn_of_no_gold, _warn_of_splits, _warn_of_public_test, _warn_of_test_titles, _warn_of_comparisons
    of_parts = _warn_of_corrected_genomes, _warn_of_missing_pictures, _warn_of_people
    found = [warning for find in of_whole for warning in find(release)]
    found += _warn_of_published_atlas(release)
    found += [warning for section in full_sections() for warning in section.warn(release)]
    found += [warning for part in release.parts for find in of_parts for warning in find(part)]
    return list(dict.fromkeys([*found, *warn_of_names(release.project, _free_text(release))]))


def _warn_of_no_gold(release: Release) -> Iterator[str]:
    if not any(part.manifest["gold"] for part in release.parts):
        singles = sum(part.manifest["left_out"]["single"] for part in release.parts)
        advice = f" It leaves out {count_of(singles, 'item')} with one answer, which --include-single would release."
        yield "This release holds no gold." + advice * bool(singles)
    elif release.private_part and not release.private_part.manifest["splits"]["test"]["papers"]:
        yield "The test split holds no gold, so all gold is in the public part."


def _earlier_releases(release: Release) -> list[Release]:
    others = release.project.releases.exclude(checksum=release.checksum)
    return list(others.filter(number__lt=release.number).order_by("number"))


def _warn_of_splits(release: Release) -> Iterator[str]:
    options, earlier = release.manifest["options"], _earlier_releases(release)
    if moved := {move["paper"] for part in release.parts for move in part.manifest.get("moved", [])}:
        yield f"The split of {count_of(len(moved), 'paper')} differs from an earlier release's. The card lists them."
    if not earlier or options.get("new_splits"):
        return
    last = earlier[-1].manifest.get("options", options)
    if (last["split"], last["seed"]) != (options["split"], options["seed"]):
        yield (
            f"Release {earlier[-1].number} asked for {last['split']} with seed {last['seed']}. Released papers keep "
            f"their splits, so {options['split']} with seed {options['seed']} deals only new ones. If no release has "
            "been published, --new-splits deals all afresh."
        )
    if lost := [str(each.number) for each in earlier if len(each.stored_parts()) < _count_parts(each)]:
        yield (
            f"An archive of release {join_some(lost, ', ')} is missing from the data folder, so its papers may have "
            "changed split unnoticed. Restore it from a backup, and release again."
        )


def _count_parts(release: Release) -> int:
    return 1 + ("private_test" in release.manifest)


def _warn_of_public_test(release: Release) -> Iterator[str]:
    """Warn of test labels that are private in one release and public in another."""
    earlier = _earlier_releases(release)
    if not (earlier and any("private_test" in each.manifest for each in (release, *earlier))):
        return
    history, in_test = History(release.project), _test_papers(release.private_part or release)
    for each in earlier:
        history.read(each)
    if release.private_part and (public := in_test & history.public.keys()):
        numbers = [f"release {n}" for n in sorted({n for pk in public for n in history.public[pk]})]
        yield (
            f"The private test split hides labels that were public: those of {len(public):,} of its "
            f"{count_of(len(in_test), 'paper')}, in {join_some(numbers)}. What was published there is no secret."
        )
    shown = {row["paper"] for row in rows_of(release, PAPER_SPLITS_FILE, OTHER_SPLITS_FILE)}
    withheld = {pk for pk, splits in history.earlier.items() if "test" in splits} - history.public.keys()
    if hidden := shown & withheld:
        yield (
            f"This release makes the labels of {count_of(len(hidden), 'test paper')} public, which earlier ones kept "
            "private. "
            + (
                "To keep them so, publish one that is made with --private-test."
                if hidden & in_test
                else "They have left the test split."
            )
        )


def _warn_of_published_atlas(release: Release) -> Iterator[str]:
    if not release.private_part:
        return
    merged, sites = merged_ids(release.project_id), release.project.events.filter(action=ATLAS_PUBLISHED)
    drawn = {merged.get(pk, pk) for site in sites.iterator() for pk in site.detail["papers"]}
    if shown := drawn & _test_papers(release.private_part):
        yield (
            f"The `atlas` command has written a site with the labels of {count_of(len(shown), 'test paper')}. "
            "If that site was published, they are no secret."
        )


def _test_papers(release: Release) -> set[int]:
    return {row["paper"] for row in rows_of(release, PAPER_SPLITS_FILE, OTHER_SPLITS_FILE) if row["split"] == "test"}


def _warn_of_comparisons(release: Release) -> Iterator[str]:
    """A comparison leaves out the test split, but cannot know which unreleased papers will join it."""
    compared = set[int]()
    for comparison in release.project.draft_comparisons.all():
        compared.update(pk for topic in comparison.items().values_list("topic", flat=True) for pk in papers_in(topic))
    if tainted := compared and compared & _test_papers(release.private_part or release):
        yield (
            f"Models were compared on the gold of {count_of(len(tainted), 'paper')} that this release has in the test "
            "split. A model or a prompt that was chosen by that comparison may score too well there."
        )


def _warn_of_test_titles(release: Release) -> Iterator[str]:
    """Guidelines, and what people wrote about other papers, can tell a test label in words that no rule finds."""
    if not (private := release.private_part):
        return
    in_test = _test_papers(private)
    papers = (row for row in rows_of(private, "papers.jsonl", "other_papers.jsonl") if row["id"] in in_test)
    names = {name: [spelling_key(name)] for row in papers for name in (row["title"], row["short_name"]) if name}
    find_names, files = name_finder(names), defaultdict[str, set[str]](set)
    for place, text in _free_text(release):
        files[place.partition(",")[0]].update(find_names(text))
    for file, named in files.items():
        if found := [f"“{name}”" for name in names if name in named]:
            yield (
                f"In the public {file}, people's words name a paper of the private test split: "
                f"{join_some(found, ', ')}. Read them before you publish."
            )


def _warn_of_corrected_genomes(release: Release) -> Iterator[str]:
    items = Item.objects.filter(campaign__project=release.project_id, campaign__kind="diff")
    if outdated := set(KINDS["diff"].outdated(items.exclude(state=Item.State.SUPERSEDED))):
        outdated.intersection_update(row["item"] for row in rows_of(release, "diffs.jsonl"))
    if outdated:
        yield (
            f"For {count_of(len(outdated), 'gold diff')}, a genome has been corrected since: "
            f"{join_some([f'item {pk}' for pk in sorted(outdated)], ', ')}. The release has the versions that were "
            "judged. The campaign's page offers to ask again about what has changed."
        )


def _warn_of_missing_pictures(release: Release) -> Iterator[str]:
    if release.manifest["options"].get("omit_pictures"):
        return
    genomes = rows_of(release, "genomes.jsonl", "other_genomes.jsonl")
    if titles := {row["title"] for row in genomes if not all(box["picture"] for box in boxes_in(row["genes"]))}:
        yield (
            f"Pictures of evidence are missing for {join_some([f'“{title}”' for title in sorted(titles)], ', ')}, "
            "because the PDF is not in the data folder or cannot be drawn. Import it, and release again."
        )


def _warn_of_people(release: Release) -> Iterator[str]:
    project = release.project
    withdrew = who_withdrew(project)
    unthanked = project.members.filter(wants_credit=True).exclude(pk__in=release.described)
    if not (withdrew or unthanked):
        return
    present = contributor_ids(project, rows_of(release, "answers.jsonl", "rulings.jsonl"))
    if names := sorted(str(member) for member in withdrew if member.pk in present):
        yield (
            f"This release holds answers or rulings of people who have withdrawn their consent: "
            f"{join_some(names, ', ')}. The Consent page offers to withdraw their answers."
        )
    if any(member.pk in present for member in unthanked):
        yield (
            "The card does not name everyone who asked for it. People are named only in groups of at least "
            f"{SMALLEST_GROUP} who are new to the releases, since a name could otherwise be tied to its number."
        )


def warn_of_names(project: Project, texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    """`texts` has people's words, each after its place."""
    find_names = name_finder(spellings_by_name(project))
    places: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for place, text in texts:
        for name in find_names(text):
            places[name][place] = None
    for name, found in places.items():
        yield (
            f"The name of the member “{name}”, or a part of it, is a word in released text: "
            f"{join_some(list(found), '; ')}. Read it before you publish."
        )


def _free_text(release: Release) -> Iterator[tuple[str, str]]:
    manifest = release.manifest
    named = [manifest["project"], manifest["name"], manifest["audit"]["waiver"]]
    named += [entry["summary"] for entry in manifest.get("corrections", [])]
    yield from ((MANIFEST, text) for text in _strings_in(named + [each["name"] for each in manifest["campaigns"]]))
    for file, keys in _FREE_TEXT_KEYS.items():
        for number, row in enumerate(rows_of(release, file), 1):
            if row.get("source") not in (Source.IMPORT, Source.MODEL):
                yield from ((f"{file}, line {number}", text) for text in _strings_in([row[key] for key in keys]))
    built_in = {line for kind in KINDS for line in kind.default_guidelines().splitlines()}
    for file in (name for name in manifest["files"] if name.startswith("guidelines/") and name != CASEBOOK_FILE):
        lines = enumerate((line.decode().rstrip("\r\n") for line in lines_of(release, file)), 1)
        yield from ((f"{file}, line {number}", line) for number, line in lines if line not in built_in)


def _strings_in(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += [entry for key, entry in reversed(value.items()) if key not in _IGNORED_KEYS]
        elif isinstance(value, list):
            waiting += reversed(value)
        elif value and isinstance(value, str):
            yield value
