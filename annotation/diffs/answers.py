"""A diff answer: its shape, its validation, its contradictions, and its fields for comparing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NotRequired, TypedDict, cast

from django.utils.functional import lazy
from django.utils.translation import gettext, gettext_noop

from annotation.kinds import Data, Fields, compare_fields
from annotation.validation import clean_note
from genomes.genes.sheets import GeneLine, Sheet
from genomes.vocabulary import CitationRelation, Driver, Dynamics, Ecology, Fate, GeneRole, Origin
from ideagene.errors import Invalid
from ideagene.language import translated
from ideagene.text import clean_line, shorten

CHOICES = {"driver": Driver.values, "ecology": Ecology.values, "dynamics": Dynamics.values}
_DYNAMICS_NAMES = {code: lazy(translated, str)(label) for code, label in Dynamics.choices}
CHOICE_NAMES = {
    "driver": gettext_noop("the driver"),
    "ecology": gettext_noop("the ecology"),
    "dynamics": gettext_noop("the dynamics"),
}
# The labels that a stored answer leaves out when they are empty.
OPTIONAL = ("donors", "driver_gene", "passenger_gene", "citation_relation", "missing_parent")
CONFIDENCE = range(1, 6)
# These keys are not labels, so answers are not compared on them.
UNCOMPARED = ("rationale", "confidence", "volunteered")
ALL_ROLES = tuple(GeneRole.values)
FATES, ORIGINS = Fate.values, Origin.values
KEPT = (Fate.INHERITED, Fate.MUTATED)
KEEPS_MECHANISM = (Dynamics.MUTATION, Dynamics.ADAPTIVE_RADIATION)
INHERITS_NOTHING = (Dynamics.NICHE_COMPETITION, Dynamics.ISOLATION)
RULED_OUT_ECOLOGY = {
    Dynamics.MUTATION: (Ecology.DIFFERENT, gettext_noop("stays in the same or an adjacent niche")),
    Dynamics.SPECIATION: (Ecology.DIFFERENT, gettext_noop("stays in the same or an adjacent niche")),
    Dynamics.NICHE_COMPETITION: (Ecology.DIFFERENT, gettext_noop("means a shared niche")),
    Dynamics.ADAPTIVE_RADIATION: (Ecology.SAME, gettext_noop("moves to a new task or domain")),
    Dynamics.ISOLATION: (Ecology.SAME, gettext_noop("means that the niche is not shared")),
}


class FateAnswer(TypedDict):
    """What became of one source gene. The lists hold the ids of target genes.

    An `unlisted` gene is inherited or mutated although the target's genome does not list it. It has no `targets`, and
    may `quote` the passage that shows it.
    """

    fate: Fate
    targets: NotRequired[list[int]]
    addressed_by: NotRequired[list[int]]
    unlisted: NotRequired[bool]
    quote: NotRequired[str]


class DiffAnswer(TypedDict):
    """`fates` is keyed by source gene id, `origins` by unlinked target gene id, and `donors` by external gene id.

    The server sets `volunteered`: the genes that were given a fate or an origin although their role needs none.
    """

    dynamics: Dynamics
    driver: Driver
    ecology: Ecology
    fates: dict[str, FateAnswer]
    origins: NotRequired[dict[str, Origin]]
    rationale: NotRequired[str]
    driver_gene: NotRequired[int]
    passenger_gene: NotRequired[int]
    citation_relation: NotRequired[CitationRelation]
    confidence: NotRequired[Literal[1, 2, 3, 4, 5]]
    donors: NotRequired[dict[str, str]]
    missing_parent: NotRequired[str]
    volunteered: NotRequired[list[int]]


KEYS = DiffAnswer.__annotations__.keys()
FATE_KEYS = FateAnswer.__annotations__.keys()


def clean(sheet: Sheet, raw: Data, roles: Collection[str] = ALL_ROLES) -> DiffAnswer:
    """Return the answer's canonical form, without empty optional keys. Raises Invalid with every fault at once.

    Only genes of the `roles` need a fate or an origin. Another gene that was given none is left out.
    """
    cleaner = _Cleaner(sheet, raw, roles)
    answer = cleaner.answer()
    if cleaner.errors:
        raise Invalid(dict(cleaner.errors))
    return cast(DiffAnswer, answer)


def _quoted(value: Any) -> str:
    return f"“{shorten(clean_line(str(value)), 40)}”"


def _one_of(values: list[str]) -> str:
    return f"{', '.join(values[:-1])} or {values[-1]}"


class _Cleaner:
    """Each method returns one cleaned part of the raw answer, and adds that part's faults to `errors`."""

    def __init__(self, sheet: Sheet, raw: Data, roles: Collection[str]) -> None:
        self.sheet = sheet
        self.raw = raw
        self.roles = roles
        self.errors: defaultdict[str, list[str]] = defaultdict(list)

    def answer(self) -> Data:
        for key in sorted(self.raw.keys() - KEYS):
            self.errors[shorten(clean_line(key), 40)].append(f"{_quoted(key)} is not part of an answer.")
        fates = self.fates()
        origins = self.origins({target for fate in fates.values() for target in fate["targets"]})
        answer = {
            "fates": fates,
            "origins": origins,
            **{
                name: self.choice(name, self.raw.get(name), values, CHOICE_NAMES[name])
                for name, values in CHOICES.items()
            },
            "rationale": self.note("rationale", self.raw.get("rationale")),
        }
        optional = {
            "donors": self.donors(origins),
            "missing_parent": clean_line(self.note("missing_parent", self.raw.get("missing_parent"))),
            "driver_gene": self.number("driver_gene", self.sheet.lines, "the id of one of the item's genes"),
            "citation_relation": self.relation(),
            "confidence": self.number("confidence", CONFIDENCE, "a whole number from 1 to 5"),
            "volunteered": [pk for pk in sorted(map(int, fates | origins)) if self.is_optional(self.sheet.lines[pk])],
        }
        optional["passenger_gene"] = self.passenger(fates, optional["driver_gene"])
        return answer | {name: value for name, value in optional.items() if value}

    def is_optional(self, line: GeneLine) -> bool:
        return line.gene.role not in self.roles

    def passenger(self, fates: Data, driver: object) -> int | None:
        lines = {line.gene.pk: line for line in self.sheet.source_lines}
        gene = self.number("passenger_gene", lines, "the id of one of the item's source genes")
        if gene and fates.get(str(gene), {}).get("fate") == Fate.LOST:
            self.errors["passenger_gene"].append(
                gettext("A passenger is passed on, but %(lines)s is lost.") % {"lines": lines[gene]}
            )
        elif gene and gene == driver:
            self.errors["passenger_gene"].append(
                gettext("A passenger does not drive the step, but %(lines)s does.") % {"lines": lines[gene]}
            )
        return gene

    def relation(self) -> str | None:
        if (value := self.raw.get("citation_relation")) in (None, ""):
            return None
        if len(self.sheet.sources) > 1:
            self.errors["citation_relation"].append(gettext("Only a step with one source has a citation relation."))
        return self.choice("citation_relation", value, CitationRelation.values, gettext_noop("the citation relation"))

    def choice(self, path: str, value: Any, values: list[str], what: str, line: GeneLine | None = None) -> str | None:
        """`what` is translated, and names the `line`, only if there is a fault."""
        if isinstance(value, str) and value in values:
            return value
        what = gettext(what) % {"line": line}
        if value in (None, ""):
            self.errors[path].append(gettext("Choose %(what)s.") % {"what": what})
        else:
            self.errors[path].append(f"{_quoted(value)} cannot be {what}: use {_one_of(values)}.")
        return None

    def note(self, path: str, value: Any) -> str:
        try:
            return clean_note(value, path)
        except Invalid as invalid:
            self.errors[path].append(str(invalid))
            return ""

    def number(self, name: str, allowed: Iterable[int], what: str) -> int | None:
        value = self.raw.get(name)
        known = {str(number): number for number in allowed}
        if value is None or str(value) in known:
            return known.get(str(value))
        self.errors[name].append(f"`{name}` must be {what}, not {_quoted(value)}.")
        return None

    def by_gene(self, name: str, lines: list[GeneLine], side: str) -> Data:
        given = self.raw.get(name)
        if not isinstance(given, dict | None):
            self.errors[name].append(f"`{name}` must be an object with gene ids as keys.")
        if not isinstance(given, dict):
            return {}
        for key in sorted(given.keys() - {line.key for line in lines}):
            self.errors[name].append(f"{_quoted(key)} in `{name}` is not the id of one of this item's {side} genes.")
        return given

    def fates(self) -> Data:
        given = self.by_gene("fates", self.sheet.source_lines, "source")
        return {
            line.key: self.fate(line, given.get(line.key, {}))
            for line in self.sheet.source_lines
            if not self.is_optional(line) or given.get(line.key) not in (None, {})
        }

    def fate(self, line: GeneLine, entry: Any) -> Data:
        path = f"fates.{line.key}"
        if not isinstance(entry, dict) or not entry.keys() <= FATE_KEYS:
            self.errors[path].append(f"The fate of {line} must be an object with `fate` and `targets`.")
            return {"targets": []}
        fate = self.choice(path, entry.get("fate"), FATES, gettext_noop("the fate of %(line)s"), line)
        targets, addressed_by = (self.targets(path, line, entry.get(name)) for name in ("targets", "addressed_by"))
        if fate == Fate.LOST and targets:
            self.errors[path].append(gettext("A lost gene has no targets, but %(line)s has.") % {"line": line})
        elif fate in KEPT and not entry.get("targets") and not entry.get("unlisted"):
            self.errors[path].append(
                gettext("Link %(line)s to the target gene that it became, or mark it as not listed.") % {"line": line}
            )
        if addressed_by and line.gene.role != GeneRole.LIMITATION:
            self.errors[path].append(
                gettext("Only a limitation can be addressed, and %(line)s is none.") % {"line": line}
            )
        optional = {"addressed_by": addressed_by, **self.unlisted(path, line, entry)}
        return {"fate": fate, "targets": targets} | {name: value for name, value in optional.items() if value}

    def unlisted(self, path: str, line: GeneLine, entry: Data) -> Data:
        is_unlisted, quote = entry.get("unlisted"), entry.get("quote")
        if not isinstance(is_unlisted, bool | None):
            self.errors[path].append(f"`unlisted` must be true or false, not {_quoted(is_unlisted)}.")
        elif is_unlisted and entry.get("fate") == Fate.LOST:
            self.errors[path].append(
                gettext("A gene that is not listed is inherited or mutated, but %(line)s is lost.") % {"line": line}
            )
        elif is_unlisted and entry.get("targets"):
            self.errors[path].append(
                gettext("A gene that is not listed has no targets, but %(line)s has.") % {"line": line}
            )
        if not isinstance(quote, str | None):
            self.errors[path].append(f"The quote for {line} must be text.")
        elif (quote := clean_line(self.note(path, quote))) and not is_unlisted:
            self.errors[path].append(
                gettext("Only a gene that is not listed has a quote, and %(line)s is none.") % {"line": line}
            )
        return {"unlisted": is_unlisted, "quote": quote}

    def targets(self, path: str, line: GeneLine, given: Any) -> list[int]:
        known = {target.key: target.gene.pk for target in self.sheet.target.lines}
        if isinstance(given, list | None) and all(str(target) in known for target in given or []):
            return sorted({known[str(target)] for target in given or []})
        self.errors[path].append(f"The links of {line} must be a list of target gene ids ({', '.join(known)}).")
        return []

    def origins(self, linked: set[int]) -> Data:
        given = self.by_gene("origins", self.sheet.target.lines, "target")
        origins = {}
        for line in self.sheet.target.lines:
            path = f"origins.{line.key}"
            origin = given.get(line.key)
            if line.gene.pk in linked:
                if origin is not None:
                    self.errors[path].append(
                        gettext("A linked gene has no origin, but %(line)s has both.") % {"line": line}
                    )
            elif not self.is_optional(line) or origin is not None:
                origins[line.key] = self.choice(path, origin, ORIGINS, gettext_noop("the origin of %(line)s"), line)
        return origins

    def donors(self, origins: Data) -> Data:
        given = self.by_gene("donors", self.sheet.target.lines, "target")
        donors = {}
        for line in self.sheet.target.lines:
            if donor := clean_line(self.note(f"donors.{line.key}", given.get(line.key))):
                donors[line.key] = donor
                if origins.get(line.key) != Origin.EXTERNAL:
                    self.errors[f"donors.{line.key}"].append(
                        gettext("Only an external gene has a donor, and %(line)s is none.") % {"line": line}
                    )
        return donors


