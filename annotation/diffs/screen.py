"""The diff screen: its rows and controls, the form that it posts, and answers in words."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext, gettext_noop

from annotation.diffs.answers import ALL_ROLES, CHOICES, CONFIDENCE, UNCOMPARED, flatten, unflatten
from annotation.kinds import Data, Fields, FormData, Remark
from genomes.genes.sheets import GeneLine, Sheet
from genomes.vocabulary import DYNAMICS_HINTS, CitationRelation, Driver, Dynamics, Ecology, Fate, GeneRole, Origin
from ideagene.language import translated
from ideagene.text import clean_line, clean_text, shorten

# How many characters of a gene name it in another gene's row.
OPENING = 45
# An option's key is the first letter of its name, so these names are shortened to start differently.
SHORT_NAMES: dict[str, str] = {
    Dynamics.ADAPTIVE_RADIATION: gettext_noop("Radiation"),
    Dynamics.NICHE_COMPETITION: gettext_noop("Competition"),
}


@dataclass(frozen=True)
class Option:
    value: str
    label: str
    is_checked: bool

    @property
    def key(self) -> str:
        return self.label[0].lower()


@dataclass(frozen=True)
class GeneHead:
    """The first line of a gene's row. It holds no id and no text of the gene, so many rows share one rendering."""

    name: str
    title: str
    mark: str
    role: str
    is_optional: bool
    is_disputed: bool
    choices: tuple[Option, ...]
    drives: bool
    rides: bool


@dataclass(frozen=True)
class Side:
    """What one of the answers in dispute says in a row, and the inputs that adopting it would set."""

    words: str
    inputs: str


@dataclass
class Row:
    """One decision on the screen. Its validation errors are reported under `path`."""

    path: str
    title: str
    inputs: list[str]
    in_words: Callable[[Data], str]
    line: GeneLine | None = None
    # The gene's role needs no fate or origin in this campaign.
    is_optional: bool = False
    controls: dict[str, Any] = field(default_factory=dict)
    sides: list[Side] = field(default_factory=list)
    # A model's suggestion, on an assisted item. It is shown as text and never fills in an input.
    suggested: str = ""


def context(
    sheet: Sheet, values: Data, answers: Sequence[Data], suggestion: Data | None, roles: Collection[str] = ALL_ROLES
) -> dict[str, Any]:
    form = to_form(values)
    rows = {row.path: row for row in _rows(sheet, roles)}
    forms = [to_form(answer) for answer in answers]
    for row in rows.values():
        row.sides = _sides(row, answers, forms)
        if suggestion and not to_form(suggestion).keys().isdisjoint(row.inputs):
            row.suggested = row.in_words(suggestion)

    def options(name: str, choices: Iterable[tuple[str, Any]]) -> tuple[Option, ...]:
        chosen = form.get(name, [])
        return tuple(Option(code, SHORT_NAMES.get(code, label), code in chosen) for code, label in choices)

    def head(row: Row, line: GeneLine, choices: tuple[Option, ...]) -> GeneHead:
        drives, rides = (values.get(name) == line.gene.pk for name in ("driver_gene", "passenger_gene"))
        return GeneHead(
            str(line), row.title, line.mark, line.gene.role, row.is_optional, bool(row.sides), choices, drives, rides
        )

    targets = [(line.key, line.mark) for line in sheet.target.lines]
    fates, origins = Fate.choices, Origin.choices
    for line in sheet.source_lines:
        path = f"fates.{line.key}"
        rows[path].controls = {
            "head": head(rows[path], line, options(f"{path}.fate", fates)),
            "targets": options(f"{path}.targets", targets),
            "addressed_by": options(f"{path}.addressed_by", targets if line.gene.role == GeneRole.LIMITATION else []),
            "is_unlisted": f"{path}.unlisted" in form,
            "quote": " ".join(form.get(f"{path}.quote", [])).replace("\n", " | "),
            "quotes": sorted({quote for answer in answers if (quote := _quote(answer, line))}),
        }
    for line in sheet.target.lines:
        path = f"origins.{line.key}"
        rows[path].controls = {
            "head": head(rows[path], line, options(path, origins)),
            "addressed_by": (),
            "donor": values.get("donors", {}).get(line.key) or "",
            "quotes": [],
        }
    rows["driver"].controls = {"choices": options("driver", Driver.choices)}
    rows["ecology"].controls = {"choices": options("ecology", Ecology.choices)}
    rows["dynamics"].controls = {"choices": options("dynamics", Dynamics.choices)}
    rows["citation_relation"].controls = {"choices": options("citation_relation", CitationRelation.choices)}
    return {
        "sheet": sheet,
        "values": values,
        "suggestion": suggestion,
        "rows": rows,
        "sources": [(column, [rows[f"fates.{line.key}"] for line in column.lines]) for column in sheet.sources],
        "target_rows": [rows[f"origins.{line.key}"] for line in sheet.target.lines],
        "dynamics": tuple(zip(rows["dynamics"].controls["choices"], DYNAMICS_HINTS.values(), strict=True)),
        "confidences": options("confidence", [(str(level), str(level)) for level in CONFIDENCE]),
    }


