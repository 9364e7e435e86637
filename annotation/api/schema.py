"""The shapes of the API's bodies, for its OpenAPI schema. The kinds, not these, validate an answer."""

from drf_spectacular.utils import OpenApiResponse

from genomes.api import GENE, GENE_EXTRAS, GENE_PARTS
from genomes.vocabulary import CitationRelation, ContributionType, Driver, Dynamics, Ecology, Fate, Origin
from ideagene.web.openapi import (
    INTEGER,
    NO_CONTENT,
    NUMBER,
    TEXT,
    Schema,
    a_code,
    a_list,
    a_map,
    an_object,
    maybe,
    operation,
    refusal,
)

_PAPER = an_object({"title": TEXT, "year": maybe(INTEGER), "text": maybe(TEXT), "genes": a_list(GENE)})
_ITEM = {
    "anyOf": [
        an_object({"id": INTEGER, "sources": a_list(_PAPER), "target": _PAPER}, {"suggestion": {"type": "object"}}),
        an_object({"id": INTEGER} | _PAPER["properties"]),
        an_object({"id": INTEGER}) | {"description": "An item of an opinion kind, with that kind's own keys."},
    ]
}
_FATE = an_object({"fate": a_code(Fate.values)}, {"targets": a_list(INTEGER), "addressed_by": a_list(INTEGER)})


def _diff(**more: Schema) -> Schema:
    return an_object(
        {
            "dynamics": a_code(Dynamics.values),
            "driver": a_code(Driver.values),
            "ecology": a_code(Ecology.values),
            "fates": a_map(_FATE, "source gene id"),
        },
        {
            "origins": a_map(a_code(Origin.values), "the id of each target gene that no fate links to"),
            "rationale": TEXT,
            "driver_gene": INTEGER,
            "passenger_gene": INTEGER,
            "citation_relation": a_code(CitationRelation.values),
            "confidence": INTEGER | {"minimum": 1, "maximum": 5},
            "donors": a_map(TEXT, "external gene id"),
            "missing_parent": TEXT,
            **more,
        },
    )


_INTERVAL = maybe(a_list({"type": "number"}))


def _genome(**more: Schema) -> Schema:
    verdict = an_object({"verdict": a_code(["keep", "edit", "reject"])}, GENE_PARTS | GENE_EXTRAS)
    return an_object(
        {"contribution_type": a_code(ContributionType.values)},
        {"genes": a_map(verdict, "drafted gene id"), "added": a_list(GENE), "rationale": TEXT, **more},
    )


_FIGURES = an_object(
    {
        **dict.fromkeys(["items", "labels", "pairable_items"], INTEGER),
        **dict.fromkeys(["percent_agreement", "alpha", "fleiss_kappa", "gwet_ac1"], NUMBER),
        **dict.fromkeys(["percent_agreement_ci", "alpha_ci", "fleiss_kappa_ci", "gwet_ac1_ci"], _INTERVAL),
        "level": TEXT,
        "alphas": a_map(an_object({"value": NUMBER, "ci": _INTERVAL, "undefined_resamples": INTEGER}), "level"),
        "undefined": maybe(TEXT),
        "warning": maybe(TEXT),
    }
)
_REPORT = an_object({"fields": a_map(_FIGURES, "field"), "is_current": {"type": "boolean"}})
_TIMED: dict[str, Schema] = {"active_seconds": NUMBER}
_SENT = _TIMED | {"revises": INTEGER}
_OPINION = an_object({}, _SENT | {"rationale": TEXT}) | {"description": "An opinion, with its kind's own keys."}
CAMPAIGN_FIELDS = {
    "id": INTEGER,
    "name": TEXT,
    "kind": TEXT,
    "status": TEXT,
    "overlap": INTEGER,
    "extra_share": INTEGER,
    "extra_overlap": maybe(INTEGER),
    "lease_minutes": INTEGER,
    "assisted_share": INTEGER,
    "must_match": a_list(TEXT),
}


_LESSON = {"purpose": a_code(["practice", "qualification"])}
_LINE = an_object({"field": TEXT, "given": TEXT, "known": TEXT, "differs": {"type": "boolean"}})
_FEEDBACK = an_object(
    {"right": INTEGER, "total": INTEGER, "fields": a_list(_LINE), "reason": TEXT, "is_ruling": {"type": "boolean"}}
)
NEXT = operation(
    "next_assignment", {200: an_object({"id": INTEGER, "expires_at": TEXT, "item": _ITEM}, _LESSON), 204: NO_CONTENT}
)
ANSWER = operation(
    "answer",
    {
        200: an_object({"id": INTEGER, "revision": INTEGER}, {"feedback": _FEEDBACK}),
        409: refusal("It can no longer count, or it differs from the stored answer and does not revise it."),
    },
    {"anyOf": [_diff(**_SENT), _genome(**_SENT), an_object({"unsure": TEXT}, _SENT), _OPINION]},
)
SKIP = operation("skip", {204: NO_CONTENT, 409: refusal("The item is already answered.")})
FLAG = operation("flag", {200: an_object({"id": INTEGER})}, an_object({"note": TEXT}))
NEXT_CONFLICT = operation(
    "next_conflict",
    {
        200: an_object(
            {
                "id": INTEGER,
                "item": _ITEM,
                "answers": a_list({"oneOf": [_diff(), _genome(), an_object({"unsure": TEXT})]}),
                "disputed": a_list(TEXT),
                "reopened_because": maybe(TEXT),
            }
        ),
        204: NO_CONTENT,
    },
)
RULING = operation(
    "ruling",
    {
        200: an_object({"id": INTEGER}),
        409: refusal("The conflict is settled, withdrawn or held by someone else."),
    },
    {"oneOf": [_diff(**_TIMED), _genome(**_TIMED), an_object({"exclude": TEXT}, _TIMED)]},
)
CAMPAIGN = operation("campaign", {200: an_object(CAMPAIGN_FIELDS | {"counts": a_map(INTEGER, "state, and `answers`")})})
AGREEMENT = operation(
    "agreement",
    {200: _REPORT, 202: OpenApiResponse(_REPORT, "The job is not done. This is the last report, if any.")},
)