def find_contradictions(sheet: Sheet, values: Data) -> list[str]:
    """Where an answer goes against the definition of its own dynamics or driver. A draft is judged on what it has."""
    return [*_against_dynamics(sheet, values), *_against_driver(sheet, values)]


def _against_dynamics(sheet: Sheet, values: Data) -> list[str]:
    if values.get("dynamics") not in CHOICES["dynamics"]:
        return []
    dynamics = Dynamics(values["dynamics"])
    name = _DYNAMICS_NAMES[dynamics]
    mechanisms = {
        line: values.get("fates", {}).get(line.key, {}).get("fate")
        for line in sheet.source_lines
        if line.gene.role == GeneRole.MECHANISM
    }
    fates = set(mechanisms.values())
    found = []
    if dynamics in KEEPS_MECHANISM and fates == {Fate.LOST}:
        advice = gettext("One that the target still uses is kept, even if it is not listed.")
        found.append(
            gettext("%(name)s keeps the driving mechanism, but every mechanism is marked lost. %(advice)s")
            % {"name": name, "advice": advice}
        )
    if dynamics in INHERITS_NOTHING:
        kept = [(line, fate) for line, fate in mechanisms.items() if fate in KEPT]
        found += [
            gettext("%(name)s takes over nothing that drives, but %(line)s is marked %(fate)s.")
            % {"name": name, "line": line, "fate": translated(fate)}
            for line, fate in kept
        ]
    if dynamics == Dynamics.SPECIATION and fates == {Fate.INHERITED}:
        found.append(
            gettext("%(name)s replaces the driving mechanism, but every mechanism is marked inherited.")
            % {"name": name}
        )
    if dynamics == Dynamics.HYBRIDIZATION and not _has_second_line(sheet, values):
        found.append(
            gettext("%(name)s joins two lines, but there is one source, no external gene and no missing parent.")
            % {"name": name}
        )
    if dynamics in RULED_OUT_ECOLOGY and values.get("ecology") == RULED_OUT_ECOLOGY[dynamics][0]:
        found.append(
            gettext("%(name)s %(means)s, but the ecology is “%(ecology)s”.")
            % {"name": name, "means": gettext(RULED_OUT_ECOLOGY[dynamics][1]), "ecology": translated(values["ecology"])}
        )
    return found