def describe(sheet: Sheet, answers: Sequence[Data], roles: Collection[str] = ALL_ROLES) -> list[tuple[str, list[str]]]:
    described = []
    for row in _rows(sheet, roles):
        described.append((row.title, [_words(row, answer) for answer in answers]))
        if row.line and any(quotes := [_quote(answer, row.line) for answer in answers]):
            described.append(
                (gettext("Quote for %(line)s") % {"line": row.line}, [Remark(quote or "–") for quote in quotes])
            )
    return described


class _SheetInWords(Sheet):
    """Names a linked gene by its opening words too."""

    def marks(self, gene_ids: Sequence[int] | None) -> str:
        lines = (self.lines[pk] for pk in gene_ids or [])
        return ", ".join(f"{line.mark} “{shorten(line.gene.content, OPENING)}”" for line in lines)


def describe_in_full(sheet: Sheet, answers: Sequence[Data], roles: Collection[str]) -> list[tuple[str, list[str]]]:
    """As `describe`, for a page that does not show the genes beside it."""
    texts = {row.title: f": {row.line.gene.content}" for row in _rows(sheet, roles) if row.line}
    rows = describe(_SheetInWords([column.genome for column in sheet.columns]), answers, roles)
    return [(title + texts.get(title, ""), values) for title, values in rows]


def _quote(answer: Data, line: GeneLine) -> str:
    return answer.get("fates", {}).get(line.key, {}).get("quote", "")


def _words(row: Row, answer: Data) -> str:
    return row.in_words(answer) if "fates" in answer else gettext("cannot tell") if "unsure" in answer else "–"


def _sides(row: Row, answers: Sequence[Data], forms: list[dict[str, list[str]]]) -> list[Side]:
    """One side for each answer, or none if they agree. "Cannot tell" agrees with nothing, and cannot be adopted."""
    inputs = [{name: form.get(name, []) for name in row.inputs} for form in forms]
    labels = [{name: value for name, value in given.items() if not name.endswith(".quote")} for given in inputs]
    if all(given == labels[0] for given in labels):
        return []
    return [
        Side(_words(row, answer), "" if "unsure" in answer else json.dumps(given))
        for answer, given in zip(answers, inputs, strict=True)
    ]


