"""The dataset card. Its front matter tells Hugging Face `datasets` the files and their types."""

import json
from collections import Counter

from annotation.kinds import Data
from annotation.releases import prose
from annotation.releases.archives import CARD, CHECKSUMS, MANIFEST
from annotation.releases.draft import Draft
from genomes.vocabulary import Dynamics
from ideagene.text import count_of

_FENCE = "---\n"
_DTYPES = {"integer": "int64", "number": "float64", "string": "string", "boolean": "bool"}


def write(draft: Draft) -> None:
    notice = simulation_notice(draft)
    contents = draft.contents | {MANIFEST: "the counts and figures, and each file's SHA-256"}
    contents[CHECKSUMS] = "the same checksums, for `sha256sum -c`"
    sections = {
        "Gold": _gold(draft),
        **draft.card,
        "Left out of the gold": _left_out(draft.manifest),
        "Files": "\n".join(f"- `{name}`: {what}" for name, what in contents.items()),
        "Licence and citation": _terms(draft),
    }
    parts = [
        f"# {prose.plain(draft.title)}",
        notice and f"> **{notice}**",
        prose.plain(overview(draft)),
        *(f"## {heading}\n\n{text}" for heading, text in sections.items() if text),
    ]
    draft.write(CARD, [(_front_matter(draft) + "\n\n".join(filter(None, parts)) + "\n").encode()])


def without_front_matter(card: str) -> str:
    return card.split(f"\n{_FENCE}", 1)[-1]


def overview(draft: Draft) -> str:
    nouns = {"diffs": "gold diff", "genome_audits": "gold genome", "papers": "paper", "answers": "blind answer"}
    diffs, genomes, papers, answers = (count_of(draft.files[f"{n}.jsonl"]["lines"], nouns[n]) for n in nouns)
    return (
        f"How scientific ideas descend from one another, as labelled in the IdeaGene project “{draft.project.name}”: "
        f"{diffs} and {genomes} on {papers}, with {answers}."
    )


def simulation_notice(draft: Draft) -> str:
    if not draft.is_simulated:
        return ""
    manifest = draft.manifest
    return (
        f"Simulated data. A program gave {manifest['simulated_answers']:,} of the answers and rulings, and "
        f"{manifest['simulated']:,} of the {count_of(manifest['gold'], 'gold item')} rest on those. "
        "Do not report them as people's judgments."
    )


def _gold(draft: Draft) -> str:
    manifest = draft.manifest
    parts = [", ".join(f"{n:,} {name}" for name, n in manifest["resolutions"].items()).capitalize() + "."]
    if unresolved := manifest["with_unresolved_fields"]:
        parts.append(
            f"In {count_of(unresolved, 'item')} the answers differ on a field that did not have to match. "
            "`unresolved` lists its values; a label among these is null."
        )
    if dynamics := Counter(row["dynamics"] for row in draft.rows("diffs.jsonl")):
        rows = [[label, dynamics[code]] for code, label in Dynamics.choices]
        parts.append(prose.table(["Dynamics", "Diffs"], rows + [["Unresolved", dynamics[None]]] * (None in dynamics)))
    origins = Counter("gold" if row["is_gold"] else row["source"] for row in draft.rows("genomes.jsonl"))
    if unaudited := [f"{n:,} from source `{source}`" for source, n in sorted(origins.items()) if source != "gold"]:
        parts.append(f"Genomes that are here as they were shown, and are not gold: {prose.listed(unaudited)}.")
    return "\n\n".join(parts)


def _left_out(manifest: Data) -> str:
    rows = [[manifest["left_out_reasons"][code].capitalize(), n] for code, n in manifest["left_out"].items() if n]
    return prose.table(["What", "Number"], rows) if rows else "Nothing."


def _terms(draft: Draft) -> str:
    licence = f"Licence: {prose.plain(draft.options.license)}." if draft.options.license else "No licence was stated."
    texts = (
        "Full texts are included where a genome cites one"
        if draft.options.include_full_text
        else "No full text is included"
    )
    title = "its name" if draft.options.name else "the project's name"
    return (
        f"{licence} {texts}; abstracts and quotes remain their authors'. People appear under pseudonyms, which are the "
        f"same in every release of the project. Cite this release by {title} and the SHA-256 of `{MANIFEST}`."
    )


def _front_matter(draft: Draft) -> str:
    """JSON values are YAML, and keep people's text from changing its structure."""
    found = draft.configurations
    fields = {
        "pretty_name": draft.title,
        "tags": ["ideagene", *["simulated"] * draft.is_simulated],
        "configs": [
            {"config_name": name, "data_files": [{"split": split, "path": path} for split, path in files.items()]}
            | ({} if number else {"default": True})
            for number, (name, (_, files)) in enumerate(found.items())
        ],
        "dataset_info": [{"config_name": name, "features": _features(schema)} for name, (schema, _) in found.items()],
    }
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items() if value)
    return f"{_FENCE}{''.join(lines)}{_FENCE}\n"


def _features(schema: Data) -> list[Data]:
    """Stated, because a type that is guessed from one split fails on another in which a column is not all null."""
    return [{"name": name, **_feature(part)} for name, part in schema["properties"].items()]


def _feature(schema: Data) -> Data:
    kind = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    if kind == "array":
        return {"list": next(iter(_feature(schema["items"]).values()))}
    return {"struct": _features(schema)} if kind == "object" else {"dtype": _DTYPES[kind]}