def _has_second_line(sheet: Sheet, values: Data) -> bool:
    is_external = Origin.EXTERNAL in values.get("origins", {}).values()
    return len(sheet.sources) > 1 or is_external or bool(values.get("missing_parent"))


def _against_driver(sheet: Sheet, values: Data) -> list[str]:
    line = sheet.lines.get(values["driver_gene"]) if values.get("driver_gene") else None
    if line and values.get("driver") and line.gene.role != values["driver"]:
        return [
            gettext("The driver is the %(driver)s, but %(line)s is marked as the driving gene.")
            % {"driver": translated(values["driver"]), "line": line}
        ]
    return []


def flatten(answer: Data, prefix: str = "") -> Fields:
    """The answer's labels and quotes by dotted path."""
    fields: Fields = {}
    for key, value in answer.items():
        if isinstance(value, dict):
            fields |= flatten(value, f"{prefix}{key}.")
        elif key not in UNCOMPARED:
            fields[prefix + key] = value
    return fields


def unflatten(fields: Fields) -> Data:
    answer: Data = {"fates": {}, "origins": {}}
    for path, value in fields.items():
        *parents, key = path.split(".")
        inner = answer
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[key] = value
    return answer


def compared_fields(answer: Data) -> Fields:
    """The answer's labels. Two quotes for one gene are no disagreement, so quotes are left out."""
    return {path: value for path, value in flatten(answer).items() if not path.endswith(".quote")}


def merge(answers: Sequence[Data]) -> tuple[Fields, dict[str, list[Any]]]:
    """The fields on which the answers match and those on which they differ. The first hold every quote, a line each."""
    agreed, differing = compare_fields([compared_fields(answer) for answer in answers])
    quotes = {(path, text) for each in answers for path, text in flatten(each).items() if path.endswith(".quote")}
    for path, text in sorted(quotes):
        agreed[path] = f"{agreed[path]}\n{text}" if path in agreed else text
    return agreed, differing


def must_match_paths(sheet: Sheet, options: Collection[str], roles: Collection[str] = ALL_ROLES) -> set[str]:
    """What nobody has to answer never has to match."""
    sources = [line for line in sheet.source_lines if line.gene.role in roles]
    paths = {name for name in CHOICES if name in options}
    paths |= {f"fates.{line.key}.fate" for line in sources if f"fate:{line.gene.role}" in options}
    if "links" in options:
        paths |= {f"fates.{line.key}.targets" for line in sources}
    if "origin" in options:
        paths |= {f"origins.{line.key}" for line in sheet.target.lines if line.gene.role in roles}
    return paths