def _rows(sheet: Sheet, roles: Collection[str]) -> list[Row]:
    def fate_row(line: GeneLine) -> Row:
        def words(answer: Data) -> str:
            if not (fate := answer["fates"].get(line.key)):
                return Remark(gettext("not asked"))
            links = f" → {sheet.marks(fate['targets'])}" if fate["targets"] else ""
            links += gettext(", not listed") if fate.get("unlisted") else ""
            addressed = (
                gettext(", addressed by %(addressed_by)s") % {"addressed_by": sheet.marks(fate["addressed_by"])}
                if fate.get("addressed_by")
                else ""
            )
            return f"{translated(fate['fate'] or 'unresolved')}{links}{addressed}"

        path = f"fates.{line.key}"
        inputs = [f"{path}.{name}" for name in ("fate", "targets", "addressed_by", "unlisted", "quote")]
        return Row(path, gettext("Fate of %(line)s") % {"line": line}, inputs, words, line, line.gene.role not in roles)

    def origin_row(line: GeneLine) -> Row:
        def words(answer: Data) -> str:
            is_asked = line.gene.role in answer.get("fate_roles", ALL_ROLES) and line.gene.role in roles
            is_linked = any(line.gene.pk in (fate.get("targets") or []) for fate in answer["fates"].values())
            if not (is_asked or is_linked or line.key in answer["origins"]):
                return Remark(gettext("not asked"))
            donor = answer.get("donors", {}).get(line.key)
            return translated(answer["origins"].get(line.key, "linked") or "unresolved") + (
                (" " + gettext("from %(donor)s") % {"donor": donor}) if donor else ""
            )

        path = f"origins.{line.key}"
        return Row(
            path,
            gettext("Origin of %(line)s") % {"line": line},
            [path, f"donors.{line.key}"],
            words,
            line,
            line.gene.role not in roles,
        )

    def choice_row(name: str) -> Row:
        def words(answer: Data) -> str:
            return translated((answer[name] or "unresolved").replace("_", " "))

        return Row(name, translated(name.capitalize()), [name], words)

    def driver_words(answer: Data) -> str:
        marked = {gettext("gene"): answer.get("driver_gene"), gettext("passenger"): answer.get("passenger_gene")}
        genes = [f"{word} {sheet.marks([gene])}" for word, gene in marked.items() if gene]
        return ", ".join([translated(answer["driver"] or "unresolved"), *genes])

    def relation_words(answer: Data) -> str:
        return translated((answer.get("citation_relation") or "none").replace("_", "-"))

    return [
        *map(fate_row, sheet.source_lines),
        *map(origin_row, sheet.target.lines),
        Row("driver", gettext("Driver"), ["driver", "driver_gene", "passenger_gene"], driver_words),
        choice_row("ecology"),
        choice_row("dynamics"),
        Row("citation_relation", gettext("Citation relation"), ["citation_relation"], relation_words),
        Row(
            "missing_parent",
            gettext("Missing parent"),
            ["missing_parent"],
            lambda a: a.get("missing_parent") or gettext("none"),
        ),
    ]


def to_form(answer: Data) -> dict[str, list[str]]:
    """The values of the form's inputs, which are named by the fields' paths."""
    values = flatten(answer) | {name: answer.get(name) for name in UNCOMPARED}
    return {
        path: [str(entry) for entry in (value if isinstance(value, list) else [value])]
        for path, value in values.items()
        if value
    }


def from_form(sheet: Sheet, form: FormData) -> Data:
    """Read a draft from the form. Inputs that do not apply, such as the origin of a linked gene, are dropped."""

    def chosen(path: str, allowed: Collection[Any]) -> Any:
        return next((value for value in allowed if str(value) == form.get(path)), None)

    def genes(path: str) -> list[int]:
        return [line.gene.pk for line in sheet.target.lines if line.key in form.getlist(path)]

    fields: Fields = {name: chosen(name, values) for name, values in CHOICES.items()}
    linked: set[int] = set()
    for line in sheet.source_lines:
        path = f"fates.{line.key}"
        fields[f"{path}.fate"] = chosen(f"{path}.fate", Fate.values)
        if fields[f"{path}.fate"] != Fate.LOST:
            fields[f"{path}.targets"] = genes(f"{path}.targets")
            linked.update(fields[f"{path}.targets"])
            if form.get(f"{path}.unlisted"):
                fields |= {f"{path}.unlisted": True, f"{path}.quote": clean_line(form.get(f"{path}.quote", ""))}
        if line.gene.role == GeneRole.LIMITATION:
            fields[f"{path}.addressed_by"] = genes(f"{path}.addressed_by")
    for line in sheet.target.lines:
        if line.gene.pk not in linked:
            origin = fields[f"origins.{line.key}"] = chosen(f"origins.{line.key}", Origin.values)
            if origin == Origin.EXTERNAL:
                fields[f"donors.{line.key}"] = clean_line(form.get(f"donors.{line.key}", ""))
    fields |= {
        "driver_gene": chosen("driver_gene", sheet.lines),
        "passenger_gene": chosen("passenger_gene", [line.gene.pk for line in sheet.source_lines]),
        "citation_relation": chosen("citation_relation", CitationRelation.values),
        "confidence": chosen("confidence", CONFIDENCE),
        "missing_parent": clean_line(form.get("missing_parent", "")),
        "rationale": clean_text(form.get("rationale", "")),
    }
    return unflatten({path: value for path, value in fields.items() if value})
